//! Patterns for instructions, in which `#0` is the result and `#1` on are the sources.

use super::operand::{Context, Operand};
use crate::assemble::Result;
use crate::assemble::formula::{Node, Shape};
use crate::assemble::names::{Class, Type};

/// What an operation is done on, which names its instruction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Single,
    Double,
    Fermi,
    Modern,
}

/// The patterns, each followed by its twin with the first two sources swapped.
pub(super) fn commuted(patterns: &[&str]) -> Vec<String> {
    let swap = |pattern: &str| pattern.replace("#1", "#_").replace("#2", "#1").replace("#_", "#2");
    patterns.iter().flat_map(|pattern| [pattern.to_string(), swap(pattern)]).collect()
}

pub(super) fn unsigned(of: Type) -> &'static str {
    if of.class == Class::Unsigned { ".U32" } else { "" }
}

/// The sides of a node that has this operator.
pub(super) fn sides<'a, 'b>(node: &'b Node<'a>, wanted: &str) -> Option<[&'b Node<'a>; 2]> {
    match &node.shape {
        Shape::Binary(operator, sides) if *operator == wanted => Some([&sides[0], &sides[1]]),
        _ => None,
    }
}

impl<'a> Context<'a> {
    /// Puts operands into the first pattern that takes them, which is made uniform if the result is.
    pub fn fill(&self, patterns: &[impl AsRef<str>], of: Type, operands: &[Operand<'a>]) -> Result<String> {
        let is_uniform = operands[0].is_uniform();
        let spell = |&operand: &Operand<'a>| self.spell(operand, of, if is_uniform { "URZ" } else { "RZ" });
        let texts = operands.iter().map(spell).collect::<Result<Vec<_>>>()?;
        Ok(self.best(patterns.iter().map(|pattern| {
            let uniform =
                is_uniform.then(|| format!("U{}", pattern.as_ref()).replace("RZ", "URZ").replace("PT", "UPT"));
            let mut pieces = uniform.as_deref().unwrap_or(pattern.as_ref()).split('#');
            let mut text = String::with_capacity(64) + pieces.next().unwrap_or_default();
            pieces.for_each(|piece| text.extend([&texts[usize::from(piece.as_bytes()[0] - b'0')], &piece[1..]]));
            text
        })))
    }

    /// The first text that assembles with no message. If none does, it is the very first, whose message says why.
    pub fn best(&self, texts: impl IntoIterator<Item = String>) -> String {
        let mut texts = texts.into_iter().peekable();
        let first = texts.next().unwrap_or_default();
        let accepts = |text: &String| self.assembler.accepts(self.statement, text);
        if texts.peek().is_none() || accepts(&first) { first } else { texts.find(accepts).unwrap_or(first) }
    }

    pub fn unit(&self, whole: &Node<'a>, of: Type) -> Result<Unit> {
        match (of.class, of.bytes) {
            (Class::Float, 4) => Ok(Unit::Single),
            (Class::Float, _) => Ok(Unit::Double),
            (_, 4) => Ok(if self.assembler.target().is_fermi() { Unit::Fermi } else { Unit::Modern }),
            _ => Err(self.too_much(whole).with_help("work on the halves of a wide integer, `.lo` and `.hi`")),
        }
    }

    /// An operation whose result and sources have one type.
    pub fn operation(
        &self,
        whole: &Node<'a>,
        operands: &[Operand<'a>],
        patterns: impl FnOnce(Unit, Type) -> Vec<String>,
    ) -> Result<String> {
        let of = self.common_type(operands)?;
        let patterns = patterns(self.unit(whole, of)?, of);
        if patterns.is_empty() { Err(self.too_much(whole)) } else { self.fill(&patterns, of, operands) }
    }
}
