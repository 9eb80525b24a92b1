//! Registers, and what an instruction does with them.

use std::fmt;

use crate::target::{Family, Target};

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum File {
    General,
    Uniform,
    Predicate,
    UniformPredicate,
    /// A convergence barrier.
    Barrier,
    Scoreboard,
    /// The condition flags of the targets up to `sm_62`, which count as one register.
    Flags,
}

impl File {
    pub(crate) const ALL: [Self; 7] = {
        use File::*;
        [General, Uniform, Predicate, UniformPredicate, Barrier, Scoreboard, Flags]
    };

    /// The files whose registers text can name by number.
    pub(crate) const NAMED: [Self; 6] = *Self::ALL.first_chunk().unwrap();

    pub(crate) fn prefix(self) -> &'static str {
        ["R", "UR", "P", "UP", "B", "SB", "CC"][self as usize]
    }

    /// How many registers of this file a target has, not counting `RZ` and its kin. This is the one limit for numbers and
    /// for names.
    pub(crate) fn size(self, target: Target) -> u32 {
        let chip = target.chip();
        match (self, chip.family) {
            (Self::General, _) => chip.most_registers,
            (Self::Uniform, _) => chip.uniform_registers,
            (Self::UniformPredicate, _) if chip.uniform_registers == 0 => 0,
            (Self::Predicate, _) | (Self::UniformPredicate, Family::Volta) => 7,
            (Self::Barrier, Family::Volta) => 16,
            (Self::Scoreboard, Family::Maxwell | Family::Volta) => 6,
            (Self::Flags, Family::Fermi | Family::Kepler | Family::Maxwell) => 1,
            (Self::UniformPredicate | Self::Barrier, Family::Fermi | Family::Kepler | Family::Maxwell)
            | (Self::Scoreboard, Family::Fermi | Family::Kepler)
            | (Self::Flags, Family::Volta) => 0,
        }
    }

    /// The name of the register that always reads as zero or true, if there is one.
    pub(crate) fn constant(self) -> Option<&'static str> {
        ["RZ", "URZ", "PT", "UPT"].get(self as usize).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register {
    pub file: File,
    /// [`Self::CONSTANT`] for `RZ`, `URZ`, `PT` and `UPT`, however wide the field is.
    pub number: u8,
}

impl Register {
    pub(crate) const CONSTANT: u8 = u8::MAX;
    /// In the calling convention of every target.
    pub(crate) const STACK_POINTER: Self = Self { file: File::General, number: 1 };
    pub(crate) const FLAGS: Self = Self { file: File::Flags, number: 0 };

    /// `RZ`, `PT` or their like in another file.
    pub(crate) const fn constant(file: File) -> Self {
        Self { file, number: Self::CONSTANT }
    }

    /// The register that a field holds, given the largest value that it can hold.
    #[inline]
    pub(crate) fn from_field(file: File, field: u64, max: u64) -> Self {
        Self { file, number: if field == max && file.constant().is_some() { Self::CONSTANT } else { field as u8 } }
    }

    pub(crate) fn is_constant(self) -> bool {
        self.number == Self::CONSTANT
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.constant() {
            Some(name) if self.is_constant() => formatter.write_str(name),
            _ if self.file == File::Flags => formatter.write_str(self.file.prefix()),
            _ => write!(formatter, "{}{}", self.file.prefix(), self.number),
        }
    }
}

/// Registers of one file with successive numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegisterRange {
    pub first: Register,
    pub count: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    Write,
    ReadWrite,
}

impl Role {
    pub(crate) fn reads(self) -> bool {
        self != Self::Write
    }

    pub(crate) fn writes(self) -> bool {
        self != Self::Read
    }
}

/// A run of registers that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub first: Register,
    pub count: u8,
    pub role: Role,
    /// The operand's index in its form's slots, or `None` for the guard and for registers that the text does not name.
    pub slot: Option<u8>,
}

impl Access {
    /// Whether the run starts at a multiple of its length, as the hardware needs. Four is the most that it asks for.
    pub(crate) fn is_aligned(&self) -> bool {
        self.first.number.is_multiple_of(self.alignment())
    }

    pub(crate) fn alignment(&self) -> u8 {
        self.count.min(4).next_power_of_two()
    }
}
