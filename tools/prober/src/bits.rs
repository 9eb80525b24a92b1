//! Sets of a word's bits, held as masks.

/// The bits from `low` to `high`.
pub const fn span(low: u32, high: u32) -> u128 {
    (u128::MAX >> (127 - high)) & (u128::MAX << low)
}

/// The bits that select an instruction before any probing.
pub const OPCODE: u128 = span(0, 11) | 1 << 91;
/// The bits that variants of one instruction share.
pub const CLASS: u128 = span(0, 8);
pub const GUARD: u128 = span(12, 15);
/// Where modifiers and operands may lie.
pub const PAYLOAD: u128 = span(16, 101) & !OPCODE;
pub const WAIT: u128 = span(116, 121);
pub const REUSE: u128 = span(122, 125);
/// Clearing one of these turns "no barrier" into barrier 5.
pub const WRITE_BARRIER: u128 = 1 << 111;
pub const READ_BARRIER: u128 = 1 << 114;
/// What may be legal or not, but never means part of a modifier.
pub const SCHEDULING: u128 = WRITE_BARRIER | READ_BARRIER | REUSE;
/// A stall of 1 with no yield, barrier or wait, and the guard `@P1`.
pub const PLAIN: u128 = 0x7f1 << 105 | 1 << 12;

/// The positions of the bits, lowest first.
pub fn positions(mut mask: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(position)
    })
}

/// Each bit as a mask of its own.
pub fn each(mask: u128) -> impl Iterator<Item = u128> {
    positions(mask).map(|position| 1 << position)
}

pub fn union(masks: impl IntoIterator<Item = u128>) -> u128 {
    masks.into_iter().fold(0, |union, mask| union | mask)
}

/// Every value that the bits can hold, in place and in order.
pub fn subsets(mask: u128) -> impl Iterator<Item = u128> {
    std::iter::successors(Some(0), move |&bits: &u128| Some(bits.wrapping_sub(mask) & mask).filter(|&next| next != 0))
}

/// The bits that are not the same in all of some values.
pub fn varying(values: impl IntoIterator<Item = u128>) -> u128 {
    let mut values = values.into_iter();
    let first = values.next().unwrap_or(0);
    union(values.map(|value| value ^ first))
}

pub fn replace(word: u128, mask: u128, value: u128) -> u128 {
    word & !mask | value & mask
}

pub fn touch(left: u128, right: u128) -> bool {
    (left << 1 | left >> 1) & right != 0
}

/// The number in the bits at some positions, the least significant first.
pub fn gather(word: u128, positions: impl IntoIterator<Item = u32>) -> u128 {
    union(positions.into_iter().enumerate().map(|(index, position)| (word >> position & 1) << index))
}

/// The reverse of [`gather`].
pub fn scatter(value: u128, positions: impl IntoIterator<Item = u32>) -> u128 {
    union(positions.into_iter().enumerate().map(|(index, position)| (value >> index & 1) << position))
}

/// Positions as the description writes them: `16-23+34-81`.
pub fn describe(positions: impl IntoIterator<Item = u32>) -> String {
    let positions: Vec<_> = positions.into_iter().collect();
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    positions.chunk_by(|low, high| low + 1 == *high).map(run).collect::<Vec<_>>().join("+")
}
