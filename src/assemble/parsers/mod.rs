//! The four kinds of parser, and the set of them that a source can choose from.

mod default;
mod expression;
mod extensions;
mod structured;

pub use default::DefaultParser;
use expression::Expression;
pub(super) use extensions::Current;
pub use extensions::Extensions;
use structured::Structured;

use super::Assembler;
use crate::diagnostic::Diagnostic;
use crate::source::Text;

/// Reads lines, in any order that it likes. `!SetMasterParser` chooses one.
///
/// Every parser is shared between runs, and may be entered again from a macro or an include. What it must remember goes
/// in [`Assembler::state`].
pub trait MasterParser: Send + Sync {
    /// Takes lines from [`Assembler::next_line`] until there are none, and gives those that are not its own to
    /// [`Assembler::parse_line`]. It is called for each file, macro call and turn of a loop.
    fn parse(&self, assembler: &mut Assembler);
}

/// Cuts one line into a directive or instructions. `!SetLineParser` chooses one.
pub trait LineParser: Send + Sync {
    /// `line` is trimmed and not empty, has no comments, and has had its braces and defined names replaced.
    fn parse(&self, assembler: &mut Assembler, line: Text<'_>) -> Result<(), Diagnostic>;
}

/// Turns one statement into code. `!SetInstructionParser` chooses one.
pub trait InstructionParser: Send + Sync {
    /// `statement` is trimmed and not empty, and has no semicolon.
    fn parse(&self, assembler: &mut Assembler, statement: Text<'_>) -> Result<(), Diagnostic>;
}

/// Carries out one directive. `!SetDirectiveParser` chooses one.
pub trait DirectiveParser: Send + Sync {
    /// `directive` starts with its `!`, and has no final semicolon.
    fn parse(&self, assembler: &mut Assembler, directive: Text<'_>) -> Result<(), Diagnostic>;
}
