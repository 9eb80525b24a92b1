//! The directives that describe a cubin, and the cubin that they and the units make.

use super::directives::Builtin;
use super::{Assembler, Unit};

/// What the directives have declared so far. It is `assembler.container`.
#[derive(Default)]
pub(super) struct Container {}

/// `-E` prints these as they stand after expansion, with their data lines.
pub(super) const DIRECTIVES: &[Builtin] = &[];

/// The offset in constant bank 0 of the open kernel's newest parameter, for named parameters.
pub(super) fn last_parameter(_assembler: &Assembler) -> u32 {
    0
}

/// The address at which a kernel's own shared memory starts, and the bytes that the open kernel has declared so far.
pub(super) fn shared_memory(_assembler: &Assembler) -> (u32, u32) {
    (0, 0)
}

/// Called once for `Output::Cubin`, after errors too, so that unknown symbols are reported. `units` are scheduled, and
/// indexed as `Assembler::unit_index` gave. The bytes are dropped if any error was reported.
pub(super) fn build(assembler: &mut Assembler, units: &mut [Unit]) -> Vec<u8> {
    for unit in units.iter() {
        unit.symbols.iter().for_each(|used| assembler.report(unit.unknown_label(&used.name, &used.span)));
    }
    assembler.report(crate::diagnostic::Diagnostic::error("this build cannot write cubins"));
    Vec::new()
}
