//! A reader of cubins that shares nothing with the library's.

pub const EXIT_INSTR_OFFSETS: u8 = 0x1c;

pub struct Elf {
    /// The first 16 bytes, the kind of file and its version.
    pub identity: Vec<u8>,
    pub flags: u64,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    pub segments: Vec<Segment>,
    is_wide: bool,
}

#[derive(Default)]
pub struct Section {
    pub name: String,
    pub kind: u64,
    pub flags: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u64,
    pub info: u64,
    pub align: u64,
    pub data: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    pub info: u64,
    pub other: u64,
    pub section: String,
    pub value: u64,
    pub size: u64,
}

#[derive(Debug, PartialEq)]
pub struct Segment {
    pub kind: u64,
    pub flags: u64,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u64,
    pub symbol: String,
    pub addend: Option<u64>,
}

pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.chunks(4).map(number).collect()
}

/// The numbers that follow each other, with these sizes.
fn fields<const N: usize>(mut bytes: &[u8], sizes: [usize; N]) -> [u64; N] {
    sizes.map(|size| number(bytes.split_off(..size).unwrap()))
}

fn string(table: &[u8], offset: u64) -> String {
    String::from_utf8_lossy(table[offset as usize..].split(|&byte| byte == 0).next().unwrap()).into()
}

impl Elf {
    pub fn new(bytes: &[u8]) -> Self {
        let is_wide = bytes[4] == 2;
        let long = if is_wide { 8 } else { 4 };
        let [
            _,
            segment_table,
            section_table,
            flags,
            _,
            segment_size,
            segment_count,
            section_size,
            section_count,
            names,
        ] = fields(&bytes[24..], [long, long, long, 4, 2, 2, 2, 2, 2, 2]);
        let table = |offset: u64, size: u64, count: u64| {
            (0..count).map(move |index| &bytes[(offset + index * size) as usize..])
        };

        let (mut sections, mut name_offsets) = (Vec::new(), Vec::new());
        for entry in table(section_table, section_size, section_count) {
            let [name, kind, flags, _, offset, size, link, info, align] =
                fields(entry, [4, 4, long, long, long, long, 4, 4, long]);
            let is_empty = matches!(kind, 8 | 0x7000_0007 | 0x7000_000a | 0x7000_0015);
            let data = if is_empty { Vec::new() } else { bytes[offset as usize..][..size as usize].to_vec() };
            sections.push(Section { kind, flags, offset, size, link, info, align, data, ..Section::default() });
            name_offsets.push(name);
        }
        let names = sections[names as usize].data.clone();
        sections.iter_mut().zip(name_offsets).for_each(|(section, name)| section.name = string(&names, name));

        let symbol_table = sections.iter().find(|section| section.kind == 2).unwrap();
        let symbol = |entry| {
            let [name, info, other, section, value, size] = if is_wide {
                fields(entry, [4, 1, 1, 2, 8, 8])
            } else {
                let [name, value, size, info, other, section] = fields(entry, [4, 4, 4, 1, 1, 2]);
                [name, info, other, section, value, size]
            };
            let name = string(&sections[symbol_table.link as usize].data, name);
            Symbol { name, info, other, section: sections[section as usize].name.clone(), value, size }
        };
        let symbols = symbol_table.data.chunks(8 + 2 * long).map(symbol).collect();
        let segment = |entry| {
            let [kind, early, offset, _, _, size, _, late] =
                fields(entry, [4, long - 4, long, long, long, long, long, 8 - long]);
            Segment { kind, flags: early | late, offset, size }
        };
        let segments = table(segment_table, segment_size, segment_count).map(segment).collect();
        Self { identity: bytes[..24].to_vec(), flags, sections, symbols, segments, is_wide }
    }

    pub fn find(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    #[track_caller]
    pub fn section(&self, name: &str) -> &Section {
        self.find(name).unwrap_or_else(|| panic!("no section {name}"))
    }

    #[track_caller]
    pub fn symbol(&self, name: &str) -> &Symbol {
        self.symbols.iter().find(|symbol| symbol.name == name).unwrap_or_else(|| panic!("no symbol {name}"))
    }

    pub fn code(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.name.starts_with(".text."))
    }

    /// Each attribute of a section: its code and its words.
    pub fn attributes(&self, section: &str) -> Vec<(u8, Vec<u64>)> {
        let (mut rest, mut all) = (self.find(section).map_or(&[][..], |section| &section.data), Vec::new());
        while let Some(&[format, code, low, high]) = rest.split_off(..4) {
            let value = number(&[low, high]);
            all.push((code, if format == 4 { words(rest.split_off(..value as usize).unwrap()) } else { vec![value] }));
        }
        all
    }

    pub fn attribute(&self, section: &str, code: u8) -> Option<Vec<u64>> {
        self.attributes(section).into_iter().find(|(found, _)| *found == code).map(|(_, words)| words)
    }

    /// The number that `.nv.info` gives a function.
    pub fn count(&self, function: &str, code: u8) -> Option<u64> {
        let is_its = |words: &[u64]| self.symbols[words[0] as usize].name == function;
        self.attributes(".nv.info")
            .into_iter()
            .find(|(found, words)| *found == code && is_its(words))
            .map(|(_, words)| words[1])
    }

    /// The relocations that apply to a section, in the order of the file.
    pub fn relocations(&self, section: &str) -> Vec<Relocation> {
        let (long, shift) = if self.is_wide { (8, 32) } else { (4, 8) };
        let is_its =
            |table: &&Section| matches!(table.kind, 4 | 9) && self.sections[table.info as usize].name == section;
        let entries = self
            .sections
            .iter()
            .filter(is_its)
            .flat_map(|table| table.data.chunks(long * if table.kind == 4 { 3 } else { 2 }));
        let read = |entry: &[u8]| {
            let [offset, info] = fields(entry, [long, long]);
            let (symbol, addend) =
                (self.symbols[(info >> shift) as usize].name.clone(), entry.chunks(long).nth(2).map(number));
            Relocation { offset, kind: info & ((1 << shift) - 1), symbol, addend }
        };
        entries.map(read).collect()
    }

    /// Asserts that sections are aligned and apart, and that a segment loads each one that needs it.
    #[track_caller]
    pub fn assert_sound(&self) {
        let mut filled: Vec<_> =
            self.sections.iter().filter(|found| !found.data.is_empty() && found.flags >> 28 == 0).collect();
        filled.sort_by_key(|section| section.offset);
        assert!(filled.windows(2).all(|pair| pair[0].offset + pair[0].size <= pair[1].offset));
        // CUDA 9 leaves the padding between sections out of a segment's size, and an edit keeps to that.
        let slack = if self.identity[20] == 91 { 64 } else { 0 };
        for section in filled {
            assert_eq!(section.offset % section.align.max(1), 0, "{}", section.name);
            let covers = |segment: &Segment| {
                let is_inside = segment.offset <= section.offset
                    && section.offset + section.size <= segment.offset + segment.size + slack;
                is_inside && (segment.flags & 2 != 0) == (section.flags & 1 != 0)
            };
            assert!(
                section.flags & 2 == 0 || self.segments.is_empty() || self.segments.iter().any(covers),
                "{}",
                section.name
            );
        }
    }
}
