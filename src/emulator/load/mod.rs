//! The driver's part: lays out a cubin and a launch's arguments in the device's memories.

mod bind;
mod driver;
mod link;
mod relocate;

use std::ops::Range;

pub(super) use bind::Results;
pub(crate) use driver::locations as driver_constants;
pub(super) use driver::{HEAP_SIZE, RANK_SHIFT, STACK_TOP, WINDOW_SIZE, Windows};
use rustc_hash::FxHashMap;

use super::argument::pointer_size;
use super::memory::{Memory, little_endian};
use super::{Argument, Launch, Texture};
use crate::diagnostic::Code;
use crate::{Cubin, Diagnostic, Kernel, Machine, Target};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

const BANKS: usize = 32;
const BANK_SIZE: usize = 0x1_0000;

/// A function's code, with its relocations applied.
pub(super) struct FunctionCode {
    /// Its index among the cubin's functions.
    pub function: usize,
    pub address: u32,
    pub bytes: Vec<u8>,
}

/// A texture that the cubin declares or the caller gives. Its handle is its index plus one.
pub(super) struct TextureUnit<'a> {
    pub name: String,
    pub texture: Option<Texture<'a>>,
}

/// The device as a launch finds it.
pub(super) struct Image<'a> {
    pub target: Target,
    machine: Machine,
    /// The kernel's comes first.
    pub code: Vec<FunctionCode>,
    banks: [Vec<u8>; BANKS],
    /// The words of bank 0, before the parameters, whose values the emulator does not know.
    unknown_constants: Vec<bool>,
    pub memory: Memory,
    pub windows: Windows,
    /// An offset in a block's reserved shared memory and the bytes there at its start, for even and for odd ranks.
    pub initial_shared: [(u32, Vec<u8>); 2],
    /// The shared memory that cooperative groups may use, which starts as zeros.
    pub group_scratch: Range<u32>,
    /// The address of what `malloc` hands out, if the code calls it.
    pub heap: Option<u64>,
    textures: Vec<TextureUnit<'a>>,
    /// The handle of the texture in each slot.
    slots: FxHashMap<u32, u32>,
    /// The functions that the cubin does not define, by the addresses that they have been given.
    externals: FxHashMap<u32, String>,
    /// In bytes: shared memory, static and dynamic; local memory from address 0; and the stack that the kernel
    /// declares.
    pub shared: u32,
    pub local: u32,
    stack: u32,
    /// The registers that a thread is launched with.
    pub registers: u32,
}

/// Gives the launch too, with the clusters that the kernel declares.
pub(super) fn load<'a>(
    cubin: &Cubin<'_>,
    kernel: &Kernel<'_>,
    launch: &Launch,
    arguments: &[Argument<'a>],
) -> Result<(Image<'a>, Launch, Results)> {
    let mut image = Image {
        initial_shared: driver::initial_shared(cubin),
        local: driver::local_size(kernel, cubin.target())?,
        stack: if kernel.stack == u32::MAX { kernel.frame } else { kernel.stack.max(kernel.frame) },
        registers: kernel.registers.next_multiple_of(cubin.target().chip().register_unit / 32),
        ..Image::empty(cubin.target(), cubin.machine())
    };
    let layout = link::link(cubin, kernel, &mut image)?;
    let launch = launch.checked(image.target, kernel, layout.shared)?;
    image.shared = layout.shared as u32 + launch.shared;
    driver::reserve_group_scratch(&mut image);
    let results = bind::bind(cubin, kernel, &layout, arguments, &mut image)?;
    driver::fill_constants(cubin, kernel, &launch, &mut image)?;
    Ok((image, launch, results))
}

/// The message for a read of a word that only the driver knows.
pub(super) fn unknown_constant(offset: u32) -> String {
    format!("the emulator does not know what the driver puts at c[0x0][{offset:#x}]")
}

impl<'a> Image<'a> {
    fn empty(target: Target, machine: Machine) -> Self {
        Self {
            target,
            machine,
            code: Vec::new(),
            banks: Default::default(),
            unknown_constants: Vec::new(),
            memory: Memory::new(machine),
            windows: Windows::of(target.family()),
            initial_shared: Default::default(),
            group_scratch: 0..0,
            heap: None,
            textures: Vec::new(),
            slots: FxHashMap::default(),
            externals: FxHashMap::default(),
            shared: 0,
            local: 0,
            stack: 0,
            registers: 0,
        }
    }

    /// A device with no code, on which every constant can be read.
    #[cfg(test)]
    pub fn blank(target: Target) -> Self {
        Self { banks: std::array::from_fn(|_| vec![0; BANK_SIZE + 8]), ..Self::empty(target, Machine::Bits64) }
    }

    pub fn pointer_size(&self) -> usize {
        pointer_size(self.machine)
    }

    /// The distance between the shared memories of a cluster's blocks, which keeps the alignment that swizzles need.
    #[inline(always)]
    pub fn shared_stride(&self) -> u32 {
        self.shared.next_multiple_of(1024)
    }

    pub fn bank(&self, bank: u32) -> &[u8] {
        self.banks.get(bank as usize).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn is_unknown_constant(&self, bank: u32, offset: u32) -> bool {
        bank == 0 && self.unknown_constants.get(offset as usize / 4) == Some(&true)
    }

    /// The 4 or 8 bytes of a constant operand, or why there are none.
    pub fn constant(&self, bank: u32, offset: u32, size: u32) -> std::result::Result<u64, (Code, String)> {
        let (name, bytes) = (format_args!("c[{bank:#x}][{offset:#x}]"), self.bank(bank));
        if !offset.is_multiple_of(4) {
            return Err((Code::BadAddress, format!("misaligned read of {name}")));
        }
        if self.is_unknown_constant(bank, offset) {
            return Err((Code::NotEmulated, unknown_constant(offset)));
        }
        let found = bytes.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        let missing =
            || (Code::BadAddress, format!("out-of-bounds read of {name}: the bank has {:#x} bytes", bytes.len()));
        found.map(little_endian).ok_or_else(missing)
    }

    /// Writes bytes into a constant bank, which grows to hold them in whole words.
    fn set_constant(&mut self, bank: u32, offset: u32, bytes: &[u8]) {
        let (bank, offset) = (&mut self.banks[bank as usize], offset as usize);
        bank.resize(bank.len().max(offset + bytes.len()).next_multiple_of(4), 0);
        bank[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn has_externals(&self) -> bool {
        !self.externals.is_empty()
    }

    /// The name of the function at an address, if the cubin does not define it.
    pub fn external(&self, address: u32) -> Option<&str> {
        self.externals.get(&address).map(String::as_str)
    }

    /// The handle of the texture in an instruction's slot. Where there are texture objects, a slot is a word of constant bank 0.
    pub fn handle_in(&self, slot: u32) -> Option<u32> {
        let in_bank = || self.constant(0, 4 * slot, 4).ok().filter(|_| self.target.chip().has_texture_objects);
        self.slots.get(&slot).copied().or_else(|| in_bank().map(|handle| handle as u32))
    }

    /// The bits of a handle above the lowest 20 name a sampler.
    pub fn texture(&self, handle: u32) -> Option<&TextureUnit<'a>> {
        self.textures.get((handle as usize & 0xf_ffff).checked_sub(1)?)
    }

    /// The handle of the texture with this name, which is added if it is new.
    fn handle_of(&mut self, name: &str) -> u32 {
        let found = self.textures.iter().position(|unit| unit.name == name);
        1 + found.unwrap_or_else(|| {
            self.textures.push(TextureUnit { name: name.into(), texture: None });
            self.textures.len() - 1
        }) as u32
    }
}
