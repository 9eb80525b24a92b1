//! A function together with its control bits, and with each register access split into the parts that are timed.
//!
//! The checker reads it, and the scheduler changes its control bits until the checker's analyses find nothing.

use super::horizon::{Horizon, UseKinds};
use crate::analysis::{Function, Guard, Node, RegisterRange, Transfer};
use crate::isa::roles::{Class, Side};
use crate::isa::timing::{Part, TimedPart, Timing};
use crate::{Control, Instruction};

/// The six scoreboards, as a mask. The manual and the control prefix call them barriers.
pub(crate) const ALL_SCOREBOARDS: u8 = 0x3f;

/// What a word gets whose control bits have no meaning.
const NO_CONTROL: Control = Control { wait_mask: 0, read_barrier: None, write_barrier: None, yields: false, stall: 1 };

pub(crate) struct Timed<'a> {
    pub function: &'a Function,
    /// One for each of the function's nodes.
    pub steps: Vec<Step>,
    pub timing: &'static Timing,
    /// The most cycles for which any result can keep code that cannot be seen waiting.
    pub horizon_to_unknown: u8,
    /// Whether to trust only instructions of one class, and that are sure to run, to keep their order. Otherwise every
    /// order that ptxas relies on is trusted.
    pub orders_within_class_only: bool,
    /// Whether a load that [may acquire](crate::isa::Trait::MAY_ACQUIRE) is pending even if it writes no register.
    pub follows_acquires: bool,
    uses: Vec<TimedPart>,
}

/// The timing of one instruction.
pub(crate) struct Step {
    /// `None` if the instruction is not modelled.
    pub class: Option<&'static Class>,
    pub control: Control,
    /// Its reuse flags, one bit for each operand position.
    pub reuse: u8,
    pub guard: Option<Guard>,
    /// The [signatures](RegisterRange::signature) of all that it reads, and of all that it writes.
    pub reads: u64,
    pub writes: u64,
    /// By [`Side`]: the most cycles for which its reads, and its writes, can keep a later instruction waiting.
    pub horizons: [u8; 2],
    /// The most cycles for which an earlier instruction can keep it waiting.
    pub backward_horizon: u8,
    /// Where its reads start among the function's uses, where its writes start, and where those end.
    uses: [u32; 3],
}

impl Step {
    /// Appends its uses, and notes their kinds.
    #[inline(always)]
    fn new(function: &Function, node: &Node, uses: &mut Vec<TimedPart>, kinds: &mut UseKinds) -> Self {
        let (mut bounds, mut signatures) = ([uses.len() as u32; 3], [0; 2]);
        if let (Some(instruction), Some(effects), false) = (&node.instruction, node.effects, node.never_runs()) {
            effects.push_timed(instruction, node.guard.map(|(predicate, _)| predicate), Side::Read, uses);
            bounds[1] = uses.len() as u32;
            effects.push_timed(instruction, None, Side::Write, uses);
            bounds[2] = uses.len() as u32;
            for used in &uses[bounds[0] as usize..] {
                signatures[used.side as usize] |= used.range.signature();
                kinds.add(used.kind);
            }
        }
        let is_legal =
            |&control: &Control| node.instruction.is_some() || function.layout.control.fault(control, 0, 0).is_none();
        let reuse = node.instruction.map_or(0, |found| found.word() & found.form().reuse);
        Self {
            class: node.effects.and_then(|effects| effects.class),
            control: node.control().filter(is_legal).unwrap_or(NO_CONTROL),
            reuse: (reuse >> Control::REUSE_SHIFT) as u8,
            guard: node.guard,
            reads: signatures[Side::Read as usize],
            writes: signatures[Side::Write as usize],
            horizons: [0; 2],
            backward_horizon: 0,
            uses: bounds,
        }
    }

    #[inline]
    pub fn has(&self, property: impl FnOnce(&Class) -> bool) -> bool {
        self.class.is_some_and(property)
    }

    /// Whether it is over before the next instruction issues. That is what a stall of 0 means: with `-g`, ptxas 13 gives
    /// that to every instruction, and sets no scoreboard. With no yield it means dual issue instead.
    #[inline]
    pub fn runs_alone(&self) -> bool {
        self.control.stall == 0 && self.control.yields
    }

    /// The cycles before the next instruction issues.
    #[inline]
    pub fn cycles(&self) -> u32 {
        if self.runs_alone() { u8::MAX } else { self.control.stall }.into()
    }

    /// An instruction with a reuse flag cannot yield, and one that does not yield cannot stall for more than 11 cycles.
    pub fn longest_stall(&self) -> u8 {
        if self.reuse == 0 { 15 } else { 11 }
    }

    /// The scoreboard that it holds until its reads, or its writes, are over, as a mask.
    #[inline]
    pub fn sets(&self, side: Side) -> u8 {
        let scoreboard = match side {
            Side::Read => self.control.read_barrier,
            Side::Write => self.control.write_barrier,
        };
        scoreboard.map_or(0, |scoreboard| 1 << scoreboard)
    }

    /// Both scoreboards that it sets, as a mask.
    #[inline]
    pub fn scoreboards(&self) -> u8 {
        self.sets(Side::Read) | self.sets(Side::Write)
    }

    /// Of the scoreboards in `cover`, the one that is released first after its reads, or its writes.
    pub fn soonest_scoreboard(&self, side: Side, cover: u8) -> Option<u8> {
        let masks = [self.sets(side), self.sets(Side::Write), ALL_SCOREBOARDS];
        masks.into_iter().find(|mask| mask & cover != 0).map(|mask| (mask & cover).trailing_zeros() as u8)
    }

    /// Whether no thread runs both it and an instruction with this guard, as long as the predicate has not changed.
    #[inline]
    pub fn excludes(&self, guard: Option<Guard>) -> bool {
        guard.is_some_and(|(predicate, is_negated)| self.guard == Some((predicate, !is_negated)))
    }

    /// Whether a later matrix product takes its result as a sum after a fixed time, with no scoreboard.
    pub fn chains_to(&self, later: &Self, used: &TimedPart) -> bool {
        let is_alike = |class: &Class| class.chains && later.has(|other| other.chains && other.order == class.order);
        used.part == Part::Sum && self.has(is_alike)
    }

    /// Whether its write of a register and a later instruction's are kept in order by cycles, and not by a scoreboard.
    pub fn paces(&self, later: &Self) -> bool {
        self.has(|class| class.is_paced && later.has(|other| other.order == class.order))
    }

    /// The instruction with this step's control bits and reuse flags, if it can take them.
    #[inline]
    pub fn apply_to(&self, instruction: Instruction) -> Option<Instruction> {
        instruction.with_timing(u128::from(self.reuse) << Control::REUSE_SHIFT | self.control.place())
    }
}

impl<'a> Timed<'a> {
    /// The function must be of a family that has control bits.
    pub fn new(function: &'a Function) -> Self {
        let mut timed = Self {
            function,
            steps: Vec::new(),
            timing: Timing::of(function.target),
            horizon_to_unknown: 0,
            orders_within_class_only: false,
            follows_acquires: false,
            uses: Vec::with_capacity(4 * function.nodes.len()),
        };
        let mut kinds = UseKinds::new(timed.timing);
        timed.steps =
            function.nodes.iter().map(|node| Step::new(function, node, &mut timed.uses, &mut kinds)).collect();
        timed.set_horizons(&kinds);
        timed
    }

    fn set_horizons(&mut self, kinds: &UseKinds) {
        let horizons = kinds.horizons(self.timing);
        for step in &mut self.steps {
            let uses = self.uses[step.uses[0] as usize..step.uses[2] as usize].iter();
            let longest = uses.fold(Horizon::ZERO, |longest, used| longest.max(horizons[kinds.place(used.kind)]));
            let [after_reads, after_writes, before, ..] = longest.to_array();
            (step.horizons, step.backward_horizon) = ([after_reads, after_writes], before);
        }
        self.horizon_to_unknown = kinds.longest_to_unknown(self.timing);
    }

    /// An instruction's reads, and then its writes.
    #[inline]
    pub fn uses(&self, step: &Step) -> &[TimedPart] {
        &self.uses[step.uses[0] as usize..step.uses[2] as usize]
    }

    #[inline]
    pub fn uses_on(&self, step: &Step, side: Side) -> std::slice::Iter<'_, TimedPart> {
        self.uses[step.uses[side as usize] as usize..step.uses[side as usize + 1] as usize].iter()
    }

    /// The registers that an instruction can take from the reuse cache, or leave there.
    #[inline]
    pub fn cached_uses(&self, step: &Step) -> impl Iterator<Item = &TimedPart> {
        self.uses_on(step, Side::Read).filter(|used| used.reuse_flag != 0)
    }

    #[inline]
    pub fn overwrites(&self, step: &Step, range: RegisterRange) -> bool {
        step.writes & range.signature() != 0 && self.uses_on(step, Side::Write).any(|used| used.range.overlaps(range))
    }

    /// Whether an instruction changes the predicate of a guard.
    #[inline]
    pub fn changes(&self, step: &Step, guard: Option<Guard>) -> bool {
        guard.is_some_and(|(predicate, _)| self.overwrites(step, predicate.into()))
    }

    /// The number by which to compare one of a class's queues or orders with that of another instruction. 0 is none.
    #[inline]
    pub fn trusted(&self, class: &Class, group: u8) -> u8 {
        if self.orders_within_class_only && group != 0 { class.index + 1 } else { group }
    }

    /// Whether the scheduler lets every result arrive before an instruction, as it does before a call or a return.
    #[inline]
    pub fn is_boundary(&self, index: usize) -> bool {
        let transfer = self.function.cfg.transfers[index];
        matches!(transfer, Transfer::Call(_) | Transfer::Return)
            || transfer.leaves()
            || self.steps[index].class.is_none_or(|class| class.settles)
    }
}
