//! The instruction parser `Expression`: an assignment becomes the one instruction that does it.
//!
//! Its modules list the texts that could do it, best first. The first that the target encodes exactly is used, so
//! the description alone knows which operands and immediates each instruction takes.

mod functions;
mod logic;
mod memory;
mod operand;
mod patterns;
mod select;

use operand::Context;

use super::{DefaultParser, InstructionParser};
use crate::assemble::formula::{self, Node, Shape};
use crate::assemble::lexical::{Head, find_outside};
use crate::assemble::{Assembler, Result};
use crate::source::Text;
use crate::target::Syntax;

pub(super) struct Expression;

impl InstructionParser for Expression {
    fn parse(&self, assembler: &mut Assembler, statement: Text<'_>) -> Result {
        let head = Head::of(&statement);
        let (prefix, rest) = (&statement[..head.mnemonic.start], statement.slice(head.mnemonic.start..statement.len()));
        let Some(equals) = assignment(assembler, &rest) else { return DefaultParser.parse(assembler, statement) };
        // Where the two spellings differ, the texts are written for the one in force.
        let syntax = assembler.options.syntax;
        assembler.options.syntax = syntax.or(Some(Syntax::Cuda4));
        let result =
            instruction(assembler, rest, equals).and_then(|text| assembler.emit(statement, &[prefix, &text].concat()));
        assembler.options.syntax = syntax;
        result
    }
}

/// Where the `=` is, unless this is an ordinary instruction or a call, which may have one in `&name=` or in an argument.
fn assignment(assembler: &Assembler, text: &str) -> Option<usize> {
    let equals = find_outside(text, |byte| byte == b'=')?;
    let target = text[..equals].trim_end_matches(|last: char| last.is_ascii_punctuation() && last != ']').trim_end();
    let name = &text[Head::of(text).mnemonic];
    let is_operation = || assembler.isa.op(&name.to_ascii_uppercase()).is_some() || assembler.expander.has_macro(name);
    let has_operands = find_outside(target, |byte| byte.is_ascii_whitespace()).is_some();
    (!(has_operands && is_operation())).then_some(equals)
}

fn instruction(assembler: &Assembler, statement: Text<'_>, equals: usize) -> Result<String> {
    let left = statement[..equals].trim_end();
    let operator =
        ["<<", ">>", "+", "-", "*", "/", "%", "&", "|", "^"].into_iter().find(|operator| left.ends_with(operator));
    let left = formula::parse(statement.part(&left[..left.len() - operator.map_or(0, str::len)]).trimmed())?;
    let mut right = formula::parse(statement.slice(equals + 1..statement.len()).trimmed())?;
    if let Some(operator) = operator {
        right = Node { text: statement.as_str(), shape: Shape::Binary(operator, Box::new([left.clone(), right])) };
    }
    let context = Context { assembler, statement };
    match context.access(&left, &right)? {
        Some(text) => Ok(text),
        None => context.select(&left, &right),
    }
}
