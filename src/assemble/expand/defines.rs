//! Names that stand for a text.

use std::rc::Rc;

use crate::assemble::arguments::parse_integer;
use crate::assemble::formula::{self, Shape};
use crate::assemble::lexical::{self, check_name};
use crate::assemble::{Arguments, Assembler, NameKind, Result};
use crate::source::{Origin, Place, Source, Text};

/// What a definition, a macro's parameter or a loop's variable stands for. No name in it is left to replace.
#[derive(Clone, PartialEq)]
pub(in crate::assemble) struct Value {
    pub text: Rc<str>,
    pub integer: Option<i128>,
}

impl From<i128> for Value {
    fn from(integer: i128) -> Self {
        Self { text: integer.to_string().into(), integer: Some(integer) }
    }
}

impl Assembler {
    /// Makes a name stand for a text from here on, as `!Define` does. The text is taken as it is.
    pub fn define(&mut self, name: &str, value: &str) {
        self.set_define(name, Value { text: value.into(), integer: parse_integer(value) });
    }

    fn set_define(&mut self, name: &str, value: Value) {
        let expander = &mut self.expander;
        expander.version += u64::from(expander.defines.insert(name.into(), value.clone()) != Some(value));
    }

    /// An integer formula is worked out at once, so that `N*2` doubles all of `N` wherever it stands.
    pub(super) fn value_of(&self, text: Text<'_>) -> Value {
        let mut integer = parse_integer(&text).filter(|value| value.unsigned_abs() <= u64::MAX.into());
        let may_compute = self.names.is_active() || lexical::word_length(&text) < text.len();
        if integer.is_none()
            && may_compute
            && let Ok(node) = formula::parse(text)
        {
            integer = self.integer(text, &node).ok();
            if let Some(integer) = integer.filter(|_| !matches!(node.shape, Shape::Name | Shape::Index(_))) {
                return integer.into();
            }
        }
        Value { text: text.as_str().into(), integer }
    }

    fn expanded_value(&mut self, text: Text<'_>) -> Result<Value> {
        self.expand(text, |assembler, text| Ok(assembler.value_of(text)))
    }

    /// Takes in the definitions of [`Options::defines`](crate::Options::defines).
    pub(in crate::assemble) fn define_given(&mut self) {
        for (name, value) in self.options.defines.clone() {
            let origin = Origin { source: Source::new("-D", format!("{name}={value}")), expansion: None };
            let text = Text::new(Place::File { origin: &origin, buffer: origin.source.text(), start: 0 });
            self.attempt(|assembler| {
                check_name(text.slice(0..name.len()))?;
                let value = assembler.expanded_value(text.slice(name.len() + 1..text.len()))?;
                assembler.set_define(&name, value);
                assembler.expander.given.insert(name.as_str().into());
                Ok(())
            });
        }
    }

    /// The name that a directive defines. Only braces are replaced in it, since it may be defined already.
    pub(super) fn new_name(&mut self, written: Text<'_>) -> Result<String> {
        if written.contains('{') {
            return Ok(check_name(self.replace(written)?.text())?.to_string());
        }
        Ok(check_name(written)?.to_string())
    }
}

pub(super) fn define(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let written = arguments.word("a name")?;
    let (name, text) = (assembler.new_name(written)?, arguments.rest());
    if let Some(value) = text.strip_prefix('=') {
        let error = text.slice(0..1).error("`!Define` takes no `=`").with_help("write `!Define NAME VALUE`");
        return Err(error.with_replacement(text, value.trim_start()));
    }
    let is_default =
        assembler.expander.given.remove(name.as_str()) && !lexical::names(&text).any(|used| text[used] == name);
    if !is_default {
        let value = if text.is_empty() { 1.into() } else { assembler.expanded_value(text)? };
        assembler.set_define(&name, value);
    }
    let value = assembler.expander.defines[name.as_str()].text.clone();
    assembler.index_definition(NameKind::Define, &name, &written.span(), || format!("= {value}"));
    Ok(())
}

pub(super) fn undefine(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let name = assembler.new_name(arguments.word("a name")?)?;
    let expander = &mut assembler.expander;
    expander.given.remove(name.as_str());
    expander.version += u64::from(expander.defines.remove(name.as_str()).is_some());
    Ok(())
}
