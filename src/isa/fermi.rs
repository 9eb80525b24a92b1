//! Facts about Fermi instructions that the description cannot state.

use super::{Instruction, Operand, Value};

/// How many registers an operand stands for.
#[inline]
pub(super) fn registers(instruction: &Instruction, operand: Operand) -> u8 {
    operand.slot().registers(instruction.word())
}

/// Whether the `cuda4` and `cuda5` readings of one text compute different results.
pub(super) fn readings_differ(early: Instruction, late: Instruction) -> bool {
    early != late && (early.mnemonic() != "IADD" || early.has("X"))
}

/// The number of the barrier that an instruction uses, where it names one.
pub(crate) fn barrier(instruction: &Instruction) -> Option<u32> {
    if instruction.mnemonic() != "BAR" {
        return None;
    }
    instruction.operands().find(|operand| !operand.slot().role.writes()).and_then(|operand| match operand.value() {
        Value::Integer(number) => Some(number as u32),
        Value::Register(register) if register.is_constant() => Some(0),
        _ => None,
    })
}
