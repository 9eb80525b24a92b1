//! Global memory, and moves between any memory and a warp's lanes.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::lanes::{Lanes, Mask, WARP, join, members, split};
use crate::{Diagnostic, Machine};

/// The most global memory that a launch may have: more than any card of these targets.
const MAX_TOTAL: u64 = 16 << 30;

/// The number that up to 8 bytes hold.
#[inline(always)]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Bytes that can be read in naturally aligned pieces of `N`, which is 1, 2, 4 or 8.
pub(super) trait Read {
    fn read<const N: usize>(&self, offset: u32) -> u64;
}

pub(super) trait Write {
    fn write<const N: usize>(&mut self, offset: u32, value: u64);
}

impl Read for [u8] {
    #[inline(always)]
    fn read<const N: usize>(&self, offset: u32) -> u64 {
        let mut bytes = [0; 8];
        bytes[..N].copy_from_slice(&self.as_chunks::<N>().0[offset as usize / N]);
        u64::from_le_bytes(bytes)
    }
}

impl Write for [u8] {
    #[inline(always)]
    fn write<const N: usize>(&mut self, offset: u32, value: u64) {
        self.as_chunks_mut::<N>().0[offset as usize / N].copy_from_slice(&value.to_le_bytes()[..N]);
    }
}

/// Reads `size` bytes at each lane's offset, into as many rows as that takes.
#[inline(always)]
pub(super) fn gather(
    memory: &(impl Read + ?Sized),
    offsets: &Lanes,
    size: u32,
    is_signed: bool,
    rows: &mut [Lanes; 4],
) {
    #[inline(always)]
    fn small<const N: usize>(memory: &(impl Read + ?Sized), offsets: &Lanes, is_signed: bool, row: &mut Lanes) {
        for lane in 0..WARP {
            row[lane] = memory.read::<N>(offsets[lane]) as u32;
        }
        if N < 4 && is_signed {
            let unused = 32 - 8 * N;
            row.iter_mut().for_each(|value| *value = ((*value << unused) as i32 >> unused) as u32);
        }
    }
    match size {
        1 => small::<1>(memory, offsets, is_signed, &mut rows[0]),
        2 => small::<2>(memory, offsets, is_signed, &mut rows[0]),
        4 => small::<4>(memory, offsets, false, &mut rows[0]),
        _ => {
            for (pair, [low, high]) in (0..size / 8).zip(rows.as_chunks_mut().0) {
                let mut values = [0; WARP];
                for lane in 0..WARP {
                    values[lane] = memory.read::<8>(offsets[lane] + 8 * pair);
                }
                for lane in 0..WARP {
                    [low[lane], high[lane]] = split(values[lane]);
                }
            }
        }
    }
}

/// Writes `size` bytes at the offset of each lane of a mask. Of lanes with one offset, the highest wins.
#[inline(always)]
pub(super) fn scatter(memory: &mut (impl Write + ?Sized), offsets: &Lanes, size: u32, mask: Mask, rows: [&Lanes; 4]) {
    let [a, b, c, d] = rows;
    match size {
        1 => members(mask).for_each(|lane| memory.write::<1>(offsets[lane], a[lane].into())),
        2 => members(mask).for_each(|lane| memory.write::<2>(offsets[lane], a[lane].into())),
        4 => members(mask).for_each(|lane| memory.write::<4>(offsets[lane], a[lane].into())),
        _ => members(mask).for_each(|lane| {
            memory.write::<8>(offsets[lane], join(a[lane], b[lane]));
            if size == 16 {
                memory.write::<8>(offsets[lane] + 8, join(c[lane], d[lane]));
            }
        }),
    }
}

/// A buffer in global memory. Blocks on several threads share it, so every access is atomic.
pub(super) struct Allocation {
    /// What messages call it.
    pub name: String,
    pub address: u64,
    pub size: u32,
    pub words: Box<[AtomicU64]>,
}

/// The piece of type `T`, an atomic integer, that holds the byte at an offset.
#[inline(always)]
fn piece<T>(words: &[AtomicU64], offset: u32) -> &T {
    // SAFETY: atomic integers of up to 8 bytes have no invalid values, need no more alignment than the words have, and
    // are changed only through shared references. Pieces of two sizes meet at one byte from two threads only if the
    // kernel itself races, and the host's hardware then gives one of the values, as a GPU does.
    let pieces = unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len() * (8 / size_of::<T>())) };
    &pieces[offset as usize / size_of::<T>()]
}

impl Allocation {
    /// Replaces the 4 or 8 bytes at an offset by a function of them, atomically, and gives what they were.
    pub fn update(&self, offset: u32, size: u32, function: impl Fn(u64) -> u64) -> u64 {
        let old = if size == 8 {
            let update = |old| Some(function(u64::from_le(old)).to_le());
            piece::<AtomicU64>(&self.words, offset).fetch_update(SeqCst, SeqCst, update).map(u64::from_le)
        } else {
            let update = |old| Some((function(u32::from_le(old).into()) as u32).to_le());
            let old = piece::<AtomicU32>(&self.words, offset).fetch_update(SeqCst, SeqCst, update);
            old.map(|old| u32::from_le(old).into()).map_err(u64::from)
        };
        old.unwrap_or_else(|old| old)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the words hold at least `size` initialised bytes, any bytes are valid words, and `self` is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.size as usize) }
    }
}

impl Read for [AtomicU64] {
    #[inline(always)]
    fn read<const N: usize>(&self, offset: u32) -> u64 {
        match N {
            1 => piece::<AtomicU8>(self, offset).load(Relaxed).into(),
            2 => u16::from_le(piece::<AtomicU16>(self, offset).load(Relaxed)).into(),
            4 => u32::from_le(piece::<AtomicU32>(self, offset).load(Relaxed)).into(),
            _ => u64::from_le(piece::<AtomicU64>(self, offset).load(Relaxed)),
        }
    }
}

impl Write for &[AtomicU64] {
    #[inline(always)]
    fn write<const N: usize>(&mut self, offset: u32, value: u64) {
        match N {
            1 => piece::<AtomicU8>(self, offset).store(value as u8, Relaxed),
            2 => piece::<AtomicU16>(self, offset).store((value as u16).to_le(), Relaxed),
            4 => piece::<AtomicU32>(self, offset).store((value as u32).to_le(), Relaxed),
            _ => piece::<AtomicU64>(self, offset).store(value.to_le(), Relaxed),
        }
    }
}

/// All of global memory. Wide gaps lie between the buffers, so that an access which misses one hits no other.
pub(super) struct Memory {
    /// In the order of their addresses.
    allocations: Vec<Allocation>,
    machine: Machine,
    total: u64,
}

impl Memory {
    pub fn new(machine: Machine) -> Self {
        Self { allocations: Vec::new(), machine, total: 0 }
    }

    /// Adds a buffer of zeros, and gives its address and its bytes.
    pub fn allocate(&mut self, name: String, size: u64) -> Result<(u64, &mut [u8]), Diagnostic> {
        let refuse = |cause: &str| Diagnostic::error(format!("there is no room for {name}, of {size} bytes: {cause}"));
        let size = u32::try_from(size).map_err(|_| refuse("a buffer must be smaller than 4 GiB"))?;
        let address = match (self.machine, self.allocations.last()) {
            (Machine::Bits64, _) => (self.allocations.len() as u64 + 1) << 36 | 0x1000_0000,
            (Machine::Bits32, None) => 0x1000_0000,
            (Machine::Bits32, Some(last)) => {
                let (end, gap) =
                    (last.address + u64::from(last.size), if self.allocations.len() < 32 { 16 << 20 } else { 1 << 16 });
                (end + gap).next_multiple_of(gap)
            }
        };
        if self.machine == Machine::Bits32 && address + u64::from(size) > u32::MAX.into() {
            return Err(refuse("the kernel has 32-bit addresses"));
        }
        self.total += u64::from(size);
        if self.total > MAX_TOTAL {
            return Err(refuse("the emulator has 16 GiB in all"));
        }
        let (mut words, count) = (Vec::new(), size.div_ceil(8) as usize);
        words.try_reserve_exact(count).map_err(|_| refuse("the host is out of memory"))?;
        words.resize_with(count, AtomicU64::default);
        self.allocations.push(Allocation { name, address, size, words: words.into() });
        Ok((address, self.bytes_at(address)))
    }

    /// There are few buffers, and the host predicts the branches of a linear search.
    #[inline]
    fn place(&self, address: u64) -> usize {
        self.allocations.iter().rposition(|allocation| allocation.address <= address).unwrap_or(0)
    }

    /// The only buffer that can hold an address.
    #[inline]
    pub fn find(&self, address: u64) -> Option<&Allocation> {
        self.allocations.get(self.place(address))
    }

    /// The buffer that an address misses by the least.
    pub fn nearest(&self, address: u64) -> Option<&Allocation> {
        let distance = |near: &&Allocation| {
            near.address.abs_diff(address).min((near.address + u64::from(near.size)).abs_diff(address))
        };
        self.allocations.iter().skip(self.place(address)).take(2).min_by_key(distance)
    }

    /// The bytes from an address to the end of its buffer, while no kernel runs.
    pub fn bytes_at(&mut self, address: u64) -> &mut [u8] {
        let place = self.place(address);
        let rest = self.allocations.get_mut(place).and_then(|allocation| {
            let offset = usize::try_from(address.checked_sub(allocation.address)?).ok()?;
            allocation.bytes_mut().get_mut(offset..)
        });
        rest.unwrap_or_default()
    }
}
