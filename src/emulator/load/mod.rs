//! The driver's part: lays out a cubin and a launch's arguments in the device's memories.

mod bind;
mod driver;
mod link;

pub(super) use bind::Results;
pub(super) use driver::{HEAP_SIZE, LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP, WINDOW_SIZE};
use rustc_hash::FxHashMap;

use super::argument::pointer_size;
use super::memory::{Memory, little_endian};
use super::{Argument, Launch, Texture};
use crate::{Cubin, Diagnostic, Kernel, Machine, Target};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

const BANKS: usize = 32;

/// A function's code, with its relocations applied.
pub(super) struct Code {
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
    pub code: Vec<Code>,
    banks: [Vec<u8>; BANKS],
    pub memory: Memory,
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
}

pub(super) fn load<'a>(
    cubin: &Cubin<'_>,
    kernel: &Kernel<'_>,
    launch: &Launch,
    arguments: &[Argument<'a>],
) -> Result<(Image<'a>, Results)> {
    let mut image = Image {
        target: cubin.target(),
        machine: cubin.machine(),
        code: Vec::new(),
        banks: Default::default(),
        memory: Memory::new(cubin.machine()),
        heap: None,
        textures: Vec::new(),
        slots: FxHashMap::default(),
        externals: FxHashMap::default(),
        shared: 0,
        local: driver::local_size(kernel)?,
        stack: if kernel.stack == u32::MAX { kernel.frame } else { kernel.stack.max(kernel.frame) },
    };
    let layout = link::link(cubin, kernel, &mut image)?;
    launch.check(image.target, kernel, layout.shared)?;
    image.shared = layout.shared as u32 + launch.shared;
    let results = bind::bind(cubin, kernel, &layout, arguments, &mut image)?;
    driver::fill_constants(cubin, kernel, launch, &mut image)?;
    Ok((image, results))
}

impl<'a> Image<'a> {
    pub fn pointer_size(&self) -> usize {
        pointer_size(self.machine)
    }

    pub fn bank(&self, bank: u32) -> &[u8] {
        self.banks.get(bank as usize).map_or(&[], Vec::as_slice)
    }

    /// The 4 or 8 bytes of a constant operand, or why there are none.
    pub fn constant(&self, bank: u32, offset: u32, size: u32) -> std::result::Result<u64, String> {
        let (name, bytes) = (format_args!("c[{bank:#x}][{offset:#x}]"), self.bank(bank));
        if !offset.is_multiple_of(4) {
            return Err(format!("misaligned read of {name}"));
        }
        let found = bytes.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        let found =
            found.ok_or_else(|| format!("out-of-bounds read of {name}: the bank has {:#x} bytes", bytes.len()))?;
        Ok(little_endian(found))
    }

    /// Writes bytes into a constant bank, which grows to hold them in whole words.
    fn set_constant(&mut self, bank: u32, offset: u32, bytes: &[u8]) {
        let (bank, offset) = (&mut self.banks[bank as usize], offset as usize);
        bank.resize(bank.len().max(offset + bytes.len()).next_multiple_of(4), 0);
        bank[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn external(&self, address: u32) -> Option<&str> {
        self.externals.get(&address).map(String::as_str)
    }

    /// The handle of the texture in an instruction's slot. On `sm_30` a slot is a word of constant bank 0.
    pub fn handle_in(&self, slot: u32) -> Option<u32> {
        let in_bank = || self.constant(0, 4 * slot, 4).ok().filter(|_| self.target == Target::Sm30);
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
