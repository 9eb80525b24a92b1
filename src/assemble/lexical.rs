//! Finds the names in a line, and the parts of a statement, without knowing any instruction.

use std::ops::Range;

use super::Result;
use super::arguments::{find_unquoted, skip_quote};
use crate::diagnostic::shorten;
use crate::source::Text;

/// Joins a name to the number of the newest scope in which it may be found, as in `tmp·3`.
pub(super) const SCOPE_MARK: char = '·';

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The length of the name or number that a text starts with.
pub(super) fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| is_name_byte(byte)).count()
}

/// A name without its [`SCOPE_MARK`], and the newest scope in which it may be found.
pub(super) fn unmark(name: &str) -> (&str, u32) {
    let marked = if name.is_ascii() { None } else { name.split_once(SCOPE_MARK) };
    marked.and_then(|(name, scope)| Some((name, scope.parse().ok()?))).unwrap_or((name, u32::MAX))
}

/// Refuses what cannot be the name of a definition, a macro or a variable.
pub(super) fn check_name(name: Text<'_>) -> Result<Text<'_>> {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    if !name.is_empty() && name.chars().all(is_part) && !name.starts_with(char::is_numeric) {
        return Ok(name);
    }
    let error = name.error(format!("expected a name, found `{}`", shorten(&name)));
    Err(error.with_note("a name has letters, digits and `_`, and does not start with a digit"))
}

pub(super) enum Token {
    Name(Range<usize>),
    /// Where a brace opens.
    Brace(usize),
}

/// The first brace or replaceable name from `at` on.
///
/// Strings, numbers, modifiers, control prefixes, the `c` of `c[0][4]` and words that touch a brace hold no such name.
pub(super) fn next_token(text: &str, mut at: usize) -> Option<Token> {
    let bytes = text.as_bytes();
    loop {
        at += match bytes[at..] {
            [] => return None,
            [b'{', ..] => return Some(Token::Brace(at)),
            [b'"', ..] => skip_quote(bytes, at),
            [b'[', b'B', _, _, _, _, _, _, b':', ..] => {
                bytes[at..].iter().take_while(|byte| !matches!(byte, b']' | b'{')).count()
            }
            [first, ..] if is_name_byte(first) => {
                let end = at + word_length(&text[at..]);
                let before = bytes[..at].last();
                let is_joined = matches!(
                    (before, bytes.get(end)),
                    (Some(b'.' | b'}'), _) | (_, Some(b'{')) | (Some(b'&'), Some(b'='))
                );
                let is_memory = matches!(&text[at..end], "c" | "cx" | "desc") && has_two_brackets(&text[end..]);
                if !(first.is_ascii_digit() || is_joined || is_memory) {
                    return Some(Token::Name(at..end));
                }
                end - at
            }
            _ => 1,
        };
    }
}

/// The replaceable names of a text, those in braces too.
pub(crate) fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            match next_token(text, at)? {
                Token::Brace(start) => at = start + 1,
                Token::Name(range) => {
                    at = range.end;
                    return Some(range);
                }
            }
        }
    })
}

fn has_two_brackets(text: &str) -> bool {
    let inside = text.trim_ascii_start().strip_prefix('[');
    let after =
        inside.and_then(|inside| inside.bytes().take(64).position(|byte| byte == b']').map(|end| &inside[end + 1..]));
    after.is_some_and(|after| after.trim_ascii_start().starts_with('['))
}

/// The offset of the first byte that `is_wanted` accepts outside strings and brackets of any kind.
pub(super) fn find_outside(text: &str, is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    find_unquoted(text, |byte| {
        let found = depth == 0 && is_wanted(byte);
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        found
    })
}

/// The trimmed pieces between the separators that are outside strings and brackets. An empty text has none.
pub(super) fn split_outside<'a>(text: Text<'a>, is_separator: fn(u8) -> bool) -> impl Iterator<Item = Text<'a>> {
    let mut rest = Some(text.trimmed()).filter(|text| !text.is_empty());
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find_outside(&text, is_separator);
        rest = end.map(|end| text.slice(end + 1..text.len()));
        Some(text.slice(0..end.unwrap_or(text.len())).trimmed())
    })
}

/// The words of a text, between spaces or commas.
pub(super) fn words(text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    split_outside(text, |byte| byte == b',' || byte.is_ascii_whitespace()).filter(|word| !word.is_empty())
}

/// Where the parts of a statement are. Those that it lacks are empty.
pub(super) struct Head {
    pub control: Range<usize>,
    pub guard: Range<usize>,
    pub mnemonic: Range<usize>,
    /// Where the modifiers end.
    pub end: usize,
}

impl Head {
    pub fn of(statement: &str) -> Self {
        let skip = |at: usize| statement.len() - statement[at..].trim_ascii_start().len();
        let control = if statement.starts_with('[') { statement.find(']').map_or(0, |end| end + 1) } else { 0 };
        let mut guard = skip(control)..skip(control);
        if let rest @ [b'@', ..] = &statement.as_bytes()[guard.start..] {
            guard.end +=
                find_outside(&statement[guard.start..], |byte| byte.is_ascii_whitespace()).unwrap_or(rest.len());
        }
        let start = skip(guard.end);
        let length = statement[start..].bytes().take_while(|&byte| is_name_byte(byte) || byte == b'.').count();
        Self {
            control: 0..control,
            guard,
            mnemonic: start..start + word_length(&statement[start..]),
            end: start + length,
        }
    }
}
