//! Defines labels, and fills in the operands that name them.

use std::collections::hash_map::Entry;

use super::Open;
use crate::assemble::arguments::read_name;
use crate::assemble::unit::{Label, SymbolUse};
use crate::assemble::{Assembler, Result, Unit};
use crate::diagnostic::{Diagnostic, shorten};
use crate::isa::table::Kind;
use crate::isa::{Instruction, Reference, Referent};
use crate::source::{Span, Text};

/// An operand that is filled in when its unit ends.
pub(in crate::assemble) struct Fixup {
    offset: u32,
    instruction: Instruction,
    reference: Reference,
    /// Empty for an address that is written as a number.
    name: Vec<u8>,
    span: Span,
}

impl Assembler {
    pub(in crate::assemble) fn define_label(&mut self, written: Text<'_>) -> Result {
        let name = read_name(written, "a name")?;
        let unit = &mut self.open(written).unit;
        match unit.labels.entry(name.into()) {
            Entry::Vacant(entry) => {
                entry.insert(Label { offset: unit.code.len() as u32, span: written.span() });
                Ok(())
            }
            Entry::Occupied(entry) => Err(written
                .error(format!("the label `{}` is defined twice", shorten(&written)))
                .with_related(entry.get().span.clone(), "it was first defined here")),
        }
    }

    pub(super) fn refer(
        &mut self,
        offset: u32,
        instruction: Instruction,
        reference: Reference,
        statement: Text<'_>,
    ) -> Result {
        let written = statement.slice(reference.range());
        let name = match reference.referent {
            Referent::Address(_) => Vec::new(),
            Referent::Name { .. } => read_name(written, "a label")?,
        };
        self.open(statement).fixups.push(Fixup { offset, instruction, reference, name, span: written.span() });
        Ok(())
    }

    pub(super) fn resolve(&mut self, open: &mut Open) {
        let unit = &mut open.unit;
        for fixup in open.fixups.drain(..) {
            let Fixup { offset, instruction, reference, .. } = fixup;
            let slot = instruction.slot(reference.slot.into()).slot();
            let is_relative = slot.pcrel || matches!(slot.kind, Kind::Relative);
            let target = match (reference.referent, unit.labels.get(fixup.name.as_slice())) {
                (Referent::Address(address), _) => address,
                (_, Some(label)) => unit.address.wrapping_add(label.offset.into()) as i64,
                (_, None) if is_relative && fixup.name == unit.name => 0,
                (_, None) => {
                    unit.symbols.push(SymbolUse { offset, instruction, reference, name: fixup.name, span: fixup.span });
                    continue;
                }
            };
            if let Err(error) = unit.fill(offset, instruction, &reference, target, &fixup.span) {
                self.report(error);
            }
        }
    }
}

impl Unit {
    /// Writes the instruction at `offset` again, with its reference leading to `target`.
    pub(crate) fn fill(
        &mut self,
        offset: u32,
        instruction: Instruction,
        reference: &Reference,
        target: i64,
        span: &Span,
    ) -> Result {
        let address = self.address.wrapping_add(offset.into());
        let filled = instruction.with_reference(reference, target, address).map_err(|problem| {
            problem.help.into_iter().fold(Diagnostic::error(problem.message).at(span.clone()), Diagnostic::with_help)
        })?;
        let size = filled.size();
        self.code[offset as usize..][..size].copy_from_slice(&filled.word().to_le_bytes()[..size]);
        Ok(())
    }
}
