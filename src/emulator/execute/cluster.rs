//! A cluster of blocks: their shared memory, and their warps, which take turns.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::barrier::Barriers;
use super::services::Host;
use super::tensor_memory::TensorMemory;
use super::warp::{Core, Pause, State, Warp};
use super::{Device, deadlock};
use crate::diagnostic::Code;
use crate::emulator::checks::{Origin, Races, VerifiedPaths};
use crate::emulator::fault::{Fault, Result};
use crate::emulator::watch::Counts;

/// The instructions that a warp executes before the next has its turn.
const QUANTUM: u64 = 2048;

/// The idle rounds between two looks at whether a cluster is going round in a circle. A loop of any period up to 16 is
/// in the same place at each look, and threads that yield have given up on convergence long before the first.
const IDLE_ROUNDS: u32 = 5040;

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

    /// Stores bytes that are known to be defined.
    pub fn write(&mut self, offset: u32, bytes: &[u8]) {
        let range = offset as usize..offset as usize + bytes.len();
        self.bytes[range.clone()].copy_from_slice(bytes);
        self.undefined.get_mut(range).unwrap_or_default().fill(0);
    }
}

/// What the warps of one block have in common, besides shared memory.
#[derive(Default)]
pub(in crate::emulator) struct Block {
    /// How many of its warps have exited.
    pub exited: u32,
    /// The registers that its warps have given back, counted for one thread of each.
    pub spare_registers: u32,
    pub tensor_memory: TensorMemory,
}

/// What the warps of a cluster have in common.
#[derive(Default)]
pub(in crate::emulator) struct ClusterState {
    pub number: u64,
    /// By rank.
    pub blocks: Vec<Block>,
    /// The shared memory of its blocks, one after another.
    pub shared: Scratch,
    /// The thread that holds the lock of each word of shared memory, by the word's index.
    pub locks: FxHashMap<u32, u32>,
    pub races: Option<Races>,
    /// By site. They hold for every cluster.
    pub verified_paths: Vec<VerifiedPaths>,
    pub steps: u64,
    /// How often its warps have looked at global memory for what other clusters write.
    pub global_polls: u32,
}

pub(super) struct Cluster {
    pub state: ClusterState,
    warps: Vec<Warp>,
    barriers: Barriers,
    /// A read of shared memory that was never written, kept until it is clear that no other warp races to write it.
    early_read: Option<Box<Fault>>,
    /// How many rounds in a row every warp has only polled, and a hash of the cluster at the last look in that time.
    idle_rounds: u32,
    idle_hash: Option<u64>,
}

impl Cluster {
    pub fn new(device: &Device<'_>) -> Self {
        let (launch, image) = (device.launch, device.image);
        let warps: Vec<_> = (0..launch.cluster_size() * launch.warps()).map(|id| Warp::new(device, id)).collect();
        let has_races = device.options.checks && image.shared > 0 && device.kernel.writes_shared;
        let races = has_races.then(|| Races::new(launch.cluster_size() * image.shared_stride(), warps.len()));
        let verified_paths = vec![VerifiedPaths::default(); device.timed.len()];
        let state = ClusterState { races, verified_paths, ..ClusterState::default() };
        Self { state, warps, barriers: Barriers::default(), early_read: None, idle_rounds: 0, idle_hash: None }
    }

    /// Makes it the cluster with this number, at its start.
    pub fn start(&mut self, device: &Device<'_>, number: u64) {
        let (state, blocks, stride) = (&mut self.state, device.launch.cluster_size(), device.image.shared_stride());
        (state.number, state.steps, state.global_polls) = (number, 0, 0);
        state.blocks = (0..blocks).map(|_| Block::default()).collect();
        state.shared.clear();
        state.shared.grow((blocks * stride) as usize, device.options.checks);
        for rank in 0..blocks {
            let (offset, bytes) = &device.image.initial_shared[rank as usize % 2];
            state.shared.write(rank * stride + offset, bytes);
            let scratch = &device.image.group_scratch;
            state.shared.write(rank * stride + scratch.start, &vec![0; scratch.len()]);
        }
        state.locks.clear();
        state.races.iter_mut().for_each(Races::clear);
        self.barriers.clear(device.launch);
        (self.early_read, self.idle_rounds, self.idle_hash) = (None, 0, None);
        self.warps.iter_mut().for_each(|warp| warp.start(device, number));
    }

    /// Gives a turn to each warp that can run. Returns `true` if the cluster has ended.
    pub fn run_round(&mut self, device: &Device<'_>, host: &Host, counts: &mut [Counts]) -> Result<bool> {
        let (global_polls, mut is_idle) = (self.state.global_polls, true);
        for id in 0..self.warps.len() {
            if self.warps[id].state != State::Ready {
                continue;
            }
            match self.run_warp(device, host, counts, id) {
                Ok(pause) => is_idle &= pause == Pause::Poll,
                Err(fault) if fault.code == Code::Race => return Err(fault),
                Err(fault) if fault.is_early_read => {
                    self.warps[id].state = State::Failed;
                    self.early_read.get_or_insert(fault);
                }
                Err(fault) => return Err(self.early_read.take().unwrap_or(fault)),
            }
        }
        let is_circling = self.is_circling(is_idle && self.state.global_polls == global_polls);
        if !is_circling && self.warps.iter().any(|warp| warp.state == State::Ready) {
            return Ok(false);
        }
        let deadlock = || deadlock::of_warps(device, &self.state, &self.warps, &self.barriers);
        let leak = || {
            (0..)
                .zip(&self.state.blocks)
                .find_map(|(rank, block)| block.tensor_memory.leak(rank * 32 * device.launch.warps()))
        };
        self.early_read.take().or_else(deadlock).or_else(leak).map_or(Ok(true), Err)
    }

    /// Whether warps that only poll have come back to the very state that they were in, and so always will.
    fn is_circling(&mut self, is_idle: bool) -> bool {
        if !is_idle {
            (self.idle_rounds, self.idle_hash) = (0, None);
            return false;
        }
        self.idle_rounds += 1;
        if !self.idle_rounds.is_multiple_of(IDLE_ROUNDS) {
            return false;
        }
        let mut hasher = FxHasher::default();
        self.state.shared.bytes.hash(&mut hasher);
        self.warps.iter().for_each(|warp| (&warp.registers, &warp.convergence, &warp.local.bytes).hash(&mut hasher));
        self.idle_hash.replace(hasher.finish()) == Some(hasher.finish())
    }

    fn run_warp(&mut self, device: &Device<'_>, host: &Host, counts: &mut [Counts], id: usize) -> Result<Pause> {
        let blocks = self.state.blocks.len() as u64;
        let left = device.options.max_steps.saturating_mul(blocks).saturating_sub(self.state.steps);
        let (cluster, warp) = (&mut self.state, &mut self.warps[id]);
        let mut core = Core { device, host, cluster, warp, counts, site: 0, pause: None };
        if left == 0 {
            return Err(core.out_of_steps());
        }
        let before = core.warp.steps;
        let pause = core.run(left.min(QUANTUM));
        self.state.steps += self.warps[id].steps - before;
        let pause = pause?;
        if pause != Pause::Poll {
            self.warps[id].polled = None;
        }
        match pause {
            Pause::Turn | Pause::Poll => {}
            Pause::Barrier => self.barriers.arrive(id, &mut self.warps, &mut self.state)?,
            Pause::Exit => self.barriers.exit(id, &mut self.warps, &mut self.state),
        }
        Ok(pause)
    }
}
