//! A block's barriers. As in the hardware, they count warps: one thread arrives for all 32.

use super::warp::{Core, State, Warp};
use crate::emulator::checks::Races;
use crate::emulator::fault::{Fault, Result};
use crate::emulator::lanes::{Mask, WARP, first, members};
use crate::emulator::program::{Barrier, Vote};

pub(in crate::emulator) const BARRIERS: usize = 16;

/// A warp that has reached a barrier.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    number: usize,
    /// The threads that the barrier is for, or 0 for all that have not exited.
    threads: u32,
    waits: bool,
    site: u32,
    lanes: Mask,
    vote: Option<Vote>,
    yes: u32,
}

#[derive(Clone, Copy, Default)]
struct Gathering {
    threads: u32,
    /// How many warps have arrived, and which of them wait.
    arrived: u32,
    waiting: Mask,
    voters: u32,
    yes: u32,
}

#[derive(Default)]
pub(super) struct Barriers {
    gatherings: [Gathering; BARRIERS],
    exited: u32,
}

impl Core<'_> {
    pub(super) fn reach_barrier(&self, barrier: &Barrier, lanes: Mask) -> Result<Arrival> {
        let (registers, lane) = (&self.warp.registers, first(lanes));
        let (number, threads) =
            (registers.get(barrier.number, lane), registers.get(barrier.count, lane) >> barrier.count_shift);
        if !threads.is_multiple_of(32) {
            return Err(self
                .fault(lanes, format!("barrier {number} is given {threads} threads, which is not a multiple of 32")));
        }
        let yes = barrier.vote.map_or(0, |vote| (registers.holds(vote.predicate) & lanes).count_ones());
        Ok(Arrival {
            number: number as usize,
            threads,
            waits: barrier.waits,
            site: self.site,
            lanes,
            vote: barrier.vote,
            yes,
        })
    }
}

impl Barriers {
    pub fn arrive(
        &mut self,
        arrival: Arrival,
        warp: usize,
        warps: &mut [Warp],
        mut races: Option<&mut Races>,
    ) -> Result {
        let gathering = &mut self.gatherings[arrival.number];
        let [earlier, own] = [gathering.threads, arrival.threads]
            .map(|threads| if threads == 0 { 32 * warps.len() as u32 } else { threads });
        if gathering.arrived > 0 && earlier != own {
            let message = format!(
                "barrier {} is given {own} threads here, but {earlier} by a warp that is there",
                arrival.number
            );
            return Err(Fault::new(arrival.site, (32 * warp + first(arrival.lanes)) as u32, message));
        }
        gathering.threads = arrival.threads;
        gathering.arrived += 1;
        gathering.voters += arrival.lanes.count_ones();
        gathering.yes += arrival.yes;
        if arrival.waits {
            gathering.waiting |= 1 << warp;
            (warps[warp].state, warps[warp].arrival) = (State::Waiting, Some(arrival));
        }
        if let Some(races) = &mut races {
            races.arrive(warp, Some(arrival.number));
        }
        self.release_if_complete(arrival.number, warps, races);
        Ok(())
    }

    /// A warp that exits no longer holds up the barriers that are for the whole block.
    pub fn leave(&mut self, warp: usize, warps: &mut [Warp], mut races: Option<&mut Races>) {
        warps[warp].state = State::Exited;
        self.exited += 1;
        if let Some(races) = &mut races {
            races.arrive(warp, None);
        }
        for number in 0..BARRIERS {
            if self.gatherings[number].arrived > 0 {
                self.release_if_complete(number, warps, races.as_deref_mut());
            }
        }
    }

    fn needed(&self, number: usize, warps: &[Warp]) -> u32 {
        match self.gatherings[number].threads {
            0 => warps.len() as u32 - self.exited,
            threads => threads / 32,
        }
    }

    fn release_if_complete(&mut self, number: usize, warps: &mut [Warp], races: Option<&mut Races>) {
        if self.gatherings[number].arrived < self.needed(number, warps) {
            return;
        }
        let Gathering { threads, waiting, voters, yes, .. } = std::mem::take(&mut self.gatherings[number]);
        for warp in members(waiting) {
            let warp = &mut warps[warp];
            warp.state = State::Ready;
            if let Some(Arrival { vote: Some(vote), lanes, .. }) = warp.arrival.take() {
                warp.set(vote.count, &[yes; WARP], lanes);
                warp.set(vote.truth, &[u32::from(if vote.needs_all { yes == voters } else { yes > 0 }); WARP], lanes);
            }
        }
        if let Some(races) = races {
            races.release(number, waiting, threads == 0);
        }
    }

    /// The fault of a block in which no warp can run, if any is waiting.
    pub fn deadlock(&self, warps: &[Warp]) -> Option<Box<Fault>> {
        let mut fault: Option<Box<Fault>> = None;
        for (number, gathering) in self.gatherings.iter().enumerate().filter(|(_, gathering)| gathering.waiting != 0) {
            let (warp, needed) = (first(gathering.waiting), self.needed(number, warps));
            let arrival = warps[warp].arrival?;
            let state =
                format!("barrier {number} waits for {} threads, and only {} come", 32 * needed, 32 * gathering.arrived);
            fault = Some(match fault {
                Some(fault) => fault.related(arrival.site, format!("warp {warp} is here, where {state}")),
                None => Fault::new(
                    arrival.site,
                    (32 * warp + first(arrival.lanes)) as u32,
                    format!("barrier deadlock: {state}"),
                ),
            });
        }
        let exited = self.exited;
        fault.map(|fault| {
            if exited == 0 {
                fault
            } else {
                fault.note(format!("{exited} of the block's {} warps have exited", warps.len()))
            }
        })
    }
}
