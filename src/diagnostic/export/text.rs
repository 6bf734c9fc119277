//! Users' text, made safe to show.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether `character` could steer a terminal, reorder or break a line, or make XML ill-formed.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with each unprintable character spelt out, such as `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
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
    fn control_characters_are_spelt_out_and_accents_kept() {
        assert_eq!(printable("é\x1b[2J\u{9b}\t\u{202e}\\"), r"é\u{1b}[2J\u{9b}\t\u{202e}\");
    }

    #[test]
    fn long_text_loses_its_middle() {
        assert_eq!(fitted("0123456789", 10), "0123456789");
        assert_eq!(fitted("0123456789x", 10), "0123…789x");
        assert_eq!(fitted("一二三四五六", 10), "一二…五六");
    }
}
