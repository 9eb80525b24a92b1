//! Where the driver and NVIDIA's compiler put things on each target.

use crate::Target;

/// The offset in constant bank 0 of a kernel's first parameter.
pub(crate) fn parameter_base(target: Target) -> u32 {
    match target.capability() {
        ..30 => 0x20,
        30 => 0x140,
        31..90 => 0x160,
        90..100 => 0x210,
        100.. => 0x380,
    }
}

/// The constant bank that holds the user's variables.
pub(crate) fn user_bank(target: Target) -> u32 {
    if target < Target::Sm30 { 2 } else { 3 }
}

/// The constant bank that holds the addresses of global variables.
pub(crate) fn address_bank(target: Target) -> u32 {
    if target < Target::Sm30 { 14 } else { 4 }
}

/// The bytes at the start of a block's shared memory that belong to the system.
pub(crate) fn reserved_shared(target: Target) -> u32 {
    if target < Target::Sm90 { 0 } else { 0x400 }
}

/// The registers that a kernel must be given beyond those that its code names.
pub(crate) fn spare_registers(target: Target) -> u32 {
    if target.is_fermi() { 0 } else { 2 }
}

/// The most registers that a thread can have.
pub(crate) fn most_registers(target: Target) -> u32 {
    if target.is_fermi() { 63 } else { 255 }
}
