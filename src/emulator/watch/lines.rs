//! Looks up an instruction in the line tables that `-lineinfo` and `-g` put in a cubin.

use rustc_hash::FxHashMap;

use crate::Cubin;
use crate::dwarf::{CodeAddress, Kind, Row, Surroundings};

/// The code addresses in a table, by their offsets.
struct Starts(FxHashMap<u64, CodeAddress>);

impl Surroundings for Starts {
    fn relocated(&self, offset: usize) -> Option<CodeAddress> {
        self.0.get(&(offset as u64)).copied()
    }

    fn function(&self, _: &[u8]) -> Option<CodeAddress> {
        None
    }
}

/// `file:line` for the instruction at an offset of a section.
pub(super) fn find(cubin: &Cubin<'_>, section: usize, offset: u32) -> Option<String> {
    let table = cubin.section_named(b".debug_line")?;
    let starts = cubin.relocations(table).map(|relocation| {
        let symbol = cubin.symbols[relocation.symbol as usize].entry;
        let start = symbol.value.wrapping_add_signed(relocation.addend.unwrap_or(0));
        (relocation.offset, CodeAddress { section: Some(symbol.section.into()), offset: start })
    });
    let rows = Kind::Lines.read(cubin.sections[table].data, cubin.machine(), &Starts(starts.collect()))?;
    let (mut files, mut file, mut line) = (Vec::new(), 1, None);
    for (_, row) in &rows {
        match *row {
            Row::Unit { .. } => files.clear(),
            Row::File { ref name, .. } => files.push(name),
            Row::Source(number) => file = number,
            Row::Line { address: start, line: number, .. }
                if start.section == Some(section) && start.offset <= offset.into() =>
            {
                line = Some((file, number));
            }
            Row::End(end) if end.offset > offset.into() && line.is_some() => break,
            Row::End(_) => (file, line) = (1, None),
            _ => {}
        }
    }
    let (file, line) = line?;
    Some(format!("{}:{line}", String::from_utf8_lossy(files.get((file as usize).checked_sub(1)?)?).escape_debug()))
}
