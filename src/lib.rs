//! An assembler, disassembler, checker and emulator for NVIDIA GPU machine code (SASS).

mod assemble;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod cubin;
mod diagnostic;
mod disassemble;
mod dwarf;
pub mod emulator;
mod explain;
mod fatbin;
mod isa;
#[cfg(feature = "cli")]
mod lsp;
mod patch;
mod source;
mod target;

pub use assemble::*;
pub use check::*;
pub use cubin::*;
pub use diagnostic::*;
pub use disassemble::*;
pub use fatbin::*;
pub use isa::*;
pub use patch::*;
pub use source::*;
pub use target::{Syntax, Target, UnknownName};
