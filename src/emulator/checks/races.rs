//! Finds accesses to shared memory by two warps, one of them a write, that no barrier or lock puts in order.
//!
//! Each warp has a vector clock. A warp's own threads run in lockstep, so they race only within one store.

use rustc_hash::FxHashMap;

use crate::emulator::execute::{BARRIERS, Scratch, Served};
use crate::emulator::lanes::{Lanes, Mask, WARP, members};

/// For each warp, the last of its times that is known to have passed.
type Clock = [u32; WARP];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::emulator) enum Touch {
    #[default]
    Read,
    /// A read that expects other threads' atomic writes.
    AtomicRead,
    Lock,
    Write,
    Unlock,
    /// A store right after a fence, which tells whoever reads it that what came before is done.
    Publish,
}

impl Touch {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Unlock | Self::Publish)
    }

    #[inline(always)]
    fn may_overlap(self, other: Self) -> bool {
        let is_atomic = |touch| !matches!(touch, Self::Read | Self::Write);
        let is_poll = |read, write| read == Self::Read && write == Self::Publish;
        is_atomic(self) && is_atomic(other) || is_poll(self, other) || is_poll(other, self)
    }
}

/// An access. Its time is 0 if there has been none.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    time: u32,
    pub site: u32,
    pub thread: u16,
    pub touch: Touch,
}

impl Stamp {
    pub fn new(site: u32, warp: u32, touch: Touch) -> Self {
        Self { time: 0, site, thread: 32 * warp as u16, touch }
    }

    #[inline(always)]
    fn warp(self) -> usize {
        usize::from(self.thread) / WARP % WARP
    }

    #[inline(always)]
    fn is_before(self, clock: &Clock) -> bool {
        self.time <= clock[self.warp()]
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Stamp,
    /// The warps that have since stored the same value, and so may rely on it.
    rewritten_by: Mask,
    /// The latest read, and one by another warp that it does not follow.
    reads: [Stamp; 2],
}

impl Cell {
    #[inline(always)]
    fn note_read(&mut self, stamp: Stamp, clock: &Clock) {
        if !self.reads[0].is_before(clock) {
            self.reads[1] = self.reads[0];
        }
        self.reads[0] = stamp;
    }
}

pub(super) struct Conflict {
    pub lane: usize,
    pub address: u32,
    pub earlier: Stamp,
}

pub(in crate::emulator) struct Races {
    cells: Vec<Cell>,
    /// A cell is a word, or a byte if the program has smaller accesses. This is the logarithm of its size.
    shift: u32,
    clocks: Box<[Clock; WARP]>,
    /// What the warps that have arrived at each barrier knew, and after those, what the warps that have exited did.
    arrivals: Box<[Clock; BARRIERS + 1]>,
    /// What was known when each address was last unlocked or published.
    released: FxHashMap<u32, Clock>,
    fenced: Mask,
}

fn merge(clock: &mut Clock, other: &Clock) {
    clock.iter_mut().zip(other).for_each(|(time, &other)| *time = other.max(*time));
}

impl Races {
    pub fn new(bytes: u32, has_small_accesses: bool) -> Self {
        let shift = if has_small_accesses { 0 } else { 2 };
        let (clocks, arrivals) = (Box::new([[0; WARP]; WARP]), Box::new([[0; WARP]; BARRIERS + 1]));
        Self {
            cells: vec![Cell::default(); (bytes >> shift) as usize],
            shift,
            clocks,
            arrivals,
            released: FxHashMap::default(),
            fenced: 0,
        }
    }

    pub fn clear(&mut self) {
        self.cells.fill(Cell::default());
        *self.clocks = std::array::from_fn(|warp| std::array::from_fn(|other| (other == warp).into()));
        self.arrivals.fill([0; WARP]);
        self.released.clear();
        self.fenced = 0;
    }

    pub fn fence(&mut self, warp: u32) {
        self.fenced |= 1 << warp;
    }

    fn tick(&mut self, warp: usize) {
        self.clocks[warp][warp] = self.clocks[warp][warp].saturating_add(1);
        self.fenced &= !(1 << warp);
    }

    /// A warp arrives at a barrier or, with none, exits.
    pub fn arrive(&mut self, warp: usize, barrier: Option<usize>) {
        merge(&mut self.arrivals[barrier.unwrap_or(BARRIERS)], &self.clocks[warp]);
        self.tick(warp);
    }

    pub fn release(&mut self, barrier: usize, waiting: Mask, is_whole_block: bool) {
        let mut known = std::mem::take(&mut self.arrivals[barrier]);
        if is_whole_block {
            merge(&mut known, &self.arrivals[BARRIERS]);
        }
        members(waiting).for_each(|warp| merge(&mut self.clocks[warp], &known));
    }

    pub(super) fn read(&mut self, stamp: Stamp, served: &Served<'_>, size: u32) -> Result<(), Conflict> {
        let (warp, mut previous) = (stamp.warp(), u32::MAX);
        let clock = &mut self.clocks[warp];
        for lane in members(served.lanes) {
            let address = served.offsets[lane];
            if std::mem::replace(&mut previous, address) == address {
                continue;
            }
            let stamp = Stamp { time: clock[warp], thread: stamp.thread + lane as u16, ..stamp };
            for cell in &mut self.cells[(address >> self.shift) as usize..][..(size >> self.shift) as usize] {
                if !cell.write.is_before(clock) && cell.rewritten_by >> warp & 1 == 0 {
                    if !stamp.touch.may_overlap(cell.write.touch) {
                        return Err(Conflict { lane, address, earlier: cell.write });
                    }
                    self.released.get(&address).into_iter().for_each(|released| merge(clock, released));
                }
                cell.note_read(stamp, clock);
            }
        }
        Ok(())
    }

    /// Notes a store of `data` that is about to be made to `memory`.
    pub(super) fn write(
        &mut self,
        mut stamp: Stamp,
        served: &Served<'_>,
        size: u32,
        data: [&Lanes; 4],
        memory: &Scratch,
    ) -> Result<(), Conflict> {
        let warp = stamp.warp();
        if stamp.touch == Touch::Write && self.fenced >> warp & 1 != 0 {
            stamp.touch = Touch::Publish;
        }
        let (clock, unit) = (&self.clocks[warp], 1 << self.shift);
        let piece = |lane: usize, at: usize| (data[at / 4][lane] >> (8 * (at % 4))) & (u32::MAX >> (32 - 8 * unit));
        let held = |bytes: &[u8], at: usize| {
            bytes[at..][..unit].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
        };
        for lane in members(served.lanes) {
            let address = served.offsets[lane];
            let stamp = Stamp { time: clock[warp], thread: stamp.thread + lane as u16, ..stamp };
            for at in (0..size as usize).step_by(unit) {
                let place = address as usize + at;
                let cell = &mut self.cells[place >> self.shift];
                let conflict = |earlier| Err(Conflict { lane, address: place as u32, earlier });
                let rival = usize::from(cell.write.thread) % WARP;
                let is_rival = rival < lane && served.lanes >> rival & 1 != 0 && served.offsets[rival] == address;
                if is_rival
                    && cell.write.warp() == warp
                    && cell.write.site == stamp.site
                    && piece(rival, at) != piece(lane, at)
                {
                    return conflict(cell.write);
                }
                // A store that changes nothing is in order with all others, except those that do.
                if held(&memory.bytes, place) == piece(lane, at)
                    && held(&memory.undefined, place) == 0
                    && stamp.touch == Touch::Write
                {
                    cell.rewritten_by |= 1 << warp;
                    cell.note_read(stamp, clock);
                    continue;
                }
                let mut earlier = [cell.write, cell.reads[0], cell.reads[1]].into_iter();
                if let Some(earlier) =
                    earlier.find(|earlier| !earlier.is_before(clock) && !stamp.touch.may_overlap(earlier.touch))
                {
                    return conflict(earlier);
                }
                (cell.write, cell.rewritten_by) = (stamp, 0);
            }
            if stamp.touch != Touch::Write {
                merge(self.released.entry(address).or_default(), clock);
            }
        }
        if stamp.touch != Touch::Write {
            self.tick(warp);
        }
        Ok(())
    }
}
