//! Calls such as `min(a, b)`, and conversions such as `f32(i)`.

use super::operand::{Context, Operand};
use super::patterns::{Unit, commuted, unsigned};
use crate::assemble::Result;
use crate::assemble::formula::Node;
use crate::assemble::names::{Class, Type};
use crate::target::Target;

const FUNCTIONS: [(&str, &str); 3] = [("rcp", "RCP"), ("rsqrt", "RSQ"), ("log2", "LG2")];

impl<'a> Context<'a> {
    pub fn call(&self, result: Operand<'a>, whole: &Node<'a>, name: &str, arguments: &[Node<'a>]) -> Result<String> {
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
                    commuted(&[&format!("{name} #0, #1, #2, {which}"), &format!("{name} #0, PT, PT, #1, #2, {which}")])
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
    fn convert(&self, whole: &Node<'a>, to: Type, operands: [Operand<'a>; 2]) -> Result<String> {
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
}
