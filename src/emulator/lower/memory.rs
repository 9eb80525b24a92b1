//! Loads, stores, atomics and texture fetches.

use super::lowering::{Lowering, ZERO, bank, base, offset};
use super::rounding::Edges;
use crate::emulator::Element;
use crate::emulator::lanes::{Register, Source};
use crate::emulator::program::{Action, Address, Atomic, Fetch, FetchKind, Space, Transfer};
use crate::isa::Value;

/// Each size in bytes, and whether it is signed.
const SIZES: [(&str, (u32, bool)); 7] = [
    ("U8", (1, false)),
    ("S8", (1, true)),
    ("U16", (2, false)),
    ("S16", (2, true)),
    ("32", (4, false)),
    ("64", (8, false)),
    ("128", (16, false)),
];

const CACHING: [&str; 7] = ["CA", "CG", "CS", "CV", "LU", "WB", "WT"];

type Update = fn(Element, u64, u64, u64) -> u64;

const UPDATES: [(&str, Update); 10] = [
    ("ADD", |element, old, b, _| match element {
        Element::F32 => Edges::FLUSH.result(Edges::FLUSH.operand(old as u32) + Edges::FLUSH.operand(b as u32)).into(),
        _ => old.wrapping_add(b),
    }),
    ("MIN", |element, old, b, _| if element.integer(b) < element.integer(old) { b } else { old }),
    ("MAX", |element, old, b, _| if element.integer(b) > element.integer(old) { b } else { old }),
    ("INC", |_, old, b, _| if old >= b { 0 } else { old + 1 }),
    ("DEC", |_, old, b, _| if old == 0 || old > b { b } else { old - 1 }),
    ("AND", |_, old, b, _| old & b),
    ("OR", |_, old, b, _| old | b),
    ("XOR", |_, old, b, _| old ^ b),
    ("EXCH", |_, _, b, _| b),
    ("CAS", |_, old, b, c| if old == b { c } else { old }),
];

impl Lowering<'_> {
    fn space(&self) -> Option<Space> {
        Some(match self.mnemonic() {
            "LDL" | "STL" => Space::Local,
            "LDS" | "LDSLK" | "LDS_LDU" | "STS" | "STSUL" | "STSCUL" => Space::Shared,
            "LDC" => Space::Constant(bank(self.operand("addr")?)),
            _ => Space::Generic,
        })
    }

    fn address(&mut self, name: &str, space: Space) -> Option<Address> {
        let operand = self.operand(name)?;
        let (register, offset) = (base(operand), offset(operand));
        let width = register.map_or(1, |register| register.slot().registers(self.instruction.word()));
        let bits = match space {
            // The offset's top bit is no sign here: the bank has 64 KiB.
            Space::Constant(_) if offset < 0 => 0xffff,
            _ if width == 2 => u64::MAX,
            _ => u32::MAX.into(),
        };
        Some(Address { space, base: self.group(register, width.into()).map(Source::from), offset: offset as u64, bits })
    }

    fn transfer(&mut self, address: Address, data: &str) -> Transfer {
        let (size, is_signed) = self.choose(&SIZES).unwrap_or((4, false));
        let polls = self.pick(&["CG", "CV"]).is_some() && address.space == Space::Generic;
        self.ignore(&CACHING);
        // The width of the address is that of its operand.
        self.ignore(&["E", "E1", "E2"]);
        let operand = self.operand(data);
        let data = self.group(operand, size.div_ceil(4) as usize);
        let is_output = operand.is_some_and(|operand| operand.slot().role.writes());
        Transfer { address, size, is_signed, data: if is_output { data.map(Register::as_output) } else { data }, polls }
    }

    fn emit_load(&mut self, transfer: Transfer) {
        // The compiler prefetches with a load into RZ, and the address need not be valid.
        if transfer.data[0] == Register::DISCARD {
            return self.emit(Action::Nothing, &[], &[]);
        }
        self.emit(Action::Load(transfer), &transfer.address.base, transfer.registers());
    }

    pub fn load(&mut self) -> Option<()> {
        let address = self.address("addr", self.space()?)?;
        let transfer = self.transfer(address, "d");
        if self.operand("pd").is_none() {
            self.emit_load(transfer);
        } else {
            let pd = self.predicate_output("pd");
            self.emit(Action::Lock(transfer, pd), &address.base, &[transfer.registers(), &[pd]].concat());
        }
        Some(())
    }

    pub fn load_pair(&mut self) -> Option<()> {
        let (address, second) = (self.address("addr", self.space()?)?, self.address("addr2", Space::Generic)?);
        // The first load may overwrite the address of the second.
        self.moves().map(Register::SAVED, second.base, |halves| halves);
        for (address, data) in [(address, "d"), (Address { base: Register::SAVED.map(Source::from), ..second }, "d2")] {
            let transfer = self.transfer(address, data);
            self.emit_load(transfer);
        }
        Some(())
    }

    pub fn store(&mut self) -> Option<()> {
        let address = self.address("addr", self.space()?)?;
        let transfer = self.transfer(address, "data");
        let pd = self.operand("pd").map(|_| self.predicate_output("pd"));
        let action =
            if self.mnemonic().ends_with("UL") { Action::Unlock(transfer, pd) } else { Action::Store(transfer) };
        self.emit(action, &address.base, pd.as_slice());
        Some(())
    }

    pub fn atomic(&mut self) -> Option<()> {
        self.ignore(&["E", "FTZ", "RN"]);
        let (address, update, element) =
            (self.address("addr", Space::Generic)?, self.choose(&UPDATES)?, self.element()?);
        if element.is_float() && !["ADD", "EXCH", "CAS"].iter().any(|name| self.instruction.has(name)) {
            return None;
        }
        let count = element.size() / 4;
        let data = self.group(self.operand("d"), count).map(Register::as_output);
        let b = self.group(self.operand("b"), count).map(Source::from);
        let c = self.group(self.operand("c").filter(|_| self.instruction.has("CAS")), count).map(Source::from);
        let polls = data[0] != Register::DISCARD;
        let transfer = Transfer { address, size: element.size() as u32, is_signed: false, data, polls };
        let action = Action::Atomic(Box::new(Atomic { transfer, b, c, element, update }));
        self.emit(action, &address.base, transfer.registers());
        Some(())
    }

    pub fn fetch(&mut self) -> Option<()> {
        // Linear memory has one level, so a level or a bias changes nothing.
        self.ignore(&["NODEP", "T", "P", "NDV", "LZ", "LL", "LB"]);
        let word = |name| self.operand(name).map(|operand| operand.value());
        let (kind, dimensions) = match (self.mnemonic(), word("query"), word("geometry")) {
            ("TXQ", Some(Value::Word("TEX_HEADER_DIMENSION")), _) => (FetchKind::Dimensions, 0),
            (name, None, Some(Value::Word(geometry @ ("1D" | "2D")))) => {
                (if name == "TLD" { FetchKind::Load } else { FetchKind::Sample }, if geometry == "1D" { 1 } else { 2 })
            }
            _ => return None,
        };
        let is_indirect = self.take("I");
        let run = |name, at: usize| {
            let first = self.operand(name).and_then(|operand| operand.register());
            first.map_or(Register::ZERO, |first| Register::general(first.number.saturating_add(at as u8)))
        };
        let mut arguments = (0..).map(|at| Source::from(run("a", at)));
        let indirect = if is_indirect { arguments.next() } else { None };
        let coordinates: Vec<_> = arguments.take(dimensions).collect();
        let mask = self.number("mask")?;
        let channels = (0..4).filter(|channel| mask >> channel & 1 != 0);
        let outputs: Vec<_> = channels.enumerate().map(|(at, channel)| (channel, run("d", at).as_output())).collect();
        let reads = [&coordinates[..], &[indirect.unwrap_or(ZERO)]].concat();
        let writes: Vec<_> = outputs.iter().map(|&(_, register)| register).collect();
        let slot = self.number("texture")? as u32;
        self.emit(Action::Fetch(Box::new(Fetch { slot, indirect, kind, coordinates, outputs })), &reads, &writes);
        Some(())
    }
}
