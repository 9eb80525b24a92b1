//! Puts an instruction into the case that the description uses.

use super::reader::is_word;
use crate::isa::Isa;
use crate::isa::table::{Form, Kind};

/// The words of a row. Some are not all capitals, such as `reuse` and `SR_Tid_X`.
fn words(form: &'static Form) -> impl Iterator<Item = &'static str> {
    let choices = form.modifiers.iter().chain(form.slots.iter().flat_map(|slot| &slot.suffixes));
    let operands = form.slots.iter().flat_map(|slot| {
        let (names, prefix) = match slot.kind {
            Kind::Word(names) => (Some(names), None),
            Kind::Memory(prefix) => (None, Some(prefix)),
            _ => (None, None),
        };
        names.into_iter().flat_map(|names| names.spellings()).chain(prefix).chain(slot.hidden.then_some(slot.name))
    });
    choices.flat_map(|choice| choice.names.spellings()).chain(operands).flat_map(|name| name.split('.'))
}

impl Isa {
    /// The same instruction in capitals, but for labels and the words that the description spells otherwise. No byte moves.
    pub(crate) fn capitalize(&'static self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut forms: &[Form] = &[];
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length = match name_length(rest) {
                0 => rest.bytes().take_while(|&byte| is_word(byte)).count(),
                length => {
                    result += &rest[..length];
                    rest = &rest[length..];
                    continue;
                }
            };
            let (word, following) = rest.split_at(length.max(first.len_utf8()));
            let capitals = word.to_ascii_uppercase();
            if let Some(op) = self.op(&capitals).filter(|_| forms.is_empty()) {
                forms = &self.rows(op).forms;
            }
            // Of two spellings the least is the one in capitals.
            let known = || forms.iter().flat_map(words).filter(|known| known.eq_ignore_ascii_case(word)).min();
            // A memory prefix is one only before its bracket: elsewhere `a` is the modifier `A`.
            let prefix = following.trim_start_matches([' ', '|']).starts_with('[') || result.ends_with('&');
            result += match capitals.strip_prefix("0X") {
                Some(_) => word,
                None if length == 0 || (length == 1 && !prefix) => &capitals,
                None => known().unwrap_or(&capitals),
            };
            rest = following;
        }
        result
    }
}

/// The length of the label or symbol that `text` starts with, or 0.
fn name_length(text: &str) -> usize {
    let predicate = |name: &[u8]| match name {
        [b'u' | b'U', b'p' | b'P', last] | [b'p' | b'P', last] => matches!(last, b'0'..=b'7' | b't' | b'T'),
        _ => false,
    };
    let until = |skip: usize, end: &[char]| text[skip..].find(end).map_or(text.len(), |length| skip + length);
    match text.as_bytes() {
        [b'!', b'"', ..] => until(2, &['"']),
        [b'!', name @ ..] => match until(1, &[' ', '\t', ',', ']']) {
            end if predicate(&name[..end - 1]) => 0,
            end => end,
        },
        [b'`', ..] | [b'@', b'l', b'o', b'(', ..] | [b'@', b'h', b'i', b'(', ..] => until(1, &[')']),
        _ => 0,
    }
}
