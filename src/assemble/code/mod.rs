//! Collects the words of the unit that is open.

mod labels;

use labels::Fixup;
use rustc_hash::FxHashMap;

use super::unit::Located;
use super::{Assembler, Output, Result, Schedule, Unit, UnitKind};
use crate::diagnostic::Diagnostic;
use crate::isa::{Encoded, Instruction, Problem, fermi};
use crate::source::{Span, Text};
use crate::target::Target;

/// On `sm_30` a scheduling word starts each group of this many bytes.
pub(super) const GROUP: u64 = 64;

/// A scheduling word with no field set.
const BLANK_SCHEDULE: u64 = 0x2000_0000_0000_0007;

/// Offsets into a unit are kept in 32 bits.
const LARGEST_UNIT: usize = 1 << 31;

#[derive(Default)]
pub(super) struct Code {
    pub open: Option<Open>,
    closed: Vec<Unit>,
    names: FxHashMap<Vec<u8>, Span>,
}

/// A unit, and what waits for its end.
pub(super) struct Open {
    pub unit: Unit,
    pub fixups: Vec<Fixup>,
}

/// Whether a word schedules the next seven on `sm_30`.
pub(super) fn is_schedule(word: u128) -> bool {
    word & 0xf000_0000_0000_000f == BLANK_SCHEDULE.into()
}

/// Places one of the engine's problems in the text that it was given.
pub(super) fn locate(problem: Problem, text: Text<'_>, make: fn(&Text<'_>, String) -> Diagnostic) -> Diagnostic {
    let diagnostic = make(&text.slice(problem.range), problem.message);
    let diagnostic = problem.help.into_iter().fold(diagnostic, Diagnostic::with_help);
    match problem.fix {
        Some((range, replacement)) => diagnostic.with_replacement(text.slice(range), replacement),
        None => diagnostic,
    }
}

impl UnitKind {
    fn directive(self) -> &'static str {
        if self == Self::Function { "Function" } else { "Kernel" }
    }
}

impl Assembler {
    /// The address of the next byte of code.
    pub fn address(&self) -> u64 {
        self.code.open.as_ref().map_or(self.options.address, |open| open.unit.end())
    }

    /// The kernel or function that is open.
    pub(super) fn unit(&self) -> Option<&Unit> {
        self.code.open.as_ref().map(|open| &open.unit).filter(|unit| unit.kind != UnitKind::Bare)
    }

    /// The index that the open kernel or function will have among the units, or an error at the directive that needs one.
    pub(super) fn unit_index(&self, directive: Text<'_>) -> Result<usize> {
        match self.unit() {
            Some(_) => Ok(self.code.closed.len()),
            None => Err(directive.error(format!("`{directive}` belongs between `!Kernel` and `!EndKernel`"))),
        }
    }

    /// Opens a kernel or a function. It is open even if this fails, so that its lines cause no further errors.
    pub(super) fn open_unit(&mut self, kind: UnitKind, name: Vec<u8>, place: Text<'_>) -> Result {
        self.end_open_unit();
        let earlier = self.code.names.insert(name.clone(), place.span());
        self.start(Unit::new(kind, name, place.span()));
        match earlier.filter(|_| self.options.output == Output::Cubin) {
            Some(earlier) => Err(place
                .error(format!("`{place}` is defined twice"))
                .with_related(earlier, "it was first defined here")),
            None => Ok(()),
        }
    }

    /// Closes the open unit, which should be of this kind, and resolves its labels.
    pub(super) fn close_unit(&mut self, kind: UnitKind, directive: Text<'_>) -> Result {
        let open = self.unit().map(|unit| unit.kind);
        if open.is_some() {
            self.close();
        }
        if open == Some(kind) {
            return Ok(());
        }
        Err(directive.error(format!("`{directive}` has no `!{}` before it", kind.directive())))
    }

    pub(super) fn take_units(&mut self) -> Vec<Unit> {
        self.end_open_unit();
        std::mem::take(&mut self.code.closed)
    }

    /// Closes a unit that no directive has closed.
    fn end_open_unit(&mut self) {
        if let Some(unit) = self.unit().filter(|_| !self.input.stopped) {
            let message = format!("`{}` has no `!End{}`", unit.display_name(), unit.kind.directive());
            self.report(Diagnostic::error(message).at(unit.span.clone()));
        }
        self.close();
    }

    fn start(&mut self, unit: Unit) -> &mut Open {
        self.settings.are_used = true;
        self.code.open.insert(Open { unit, fixups: Vec::new() })
    }

    fn close(&mut self) {
        let Some(mut open) = self.code.open.take() else { return };
        if !self.input.stopped {
            self.resolve(&mut open);
        }
        open.unit.code.shrink_to_fit();
        let takes_bare_code = self.options.output == Output::Code || self.options.index;
        if open.unit.kind != UnitKind::Bare || takes_bare_code || self.has_errors() {
            self.code.closed.push(open.unit);
        }
    }

    /// The unit that code goes to, which is bare code if no other is open.
    pub(super) fn open(&mut self, place: Text<'_>) -> &mut Open {
        if self.code.open.is_none() {
            if self.options.output == Output::Cubin && !self.options.index {
                let help = "put it between `!Kernel NAME` and `!EndKernel`, or ask for bare code with `--format raw`";
                self.report(place.error("this is outside any kernel").with_help(help));
            }
            let written: usize = self.code.closed.iter().map(|unit| unit.code.len()).sum();
            let address = self.options.address.wrapping_add(written as u64);
            return self.start(Unit { address, ..Unit::new(UnitKind::Bare, Vec::new(), place.span()) });
        }
        self.code.open.as_mut().expect("a unit is open")
    }

    pub(super) fn inserts_schedule(&self) -> bool {
        self.target() == Target::Sm30 && self.options.schedule != Schedule::Auto
    }

    /// Encodes a statement in which nothing is left to replace, and appends it.
    pub(super) fn encode(&mut self, statement: Text<'_>) -> Result {
        let mut warnings = Vec::new();
        let encoded = self.isa.encode(&statement, self.options.syntax, &mut warnings);
        for warning in warnings {
            self.report(locate(warning, statement, |text, message| text.warning(message)));
        }
        match encoded {
            Ok(encoded) => self.push(encoded, statement),
            Err(problem) => {
                // Later addresses stay what they will be once the line is mended.
                if let (Some(_), Ok(nop)) = (&self.code.open, self.isa.encode("NOP", None, &mut Vec::new())) {
                    self.push(nop, statement)?;
                }
                Err(locate(problem, statement, |text, message| text.error(message)))
            }
        }
    }

    pub(super) fn push(&mut self, encoded: Encoded, statement: Text<'_>) -> Result {
        let instruction = encoded.instruction;
        let Some(offset) = self.append(instruction.word(), instruction.size(), statement)? else { return Ok(()) };
        let unit = &mut self.open(statement).unit;
        unit.count(instruction);
        if instruction.size() == 16 && !encoded.has_control {
            unit.unscheduled.push(offset);
        }
        if !unit.end().is_multiple_of(instruction.size() as u64) {
            let (size, address) = (instruction.size(), unit.address.wrapping_add(offset.into()));
            let warning = statement.warning(format!("this instruction of {size} bytes starts at {address:#x}"));
            self.report(
                warning.with_help("it should start at a multiple of its size; 4-byte instructions go in pairs"),
            );
        }
        match encoded.reference {
            Some(reference) => self.refer(offset, instruction, reference, statement),
            None => Ok(()),
        }
    }

    /// Appends a word that need not be an instruction.
    pub(super) fn push_raw(&mut self, word: u128, size: usize, place: Text<'_>) -> Result {
        self.append(word, size, place)?;
        if let Some(instruction) = self.isa.decode(word).filter(|instruction| instruction.size() == size) {
            self.open(place).unit.count(instruction);
        }
        Ok(())
    }

    /// Appends bytes, after a scheduling word if one is due, and gives their offset. When scheduling words are computed,
    /// those that were written are dropped.
    fn append(&mut self, word: u128, size: usize, place: Text<'_>) -> Result<Option<u32>> {
        let (inserts, maps) = (self.inserts_schedule(), self.options.source_map);
        let unit = &mut self.open(place).unit;
        if inserts && is_schedule(word) {
            return Ok(None);
        }
        if inserts && size < 8 {
            return Err(place.error("scheduling words cannot be computed for 4-byte instructions"));
        }
        if unit.code.len() >= LARGEST_UNIT {
            return Err(place.error("a kernel can hold at most 2 GiB of code"));
        }
        if inserts && unit.end().is_multiple_of(GROUP) {
            unit.unscheduled.push(unit.code.len() as u32);
            unit.code.extend(BLANK_SCHEDULE.to_le_bytes());
        }
        let offset = unit.code.len() as u32;
        unit.code.extend_from_slice(&word.to_le_bytes()[..size]);
        if maps {
            unit.source_map.push(Located { offset, span: place.span() });
        }
        Ok(Some(offset))
    }

    /// Appends `NOP`s until the address leaves this remainder.
    pub(super) fn pad(&mut self, multiple: u64, remainder: u64, place: Text<'_>) -> Result {
        let nop = self.isa.encode("NOP", None, &mut Vec::new());
        let nop = nop.map_err(|problem| place.error(problem.message))?;
        let (address, size) = (self.open(place).unit.end(), nop.instruction.size() as u64);
        if address % size != remainder % size {
            return Err(place.error(format!("`NOP`s of {size} bytes cannot pad to this from the address {address:#x}")));
        }
        while self.address() % multiple != remainder {
            self.push(nop, place)?;
        }
        Ok(())
    }
}

impl Unit {
    /// The address after its last byte.
    fn end(&self) -> u64 {
        self.address.wrapping_add(self.code.len() as u64)
    }

    fn count(&mut self, instruction: Instruction) {
        self.registers = self.registers.max(instruction.register_count());
        self.barriers = self.barriers.max(fermi::barrier(&instruction).map_or(0, |barrier| barrier + 1));
    }
}
