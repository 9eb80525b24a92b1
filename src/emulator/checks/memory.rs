//! Follows undefined bits through loads and stores, and tells the race detector of each access to shared memory.

use super::races::{Conflict, Stamp, Touch};
use super::{Origin, Unwritten, Use};
use crate::emulator::execute::{Core, Place, Served};
use crate::emulator::fault::{Cause, Fault, Result, coordinates};
use crate::emulator::lanes::{Lanes, Register, WARP, lanes_where, members};
use crate::emulator::memory::{gather, scatter};
use crate::emulator::program::Transfer;

/// Whether undefined bits are whole bytes after a defined one, as the padding in a structure is.
fn is_padding(bits: u32) -> bool {
    bits & 0xff == 0 && bits.to_le_bytes().iter().all(|&byte| byte == 0 || byte == u8::MAX)
}

impl Core<'_> {
    pub fn taint_from_constant(&mut self, register: Register, lane: usize, bank: u32, offset: u32) {
        let origin =
            Origin { site: self.site, thread: self.thread(lane), what: Unwritten::Constant(bank as u8, offset) };
        self.warp.shadow.iter_mut().for_each(|shadow| shadow.taint(register, lane, u32::MAX, origin));
    }

    #[inline(always)]
    pub fn check_load(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let Some(shadow) = &mut self.warp.shadow else { return Ok(()) };
        transfer.registers().iter().for_each(|&register| shadow.define(register, served.lanes));
        let memory = match served.place {
            Place::Global(_) | Place::Constant(_) => return Ok(()),
            Place::Shared => {
                self.note_shared_read(transfer, served, touch)?;
                &self.block.shared
            }
            Place::Local => &self.warp.local,
        };
        let mut rows = [[0; WARP]; 4];
        gather(&memory.undefined[..], &served.offsets, transfer.size, transfer.is_signed, &mut rows);
        let [a, b, c, d] = &rows;
        if lanes_where(|lane| a[lane] | b[lane] | c[lane] | d[lane] != 0) & served.lanes == 0 {
            return Ok(());
        }
        self.load_undefined(transfer, served, &rows)
    }

    #[inline(never)]
    fn load_undefined(&mut self, transfer: &Transfer, served: &Served<'_>, rows: &[Lanes; 4]) -> Result {
        let is_shared = matches!(served.place, Place::Shared);
        for (word, (&register, row)) in (0..).zip(transfer.registers().iter().zip(rows)) {
            for lane in members(served.lanes).filter(|&lane| row[lane] != 0) {
                let (offset, memory) =
                    (served.offsets[lane] + 4 * word, if is_shared { &self.block.shared } else { &self.warp.local });
                let what = if is_shared { Unwritten::Shared(offset) } else { Unwritten::Local };
                let own = Origin { site: self.site, thread: self.thread(lane), what };
                let origin = memory.origins.get(&(offset / 4)).copied().unwrap_or(own);
                if is_shared && !self.device.program.writes_shared {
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
        let memory = match served.place {
            Place::Global(_) | Place::Constant(_) => return Ok(()),
            Place::Shared => {
                self.note_shared_write(transfer, served, touch)?;
                &mut self.block.shared
            }
            Place::Local => &mut self.warp.local,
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
            let is_orphan = transfer.size <= 4 && !self.device.program.written.contains(&register);
            for lane in members(served.lanes) {
                row[lane] = shadow.bits(register, lane) & stored;
                let origin = shadow.origin(register, lane, site, warp.number);
                let memory = match served.place {
                    _ if row[lane] == 0 => continue,
                    Place::Local => &mut warp.local,
                    Place::Shared if !is_orphan => &mut self.block.shared,
                    _ if is_padding(row[lane]) => continue,
                    _ => return Err(origin.fault_at(site, Use::Stored)),
                };
                memory.origins.insert(served.offsets[lane] / 4 + word, origin);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn note_shared_read(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let (site, warp) = (self.site, self.warp.number);
        let Some(races) = &mut self.block.races else { return Ok(()) };
        let conflict = races.read(Stamp::new(site, warp, touch), served, transfer.size);
        conflict.map_err(|conflict| self.race(conflict, touch))
    }

    #[inline(never)]
    fn note_shared_write(&mut self, transfer: &Transfer, served: &Served<'_>, touch: Touch) -> Result {
        let (site, warp) = (self.site, &*self.warp);
        let (Some(races), shared) = (&mut self.block.races, &self.block.shared) else { return Ok(()) };
        let data = transfer.data.map(|register| &warp.registers[register]);
        let conflict = races.write(Stamp::new(site, warp.number, touch), served, transfer.size, data, shared);
        conflict.map_err(|conflict| self.race(conflict, touch))
    }

    #[cold]
    fn race(&self, Conflict { lane, address, earlier }: Conflict, touch: Touch) -> Box<Fault> {
        let other = coordinates(earlier.thread.into(), self.device.launch.block);
        let fault = |message: String| self.fault(1 << lane, message).caused_by(Cause::Race);
        if u32::from(earlier.thread) / 32 == self.warp.number {
            return fault(format!(
                "shared-memory race: thread {other} stores another value at {address:#x} in the same instruction"
            ));
        }
        let (verb, earlier_verb) =
            (if touch.writes() { "write" } else { "read" }, if earlier.touch.writes() { "writes" } else { "reads" });
        let fault =
            fault(format!("shared-memory race: {verb} of address {address:#x}, which thread {other} {earlier_verb}"));
        fault
            .related(earlier.site, format!("thread {other} {earlier_verb} it here"))
            .help("no barrier orders the two: put a `BAR` between them")
    }
}
