//! A block: its shared memory, and its warps, which take turns.

use rustc_hash::FxHashMap;

use super::Device;
use super::barrier::Barriers;
use super::services::Host;
use super::warp::{Core, Pause, State, Warp};
use crate::emulator::checks::{Origin, Races};
use crate::emulator::fault::{Cause, Fault, Result};
use crate::emulator::launch::index_of;
use crate::emulator::watch::Counts;

/// The instructions that a warp executes before the next has its turn.
const QUANTUM: u64 = 2048;

/// Shared or local memory.
#[derive(Default)]
pub(in crate::emulator) struct Scratch {
    pub bytes: Vec<u8>,
    /// With checks on, the bits that hold nothing which was ever written.
    pub undefined: Vec<u8>,
    /// Where the undefined bits that were stored in a word came from, by its index.
    pub origins: FxHashMap<u32, Origin>,
}

impl Scratch {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.undefined.clear();
        self.origins.clear();
    }

    pub fn grow(&mut self, size: usize, checks: bool) {
        if size > self.bytes.len() {
            self.bytes.resize(size, 0);
            self.undefined.resize(if checks { size } else { 0 }, u8::MAX);
        }
    }
}

/// What the warps of a block have in common.
#[derive(Default)]
pub(in crate::emulator) struct Common {
    pub number: u64,
    pub shared: Scratch,
    /// The thread that holds the lock of each word of shared memory, by the word's index.
    pub locks: FxHashMap<u32, u32>,
    pub races: Option<Races>,
    pub steps: u64,
    /// How often its warps have looked at global memory for what other blocks write.
    pub polls: u32,
}

pub(super) struct Block {
    pub common: Common,
    warps: Vec<Warp>,
    barriers: Barriers,
    /// A read of shared memory that was never written, kept until it is clear that no other warp races to write it.
    early_read: Option<Box<Fault>>,
}

impl Block {
    pub fn new(device: &Device<'_>) -> Self {
        let warps = (0..device.launch.warps()).map(|number| Warp::new(device, number)).collect();
        let has_races = device.options.checks && device.image.shared > 0 && device.program.writes_shared;
        let races = has_races.then(|| Races::new(device.image.shared, device.program.splits_shared_words));
        Self { common: Common { races, ..Common::default() }, warps, barriers: Barriers::default(), early_read: None }
    }

    /// Makes it the block with this number, at its start.
    pub fn start(&mut self, device: &Device<'_>, number: u64) {
        let common = &mut self.common;
        (common.number, common.steps, common.polls) = (number, 0, 0);
        common.shared.clear();
        common.shared.grow(device.image.shared as usize, device.options.checks);
        common.locks.clear();
        common.races.iter_mut().for_each(Races::clear);
        (self.barriers, self.early_read) = (Barriers::default(), None);
        let index = index_of(number, device.launch.grid);
        self.warps.iter_mut().for_each(|warp| warp.start(device, index));
    }

    /// Gives a turn to each warp that can run, and says whether the block has ended.
    pub fn run_round(&mut self, device: &Device<'_>, host: &Host, counts: &mut [Counts]) -> Result<bool> {
        for number in 0..self.warps.len() {
            if self.warps[number].state != State::Ready {
                continue;
            }
            match self.run_warp(device, host, counts, number) {
                Ok(()) => {}
                Err(fault) if fault.cause == Cause::Race => return Err(fault),
                Err(fault) if fault.cause == Cause::EarlyRead => {
                    self.warps[number].state = State::Failed;
                    self.early_read.get_or_insert(fault);
                }
                Err(fault) => return Err(self.early_read.take().unwrap_or(fault)),
            }
        }
        if self.warps.iter().any(|warp| warp.state == State::Ready) {
            return Ok(false);
        }
        self.early_read.take().or_else(|| self.barriers.deadlock(&self.warps)).map_or(Ok(true), Err)
    }

    fn run_warp(&mut self, device: &Device<'_>, host: &Host, counts: &mut [Counts], number: usize) -> Result {
        let left = device.options.max_steps.saturating_sub(self.common.steps);
        let (block, warp) = (&mut self.common, &mut self.warps[number]);
        let mut core = Core { device, host, block, warp, counts, site: 0 };
        if left == 0 {
            return Err(core.out_of_steps());
        }
        let before = core.warp.steps;
        let pause = core.run(left.min(QUANTUM));
        self.common.steps += self.warps[number].steps - before;
        let races = self.common.races.as_mut();
        match pause? {
            Pause::Turn => Ok(()),
            Pause::Barrier(arrival) => self.barriers.arrive(arrival, number, &mut self.warps, races),
            Pause::Exit => {
                self.barriers.leave(number, &mut self.warps, races);
                Ok(())
            }
        }
    }
}
