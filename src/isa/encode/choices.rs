//! Matches dotted names against a row's modifiers or an operand's suffixes.

use std::ops::Range;

use crate::isa::table::{Choice, Form};

/// Why some names do not fit.
#[derive(Clone, Copy, Debug)]
pub(super) enum Misfit {
    /// The name after the dot at this offset.
    Unknown(usize),
    Missing(&'static Choice),
}

/// Some fields of a row, and the text that names their values.
pub(super) struct Choices<'a> {
    pub form: &'static Form,
    pub fields: &'static [Choice],
    pub text: &'a [u8],
}

impl Choices<'_> {
    /// The bits for the names in a range of the text, each of which follows a dot.
    #[inline]
    pub(super) fn encode(&self, names: Range<usize>, any_order: bool) -> Result<u128, Misfit> {
        if any_order {
            return self.shuffled(names, 0);
        }
        let (mut at, mut word) = (names.start, 0);
        for choice in self.fields {
            word |= match (at < names.end).then(|| self.named(choice, at..names.end).next()).flatten() {
                Some((bits, length)) => {
                    at += length;
                    bits
                }
                None => self.unnamed(choice)?,
            };
        }
        if at == names.end { Ok(word) } else { Err(Misfit::Unknown(at)) }
    }

    /// A value's bits, unless the row fixes some of them otherwise.
    #[inline]
    fn place(&self, choice: &Choice, value: u64) -> Option<u128> {
        let (bits, fixed) = (choice.bits.place(value), self.form.mask & self.form.fields);
        (fixed == 0 || (bits ^ self.form.opcode) & fixed & choice.bits.mask() == 0).then_some(bits)
    }

    /// The bits and the length of each of a field's names that `names` starts with.
    #[inline]
    fn named<'a>(&'a self, choice: &'a Choice, names: Range<usize>) -> impl Iterator<Item = (u128, usize)> + 'a {
        let found = choice.names.prefixes(&self.text[names.start + 1..], names.len() - 1);
        found.filter_map(move |(value, length)| Some((self.place(choice, value)?, 1 + length)))
    }

    #[inline]
    fn unnamed(&self, choice: &'static Choice) -> Result<u128, Misfit> {
        choice.names.defaults.iter().find_map(|&value| self.place(choice, value)).ok_or(Misfit::Missing(choice))
    }

    /// Gives each name to the first field not `taken` that lets the rest fit.
    fn shuffled(&self, names: Range<usize>, taken: u64) -> Result<u128, Misfit> {
        let free = || self.fields.iter().enumerate().filter(|(index, _)| taken >> index & 1 == 0);
        if names.is_empty() {
            return free().try_fold(0, |word, (_, choice)| Ok(word | self.unnamed(choice)?));
        }
        let mut furthest = Misfit::Unknown(names.start);
        for (index, choice) in free() {
            let mut passed = self.fields.iter().enumerate().skip(index).filter(|(later, _)| taken >> later & 1 == 1);
            let mut named = self.named(choice, names.clone()).peekable();
            if named.peek().is_none() || passed.any(|(_, later)| are_told_apart_by_order(choice, later)) {
                continue;
            }
            for (bits, length) in named {
                match (self.shuffled(names.start + length..names.end, taken | 1 << index), furthest) {
                    (Ok(word), _) => return Ok(word | bits),
                    (Err(Misfit::Unknown(at)), Misfit::Unknown(best)) if at <= best => {}
                    (Err(misfit), Misfit::Unknown(_)) => furthest = misfit,
                    (Err(_), Misfit::Missing(_)) => {}
                }
            }
        }
        Err(furthest)
    }
}

/// Whether only their order says which field a name is for, as with a conversion's two types. Such fields cannot swap.
fn are_told_apart_by_order(left: &Choice, right: &Choice) -> bool {
    let is_type = |name: &str| {
        let bits = ["BF", "TF", "UE", "E", "F", "S", "U"].into_iter().find_map(|kind| name.strip_prefix(kind));
        bits.is_some_and(|bits| bits.starts_with(|first: char| first.is_ascii_digit()))
    };
    let is_layout = |name: &str| matches!(name, "ROW" | "COL");
    let both = |kind: fn(&str) -> bool| left.names.spellings().any(kind) && right.names.spellings().any(kind);
    both(is_type)
        || both(is_layout)
        || left.names.spellings().any(|name| right.names.spellings().any(|other| other == name))
}
