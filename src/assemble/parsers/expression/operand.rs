//! The values in an assignment, and the type that they agree on.

use crate::assemble::formula::{Node, Shape};
use crate::assemble::lexical::word_length;
use crate::assemble::names::{Class, Storage, Type, numbered_register};
use crate::assemble::{Assembler, Result};
use crate::diagnostic::{Diagnostic, shorten};
use crate::isa::File;
use crate::source::Text;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub assembler: &'a Assembler,
    pub statement: Text<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Register(File),
    Constant,
    Special,
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    /// Without its signs.
    pub text: &'a str,
    pub kind: Kind,
    pub declared: Option<Type>,
    /// `-`, or `!` on a predicate.
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_inverted: bool,
}

impl Operand<'_> {
    pub fn negated(self) -> Self {
        match self.kind {
            Kind::Integer(value) => Self { kind: Kind::Integer(-value), ..self },
            Kind::Float(value) => Self { kind: Kind::Float(-value), ..self },
            _ => Self { is_negated: !self.is_negated, ..self },
        }
    }

    pub fn is_predicate(&self) -> bool {
        matches!(self.kind, Kind::Register(File::Predicate | File::UniformPredicate))
    }

    pub fn is_uniform(&self) -> bool {
        matches!(self.kind, Kind::Register(File::Uniform | File::UniformPredicate))
    }

    pub fn has_sign(&self) -> bool {
        self.is_negated || self.is_absolute || self.is_inverted
    }
}

/// Whether a node is `c[..][..]`.
pub(super) fn constant_parts<'a, 'b>(node: &'b Node<'a>) -> Option<[&'b Node<'a>; 2]> {
    let Shape::Index(outer) = &node.shape else { return None };
    let Shape::Index(inner) = &outer[0].shape else { return None };
    (inner[0].text == "c").then_some([&inner[1], &outer[1]])
}

impl<'a> Context<'a> {
    pub fn error(&self, text: &str, message: impl Into<String>) -> Diagnostic {
        self.statement.part(text).error(message)
    }

    pub fn too_much(&self, node: &Node<'_>) -> Diagnostic {
        self.error(node.text, format!("no one instruction of {} computes this", self.assembler.target()))
            .with_help("a statement is one instruction, so split it, or write the instructions themselves")
    }

    /// Whether a node holds nothing but integers and shared addresses.
    pub fn is_integer(&self, node: &Node<'_>) -> bool {
        match &node.shape {
            Shape::Integer(_) => true,
            Shape::Name => self
                .assembler
                .named(self.statement.part(node.text))
                .is_ok_and(|named| named.is_some_and(|named| named.shared_address().is_some())),
            Shape::Unary(_, operand) => self.is_integer(operand),
            Shape::Binary(_, parts) | Shape::Index(parts) => parts.iter().all(|part| self.is_integer(part)),
            Shape::Choice(parts) => parts.iter().all(|part| self.is_integer(part)),
            Shape::Call("min" | "max" | "abs", parts) => parts.iter().all(|part| self.is_integer(part)),
            _ => false,
        }
    }

    /// A value that an instruction can take as it is. `None` if it needs an instruction of its own.
    pub fn leaf(&self, node: &Node<'a>) -> Result<Option<Operand<'a>>> {
        let (text, place) = (node.text, self.statement.part(node.text));
        let plain = |kind, declared| {
            Ok(Some(Operand { text, kind, declared, is_negated: false, is_absolute: false, is_inverted: false }))
        };
        if self.is_integer(node) {
            if matches!(node.shape, Shape::Index(_)) {
                return Err(place
                    .error("this is the address of a shared element")
                    .with_help(format!("`shared[{text}]` is its value, and `{{{text}}}` its address")));
            }
            return plain(Kind::Integer(self.assembler.integer(self.statement, node)?), None);
        }
        let float = |digits: &str| {
            digits
                .trim_end_matches('f')
                .parse()
                .ok()
                .filter(|_| digits.starts_with(|first: char| first.is_ascii_digit() || first == '.'))
        };
        match &node.shape {
            Shape::Float => plain(Kind::Float(float(text).unwrap_or_default()), None),
            Shape::Unary(sign, operand) => Ok(self.leaf(operand)?.and_then(|operand| signed(operand, *sign))),
            Shape::Call("abs", arguments) if arguments.len() == 1 => {
                Ok(self.leaf(&arguments[0])?.and_then(|operand| signed(operand, b'|')))
            }
            Shape::Index(_) if constant_parts(node).is_some() => plain(Kind::Constant, None),
            Shape::Name | Shape::Index(_) | Shape::Member => {
                if let Some(named) = self.assembler.named(place)? {
                    if named.is_whole_array {
                        return Err(place
                            .error(format!("`{text}` is an array"))
                            .with_help(format!("name an element, such as `{text}[0]`")));
                    }
                    return match named.storage {
                        Storage::Register(register) => plain(Kind::Register(register.file), Some(named.element)),
                        _ => plain(Kind::Constant, Some(named.element)),
                    };
                }
                let name = &text[..word_length(text)];
                match numbered_register(if name == "pt" { "PT" } else { name }, self.assembler.expander.capitalizes) {
                    Some(register) => plain(Kind::Register(register.file), None),
                    None if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SR_")) => {
                        plain(Kind::Special, None)
                    }
                    None if name == "INF" => plain(Kind::Float(f64::INFINITY), None),
                    None if super::memory::SPACES.contains(&name) => Ok(None),
                    None => match text.strip_prefix('F').and_then(float) {
                        Some(value) => plain(Kind::Float(value), None),
                        None => Err(self.assembler.undeclared(place.part(name))),
                    },
                }
            }
            _ => Ok(None),
        }
    }

    /// The leaves that some nodes must be for `whole` to be one instruction.
    pub fn leaves<const N: usize>(&self, whole: &Node<'a>, nodes: [&Node<'a>; N]) -> Result<[Operand<'a>; N]> {
        let leaves = nodes.iter().map(|node| self.leaf(node)?.ok_or_else(|| self.too_much(whole)));
        leaves.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| self.too_much(whole))
    }

    /// The type of an operation on these. As in C, one that is unsigned makes it so. With none declared it is `s32`.
    pub fn common_type(&self, operands: &[Operand<'a>]) -> Result<Type> {
        if let Some(predicate) = operands.iter().find(|operand| operand.is_predicate()) {
            return Err(self.error(
                predicate.text,
                format!("`{}` is a predicate, where a number is needed", shorten(predicate.text)),
            ));
        }
        let mut declared = operands.iter().filter_map(|operand| Some((operand.text, operand.declared?)));
        let first = declared.next().unwrap_or(("", Type::WORD));
        let (_, common) = declared.try_fold(first, |(name, common), (text, other)| {
            let is_mixed =
                common.class != Class::Bits && other.class != Class::Bits && common.is_integer() != other.is_integer();
            if is_mixed || common.bytes != other.bytes {
                let error = self
                    .error(text, format!("`{}` is `{other}`, but `{}` is `{common}`", shorten(text), shorten(name)));
                return Err(error.with_help(
                    "nothing is converted in silence: use a statement such as `x = f32(i)`, or `.lo` and `.hi`",
                ));
            }
            Ok(if common.class == Class::Bits || other.class == Class::Unsigned {
                (text, other)
            } else {
                (name, common)
            })
        })?;
        Ok(if common.class == Class::Bits { Type { class: Class::Signed, ..common } } else { common })
    }

    /// An operand as an instruction of this type spells it. `zero` is the register that holds 0.
    pub fn spell(&self, operand: Operand<'a>, of: Type, zero: &str) -> Result<String> {
        let refuse = |message: &str| Err(self.error(operand.text, message));
        match (operand.kind, of.class == Class::Float) {
            (Kind::Integer(0), _) => Ok(zero.into()),
            (Kind::Integer(_), true) if operand.text.contains("0x") => refuse("a hex number cannot stand for a float"),
            (Kind::Integer(value), true) => Ok(format!("{value}.0")),
            // Hex would be read as a short field's own bits, and 2^32 - 1 is what -1 is extended to.
            (Kind::Integer(value @ -0xffff_ffff..=0xffff_ffff), false) => Ok((value as i32).to_string()),
            (Kind::Integer(_), false) => refuse("this does not fit 32 bits"),
            (Kind::Float(value), true) if value.to_bits() == 0 => Ok(zero.into()),
            (Kind::Float(value), true) if value.is_infinite() => Ok(if value < 0.0 { "-INF" } else { "+INF" }.into()),
            (Kind::Float(value), true) => Ok(format!("{value:?}")),
            (Kind::Float(_), false) => {
                let error = self.error(operand.text, "this is a float, but the operation is on integers");
                Err(error.with_help("registers are integers unless they are declared, as in `!Reg f32 x = R0`"))
            }
            _ => {
                let minus = if operand.is_predicate() { "!" } else { "-" };
                let [minus, tilde, bar] =
                    [(operand.is_negated, minus), (operand.is_inverted, "~"), (operand.is_absolute, "|")]
                        .map(|(is_present, sign)| if is_present { sign } else { "" });
                Ok(format!("{minus}{tilde}{bar}{}{bar}", operand.text))
            }
        }
    }
}

/// `None` where the signs cannot be combined.
fn signed(operand: Operand<'_>, sign: u8) -> Option<Operand<'_>> {
    match (sign, operand.kind) {
        _ if operand.is_predicate() => (sign == b'!').then(|| operand.negated()),
        (b'+', _) => Some(operand),
        (b'-', _) if !operand.is_inverted => Some(operand.negated()),
        (b'|', Kind::Float(value)) => Some(Operand { kind: Kind::Float(value.abs()), ..operand }),
        (b'|', _) if !operand.is_inverted => Some(Operand { is_absolute: true, is_negated: false, ..operand }),
        (b'~', Kind::Register(_) | Kind::Constant) if !operand.is_negated && !operand.is_absolute => {
            Some(Operand { is_inverted: !operand.is_inverted, ..operand })
        }
        _ => None,
    }
}
