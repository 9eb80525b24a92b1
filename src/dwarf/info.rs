//! `.debug_info`, whose code addresses all have relocations, but whose pointers to line tables have none once linked.

use gimli::{AttributeValue, DebugAbbrev, DebugInfo, LittleEndian};

/// The offset in `info` of each compilation unit's 32-bit pointer into `.debug_line`, with its value.
pub(crate) fn line_table_pointers(info: &[u8], abbreviations: &[u8]) -> gimli::Result<Vec<(usize, usize)>> {
    let mut pointers = Vec::new();
    let mut units = DebugInfo::new(info, LittleEndian).units();
    while let Some(unit) = units.next()? {
        let abbreviations = unit.abbreviations(&DebugAbbrev::new(abbreviations, LittleEndian))?;
        let mut entries = unit.entries_raw(&abbreviations, None)?;
        let Some(root) = entries.read_abbreviation()? else { continue };
        for &attribute in root.attributes() {
            let start = entries.next_offset().0;
            if let AttributeValue::DebugLineRef(table) = entries.read_attribute(attribute)?.value()
                && entries.next_offset().0 - start == size_of::<u32>()
            {
                pointers.push((unit.offset().0 + start, table.0));
            }
        }
    }
    Ok(pointers)
}
