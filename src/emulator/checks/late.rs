//! Holds back what a load, a copy or a product does until a wait covers it.
//!
//! The emulator computes each result at once, but as far as this check is concerned every instruction of variable latency
//! takes as long as the control bits allow. To use its result or overwrite its operands any sooner is a fault.

use super::clocks::Moment;
use super::stalls::History;
use super::timing::{Footprint, RegisterUse, Timed, WARPGROUP_SCOREBOARD};
use crate::diagnostic::Code;
use crate::emulator::execute::Core;
use crate::emulator::fault::{Fault, Result};
use crate::emulator::lanes::{ALL, Mask};
use crate::isa::roles::Side;
use crate::isa::timing::{Dependence, Part};
use crate::isa::{File, Register};

/// The cycles that a scoreboard takes to be set. A wait that comes sooner passes.
const SETTING_CYCLES: u64 = 2;

/// No wait can leave more instructions than this pending, so none tells a group with that many successors from the next.
const DEEPEST_COUNT: u8 = 64;

/// The reads or the writes of one issued instruction, which may not have happened yet.
#[derive(Clone, Copy)]
struct Flight {
    site: u32,
    side: Side,
    lanes: Mask,
    /// Its queue if it is the reads, or its order if it is the writes. 0 is none.
    line: u8,
    /// The scoreboards that stay set until it is over, and those of them that the last instruction has only just set.
    cover: u8,
    unsettled: u8,
    /// By scoreboard, how many later instructions that cannot finish sooner have set it too.
    younger: [u8; WARPGROUP_SCOREBOARD as usize + 1],
    /// The group of asynchronous work that is complete when it is over.
    group: Option<Moment>,
}

impl Flight {
    /// Whether a later instruction releases its scoreboard after this flight of `own` does, though a wait for the later
    /// one does not cover it: both close groups of one stream, or both are loads that keep their order.
    fn is_counted_with(&self, own: &Timed, later: &Timed) -> bool {
        (self.group.is_some() && own.commits == later.commits)
            || (self.side == Side::Write && own.is_counted && later.is_counted)
    }
}

/// What one warp has in flight, and the path that it has come by.
#[derive(Default)]
pub(in crate::emulator) struct Pipeline {
    flights: Vec<Flight>,
    /// The union of the flights' registers, and of their scoreboards.
    pending: Footprint,
    scoreboards: u8,
    /// The cycle at which the next instruction issues, and that from which every scoreboard so far set is seen.
    pub(super) cycle: u64,
    settled_at: u64,
    pub(super) history: History,
}

impl Pipeline {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Notes that other threads of the warp take over, which takes longer than any fixed latency.
    pub fn switch_threads(&mut self) {
        self.history.clear();
        self.cycle += SETTING_CYCLES;
    }
}

impl<'a> Core<'a> {
    fn timed(&self, site: u32) -> Option<&'a Timed> {
        self.device.timed.get(site as usize)?.as_ref()
    }

    /// Does the waits of the instruction that is about to issue in some lanes, and checks its registers.
    #[inline(always)]
    pub fn check_issue(&mut self, lanes: Mask) -> Result {
        let Some(timed) = self.timed(self.site) else { return Ok(()) };
        let pipeline = &self.warp.pipeline;
        if timed.control.wait_mask & pipeline.scoreboards != 0 {
            let unsettled = if pipeline.cycle < pipeline.settled_at { u8::MAX } else { 0 };
            self.land(|flight| flight.cover & !(flight.unsettled & unsettled) & timed.control.wait_mask != 0);
        }
        if timed.footprint.may_clash(&self.warp.pipeline.pending) {
            self.check_flights(timed, lanes)?;
        }
        if timed.registers > self.warp.register_limit && lanes != 0 {
            let (highest, limit) = (timed.registers - 1, self.warp.register_limit);
            return Err(self.fault(lanes, format!("R{highest} is used, and the warp has set its registers to {limit}")));
        }
        self.check_stalls(timed)?;
        if timed.wait.is_some() && lanes != 0 {
            self.wait_for_count(timed);
        }
        Ok(())
    }

    /// Puts in flight what the instruction that has just been executed in some lanes does late.
    #[inline(always)]
    pub fn note_issued(&mut self, lanes: Mask) {
        let Some(timed) = self.timed(self.site) else { return };
        if timed.class.is_variable {
            self.launch(timed, lanes);
        }
        self.warp.pipeline.cycle += timed.cycles();
    }

    /// Ends the flights that pass a test.
    #[inline(never)]
    fn land(&mut self, is_over: impl Fn(&Flight) -> bool) {
        let (timed, warp, races) = (self.device.timed, self.warp.id, &mut self.cluster.races);
        let Pipeline { flights, pending, scoreboards, .. } = &mut self.warp.pipeline;
        (*pending, *scoreboards) = Default::default();
        flights.retain(|flight| {
            if is_over(flight) {
                races.iter_mut().zip(flight.group).for_each(|(races, group)| races.complete(warp, group));
                return false;
            }
            if let Some(late) =
                timed[flight.site as usize].as_ref().and_then(|timed| timed.late[flight.side as usize].as_ref())
            {
                pending.written |= &late.written;
                pending.touched |= &late.touched;
            }
            *scoreboards |= flight.cover;
            true
        });
    }

    #[inline(never)]
    fn wait_for_count(&mut self, timed: &Timed) {
        let Some(wait) = &timed.wait else { return };
        let counted = wait.counted.map(|(scoreboard, count)| (scoreboard, self.warp.registers.get(count, 0)));
        self.land(|flight| {
            let is_counted_out = |(scoreboard, count): (u8, u32)| {
                flight.cover >> scoreboard & 1 == 1 && u32::from(flight.younger[usize::from(scoreboard)]) >= count
            };
            flight.cover & wait.drained != 0 || counted.is_some_and(is_counted_out)
        });
    }

    #[inline(never)]
    fn launch(&mut self, timed: &Timed, lanes: Mask) {
        let (class, site, pipeline) = (timed.class, self.site, &mut self.warp.pipeline);
        let (lines, holds) =
            ([class.queue, class.order], [Side::Read, Side::Write].map(|side| timed.holds_until(side)));
        if holds[Side::Read as usize] != 0 {
            pipeline.scoreboards |= holds[Side::Read as usize];
            pipeline.settled_at = pipeline.cycle + SETTING_CYCLES;
            for flight in &mut pipeline.flights {
                let (held, follows) =
                    (holds[flight.side as usize], flight.line != 0 && flight.line == lines[flight.side as usize]);
                if flight.cover & held != 0 {
                    let earlier = self.device.timed[flight.site as usize].as_ref();
                    let counts = follows || earlier.is_some_and(|earlier| flight.is_counted_with(earlier, timed));
                    for (scoreboard, younger) in flight.younger.iter_mut().enumerate().filter(|_| counts) {
                        *younger = younger.saturating_add((flight.cover & held) >> scoreboard & 1);
                    }
                }
                // An instruction's scoreboards also order the earlier accesses that it cannot overtake.
                flight.unsettled = if follows { held & !flight.cover } else { 0 };
                flight.cover |= flight.unsettled;
            }
        }
        for side in [Side::Read, Side::Write] {
            let Some(late) = timed.late[side as usize].as_ref().filter(|_| lanes != 0) else { continue };
            let commits = timed.commits.filter(|&(_, with)| with == side);
            let group =
                commits.zip(self.cluster.races.as_mut()).map(|((stream, _), races)| races.commit(self.warp.id, stream));
            let cover = holds[side as usize];
            let flight = Flight {
                site,
                side,
                lanes,
                line: lines[side as usize],
                cover,
                unsettled: cover,
                younger: [0; _],
                group,
            };
            // This one ends no sooner than an earlier flight of the same instruction, so it can stand for both.
            let is_subsumed = |earlier: &&mut Flight| {
                (earlier.site, earlier.side) == (site, side)
                    && (earlier.group.is_none() || cover == 0 || earlier.younger.contains(&DEEPEST_COUNT))
            };
            match pipeline.flights.iter_mut().find(is_subsumed) {
                Some(earlier) => *earlier = Flight { lanes: lanes | earlier.lanes, ..flight },
                None => pipeline.flights.push(flight),
            }
            pipeline.pending.written |= &late.written;
            pipeline.pending.touched |= &late.touched;
        }
        let (finishes, flushes) =
            (timed.control.stall == 0 && !class.is_warpgroup && class.commits.is_none(), class.flushes && lanes != 0);
        if finishes || flushes {
            self.land(|flight| {
                (finishes && flight.site == site)
                    || (flushes && (flight.side, flight.line) == (Side::Read, class.queue))
            });
        }
    }

    #[inline(never)]
    fn check_flights(&self, timed: &Timed, lanes: Mask) -> Result {
        for flight in &self.warp.pipeline.flights {
            let Some(earlier) = self.timed(flight.site) else { continue };
            if !earlier.late[flight.side as usize].as_ref().is_some_and(|late| late.may_clash(&timed.footprint)) {
                continue;
            }
            for pending in earlier.uses.iter().filter(|pending| pending.ends_with == Some(flight.side)) {
                for used in &timed.uses {
                    let Some((register, dependence)) =
                        pending.overlap(used).zip(Dependence::of(pending.side, used.side))
                    else {
                        continue;
                    };
                    let users = if used.part == Part::Guard { self.warp.convergence.active } else { lanes };
                    let is_uniform = matches!(register.file, File::Uniform | File::UniformPredicate);
                    let affected = users & if is_uniform { ALL } else { flight.lanes };
                    if affected != 0 && !is_in_order(earlier, timed, used, dependence) {
                        return Err(self.too_soon(flight, affected, register, dependence));
                    }
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn too_soon(&self, flight: &Flight, lanes: Mask, register: Register, dependence: Dependence) -> Box<Fault> {
        let name = self.device.kernel.sites[flight.site as usize].instruction.map_or("", |earlier| earlier.mnemonic());
        let (use_now, verb, label) = match dependence {
            Dependence::ReadAfterWrite => ("read", "written", "its value is still on the way from here"),
            Dependence::WriteAfterWrite => ("overwritten", "written", "this may still write it"),
            Dependence::WriteAfterRead => ("overwritten", "read", "this may still read it"),
        };
        let message = format!("{register} is {use_now} before `{name}` is known to have {verb} it");
        let help = match flight.cover.trailing_zeros() as u8 {
            WARPGROUP_SCOREBOARD => "wait for its group with `WARPGROUP.DEPBAR` first".into(),
            8 => "it sets no scoreboard: give it one, and wait for that".into(),
            scoreboard if self.timed(self.site).is_some_and(|timed| timed.control.wait_mask & flight.cover != 0) => {
                format!("scoreboard {scoreboard} takes {SETTING_CYCLES} cycles to be set, so this wait comes too soon")
            }
            scoreboard => format!("wait for scoreboard {scoreboard} first"),
        };
        self.fault_of(Code::LateResult, lanes, message).related(flight.site, label).help(help)
    }
}

/// Whether the hardware keeps a later instruction's use of a register behind an earlier one's, with no wait.
fn is_in_order(earlier: &Timed, later: &Timed, used: &RegisterUse, dependence: Dependence) -> bool {
    let shares_order = later.class.order != 0 && later.class.order == earlier.class.order;
    match dependence {
        Dependence::ReadAfterWrite => shares_order && (later.class.is_warpgroup || earlier.chains_to(later, used)),
        Dependence::WriteAfterWrite => shares_order,
        Dependence::WriteAfterRead => later.class.queue != 0 && later.class.queue == earlier.class.queue,
    }
}
