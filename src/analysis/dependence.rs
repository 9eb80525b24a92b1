//! Why two instructions have to keep their order.
//!
//! Addresses are not compared: where two differ in one thread, they may still meet in another thread of the warp.

use std::fmt;

use super::{Function, RegisterRange, Transfer};
use crate::isa::{Effects, Register, Space, Trait};

/// The instructions that order accesses to memory, or that wait for some.
pub(crate) const ORDERS_MEMORY: Trait = Trait::FENCE
    .union(Trait::BLOCK_BARRIER)
    .union(Trait::CLUSTER_BARRIER)
    .union(Trait::MBARRIER)
    .union(Trait::COMMIT)
    .union(Trait::COUNTED_WAIT);

/// The instructions that branch, take their own address, or change which threads or registers the warp has.
pub(crate) const STEERS: Trait =
    Trait::BRANCH.union(Trait::CONVERGES).union(Trait::READS_PC).union(Trait::SETS_REGISTER_COUNT);

/// The instructions that use state of the machine which no operand names.
const USES_HIDDEN_STATE: Trait = Trait::READS_CLOCK.union(Trait::HIDDEN_STATE).union(Trait::WARPGROUP);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dependence {
    /// One is not known or not modelled.
    Unknown,
    /// One branches, takes its own address, or changes which threads or registers the warp has.
    Flow,
    /// One writes this register, and the other uses it.
    Register(Register),
    /// One writes memory in these spaces that the other may use.
    Memory(Space),
    /// One is a fence, a barrier, a commit, a wait or a strong access, which orders the other.
    Fence,
    /// One is a `NOP` that may end an acquire, and the other uses memory.
    Acquire,
    /// Both load from one address in shared memory, which compilers do only if it is volatile.
    RepeatedLoad,
    /// Both use state that no operand names, such as a clock.
    HiddenState,
}

/// The first reason why two instructions of one block cannot change places. `None` shows that they can, as far as
/// their meaning goes: their control bits are for the checker to judge.
pub(crate) fn dependence(function: &Function, earlier: usize, later: usize) -> Option<Dependence> {
    let (Some(first), Some(second)) = (function.nodes[earlier].effects, function.nodes[later].effects) else {
        return Some(Dependence::Unknown);
    };
    if steers(first) || steers(second) {
        return Some(Dependence::Flow);
    }
    if let Some(shared) = shared_register(function, earlier, later) {
        return Some(Dependence::Register(shared));
    }
    if orders(function, earlier, later) || orders(function, later, earlier) {
        return Some(Dependence::Fence);
    }
    let is_held_by = |nop: usize, access: usize| function.nodes[access].uses_memory() && may_end_acquire(function, nop);
    if is_held_by(earlier, later) || is_held_by(later, earlier) {
        return Some(Dependence::Acquire);
    }
    if repeats_load(function, earlier, later) {
        return Some(Dependence::RepeatedLoad);
    }
    let spaces = first.stores & (second.loads | second.stores) | first.loads & second.stores;
    if !spaces.is_empty() {
        return Some(Dependence::Memory(spaces));
    }
    let has_state = |effects: &Effects| effects.traits.intersects(USES_HIDDEN_STATE);
    (has_state(first) && has_state(second)).then_some(Dependence::HiddenState)
}

fn steers(effects: &Effects) -> bool {
    effects.traits.intersects(STEERS) || effects.pushes.is_some() || effects.pops.is_some()
}

/// Whether an instruction is the first `NOP` after a load in its block that [may acquire](Trait::MAY_ACQUIRE).
fn may_end_acquire(function: &Function, index: usize) -> bool {
    let nodes = &function.nodes;
    let runs_on =
        |&earlier: &usize| function.cfg.transfers[earlier] == Transfer::Next && !nodes[earlier].is(Trait::NOP);
    nodes[index].is(Trait::NOP) && (0..index).rev().take_while(runs_on).any(|load| nodes[load].is(Trait::MAY_ACQUIRE))
}

fn repeats_load(function: &Function, earlier: usize, later: usize) -> bool {
    let operation = |index: usize| function.nodes[index].instruction.map(|instruction| instruction.operation());
    function.nodes[earlier].may_be_volatile()
        && operation(earlier) == operation(later)
        && function.reads(earlier).eq(function.reads(later))
}

fn shared_register(function: &Function, earlier: usize, later: usize) -> Option<Register> {
    function.accesses(earlier).iter().find_map(|&first| {
        let rivals = function.accesses(later).iter().filter(|second| first.role.writes() || second.role.writes());
        rivals.filter_map(|&second| Some(RegisterRange::from(first).overlap(second.into())?.first)).next()
    })
}

/// Whether the instruction at `fence` is one that the other must not pass.
fn orders(function: &Function, fence: usize, other: usize) -> bool {
    let (Some(fence), Some(effects)) = (function.nodes[fence].effects, function.nodes[other].effects) else {
        return true;
    };
    // A counted wait delivers results that it does not name, and a warpgroup's fence hands registers to its products.
    let orders_registers =
        fence.traits.contains(Trait::COUNTED_WAIT) || fence.traits.contains(Trait::WARPGROUP | Trait::FENCE);
    let uses_memory = function.nodes[other].uses_memory();
    // An acquiring load or a releasing store can be a bare strong access, with no fence beside it.
    if fence.traits.intersects(Trait::STRONG | Trait::ATOMIC) && uses_memory {
        return true;
    }
    let is_ordered = uses_memory || effects.traits.intersects(ORDERS_MEMORY | USES_HIDDEN_STATE | Trait::WARP_WIDE);
    fence.traits.intersects(ORDERS_MEMORY) && (is_ordered || (orders_registers && !function.accesses(other).is_empty()))
}

/// A clause that is about both instructions, such as "they both use R4".
impl fmt::Display for Dependence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => formatter.write_str("one of them is not modelled"),
            Self::Flow => formatter.write_str("one of them steers the warp"),
            Self::Register(register) => write!(formatter, "they both use {register}"),
            Self::Memory(spaces) => {
                let names: Vec<_> = spaces.iter_names().map(|(name, _)| name.to_lowercase()).collect();
                write!(formatter, "they may use the same {} memory", names.join(" or "))
            }
            Self::Fence => formatter
                .write_str("one of them is a fence, a barrier, a wait or a strong access that orders the other"),
            Self::Acquire => formatter.write_str("a `NOP` after a load may be all that shows an acquire"),
            Self::RepeatedLoad => formatter.write_str("they read one address twice, so it may be volatile"),
            Self::HiddenState => formatter.write_str("they both use state that no operand names"),
        }
    }
}
