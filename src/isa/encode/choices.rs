//! Matches dotted names against a row's modifiers or an operand's suffixes.

use std::ops::Range;

use crate::isa::table::Choice;

/// Why some names do not fit.
#[derive(Clone, Copy, Debug)]
pub(super) enum Misfit {
    /// The name after the dot at this offset.
    Unknown(usize),
    Missing(&'static Choice),
}

/// The bits for the names in `text[names]`, each of which follows a dot.
#[inline]
pub(super) fn encode(
    choices: &'static [Choice],
    text: &[u8],
    names: Range<usize>,
    any_order: bool,
) -> Result<u128, Misfit> {
    if any_order {
        return shuffled(choices, text, names, 0);
    }
    let (mut at, mut word) = (names.start, 0);
    for choice in choices {
        let found =
            if at < names.end { choice.names.prefixes(&text[at + 1..], names.end - at - 1).next() } else { None };
        let value = match found {
            Some((value, length)) => {
                at += 1 + length;
                value
            }
            None => choice.names.default.ok_or(Misfit::Missing(choice))?,
        };
        if value != 0 {
            word |= choice.bits.place(value);
        }
    }
    if at == names.end { Ok(word) } else { Err(Misfit::Unknown(at)) }
}

/// Gives each name to the first field that is not `taken` and lets the rest fit. Fields that share names keep their order.
fn shuffled(choices: &'static [Choice], text: &[u8], names: Range<usize>, taken: u64) -> Result<u128, Misfit> {
    let free = || choices.iter().enumerate().filter(|(index, _)| taken >> index & 1 == 0);
    if names.is_empty() {
        return free().try_fold(0, |word, (_, choice)| {
            Ok(word | choice.bits.place(choice.names.default.ok_or(Misfit::Missing(choice))?))
        });
    }
    let mut furthest = Misfit::Unknown(names.start);
    for (index, choice) in free() {
        for (value, length) in choice.names.prefixes(&text[names.start + 1..], names.len() - 1) {
            match (shuffled(choices, text, names.start + 1 + length..names.end, taken | 1 << index), furthest) {
                (Ok(word), _) => return Ok(word | choice.bits.place(value)),
                (Err(Misfit::Unknown(at)), Misfit::Unknown(best)) if at <= best => {}
                (Err(misfit), Misfit::Unknown(_)) => furthest = misfit,
                (Err(_), Misfit::Missing(_)) => {}
            }
        }
    }
    Err(furthest)
}
