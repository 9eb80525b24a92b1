//! The reads and writes of registers that only a scoreboard orders, from the instruction that starts one to the wait that
//! ends it. This is the state of a dataflow problem, which the checker and the scheduler both solve.

use super::fault::Clash;
use super::timed::{Step, Timed};
use crate::Instruction;
use crate::analysis::{Guard, Node, RegisterRange};
use crate::isa::roles::{Class, Side};
use crate::isa::timing::{Dependence, Part};
use crate::isa::{File, Register, Trait, Value};

/// `gsb0`, which counts a warpgroup's matrix products, is treated as a seventh scoreboard.
pub(crate) const WARPGROUP_SCOREBOARD: u8 = 6;

/// The cycles that a scoreboard takes to be set. A wait that comes sooner passes.
pub(crate) const SETTING_CYCLES: u8 = 2;

/// A read or a write that may not have happened yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pending {
    kind: Kind,
    /// That of its registers.
    signature: u64,
    /// The scoreboards that stay set until it has happened, so that a wait for any one of them orders it.
    pub cover: u8,
    /// Those of them that are still being set.
    unsettled: u8,
    /// By scoreboard: how many later instructions, which cannot finish before it, have set that one again.
    younger: [u8; WARPGROUP_SCOREBOARD as usize + 1],
    /// The instruction that does it.
    pub origin: u32,
    /// The first instruction that set a scoreboard for it: the same one, or a later one that cannot overtake it.
    pub setter: u32,
    /// The calls of the current routine that it was pending at. `None` if it can return to any caller.
    callers: Option<Callers>,
}

/// What a pending access does. Accesses of one kind differ only in what ends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    range: RegisterRange,
    is_write: bool,
    /// Whether it is over once the operands have been read.
    ends_with_reads: bool,
    /// The [trusted](Timed::trusted) groups of its class.
    queue: u8,
    order: u8,
    /// Whether it is a load that `DEPBAR` can count among others of its kind.
    is_counted: bool,
    /// Its instruction's guard, until the predicate changes.
    guard: Option<Guard>,
}

/// Some of the calls of one routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Callers {
    /// The routine's first block.
    pub routine: u32,
    /// One bit for each call. Where a routine has more than 32, some share a bit.
    pub calls: u32,
}

/// What a `DEPBAR` or a `WARPGROUP.DEPBAR` waits for.
#[derive(Clone, Copy, Default)]
pub(crate) struct CountedWait {
    /// The scoreboard that it counts on, and how many instructions or groups it lets stay pending there.
    pub limit: Option<(u8, u8)>,
    /// The scoreboards that it waits for whole.
    pub mask: u8,
}

/// All that may be pending at one place.
#[derive(Default)]
pub(crate) struct PendingSet {
    entries: Vec<Pending>,
    summary: Summary,
    /// How many entries were left when they were last pruned.
    pruned_length: usize,
}

/// Supersets of the pending entries' signatures and scoreboards, which spare most instructions a search.
#[derive(Clone, Copy, Default)]
struct Summary {
    reads: u64,
    writes: u64,
    guards: u64,
    cover: u8,
    unsettled: u8,
}

impl Pending {
    pub fn side(&self) -> Side {
        if self.kind.is_write { Side::Write } else { Side::Read }
    }

    pub fn range(&self) -> RegisterRange {
        self.kind.range
    }

    /// Whether it is the result of a load that [may acquire](Trait::MAY_ACQUIRE).
    pub fn is_acquire(&self, timed: &Timed) -> bool {
        !self.kind.ends_with_reads && timed.function.nodes[self.origin as usize].is(Trait::MAY_ACQUIRE)
    }

    /// Whether every wait that ends it also ends another access of its kind, which then need not be followed.
    fn outlasts(&self, other: &Self) -> bool {
        let is_subset = |ours: u8, theirs: u8| ours & !theirs == 0;
        is_subset(self.cover, other.cover)
            && is_subset(self.cover & !self.unsettled, other.cover & !other.unsettled)
            && self.younger.iter().zip(other.younger).all(|(&ours, theirs)| ours <= theirs)
            && self.callers == Callers::union(self.callers, other.callers)
    }

    /// How an instruction conflicts with it, if it does.
    #[inline]
    fn clash(&self, timed: &Timed, index: usize) -> Option<Clash> {
        let (step, kind) = (&timed.steps[index], &self.kind);
        let class = step.class?;
        let shares_queue = kind.queue != 0 && kind.queue == timed.trusted(class, class.queue);
        let shares_order = kind.order != 0 && kind.order == timed.trusted(class, class.order);
        let mut found: Option<(Dependence, Register)> = None;
        for used in timed.uses(step).iter().filter(|used| kind.range.overlaps(used.range)) {
            let Some(dependence) = Dependence::of(self.side(), used.side) else { continue };
            let is_in_order = match dependence {
                Dependence::ReadAfterWrite => {
                    shares_order && (class.is_warpgroup || timed.steps[self.origin as usize].chains_to(step, used))
                }
                Dependence::WriteAfterWrite => shares_order,
                Dependence::WriteAfterRead => shares_queue,
            };
            let is_first = found.is_none_or(|(known, _)| dependence < known);
            if is_first && !is_in_order && (used.part == Part::Guard || !step.excludes(kind.guard)) {
                found = Some((dependence, kind.range.first.max(used.range.first)));
            }
        }
        found.map(|(dependence, register)| Clash { first: self.origin as usize, second: index, register, dependence })
    }
}

impl Callers {
    fn union(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (first, second) = first.zip(second)?;
        (first.routine == second.routine).then_some(Self { calls: first.calls | second.calls, ..first })
    }
}

impl CountedWait {
    #[inline]
    pub fn of(node: &Node) -> Option<Self> {
        node.instruction.as_ref().filter(|_| node.is(Trait::COUNTED_WAIT)).map(Self::read)
    }

    pub fn read(instruction: &Instruction) -> Self {
        let mut scoreboard = instruction.is(Trait::WARPGROUP).then_some(WARPGROUP_SCOREBOARD);
        let mut count = 0;
        let mut mask = 0;
        for operand in instruction.operands() {
            match operand.value() {
                _ if operand.slot().hidden => {}
                Value::Register(register) if register.file == File::Scoreboard => scoreboard = Some(register.number),
                Value::Integer(number) => count = number.clamp(0, 255) as u8,
                Value::Set(set) => mask = set as u8,
                _ => {}
            }
        }
        Self { limit: scoreboard.map(|scoreboard| (scoreboard, count)), mask }
    }

    fn ends(self, entry: &Pending) -> bool {
        let is_counted_out = |(scoreboard, count): (u8, u8)| {
            entry.cover >> scoreboard & 1 == 1 && entry.younger[usize::from(scoreboard)] >= count
        };
        entry.cover & self.mask != 0 || self.limit.is_some_and(is_counted_out)
    }
}

impl Summary {
    #[inline]
    fn add(&mut self, entry: &Pending) {
        *if entry.kind.is_write { &mut self.writes } else { &mut self.reads } |= entry.signature;
        self.guards |= entry.kind.guard.map_or(0, |(predicate, _)| RegisterRange::from(predicate).signature());
        self.cover |= entry.cover;
        self.unsettled |= entry.unsettled;
    }
}

impl Clone for PendingSet {
    /// A copy is made for a block to change, so it has room to grow.
    fn clone(&self) -> Self {
        let mut entries = Vec::with_capacity(self.entries.len() + 8);
        entries.extend_from_slice(&self.entries);
        Self { entries, ..*self }
    }
}

impl PendingSet {
    pub fn entries(&self) -> &[Pending] {
        &self.entries
    }

    #[inline]
    fn retain(&mut self, keep: impl FnMut(&mut Pending) -> bool) {
        let before = self.entries.len();
        self.entries.retain_mut(keep);
        // Signatures and scoreboards often meet by chance, and then the set stays as it is.
        if self.entries.len() < before {
            let mut summary = Summary::default();
            self.entries.iter().for_each(|entry| summary.add(entry));
            self.summary = summary;
        }
    }

    /// Adds what is pending on another path, and returns whether any of it is new.
    pub fn merge(&mut self, other: &Self) -> bool {
        self.entries.sort_by_key(|entry| entry.kind);
        let known = self.entries.len();
        for entry in &other.entries {
            let start = self.entries[..known].partition_point(|old| old.kind < entry.kind);
            let mut alike = self.entries[start..known].iter().take_while(|old| old.kind == entry.kind);
            if !alike.any(|old| old.outlasts(entry)) {
                self.summary.add(entry);
                self.entries.push(*entry);
            }
        }
        if self.entries.len() == known {
            return false;
        }
        self.prune();
        true
    }

    /// Sorts the entries, and drops each that another outlasts. That bounds the set by the number of registers.
    fn prune(&mut self) {
        // Within a kind, this order puts an entry after those that can outlast it.
        self.entries.sort_by_key(|entry| (entry.kind, entry.cover, entry.unsettled));
        let mut kept: Vec<Pending> = Vec::with_capacity(self.entries.len());
        for entry in self.entries.drain(..) {
            let ends_alike =
                |old: &&mut Pending| (old.kind, old.cover, old.unsettled) == (entry.kind, entry.cover, entry.unsettled);
            if let Some(old) = kept.last_mut().filter(ends_alike) {
                old.younger.iter_mut().zip(entry.younger).for_each(|(ours, theirs)| *ours = theirs.min(*ours));
                old.callers = Callers::union(old.callers, entry.callers);
            } else if !kept.iter().rev().take_while(|old| old.kind == entry.kind).any(|old| old.outlasts(&entry)) {
                kept.push(entry);
            }
        }
        self.pruned_length = kept.len();
        self.entries = kept;
    }

    /// Ends what these scoreboards order.
    #[inline]
    pub fn wait(&mut self, mask: u8) {
        if mask & self.summary.cover != 0 {
            self.retain(|entry| entry.cover & !entry.unsettled & mask == 0);
        }
    }

    /// Ends and visits what an instruction would have had to wait for.
    #[inline]
    pub fn take_clashes(&mut self, timed: &Timed, index: usize, mut visit: impl FnMut(&Pending, Clash)) {
        let step = &timed.steps[index];
        if (step.reads | step.writes) & self.summary.writes == 0 && step.writes & self.summary.reads == 0 {
            return;
        }
        self.retain(|entry| {
            let rivals = if entry.kind.is_write { step.reads | step.writes } else { step.writes };
            let clash = if rivals & entry.signature == 0 { None } else { entry.clash(timed, index) };
            clash.map(|clash| visit(entry, clash)).is_none()
        });
    }

    /// Drops what only the threads with a guard do to their own registers, where those threads cannot be.
    pub(super) fn rule_out(&mut self, guard: Guard) {
        let is_own = |range: RegisterRange| matches!(range.first.file, File::General | File::Predicate);
        self.retain(|entry| entry.kind.guard != Some(guard) || !is_own(entry.kind.range));
    }

    /// Notes that all that is pending enters a routine by one call.
    pub(super) fn enter(&mut self, call: Callers) {
        self.entries.iter_mut().for_each(|entry| entry.callers = Some(call));
    }

    /// Drops, just after a call, what entered its routine only by other calls.
    pub(super) fn come_back(&mut self, call: Callers) {
        self.retain(|entry| {
            let callers = entry.callers.take_if(|callers| callers.routine == call.routine);
            callers.is_none_or(|callers| callers.calls & call.calls != 0)
        });
    }

    /// Takes note of an instruction whose waits are over.
    #[inline(always)]
    pub fn issue(&mut self, timed: &Timed, index: usize) {
        let step = &timed.steps[index];
        if self.summary.unsettled != 0 || step.writes & self.summary.guards != 0 {
            self.settle(timed, step);
        }
        if let Some(class) = step.class.filter(|class| class.is_variable || !class.is_fixed) {
            self.issue_unfixed(timed, index, class);
        }
    }

    /// Lets the scoreboards that were being set count, and forgets the guards whose predicates an instruction changes.
    fn settle(&mut self, timed: &Timed, step: &Step) {
        for entry in &mut self.entries {
            entry.unsettled = 0;
            entry.kind.guard.take_if(|&mut guard| timed.changes(step, Some(guard)));
        }
        self.summary.unsettled = 0;
    }

    /// The rest of [`Self::issue`], for all but plain arithmetic.
    fn issue_unfixed(&mut self, timed: &Timed, index: usize, class: &Class) {
        let step = &timed.steps[index];
        if step.guard.is_none() {
            if timed.function.cfg.transfers[index].leaves() {
                *self = Self::default();
            }
            if let Some(wait) = CountedWait::of(&timed.function.nodes[index]) {
                self.retain(|entry| !wait.ends(entry));
            }
        }
        if class.is_variable {
            self.start(timed, index, class);
        }
        if class.flushes {
            let is_queued = |kind: &Kind| !kind.is_write && kind.queue == timed.trusted(class, class.queue);
            self.retain(|entry| !(is_queued(&entry.kind) && (step.guard.is_none() || step.guard == entry.kind.guard)));
        }
    }

    /// Adds the accesses of an instruction whose latency varies.
    fn start(&mut self, timed: &Timed, index: usize, class: &Class) {
        let step = &timed.steps[index];
        let node = &timed.function.nodes[index];
        let (queue, order) = (timed.trusted(class, class.queue), timed.trusted(class, class.order));
        let is_counted = class.is_counted(node.is(Trait::STRONG)) && !timed.orders_within_class_only;
        let closes_products = class.is_warpgroup && node.is(Trait::COMMIT);
        // The scoreboards that it holds until it has written its results, and those that it holds until it has read.
        let until_written = step.sets(Side::Write) | u8::from(closes_products) << WARPGROUP_SCOREBOARD;
        let until_read = step.sets(Side::Read) | until_written;
        let unsettled = if step.cycles() < SETTING_CYCLES.into() { !(1 << WARPGROUP_SCOREBOARD) } else { 0 };

        // Its scoreboards also order the earlier accesses that it cannot overtake.
        let is_same = |ours: u8, theirs: u8| ours != 0 && ours == theirs;
        for entry in self.entries.iter_mut().take_while(|_| until_read != 0) {
            let kind = entry.kind;
            let (cover, counts) = if kind.ends_with_reads && is_same(queue, kind.queue) {
                (until_read, until_read)
            } else if kind.is_write && is_same(order, kind.order) {
                (until_written, until_written)
            } else if kind.is_write && is_counted && kind.is_counted {
                (0, until_written)
            } else {
                continue;
            };
            if timed.orders_within_class_only && step.guard.is_some() && step.guard != kind.guard {
                continue;
            }
            let mut counted = entry.cover & counts;
            while counted != 0 {
                let younger = &mut entry.younger[counted.trailing_zeros() as usize];
                *younger = younger.saturating_add(1);
                counted &= counted - 1;
            }
            if entry.cover == 0 {
                entry.setter = index as u32;
            }
            entry.unsettled |= cover & !entry.cover & unsettled;
            entry.cover |= cover;
        }
        self.summary.cover |= until_read;
        self.summary.unsettled |= until_read & unsettled;

        if step.runs_alone() && !class.is_warpgroup {
            return;
        }
        let guard = if timed.changes(step, step.guard) { None } else { step.guard };
        let mut add = |range: RegisterRange, is_write: bool| {
            let ends_with_reads = !is_write || (class.tests_address && range.first.file == File::Predicate);
            let cover = if ends_with_reads { until_read } else { until_written };
            self.insert(Pending {
                kind: Kind { range, is_write, ends_with_reads, queue, order, is_counted, guard },
                signature: range.signature(),
                cover,
                unsettled: cover & unsettled,
                younger: Default::default(),
                origin: index as u32,
                setter: index as u32,
                callers: None,
            });
        };
        timed.uses(step).iter().filter(|used| used.is_late).for_each(|used| add(used.range, used.side == Side::Write));
        if timed.follows_acquires && node.is(Trait::MAY_ACQUIRE) && !node.writes_to(File::General) && !node.never_runs()
        {
            add(Register::constant(File::General).into(), true);
        }
    }

    /// Adds a new access, in place of an older one of the same registers that ends no later.
    fn insert(&mut self, entry: Pending) {
        /// Fewer entries than this are not worth pruning.
        const FEW: usize = 64;
        // Entries become alike as their guards' predicates change, so straight code too has to prune them.
        if self.entries.len() > FEW.max(2 * self.pruned_length) {
            self.prune();
        }
        let new = entry.kind;
        let keeps_order = if new.is_write { new.order != 0 } else { new.queue != 0 };
        let older = self.entries.iter_mut().find(|old| {
            old.signature == entry.signature
                && old.kind.range == new.range
                && (old.kind.is_write, old.kind.queue, old.kind.order) == (new.is_write, new.queue, new.order)
                && (new.guard.is_none() || new.guard == old.kind.guard)
                && (keeps_order || old.cover == entry.cover)
        });
        match older {
            Some(older) => *older = entry,
            None => self.entries.push(entry),
        }
        self.summary.add(&entry);
    }
}
