//! Checks that asynchronous work is waited for before its memory is used, and that products see their registers.
//!
//! A pipeline rightly uses one buffer while it fills another, and which buffer an address is in is seldom known. So work
//! is reported only where no wait can have ended it, and then as a warning: the value that is read may go unused.

use super::fault::{Clash, Fault, Work};
use super::pending::CountedWait;
use super::timed::{ALL_SCOREBOARDS, Timed};
use crate::analysis::{Address, Direction, Node, RegisterRange, Transfer};
use crate::isa::roles::Side;
use crate::isa::timing::Dependence;
use crate::isa::{File, Register, Space, Trait};
use crate::unit::UnitKind;

/// How many instructions after a copy are searched for a read of its very address.
const ADDRESS_REACH: usize = 256;

impl Work {
    const ALL: [Self; 5] = [Self::Copy, Self::BulkStore, Self::BulkLoad, Self::TensorCore, Self::TensorStore];

    /// The work that an instruction starts.
    fn started_by(node: &Node) -> Option<Self> {
        let effects = node.effects?;
        match (node.is(Trait::ASYNC), effects.loads, effects.stores) {
            (true, Space::GLOBAL, Space::SHARED) if node.is(Trait::MBARRIER) => Some(Self::BulkLoad),
            (true, Space::GLOBAL, Space::SHARED) => Some(Self::Copy),
            (true, Space::SHARED, Space::GLOBAL) => Some(Self::BulkStore),
            (true, _, Space::TENSOR) => Some(Self::TensorCore),
            (false, loads, Space::TENSOR) if loads.is_empty() => Some(Self::TensorStore),
            _ => None,
        }
    }

    /// Whether an instruction may use the memory that this work has yet to write, or change what it has yet to read.
    fn conflicts_with(self, node: &Node) -> bool {
        let is_exempt = node.is(Trait::MBARRIER | Trait::ATOMIC) || node.never_runs();
        let Some(effects) = node.effects.filter(|_| !is_exempt) else { return false };
        match self {
            Self::Copy | Self::BulkLoad => effects.loads.contains(Space::SHARED) && effects.loads != Space::GENERIC,
            Self::BulkStore => effects.stores == Space::SHARED,
            Self::TensorCore => effects.loads == Space::TENSOR && !node.is(Trait::ASYNC),
            Self::TensorStore => effects.loads.contains(Space::TENSOR) && node.is(Trait::ASYNC),
        }
    }
}

pub(super) fn check(timed: &Timed, faults: &mut Vec<Fault>) {
    let function = timed.function;
    let traits = function.traits;
    if traits.contains(Trait::WARPGROUP | Trait::PRODUCT) {
        check_warpgroup_fences(timed, faults);
    }
    if !traits.intersects(Trait::ASYNC | Trait::COMMIT) {
        return;
    }
    for (at, step) in timed.steps.iter().enumerate() {
        if step.class.and_then(|class| class.commits).is_some_and(|side| step.sets(side) == 0) && !step.runs_alone() {
            faults.push(Fault::Uncounted { at });
        }
    }
    let mut found = never_awaited(timed);
    if found.is_empty() && function.kind == UnitKind::Kernel {
        found.extend(nothing_arrived(timed));
    }
    if found.is_empty() {
        found.extend((0..function.nodes.len()).filter_map(|copy| read_at_same_address(timed, copy)));
    }
    faults.append(&mut found);
}

fn may_wait_at_mbarrier(timed: &Timed, node: &Node) -> bool {
    node.is(Trait::MBARRIER_WAIT)
        || (node.is(Trait::MAY_TEST_MBARRIER) && timed.function.traits.contains(Trait::MBARRIER))
}

/// What some path from one place leads to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Future {
    /// The scoreboards that are waited for.
    scoreboards: u8,
    waits_at_mbarrier: bool,
    /// By [`Work`]: whether what was started before this place is ended.
    is_ended: [bool; Work::ALL.len()],
    /// By [`Work`]: the first instruction in the code that conflicts with it.
    conflicts: [Option<u32>; Work::ALL.len()],
}

impl Future {
    fn merge(&mut self, other: &Self) -> bool {
        let before = *self;
        self.scoreboards |= other.scoreboards;
        self.waits_at_mbarrier |= other.waits_at_mbarrier;
        for work in 0..Work::ALL.len() {
            self.is_ended[work] |= other.is_ended[work];
            self.conflicts[work] = self.conflicts[work].into_iter().chain(other.conflicts[work]).min();
        }
        *self != before
    }

    /// Moves the place from after an instruction to before it.
    fn step_back(&mut self, timed: &Timed, index: usize) {
        let (node, step) = (&timed.function.nodes[index], &timed.steps[index]);
        self.scoreboards |= step.control.wait_mask;
        if step.has(|class| class.is_fixed) {
            return;
        }
        if timed.function.may_use_any_register(index) {
            self.is_ended.fill(true);
        }
        if let Some(wait) = CountedWait::of(node) {
            self.scoreboards |= wait.mask | wait.limit.map_or(0, |(scoreboard, _)| 1 << scoreboard);
        }
        self.waits_at_mbarrier |= may_wait_at_mbarrier(timed, node);
        let is_counted = |side| step.sets(side) & self.scoreboards != 0 || step.runs_alone();
        let ended = match step.class.and_then(|class| class.commits) {
            Some(Side::Write) => is_counted(Side::Write).then_some(Work::Copy),
            Some(Side::Read) => is_counted(Side::Read).then_some(Work::BulkStore),
            None if node.is(Trait::MBARRIER_WAIT) => Some(Work::BulkLoad),
            None if node.is(Trait::COMMIT) && node.is(Trait::MBARRIER) && self.waits_at_mbarrier => {
                Some(if node.is(Trait::TENSOR_MEMORY) { Work::TensorCore } else { Work::Copy })
            }
            None => (node.is(Trait::FENCE) && node.is(Trait::TENSOR_MEMORY)).then_some(Work::TensorStore),
        };
        ended.into_iter().for_each(|work| self.is_ended[work as usize] = true);
        for work in Work::ALL.into_iter().filter(|work| work.conflicts_with(node)) {
            self.conflicts[work as usize] = Some(index as u32);
        }
    }
}

/// The work whose memory is used later, although no path leads from it to the instructions that end it.
fn never_awaited(timed: &Timed) -> Vec<Fault> {
    let (function, cfg) = (timed.function, &timed.function.cfg);
    let step = |block: usize, future: &mut Future, found: &mut Vec<Fault>| {
        if function.kind == UnitKind::Bare {
            future.is_ended.fill(true);
        }
        for start in cfg.blocks[block].nodes.clone().rev() {
            if let Some(work) = Work::started_by(&function.nodes[start])
                && let Some(user) = future.conflicts[work as usize]
                && !future.is_ended[work as usize]
            {
                found.push(Fault::InFlight { start, user: user as usize, work });
            }
            future.step_back(timed, start);
        }
    };
    cfg.solve_and_collect(Direction::Backward, step, Future::merge).collect()
}

/// How far a copy to shared memory has come. Later values are further on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    #[default]
    NotStarted,
    /// It is in no group yet.
    Open,
    /// Its group is counted on these scoreboards, and this many groups have been closed after it.
    Grouped { younger: u8, scoreboards: u8 },
    /// It may have arrived.
    Over,
}

impl Progress {
    /// The progress of a copy that was started earlier, once an instruction has issued.
    fn after(self, timed: &Timed, index: usize) -> Self {
        let (node, step) = (&timed.function.nodes[index], &timed.steps[index]);
        let closes_group = step.has(|class| class.commits == Some(Side::Write));
        let is_hidden = timed.function.may_use_any_register(index) || (closes_group && step.runs_alone());
        if is_hidden || may_wait_at_mbarrier(timed, node) {
            return Self::Over;
        }
        match self {
            Self::Open if closes_group => Self::Grouped { younger: 0, scoreboards: step.sets(Side::Write) },
            Self::Grouped { younger, scoreboards } => {
                let wait = CountedWait::of(node).unwrap_or_default();
                let counted = wait.limit.filter(|&(_, count)| count <= younger).map_or(0, |(number, _)| 1 << number);
                if scoreboards & (step.control.wait_mask | wait.mask | counted) & ALL_SCOREBOARDS != 0 {
                    Self::Over
                } else if closes_group {
                    let scoreboards = scoreboards | step.sets(Side::Write);
                    Self::Grouped { younger: younger.saturating_add(1), scoreboards }
                } else {
                    self
                }
            }
            _ => self,
        }
    }
}

/// The first read of shared memory at which, on every path, copies are all that has written it, and none has arrived.
fn nothing_arrived(timed: &Timed) -> Option<Fault> {
    let (function, cfg) = (timed.function, &timed.function.cfg);
    let is_copy = |index: usize| Work::started_by(&function.nodes[index]) == Some(Work::Copy);
    let start = (0..function.nodes.len()).find(|&index| is_copy(index))?;
    // The state is that of the oldest copy, on the path where it has come furthest.
    let step = |block: usize, oldest: &mut Progress, found: &mut Vec<Fault>| {
        for user in cfg.blocks[block].nodes.clone() {
            if *oldest == Progress::Over {
                return;
            }
            let node = &function.nodes[user];
            *oldest = oldest.after(timed, user);
            if is_copy(user) {
                *oldest = Progress::Open.max(*oldest);
            } else if node.effects.is_some_and(|effects| effects.stores.contains(Space::SHARED)) {
                *oldest = Progress::Over;
            } else if matches!(oldest, Progress::Open | Progress::Grouped { .. }) && Work::Copy.conflicts_with(node) {
                found.push(Fault::InFlight { start, user, work: Work::Copy });
            }
        }
    };
    let merge = |ours: &mut Progress, theirs: &Progress| std::mem::replace(ours, *theirs.max(ours)) < *theirs;
    cfg.solve_and_collect(Direction::Forward, step, merge).next()
}

/// A read of the very address that a copy fills, soon after it and before it has arrived.
fn read_at_same_address(timed: &Timed, start: usize) -> Option<Fault> {
    let function = timed.function;
    let copy = Some(&function.nodes[start]).filter(|node| Work::started_by(node) == Some(Work::Copy))?;
    let destination = Address::all_in(copy.instruction?).next()?;
    let filled = destination.offset..destination.offset + Address::size(copy.instruction?);
    let mut progress = Progress::Open;
    for (user, node) in function.nodes.iter().enumerate().skip(start + 1).take(ADDRESS_REACH) {
        progress = progress.after(timed, user);
        if progress == Progress::Over || function.cfg.transfers[user] != Transfer::Next {
            return None;
        }
        if Work::Copy.conflicts_with(node)
            && !timed.steps[user].excludes(copy.guard)
            && let Some(source) = Address::all_in(node.instruction?).next()
            && source.registers == destination.registers
            && filled.contains(&source.offset)
        {
            return Some(Fault::InFlight { start, user, work: Work::Copy });
        }
        let mut bases = destination.registers.iter().flatten().map(|&(register, _)| RegisterRange::from(register));
        if bases.any(|base| timed.overwrites(&timed.steps[user], base)) {
            return None;
        }
    }
    None
}

/// Reports the sums of a warpgroup's matrix product that have been written with no `WARPGROUP.ARRIVE` since.
fn check_warpgroup_fences(timed: &Timed, faults: &mut Vec<Fault>) {
    /// By general register, an instruction that has written it since the last fence.
    type Writers = Vec<Option<u32>>;
    let cfg = &timed.function.cfg;
    let step = |block: usize, writers: &mut Writers, found: &mut Vec<Fault>| {
        writers.resize(usize::from(u8::MAX), None);
        for second in cfg.blocks[block].nodes.clone() {
            let step = &timed.steps[second];
            if step.has(|class| class.arrives) {
                writers.fill(None);
            }
            for used in timed.uses_on(step, Side::Write).filter(|used| used.range.first.file == File::General) {
                if !step.has(|class| class.is_warpgroup) {
                    writers[used.range.numbers()].fill(Some(second as u32));
                    continue;
                }
                let writer = |register: Register| Some((register, writers[usize::from(register.number)]?));
                if let Some((register, first)) = used.range.registers().find_map(writer) {
                    let dependence = Dependence::ReadAfterWrite;
                    found
                        .push(Fault::Unfenced { clash: Clash { first: first as usize, second, register, dependence } });
                }
                writers[used.range.numbers()].fill(None);
            }
        }
    };
    let merge = |ours: &mut Writers, theirs: &Writers| {
        let new = ours.iter_mut().zip(theirs).filter(|(ours, theirs)| ours.is_none() && theirs.is_some());
        new.map(|(ours, theirs)| *ours = *theirs).count() > 0
    };
    faults.extend(cfg.solve_and_collect(Direction::Forward, step, merge));
}
