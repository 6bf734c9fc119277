//! POSIX basic regular expressions, as in formulas and in hide and rename files.

mod translate;

use std::sync::{Arc, OnceLock};

use fancy_regex::{Captures, Regex};

use translate::translate;

/// A compiled regular expression. Clones are cheap.
///
/// Every search fails if back-references make it too costly.
#[derive(Clone, Debug)]
pub struct Regexp(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    pattern: String,
    translation: String,
    whole: Regex,
    /// Compiled on first use, since formulas only match whole labels.
    partial: OnceLock<Result<Regex, String>>,
}

impl Regexp {
    /// Compiles `pattern`, or says what is wrong with it.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let translation = translate(pattern)?;
        let whole = compile(&format!("^(?:{translation})$"))?;
        Ok(Self(Arc::new(Compiled {
            pattern: pattern.to_owned(),
            translation,
            whole,
            partial: OnceLock::new(),
        })))
    }

    /// The pattern as it was written.
    pub fn pattern(&self) -> &str {
        &self.0.pattern
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &str) -> Result<bool, String> {
        self.0.whole.is_match(text).map_err(too_costly)
    }

    /// Whether some part of `text` matches.
    pub fn is_found_in(&self, text: &str) -> Result<bool, String> {
        self.partial()?.is_match(text).map_err(too_costly)
    }

    /// Says what is wrong with `replacement`, if it refers to a group that the pattern lacks.
    pub fn check_replacement(&self, replacement: &str) -> Result<(), String> {
        pieces(replacement).try_for_each(|piece| match piece {
            Piece::Group(group) if group >= self.0.whole.captures_len() => Err(no_such_group(group)),
            _ => Ok(()),
        })
    }

    /// `replacement`, if the whole of `text` matches. In it, `&` is the match, `\1` to `\9` are
    /// the groups, and a backslash makes any other character ordinary.
    pub fn replace_whole(&self, text: &str, replacement: &str) -> Result<Option<String>, String> {
        replace(&self.0.whole, text, replacement, 1)
    }

    /// `text` with its first match replaced, if it has one.
    pub fn replace_first(&self, text: &str, replacement: &str) -> Result<Option<String>, String> {
        replace(self.partial()?, text, replacement, 1)
    }

    /// `text` with every match replaced, if it has one.
    pub fn replace_all(&self, text: &str, replacement: &str) -> Result<Option<String>, String> {
        replace(self.partial()?, text, replacement, usize::MAX)
    }

    fn partial(&self) -> Result<&Regex, String> {
        self.0.partial.get_or_init(|| compile(&self.0.translation)).as_ref().map_err(String::clone)
    }
}

fn compile(translation: &str) -> Result<Regex, String> {
    Regex::new(&format!("(?s){translation}")).map_err(|_| "it is too large or too deeply nested".to_owned())
}

fn too_costly(_: fancy_regex::Error) -> String {
    "matching it takes too many steps".to_owned()
}

fn no_such_group(group: usize) -> String {
    format!("`\\{group}` refers to no group; groups are written `\\(` ... `\\)`")
}

enum Piece {
    Character(char),
    Group(usize),
}

fn pieces(replacement: &str) -> impl Iterator<Item = Piece> {
    let mut characters = replacement.chars();
    std::iter::from_fn(move || {
        Some(match characters.next()? {
            '&' => Piece::Group(0),
            '\\' => match characters.next().unwrap_or('\\') {
                digit @ '1'..='9' => Piece::Group(digit as usize - '0' as usize),
                other => Piece::Character(other),
            },
            other => Piece::Character(other),
        })
    })
}

fn replace(regex: &Regex, text: &str, replacement: &str, limit: usize) -> Result<Option<String>, String> {
    let (mut result, mut copied) = (String::new(), None);
    for captures in regex.captures_iter(text).take(limit) {
        let captures: Captures<'_, _> = captures.map_err(too_costly)?;
        let found = captures.get(0).expect("group 0 is the match");
        result.push_str(&text[copied.unwrap_or(0)..found.start()]);
        for piece in pieces(replacement) {
            match piece {
                Piece::Character(character) => result.push(character),
                Piece::Group(group) => result.push_str(captures.get(group).map_or("", |part| part.as_str())),
            }
        }
        copied = Some(found.end());
    }
    Ok(copied.map(|end| result + &text[end..]))
}

#[cfg(test)]
mod tests {
    use super::Regexp;

    #[test]
    fn matches_whole_texts_in_the_basic_dialect() {
        for (pattern, accepted, refused) in [
            ("a.*", "a (b)", "ba"),
            ("a+?|(b){1}", "a+?|(b){1}", "a"),
            ("*a", "*a", "a"),
            ("^*a$", "*a", "a"),
            ("a^b$c", "a^b$c", "abc"),
            ("[]a-]*", "]-a", "b"),
            (r"[^\]", "é", r"\"),
            ("[[:digit:]&~]*", "1&~", "a"),
            (r"a\{2\}b\{1,\}c\{0,1\}", "aabb", "aaab"),
            (r"\(ab\)*\.", "abab.", "ababx"),
            (r"\([0-9]\)\10", "770", "780"),
            (r"a\|^b\+$\|c\?", "bb", "ab"),
            (r"a\{2\}\?b", "b", "ab"),
            (r".*\<G\>.*", "a G b", "aGb"),
            ("", "", "a"),
        ] {
            let regexp = Regexp::new(pattern).unwrap();
            assert_eq!(
                (regexp.matches(accepted), regexp.matches(refused)),
                (Ok(true), Ok(false)),
                "{pattern}"
            );
        }
    }

    #[test]
    fn refuses_malformed_patterns() {
        for pattern in [r"\(a", r"a\)", "[a", "[z-a]", r"a\{3,2\}", r"a\{256\}", r"\{1\}", r"\(a\1\)", "a\\"]
        {
            assert!(Regexp::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn replaces_matches() {
        let regexp = Regexp::new(r"\([a-z]\)[0-9]").unwrap();
        assert_eq!(regexp.is_found_in("-a1-"), Ok(true));
        assert_eq!(regexp.replace_whole("a1", r"\1&\&"), Ok(Some("aa1&".to_owned())));
        assert_eq!(regexp.replace_whole("a1 b2", "x"), Ok(None));
        assert_eq!(regexp.replace_first("-a1 b2", r"\1"), Ok(Some("-a b2".to_owned())));
        assert_eq!(regexp.replace_all("-a1 b2-", r"\1"), Ok(Some("-a b-".to_owned())));
        assert!(regexp.check_replacement(r"\1").is_ok() && regexp.check_replacement(r"\2").is_err());
    }
}
