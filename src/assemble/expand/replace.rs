//! Replaces the braces and the defined names in a line.

use std::ops::Range;

use crate::assemble::lexical::{Token, find_outside, is_name_byte, next_token, word_length};
use crate::assemble::{Assembler, Result};
use crate::diagnostic::Diagnostic;
use crate::source::{Rewrite, Text};

/// By how many bytes a line may grow. It stops definitions that double each other.
const MOST_GROWTH: usize = 1 << 16;

impl Assembler {
    /// Replaces the braces and defined names in a text, and hands the result on. A master parser does this with the lines
    /// that it keeps for itself.
    pub fn expand<T>(
        &mut self,
        text: Text<'_>,
        then: impl FnOnce(&mut Self, Text<'_>) -> std::result::Result<T, Diagnostic>,
    ) -> std::result::Result<T, Diagnostic> {
        let mut rewrite = self.replace(text)?;
        then(self, rewrite.text().trimmed())
    }

    pub(in crate::assemble) fn may_replace(&self, text: &str) -> bool {
        self.expander.has_values() || text.contains('{')
    }

    pub(super) fn replace<'a>(&mut self, text: Text<'a>) -> Result<Rewrite<'a>> {
        self.replace_from(text, 0)
    }

    /// Leaves the bytes before `at` as they are.
    pub(in crate::assemble) fn replace_from<'a>(&mut self, text: Text<'a>, mut at: usize) -> Result<Rewrite<'a>> {
        let mut rewrite = Rewrite::new(text);
        while let Some(token) = next_token(&text, at) {
            match token {
                Token::Name(range) => {
                    at = range.end;
                    if let Some(value) = self.expander.value(&text[range.clone()]) {
                        let cancelled = usize::from(signs_cancel(&text[..range.start], &value.text));
                        rewrite.replace(range.start - cancelled..range.end, &value.text[cancelled..]);
                    }
                }
                Token::Brace(start) => {
                    let length = find_outside(&text[start + 1..], |byte| byte == b'}');
                    let unclosed =
                        || text.slice(start..start + 1).error("this brace, or a bracket in it, is never closed");
                    at = start + length.ok_or_else(unclosed)? + 2;
                    self.replace_braces(text, start..at, &mut rewrite)?;
                }
            }
            if rewrite.growth() > MOST_GROWTH {
                let error = text.error(format!("this line grows by more than {MOST_GROWTH} bytes when it is expanded"));
                self.give_up(error.clone());
                return Err(error);
            }
        }
        self.charge(0, rewrite.growth());
        Ok(rewrite)
    }

    fn replace_braces(&self, text: Text<'_>, range: Range<usize>, rewrite: &mut Rewrite<'_>) -> Result {
        let inside = text.slice(range.start + 1..range.end - 1).trimmed();
        // A set of barriers, as in `DEPBAR.LE SB0, 0x1, {4,1}`.
        let is_set = inside.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b' '));
        if is_set && (inside.is_empty() || inside.contains(',')) {
            return Ok(());
        }
        if let Some(value) = self.expander.value(&inside).filter(|value| value.integer.is_none()) {
            rewrite.replace(range, &value.text);
            return Ok(());
        }
        let value = self.evaluate(inside)?;
        let joined = text[..range.start].bytes().rev().take_while(|&byte| is_name_byte(byte)).count();
        let place = text.slice(range.start - joined..range.end);
        match &place[..joined] {
            "0x" | "0X" => return Err(place.error("braces give decimal digits, so `0x` cannot stand before them")),
            // The slack syntax would read `R100` as `R10`.
            "R" if value < 0 || (value > 99 && self.target().is_fermi()) => {
                return Err(place.error(format!("there is no register {value}")));
            }
            // Its decimal fields are read as binary.
            "" if text[..word_length(&text)] == *"SCHI" && value >= 0 => {
                rewrite.replace(range, format_args!("{value:#x}"))
            }
            _ => rewrite.replace(range, value),
        }
        Ok(())
    }
}

/// Whether an operand's sign meets the same sign in what its name stands for, as in `@!p` where `p` is `!P0`.
fn signs_cancel(before: &str, value: &str) -> bool {
    let Some(sign) = value.chars().next().filter(|sign| matches!(sign, '-' | '!' | '~')) else { return false };
    let starts_operand = before.strip_suffix(sign).is_some_and(|before| before.trim_end().ends_with([',', '@']));
    starts_operand && find_outside(&value[1..], |byte| !is_name_byte(byte) && !b".[|".contains(&byte)).is_none()
}
