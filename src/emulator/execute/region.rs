//! Finds the memory behind each lane's address, and refuses what lies outside it.

use super::warp::Core;
use crate::emulator::fault::{Fault, Result, bytes};
use crate::emulator::lanes::{BIT, Lanes, Mask, WARP, first};
use crate::emulator::load::{LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP, WINDOW_SIZE};
use crate::emulator::memory::Allocation;
use crate::emulator::program::{Space, Transfer};

/// A warp's local memory is interleaved in pieces of this many bytes, so that it grows with the deepest thread.
const PIECE: u32 = 16;

#[derive(Clone, Copy)]
pub(in crate::emulator) enum Place<'a> {
    Global(&'a Allocation),
    Shared,
    Local,
    Constant(u32),
}

/// Addresses that can all be accessed.
#[derive(Clone, Copy)]
struct Region<'a> {
    place: Place<'a>,
    start: u64,
    size: u32,
}

/// The lanes of an access that one memory serves. Every offset is valid, those of the other lanes too.
pub(in crate::emulator) struct Served<'a> {
    pub place: Place<'a>,
    pub lanes: Mask,
    pub offsets: Lanes,
}

/// The space that an address is in, and where that starts.
#[inline(always)]
fn window(space: Space, address: u64) -> (Space, u64) {
    match (space, address & !(WINDOW_SIZE - 1)) {
        (Space::Generic, SHARED_WINDOW) => (Space::Shared, SHARED_WINDOW),
        (Space::Generic, LOCAL_WINDOW) => (Space::Local, LOCAL_WINDOW),
        _ => (space, 0),
    }
}

impl<'a> Core<'a> {
    fn stack_size(&self) -> u32 {
        self.device.image.stack_size(self.device.launch, self.device.program.has_calls)
    }

    /// The only region that can hold an address.
    #[inline(always)]
    fn region(&self, space: Space, address: u64) -> Region<'a> {
        let (image, (space, start)) = (self.device.image, window(space, address));
        match space {
            Space::Generic => match image.memory.find(address) {
                Some(found) => Region { place: Place::Global(found), start: found.address, size: found.size },
                None => Region { place: Place::Shared, start, size: 0 },
            },
            Space::Shared => Region { place: Place::Shared, start, size: image.shared },
            Space::Local if address - start < u64::from(STACK_TOP / 2) => {
                Region { place: Place::Local, start, size: image.local }
            }
            Space::Local => {
                let size = self.stack_size();
                Region { place: Place::Local, start: start + u64::from(STACK_TOP - size), size }
            }
            Space::Constant(bank) => {
                Region { place: Place::Constant(bank), start, size: image.bank(bank).len() as u32 }
            }
        }
    }

    /// Serves the lowest of some lanes, and all others whose addresses are in the same memory. It serves none if the
    /// lowest one's address is not valid.
    #[inline(always)]
    pub(super) fn locate(&mut self, transfer: &Transfer, mask: Mask) -> Served<'a> {
        let (address, registers) = (transfer.address, &*self.warp.registers);
        let region = self.region(address.space, address.of(registers, first(mask)));
        let (end, misaligned) = (u64::from(region.size.saturating_sub(transfer.size - 1)), transfer.size - 1);
        let (mut offsets, mut lanes) = ([0; WARP], 0);
        for lane in 0..WARP {
            let offset = address.of(registers, lane).wrapping_sub(region.start);
            let is_valid = u32::from((offset < end) & (offset as u32 & misaligned == 0)).wrapping_neg();
            offsets[lane] = offset as u32 & is_valid;
            lanes |= BIT[lane] & is_valid;
        }
        let lanes = if lanes & mask & mask.wrapping_neg() == 0 { 0 } else { lanes & mask };
        if let (Place::Local, 1..) = (region.place, lanes) {
            self.interleave(&mut offsets, region.start as u32 % WINDOW_SIZE as u32, lanes);
        }
        Served { place: region.place, lanes, offsets }
    }

    /// Turns offsets from a local address into offsets in the warp's local memory, which grows to hold them.
    #[inline(always)]
    fn interleave(&mut self, offsets: &mut Lanes, start: u32, lanes: Mask) {
        let (below_stack, mut last) = (self.device.image.local.div_ceil(PIECE), 0);
        for lane in 0..WARP {
            let address = start + offsets[lane];
            let piece = if start == 0 { address / PIECE } else { below_stack + (STACK_TOP - 1 - address) / PIECE };
            let piece = if lanes & BIT[lane] != 0 { piece } else { 0 };
            offsets[lane] = (piece * WARP as u32 + lane as u32) * PIECE + address % PIECE;
            last = last.max(piece);
        }
        self.warp.local.grow(((last + 1) * PIECE) as usize * WARP, self.device.options.checks);
    }

    /// Calls `serve` for each memory that some lanes' addresses are in.
    #[inline(always)]
    pub(super) fn for_each_region(
        &mut self,
        transfer: &Transfer,
        mut mask: Mask,
        verb: &str,
        mut serve: impl FnMut(&mut Self, &Served<'a>) -> Result,
    ) -> Result {
        while mask != 0 {
            let served = self.locate(transfer, mask);
            if served.lanes == 0 {
                mask &= !self.miss(transfer, mask, verb)?;
                continue;
            }
            serve(self, &served)?;
            mask &= !served.lanes;
        }
        Ok(())
    }

    /// Reports the address of the lowest lane. A compiler may load from past a constant bank's end, which does not
    /// fault, so that only gives a value which must not be used. It gives the lanes that have been dealt with.
    #[cold]
    fn miss(&mut self, transfer: &Transfer, mask: Mask, verb: &str) -> Result<Mask> {
        let (lane, size) = (first(mask), u64::from(transfer.size));
        let address = transfer.address.of(&self.warp.registers, lane);
        let (space, start) = window(transfer.address.space, address);
        let place = match space {
            Space::Generic => format!("address {address:#x}"),
            Space::Shared => format!("shared address {:#x}", address - start),
            Space::Local => format!("local address {:#x}", address - start),
            Space::Constant(bank) => format!("c[{bank:#x}][{address:#x}]"),
        };
        let fault = |kind: &str| self.fault(mask, format!("{kind} {verb} of {} at {place}", bytes(size)));
        if !address.is_multiple_of(size) {
            return Err(fault("misaligned").note(format!("the address must be a multiple of {size}")));
        }
        let (fault, image) = (fault("out-of-bounds"), self.device.image);
        Err(match space {
            Space::Generic => self.explain_global_miss(fault, transfer, address),
            Space::Shared => fault
                .note(format!("the block has {} of shared memory", bytes(image.shared.into())))
                .help("`!Shared` declares static shared memory, and `--shared` adds dynamic"),
            Space::Local => fault.note(format!(
                "a thread has {} of local memory from 0, and a stack of {} bytes below {STACK_TOP:#x}",
                bytes(image.local.into()),
                self.stack_size()
            )),
            Space::Constant(bank) => {
                for &register in transfer.registers() {
                    self.warp.registers[register][lane] = 0;
                    self.taint_from_constant(register, lane, bank, address as u32);
                }
                return Ok(1 << lane);
            }
        })
    }

    fn explain_global_miss(&self, fault: Box<Fault>, transfer: &Transfer, address: u64) -> Box<Fault> {
        const NEAR: u64 = 1 << 32;
        let image = self.device.image;
        if image.pointer_size() == 8 && transfer.address.bits != u64::MAX {
            return fault.help("the kernel has 64-bit addresses, which need `.E` and a pair of registers");
        }
        let near =
            image.memory.nearest(address).filter(|near| near.address.abs_diff(address) < NEAR.min(near.address / 2));
        let Some(Allocation { name, size, address: start, .. }) = near else {
            return fault.note("no buffer is near it");
        };
        let offset = address.wrapping_sub(*start) as i64;
        fault.note(format!("that is at offset {offset} of {name}, whose size is {}", bytes((*size).into())))
    }
}
