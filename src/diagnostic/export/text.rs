//! Users' text, cut to a width.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::printable::printable;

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
