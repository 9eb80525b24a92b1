//! The directives that describe a cubin, and the cubin that they and the units make.
//!
//! `read` has the directives. They fill in each unit's `Resources` and, in text from the disassembler, a whole `Layout`
//! of sections, symbols and segments. `complete` adds to the layout whatever it lacks, which for a source written from
//! nothing is everything. `write` turns its names and labels into numbers, and lays out the bytes.

mod complete;
mod declared;
mod layout;
mod read;
mod write;

use declared::{Block, Declaration, Resources};
use layout::Layout;
pub(super) use read::{DIRECTIVES, trails};

use super::{Assembler, Unit};
use crate::cubin::conventions;

/// What the directives have declared so far. It is `assembler.container`.
#[derive(Default)]
pub(super) struct Container {
    /// By the index of the unit. Those at the end that declare nothing are missing.
    resources: Vec<Resources>,
    /// The size of the user's constant bank.
    bank_size: Option<u32>,
    /// The runs of values in that bank and in global memory. The last is open while `assembler.data` is set.
    blocks: Vec<Block>,
    declarations: Vec<Declaration>,
    is_relocatable: bool,
    /// Present from `!Cubin` on.
    layout: Option<Layout>,
}

fn open_resources(assembler: &Assembler) -> Option<&Resources> {
    assembler.container.resources.last().filter(|resources| assembler.unit().is_some_and(|unit| resources.is_of(unit)))
}

/// The offset in constant bank 0 of the open kernel's newest parameter, for named parameters.
pub(super) fn last_parameter(assembler: &Assembler) -> u32 {
    let last = open_resources(assembler).and_then(|resources| resources.parameters.last());
    conventions::parameter_base(assembler.target()) + last.map_or(0, |parameter| parameter.offset)
}

/// The address at which a kernel's own shared memory starts, and the bytes that the open kernel has declared so far.
pub(super) fn shared_memory(assembler: &Assembler) -> (u32, u32) {
    let declared = open_resources(assembler).and_then(|resources| resources.shared.as_ref());
    (conventions::reserved_shared(assembler.target()), declared.map_or(0, |(size, _)| *size))
}

/// Called once for `Output::Cubin`, after errors too, so that unknown symbols are reported. `units` are scheduled, and
/// indexed as `Assembler::unit_index` gave. The bytes are dropped if any error was reported.
pub(super) fn build(assembler: &mut Assembler, units: &mut [Unit]) -> Vec<u8> {
    read::end_open_block(assembler);
    let container = std::mem::take(&mut assembler.container);
    let mut program = complete::Program::new(assembler, container, units);
    let built = program.complete().and_then(|()| write::write(&program));
    let had_errors = assembler.has_errors() || program.diagnostics.iter().any(|found| found.is_error());
    program.diagnostics.into_iter().for_each(|diagnostic| assembler.report(diagnostic));
    built.unwrap_or_else(|error| {
        // After another error this one is likely to be its echo.
        if !had_errors {
            assembler.report(error);
        }
        Vec::new()
    })
}
