//! Loads, stores, atomics and locks.

use super::region::{Place, Served};
use super::warp::Core;
use crate::emulator::checks::{Touch, Use};
use crate::emulator::fault::Result;
use crate::emulator::lanes::{Mask, Register, WARP, join, members, split};
use crate::emulator::memory::{gather, scatter};
use crate::emulator::program::{Atomic, Space, Transfer};

impl Core<'_> {
    #[inline]
    pub(super) fn load(&mut self, transfer: &Transfer, mask: Mask) -> Result {
        if transfer.polls && transfer.address.space == Space::Generic {
            self.block.polls += 1;
            std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        }
        self.device.vectors.run(
            #[inline(always)]
            |core: &mut Self, (transfer, mask): (&Transfer, Mask)| {
                let touch = if transfer.polls { Touch::AtomicRead } else { Touch::Read };
                core.for_each_region(
                    transfer,
                    mask,
                    "load",
                    #[inline(always)]
                    |core, served| core.read(transfer, served, touch),
                )
            },
            self,
            (transfer, mask),
        )
    }

    #[inline(always)]
    fn read(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let (mut rows, Transfer { size, is_signed, .. }) = ([[0; WARP]; 4], *transfer);
        self.count_access(served, size);
        self.check_load(transfer, served, touch)?;
        let bytes = match served.place {
            Place::Global(allocation) => {
                gather(&allocation.words[..], &served.offsets, size, is_signed, &mut rows);
                None
            }
            Place::Shared => Some(&self.block.shared.bytes[..]),
            Place::Local => Some(&self.warp.local.bytes[..]),
            Place::Constant(bank) => Some(self.device.image.bank(bank)),
        };
        if let Some(bytes) = bytes {
            gather(bytes, &served.offsets, size, is_signed, &mut rows);
        }
        for (&register, row) in transfer.registers().iter().zip(&rows) {
            self.warp.registers.set(register, row, served.lanes);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store(&mut self, transfer: &Transfer, mask: Mask) -> Result {
        self.device.vectors.run(
            #[inline(always)]
            |core: &mut Self, (transfer, mask): (&Transfer, Mask)| {
                core.for_each_region(
                    transfer,
                    mask,
                    "store",
                    #[inline(always)]
                    |core, served| core.write(transfer, served, Touch::Write),
                )
            },
            self,
            (transfer, mask),
        )
    }

    #[inline(always)]
    fn write(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        self.count_access(served, transfer.size);
        self.check_store(transfer, served, touch)?;
        let rows = transfer.data.map(|register| &self.warp.registers[register]);
        let bytes = match served.place {
            Place::Global(allocation) => {
                scatter(&mut &allocation.words[..], &served.offsets, transfer.size, served.lanes, rows);
                return Ok(());
            }
            Place::Shared => &mut self.block.shared.bytes,
            // No store names a constant bank.
            Place::Local | Place::Constant(_) => &mut self.warp.local.bytes,
        };
        scatter(&mut bytes[..], &served.offsets, transfer.size, served.lanes, rows);
        Ok(())
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic, mask: Mask) -> Result {
        let Atomic { transfer, b, c, element, update } = atomic;
        self.require(&[b[0], b[1], c[0], c[1]], mask, Use::Stored)?;
        self.block.polls += u32::from(transfer.polls);
        self.for_each_region(transfer, mask, "atomic access", |core, served| {
            let Place::Global(allocation) = served.place else {
                let fault = core.fault(
                    served.lanes,
                    "`ATOM` and `RED` work only on global memory, and this address is in a window",
                );
                return Err(fault.help("shared memory has `LDSLK` and a store that unlocks"));
            };
            core.count_access(served, transfer.size);
            let (registers, mut rows) = (&core.warp.registers, [[0; WARP]; 2]);
            for lane in members(served.lanes) {
                let [b, c] = [b, c].map(|[low, high]| join(registers.get(*low, lane), registers.get(*high, lane)));
                let old = allocation.update(served.offsets[lane], transfer.size, |old| update(*element, old, b, c));
                [rows[0][lane], rows[1][lane]] = split(old);
            }
            for (&register, row) in transfer.registers().iter().zip(&rows) {
                core.warp.set(register, row, served.lanes);
            }
            Ok(())
        })
    }

    /// Calls `serve` with the lanes' offsets in shared memory, the only one that has locks.
    fn for_locks(
        &mut self,
        transfer: &Transfer,
        mask: Mask,
        mut serve: impl FnMut(&mut Self, &Served<'_>) -> Result,
    ) -> Result {
        self.for_each_region(transfer, mask, "locked access", |core, served| match served.place {
            Place::Shared => serve(core, served),
            _ => Err(core.fault(served.lanes, "only shared memory has locks, and this address is outside it")),
        })
    }

    /// Of the lanes that ask for one lock, the lowest gets it.
    pub(super) fn lock(&mut self, transfer: &Transfer, output: Register, mask: Mask) -> Result {
        self.for_locks(transfer, mask, |core, served| {
            let mut has_lock = [0; WARP];
            for lane in members(served.lanes) {
                let thread = core.thread(lane);
                let owner = *core.block.locks.entry(served.offsets[lane] / 4).or_insert(thread);
                has_lock[lane] = (owner == thread).into();
            }
            core.warp.set(output, &has_lock, served.lanes);
            core.read(transfer, served, Touch::Lock)
        })
    }

    pub(super) fn unlock(&mut self, transfer: &Transfer, output: Option<Register>, mask: Mask) -> Result {
        self.for_locks(transfer, mask, |core, served| {
            let (mut stores, mut lanes) = ([0; WARP], 0);
            for lane in members(served.lanes) {
                let word = served.offsets[lane] / 4;
                if output.is_none() || core.block.locks.get(&word) == Some(&core.thread(lane)) {
                    core.block.locks.remove(&word);
                    (stores[lane], lanes) = (1, lanes | 1 << lane);
                }
            }
            core.warp.set(output.unwrap_or(Register::DISCARD), &stores, served.lanes);
            core.write(transfer, &Served { lanes, ..*served }, Touch::Unlock)
        })
    }
}
