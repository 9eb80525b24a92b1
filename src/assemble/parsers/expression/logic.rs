//! Logic on bits and on predicates, comparisons, and selection by a predicate.

use super::operand::{Context, Kind, Operand};
use super::patterns::{Unit, commuted, sides, unsigned};
use crate::assemble::Result;
use crate::assemble::formula::{Node, Shape};
use crate::assemble::names::{Class, Type};
use crate::target::Syntax;

/// Each comparison, its name, and its name with the sides swapped.
const TESTS: [(&str, &str, &str); 6] = [
    ("<", "LT", "GT"),
    ("<=", "LE", "GE"),
    (">", "GT", "LT"),
    (">=", "GE", "LE"),
    ("==", "EQ", "EQ"),
    ("!=", "NE", "NE"),
];

/// The truth tables of the three inputs of `LOP3`.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

fn logic(operator: &str) -> Option<&'static str> {
    [("&", "AND"), ("|", "OR"), ("^", "XOR")].iter().find(|(sign, _)| operator.starts_with(sign)).map(|(_, name)| *name)
}

fn truth(operator: &str, a: u8, b: u8) -> u8 {
    match logic(operator) {
        Some("AND") => a & b,
        Some("OR") => a | b,
        _ => a ^ b,
    }
}

impl<'a> Context<'a> {
    pub fn bitwise(&self, result: Operand<'a>, whole: &Node<'a>) -> Result<String> {
        if self.assembler.target().is_fermi() {
            let (operands, patterns) = match &whole.shape {
                Shape::Binary(operator, sides) => {
                    let [a, b] = self.leaves(whole, [&sides[0], &sides[1]])?;
                    let name = logic(operator).unwrap_or_default();
                    (
                        vec![result, a, b],
                        commuted(&[&format!("LOP.{name} #0, #1, #2"), &format!("LOP32I.{name} #0, #1, #2")]),
                    )
                }
                _ => (vec![result, self.leaves(whole, [whole])?[0]], vec!["LOP.PASS_B #0, RZ, #1".into()]),
            };
            return self.operation(whole, &operands, |unit, _| if unit == Unit::Fermi { patterns } else { Vec::new() });
        }
        let mut operands = vec![result];
        self.table(whole, whole, &mut operands, [0; 3])?;
        // Only the second input can be a number or a constant, so each source gets a turn there.
        let pattern = |order: [usize; 3]| {
            let table = self.table(
                whole,
                whole,
                &mut vec![result],
                [0, 1, 2].map(|source| INPUTS[order.iter().position(|&input| input == source).unwrap_or(0)]),
            )?;
            let inputs =
                order.map(|source| if source + 1 < operands.len() { format!("#{}", source + 1) } else { "RZ".into() });
            Ok(format!("LOP3.LUT #0, {}, {table:#x}, !PT", inputs.join(", ")))
        };
        let patterns = [[0, 1, 2], [1, 0, 2], [0, 2, 1]].into_iter().map(pattern).collect::<Result<Vec<_>>>()?;
        self.operation(whole, &operands, |unit, _| if unit == Unit::Modern { patterns } else { Vec::new() })
    }

    /// The truth table of a formula of logic, given that of each source. It appends the sources, without their signs.
    fn table(&self, whole: &Node<'a>, node: &Node<'a>, operands: &mut Vec<Operand<'a>>, inputs: [u8; 3]) -> Result<u8> {
        let is_test = operands[0].is_predicate();
        match &node.shape {
            Shape::Binary(operator, sides)
                if logic(operator).is_some() && !self.is_integer(node) && (is_test || operator.len() == 1) =>
            {
                let first = self.table(whole, &sides[0], operands, inputs)?;
                Ok(truth(operator, first, self.table(whole, &sides[1], operands, inputs)?))
            }
            Shape::Unary(sign, operand) if *sign == if is_test { b'!' } else { b'~' } && !self.is_integer(node) => {
                Ok(!self.table(whole, operand, operands, inputs)?)
            }
            _ => {
                operands.extend(self.leaves(whole, [node])?);
                inputs.get(operands.len() - 2).copied().ok_or_else(|| self.too_much(whole))
            }
        }
    }

    pub fn choice(&self, result: Operand<'a>, whole: &Node<'a>, parts: &[Node<'a>; 3]) -> Result<String> {
        let [test, a, b] = self.leaves(whole, [&parts[0], &parts[1], &parts[2]])?;
        let of = self.common_type(&[result, a, b])?;
        if !test.is_predicate() || of.bytes != 4 {
            return Err(self.too_much(whole));
        }
        // `SEL` takes a float only as its bits.
        let bits = |operand: Operand<'a>| {
            let value = match (operand.kind, of.class) {
                (Kind::Float(value), Class::Float) => value as f32,
                (Kind::Integer(value), Class::Float) => self.spell(operand, of, "").map(|_| value as f32)?,
                _ => return Ok(operand),
            };
            Result::Ok(Operand { kind: Kind::Integer(value.to_bits().into()), ..operand })
        };
        let patterns = ["SEL #0, #1, #2, #3", "SEL #0, #2, #1, #4"];
        self.fill(&patterns, Type::WORD, &[result, bits(a)?, bits(b)?, test, test.negated()])
    }

    /// A comparison, perhaps combined with a predicate, or logic on predicates.
    pub fn test(&self, result: Operand<'a>, whole: &Node<'a>) -> Result<String> {
        let comparison = |node: &Node<'a>| TESTS.iter().find(|(operator, ..)| sides(node, operator).is_some());
        let always =
            Operand { text: if result.is_uniform() { "UPT" } else { "PT" }, declared: Some(Type::PREDICATE), ..result };
        let (node, combiner, other) = match &whole.shape {
            Shape::Binary(operator, parts)
                if logic(operator).is_some() && parts.iter().any(|part| comparison(part).is_some()) =>
            {
                let first = usize::from(comparison(&parts[0]).is_none());
                (&parts[first], logic(operator).unwrap_or_default(), self.leaves(whole, [&parts[1 - first]])?[0])
            }
            _ => (whole, "AND", always),
        };
        let Some((&(_, test, mirrored), [a, b])) =
            comparison(node).and_then(|found| Some((found, sides(node, found.0)?)))
        else {
            return self.predicate_logic(result, whole, always);
        };
        let [a, b] = self.leaves(whole, [a, b])?;
        let of = self.common_type(&[a, b])?;
        let is_large = |side: &&Operand<'_>| matches!(side.kind, Kind::Integer(0x8000_0000..));
        if let Some(large) = [a, b].iter().find(is_large).filter(|_| of.class == Class::Signed) {
            return Err(self.error(large.text, "this is too large for a comparison of `s32`"));
        }
        // As in C, `!=` holds for a NaN.
        let unordered = if test == "NE" { "U" } else { "" };
        let (name, suffix) = match self.unit(whole, of)? {
            Unit::Single => ("FSETP", unordered),
            Unit::Double => ("DSETP", unordered),
            _ => ("ISETP", unsigned(of)),
        };
        let patterns = [(test, "#1, #2"), (mirrored, "#2, #1")]
            .map(|(test, order)| format!("{name}.{test}{suffix}.{combiner} #0, PT, {order}, #3"));
        self.fill(&patterns, of, &[result, a, b, other])
    }

    fn predicate_logic(&self, result: Operand<'a>, whole: &Node<'a>, always: Operand<'a>) -> Result<String> {
        let mut operands = vec![result];
        let pattern = if self.assembler.target().is_fermi() {
            let (name, [a, b]) = match &whole.shape {
                Shape::Binary(operator, sides) => {
                    (logic(operator).ok_or_else(|| self.too_much(whole))?, self.leaves(whole, [&sides[0], &sides[1]])?)
                }
                _ => ("AND", [self.leaves(whole, [whole])?[0], always]),
            };
            operands.extend([a, b]);
            let order = if self.assembler.options.syntax == Some(Syntax::Cuda5) { "#1, #2, PT" } else { "PT, #2, #1" };
            format!("PSETP.{name}.AND #0, PT, {order}")
        } else {
            let table = self.table(whole, whole, &mut operands, INPUTS)?;
            operands.resize(4, always);
            format!("PLOP3.LUT #0, PT, #1, #2, #3, {table:#x}, 0x0")
        };
        if let Some(number) = operands.iter().find(|operand| !operand.is_predicate()) {
            return Err(self.error(number.text, "a predicate is set from a comparison, or from other predicates"));
        }
        self.fill(&[pattern], Type::PREDICATE, &operands)
    }
}
