//! The parsers that are in use until a directive chooses others.

use super::{DirectiveParser, InstructionParser, LineParser, MasterParser};
use crate::assemble::arguments::find_unquoted;
use crate::assemble::{Assembler, Result, directives};
use crate::source::Text;

/// The parser named `Default`, of all four kinds. A custom parser hands it what it does not deal with itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultParser;

impl MasterParser for DefaultParser {
    fn parse(&self, assembler: &mut Assembler) {
        while let Some(line) = assembler.next_line() {
            assembler.parse_line(&line);
        }
    }
}

impl LineParser for DefaultParser {
    fn parse(&self, assembler: &mut Assembler, line: Text<'_>) -> Result {
        if line.starts_with('!') {
            return assembler.parse_directive(line.part(line.trim_end_matches([';', ' ', '\t'])));
        }
        let mut rest = line;
        while !rest.is_empty() {
            let end = find_unquoted(&rest, |byte| byte == b';').unwrap_or(rest.len());
            let statement = rest.slice(0..end).trimmed();
            if !statement.is_empty()
                && let Err(error) = assembler.parse_instruction(statement)
            {
                assembler.report(error);
            }
            rest = rest.slice((end + 1).min(rest.len())..rest.len());
        }
        Ok(())
    }
}

impl InstructionParser for DefaultParser {
    fn parse(&self, assembler: &mut Assembler, statement: Text<'_>) -> Result {
        assembler.encode(statement)
    }
}

impl DirectiveParser for DefaultParser {
    fn parse(&self, assembler: &mut Assembler, directive: Text<'_>) -> Result {
        directives::run(assembler, directive)
    }
}
