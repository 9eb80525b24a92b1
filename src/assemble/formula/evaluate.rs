//! The value of an integer formula.

use super::{Node, Shape};
use crate::assemble::{Assembler, Result};
use crate::diagnostic::{Diagnostic, shorten};
use crate::source::Text;

const FUNCTIONS: [&str; 5] = ["min", "max", "abs", "log2", "defined"];

/// Refuses a result that 64 bits cannot hold, with a sign or without.
pub(super) fn fit(value: Option<i128>, place: Text<'_>) -> Result<i128> {
    let range = i128::from(i64::MIN)..=i128::from(u64::MAX);
    value.filter(|value| range.contains(value)).ok_or_else(|| place.error("this does not fit 64 bits"))
}

impl Assembler {
    /// The value of an integer expression, as braces would give it.
    pub fn evaluate(&self, expression: Text<'_>) -> std::result::Result<i128, Diagnostic> {
        self.integer(expression, &super::parse(expression)?)
    }

    /// `text` is what the node was parsed from.
    pub(in crate::assemble) fn integer(&self, text: Text<'_>, node: &Node<'_>) -> Result<i128> {
        let (place, value) = (text.part(node.text), |node| self.integer(text, node));
        match &node.shape {
            Shape::Integer(value) => Ok(*value),
            Shape::Name | Shape::Index(_) => self.named_integer(place),
            Shape::Unary(operator, operand) => {
                let value = value(operand)?;
                let result = match operator {
                    b'-' => -value,
                    b'~' => !value,
                    b'!' => (value == 0).into(),
                    b'|' => value.abs(),
                    _ => value,
                };
                fit(Some(result), place)
            }
            Shape::Binary(operator, sides) => self.binary(text, place, operator, sides),
            Shape::Choice(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
            Shape::Call(name, arguments) => self.function(text, place, name, arguments),
            _ => Err(place.error(format!("`{}` is not an integer", shorten(&place)))),
        }
    }

    fn binary(&self, text: Text<'_>, place: Text<'_>, operator: &str, [left, right]: &[Node<'_>; 2]) -> Result<i128> {
        if let ("==" | "!=", Shape::Name, Shape::Quoted) = (operator, &left.shape, &right.shape) {
            let value = self.expander.value(left.text).ok_or_else(|| self.undefined(text.part(left.text)))?;
            return Ok(((*value.text == right.text[1..right.text.len() - 1]) == (operator == "==")).into());
        }
        let a = self.integer(text, left)?;
        if (operator == "&&" && a == 0) || (operator == "||" && a != 0) {
            return Ok((a != 0).into());
        }
        let b = self.integer(text, right)?;
        let result = match operator {
            "/" | "%" if b == 0 => return Err(place.error("this divides by zero")),
            "<<" | ">>" if !(0..64).contains(&b) => return Err(place.error(format!("a shift is by 0 to 63, not {b}"))),
            "*" => return fit(a.checked_mul(b), place),
            "+" => a + b,
            "-" => a - b,
            "/" => a / b,
            "%" => a % b,
            "<<" => a << b,
            ">>" => a >> b,
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            ">=" => (a >= b).into(),
            _ => (b != 0).into(),
        };
        fit(Some(result), place)
    }

    fn function(&self, text: Text<'_>, place: Text<'_>, name: &str, arguments: &[Node<'_>]) -> Result<i128> {
        let value = |node| self.integer(text, node);
        match (name, arguments) {
            ("min", [a, b]) => Ok(value(a)?.min(value(b)?)),
            ("max", [a, b]) => Ok(value(a)?.max(value(b)?)),
            ("abs", [a]) => Ok(value(a)?.abs()),
            ("log2", [a]) => match value(a)? {
                power @ 1.. if power.count_ones() == 1 => Ok(power.ilog2().into()),
                other => Err(place.error(format!("`log2` needs a power of two, and this is {other}"))),
            },
            ("defined", [Node { text: name, shape: Shape::Name }]) => {
                let expander = &self.expander;
                Ok((expander.value(name).is_some() || expander.has_macro(name) || self.names.find(name).is_some())
                    .into())
            }
            _ => Err(place
                .error(format!("there is no function `{}` with such arguments", shorten(name)))
                .with_note("the functions are `min(A, B)`, `max(A, B)`, `abs(A)`, `log2(A)` and `defined(NAME)`")
                .with_suggestion(text.part(name), FUNCTIONS.into_iter().filter(|&known| known != name))),
        }
    }

    fn named_integer(&self, name: Text<'_>) -> Result<i128> {
        if let Some(value) = self.expander.value(&name) {
            return value.integer.ok_or_else(|| {
                name.error(format!(
                    "`{}` stands for `{}`, which is not an integer",
                    shorten(&name),
                    shorten(&value.text)
                ))
            });
        }
        match self.named(name)? {
            Some(named) => {
                named.shared_address().filter(|_| named.length == name.len()).map(i128::from).ok_or_else(|| {
                    name.error(format!("the value of `{}` is not known until the kernel runs", shorten(&name)))
                })
            }
            None => Err(self.undefined(name)),
        }
    }

    fn undefined(&self, name: Text<'_>) -> Diagnostic {
        name.error(format!("`{}` is not defined", shorten(&name)))
            .with_help("define it with `!Define`, or with `-D` on the command line")
            .with_suggestion(name, self.expander.names().chain(self.names.names()))
    }
}
