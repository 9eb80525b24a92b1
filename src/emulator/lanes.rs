//! A warp's registers: each is a row of 32 lanes, and an instruction works on whole rows.

use std::fmt;
use std::ops::{Index, IndexMut};

pub(super) const WARP: usize = 32;

/// One value for each thread of a warp.
pub(super) type Lanes<T = u32> = [T; WARP];

/// One bit for each thread of a warp, or for each warp of a block.
pub(super) type Mask = u32;

pub(super) const ALL: Mask = Mask::MAX;

/// Each lane's bit. Loops that read it from a table become vector instructions where a shift would not.
pub(super) const BIT: Lanes = {
    let (mut bits, mut lane) = ([0; WARP], 0);
    while lane < WARP {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// The numbers of a mask's bits, from the lowest.
#[inline(always)]
pub(super) fn members(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| first(mask));
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The lowest lane of a mask that is not empty.
#[inline(always)]
pub(super) fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP
}

/// The lanes for which a test holds.
#[inline(always)]
pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for (lane, bit) in BIT.iter().enumerate() {
        mask |= u32::from(test(lane)).wrapping_neg() & bit;
    }
    mask
}

/// A row of [`Registers`]. Predicates, flags and a thread's indexes are rows too, so that one mechanism serves all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register(u8);

impl Register {
    /// Always zero. The general registers come before it.
    pub const ZERO: Self = Self(63);
    /// The first of seven. A predicate holds 0 or 1.
    const PREDICATE: u8 = 64;
    /// The bits [`ZERO_FLAG`] to [`OVERFLOW_FLAG`].
    pub const FLAGS: Self = Self(71);
    /// What the last reducing barrier found.
    pub const BARRIER_COUNT: Self = Self(72);
    pub const BARRIER_TRUTH: Self = Self(73);
    /// Takes what is written to `RZ` and `PT`.
    pub const DISCARD: Self = Self(74);
    /// Carry a value from one operation of an instruction to the next.
    pub const SAVED: [Self; 2] = [Self(75), Self(76)];
    /// The thread's number in its block. This row and those after it are set when a block starts.
    pub const THREAD: Self = Self(77);
    /// The thread's index, packed as in `SR_TID`.
    pub const THREAD_INDEX: Self = Self(78);
    pub const BLOCK_INDEX: [Self; 3] = [Self(79), Self(80), Self(81)];
    pub const COUNT: usize = 82;

    /// A general register. Numbers past the last one are `RZ`.
    pub fn general(number: u8) -> Self {
        Self(number.min(Self::ZERO.0))
    }

    pub fn predicate(number: u8) -> Self {
        Self(Self::PREDICATE + number)
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0.into()
    }

    /// Whether it has a value before any instruction has written it.
    pub fn is_preset(self) -> bool {
        self == Self::ZERO || self.0 >= Self::THREAD.0
    }

    pub fn is_predicate(self) -> bool {
        (Self::PREDICATE..Self::FLAGS.0).contains(&self.0) || self == Self::BARRIER_TRUTH
    }

    /// The bits that it can hold.
    pub fn bits(self) -> u32 {
        match self {
            Self::FLAGS => 0xf,
            _ if self.is_predicate() => 1,
            _ => u32::MAX,
        }
    }

    /// Where a result that is written to this register goes.
    pub fn as_output(self) -> Self {
        if self == Self::ZERO { Self::DISCARD } else { self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::FLAGS => formatter.write_str("CC"),
            Self::BARRIER_COUNT | Self::BARRIER_TRUTH => formatter.write_str("the result of BAR.RED"),
            Self(number) if self.is_predicate() => write!(formatter, "P{}", number - Self::PREDICATE),
            Self(number) => write!(formatter, "R{number}"),
        }
    }
}

pub(super) const ZERO_FLAG: u32 = 1;
pub(super) const SIGN_FLAG: u32 = 2;
pub(super) const CARRY_FLAG: u32 = 4;
pub(super) const OVERFLOW_FLAG: u32 = 8;

/// An operand, whose value is `register & keep ^ flip`.
/// That covers constants, `-x`, `|x|`, `~x` and `!p` with no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub register: Register,
    keep: u32,
    flip: u32,
}

impl Source {
    pub const fn constant(value: u32) -> Self {
        Self { register: Register::ZERO, keep: 0, flip: value }
    }

    pub fn and(self, bits: u32) -> Self {
        Self { keep: self.keep & bits, flip: self.flip & bits, ..self }
    }

    pub fn xor(self, bits: u32) -> Self {
        Self { flip: self.flip ^ bits, ..self }
    }

    /// Its value where its register holds `held`.
    #[inline(always)]
    pub fn of(self, held: u32) -> u32 {
        held & self.keep ^ self.flip
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self { register, keep: u32::MAX, flip: 0 }
    }
}

#[repr(align(64))]
pub(super) struct Registers([Lanes; Register::COUNT]);

impl Registers {
    pub fn new() -> Box<Self> {
        Box::new(Self([[0; WARP]; Register::COUNT]))
    }

    #[inline(always)]
    pub fn get(&self, source: Source, lane: usize) -> u32 {
        source.of(self[source.register][lane])
    }

    /// The lanes in which a predicate is true.
    #[inline(always)]
    pub fn holds(&self, predicate: Source) -> Mask {
        let row = &self[predicate.register];
        lanes_where(|lane| predicate.of(row[lane]) != 0)
    }

    /// Writes some lanes of a register.
    #[inline(always)]
    pub fn set(&mut self, register: Register, values: &Lanes, mask: Mask) {
        let row = &mut self[register];
        if mask == ALL {
            *row = *values;
            return;
        }
        for lane in 0..WARP {
            let chosen = u32::from(mask & BIT[lane] != 0).wrapping_neg();
            row[lane] = values[lane] & chosen | row[lane] & !chosen;
        }
    }
}

impl Index<Register> for Registers {
    type Output = Lanes;

    #[inline(always)]
    fn index(&self, register: Register) -> &Lanes {
        &self.0[register.row()]
    }
}

impl IndexMut<Register> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Lanes {
        &mut self.0[register.row()]
    }
}

/// Joins the halves of a 64-bit value.
#[inline(always)]
pub(super) fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
pub(super) fn split(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
