//! The values that an instruction can take as they are: registers, constants and numbers, with their signs.

use super::{Assignment, Element};
use crate::assemble::Result;
use crate::assemble::formula::{self, Node, Shape};
use crate::assemble::lexical::word_length;
use crate::assemble::lower::Half;
use crate::assemble::names::{Class, Dimensions, Named, Storage, Type, numbered_register};
use crate::diagnostic::{Code, shorten};
use crate::isa::{File, Register};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Register(Register),
    /// A parameter, or `c[bank][offset]`.
    Constant,
    /// Such as `SR_TID.X`.
    Special,
    Integer(i128),
    /// An integer that is computed from the address of a shared variable.
    Address(i128),
    /// Its value depends on the statement's type, and is read from its text.
    Float,
    /// Text that is ready for the instruction.
    Verbatim,
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    /// Without its signs.
    pub text: &'a str,
    pub kind: Kind,
    pub declared: Option<Type>,
    /// If `text` is a whole array, the element that is meant.
    pub element: Option<(u32, Dimensions)>,
    /// If `text` is a pair, the half that is meant.
    pub half: Option<Half>,
    /// `-`, or `!` on a predicate. A number is negated only once it has its type, so that `x - 0` subtracts +0.0.
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_inverted: bool,
}

impl<'a> Operand<'a> {
    pub const fn new(text: &'a str, kind: Kind, declared: Option<Type>) -> Self {
        let (element, half) = (None, None);
        Self { text, kind, declared, element, half, is_negated: false, is_absolute: false, is_inverted: false }
    }

    pub const fn integer(value: i128) -> Self {
        Self::new("", Kind::Integer(value), None)
    }

    /// `RZ`, `PT` or their uniform twins.
    pub fn constant_of(file: File) -> Self {
        let register = Register::constant(file);
        Self::new(file.constant().unwrap_or_default(), Kind::Register(register), None)
    }

    pub fn negated(self) -> Self {
        self.negated_if(true)
    }

    pub fn negated_if(self, condition: bool) -> Self {
        Self { is_negated: self.is_negated != condition, ..self }
    }

    pub fn without_signs(self) -> Self {
        Self { is_negated: false, is_absolute: false, is_inverted: false, ..self }
    }

    pub fn has_sign(&self) -> bool {
        self.is_negated || self.is_absolute || self.is_inverted
    }

    pub fn file(&self) -> Option<File> {
        if let Kind::Register(register) = self.kind { Some(register.file) } else { None }
    }

    pub fn is_predicate(&self) -> bool {
        matches!(self.file(), Some(File::Predicate | File::UniformPredicate))
    }

    pub fn is_uniform(&self) -> bool {
        matches!(self.file(), Some(File::Uniform | File::UniformPredicate))
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Integer(_) | Kind::Address(_) | Kind::Float)
    }

    /// The value of an integer, with its minus applied.
    pub fn value(&self) -> Option<i128> {
        let (Kind::Integer(value) | Kind::Address(value)) = self.kind else { return None };
        Some(if self.is_negated { -value } else { value })
    }

    /// Whether it is one of the `count` registers from `first` on.
    pub fn lies_in(&self, first: Register, count: u32) -> bool {
        let Kind::Register(register) = self.kind else { return false };
        register.file == first.file && register.number.checked_sub(first.number).is_some_and(|at| u32::from(at) < count)
    }

    /// With one more sign before it, `|` for bars. `None` where no instruction could apply them all.
    fn with_sign(self, sign: u8) -> Option<Self> {
        let is_unsigned = self.declared.is_some_and(|declared| declared.class == Class::Unsigned);
        match (sign, self.kind) {
            _ if self.is_predicate() => (sign == b'!').then(|| self.negated()),
            (b'+', _) => Some(self),
            (b'|', _) if is_unsigned => Some(self),
            (b'-', _) if !self.is_inverted => Some(self.negated()),
            (b'|', _) if !self.is_inverted => Some(Self { is_absolute: true, is_negated: false, ..self }),
            (b'~', Kind::Register(_) | Kind::Constant) if !self.is_negated && !self.is_absolute => {
                Some(Self { is_inverted: !self.is_inverted, ..self })
            }
            _ => None,
        }
    }
}

/// The bank and the address of `c[bank][address]`.
pub(super) fn constant_parts<'a, 'b>(node: &'b Node<'a>) -> Option<[&'b Node<'a>; 2]> {
    let Shape::Index(outer) = &node.shape else { return None };
    let Shape::Index(inner) = &outer[0].shape else { return None };
    (inner[0].text == "c").then_some([&inner[1], &outer[1]])
}

/// The sides of a node that has this operator.
pub(super) fn sides<'a, 'b>(node: &'b Node<'a>, wanted: &str) -> Option<[&'b Node<'a>; 2]> {
    match &node.shape {
        Shape::Binary(operator, sides) if *operator == wanted => Some([&sides[0], &sides[1]]),
        _ => None,
    }
}

/// Whether a word is a float as instructions write one, such as `F1.5`.
fn is_prefixed_float(word: &str) -> bool {
    word.strip_prefix('F').is_some_and(|digits| {
        digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && digits.trim_end_matches('f').parse::<f64>().is_ok()
    })
}

impl<'a> Assignment<'a, '_> {
    /// Whether a node holds nothing but integers and shared addresses.
    pub fn is_integer(&self, node: &Node<'_>) -> bool {
        match &node.shape {
            Shape::Integer(_) => true,
            Shape::Name => self.assembler.names.has_shared() && self.assembler.names.is_shared(node.text),
            Shape::Unary(_, operand) => self.is_integer(operand),
            Shape::Binary(_, parts) | Shape::Index(parts) => parts.iter().all(|part| self.is_integer(part)),
            Shape::Choice(parts) => parts.iter().all(|part| self.is_integer(part)),
            Shape::Call("min" | "max" | "abs", parts) => parts.iter().all(|part| self.is_integer(part)),
            _ => false,
        }
    }

    /// The operand that a node is. `None` if it needs an instruction of its own.
    pub fn leaf(&self, node: &Node<'a>) -> Result<Option<Operand<'a>>> {
        let plain = |kind| Ok(Some(Operand::new(node.text, kind, None)));
        if self.is_integer(node) {
            let value = formula::integer(self.assembler, self.statement, node)?;
            let is_element = matches!(node.shape, Shape::Index(_));
            return plain(if self.has_address(node, is_element)? {
                Kind::Address(value)
            } else {
                Kind::Integer(value)
            });
        }
        match &node.shape {
            Shape::Float => plain(Kind::Float),
            Shape::Unary(sign, operand) => Ok(self.leaf(operand)?.and_then(|operand| operand.with_sign(*sign))),
            Shape::Call("abs", arguments) if arguments.len() == 1 => {
                Ok(self.leaf(&arguments[0])?.and_then(|operand| operand.with_sign(b'|')))
            }
            Shape::Index(_) if constant_parts(node).is_some() => plain(Kind::Constant),
            Shape::Name | Shape::Index(_) | Shape::Member => self.word(node.text),
            _ => Ok(None),
        }
    }

    /// The operands that some nodes must be for the statement to be one operation.
    pub fn leaves<const N: usize>(&self, nodes: [&Node<'a>; N]) -> Result<[Operand<'a>; N]> {
        let mut operands = [Operand::integer(0); N];
        for (operand, node) in operands.iter_mut().zip(nodes) {
            *operand = self.leaf(node)?.ok_or_else(|| self.no_instruction())?;
        }
        Ok(operands)
    }

    /// The operand that a name or a register is, with any indexes and suffixes.
    pub fn word(&self, text: &'a str) -> Result<Option<Operand<'a>>> {
        let place = self.statement.part(text);
        if let Some(named) = self.assembler.named(place)? {
            return self.variable(text, named).map(Some);
        }
        let name = &text[..word_length(text)];
        let kind = match numbered_register(if name == "pt" { "PT" } else { name }, self.assembler.expander.capitalizes)
        {
            Some(register) => Kind::Register(register),
            None if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SR_")) => Kind::Special,
            None if text == "INF" || is_prefixed_float(text) => Kind::Float,
            None if super::memory::space_named(name).is_some() => return Ok(None),
            None => return Err(self.assembler.names.undeclared(place.part(name))),
        };
        Ok(Some(Operand::new(text, kind, None)))
    }

    fn variable(&self, text: &'a str, named: Named) -> Result<Operand<'a>> {
        let name = shorten(text);
        let refuse = |message: String, help: String| Err(self.error(Code::BadOperand, text, message).with_help(help));
        let kind = match named.storage {
            Storage::Register(first) => Kind::Register(first),
            Storage::Parameter(_) => Kind::Constant,
            Storage::Shared(_) => {
                return refuse(format!("`{name}` is in shared memory"), "load it with `shared[..]` first".into());
            }
        };
        let mut operand = Operand::new(text, kind, Some(named.element));
        match (named.array, self.element) {
            (None, None) => return Ok(operand),
            (None, Some(_)) => {}
            (Some(_), None) => {
                return refuse(format!("`{name}` is an array"), format!("name an element, such as `{name}[0]`"));
            }
            (Some(dimensions), Some(element)) if dimensions.count != element.dimensions.count => {
                let (count, wanted) = (dimensions.count, element.dimensions.count);
                let message = format!("`{name}` has {count} elements, and the array that is assigned has {wanted}");
                return Err(self.error(Code::TypeMismatch, text, message));
            }
            (Some(dimensions), Some(Element { index, .. })) => {
                operand.element = Some((index, dimensions));
                if let Storage::Register(register) = named.storage.plus(index * named.element.bytes) {
                    operand.kind = Kind::Register(register);
                }
            }
        }
        if self.element.is_some_and(|element| operand.lies_in(element.first, element.overwritten)) {
            let message = format!("`{name}` is read after a part of this statement has overwritten it");
            return refuse(message, "copy it to a register of its own first".into());
        }
        Ok(operand)
    }

    /// Whether an integer formula names a shared variable, which stands for its address.
    ///
    /// It refuses one whose value could as well be meant: a lone integer, or an element that `is_whole_operand`.
    fn has_address(&self, node: &Node<'a>, is_whole_operand: bool) -> Result<bool> {
        let parts = match &node.shape {
            Shape::Name | Shape::Index(_) => {
                let named = self.assembler.named(self.statement.part(node.text))?;
                let could_be_value = |named: Named| {
                    let is_integer = named.element.is_integer() || named.element.class == Class::Bits;
                    named.array.is_none() && (is_whole_operand || (is_integer && named.element.bytes <= 4))
                };
                if named.is_some_and(could_be_value) {
                    let name = shorten(node.text);
                    return Err(self
                        .error(Code::TypeMismatch, node.text, format!("`{name}` is in shared memory"))
                        .with_help(format!("`shared[{name}]` is its value, and `{{{name}}}` its address")));
                }
                return Ok(true);
            }
            Shape::Unary(_, operand) => std::slice::from_ref(&**operand),
            Shape::Binary(_, parts) => &parts[..],
            Shape::Choice(parts) => &parts[..],
            Shape::Call(_, parts) => parts,
            _ => &[],
        };
        parts.iter().try_fold(false, |found, part| Ok(self.has_address(part, false)? || found))
    }
}
