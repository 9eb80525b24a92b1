//! `.debug_line` and `.nv_debug_line_sass`: the line of source or of PTX behind each address.

use gimli::{DwLne, DwLns, Reader as _, constants as dw};

use super::{
    CodeAddress, Cursor, Fault, Row, Section, Unknown, distance, push_field, push_name, push_signed, push_unsigned,
    set_field,
};

const VERSION: u16 = 2;
/// A packed opcode steps by one of `LINE_RANGE` numbers of lines, from `LINE_BASE` up, and by some bytes of code.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u8 = 14;
const FIRST_PACKED: u8 = 10;
/// The unit of code, that rows are statements, the packing, and how many operands each other opcode has.
const PARAMETERS: [u8; 14] = [1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_PACKED, 0, 1, 1, 1, 1, 0, 0, 0, 1];
/// The bytes of a table's length, version and header length.
const PREAMBLE: usize = 10;

const EXTENDED: DwLns = DwLns(0);
const INLINED_CALL: DwLne = DwLne(0x90);

pub(super) fn read(section: &Section<'_>) -> Result<Vec<Row<CodeAddress>>, Unknown> {
    let mut reader = Reader { section, rows: Vec::new(), address: CodeAddress::default(), line: 1, has_stepped: false };
    let mut rest = section.whole;
    while !rest.is_empty() {
        let length = rest.read_u32()?;
        let mut program = rest.split(length as usize)?;
        read_header(&mut program, &mut reader.rows)?;
        while !program.is_empty() {
            reader.read_opcode(&mut program)?;
        }
    }
    Ok(reader.rows)
}

fn read_header(unit: &mut Cursor<'_>, rows: &mut Vec<Row<CodeAddress>>) -> Result<(), Unknown> {
    let (_version, length) = (unit.read_u16()?, unit.read_u32()?);
    let mut header = unit.split(length as usize)?;
    header.skip(PARAMETERS.len())?;
    let first = rows.len();
    while let name @ [_, ..] = header.read_null_terminated_slice()?.slice() {
        rows.push(Row::Folder(name.to_vec()));
    }
    while let name @ [_, ..] = header.read_null_terminated_slice()?.slice() {
        let (folder, time, size) = (header.read_uleb128()?, header.read_uleb128()?, header.read_uleb128()?);
        rows.push(Row::File { name: name.to_vec(), folder, time, size });
    }
    rows.insert(first, Row::Unit { strings: header.read_u32().ok() });
    Ok(())
}

struct Reader<'a> {
    section: &'a Section<'a>,
    rows: Vec<Row<CodeAddress>>,
    address: CodeAddress,
    line: u32,
    /// Whether the line has changed since the last row. An advance after that is part of the next row.
    has_stepped: bool,
}

impl Reader<'_> {
    fn step(&mut self, bytes: u64, lines: i64) {
        self.address.offset = self.address.offset.wrapping_add(bytes);
        self.line = self.line.wrapping_add(lines as u32);
    }

    /// Takes back an advance that came just before, since the row that follows makes it.
    fn take_advance(&mut self) -> bool {
        self.rows.pop_if(|row| matches!(row, Row::Advance(_))).is_some()
    }

    fn read_opcode(&mut self, program: &mut Cursor<'_>) -> Result<(), Unknown> {
        let start = *program;
        let opcode = DwLns(program.read_u8()?);
        let row = match opcode {
            DwLns(packed @ FIRST_PACKED..) => {
                let steps = packed - FIRST_PACKED;
                self.step((steps / LINE_RANGE).into(), LINE_BASE + i64::from(steps % LINE_RANGE));
                Some(Row::Line(self.address, self.line))
            }
            dw::DW_LNS_advance_line => {
                self.step(0, program.read_sleb128()?);
                self.has_stepped = true;
                return Ok(());
            }
            dw::DW_LNS_advance_pc => {
                self.step(program.read_uleb128()?, 0);
                if self.has_stepped {
                    return Ok(());
                }
                Some(Row::Advance(self.address))
            }
            dw::DW_LNS_copy => (self.has_stepped || self.take_advance()).then_some(Row::Line(self.address, self.line)),
            dw::DW_LNS_set_file => Some(Row::Source(program.read_uleb128()?)),
            dw::DW_LNS_set_column => program.skip_leb128().map(|()| None)?,
            dw::DW_LNS_negate_stmt | dw::DW_LNS_set_basic_block => None,
            EXTENDED => {
                let length = program.read_uleb128_u32()?;
                self.read_extended(program.split(length as usize)?)?
            }
            _ => return Err(Unknown),
        };
        self.has_stepped = false;
        self.rows.push(row.unwrap_or_else(|| Row::Opcode(start[..program.offset_from(start)].to_vec())));
        Ok(())
    }

    fn read_extended(&mut self, mut body: Cursor<'_>) -> Result<Option<Row<CodeAddress>>, Unknown> {
        Ok(Some(match DwLne(body.read_u8()?) {
            dw::DW_LNE_set_address => {
                let start = self.section.read_start(&mut body)?;
                self.address = start.address;
                Row::Sequence(start)
            }
            dw::DW_LNE_end_sequence => {
                self.take_advance();
                self.line = 1;
                Row::End(std::mem::take(&mut self.address))
            }
            INLINED_CALL => Row::Inlined { caller: body.read_uleb128()?, name: body.read_uleb128()? },
            _ => return Ok(None),
        }))
    }
}

/// The parts of a table, in their order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Part {
    Folders,
    Files,
    Program,
}

struct Unit {
    offset: usize,
    part: Part,
    strings: Option<u32>,
}

pub(super) struct Writer {
    address_size: usize,
    unit: Option<Unit>,
    address: u64,
    line: u32,
}

impl Writer {
    pub(super) fn new(address_size: usize) -> Self {
        Self { address_size, unit: None, address: 0, line: 1 }
    }

    /// Ends the lists that come before `part`.
    fn enter(&mut self, part: Part, out: &mut Vec<u8>) -> Result<(), Fault> {
        let unit = self.unit.as_mut().filter(|unit| unit.part <= part).ok_or(Fault::Misplaced)?;
        if unit.part == Part::Folders && part > Part::Folders {
            out.push(0);
        }
        if unit.part < Part::Program && part == Part::Program {
            out.push(0);
            out.extend(unit.strings.iter().flat_map(|strings| strings.to_le_bytes()));
            let header = unit.offset + PREAMBLE;
            let length = (out.len() - header) as u64;
            set_field(&mut out[header - size_of::<u32>()..header], length)?;
        }
        unit.part = part;
        Ok(())
    }

    fn advance(&mut self, address: u64, out: &mut Vec<u8>) -> Result<(), Fault> {
        let bytes = distance(std::mem::replace(&mut self.address, address), address)?;
        if bytes != 0 {
            out.push(dw::DW_LNS_advance_pc.0);
            // The field is unsigned, but ptxas pads it as a signed one.
            push_signed(out, bytes.try_into().map_err(|_| Fault::TooLarge)?);
        }
        Ok(())
    }

    /// Writes a row with the opcodes that ptxas would choose.
    fn push_line(&mut self, address: u64, line: u32, out: &mut Vec<u8>) -> Result<(), Fault> {
        let bytes = distance(self.address, address)?;
        let lines = i64::from(line) - i64::from(std::mem::replace(&mut self.line, line));
        if let Some(opcode) = pack(bytes, lines).filter(|_| bytes != 0 && lines != 0) {
            self.address = address;
            out.push(opcode);
            return Ok(());
        }
        if lines != 0 || bytes == 0 {
            out.push(dw::DW_LNS_advance_line.0);
            push_signed(out, lines);
        }
        self.advance(address, out)?;
        out.push(dw::DW_LNS_copy.0);
        Ok(())
    }
}

fn pack(bytes: u64, lines: i64) -> Option<u8> {
    let line = u8::try_from(lines - LINE_BASE).ok().filter(|&line| line < LINE_RANGE)?;
    u8::try_from(bytes).ok()?.checked_mul(LINE_RANGE)?.checked_add(line + FIRST_PACKED)
}

fn push_extended(out: &mut Vec<u8>, opcode: DwLne, body: &[u8]) {
    out.extend([EXTENDED.0, 1 + body.len() as u8, opcode.0]);
    out.extend(body);
}

impl super::Writer for Writer {
    fn write(&mut self, row: Row<u64>, out: &mut Vec<u8>) -> Result<usize, Fault> {
        match row {
            Row::Unit { .. } => self.finish(out),
            Row::Folder(_) => self.enter(Part::Folders, out),
            Row::File { .. } => self.enter(Part::Files, out),
            _ => self.enter(Part::Program, out),
        }?;
        let (offset, mut body) = (out.len(), Vec::new());
        match row {
            Row::Unit { strings } => {
                *self =
                    Self { unit: Some(Unit { offset, part: Part::Folders, strings }), ..Self::new(self.address_size) };
                out.extend([&[0; 4][..], &VERSION.to_le_bytes(), &[0; 4], &PARAMETERS].concat());
            }
            Row::Folder(name) => push_name(out, &name)?,
            Row::File { name, folder, time, size } => {
                push_name(out, &name)?;
                [folder, time, size].into_iter().for_each(|number| push_unsigned(out, number));
            }
            Row::Sequence(start) => {
                self.address = start.address;
                push_field(&mut body, self.address_size, start.stored()?)?;
                push_extended(out, dw::DW_LNE_set_address, &body);
            }
            Row::Source(file) => {
                out.push(dw::DW_LNS_set_file.0);
                push_unsigned(out, file);
            }
            Row::Inlined { caller, name } => {
                [caller, name].into_iter().for_each(|number| push_unsigned(&mut body, number));
                push_extended(out, INLINED_CALL, &body);
            }
            Row::Line(address, line) => self.push_line(address, line, out)?,
            Row::Advance(address) => self.advance(address, out)?,
            Row::End(address) => {
                self.advance(address, out)?;
                push_extended(out, dw::DW_LNE_end_sequence, &[]);
                (self.address, self.line) = (0, 1);
            }
            Row::Opcode(bytes) => out.extend(bytes),
            _ => return Err(Fault::Misplaced),
        }
        Ok(offset)
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), Fault> {
        let Some(Unit { offset, .. }) = self.unit else { return Ok(()) };
        self.enter(Part::Program, out)?;
        let body = offset + size_of::<u32>();
        let length = (out.len() - body) as u64;
        set_field(&mut out[offset..body], length)
    }
}
