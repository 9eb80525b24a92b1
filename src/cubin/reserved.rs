//! The variables in the part of shared memory that the system reserves.

use crate::target::{Chip, Compiler};

pub(crate) const SECTION: &[u8] = b".nv.shared.reserved.0";

/// A variable that ptxas puts there. Its code holds the offset, and the driver finds it by name.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub name: &'static str,
    pub offset: u32,
    pub size: u32,
    /// Whether it is there only when two blocks allocate together.
    pub is_for_pairs: bool,
}

const fn variable(name: &'static str, offset: u32, size: u32, is_for_pairs: bool) -> Variable {
    Variable { name, offset, size, is_for_pairs }
}

/// The variables of the allocator of tensor memory, as ptxas 12.9 lays them out.
const ALLOCATOR_12: [Variable; 5] = [
    variable("__nv_reservedSMEM_allocation_phase", 0x40, 1, false),
    variable("__nv_reservedSMEM_devtool_atexit_pc", 0x48, 8, false),
    variable("__nv_reservedSMEM_allocation_mask", 0x50, 4, false),
    variable("__nv_reservedSMEM_tmem_allocation_pipeline_mbarrier", 0x58, 8, true),
    variable("__nv_reservedSMEM_tmem_allocation_pipeline_mbarrier_parity", 0x60, 4, true),
];

/// The same for ptxas 13.5.
const ALLOCATOR_13: [Variable; 1] = [variable("__nv_reservedSMEM_tcgen05_partition", 0x40, 32, false)];

/// The variable of each layout that holds the memory barrier of a pair of blocks, and the barrier's offset in it. The parity
/// that a block waits for follows the barrier.
pub(crate) const PAIR_BARRIERS: [(Variable, u64); 2] = [(ALLOCATOR_12[3], 0), (ALLOCATOR_13[0], 8)];

/// The variable that every executable for a chip has, if there is one.
pub(crate) fn workaround(chip: &Chip) -> Option<Variable> {
    let size = chip.reserved_for_workaround;
    (size > 0).then(|| variable("__nv_reservedSMEM_gb10b_war_var", 0x40, size, false))
}

/// The variables of the allocator of tensor memory, which follow that one.
pub(crate) fn allocator(chip: &Chip) -> impl Iterator<Item = Variable> {
    let variables = if chip.compiler >= Compiler::Cuda13 { &ALLOCATOR_13[..] } else { &ALLOCATOR_12 };
    variables.iter().map(|&variable| Variable { offset: variable.offset + chip.reserved_for_workaround, ..variable })
}

/// The code that the driver runs on entry to set that allocator up: for one block, and also for a pair.
pub(crate) fn entry_fragments(chip: &Chip) -> [u32; 2] {
    if chip.compiler >= Compiler::Cuda13 { [6, 7] } else { [4, 5] }
}
