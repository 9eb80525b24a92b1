//! Chooses the scoreboards that instructions set.
//!
//! Any choice is correct, since a scoreboard is a counter that many can share. A poor one makes a wait for a quick result
//! wait for a slow one too. So this may guess at the flow from the order of the code, and measures time in instructions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use super::Scheduler;
use crate::analysis::{RegisterRange, Transfer};
use crate::check::pending::{CountedWait, WARPGROUP_SCOREBOARD};
use crate::check::timed::{ALL_SCOREBOARDS, Step};
use crate::isa::Trait;
use crate::isa::roles::Side;

const SCOREBOARDS: u8 = ALL_SCOREBOARDS.count_ones() as u8;

/// Rough times for a slow result, a quick one, and a read of operands.
const SLOW_RESULT: usize = 300;
const QUICK_RESULT: usize = 25;
const OPERAND_READ: usize = 10;

/// Where the delay starts in a [`Booking::cost`].
const DELAY_SHIFT: u32 = 5;

const NEVER: usize = usize::MAX / 2;

/// An instruction that may need scoreboards, and the first instructions that have to wait for its results and its reads.
#[derive(Clone, Copy)]
struct Due {
    index: usize,
    results: usize,
    reads: usize,
    /// Whether it may acquire, and a later instruction will wait for it on that account.
    is_fenced: bool,
    /// The first and the last instruction of the innermost loop around it.
    around: Option<(usize, usize)>,
}

/// The use of one scoreboard.
#[derive(Clone, Copy, Default)]
struct Booking {
    /// The first instruction that will wait for it, and the time by which all that set it should be done.
    due: usize,
    ready: usize,
    /// Whether the last to set it was slow. `None` if it has not been used.
    is_slow: Option<bool>,
}

/// The use of all scoreboards.
#[derive(Default)]
struct Ledger {
    bookings: [Booking; SCOREBOARDS as usize],
    /// By scoreboard, the instructions after its first that may wait for it. The first is often spared its wait, because an
    /// earlier one has covered it, and then the next needs the scoreboard still.
    later_dues: [BinaryHeap<Reverse<usize>>; SCOREBOARDS as usize],
    /// For each loop around this place: its last instruction, and the scoreboards that were in use when it started.
    loops: Vec<(usize, u8)>,
}

impl Scheduler<'_> {
    pub(super) fn allocate_scoreboards(&mut self) {
        // A `DEPBAR` counts all that set its scoreboard, so one that counts groups of copies must see nothing else.
        let has_groups = self.timed.function.traits.contains(Trait::COMMIT)
            && self.timed.steps.iter().any(|step| step.has(|class| class.commits.is_some()));
        let for_groups = if has_groups { Some(self.lowest_counted_scoreboard().unwrap_or(0)) } else { None };
        let available = ALL_SCOREBOARDS & !for_groups.map_or(0, |scoreboard| 1 << scoreboard);
        let mut ledger = Ledger::default();
        for due in self.dues().into_iter().rev() {
            let index = due.index;
            ledger.advance(due);
            for side in [Side::Write, Side::Read] {
                let step = &self.timed.steps[index];
                let wanted = Booking::wanted(step, due, side);
                let scoreboard = match step.class.and_then(|class| class.commits) {
                    _ if !self.needs_barrier(index, side) => step.soonest_scoreboard(side, step.sets(side)),
                    Some(counted_side) if counted_side == side => for_groups,
                    None if self.needs_scoreboard(step, side, due) => {
                        let awaited = self.awaited_by_fixed_lines(index, wanted.due) & available;
                        let allowed = if awaited == 0 { available } else { awaited };
                        ledger.choose(allowed, wanted, index)
                    }
                    _ => None,
                };
                if let Some(scoreboard) = scoreboard {
                    if self.needs_barrier(index, side) {
                        self.set_scoreboard(index, side, scoreboard);
                    }
                    ledger.book(scoreboard, wanted, index);
                }
            }
        }
    }

    fn lowest_counted_scoreboard(&self) -> Option<u8> {
        let counted = self.timed.function.nodes.iter().filter_map(|node| Some(CountedWait::of(node)?.limit?.0));
        counted.filter(|&scoreboard| scoreboard != WARPGROUP_SCOREBOARD).min()
    }

    fn needs_scoreboard(&self, step: &Step, side: Side, due: Due) -> bool {
        let is_late = |side| self.timed.uses_on(step, side).any(|used| used.is_late);
        match (step.class, side) {
            (None, _) => true,
            (Some(class), _) if class.is_warpgroup => false,
            (Some(class), _) if class.awaited == Some(side) => true,
            (Some(class), Side::Read) if class.reads_uniform_late => true,
            (_, Side::Write) => is_late(Side::Write) || due.is_fenced,
            // The write barrier orders the reads too, if later.
            (_, Side::Read) => {
                let is_due_first = due.reads < if is_late(Side::Write) { due.results } else { NEVER };
                is_late(Side::Read) && (is_due_first || self.is_cautious || self.has_fixed_lines)
            }
        }
    }

    /// The scoreboards that lines with their own bits wait for, if no other line lies between an instruction and its user.
    fn awaited_by_fixed_lines(&self, index: usize, due: usize) -> u8 {
        let mut mask = 0;
        for later in (index + 1..self.timed.steps.len().min(due + 1)).take(SLOW_RESULT) {
            if self.needs_waits(later) {
                return 0;
            }
            mask |= self.timed.steps[later].control.wait_mask;
        }
        mask
    }

    /// The instructions whose latency varies or is not known, last first.
    fn dues(&self) -> Vec<Due> {
        let (timed, cfg) = (&self.timed, &self.timed.function.cfg);
        // By register and side, the next instruction that reads it and the next that writes it.
        let mut next = [[NEVER; 2]; RegisterRange::INDEXES];
        // The first and the last instruction of each loop around this place.
        let mut loops: Vec<(usize, usize)> = Vec::new();
        // The next instruction that needs everything done.
        let mut boundary = NEVER;
        // The next that needs the acquiring loads done.
        let mut fence = NEVER;
        let mut dues = Vec::with_capacity(timed.steps.len() / 4);
        for (index, step) in timed.steps.iter().enumerate().rev() {
            if step.class.is_none_or(|class| class.is_variable) {
                while loops.pop_if(|(start, _)| *start > index).is_some() {}
                let first_user = |side, user: fn(&[usize; 2]) -> usize| {
                    let late = timed.uses_on(step, side).filter(|used| used.is_late);
                    late.flat_map(|used| &next[used.range.indexes()]).map(user).min().unwrap_or(NEVER)
                };
                let loop_end = loops.last().map_or(NEVER, |&(_, end)| end);
                let limit = if step.has(|class| class.awaited.is_some()) { index + 1 } else { boundary };
                let fence = if timed.function.nodes[index].is(Trait::MAY_ACQUIRE) { fence } else { NEVER };
                let results = first_user(Side::Write, |&[reader, writer]| reader.min(writer));
                let results = results.min(limit).min(fence).min(loop_end + 1);
                let reads = first_user(Side::Read, |&[_, writer]| writer).min(limit).min(loop_end);
                dues.push(Due { index, results, reads, is_fenced: fence < NEVER, around: loops.last().copied() });
            }
            for used in timed.uses(step) {
                // A loop costs far more than one store, and most ranges are one register.
                match next.get_mut(used.range.first_index()) {
                    Some(users) if used.range.count == 1 => users[used.side as usize] = index,
                    _ => next[used.range.indexes()].iter_mut().for_each(|users| users[used.side as usize] = index),
                }
            }
            if !step.has(|class| class.is_fixed) && self.ends_acquires(index) {
                fence = index;
            }
            match cfg.transfers[index] {
                // Only padding follows the branch to itself that ends a function.
                Transfer::Jump(target) if target as usize == index => fence = NEVER,
                Transfer::Jump(target) if (target as usize) < index => loops.push((target as usize, index)),
                Transfer::Table(_) => boundary = index,
                _ if timed.is_boundary(index) || step.has(|class| class.drains) => boundary = index,
                _ => {}
            }
        }
        dues
    }
}

impl Ledger {
    /// Moves on to an instruction.
    #[inline]
    fn advance(&mut self, Due { index, around, .. }: Due) {
        while self.loops.pop_if(|(end, _)| *end < index).is_some() {}
        if let Some((start, end)) = around
            && self.loops.last().is_none_or(|&(known, _)| known != end)
        {
            self.pass(start.saturating_sub(1));
            let in_use = (0..).zip(&self.bookings).filter(|(_, booking)| booking.due >= start.max(1));
            self.loops.push((end, in_use.fold(0, |mask, (number, _)| mask | 1 << number)));
        }
        self.pass(index);
    }

    /// Forgets the waits up to an instruction.
    #[inline]
    fn pass(&mut self, now: usize) {
        for (booking, later) in self.bookings.iter_mut().zip(&mut self.later_dues) {
            while !later.is_empty() && booking.due <= now {
                booking.due = later.pop().map_or(0, |Reverse(due)| due);
            }
        }
    }

    #[inline]
    fn choose(&self, allowed: u8, wanted: Booking, now: usize) -> Option<u8> {
        let (least, best) = cheapest(&self.bookings, allowed, wanted, now);
        // A result for the next turn is waited for at the loop's start, where only those of the first turn were left room.
        let Some(&(_, at_start)) = self.loops.last().filter(|&&(end, _)| wanted.due > end) else { return best };
        let (cost, carried) = cheapest(&self.bookings, allowed & at_start, wanted, now);
        if cost >> DELAY_SHIFT <= least >> DELAY_SHIFT { carried } else { best }
    }

    #[inline]
    fn book(&mut self, scoreboard: u8, new: Booking, now: usize) {
        let booking = &mut self.bookings[usize::from(scoreboard)];
        let later = booking.due.max(new.due);
        if booking.due > now && booking.due != new.due && later < NEVER {
            self.later_dues[usize::from(scoreboard)].push(Reverse(later));
        }
        booking.add(new, now);
    }
}

/// Of the scoreboards in a mask, the one that it costs least to share, after that cost.
fn cheapest(bookings: &[Booking], allowed: u8, wanted: Booking, now: usize) -> (u64, Option<u8>) {
    let (mut least, mut best) = (u64::MAX, None);
    for (number, booking) in (0..SCOREBOARDS).zip(bookings) {
        // Which one is best is hard to predict, so this takes no branches.
        let cost = select_unpredictable(allowed >> number & 1 == 1, booking.cost(number, wanted, now), u64::MAX);
        (least, best) = (least.min(cost), select_unpredictable(cost < least, Some(number), best));
    }
    (least, best)
}

impl Booking {
    /// What one side of an instruction asks of a scoreboard.
    fn wanted(step: &Step, due: Due, side: Side) -> Self {
        let is_slow = side == Side::Write && step.has(|class| class.is_slow);
        let (first_user, duration) = match side {
            Side::Write => (due.results, if is_slow { SLOW_RESULT } else { QUICK_RESULT }),
            Side::Read => (due.reads, OPERAND_READ),
        };
        Self { due: first_user, ready: due.index + duration, is_slow: Some(is_slow) }
    }

    fn add(&mut self, new: Self, now: usize) {
        let is_busy = self.due > now;
        *self =
            if is_busy { Self { due: self.due.min(new.due), ready: self.ready.max(new.ready), ..new } } else { new };
    }

    /// How much sharing the scoreboard with this number would delay a wait, and then how little it suits otherwise.
    #[inline]
    fn cost(self, number: u8, new: Self, now: usize) -> u64 {
        let is_busy = self.due > now;
        let is_due_together = is_busy & (self.due == new.due);
        let first_wait_ends =
            select_unpredictable(self.due < new.due, self.ready.max(self.due), new.ready.max(new.due));
        let delay = self.ready.max(new.ready).saturating_sub(first_wait_ends);
        let delay = select_unpredictable(is_busy & !is_due_together, delay, 0);
        // Keeping slow and quick apart spares the next turn of a loop, which this order of the code does not show.
        let is_unlike = self.is_slow == new.is_slow.map(|is_slow| !is_slow);
        let rank = if new.is_slow == Some(true) { SCOREBOARDS - number } else { number };
        let delay = (delay + usize::from(is_unlike) * OPERAND_READ) as u64;
        delay << DELAY_SHIFT | u64::from(!is_due_together) << 4 | u64::from(is_busy) << 3 | u64::from(rank)
    }
}
