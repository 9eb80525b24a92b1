//! Reads what follows a value: suffixes, which count, and annotations, which do not.
//!
//! The specification ignores any text after a register or number. Text that looks like meaning is refused instead.

use super::reader::{Reader, Result, is_word};
use super::{Atom, Cut, class};
use crate::isa::Problem;

impl Reader<'_> {
    /// Reads up to the next operand, or to the next term if `in_brackets`. `closer` ends the value's bars or parentheses.
    #[inline]
    pub(super) fn annotation(&mut self, atom: &mut Atom, closer: Option<u8>, in_brackets: bool) -> Result<()> {
        match self.peek() {
            b',' => Ok(()),
            b']' | b'+' if in_brackets => Ok(()),
            _ if self.at_end() => Ok(()),
            _ => self.long_annotation(atom, closer, in_brackets),
        }
    }

    fn long_annotation(&mut self, atom: &mut Atom, mut closer: Option<u8>, in_brackets: bool) -> Result<()> {
        if atom.class != class::MEMORY {
            self.take(is_word);
        }
        loop {
            let before = self.at;
            self.skip_spaces();
            let (start, apart) = (self.at, self.at > before);
            let reaches_here =
                |reader: &Self, atom: &mut Atom| atom.whole = Cut::new(atom.whole.range().start, reader.at);
            match self.peek() {
                _ if self.at_end() => return Ok(()),
                b',' => return Ok(()),
                b']' | b'+' | b'-' if in_brackets => return Ok(()),
                b'[' if !in_brackets && atom.class != class::MEMORY => return Ok(()),
                b'&' if !in_brackets && self.starts_key() => return Ok(()),
                b'-' | b'!' | b'`' | b'0'..=b'9' if self.spaced && apart && !in_brackets => return Ok(()),
                byte if closer == Some(byte) => {
                    self.at += 1;
                    closer = None;
                    reaches_here(self, atom);
                }
                b'.' if atom.suffixes.is_empty() => {
                    atom.suffixes = self.dotted();
                    // The original lets an annotation follow `.CC`, as it may follow the register.
                    if self.text[start..self.at].strip_prefix(".CC_").is_some_and(|rest| !rest.contains('.')) {
                        atom.suffixes = Cut::new(start, start + ".CC".len());
                    }
                    reaches_here(self, atom);
                }
                b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'~' => {
                    let problem = Problem::new(start..start + 1, "an operator cannot stand here");
                    return Err(problem
                        .help("braces compute an integer, as in `{5+3}`; commas separate operands")
                        .into());
                }
                b'(' | b')' | b'\'' | b'"' | b'#' | b'$' | b':' => self.at += 1,
                byte if is_word(byte) => self.annotation_word()?,
                // Other symbols include the dashes and signs that word processors put in place of operators.
                _ => match self.text[start..].chars().next().filter(|letter| letter.is_alphabetic()) {
                    Some(letter) => {
                        self.at += letter.len_utf8();
                        self.take(is_word);
                    }
                    None => return self.expected(if in_brackets { "`+` or `]`" } else { "`,` or `;`" }),
                },
            }
        }
    }

    fn starts_key(&self) -> bool {
        let mut reader = Self { at: self.at + 1, ..*self };
        !reader.take(is_word).is_empty() && reader.peek() == b'='
    }

    fn annotation_word(&mut self) -> Result<()> {
        let (start, mut atom) = (self.at, Atom::default());
        let is_value = self.value(&mut atom).is_err() || atom.class != class::WORD;
        self.take(is_word);
        let word = &self.text[start..self.at];
        let (what, separator) = if is_value || word.starts_with("SR_") {
            ("an operand", ',')
        } else if self.isa.op(word).is_some() {
            ("another instruction", ';')
        } else {
            return Ok(());
        };
        let problem = Problem::new(start..self.at, format!("`{word}` looks like {what}, not an annotation"));
        let end = self.text[..start].trim_end().len();
        Err(problem.help(format!("put `{separator}` before it, or make it a comment")).fix(end..end, separator).into())
    }
}
