//! The control bits that order memory, and not registers. The checker cannot know that they are needed, so the new
//! version has to keep those of the old.

use rustc_hash::FxHashSet;

use super::acquires::Fences;
use super::difference::{Age, Difference};
use crate::analysis::{Direction, Function, RegisterSet};
use crate::check::pending::{CountedWait, PendingSet, SETTING_CYCLES};
use crate::check::timed::{ALL_SCOREBOARDS, Step, Timed};
use crate::isa::roles::Side;
use crate::isa::{File, Space, Trait};

/// The instructions that an analysis here may have something to say about.
const RELEVANT: Trait = crate::analysis::ORDERS_MEMORY
    .union(Trait::TENSOR_MEMORY)
    .union(Trait::WARPGROUP)
    .union(Trait::SETS_REGISTER_COUNT)
    .union(Trait::HIDDEN_STATE)
    .union(Trait::ASYNC);

/// Stands for no scoreboard at all, in a mask of them.
const UNWATCHED: u8 = 1 << 7;

/// By new instruction, its counterpart in the old version.
pub(super) type Counterparts<'a> = &'a dyn Fn(usize) -> Option<usize>;

type Outcome = Result<(), Difference>;

pub(super) fn compare(old: &Function, new: &Function, old_of: Counterparts) -> Outcome {
    check_operand_reuse(new, old_of)?;
    let matters = |node: &crate::analysis::Node| {
        node.is(RELEVANT)
            && node.effects.and_then(|effects| effects.class).is_some_and(|class| {
                class.drains || class.is_overtaken || class.is_warpgroup || class.commits.or(class.awaited).is_some()
            })
    };
    let fences = Fences::of(old);
    if fences.is_empty() && !(new.traits.intersects(RELEVANT) && new.nodes.iter().any(matters)) {
        return Ok(());
    }
    let [old, new] = &[old, new].map(|function| {
        let mut timed = Timed::new(function);
        timed.follows_acquires = true;
        timed
    });
    compare_counting(old, new, old_of)?;
    compare_outstanding(old, new, old_of)?;
    compare_lapses(old, new, old_of, &fences)
}

/// The checker follows only the reuse flags among the control bits. A product's other flags must not outlive a value.
fn check_operand_reuse(new: &Function, old_of: Counterparts) -> Outcome {
    /// How many instructions a copy is followed through.
    const REACH: usize = 32;
    for (index, node) in new.nodes.iter().enumerate().filter(|(_, node)| node.is(Trait::PRODUCT)) {
        let Some(instruction) = node.instruction else { continue };
        let flags = instruction.word() & instruction.form().operand_reuse;
        let is_flagged = |slot: u8| instruction.slot(slot.into()).slot().mask & flags != 0;
        for &kept in new.accesses(index).iter().filter(|access| access.slot.is_some_and(is_flagged)) {
            let mut later =
                (index..new.nodes.len()).take(REACH).skip_while(|&later| !new.overwrites(later, kept.into())).skip(1);
            let takes = |&later: &usize| new.nodes[later].is(Trait::PRODUCT) && new.accesses(later).contains(&kept);
            let next_product =
                (index + 1..new.nodes.len()).take(REACH).find(|&later| new.nodes[later].is(Trait::PRODUCT));
            if later.find(takes).is_some_and(|reader| Some(reader) == next_product) {
                return Err(Difference::new("a reuse flag hands on a value that has changed").at(old_of(index), index));
            }
        }
    }
    Ok(())
}

/// The scoreboards that some `DEPBAR` counts on.
fn counted_scoreboards(timed: &Timed) -> u8 {
    let waits = timed.function.nodes.iter().filter_map(CountedWait::of);
    waits.fold(0, |all, wait| all | wait.limit.map_or(0, |(scoreboard, _)| 1 << scoreboard)) & ALL_SCOREBOARDS
}

/// Each group of copies must be counted as it was, and an instruction that has to run alone must still do so.
fn compare_counting(old: &Timed, new: &Timed, old_of: Counterparts) -> Outcome {
    let counted = counted_scoreboards(old);
    // A wait that follows at once may not see the scoreboard yet. ptxas leaves no time only after bulk copies.
    let is_hasty = |timed: &Timed, index: usize| {
        timed.steps[index].cycles() < SETTING_CYCLES.into()
            && timed.function.cfg.after(index).any(|next| timed.function.nodes[next].is(Trait::COUNTED_WAIT))
    };
    for (theirs, after) in new.steps.iter().enumerate().filter(|(_, step)| !step.runs_alone()) {
        let Some(class) = after.class.filter(|class| class.commits.is_some() || class.stall == 0) else { continue };
        let Some(ours) = old_of(theirs) else { continue };
        let before = &old.steps[ours];
        let Some(side) = class.commits else {
            if before.runs_alone() {
                return Err(Difference::new("an instruction that has to finish before the next no longer does")
                    .at(ours, theirs));
            }
            continue;
        };
        // A group that is waited for at once needs no count.
        let mut next = old.function.cfg.after(ours);
        if next.all(|next| old.steps[next].control.wait_mask & before.sets(side) != 0) {
            continue;
        }
        let needed = if before.sets(side) == 0 && before.runs_alone() { counted } else { before.sets(side) & counted };
        if needed != 0
            && (after.sets(side) & needed == 0
                || (side == Side::Write && is_hasty(new, theirs) && !is_hasty(old, ours)))
        {
            return Err(
                Difference::new("a group of asynchronous copies is no longer counted as it was").at(ours, theirs)
            );
        }
    }
    Ok(())
}

/// The scoreboard by which a fence, or a group of copies, can be waited for, if the instruction starts one.
fn watched(step: &Step) -> Option<u8> {
    let side = step.class.and_then(|class| class.awaited.or(class.commits))?;
    Some(if step.sets(side) == 0 { UNWATCHED } else { step.sets(side) })
}

/// The scoreboards of the work that may be under way at one place.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Outstanding {
    fences: u8,
    copies: u8,
    /// Those that other instructions may hold, so that a wait for one need not be meant for the copies.
    others: u8,
}

/// By instruction: whether a fence may be under way when it issues, and whether copies may.
///
/// In the old version, a wait mask is not taken to be meant for copies that a `DEPBAR` counts, if it has another use.
fn outstanding(timed: &Timed, age: Age, is_followed: impl Fn(usize) -> bool) -> Vec<[bool; 2]> {
    let (function, cfg) = (timed.function, &timed.function.cfg);
    let counted = if age == Age::Old { counted_scoreboards(timed) } else { 0 };
    let mut found = vec![[false; 2]; timed.steps.len()];
    let step = |block: usize, state: &mut Outstanding| {
        for index in cfg.blocks[block].nodes.clone() {
            let (step, node) = (&timed.steps[index], &function.nodes[index]);
            let previous = index.checked_sub(1).map(|previous| &timed.steps[previous]);
            let unsettled =
                previous.filter(|previous| previous.cycles() < SETTING_CYCLES.into()).and_then(watched).unwrap_or(0);
            let mask = step.control.wait_mask & !unsettled;
            state.fences &= !mask;
            let just_set = previous.and_then(watched).unwrap_or(0);
            state.copies &= !(mask & !(state.others & counted & !just_set));
            if step.has(|class| class.drains && class.stall == 0) && step.runs_alone() {
                state.fences = 0;
            }
            state.others &= !mask;
            if let Some(wait) = CountedWait::of(node).filter(|_| node.guard.is_none()) {
                let emptied = wait.limit.filter(|&(_, count)| count == 0).map_or(0, |(scoreboard, _)| 1 << scoreboard);
                let mask = wait.mask | emptied;
                (state.fences, state.copies) = (state.fences & !mask, state.copies & !mask);
            }
            found[index] = [state.fences != 0, state.copies != 0];
            let commits = step.has(|class| class.commits.is_some());
            match watched(step) {
                Some(_) if !is_followed(index) => {}
                Some(scoreboard) if commits && (!step.runs_alone() || counted != 0) => state.copies |= scoreboard,
                Some(scoreboard) if !step.runs_alone() => state.fences |= scoreboard,
                _ => {}
            }
            state.others |= if commits { 0 } else { step.scoreboards() };
        }
    };
    let merge = |ours: &mut Outstanding, theirs: &Outstanding| {
        let Outstanding { fences, copies, others } = *ours;
        let merged = Outstanding {
            fences: fences | theirs.fences,
            copies: copies | theirs.copies,
            others: others | theirs.others,
        };
        std::mem::replace(ours, merged) != merged
    };
    cfg.solve(Direction::Forward, step, merge);
    found
}

/// No access to memory may issue while a fence or a group of copies is under way that used to be over.
fn compare_outstanding(old: &Timed, new: &Timed, old_of: Counterparts) -> Outcome {
    if !new.steps.iter().any(|step| watched(step).is_some()) {
        return Ok(());
    }
    // What the old version never waits for would hide all else that is under way.
    let is_followed = |index: usize| watched(&old.steps[index]) != Some(UNWATCHED) || old.steps[index].runs_alone();
    let before = outstanding(old, Age::Old, is_followed);
    let after = outstanding(new, Age::New, |index| old_of(index).is_some_and(is_followed));
    for (theirs, node) in new.function.nodes.iter().enumerate() {
        let is_ordered = node.uses_memory()
            || node.is(RELEVANT - Trait::COUNTED_WAIT)
            || new.function.cfg.transfers[theirs].leaves();
        let Some(ours) = old_of(theirs).filter(|_| is_ordered && !node.never_runs()) else { continue };
        if let Some(kind) = (0..2).find(|&kind| after[theirs][kind] && !before[ours][kind]) {
            let work = ["a fence", "asynchronous copies"][kind];
            return Err(
                Difference::new(format!("an instruction no longer waits for {work} before it")).at(ours, theirs)
            );
        }
    }
    Ok(())
}

/// What may be under way, and the registers that a warpgroup's products may not see yet.
#[derive(Clone, Default)]
struct Unsettled {
    pending: PendingSet,
    unfenced: RegisterSet,
}

/// The instructions that order memory, or that follow an acquire, while a load may be under way, each with that load;
/// and the products of a warpgroup that use a register which no fence has handed to them, each with `None`.
fn lapses(timed: &Timed, old_of: Counterparts, fences: &Fences) -> Vec<(usize, Option<usize>)> {
    let (function, cfg) = (timed.function, &timed.function.cfg);
    let has_products = function.traits.contains(Trait::WARPGROUP);
    let step = |block: usize, state: &mut Unsettled, found: &mut Vec<_>| {
        for index in cfg.blocks[block].nodes.clone() {
            let (step, node) = (&timed.steps[index], &function.nodes[index]);
            state.pending.wait(step.control.wait_mask);
            let results = || state.pending.entries().iter().filter(|entry| entry.side() == Side::Write);
            let drains = step.has(|class| class.drains);
            if drains || (!step.has(|class| class.is_fixed) && crate::schedule::hands_over_memory(node.effects)) {
                let is_load = |&origin: &usize| {
                    let loads = function.nodes[origin]
                        .effects
                        .map_or(Space::empty(), |effects| effects.loads - Space::CONSTANT);
                    timed.steps[origin].has(|class| !class.is_warpgroup && (drains || class.is_overtaken))
                        && !loads.is_empty()
                };
                found.extend(
                    results().map(|entry| entry.origin as usize).filter(is_load).map(|load| (index, Some(load))),
                );
            }
            if let Some(ours) = old_of(index).filter(|&ours| fences.before(ours).is_some()) {
                let loads = results().filter(|entry| entry.is_acquire(timed)).map(|entry| entry.origin as usize);
                let is_fenced =
                    |&load: &usize| old_of(load).is_some_and(|old| fences.separate(old, ours, load >= index));
                found.extend(loads.filter(is_fenced).map(|load| (index, Some(load))));
            }
            if step.has(|class| class.arrives) && node.guard.is_none() {
                state.unfenced = RegisterSet::default();
                let late =
                    results().filter(|entry| !timed.steps[entry.origin as usize].has(|class| class.is_warpgroup));
                late.for_each(|entry| state.unfenced.insert(entry.range()));
            } else if step.has(|class| class.is_warpgroup) {
                let mut operands = function.reads(index).filter(|range| range.first.file == File::General);
                found.extend(operands.any(|range| state.unfenced.contains_any(range)).then_some((index, None)));
            } else if has_products {
                function.writes(index).for_each(|range| state.unfenced.insert(range));
            }
            state.pending.take_clashes(timed, index, |_, _| {});
            state.pending.issue(timed, index);
        }
    };
    let merge = |ours: &mut Unsettled, theirs: &Unsettled| {
        ours.pending.merge(&theirs.pending) | ours.unfenced.merge(&theirs.unfenced)
    };
    cfg.solve_and_collect(Direction::Forward, step, merge).collect()
}

fn compare_lapses(old: &Timed, new: &Timed, old_of: Counterparts, fences: &Fences) -> Outcome {
    let orders = |step: &Step| step.has(|class| class.drains || class.is_overtaken || class.is_warpgroup);
    if fences.is_empty() && !new.steps.iter().any(orders) {
        return Ok(());
    }
    let mut known = None;
    for (theirs, load) in lapses(new, old_of, fences) {
        let Some(ours) = old_of(theirs) else { continue };
        let old_load = load.and_then(old_of);
        let is_reached = load.is_some() == old_load.is_some();
        if is_reached
            && !known
                .get_or_insert_with(|| FxHashSet::from_iter(lapses(old, &Some, fences)))
                .contains(&(ours, old_load))
        {
            let reason = match load {
                Some(_) if !orders(&new.steps[theirs]) && fences.before(ours).is_some() => {
                    "an instruction no longer waits for a load that may acquire, as a `NOP` after it shows"
                }
                Some(_) => "an instruction that orders memory no longer waits for a load before it",
                None => "a warpgroup's product uses a register that is written after its fence",
            };
            return Err(Difference::new(reason).at(ours, theirs).with(Age::New, load, "the load"));
        }
    }
    Ok(())
}
