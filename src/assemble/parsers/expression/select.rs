//! The instructions that could compute a formula. In their patterns, `#0` is the result and `#1` on are the sources.

use super::operand::{Context, Kind, Operand};
use crate::assemble::Result;
use crate::assemble::formula::{Node, Shape};
use crate::assemble::names::{Class, Type};
use crate::target::{Syntax, Target};

/// Each comparison, its name, and its name with the sides swapped.
const TESTS: [(&str, &str, &str); 6] = [
    ("<", "LT", "GT"),
    ("<=", "LE", "GE"),
    (">", "GT", "LT"),
    (">=", "GE", "LE"),
    ("==", "EQ", "EQ"),
    ("!=", "NE", "NE"),
];

const FUNCTIONS: [(&str, &str); 3] = [("rcp", "RCP"), ("rsqrt", "RSQ"), ("log2", "LG2")];

/// The truth tables of the three inputs of `LOP3`.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// What an operation is done on, which names its instruction.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Single,
    Double,
    Fermi,
    Modern,
}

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

/// The patterns, each followed by its twin with the first two sources swapped.
fn commuted(patterns: &[&str]) -> Vec<String> {
    let swap = |pattern: &str| pattern.replace("#1", "#_").replace("#2", "#1").replace("#_", "#2");
    patterns.iter().flat_map(|pattern| [pattern.to_string(), swap(pattern)]).collect()
}

fn unsigned(of: Type) -> &'static str {
    if of.class == Class::Unsigned { ".U32" } else { "" }
}

/// The sides of a node that has this operator.
fn sides<'a, 'b>(node: &'b Node<'a>, wanted: &str) -> Option<[&'b Node<'a>; 2]> {
    match &node.shape {
        Shape::Binary(operator, sides) if *operator == wanted => Some([&sides[0], &sides[1]]),
        _ => None,
    }
}

impl<'a> Context<'a> {
    pub fn select(&self, left: &Node<'a>, right: &Node<'a>) -> Result<Vec<String>> {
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

    /// Puts operands into patterns, and makes them uniform if the result is.
    fn fill(&self, patterns: &[impl AsRef<str>], of: Type, operands: &[Operand<'a>]) -> Result<Vec<String>> {
        let uniform = if operands[0].is_uniform() { "U" } else { "" };
        let zero = format!("{uniform}RZ");
        let texts = operands.iter().map(|&operand| self.spell(operand, of, &zero)).collect::<Result<Vec<_>>>()?;
        let fill = |pattern: &str| {
            let pattern = format!("{uniform}{pattern}").replace("RZ", &zero).replace("PT", &format!("{uniform}PT"));
            let mut pieces = pattern.split('#');
            let first = pieces.next().unwrap_or_default().to_string();
            pieces.fold(first, |text, piece| text + &texts[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..])
        };
        Ok(patterns.iter().map(|pattern| fill(pattern.as_ref())).collect())
    }

    fn unit(&self, whole: &Node<'a>, of: Type) -> Result<Unit> {
        match (of.class, of.bytes) {
            (Class::Float, 4) => Ok(Unit::Single),
            (Class::Float, _) => Ok(Unit::Double),
            (_, 4) => Ok(if self.assembler.target().is_fermi() { Unit::Fermi } else { Unit::Modern }),
            _ => Err(self.too_much(whole).with_help("work on the halves of a wide integer, `.lo` and `.hi`")),
        }
    }

    /// An operation whose result and sources have one type.
    fn operation(
        &self,
        whole: &Node<'a>,
        operands: &[Operand<'a>],
        patterns: impl FnOnce(Unit, Type) -> Vec<String>,
    ) -> Result<Vec<String>> {
        let of = self.common_type(operands)?;
        let patterns = patterns(self.unit(whole, of)?, of);
        if patterns.is_empty() { Err(self.too_much(whole)) } else { self.fill(&patterns, of, operands) }
    }

    fn copy(&self, result: Operand<'a>, source: Operand<'a>, whole: &Node<'a>) -> Result<Vec<String>> {
        let (of, operands) = (self.common_type(&[result, source])?, [result, source]);
        let is_untyped = result.declared.is_none_or(|declared| declared.class == Class::Bits);
        let float = match source.kind {
            Kind::Float(value) if is_untyped || of.class == Class::Float => Some(value as f32),
            Kind::Integer(value) if of.class == Class::Float && !source.text.contains("0x") => Some(value as f32),
            _ => None,
        };
        let special = |names: &[&str], size: &str| {
            Ok(names.iter().map(|name| format!("{name}{size} {}, {}", result.text, source.text)).collect())
        };
        match (source.kind, float) {
            _ if source.is_inverted => self.bitwise(result, whole),
            // Adding -0 changes no value, not even the sign of a zero.
            _ if source.has_sign() => self.operation(whole, &operands, |unit, _| match unit {
                Unit::Single => vec!["FADD #0, -RZ, #1".into()],
                Unit::Double => vec!["DADD #0, -RZ, #1".into()],
                Unit::Fermi if source.is_absolute => vec!["I2I.S32.S32 #0, #1".into()],
                Unit::Fermi => vec!["IADD #0, RZ, #1".into()],
                Unit::Modern if !source.is_absolute => {
                    vec!["IADD3 #0, RZ, #1, RZ".into(), "IADD3 #0, PT, PT, RZ, #1, RZ".into()]
                }
                Unit::Modern if source.is_negated => Vec::new(),
                Unit::Modern => vec![format!("IABS #0, {}", source.text)],
            }),
            (Kind::Special, _) => special(&["S2R", "S2UR", "CS2R"], ""),
            (Kind::Constant, _) if of.bytes > 4 => special(&["LDC", "ULDC", "LDCU"], &format!(".{}", 8 * of.bytes)),
            (Kind::Constant, _) => special(&["MOV", "LDC", "ULDC", "LDCU"], ""),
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

    fn sum(
        &self,
        result: Operand<'a>,
        whole: &Node<'a>,
        terms: &[Node<'a>; 2],
        subtracts: bool,
    ) -> Result<Vec<String>> {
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
            let orders = ["#1, #2, #3", "#1, #3, #2", "#2, #1, #3"].into_iter();
            let patterns =
                orders.flat_map(|order| [format!("IADD3 #0, {order}"), format!("IADD3 #0, PT, PT, {order}")]);
            return self.operation(whole, &operands, |unit, _| patterns.filter(|_| unit == Unit::Modern).collect());
        }
        let [a, b] = self.leaves(whole, [&terms[0], &terms[1]])?;
        self.operation(whole, &[result, a, signed(b, 1)], |unit, _| {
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
    ) -> Result<Vec<String>> {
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
    fn shift(
        &self,
        result: Operand<'a>,
        whole: &Node<'a>,
        parts: &[Node<'a>; 2],
        is_left: bool,
    ) -> Result<Vec<String>> {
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

    fn bitwise(&self, result: Operand<'a>, whole: &Node<'a>) -> Result<Vec<String>> {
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

    fn choice(&self, result: Operand<'a>, whole: &Node<'a>, parts: &[Node<'a>; 3]) -> Result<Vec<String>> {
        let [test, a, b] = self.leaves(whole, [&parts[0], &parts[1], &parts[2]])?;
        let of = self.common_type(&[result, a, b])?;
        if !test.is_predicate() || of.bytes != 4 {
            return Err(self.too_much(whole));
        }
        // `SEL` takes a float only as its bits.
        let bits = |operand: Operand<'a>| match (operand.kind, of.class) {
            (Kind::Float(value), Class::Float) => {
                Operand { kind: Kind::Integer((value as f32).to_bits().into()), ..operand }
            }
            (Kind::Integer(value), Class::Float) => {
                Operand { kind: Kind::Integer((value as f32).to_bits().into()), ..operand }
            }
            _ => operand,
        };
        let patterns = ["SEL #0, #1, #2, #3", "SEL #0, #2, #1, #4", "FSEL #0, #1, #2, #3"];
        let patterns = &patterns[..if a.has_sign() || b.has_sign() {
            2 + usize::from(
                of.class == Class::Float && [a, b].iter().all(|source| matches!(source.kind, Kind::Register(_))),
            )
        } else {
            2
        }];
        self.fill(patterns, Type::WORD, &[result, bits(a), bits(b), test, test.negated()])
    }

    fn call(&self, result: Operand<'a>, whole: &Node<'a>, name: &str, arguments: &[Node<'a>]) -> Result<Vec<String>> {
        let target = self.assembler.target();
        let function = FUNCTIONS.iter().find(|(known, _)| *known == name);
        match (name, arguments, Type::named(name, self.assembler.machine()), function) {
            ("min" | "max", [a, b], ..) => {
                let ([a, b], which) = (self.leaves(whole, [a, b])?, if name == "min" { "PT" } else { "!PT" });
                let sources = if a.declared.or(b.declared).is_some() {
                    self.common_type(&[a, b])?
                } else {
                    self.common_type(&[result])?
                };
                self.operation(whole, &[result, a, b], |unit, _| {
                    let name = match unit {
                        Unit::Single => "FMNMX".into(),
                        Unit::Double => "DMNMX".into(),
                        _ if target < Target::Sm90 => format!("IMNMX{}", unsigned(sources)),
                        _ if target < Target::Sm120 || sources.class == Class::Unsigned => {
                            format!("VIMNMX{}", unsigned(sources))
                        }
                        _ => "VIMNMX.S32".into(),
                    };
                    commuted(&[&format!("{name} #0, #1, #2, {which}")])
                })
            }
            (_, [source], Some(to), _) if to.bytes >= 4 && (to.is_integer() || to.class == Class::Float) => {
                self.common_type(&[Operand { text: name, declared: Some(to), ..result }, result])?;
                self.convert(whole, to, [result, self.leaves(whole, [source])?[0]])
            }
            (_, [source], _, Some((_, function))) => {
                let (single, source) = (Type { class: Class::Float, bytes: 4 }, self.leaves(whole, [source])?[0]);
                self.common_type(&[Operand { text: name, declared: Some(single), ..result }, result, source])?;
                self.fill(&[format!("MUFU.{function} #0, #1")], single, &[result, source])
            }
            _ => Err(self.error(name, format!("there is no function `{name}` with such arguments")).with_note(
                "the functions are `min`, `max`, `abs`, `rcp`, `rsqrt`, `log2`, and the types, which convert",
            )),
        }
    }

    /// As in C, a float becomes an integer by truncation.
    fn convert(&self, whole: &Node<'a>, to: Type, operands: [Operand<'a>; 2]) -> Result<Vec<String>> {
        let (from, is_fermi) = (self.common_type(&operands[1..])?, self.assembler.target().is_fermi());
        let [into, out_of] = [to, from].map(|of| format!(".{of}").to_ascii_uppercase());
        let types = if is_fermi {
            format!("{into}{out_of}")
        } else {
            format!("{into}{out_of}").replace(".F32", "").replace(".S32", "")
        };
        let names = match (to.class == Class::Float, from.class == Class::Float) {
            _ if to.bytes == from.bytes && to.is_integer() == from.is_integer() => {
                return self.copy(operands[0], operands[1], whole);
            }
            (true, true) => vec![format!("F2F{into}{out_of}")],
            (true, false) => vec![format!("I2FP{into}{out_of}"), format!("I2F{types}")],
            (false, true) if is_fermi || from.bytes + to.bytes > 8 => vec![format!("F2I{types}.TRUNC")],
            (false, true) => vec![format!("F2I{types}.TRUNC.NTZ")],
            (false, false) => return Err(self.too_much(whole).with_help("set the halves, `.lo` and `.hi`")),
        };
        let has_packed = self.assembler.target() >= Target::Sm86 && from.bytes + to.bytes == 8;
        let patterns: Vec<_> = names
            .iter()
            .filter(|name| has_packed || !name.starts_with("I2FP"))
            .map(|name| format!("{name} #0, #1"))
            .collect();
        self.fill(&patterns, from, &operands)
    }

    /// A comparison, perhaps combined with a predicate, or logic on predicates.
    fn test(&self, result: Operand<'a>, whole: &Node<'a>) -> Result<Vec<String>> {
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

    fn predicate_logic(&self, result: Operand<'a>, whole: &Node<'a>, always: Operand<'a>) -> Result<Vec<String>> {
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
