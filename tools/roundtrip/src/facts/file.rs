//! A cubin as `object` reads it.

use asfermi::{Cubin, Target};
use object::read::elf::{ElfFile, FileHeader, SectionHeader, Sym};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use super::Result;
use super::code::{Code, Listing};

pub struct File<'a> {
    pub target: Target,
    pub address_size: usize,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol>,
}

#[derive(Default)]
pub struct Section<'a> {
    pub name: String,
    pub data: &'a [u8],
    /// For attributes and constants, the section of the code that they belong to.
    pub owner: usize,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
    pub code: Option<Code>,
    /// The offsets of the functions that were copied into its code.
    pub callees: Vec<u64>,
}

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub section: usize,
    pub value: u64,
    pub size: u64,
    pub is_kernel: bool,
}

pub struct Relocation {
    pub offset: u64,
    pub kind: u64,
    pub symbol: usize,
    /// With what the field holds, where that is the addend and the section is data.
    pub addend: u64,
}

impl Relocation {
    fn read(entry: &[u8], address_size: usize, section: &Section<'_>) -> Self {
        let fields: Vec<_> = entry.chunks(address_size).map(number).collect();
        let (offset, shift) = (fields[0], if address_size == 8 { 32 } else { 8 });
        let field =
            section.data.get(offset as usize..offset as usize + 4).filter(|_| !section.name.starts_with(".text."));
        let addend = fields.get(2).copied().or(field.map(number)).unwrap_or(0);
        Self { offset, kind: fields[1] & ((1 << shift) - 1), symbol: (fields[1] >> shift) as usize, addend }
    }

    /// Whether it only clears the length of a function that the linker drops.
    pub fn is_clearing(&self) -> bool {
        self.kind == 73
    }
}

pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], listing: Option<Listing>) -> Result<Self> {
        let target = Cubin::parse(bytes)?.target();
        let mut file = match bytes[4] {
            1 => Self::read::<object::elf::FileHeader32<LittleEndian>>(bytes, target),
            _ => Self::read::<object::elf::FileHeader64<LittleEndian>>(bytes, target),
        }?;
        for section in &mut file.sections {
            if let Some(name) = section.name.strip_prefix(".text.") {
                let listed = listing.as_ref().map(|listing| listing.get(name).ok_or(format!("`{name}` is not listed")));
                section.code = Some(Code::new(target, section.data, listed.transpose()?));
            }
        }
        for symbol in file.symbols.iter().filter(|symbol| symbol.value != 0) {
            if let Some(section) = file.sections.get_mut(symbol.section).filter(|section| section.code.is_some()) {
                section.callees.push(symbol.value);
            }
        }
        Ok(file)
    }

    fn read<Header: FileHeader<Endian = LittleEndian>>(bytes: &'a [u8], target: Target) -> Result<Self> {
        let elf = ElfFile::<Header>::parse(bytes)?;
        let address_size = if elf.is_64() { 8 } else { 4 };
        let mut sections = vec![Section::default()];
        // An edit drops these, which come last: they describe the program as it was.
        let is_capsule = |name: &str| name.starts_with(".nv.merc.") || name.starts_with(".nv.capmerc.");
        for section in elf.sections().filter(|section| !section.name().is_ok_and(is_capsule)) {
            // NVIDIA's own kinds of section that take no room have sizes all the same.
            let (name, data) =
                (String::from_utf8_lossy(section.name_bytes()?).into_owned(), section.data().unwrap_or_default());
            let is_memory = [".nv.shared", ".nv.local", ".nv_debug.shared"].iter().any(|start| name.starts_with(start));
            let data = if is_memory || name == ".nv.global" { &[] } else { data };
            let owner = section.elf_section_header().sh_info(LittleEndian) as usize;
            sections.push(Section { name, data, owner, ..Section::default() });
        }
        // `object` passes over tables that do not link to the symbols, as those of CUDA 12.1 do not.
        for table in 0..sections.len() {
            let Section { name, data, owner, .. } = &sections[table];
            let (has_addends, owner) = (name.starts_with(".rela"), *owner);
            if name.starts_with(".rel") {
                let entries = data.chunks((2 + usize::from(has_addends)) * address_size);
                let read: Vec<_> =
                    entries.map(|entry| Relocation::read(entry, address_size, &sections[owner])).collect();
                sections[owner].relocations.extend(read);
                sections[owner].relocations.sort_by_key(|relocation| relocation.offset);
            }
        }
        let mut symbols = vec![Symbol::default()];
        for symbol in elf.symbols() {
            let (name, section) = (String::from_utf8_lossy(symbol.name_bytes()?).into_owned(), symbol.section_index());
            // Textures, samplers and surfaces that are parameters name their kernel's section, but lie nowhere in it.
            let section = section.filter(|_| !(10..=12).contains(&symbol.elf_symbol().st_type().0));
            symbols.push(Symbol {
                name,
                section: section.map_or(0, |index| index.0),
                value: symbol.address(),
                size: symbol.size(),
                is_kernel: symbol.elf_symbol().st_other().0 & 0x10 != 0,
            });
        }
        Ok(Self { target, address_size, sections, symbols })
    }

    pub fn code(&self, section: usize) -> Option<&Code> {
        self.sections.get(section)?.code.as_ref()
    }

    /// A place at which control arrives, if the section is code, or else the offset itself.
    pub fn entry(&self, section: usize, offset: u64) -> String {
        self.code(section).map_or_else(|| format!("{offset:#x}"), |code| code.entry(offset))
    }

    /// The section and offset that a relocation stands for.
    pub fn destination(&self, relocation: &Relocation) -> (usize, u64) {
        let symbol = &self.symbols[relocation.symbol];
        (symbol.section, symbol.value.wrapping_add(relocation.addend))
    }
}
