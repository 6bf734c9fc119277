//! From POSIX's basic syntax to that of `fancy_regex`.

use std::str::Chars;

use super::no_such_group;

/// The same expression, or what is wrong with it.
pub(super) fn translate(pattern: &str) -> Result<String, String> {
    let mut out = String::new();
    let mut rest = pattern.chars();
    // The number of each open group, and where it starts in `out`.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut groups = 0;
    // Where the operand of a repetition would start in `out`, and whether it is repeated already.
    let mut operand: Option<(usize, bool)> = None;
    while let Some(first) = rest.next() {
        let escaped = first == '\\';
        let character = if escaped { rest.next().ok_or("it ends with a lone `\\`")? } else { first };
        let start = out.len();
        let previous = operand.replace((start, false));
        match (escaped, character, previous) {
            (false, '*', Some((from, repeated))) | (true, '+' | '?' | '{', Some((from, repeated))) => {
                if repeated {
                    out.insert_str(from, "(?:");
                    out.push(')');
                }
                out += &if character == '{' { bounds(&mut rest)? } else { character.to_string() };
                operand = Some((from, true));
            }
            (true, '{', None) => return Err("`\\{` has nothing to repeat".to_owned()),
            (true, '(', _) => {
                groups += 1;
                open.push((groups, start));
                out.push('(');
                operand = None;
            }
            (true, ')', _) => {
                let (_, from) = open.pop().ok_or("`\\)` closes no group; a plain `)` needs no backslash")?;
                out.push(')');
                operand = Some((from, false));
            }
            (true, '1'..='9', _) => {
                let group = character as usize - '0' as usize;
                if group > groups || open.iter().take(9).any(|&(number, _)| number == group) {
                    return Err(no_such_group(group));
                }
                out += &format!("(?:\\{group})");
            }
            (true, '|' | '<' | '>', _) => {
                out.extend((character != '|').then_some('\\').into_iter().chain([character]));
                operand = None;
            }
            (false, '^', None) if out.is_empty() || out.ends_with('|') => {
                out.push('^');
                operand = None;
            }
            (false, '$', _) if rest.as_str().is_empty() || rest.as_str().starts_with("\\|") => out.push('$'),
            (false, '.', _) => out.push('.'),
            (false, '[', _) => out += &bracket(&mut rest)?,
            _ => out += &literal(character),
        }
    }
    if open.is_empty() {
        Ok(out)
    } else {
        Err("`\\(` is not closed; a plain `(` needs no backslash".to_owned())
    }
}

fn literal(character: char) -> String {
    if character.is_alphanumeric() { character.to_string() } else { format!("\\x{{{:x}}}", character as u32) }
}

/// Translates what follows `\{`.
fn bounds(rest: &mut Chars<'_>) -> Result<String, String> {
    let malformed = "a repetition is `\\{m\\}`, `\\{m,\\}` or `\\{m,n\\}` with m <= n <= 255; \
                     a plain `{` needs no backslash";
    let (inside, after) = rest.as_str().split_once("\\}").ok_or(malformed)?;
    *rest = after.chars();
    let (low, high) = inside.split_once(',').unwrap_or((inside, inside));
    match (low.parse::<u8>(), high.parse::<u8>()) {
        (Ok(low), Ok(high)) if low <= high => Ok(format!("{{{low},{high}}}")),
        (Ok(low), _) if high.is_empty() => Ok(format!("{{{low},}}")),
        _ => Err(malformed.to_owned()),
    }
}

/// Translates what follows `[`.
fn bracket(rest: &mut Chars<'_>) -> Result<String, String> {
    const CLASSES: [&str; 12] = [
        "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper",
        "xdigit",
    ];
    let negation = if rest.as_str().starts_with('^') { rest.next() } else { None };
    let mut members = String::new();
    loop {
        let character = rest.next().ok_or("`[` is not closed; a plain `[` is written `\\[`")?;
        let mut ahead = rest.clone();
        match (character, ahead.next(), ahead.next()) {
            (']', ..) if !members.is_empty() => {
                return Ok(format!("[{}{members}]", String::from_iter(negation)));
            }
            ('[', Some(':'), _) => {
                let class = rest.as_str()[1..].split_once(":]").filter(|(name, _)| CLASSES.contains(name));
                let (name, after) = class.ok_or("`[:` starts no known class, such as `[:digit:]`")?;
                members += &format!("[:{name}:]");
                *rest = after.chars();
            }
            (low, Some('-'), Some(high)) if high != ']' => {
                if low > high {
                    return Err(format!("the range `{low}-{high}` runs backwards"));
                }
                members += &format!("{}-{}", literal(low), literal(high));
                *rest = ahead;
            }
            _ => members += &literal(character),
        }
    }
}
