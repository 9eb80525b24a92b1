//! Gives a cubin's sections and symbols their addresses, and applies its relocations.

use rustc_hash::FxHashMap;

use super::{BANKS, Code, HEAP_SIZE, Image, Result};
use crate::cubin::{Relocation, Symbol, attribute, elf, relocation};
use crate::emulator::memory::little_endian;
use crate::isa::table::ones;
use crate::{Cubin, Diagnostic, Kernel};

const BANK_SIZE: usize = 0x1_0000;
/// Functions that the cubin does not define get addresses from here up, where there is no code.
const EXTERNALS: u32 = 0xff00_0000;
/// The textures of an object that is not linked get slots from here up, clear of those that the compiler gives out.
const FIRST_FREE_SLOT: u64 = 0x80;

/// Where a section has been put.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Code(u32),
    Bank { bank: u32, start: usize },
    Global(u64),
}

#[derive(Default)]
pub(super) struct Layout {
    /// By section.
    pub homes: FxHashMap<usize, Home>,
    /// The addresses of the shared variables of an object that is not linked, by symbol.
    shared_variables: FxHashMap<usize, u64>,
    /// The bytes of static shared memory.
    pub shared: u64,
}

pub(super) fn link(cubin: &Cubin<'_>, kernel: &Kernel<'_>, image: &mut Image<'_>) -> Result<Layout> {
    let mut layout = Layout { shared: kernel.shared, ..Layout::default() };
    let mut used = place_data(cubin, kernel, image, &mut layout)?;
    used.extend(place_code(cubin, kernel, &used, image, &mut layout)?);
    if cubin.is_relocatable() {
        place_shared(cubin, &used, &mut layout);
    }
    for found in kernel.attributes.iter().filter(|found| found.code == attribute::IMAGE_SLOT) {
        if let Some(symbol) =
            cubin.symbols.get(found.word(0) as usize).filter(|symbol| symbol.entry.kind == elf::TEXTURE)
        {
            let handle = image.handle_of(&String::from_utf8_lossy(symbol.name));
            image.slots.insert(found.word(1), handle);
        }
    }
    for &section in &used {
        for relocation in cubin.relocations(section) {
            relocate(cubin, &layout, section, relocation, image).map_err(|cause| {
                let name = cubin.sections[section].name.escape_ascii();
                Diagnostic::error(format!("cannot load `{name}`: {cause}"))
            })?;
        }
    }
    if image.externals.values().any(|name| name == "malloc") {
        image.heap = Some(image.memory.allocate("the heap".into(), HEAP_SIZE)?.0);
    }
    Ok(layout)
}

/// Fills the constant banks and allocates the global variables. It gives the sections that it placed.
fn place_data(
    cubin: &Cubin<'_>,
    kernel: &Kernel<'_>,
    image: &mut Image<'_>,
    layout: &mut Layout,
) -> Result<Vec<usize>> {
    let mut placed = Vec::new();
    for (index, section) in cubin.sections.iter().enumerate() {
        let (name, owner) = (section.name.escape_ascii(), cubin.function_in(section.header.info as usize));
        let is_of_another = owner.is_some_and(|owner| owner.is_entry && owner.section != kernel.section);
        let home = match section.bank() {
            Some(_) if is_of_another => continue,
            // Before linking, each function has a section of its own, which it reaches through relocations.
            Some(bank) => {
                let start = image.bank(bank).len().next_multiple_of(16);
                if bank as usize >= BANKS || start + section.data.len() > BANK_SIZE {
                    return Err(Diagnostic::error(format!("the hardware's constant banks have no room for `{name}`")));
                }
                if start > 0 && !section.data.is_empty() && !cubin.is_relocatable() {
                    return Err(Diagnostic::error(format!("more than one section fills constant bank {bank}")));
                }
                image.set_constant(bank, start as u32, section.data);
                Home::Bank { bank, start }
            }
            None if section.name.starts_with(b".nv.global") => {
                let size = section.header.size.max(section.data.len() as u64);
                let (address, bytes) = image.memory.allocate(format!("the variables in `{name}`"), size)?;
                bytes[..section.data.len()].copy_from_slice(section.data);
                Home::Global(address)
            }
            None => continue,
        };
        layout.homes.insert(index, home);
        placed.push(index);
    }
    Ok(placed)
}

/// Copies the kernel's code, and that of the functions which it or the data refer to. It gives their sections.
fn place_code(
    cubin: &Cubin<'_>,
    kernel: &Kernel<'_>,
    data: &[usize],
    image: &mut Image<'_>,
    layout: &mut Layout,
) -> Result<Vec<usize>> {
    let referred = |section| {
        let symbols = cubin.relocations(section).map(|relocation| cubin.symbols[relocation.symbol as usize]);
        symbols.map(|symbol| usize::from(symbol.entry.section))
    };
    let mut pending: Vec<_> = data.iter().flat_map(|&section| referred(section)).chain([kernel.section]).collect();
    let (mut placed, mut address) = (Vec::new(), 0_u32);
    while let Some(section) = pending.pop() {
        let function = cubin.functions.binary_search_by_key(&section, |function| function.section);
        let Some(function) = function.ok().filter(|_| !layout.homes.contains_key(&section)) else { continue };
        let bytes = cubin.functions[function].code.to_vec();
        // The gap keeps the end of one function from being the start of the next.
        let end = u32::try_from(u64::from(address) + (bytes.len() as u64 + 1).next_multiple_of(64));
        layout.homes.insert(section, Home::Code(address));
        image.code.push(Code { function, address, bytes });
        address = end
            .ok()
            .filter(|&end| end < EXTERNALS)
            .ok_or_else(|| Diagnostic::error("the code does not fit 32-bit addresses"))?;
        pending.extend(referred(section));
        placed.push(section);
    }
    Ok(placed)
}

fn is_unplaced_shared(symbol: &Symbol<'_>) -> bool {
    symbol.entry.kind == elf::VARIABLE && symbol.entry.other & 0xe0 == elf::IN_SHARED
}

/// Before linking, a shared variable's value is its alignment. One that is not defined is the dynamic memory.
fn place_shared(cubin: &Cubin<'_>, used: &[usize], layout: &mut Layout) {
    let relocations = used.iter().flat_map(|&section| cubin.relocations(section));
    let mut variables: Vec<_> = relocations.map(|relocation| relocation.symbol as usize).collect();
    variables.retain(|&index| is_unplaced_shared(&cubin.symbols[index]));
    variables.sort_by_key(|&index| (cubin.symbols[index].entry.section == 0, index));
    variables.dedup();
    layout.shared = 0;
    for index in variables {
        let entry = cubin.symbols[index].entry;
        let (alignment, size) = if entry.section == 0 { (16, 0) } else { (entry.value.max(1), entry.size) };
        let address = layout.shared.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        layout.shared_variables.insert(index, address);
        layout.shared = address.saturating_add(size);
    }
}

/// The address of a symbol, in its own memory.
fn address_of(cubin: &Cubin<'_>, layout: &Layout, index: usize, image: &mut Image<'_>) -> Option<u64> {
    let Symbol { name, entry } = cubin.symbols[index];
    if let Some(&address) = layout.shared_variables.get(&index) {
        return Some(address);
    }
    Some(match (entry.kind, layout.homes.get(&entry.section.into())) {
        (elf::TEXTURE, _) => image.handle_of(&String::from_utf8_lossy(name)).into(),
        (elf::SAMPLER | elf::SURFACE, _) => 0,
        (_, Some(&Home::Code(address))) => entry.value.wrapping_add(address.into()),
        (_, Some(&Home::Global(address))) => entry.value.wrapping_add(address),
        (_, Some(&Home::Bank { start, .. })) => entry.value.wrapping_add(start as u64),
        (elf::FUNCTION, None) if entry.section == 0 => {
            let address = EXTERNALS.wrapping_add(index as u32);
            image.externals.insert(address, name.escape_ascii().to_string());
            address.into()
        }
        (_, None) if entry.section == 0 => return None,
        (_, None) => entry.value,
    })
}

fn relocate(
    cubin: &Cubin<'_>,
    layout: &Layout,
    section: usize,
    relocation: Relocation,
    image: &mut Image<'_>,
) -> std::result::Result<(), String> {
    let symbol = cubin.symbols[relocation.symbol as usize];
    let mut address = address_of(cubin, layout, relocation.symbol as usize, image)
        .ok_or_else(|| format!("it uses `{}`, which the cubin does not define", symbol.name.escape_ascii()))?;
    let bank = match layout.homes.get(&symbol.entry.section.into()) {
        Some(&Home::Bank { bank, .. }) => u64::from(bank),
        _ => 0,
    };
    let name = relocation::KINDS.iter().find(|&&(_, kind)| kind == relocation.kind).map(|&(name, _)| name);
    // The field's lowest bit and width, the lowest bit of the address that it holds, and other bits to set.
    let (shift, width, from, others) = match name.unwrap_or_default().trim_start_matches("R_CUDA_") {
        "32" | "G32" => (0, 32, 0, 0),
        "64" | "G64" => (0, 64, 0, 0),
        "ABS32_26" | "ABS32_LO_26" => (26, 32, 0, 0),
        "ABS32_HI_26" => (26, 32, 32, 0),
        "ABS24_26" => (26, 24, 0, 0),
        "ABS16_26" => (26, 16, 0, 0),
        "CONST_FIELD19_26" => (26, 14, 2, bank << 40),
        "CONST_FIELD19_28" => (28, 14, 2, (bank & 0xf) << 42 | (bank >> 4) << 26),
        "CONST_FIELD21_26" => (26, 16, 0, bank << 42),
        "TEX_HEADER_INDEX" => (0, 20, 0, 0),
        "TEX_SLOT" | "TEX_BINDLESSOFF13_32" => {
            let handle = address as u32;
            address = address.wrapping_add(FIRST_FREE_SLOT);
            image.slots.insert(address as u32, handle);
            (32, 8, 0, 0)
        }
        // Samplers have no state here, and an instruction that uses a surface stops the run.
        kind if kind.starts_with("SAMP_") || kind.starts_with("SURF_") => return Ok(()),
        _ => return Err(format!("the emulator cannot apply a relocation of type {}", relocation.kind)),
    };
    let bytes = match layout.homes[&section] {
        Home::Code(address) => {
            let code = image.code.partition_point(|code| code.address < address);
            &mut image.code[code].bytes[..]
        }
        Home::Bank { bank, start } => &mut image.banks[bank as usize][start..],
        Home::Global(address) => image.memory.bytes_at(address),
    };
    let length = if shift + width > 32 { 8 } else { 4 };
    let field = usize::try_from(relocation.offset).ok().and_then(|offset| bytes.get_mut(offset..)?.get_mut(..length));
    let field = field.ok_or("a relocation lies outside it")?;
    let word = little_endian(field);
    let mask = ones(width) << shift;
    let addend = relocation.addend.map_or((word & mask) >> shift << from, |addend| addend as u64);
    let word = word & !mask | address.wrapping_add(addend) >> from << shift & mask | others;
    field.copy_from_slice(&word.to_le_bytes()[..length]);
    Ok(())
}
