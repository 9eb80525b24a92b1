//! The definitions by which a probe refers to the instruction at its place.

use super::places::{text_of, without_guard};
use crate::analysis::{Address, Function};
use crate::isa::table::Kind;
use crate::isa::{File, Register, Space, Trait};

type Defines = Vec<(String, String)>;

/// Whether each thread reads or writes global memory, or may do, at an address of its own.
pub(super) fn is_access(function: &Function, index: usize) -> bool {
    let node = &function.nodes[index];
    let (Some(instruction), Some(effects)) = (node.instruction, node.effects) else { return false };
    let is_private = |address: Address| address.registers.iter().flatten().any(|(used, _)| used.file == File::General);
    // Surfaces take coordinates in brackets, and a bulk copy takes a descriptor there.
    (effects.loads | effects.stores).contains(Space::GLOBAL)
        && !node.never_runs()
        && !node.is(Trait::TEXTURE | Trait::SURFACE | Trait::FENCE)
        && address(function, index).is_some_and(|address| is_private(address) || !node.is(Trait::ASYNC))
        && instruction.operands().any(|operand| matches!(operand.slot().kind, Kind::Memory("" | "desc")))
}

/// The last, since a copy names its place in shared memory first.
fn address(function: &Function, index: usize) -> Option<Address> {
    Address::all_in(function.nodes[index].instruction?).filter(|address| address.bank.is_none()).last()
}

pub(super) fn describe(function: &Function, index: usize, defines: &mut Defines) {
    let node = &function.nodes[index];
    let mut define = |name: &str, value: String| defines.push((name.into(), value));
    define("OFFSET", format!("{:#x}", node.offset));
    let Some(instruction) = node.instruction else { return };
    let text = text_of(instruction, node.offset);
    define("MNEMONIC", instruction.mnemonic().into());
    define("GUARD", text.strip_prefix('@').and_then(|rest| rest.split(' ').next()).unwrap_or("PT").into());
    // What follows an `&` is a field that NVIDIA's text leaves out.
    let operands = without_guard(&text).split(" &").next().and_then(|visible| visible.split_once(' '));
    for (number, operand) in operands.into_iter().flat_map(|(_, operands)| operands.split(", ")).enumerate() {
        define(&format!("OPERAND{number}"), operand.into());
    }

    let Some(address) = address(function, index) else { return };
    define("ADDRESS_OFFSET", address.offset.to_string());
    let terms = || address.registers.into_iter().flatten();
    let scale = terms().find_map(|(_, suffix)| suffix?.strip_prefix('X')?.parse().ok());
    define("ADDRESS_SCALE", scale.unwrap_or(1).to_string());
    for (name, file) in [("ADDRESS", File::General), ("UNIFORM", File::Uniform)] {
        let zero = Register::constant(file);
        let low = terms().map(|(register, _)| register).find(|register| register.file == file);
        if low.is_none() && file == File::Uniform {
            continue;
        }
        let is_pair = |&low: &Register| {
            let inside =
                instruction.operands().flat_map(|operand| operand.terms()).filter(|term| term.register() == Some(low));
            let slot = inside.last().map(|term| term.index);
            function.accesses(index).iter().any(|access| access.slot.map(usize::from) == slot && access.count == 2)
        };
        let high = low.filter(is_pair).map(|low| Register { number: low.number + 1, ..low });
        define(&format!("{name}_LO"), low.unwrap_or(zero).to_string());
        define(&format!("{name}_HI"), high.unwrap_or(zero).to_string());
    }
}
