//! The types that a register, a parameter or a shared variable can have.

use std::fmt;

use crate::assemble::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::assemble) enum Class {
    Signed,
    Unsigned,
    Float,
    /// It suits any instruction of its width.
    Bits,
    Predicate,
    Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::assemble) struct Type {
    pub class: Class,
    /// Predicates and barriers count as a register's worth.
    pub bytes: u32,
}

/// The first name of a type is the one that is printed.
const TYPES: [(&str, Class, u32); 18] = [
    ("s32", Class::Signed, 4),
    ("u32", Class::Unsigned, 4),
    ("f32", Class::Float, 4),
    ("b32", Class::Bits, 4),
    ("s64", Class::Signed, 8),
    ("u64", Class::Unsigned, 8),
    ("f64", Class::Float, 8),
    ("b64", Class::Bits, 8),
    ("b128", Class::Bits, 16),
    ("pred", Class::Predicate, 4),
    ("barrier", Class::Barrier, 4),
    ("s8", Class::Signed, 1),
    ("u8", Class::Unsigned, 1),
    ("s16", Class::Signed, 2),
    ("u16", Class::Unsigned, 2),
    ("f16", Class::Float, 2),
    ("i32", Class::Signed, 4),
    ("i64", Class::Signed, 8),
];

/// An unsigned integer as wide as an address.
const POINTER: &str = "ptr";

impl Type {
    pub const WORD: Self = Self { class: Class::Bits, bytes: 4 };
    pub const PREDICATE: Self = Self { class: Class::Predicate, bytes: 4 };

    pub fn named(name: &str, machine: Machine) -> Option<Self> {
        if name == POINTER {
            return Some(Self { class: Class::Unsigned, bytes: if machine == Machine::Bits32 { 4 } else { 8 } });
        }
        TYPES.iter().find(|(known, ..)| *known == name).map(|&(_, class, bytes)| Self { class, bytes })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        TYPES.iter().map(|(name, ..)| *name).chain([POINTER])
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    /// Whether memory can hold it.
    pub fn is_data(self) -> bool {
        !matches!(self.class, Class::Predicate | Class::Barrier)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = TYPES.iter().find(|&&(_, class, bytes)| Self { class, bytes } == *self);
        formatter.pad(found.map_or("bits", |(name, ..)| name))
    }
}
