//! Computes the control bits that a source leaves out. No instruction is moved, added or removed.
//!
//! `allocate` chooses the scoreboards that instructions set, `waits` makes their users wait, and `stalls` spaces the rest.
//! They use the checker's analyses to find what is needed. Bits that a line's prefix fixes are never changed.

mod again;
mod allocate;
mod kepler;
mod stalls;
mod waits;

pub(crate) use again::{Redo, reschedule};
pub(crate) use waits::hands_over_memory;

use crate::Control;
use crate::analysis::Function;
use crate::check::timed::{ALL_SCOREBOARDS, Timed};
use crate::check::{self, Footprint, Ordering};
use crate::isa::roles::Side;
use crate::isa::timing::TimedPart;
use crate::isa::{PartialControl, Space, Trait};
use crate::target::Family;
use crate::unit::{Unit, UnitKind};

/// How the control bits that the source leaves out are set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Schedule {
    /// From `sm_70` on, lines without a control prefix get computed bits. `sm_30` code is emitted as written.
    #[default]
    Auto,
    /// The same, and on `sm_30` scheduling words are inserted and computed.
    Compute,
    /// As `Compute`, but every instruction waits for all before it. This tells a timing bug from a logic bug.
    WaitAll,
}

/// A reuse flag is not worth setting before a longer stall, during which another warp would run.
const LONGEST_REUSING_STALL: u8 = 2;

/// How many loads and stores an operand is kept in the reuse cache for.
const MOST_PASSED_ACCESSES: usize = 4;

struct Scheduler<'a> {
    timed: Timed<'a>,
    /// By instruction, whether its control bits are left to the scheduler.
    needs_control_bits: Vec<bool>,
    /// By instruction, those of its bits that are fixed all the same. Empty if there are none.
    partial_controls: Vec<PartialControl>,
    /// Whether any instruction has its own waits.
    has_fixed_lines: bool,
    /// Whether each instruction is to wait for all before it.
    is_cautious: bool,
    /// Whether it has met a hazard that the usual waits and stalls could not cure.
    has_given_up: bool,
}

/// Sets the control bits that a unit's source left out. `function` is its code, decoded. A hazard that no such bits can
/// cure is left for the checker.
pub(crate) fn schedule(function: &Function, unit: &mut Unit, mode: Schedule) {
    set_control_bits(function, unit, mode);
}

/// Schedules a unit, and checks it while it is decoded. If that finds nothing, [`check::check_unit`] needs only the
/// footprint that this returns.
pub(crate) fn schedule_and_check(function: &Function, unit: &mut Unit, mode: Schedule) -> Option<Footprint> {
    let scheduler = set_control_bits(function, unit, mode)?;
    if scheduler.has_given_up {
        return None;
    }
    // Waits and stalls come from the very searches that would check them, so only other people's bits need those again.
    // Debug builds, and so the tests, run them all the same.
    let is_ordered = !scheduler.has_fixed_lines && scheduler.partial_controls.is_empty() && !cfg!(debug_assertions);
    check::footprint_if_clean(&scheduler.timed, if is_ordered { Ordering::Ensured } else { Ordering::Unknown })
}

/// Returns the scheduler that has run, in a family whose instructions hold their own control bits.
fn set_control_bits<'a>(function: &'a Function, unit: &mut Unit, mode: Schedule) -> Option<Scheduler<'a>> {
    match function.target.family() {
        Family::Fermi | Family::Kepler => {
            kepler::schedule(function, unit, mode);
            None
        }
        Family::Maxwell | Family::Volta => {
            let mut scheduler = Scheduler::new(function, unit, mode);
            scheduler.run();
            scheduler.write(unit);
            Some(scheduler)
        }
    }
}

impl<'a> Scheduler<'a> {
    fn new(function: &'a Function, unit: &Unit, mode: Schedule) -> Self {
        let mut timed = Timed::new(function);
        let is_all_left = mode == Schedule::WaitAll || unit.unscheduled.len() == function.nodes.len();
        let mut needs_control_bits = vec![is_all_left; function.nodes.len()];
        if !is_all_left {
            let indexes = unit.unscheduled.iter().filter_map(|&offset| function.index_of(offset));
            indexes.for_each(|index| needs_control_bits[index] = true);
        }
        for (needs_bits, node) in needs_control_bits.iter_mut().zip(&function.nodes) {
            *needs_bits &= node.instruction.is_some();
        }
        if mode == Schedule::WaitAll {
            timed.steps.iter_mut().for_each(|step| step.reuse = 0);
        }
        let mut partial_controls = Vec::new();
        for &(offset, partial) in unit.partial_controls.iter().filter(|_| mode != Schedule::WaitAll) {
            partial_controls.resize(function.nodes.len(), PartialControl::default());
            function.index_of(offset).into_iter().for_each(|index| partial_controls[index] = partial);
        }
        let has_fixed_lines =
            needs_control_bits.contains(&false) || partial_controls.iter().any(|partial| partial.has_all_waits);
        let is_cautious = mode == Schedule::WaitAll || unit.kind == UnitKind::Bare;
        Self { timed, needs_control_bits, partial_controls, has_fixed_lines, is_cautious, has_given_up: false }
    }

    fn run(&mut self) {
        for index in 0..self.timed.steps.len() {
            if self.needs_control_bits[index] {
                let waits_for_all =
                    (self.is_cautious || self.timed.steps[index].class.is_none()) && self.may_wait(index);
                let wait_mask = if waits_for_all { ALL_SCOREBOARDS } else { 0 };
                let control = Control { wait_mask, ..Control::CAUTIOUS };
                self.timed.steps[index].control =
                    self.partial_controls.get(index).map_or(control, |fixed| fixed.over(control));
            }
        }
        // Lines with their own bits may rely on any order that ptxas does. Without them there is no need to.
        self.timed.orders_within_class_only = !self.has_fixed_lines;
        self.allocate_scoreboards();
        self.timed.follows_acquires = true;
        self.add_waits();
        self.timed.follows_acquires = false;
        self.set_stalls();
        self.timed.orders_within_class_only = false;
        if !self.is_cautious {
            self.set_reuse();
        }
        self.set_yields();
    }

    /// Flags each operand that the next instruction reads unchanged from the same position. Loads and stores leave the cache
    /// alone, so a few may lie between the two, as they do in ptxas's code.
    fn set_reuse(&mut self) {
        let function = self.timed.function;
        for block in &function.cfg.blocks {
            // The last instruction that can leave an operand in the cache, if nothing since has lost it.
            let mut keeper: Option<usize> = None;
            for index in block.nodes.clone() {
                let step = &self.timed.steps[index];
                let is_brief = step.cycles() <= LONGEST_REUSING_STALL.into() && self.fixed_yield(index) != Some(true);
                if step.has(|class| class.reuses) {
                    if let Some(keeper) = keeper {
                        let flags = self.reusable(keeper, index);
                        self.timed.steps[keeper].reuse |= flags;
                    }
                    keeper = (is_brief && self.needs_control_bits[index]).then_some(index);
                } else if let Some(kept) = keeper {
                    let is_access = function.nodes[index].effects.is_some_and(|effects| {
                        (effects.loads | effects.stores).intersects(Space::GENERIC)
                            && !effects.traits.intersects(Trait::TEXTURE | Trait::PRODUCT | Trait::MBARRIER)
                    });
                    let is_passed = is_access && is_brief && self.needs_control_bits[index];
                    keeper = (is_passed && index - kept <= MOST_PASSED_ACCESSES).then_some(kept);
                }
            }
        }
    }

    /// The reuse flags of one instruction that a later one would gain from.
    #[inline]
    fn reusable(&self, keeper: usize, taker: usize) -> u8 {
        let timed = &self.timed;
        let (step, next, from_keeper) = (&timed.steps[keeper], &timed.steps[taker], &timed.steps[keeper..taker]);
        if step.reads & next.reads == 0
            || step.guard != next.guard
            || from_keeper.iter().any(|passed| timed.changes(passed, step.guard))
        {
            return 0;
        }
        let is_taken = |kept: &&TimedPart| {
            timed.cached_uses(next).any(|used| (used.reuse_flag, used.range) == (kept.reuse_flag, kept.range))
                && !from_keeper.iter().any(|passed| timed.overwrites(passed, kept.range))
        };
        timed.cached_uses(step).filter(is_taken).fold(0, |flags, kept| flags | kept.reuse_flag)
    }

    /// Lets other warps issue during long stalls, as ptxas does, and wherever the encoding demands it.
    fn set_yields(&mut self) {
        for (step, _) in self.timed.steps.iter_mut().zip(&self.needs_control_bits).filter(|(_, needs)| **needs) {
            let is_long = (step.control.stall > LONGEST_REUSING_STALL) & step.has(|class| class.is_fixed);
            let must_yield = !(1..=11).contains(&step.control.stall);
            step.control.yields = (step.reuse == 0) & (must_yield | is_long | step.has(|class| class.yields));
        }
        for (step, partial) in self.timed.steps.iter_mut().zip(&self.partial_controls) {
            step.control.yields = partial.yields.unwrap_or(step.control.yields);
        }
    }

    fn write(&mut self, unit: &mut Unit) {
        for (index, node) in self.timed.function.nodes.iter().enumerate() {
            if let Some(instruction) = node.instruction
                && self.needs_control_bits[index]
            {
                let scheduled = self.timed.steps[index].apply_to(instruction);
                self.has_given_up |= scheduled.is_none();
                scheduled.unwrap_or(instruction).store(&mut unit.code, node.offset as usize);
            }
        }
    }

    /// Whether an instruction's prefix says that it yields, or that it does not.
    #[inline]
    fn fixed_yield(&self, index: usize) -> Option<bool> {
        self.partial_controls.get(index)?.yields
    }

    /// Whether an instruction needs control bits, and any prefix of its own leaves some one of them open.
    #[inline]
    fn is_left(&self, index: usize, is_open: impl FnOnce(&PartialControl) -> bool) -> bool {
        self.needs_control_bits[index] && self.partial_controls.get(index).is_none_or(is_open)
    }

    /// Whether an instruction's waits are left to the scheduler.
    #[inline]
    fn needs_waits(&self, index: usize) -> bool {
        self.is_left(index, |fixed| !fixed.has_all_waits)
    }

    /// Whether its scoreboard on one side is.
    #[inline]
    fn needs_barrier(&self, index: usize, side: Side) -> bool {
        self.is_left(index, |fixed| if side == Side::Read { fixed.read_barrier } else { fixed.write_barrier }.is_none())
    }

    /// Whether its stall is.
    #[inline]
    fn needs_stall(&self, index: usize) -> bool {
        self.is_left(index, |fixed| fixed.stall.is_none())
    }

    /// Whether an instruction's form leaves free the bits in which `control` differs from the cautious one.
    #[inline]
    fn allows(&self, index: usize, control: Control) -> bool {
        let changed = control.place() ^ Control::CAUTIOUS.place();
        self.timed.function.nodes[index].instruction.is_some_and(|instruction| instruction.form().mask & changed == 0)
    }

    /// Whether the scheduler can make an instruction wait for scoreboards.
    #[inline]
    fn may_wait(&self, index: usize) -> bool {
        self.needs_waits(index) && self.allows(index, Control { wait_mask: 0, ..Control::CAUTIOUS })
    }

    /// Does nothing if the instruction's form has no such field.
    fn set_scoreboard(&mut self, index: usize, side: Side, scoreboard: u8) {
        let with_scoreboard = |control| match side {
            Side::Read => Control { read_barrier: Some(scoreboard), ..control },
            Side::Write => Control { write_barrier: Some(scoreboard), ..control },
        };
        if self.allows(index, with_scoreboard(Control::CAUTIOUS)) {
            let step = &mut self.timed.steps[index];
            step.control = with_scoreboard(step.control);
        }
    }

    /// The last resort for a result that no later line can be made to wait for. Does nothing where it is not possible.
    fn run_alone(&mut self, index: usize) {
        self.has_given_up = true;
        let is_free = self.needs_stall(index) && self.fixed_yield(index) != Some(false);
        let step = &mut self.timed.steps[index];
        if is_free && step.reuse == 0 && step.has(|class| !class.is_warpgroup) {
            step.control.stall = 0;
        }
    }
}
