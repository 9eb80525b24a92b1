//! The values that the driver chooses, and where in the constant banks NVIDIA's compiler looks for them.

use std::ops::Range;

use super::{Image, Result};
use crate::analysis::Address;
use crate::cubin::{attribute, reserved};
use crate::diagnostic::Code;
use crate::emulator::Launch;
use crate::emulator::lanes::split;
use crate::isa::Trait;
use crate::target::{Family, TargetSet};
use crate::{Cubin, Instruction, Kernel, Target, Word};

const TABLE: &str = include_str!("../../../tables/driver.txt");

/// The addresses of one block's shared memory, or of a thread's local memory.
pub(in crate::emulator) const WINDOW_SIZE: u64 = 1 << RANK_SHIFT;
/// Above these bits, a shared address has the rank of a block of the cluster.
pub(in crate::emulator) const RANK_SHIFT: u32 = 24;

/// The generic addresses that stand for shared and for local memory.
pub(in crate::emulator) struct Windows {
    pub shared: Range<u64>,
    pub local: Range<u64>,
}

impl Windows {
    pub(super) fn of(family: Family) -> Self {
        match family {
            Family::Fermi | Family::Kepler | Family::Maxwell => {
                Self { shared: WINDOW_SIZE..2 * WINDOW_SIZE, local: 2 * WINDOW_SIZE..3 * WINDOW_SIZE }
            }
            // Compiled code takes the low half of a generic address for the shared one.
            Family::Volta => Self { shared: 1 << 32..2 << 32, local: 3 << 32..(3 << 32) + WINDOW_SIZE },
        }
    }
}

/// The local address that the stack grows down from.
pub(in crate::emulator) const STACK_TOP: u32 = 0x00ff_fc80;

pub(in crate::emulator) const HEAP_SIZE: u64 = 8 << 20;

/// The stack that the driver gives a kernel which declares less.
const DEFAULT_STACK: u32 = 1 << 10;
/// The most that the calls of a block's threads may take together, which bounds the cost of endless recursion.
const MAX_BLOCK_STACK: u32 = 64 << 20;

/// A bank and an offset.
type Location = (u32, u32);

/// The name and the location of each value that the driver gives code for a target.
pub(crate) fn locations(target: Target) -> impl Iterator<Item = (&'static str, Location)> {
    let rows = TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let cells = rows.flat_map(|(name, cells)| cells.split_ascii_whitespace().map(move |cell| (name, cell)));
    let parse = |cell: &str| {
        let (targets, location) = cell.split_once('=')?;
        let (bank, offset) = location.split_once(":0x")?;
        Some((TargetSet::parse(targets)?, (bank.parse().ok()?, u32::from_str_radix(offset, 16).ok()?)))
    };
    cells.filter_map(move |(name, cell)| {
        let (targets, location) = parse(cell).expect("a cell of tables/driver.txt is TARGETS=BANK:OFFSET");
        targets.contains(target).then_some((name, location))
    })
}

impl Image<'_> {
    /// The bytes of a thread's stack.
    pub fn stack_size(&self, launch: &Launch, has_calls: bool) -> u32 {
        let for_calls = if has_calls { MAX_BLOCK_STACK / launch.threads() } else { 0 };
        self.stack.max(for_calls).clamp(DEFAULT_STACK, self.target.chip().most_local).next_multiple_of(16)
    }
}

/// The bytes of a thread's local memory outside its stack.
pub(super) fn local_size(kernel: &Kernel<'_>, target: Target) -> Result<u32> {
    let needed = kernel.local.saturating_add(kernel.frame.into());
    let most = target.chip().most_local;
    if needed > most.into() {
        return Err(
            Code::BadLaunch.error(format!("a thread needs {needed} bytes of local memory, and can have {most}"))
        );
    }
    Ok(kernel.local as u32)
}

/// What the driver's code at a kernel's entry leaves in reserved shared memory for the allocator of tensor memory, in a
/// block of even and of odd rank: zeros, but for a memory barrier at which two blocks take turns, the even one first.
pub(super) fn initial_shared(cubin: &Cubin<'_>) -> [(u32, Vec<u8>); 2] {
    /// A memory barrier that waits for one arrival.
    const ONE_ARRIVAL: u64 = 0x7fff_f800_001f_fffe;
    let chip = cubin.target().chip();
    let size = cubin.section_named(reserved::SECTION).map_or(0, |index| cubin.sections[index].header.size);
    let size = size.min(chip.reserved_shared.into());
    let start = size.min(chip.reserved_in_use.unwrap_or(0).into());
    let barrier = reserved::PAIR_BARRIERS.into_iter().find_map(|(variable, place)| {
        let symbol = cubin.symbols.iter().find(|symbol| symbol.name == variable.name.as_bytes())?;
        usize::try_from(symbol.entry.value.checked_add(place)?.checked_sub(start)?).ok()
    });
    [1, 0].map(|parity| {
        let mut bytes = vec![0; (size - start) as usize];
        if let Some((barrier, [first, ..])) = barrier.and_then(|at| bytes.get_mut(at..)?.split_first_chunk_mut()) {
            (*barrier, *first) = (ONE_ARRIVAL.to_le_bytes(), parity);
        }
        (start as u32, bytes)
    })
}

/// Sets aside the reserved shared memory of cooperative groups, if the code asks where it is. Otherwise an access there is
/// a mistake, and is reported.
pub(super) fn reserve_group_scratch(image: &mut Image<'_>) {
    /// What `cooperative_groups/details/memory.h` counts on.
    const SIZE: u32 = 288;
    /// A place in the first KiB that leaves the variables of tensor memory's allocator alone.
    const START: u32 = 0x100;
    let Some((_, (bank, offset))) = locations(image.target).find(|&(name, _)| name == "group_scratch") else { return };
    let words = image.code.iter().flat_map(|code| Word::all_in(image.target, &code.bytes));
    // Unoptimised code first moves the offset to a register.
    let mut moved = 0;
    let reads_it = |instruction: Instruction| {
        if instruction.is(Trait::COPIES) && !instruction.is(Trait::LOADS_CONSTANT) {
            moved = instruction.operands().find_map(|operand| operand.integer()).unwrap_or(0);
        }
        let is_it = |address: Address| {
            let lacking = i64::from(offset) - address.offset;
            address.bank == Some(bank) && (lacking == 0 || (lacking == moved && !address.is_absolute()))
        };
        instruction.effects().is_none_or(|effects| effects.has_brackets) && Address::all_in(instruction).any(is_it)
    };
    if words.filter_map(|word| word.instruction()).any(reads_it) {
        // Before sm_90 the reserved bytes follow the kernel's own.
        let start = if image.target.chip().reserved_shared == 0 { image.shared.next_multiple_of(16) } else { START };
        image.group_scratch = start..start + SIZE;
        image.shared = image.shared.max(start + SIZE);
    }
}

/// The least float that is no less than `1 / length`, so that a product with it never falls short of a whole quotient.
fn reciprocal(length: u32) -> u32 {
    let nearest = 1.0 / length as f32;
    if f64::from(nearest) * f64::from(length) < 1.0 { nearest.next_up() } else { nearest }.to_bits()
}

/// Copies a constant bank to global memory, where generic addresses reach it, and gives its address there.
fn expose(image: &mut Image<'_>, bank: u32, name: &str) -> Result<u64> {
    let bytes = &image.banks[bank as usize];
    let (address, copy) = image.memory.allocate(name.into(), bytes.len() as u64)?;
    copy.copy_from_slice(bytes);
    Ok(address)
}

pub(super) fn fill_constants(cubin: &Cubin<'_>, kernel: &Kernel<'_>, launch: &Launch, image: &mut Image<'_>) -> Result {
    let (chip, locations) = (image.target.chip(), locations(image.target).collect::<Vec<_>>());
    let parameters = u64::from(kernel.parameter_base);
    image.set_constant(0, kernel.parameter_base, &[]);
    let bank_size = image.bank(0).len() as u64;
    let user_constants = expose(image, chip.user_bank, "the constant variables")?;
    let has = |wanted: &str| locations.iter().any(|&(name, _)| name == wanted);
    let bank_address = if has("parameter_bank") || has("parameters") { expose(image, 0, "the parameters")? } else { 0 };
    // Cooperative groups keep the grid's barrier in the second word of this.
    let workspace = if launch.cooperative { image.memory.allocate("the grid's barrier".into(), 8)?.0 } else { 0 };
    // Sources for Fermi read words of bank 0 that no compiler does, and have always found zeros there.
    let is_strict = match chip.family {
        Family::Fermi => false,
        Family::Kepler | Family::Maxwell | Family::Volta => true,
    };
    let pointer = |address: u64| split(address).to_vec();
    let window = |start: u64| split(start)[..if start >> 32 == 0 { 1 } else { 2 }].to_vec();
    let mut values = texture_sizes(cubin, kernel, image);
    for (name, location) in locations {
        let words = match name {
            "block" => launch.block.into(),
            "grid" => launch.grid.into(),
            "shared_window" => window(image.windows.shared.start),
            "local_window" => window(image.windows.local.start),
            "stack_top" => vec![STACK_TOP],
            "user_constants" => pointer(user_constants),
            "parameter_bank" => pointer(bank_address),
            "parameter_bank_size" => vec![bank_size as u32],
            "parameters" => [pointer(bank_address + parameters), pointer(bank_address + bank_size)].concat(),
            "dynamic_shared" => vec![launch.shared],
            "reserved_shared" => vec![chip.reserved_shared],
            "group_scratch" if image.group_scratch.is_empty() => continue,
            "group_scratch" => vec![image.group_scratch.start],
            "total_shared" => vec![image.shared],
            "grid_number" => pointer(1),
            "multiprocessors" => vec![1],
            "descriptor" => pointer(0),
            "environment" => [vec![0], pointer(workspace.rotate_left(32)), vec![0; 7]].concat(),
            "has_clusters" => vec![launch.cluster.is_some().into()],
            "cluster" => launch.cluster_shape().into(),
            "cluster_reciprocal" => launch.cluster_shape().map(reciprocal).into(),
            "cluster_grid" => launch.cluster_grid().into(),
            "cluster_size" => vec![launch.cluster_size()],
            _ => unreachable!("tables/driver.txt names `{name}`"),
        };
        values.push((location, words));
    }
    let mut unknown = vec![true; if is_strict { chip.parameter_base as usize / 4 } else { 0 }];
    for ((bank, offset), words) in values {
        image.set_constant(bank, offset, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        unknown.iter_mut().skip(offset as usize / 4).take(words.len()).for_each(|is_unknown| *is_unknown &= bank != 0);
    }
    image.unknown_constants = unknown;
    // A wide load may take in the padding after the last parameter.
    if is_strict {
        image.set_constant(0, bank_size.next_multiple_of(16) as u32, &[]);
    }
    Ok(())
}

/// On `sm_2x`, `txq` reads a texture's size from the bank of addresses.
fn texture_sizes(cubin: &Cubin<'_>, kernel: &Kernel<'_>, image: &Image<'_>) -> Vec<(Location, Vec<u32>)> {
    let bank = image.target.chip().address_bank;
    let offsets = kernel.attributes.iter().filter(|found| found.code == attribute::IMAGE_OFFSET);
    let sizes = offsets.filter_map(|found| {
        let name = cubin.symbols.get(found.word(0) as usize)?.name;
        let texture = image.textures.iter().find(|unit| unit.name.as_bytes() == name)?.texture?;
        Some(((bank, found.word(1) & 0xffff), texture.dimensions()[..3].into()))
    });
    sizes.collect()
}
