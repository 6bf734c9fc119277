//! A look at the tokens of a text, before pest sees it.

use super::{MAX_NESTING, Reader, Result};
use crate::data::literal::quoted_length;
use crate::data::syntax::{Mistake, TreeBuilder};

impl Reader<'_> {
    /// Refuses what must not reach pest, which recurses on brackets, blocks, types and binders. Gives
    /// their depth.
    pub(super) fn screen(&self, text: &str) -> Result<usize> {
        // For each open bracket, how many types and binders have begun in it and may still be open.
        let (mut open, mut depth, mut deepest, mut previous) = (vec![0_usize], 0, 0, "");
        for (offset, token) in tokens(text) {
            let span = || self.place(offset..offset + token.len());
            let innermost = open.len() - 1;
            match token {
                "(*" => {
                    return Err(Mistake::new(span(), "this comment has no end").help("close it with `*)`"));
                }
                "proof" => break,
                _ if previous == "end" => {}
                "(" | "[" | "{" | "if" | "case" | "choice" | "do" => open.push(0),
                ")" | "]" | "}" if innermost > 0 => depth -= open.pop().unwrap_or(0),
                "array" | "bag" | "seq" | "in" | "let" => {
                    (open[innermost], depth) = (open[innermost] + 1, depth + 1)
                }
                ";" | "action" | "function" | "type" | "invariant" | "initially" | "var" => {
                    depth -= std::mem::take(&mut open[innermost]);
                }
                _ => {}
            }
            if previous == "end" && matches!(token, "if" | "case" | "choice" | "for") && innermost > 0 {
                depth -= open.pop().unwrap_or(0);
            }
            // The exact depth is checked later. This only has to keep pest within its stack.
            if open.len() > MAX_NESTING || depth > 4 * MAX_NESTING {
                return Err(Self::too_deep(span()));
            }
            (deepest, previous) = (deepest.max(open.len() + depth), token);
        }
        Ok(deepest)
    }
}

/// The words, quoted texts and other characters of `text`, without blanks and comments. A comment that has
/// no end is the token `(*`.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut rest, mut quotes_close) = (text, true);
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        while let Some((_, after)) = rest.strip_prefix("(*").and_then(|comment| comment.split_once("*)")) {
            rest = after.trim_ascii_start();
        }
        let length = match rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()) {
            0 if rest.starts_with("(*") => 2,
            0 if quotes_close && rest.starts_with(['"', '\'']) => {
                // Looking again after a quote that has no end could take quadratic time.
                let length = quoted_length(rest);
                quotes_close = length.is_some();
                length.unwrap_or(1)
            }
            0 => rest.chars().next()?.len_utf8(),
            word => word,
        };
        let (offset, token) = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((offset, token))
    })
}
