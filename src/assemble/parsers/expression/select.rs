//! Tells the kinds of assignment apart, and has the instructions for copies and arithmetic.

use super::memory::CONSTANT_LOADS;
use super::operand::{Context, Kind, Operand};
use super::patterns::{Unit, commuted, sides, unsigned};
use crate::assemble::Result;
use crate::assemble::formula::{Node, Shape};
use crate::assemble::names::Class;

impl<'a> Context<'a> {
    pub fn select(&self, left: &Node<'a>, right: &Node<'a>) -> Result<String> {
        let result = self.leaf(left)?.filter(|result| matches!(result.kind, Kind::Register(_)) && !result.has_sign());
        let result = result.ok_or_else(|| self.error(left.text, "only a register or memory can be assigned to"))?;
        if result.is_predicate() {
            return self.test(result, right);
        }
        if let Some(source) = self.leaf(right)? {
            return self.copy(result, source, right);
        }
        match &right.shape {
            Shape::Binary(operator @ ("+" | "-"), terms) => self.sum(result, right, terms, *operator == "-"),
            Shape::Binary("*", factors) => {
                let [a, b] = self.leaves(right, [&factors[0], &factors[1]])?;
                self.product(right, result, [a, b], None)
            }
            Shape::Binary(operator @ ("<<" | ">>"), parts) => self.shift(result, right, parts, *operator == "<<"),
            Shape::Binary("&" | "|" | "^", _) | Shape::Unary(b'~', _) => self.bitwise(result, right),
            Shape::Choice(parts) => self.choice(result, right, parts),
            Shape::Call(name, arguments) => self.call(result, right, name, arguments),
            Shape::Binary("/" | "%", _) => Err(self.too_much(right).with_help("multiply by `rcp(x)`, or shift")),
            _ => Err(self.too_much(right)),
        }
    }

    pub fn copy(&self, result: Operand<'a>, source: Operand<'a>, whole: &Node<'a>) -> Result<String> {
        let (of, operands) = (self.common_type(&[result, source])?, [result, source]);
        let is_untyped = result.declared.is_none_or(|declared| declared.class == Class::Bits);
        let float = match source.kind {
            Kind::Float(value) if is_untyped || of.class == Class::Float => Some(value as f32),
            Kind::Integer(value) if of.class == Class::Float && !source.text.contains("0x") => Some(value as f32),
            _ => None,
        };
        let special = |names: &[&str], size: &str| {
            Ok(self.best(names.iter().map(|name| format!("{name}{size} {}, {}", result.text, source.text))))
        };
        match (source.kind, float) {
            _ if source.is_inverted => self.bitwise(result, whole),
            _ if source.is_absolute && !source.is_negated && self.unit(whole, of)? == Unit::Modern => {
                self.fill(&["IABS #0, #1"], of, &[result, Operand { is_absolute: false, ..source }])
            }
            // Adding -0 changes no value, not even the sign of a zero.
            _ if source.has_sign() => self.operation(whole, &operands, |unit, _| match unit {
                Unit::Single => vec!["FADD #0, -RZ, #1".into()],
                Unit::Double => vec!["DADD #0, -RZ, #1".into()],
                Unit::Fermi if source.is_absolute => vec!["I2I.S32.S32 #0, #1".into()],
                Unit::Fermi => vec!["IADD #0, RZ, #1".into()],
                Unit::Modern if !source.is_absolute => {
                    vec!["IADD3 #0, RZ, #1, RZ".into(), "IADD3 #0, PT, PT, RZ, #1, RZ".into()]
                }
                Unit::Modern => Vec::new(),
            }),
            (Kind::Special, _) => special(&["S2R", "S2UR", "CS2R"], ""),
            (Kind::Constant, _) if of.bytes > 4 => special(&CONSTANT_LOADS[1..], &format!(".{}", 8 * of.bytes)),
            (Kind::Constant, _) => special(self.constant_loads(), ""),
            _ if of.bytes > 4 => Err(self.too_much(whole).with_help("copy the halves, `.lo` and `.hi`")),
            (Kind::Register(_), _) if result.is_uniform() => special(&["UMOV", "R2UR"], ""),
            (_, Some(value)) if value.is_infinite() && source.text != "INF" => {
                Err(self.error(source.text, "this is too large for an `f32`"))
            }
            (_, Some(value)) if value.to_bits() != 0 => {
                let name = if self.assembler.target().is_fermi() { "MOV32I" } else { "MOV" };
                self.fill(&[format!("{name} #0, {:#x}", value.to_bits())], of, &[result])
            }
            (_, Some(_)) => self.fill(&["MOV #0, RZ"], of, &[result]),
            _ => self.fill(&["MOV #0, #1", "MOV32I #0, #1"], of, &operands),
        }
    }

    fn sum(&self, result: Operand<'a>, whole: &Node<'a>, terms: &[Node<'a>; 2], subtracts: bool) -> Result<String> {
        let signed =
            |operand: Operand<'a>, term: usize| if subtracts && term == 1 { operand.negated() } else { operand };
        for (term, other) in [(0, 1), (1, 0)].into_iter().filter(|&(term, _)| !self.is_integer(&terms[term])) {
            if let Some([a, b]) = sides(&terms[term], "*") {
                let [a, b, c] = self.leaves(whole, [a, b, &terms[other]])?;
                return self.product(whole, result, [signed(a, term), b], Some(signed(c, other)));
            }
            if let Some([a, shift]) = sides(&terms[term], "<<").filter(|[_, shift]| self.is_integer(shift)) {
                let [a, b] = self.leaves(whole, [a, &terms[other]])?;
                let shift = self.assembler.integer(self.statement, shift)?;
                return self.operation(whole, &[result, signed(a, term), signed(b, other)], |unit, _| match unit {
                    Unit::Fermi => ["ISCADD", "ISCADD32I"].map(|name| format!("{name} #0, #1, #2, {shift}")).into(),
                    Unit::Modern => vec![format!("LEA #0, #1, #2, {shift}")],
                    _ => Vec::new(),
                });
            }
        }
        if let Shape::Binary(first @ ("+" | "-"), inner) = &terms[0].shape
            && !self.is_integer(&terms[0])
        {
            let [a, b, c] = self.leaves(whole, [&inner[0], &inner[1], &terms[1]])?;
            let operands = [result, a, if *first == "-" { b.negated() } else { b }, signed(c, 1)];
            // Two integers are one, unless floats would be rounded between them.
            if let (Kind::Integer(left), Kind::Integer(right)) = (operands[2].kind, operands[3].kind)
                && self.common_type(&operands)?.is_integer()
            {
                return self.add(whole, [result, a, Operand { kind: Kind::Integer(left + right), ..b }]);
            }
            let orders = ["#1, #2, #3", "#1, #3, #2", "#2, #1, #3"].into_iter();
            let patterns =
                orders.flat_map(|order| [format!("IADD3 #0, {order}"), format!("IADD3 #0, PT, PT, {order}")]);
            return self.operation(whole, &operands, |unit, _| patterns.filter(|_| unit == Unit::Modern).collect());
        }
        let [a, b] = self.leaves(whole, [&terms[0], &terms[1]])?;
        self.add(whole, [result, a, signed(b, 1)])
    }

    fn add(&self, whole: &Node<'a>, operands: [Operand<'a>; 3]) -> Result<String> {
        self.operation(whole, &operands, |unit, _| {
            commuted(match unit {
                Unit::Single => &["FADD #0, #1, #2", "FADD32I #0, #1, #2"],
                Unit::Double => &["DADD #0, #1, #2"],
                Unit::Fermi => &["IADD #0, #1, #2", "IADD32I #0, #1, #2"],
                Unit::Modern => &["IADD3 #0, #1, #2, RZ", "IADD3 #0, PT, PT, #1, #2, RZ"],
            })
        })
    }

    fn product(
        &self,
        whole: &Node<'a>,
        result: Operand<'a>,
        [a, b]: [Operand<'a>; 2],
        c: Option<Operand<'a>>,
    ) -> Result<String> {
        // The first factor is the one that can carry a minus.
        let [a, b] = if b.is_negated { [a.negated(), b.negated()] } else { [a, b] };
        let [a, b] = if a.is_negated && matches!(b.kind, Kind::Integer(_) | Kind::Float(_)) {
            [a.negated(), b.negated()]
        } else {
            [a, b]
        };
        let operands: Vec<_> = [result, a, b].into_iter().chain(c).collect();
        if result.declared.is_some_and(|wide| wide.is_integer() && wide.bytes == 8)
            && !self.assembler.target().is_fermi()
        {
            let of = self.common_type(&[a, b])?;
            let pattern = format!("IMAD.WIDE{} #0, #1, #2, {}", unsigned(of), if c.is_some() { "#3" } else { "RZ" });
            return self.fill(&commuted(&[&pattern]), of, &operands);
        }
        self.operation(whole, &operands, |unit, _| {
            commuted(match (unit, c.is_some()) {
                (Unit::Single, false) => &["FMUL #0, #1, #2", "FMUL32I #0, #1, #2"],
                (Unit::Single, true) => &["FFMA #0, #1, #2, #3"],
                (Unit::Double, false) => &["DMUL #0, #1, #2"],
                (Unit::Double, true) => &["DFMA #0, #1, #2, #3"],
                (Unit::Fermi, false) => &["IMUL #0, #1, #2", "IMUL32I #0, #1, #2"],
                (Unit::Modern, false) => &["IMAD #0, #1, #2, RZ"],
                (_, true) => &["IMAD #0, #1, #2, #3"],
            })
        })
    }

    /// The count has no say in whether a shift is signed, and the result has one only if the value is not declared.
    fn shift(&self, result: Operand<'a>, whole: &Node<'a>, parts: &[Node<'a>; 2], is_left: bool) -> Result<String> {
        let [value, count] = self.leaves(whole, [&parts[0], &parts[1]])?;
        let mut types = [value.declared, result.declared].into_iter().flatten().filter(|of| of.class != Class::Bits);
        let sign = if types.next().is_some_and(|of| of.class == Class::Unsigned) { "U32" } else { "S32" };
        self.operation(whole, &[result, value, count], |unit, _| match (unit, is_left) {
            (Unit::Fermi, true) => vec!["SHL #0, #1, #2".into()],
            (Unit::Fermi, false) => vec![format!("SHR.{sign} #0, #1, #2")],
            (Unit::Modern, true) => vec!["SHF.L.U32 #0, #1, #2, RZ".into()],
            (Unit::Modern, false) => vec![format!("SHF.R.{sign}.HI #0, RZ, #2, #1")],
            _ => Vec::new(),
        })
    }
}
