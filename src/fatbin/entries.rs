//! Reads the headers of fatbins and of the entries in them.

use std::ops::Range;
use std::sync::Arc;

use object::{LittleEndian as LE, Pod, U16, U32, U64};

use super::payload::{Compression, Payload};
use super::{EmbeddedCubin, FatbinError, corrupt};

pub(super) const MAGIC: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();

const CUBIN: u16 = 2;
/// Entries compressed as one, by `fatbinary --concat`.
const GROUP: u16 = 0x100;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const ARCHITECTURE_SPECIFIC: u64 = 0x10_0000;

/// A header, whose fields read as zero past its end: those of early toolkits are shorter.
#[derive(Clone, Copy)]
struct Header<'a>(&'a [u8]);

impl Header<'_> {
    const ENTRY_SIZE: usize = 64;

    fn field<T: Pod + Default>(self, offset: usize) -> T {
        self.0.get(offset..).and_then(|rest| object::from_bytes(rest).ok()).map_or_else(T::default, |(value, _)| *value)
    }

    fn u16(self, offset: usize) -> u16 {
        self.field::<U16<LE>>(offset).get(LE)
    }

    fn u32(self, offset: usize) -> usize {
        self.field::<U32<LE>>(offset).get(LE) as usize
    }

    fn size(self, offset: usize) -> usize {
        self.field::<U64<LE>>(offset).get(LE).try_into().unwrap_or(usize::MAX)
    }

    fn kind(self) -> u16 {
        self.u16(0)
    }

    /// The payload's distance from the header or, in a group, from the start of the group's payload.
    fn payload_offset(self) -> usize {
        self.u32(4)
    }

    fn payload_size(self) -> usize {
        self.size(8)
    }

    fn compressed_size(self) -> usize {
        self.u32(16)
    }

    fn table_offset(self) -> usize {
        self.u32(20)
    }

    fn has(self, flag: u64) -> bool {
        self.field::<U64<LE>>(40).get(LE) & flag != 0
    }

    fn decompressed_size(self) -> usize {
        self.size(56)
    }

    fn architecture(self) -> String {
        format!("sm_{}{}", self.u32(28), if self.has(ARCHITECTURE_SPECIFIC) { "a" } else { "" })
    }
}

#[derive(Default)]
pub(super) struct Found<'a> {
    pub(super) cubins: Vec<EmbeddedCubin<'a>>,
    pub(super) has_ptx: bool,
}

impl<'a> Found<'a> {
    /// Reads the fatbins that a linker has put one after another, with zeros between.
    pub(super) fn read(&mut self, mut section: &'a [u8]) -> Result<(), FatbinError> {
        while let Some(start) = section.iter().position(|&byte| byte != 0) {
            section = &section[start..];
            if !section.starts_with(&MAGIC) {
                return Err(corrupt("it is followed by bytes that are not another fatbin"));
            }
            let header = Header(section);
            let (_, mut entries) = take(&mut section, header.u16(6).into(), header.size(8))?;
            while !entries.is_empty() {
                let header = Header(entries);
                let (header, stored) = take(&mut entries, header.payload_offset(), header.payload_size())?;
                self.read_entry(header, stored)?;
            }
        }
        Ok(())
    }

    fn read_entry(&mut self, header: Header<'a>, stored: &'a [u8]) -> Result<(), FatbinError> {
        let compression =
            [(LZ4, Compression::Lz4), (ZSTD, Compression::Zstd)].into_iter().find(|(flag, _)| header.has(*flag));
        let payload = match compression {
            None => Payload::plain(stored),
            Some((_, compression)) => {
                let stored = stored.get(..header.compressed_size()).ok_or_else(|| corrupt("an entry is cut short"))?;
                Payload::compressed(stored, compression, header.decompressed_size())
            }
        };
        let payload = Arc::new(payload);
        if header.kind() != GROUP {
            return self.add(header, &payload, 0..payload.size());
        }
        let table = header.0.get(header.table_offset()..).unwrap_or_default();
        let (count, members) = (Header(table).u32(0), table.get(8..).unwrap_or_default());
        if members.len() / Header::ENTRY_SIZE < count {
            return Err(corrupt("a group's list of entries is cut short"));
        }
        let mut end = 0;
        for member in members.chunks(Header::ENTRY_SIZE).take(count).map(Header) {
            let start = member.payload_offset();
            if start < end {
                return Err(corrupt("the entries in a group overlap"));
            }
            end = start.saturating_add(member.payload_size());
            self.add(member, &payload, start..end)?;
        }
        Ok(())
    }

    fn add(&mut self, header: Header, payload: &Arc<Payload<'a>>, range: Range<usize>) -> Result<(), FatbinError> {
        if range.end > payload.size() {
            return Err(corrupt("an entry runs past the end of its group"));
        }
        match header.kind() {
            CUBIN => {
                self.cubins.push(EmbeddedCubin {
                    architecture: header.architecture(),
                    payload: payload.clone(),
                    range,
                });
            }
            _ => self.has_ptx = true,
        }
        Ok(())
    }
}

/// Cuts a header and its body from the front of `rest`.
fn take<'a>(rest: &mut &'a [u8], header_size: usize, body_size: usize) -> Result<(Header<'a>, &'a [u8]), FatbinError> {
    if header_size < 16 {
        return Err(corrupt("a header is cut short"));
    }
    let (size, left) = (header_size.saturating_add(body_size), rest.len());
    let whole =
        rest.split_off(..size).ok_or_else(|| corrupt(format!("a header promises {size} bytes but {left} remain")))?;
    Ok((Header(&whole[..header_size]), &whole[header_size..]))
}
