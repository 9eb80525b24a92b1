//! Checks what the descriptor of each access to global memory holds.
//!
//! From `sm_80` on, such an access names a pair of uniform registers with its cache policy. The driver leaves the usual
//! one in constant bank 0. Where the text shows the pair, as `desc[UR4]`, it may also hold a policy that the code has
//! made. Where the text hides it, the pair must hold the driver's.

use super::fault::Fault;
use crate::analysis::{Address, Direction, Function, RegisterRange, RegisterSet, Transfer};
use crate::isa::table::{Kind, Slot};
use crate::isa::{File, Number, Register, Space, Trait, Value};
use crate::unit::UnitKind;

/// What the uniform registers hold on some path. One that is in no set has not been written.
#[derive(Clone, Default)]
struct Contents {
    /// Those that may hold their half of the driver's descriptor.
    descriptor: RegisterSet,
    /// Those that may hold a value of the code's own, which can be a policy.
    own_value: RegisterSet,
    /// Those that may hold another of the driver's constants.
    other_constant: RegisterSet,
}

impl Contents {
    /// What is assumed where code that cannot be seen has run.
    fn unknown() -> Self {
        Self { descriptor: RegisterSet::ALL, ..Self::default() }
    }

    fn merge(&mut self, other: &Self) -> bool {
        self.descriptor.merge(&other.descriptor)
            | self.own_value.merge(&other.own_value)
            | self.other_constant.merge(&other.other_constant)
    }
}

pub(super) fn check(function: &Function, faults: &mut Vec<Fault>) {
    let cfg = &function.cfg;
    let Some(descriptor_offset) = function.target.chip().descriptor_offset else { return };
    if cfg.has_unknown_jump && function.kind == UnitKind::Kernel {
        return;
    }
    let step = |block: usize, contents: &mut Contents, found: &mut Vec<Fault>| {
        if block == 0 && function.kind != UnitKind::Kernel {
            *contents = Contents::unknown();
        }
        // A routine's return mixes what all its callers held, so a mix there is no reason to doubt any one of them.
        if cfg.blocks[block].nodes.is_empty() && cfg.successors(block).len() > 1 {
            contents.own_value.subtract(&contents.descriptor);
            contents.other_constant.subtract(&contents.descriptor);
        }
        for at in cfg.blocks[block].nodes.clone() {
            let Some(effects) = function.nodes[at].effects.filter(|_| cfg.transfers[at] != Transfer::CallUnknown)
            else {
                *contents = Contents::unknown();
                continue;
            };
            if (effects.loads | effects.stores).contains(Space::GLOBAL) {
                found.extend(wrong_descriptor(function, at, contents));
            }
            if function.nodes[at].writes_to(File::Uniform) {
                let ranges = function.writes(at).filter(|range| range.first.file == File::Uniform);
                ranges.for_each(|range| write(function, at, range, descriptor_offset.into(), contents));
            }
        }
    };
    faults.extend(cfg.solve_and_collect(Direction::Forward, step, Contents::merge));
}

fn wrong_descriptor(function: &Function, at: usize, contents: &Contents) -> Option<Fault> {
    let instruction = function.nodes[at].instruction?;
    let is_descriptor = |slot: usize| {
        // A bulk copy has a `desc[]` with no address after it, which is never the driver's.
        let is_shown = |brackets: &Slot| matches!(brackets.kind, Kind::Memory("desc")) && brackets.bracket == 2;
        instruction.slot(slot).slot().hidden || (slot > 0 && is_shown(instruction.slot(slot - 1).slot()))
    };
    let mut uniform = function.accesses(at).iter().filter(|access| access.first.file == File::Uniform);
    let &access = uniform.find(|access| access.slot.is_some_and(|slot| is_descriptor(slot.into())))?;
    let is_hidden = instruction.slot(access.slot?.into()).slot().hidden;
    let is_wrong =
        |half: Register| contents.other_constant.contains(half) || (is_hidden && contents.own_value.contains(half));
    let is_right =
        |half: Register| contents.descriptor.contains(half) || (!is_hidden && contents.own_value.contains(half));
    let mut wrong_halves = RegisterRange::from(access).registers().filter(|&half| is_wrong(half)).peekable();
    wrong_halves.peek()?;
    let is_certain = wrong_halves.any(|half| !is_right(half));
    Some(Fault::WrongDescriptor { at, register: access.first, is_hidden, is_certain })
}

fn write(function: &Function, at: usize, range: RegisterRange, descriptor_offset: i64, contents: &mut Contents) {
    let node = &function.nodes[at];
    let Some(instruction) = node.instruction else { return };
    let is_load = node.is(Trait::LOADS_CONSTANT);
    let source = if is_load && !function.is_relocated(at) { Address::all_in(instruction).next() } else { None };
    let in_first_bank = source.filter(|address| address.bank == Some(0) && address.is_absolute());
    let is_copy = !is_load && may_copy_descriptor(function, at, contents);
    for (register, step) in range.registers().zip((0..).step_by(4)) {
        if node.guard.is_none() || is_load {
            contents.own_value.remove(register.into());
            contents.other_constant.remove(register.into());
        }
        if node.guard.is_none() {
            contents.descriptor.remove(register.into());
        }
        let set = match in_first_bank.map(|address| address.offset + step) {
            Some(offset) if offset == descriptor_offset + 4 * i64::from(register.number % 2) => {
                &mut contents.descriptor
            }
            Some(offset) if offset < function.target.chip().parameter_base.into() => &mut contents.other_constant,
            None if is_copy => &mut contents.descriptor,
            _ => &mut contents.own_value,
        };
        set.insert(register.into());
    }
}

/// Whether an instruction may pass on a half of the descriptor. Values in general registers are not followed, and so any
/// may be one.
fn may_copy_descriptor(function: &Function, at: usize, contents: &Contents) -> bool {
    let node = &function.nodes[at];
    let adds_number = || {
        let mut operands = node.instruction.iter().flat_map(|instruction| instruction.operands());
        node.effects.is_some_and(|effects| effects.result == Some(Number::Integer))
            && operands.any(|operand| matches!(operand.value(), Value::Integer(number) if number != 0))
    };
    function.reads(at).any(|source| match source.first.file {
        File::General => true,
        File::Uniform => contents.descriptor.contains_any(source) && !adds_number(),
        _ => false,
    })
}
