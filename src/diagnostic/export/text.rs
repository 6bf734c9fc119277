//! Numbers and users' text, as people like to read them.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::printable::printable;

/// A number of things, such as `1 step` or `12,000 steps`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// A probability with at most so many significant `digits`, unless it takes more to tell it from 1.
pub fn decimal(number: f64, digits: usize) -> String {
    let rounded = |digits: usize| format!("{number:.*e}", digits - 1).parse::<f64>().ok();
    let number = (digits..18).filter_map(rounded).find(|&rounded| rounded != 1.0).unwrap_or(number);
    if number == 0.0 || (1e-4..1e6).contains(&number.abs()) {
        format!("{number}")
    } else {
        format!("{number:e}")
    }
}

/// [`printable`] text of at most `width` columns. The middle is what goes, since labels often
/// differ in their last offer alone.
pub(super) fn fitted(text: &str, width: usize) -> String {
    fn half(characters: impl Iterator<Item = char>, width: usize) -> usize {
        let mut used = 0;
        let fitting = characters.take_while(|character| {
            used += character.width().unwrap_or(0);
            used < width / 2
        });
        fitting.map(char::len_utf8).sum()
    }
    let text = printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    let (head, tail) = (half(text.chars(), width), half(text.chars().rev(), width));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_loses_its_middle() {
        assert_eq!(fitted("0123456789", 10), "0123456789");
        assert_eq!(fitted("0123456789x", 10), "0123…789x");
        assert_eq!(fitted("一二三四五六", 10), "一二…五六");
    }
}
