//! Makes each instruction wait for the scoreboards that order its registers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scheduler;
use crate::analysis::{Direction, Transfer};
use crate::check::pending::{Pending, PendingSet, SETTING_CYCLES};
use crate::check::timed::ALL_SCOREBOARDS;
use crate::isa::roles::{Class, Side};
use crate::isa::{Effects, File, Space, Trait};

/// How often the bits are revised for the sake of lines that have their own. Real code needs two or three rounds.
const MOST_ROUNDS: usize = 12;

/// How many instructions one search for a place to wait may look at.
const LONGEST_SEARCH: usize = 256;

/// How many instructions after a warpgroup's fence are searched for its products.
const PRODUCT_REACH: usize = 2000;

/// An access that is still pending at an instruction which needs it to be over, and which cannot wait for it.
struct Unmet {
    entry: Pending,
    user: usize,
}

/// By instruction and by whether it is its write barrier: the scoreboards that all its users are known to wait for.
type Suitable = FxHashMap<(usize, bool), u8>;

impl Scheduler<'_> {
    /// An instruction that waits cannot order is left to run alone.
    pub(super) fn add_waits(&mut self) {
        let mut suitable = Suitable::default();
        let mut rounds = 0..MOST_ROUNDS;
        loop {
            let (masks, unmet) = self.find_waits();
            let mut has_changed = false;
            if rounds.next().is_some() {
                unmet.iter().for_each(|unmet| has_changed |= self.revise(unmet, &mut suitable));
            }
            if has_changed {
                continue;
            }
            self.timed.steps.iter_mut().zip(masks).for_each(|(step, mask)| step.control.wait_mask = mask);
            return unmet.iter().for_each(|unmet| self.run_alone(unmet.entry.origin as usize));
        }
    }

    /// The scoreboard that orders an access soonest, as a mask. 0 if none does.
    fn best_mask(&self, entry: &Pending) -> u8 {
        let setter = &self.timed.steps[entry.setter as usize];
        setter.soonest_scoreboard(entry.side(), entry.cover).map_or(0, |scoreboard| 1 << scoreboard)
    }

    /// Whether an instruction closes a group that holds only a fence of the bulk copier. ptxas waits for that at once,
    /// with no `DEPBAR`.
    #[inline]
    fn completes_fence(&self, index: usize) -> bool {
        let (steps, nodes) = (&self.timed.steps, &self.timed.function.nodes);
        let earlier = (0..index).rev().take(LONGEST_SEARCH);
        let mut earlier = earlier.filter(|&earlier| nodes[earlier].is(Trait::ASYNC | Trait::COMMIT | Trait::FENCE));
        steps[index].has(|class| class.commits == Some(Side::Read))
            && earlier.next().is_some_and(|fence| steps[fence].has(|class| class.drains && class.reads_uniform_late))
    }

    /// Whether the loads that [may acquire](Trait::MAY_ACQUIRE) have to be over before an instruction.
    #[inline]
    pub(super) fn ends_acquires(&self, index: usize) -> bool {
        self.timed.function.nodes[index].is(Trait::NOP) || self.timed.steps[index].has(|class| class.drains)
    }

    /// Each instruction's wait mask, and the accesses that no wait at their user can order.
    fn find_waits(&self) -> (Vec<u8>, Vec<Unmet>) {
        let (timed, cfg) = (&self.timed, &self.timed.function.cfg);
        let mut masks: Vec<_> = timed.steps.iter().map(|step| step.control.wait_mask).collect();
        for (index, step) in timed.steps.iter().enumerate().filter(|(_, step)| step.scoreboards() != 0) {
            let awaited =
                step.class.map_or(step.scoreboards(), |class| class.awaited.map_or(0, |side| step.sets(side)));
            let awaited = if self.completes_fence(index) { step.scoreboards() } else { awaited };
            if awaited != 0 {
                cfg.after(index).filter(|&next| self.may_wait(next)).for_each(|next| masks[next] |= awaited);
            }
        }
        let step = |block: usize, pending: &mut PendingSet, unmet: &mut Vec<Unmet>| {
            for user in cfg.blocks[block].nodes.clone() {
                let mask = &mut masks[user];
                let given = *mask;
                pending.wait(given);
                let mut need = |entry: &Pending| {
                    let may_wait = self.may_wait(user);
                    if may_wait && entry.cover & *mask == 0 {
                        *mask |= self.best_mask(entry);
                    }
                    if !may_wait || entry.cover & *mask == 0 {
                        unmet.push(Unmet { entry: *entry, user });
                    }
                };
                pending.take_clashes(timed, user, |entry, _| need(entry));
                if !timed.steps[user].has(|class| class.is_fixed) && !pending.entries().is_empty() {
                    self.visit_implied_needs(user, pending, need);
                }
                if *mask != given {
                    pending.wait(*mask);
                }
                pending.issue(timed, user);
            }
        };
        let unmet = cfg.solve_and_collect(Direction::Forward, step, PendingSet::merge).collect();
        (masks, unmet)
    }

    /// Visits what must be over before an instruction although that does not name its registers.
    fn visit_implied_needs(&self, index: usize, pending: &PendingSet, mut visit: impl FnMut(&Pending)) {
        let (timed, function) = (&self.timed, self.timed.function);
        let (step, node) = (&timed.steps[index], &function.nodes[index]);
        let origin_has =
            |entry: &Pending, property: fn(&Class) -> bool| timed.steps[entry.origin as usize].has(property);
        let entries = pending.entries().iter().filter(|entry| entry.cover & ALL_SCOREBOARDS != 0);
        if timed.is_boundary(index) {
            return entries.for_each(visit);
        }
        if hands_over_memory(node.effects) {
            let overtaken = |entry: &&Pending| origin_has(entry, |class| class.is_overtaken);
            entries.clone().filter(overtaken).for_each(&mut visit);
        }
        let acquires = entries.clone().filter(|entry| entry.is_acquire(timed));
        if !self.may_wait(index) {
            // Its own waits were meant for the scoreboards that the loads used to set.
            if self.ends_acquires(index) && step.control.wait_mask != 0 {
                acquires.filter(|entry| self.needs_control_bits[entry.origin as usize]).for_each(visit);
            }
        } else if node.is(Trait::NOP) {
            acquires.for_each(visit);
        } else if step.has(|class| class.drains) {
            entries.for_each(visit);
        } else if function.cfg.transfers[index] == Transfer::Stop {
            // Only loads from far away, and reads of general registers, may outlast their thread.
            let may_outlast = |entry: &Pending| match entry.side() {
                Side::Write => origin_has(entry, |class| class.is_slow),
                Side::Read => !origin_has(entry, |class| class.reads_uniform_late),
            };
            entries.filter(|entry| !may_outlast(entry)).for_each(visit);
        } else if step.has(|class| class.arrives) {
            // The fence passes on to the products after it only what has been written by then.
            let later = (index + 1..timed.steps.len()).take(PRODUCT_REACH);
            let later = later.take_while(|&later| !timed.steps[later].has(|class| class.arrives));
            let mut pending = pending.clone();
            for product in later.filter(|&later| timed.steps[later].has(|class| class.is_warpgroup)) {
                pending.take_clashes(timed, product, |entry, clash| {
                    if clash.register.file == File::General && !origin_has(entry, |class| class.is_warpgroup) {
                        visit(entry);
                    }
                });
            }
        }
    }

    /// Orders an access before a line whose bits are fixed: by a wait on an earlier line, or else by having the access use
    /// a scoreboard that is waited for anyway. Returns whether it changed anything.
    fn revise(&mut self, &Unmet { ref entry, user }: &Unmet, suitable: &mut Suitable) -> bool {
        let (steps, cfg) = (&self.timed.steps, &self.timed.function.cfg);
        // The line just after one that does not stall cannot wait for it yet, but may set a scoreboard that covers it.
        let is_hasty = steps[entry.setter as usize].cycles() < SETTING_CYCLES.into();
        let setter = entry.setter as usize + usize::from(is_hasty && user != entry.setter as usize + 1);
        // The nearest lines before the user that can wait, and what is waited for on all paths that have no such line.
        let mut hosts = Vec::new();
        let mut awaited = None;
        let mut work = vec![(user, steps[user].control.wait_mask)];
        let mut seen = FxHashSet::default();
        while seen.len() < LONGEST_SEARCH
            && let Some((index, mask)) = work.pop()
        {
            for earlier in cfg.before(index).take(LONGEST_SEARCH) {
                if earlier == setter {
                    awaited = Some(awaited.unwrap_or(ALL_SCOREBOARDS) & mask);
                } else if self.may_wait(earlier) {
                    hosts.push(earlier);
                } else if seen.insert(earlier) {
                    work.push((earlier, mask | steps[earlier].control.wait_mask));
                }
            }
        }
        let Some(awaited) = awaited else {
            let mask = self.best_mask(entry);
            hosts.retain(|&host| mask & !steps[host].control.wait_mask != 0);
            hosts.iter().for_each(|&host| self.timed.steps[host].control.wait_mask |= mask);
            return !hosts.is_empty();
        };
        let side = if steps[setter].sets(entry.side()) == 0 { Side::Write } else { entry.side() };
        let old = steps[setter].sets(side);
        let suits = suitable.entry((setter, side == Side::Write)).or_insert(ALL_SCOREBOARDS);
        if !self.needs_barrier(setter, side) || old == 0 || *suits & awaited == 0 {
            return false;
        }
        *suits &= awaited;
        self.set_scoreboard(setter, side, suits.trailing_zeros() as u8);
        self.timed.steps[setter].sets(side) != old
    }
}

/// Whether an instruction lets another warp, or a tensor core, write memory that this warp has been reading.
pub(crate) fn hands_over_memory(effects: Option<&Effects>) -> bool {
    effects.is_some_and(|effects| {
        let signals = effects.traits.intersects(Trait::BLOCK_BARRIER | Trait::CLUSTER_BARRIER | Trait::MBARRIER);
        (signals && !effects.traits.contains(Trait::MBARRIER_WAIT)) || effects.stores.contains(Space::TENSOR)
    })
}
