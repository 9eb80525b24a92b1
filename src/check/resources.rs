//! Checks the code against what its kernel is given: registers, constant banks and shared memory.
//!
//! The linker decides those only after the code is scheduled. So the code's demands are gathered first, as a
//! [`Footprint`], and compared with the cubin later, with no need to decode it again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linked;
use super::fault::Fault;
use crate::analysis::{Address, Direction, Function};
use crate::cubin::{Cubin, Kernel};
use crate::isa::{File, Register, Space, Trait};

/// The counts that `USETMAXREG` takes, as the PTX manual gives them for `setmaxnreg`.
pub(super) const REGISTER_COUNTS: std::ops::RangeInclusive<i64> = 24..=256;
pub(super) const REGISTER_COUNT_STEP: i64 = 8;

/// A cubin whose kernels are to be checked.
pub(crate) struct Module<'a> {
    pub cubin: &'a Cubin<'a>,
    /// The sections of the constant banks that all its kernels share.
    banks: Vec<usize>,
    /// The numbers of the banks that any of its kernels has.
    bank_numbers: FxHashSet<u32>,
}

/// What code needs of its kernel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    /// The highest general register that only the launch can have provided, and an instruction that uses it.
    highest_register: Option<(Register, usize)>,
    constant_reads: Vec<Access>,
    /// Those at an address that is a plain number.
    shared_accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug)]
struct Access {
    at: usize,
    bank: u32,
    /// `None` if a register has a part in it.
    offset: Option<i64>,
    size: i64,
    /// Whether ptxas is known to write such accesses to places that do not exist, which makes a fault only a warning.
    is_excused: bool,
}

/// The most registers that a warp can own at one place, over all paths.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Allowance {
    /// Whether on some path it still has those of its launch.
    is_as_launched: bool,
    /// The highest count that a `USETMAXREG` has left it with, and that instruction.
    set: Option<(u32, usize)>,
}

impl Footprint {
    /// Gathers it, and reports what is wrong whatever the kernel is given. `is_reached` is by block.
    pub(super) fn of(function: &Function, is_reached: &[bool], faults: &mut Vec<Fault>) -> Self {
        let mut footprint = Self::default();
        footprint.add_registers(function, faults);
        for (block, _) in function.cfg.blocks.iter().zip(is_reached).filter(|(_, is_reached)| **is_reached) {
            let has_brackets = |&at: &usize| function.nodes[at].effects.is_some_and(|effects| effects.has_brackets);
            block.nodes.clone().filter(has_brackets).for_each(|at| footprint.add_addresses(function, at, faults));
        }
        footprint
    }

    #[inline]
    fn add_addresses(&mut self, function: &Function, at: usize, faults: &mut Vec<Fault>) {
        let node = &function.nodes[at];
        let (Some(instruction), Some(effects)) = (node.instruction, node.effects) else { return };
        let spaces = effects.loads | effects.stores;
        // Most accesses have a register in their address, and then only a constant's bank can be checked.
        let is_in_brackets = |slot: u8| instruction.slot(slot.into()).slot().bracket > 0;
        let has_base = || function.accesses(at).iter().any(|access| access.slot.is_some_and(is_in_brackets));
        if node.never_runs() || (node.uses_memory() && !node.is(Trait::ASYNC) && has_base()) {
            return;
        }
        for address in Address::all_in(instruction) {
            if (address.bank.is_none() && !address.is_absolute()) || function.is_relocated(at) {
                continue;
            }
            let size = if spaces.is_empty() { 1 } else { Address::size(instruction) };
            let offset = address.is_absolute().then_some(address.offset);
            if offset.is_some_and(|offset| offset & (size - 1) != 0) {
                // Other memory traps, but what a constant bank does is not known.
                let is_certain = address.bank.is_none();
                faults.push(Fault::MisalignedAddress { at, address: address.offset, size, is_certain });
            }
            let is_excused = node.is(Trait::STRAY_CONSTANT);
            match address.bank {
                Some(bank) => self.constant_reads.push(Access { at, bank, offset, size, is_excused }),
                None if spaces == Space::SHARED => {
                    self.shared_accesses.push(Access { at, bank: 0, offset, size, is_excused })
                }
                None => {}
            }
        }
    }

    fn add_registers(&mut self, function: &Function, faults: &mut Vec<Fault>) {
        let cfg = &function.cfg;
        let may_change = function.traits.contains(Trait::SETS_REGISTER_COUNT) || !function.is_all_seen();
        // By block, the highest register that only the launch can have provided.
        let mut highest = vec![None; cfg.blocks.len()];
        let step = |block: usize, allowance: &mut Allowance, found: &mut Vec<Fault>| {
            allowance.is_as_launched |= block == 0;
            let mut highest_here = (0, 0);
            let nodes = cfg.blocks[block].nodes.clone();
            for (at, node) in nodes.clone().zip(&function.nodes[nodes]) {
                let needed = node.register_count;
                if u32::from(needed) > allowance.set.map_or(0, |(count, _)| count) {
                    if allowance.is_as_launched {
                        highest_here = if needed >= highest_here.0 { (needed, at) } else { highest_here };
                    } else if let Some((count, setter)) = allowance.set {
                        let register = Register { file: File::General, number: needed - 1 };
                        found.push(Fault::PastRegisterCount { at, register, count, setter: Some(setter) });
                    }
                }
                if may_change && (node.is(Trait::SETS_REGISTER_COUNT) || function.may_use_any_register(at)) {
                    found.extend(allowance.pass(function, at));
                }
            }
            let (needed, at) = highest_here;
            highest[block] = needed.checked_sub(1).map(|number| (Register { file: File::General, number }, at));
        };
        faults.extend(cfg.solve_and_collect(Direction::Forward, step, Allowance::merge));
        self.highest_register = highest.into_iter().flatten().max();
    }

    /// The demands that a kernel does not meet. What a device function has depends on its callers, so it can only read a
    /// bank that none of them has.
    pub(super) fn unmet(&self, linked: Option<Linked>) -> Vec<Fault> {
        let mut faults = Vec::new();
        let Some((module, kernel)) = linked else { return faults };
        // An index can lead to a variable that only linking adds, with no relocation at the read.
        let reads = self.constant_reads.iter().filter(|read| read.offset.is_some() || !module.cubin.is_relocatable());
        if !kernel.is_entry {
            let strays = reads.filter(|read| read.bank != 0 && !module.bank_numbers.contains(&read.bank));
            return strays.map(Access::lacks_bank).collect();
        }
        if let Some((register, at)) = self.highest_register
            && (1..=register.number.into()).contains(&kernel.registers)
        {
            faults.push(Fault::PastRegisterCount { at, register, count: kernel.registers, setter: None });
        }
        let mut sizes = FxHashMap::default();
        for read @ &Access { at, bank, offset, .. } in reads {
            match *sizes.entry(bank).or_insert_with(|| module.bank_size(kernel, bank)) {
                None if bank == 0 => {}
                None => faults.push(read.lacks_bank()),
                Some(size) if offset.is_some_and(|offset| offset >= size) => {
                    // A launch can pass bytes that no `!Param` declares, as sources with none at all may mean it to.
                    let is_certain = !read.is_excused && (bank != 0 || !kernel.parameters.is_empty());
                    faults.push(Fault::PastBank { at, bank, size, is_certain });
                }
                Some(_) => {}
            }
        }
        // Dynamic shared memory may follow, so only an access that lies across the end is known to be amiss.
        let end = kernel.shared as i64;
        for &Access { at, offset, size, .. } in &self.shared_accesses {
            if offset.is_some_and(|offset| offset < end && end < offset + size) {
                faults.push(Fault::AcrossSharedEnd { at, end });
            }
        }
        faults
    }
}

impl Access {
    fn lacks_bank(&self) -> Fault {
        Fault::NoBank { at: self.at, bank: self.bank, is_certain: !self.is_excused }
    }
}

impl<'a> Module<'a> {
    pub fn new(cubin: &'a Cubin<'a>) -> Self {
        let is_shared = |section: &usize| cubin.sections[*section].header.info == 0;
        let banks =
            (0..cubin.sections.len()).filter(is_shared).filter(|&section| cubin.sections[section].bank().is_some());
        Self {
            cubin,
            banks: banks.collect(),
            bank_numbers: cubin.sections.iter().filter_map(|section| section.bank()).collect(),
        }
    }

    /// The bytes of a constant bank, if a kernel has it.
    fn bank_size(&self, kernel: &Kernel, bank: u32) -> Option<i64> {
        let mut sections = kernel.sections.iter().chain(&self.banks).map(|&section| &self.cubin.sections[section]);
        Some(sections.find(|section| section.bank() == Some(bank))?.header.size as i64)
    }
}

impl Allowance {
    /// What is assumed after code that cannot be seen, and of a count that is in a register.
    const UNKNOWN_COUNT: u32 = *REGISTER_COUNTS.end() as u32;

    fn merge(&mut self, other: &Self) -> bool {
        let before = *self;
        *self = Self { is_as_launched: self.is_as_launched | other.is_as_launched, set: self.set.max(other.set) };
        *self != before
    }

    /// Passes a `USETMAXREG`, or an instruction that may hide one. Returns the fault in its count, if it has one.
    fn pass(&mut self, function: &Function, at: usize) -> Option<Fault> {
        let node = &function.nodes[at];
        let mut operands = node.instruction.iter().flat_map(|instruction| instruction.operands());
        let count = operands.find_map(|operand| operand.integer().filter(|_| !operand.slot().role.writes()));
        let count = count.filter(|_| node.is(Trait::SETS_REGISTER_COUNT));
        let valid = count.filter(|count| REGISTER_COUNTS.contains(count) && count % REGISTER_COUNT_STEP == 0);
        let after =
            Self { is_as_launched: false, set: Some((valid.map_or(Self::UNKNOWN_COUNT, |count| count as u32), at)) };
        if node.guard.is_none() && *self != Self::default() {
            *self = after;
        } else if *self != Self::default() {
            self.merge(&after);
        }
        count.filter(|_| valid.is_none()).map(|count| Fault::BadRegisterCount { at, count })
    }
}
