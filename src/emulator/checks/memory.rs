//! Follows undefined bits through loads and stores.

use super::{Origin, Touch, Unwritten, Use};
use crate::emulator::execute::{Backing, Core, Served};
use crate::emulator::fault::Result;
use crate::emulator::lanes::{Lanes, Mask, Register, WARP, lanes_where, members};
use crate::emulator::memory::{gather, scatter};
use crate::emulator::program::Transfer;

/// Whether undefined bits are whole bytes after a defined one, as the padding in a structure is.
fn is_padding(bits: u32) -> bool {
    bits & 0xff == 0 && bits.to_le_bytes().iter().all(|&byte| byte == 0 || byte == u8::MAX)
}

impl Core<'_> {
    /// Marks a register as wholly undefined in some lanes.
    pub fn taint(&mut self, register: Register, lanes: Mask, origin: Origin) {
        if let Some(shadow) = &mut self.warp.shadow {
            members(lanes).for_each(|lane| shadow.taint(register, lane, register.bits(), origin));
        }
    }

    pub fn taint_from_constant(&mut self, register: Register, lane: usize, bank: u32, offset: u32) {
        let origin =
            Origin { site: self.site, thread: self.warp.thread(lane), what: Unwritten::Constant(bank as u8, offset) };
        self.taint(register, 1 << lane, origin);
    }

    #[inline(always)]
    pub fn check_load(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let Some(shadow) = &mut self.warp.shadow else { return Ok(()) };
        transfer.registers().iter().for_each(|&register| shadow.define(register, served.lanes));
        let memory = match served.backing {
            Backing::Constant(0) => {
                self.taint_unknown_constants(transfer, served);
                return Ok(());
            }
            Backing::Global(_) | Backing::Constant(_) => return Ok(()),
            Backing::Shared => {
                self.note_shared_read(transfer, served, touch)?;
                &self.cluster.shared
            }
            Backing::Local => &self.warp.local,
        };
        let mut rows = [[0; WARP]; 4];
        gather(&memory.undefined[..], &served.offsets, transfer.size, transfer.is_signed, &mut rows);
        let [a, b, c, d] = &rows;
        if lanes_where(|lane| a[lane] | b[lane] | c[lane] | d[lane] != 0) & served.lanes == 0 {
            return Ok(());
        }
        self.load_undefined(transfer, served, &rows)
    }

    /// An index can lead to a word of the driver's that the emulator does not know.
    #[inline(never)]
    fn taint_unknown_constants(&mut self, transfer: &Transfer, served: &Served<'_>) {
        let image = self.device.image;
        for (word, &register) in (0..).zip(transfer.registers()) {
            let offset = |lane: usize| served.offsets[lane] + 4 * word;
            for lane in members(served.lanes).filter(|&lane| image.is_unknown_constant(0, offset(lane))) {
                let what = Unwritten::DriverConstant(offset(lane));
                self.taint(register, 1 << lane, Origin { site: self.site, thread: self.warp.thread(lane), what });
            }
        }
    }

    #[inline(never)]
    fn load_undefined(&mut self, transfer: &Transfer, served: &Served<'_>, rows: &[Lanes; 4]) -> Result {
        let is_shared = matches!(served.backing, Backing::Shared);
        for (word, (&register, row)) in (0..).zip(transfer.registers().iter().zip(rows)) {
            for lane in members(served.lanes).filter(|&lane| row[lane] != 0) {
                let (offset, memory) =
                    (served.offsets[lane] + 4 * word, if is_shared { &self.cluster.shared } else { &self.warp.local });
                let what = if is_shared {
                    Unwritten::Shared(offset % self.device.image.shared_stride())
                } else {
                    Unwritten::Local
                };
                let own = Origin { site: self.site, thread: self.warp.thread(lane), what };
                let origin = memory.origins.get(&(offset / 4)).copied().unwrap_or(own);
                if is_shared && !self.device.kernel.writes_shared {
                    return Err(origin.fault());
                }
                self.warp.shadow.iter_mut().for_each(|shadow| shadow.taint(register, lane, row[lane], origin));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check_store(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let Some(shadow) = &self.warp.shadow else { return Ok(()) };
        let is_tainted = transfer.registers().iter().any(|&register| shadow.lanes(register) & served.lanes != 0);
        let mut rows = [[0; WARP]; 4];
        if is_tainted {
            self.store_undefined(transfer, served, &mut rows)?;
        }
        let memory = match served.backing {
            Backing::Global(_) | Backing::Constant(_) => return Ok(()),
            Backing::Shared => {
                self.note_shared_write(transfer, served, touch)?;
                &mut self.cluster.shared
            }
            Backing::Local => &mut self.warp.local,
        };
        scatter(&mut memory.undefined[..], &served.offsets, transfer.size, served.lanes, rows.each_ref());
        Ok(())
    }

    /// Fills `rows` with the undefined bits that a store writes.
    #[inline(never)]
    fn store_undefined(&mut self, transfer: &Transfer, served: &Served<'_>, rows: &mut [Lanes; 4]) -> Result {
        let (site, warp, stored) = (self.site, &mut *self.warp, u32::MAX >> (32 - 8 * transfer.size.min(4)));
        let Some(shadow) = &warp.shadow else { return Ok(()) };
        for (word, (&register, row)) in (0..).zip(transfer.registers().iter().zip(rows)) {
            let is_never_written = transfer.size <= 4 && !self.device.kernel.written.contains(&register);
            for lane in members(served.lanes) {
                row[lane] = shadow.bits(register, lane) & stored;
                let origin = shadow.origin(register, lane, site, warp.id);
                let memory = match served.backing {
                    _ if row[lane] == 0 => continue,
                    Backing::Local => &mut warp.local,
                    Backing::Shared if !is_never_written => &mut self.cluster.shared,
                    _ if is_padding(row[lane]) => continue,
                    _ => return Err(origin.fault_at(site, Use::Stored)),
                };
                memory.origins.insert(served.offsets[lane] / 4 + word, origin);
            }
        }
        Ok(())
    }
}
