//! What the instructions of sm_75 and later read and write.

use super::{Access, Instruction};

/// Visits the registers that an instruction's operands read and write.
pub(super) fn accesses(instruction: &Instruction, visit: &mut impl FnMut(Access)) {
    for operand in instruction.slots() {
        if let Some(first) = operand.register().filter(|register| !register.is_constant()) {
            visit(Access { first, count: 1, role: operand.slot().role, slot: Some(operand.index as u8) });
        }
    }
}
