//! Everything that makes plain lines out of others: definitions, braces, conditionals, loops, macros and includes.
//!
//! Nothing is copied. A macro or a loop is a range of its file, which is read again with other names in force.

mod conditionals;
mod defines;
mod echo;
mod include;
mod loops;
mod macros;
mod replace;

use std::ops::Range;
use std::rc::Rc;

pub(super) use conditionals::Conditional;
use defines::Value;
pub(super) use echo::Echo;
pub(super) use include::Files;
pub(super) use macros::Guard;
use macros::Macro;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directives::{self, Builtin};
use super::{Arguments, Assembler, Line, Result};
use crate::source::{Span, Text};

pub(super) const DIRECTIVES: &[Builtin] = &[
    Builtin::raw(
        "Define",
        "NAME [VALUE]",
        "Makes a name stand for a text; `-D NAME=VALUE` overrides it",
        defines::define,
    ),
    Builtin::raw("Undefine", "NAME", "Ends a definition", defines::undefine),
    Builtin::raw("If", "EXPRESSION", "Keeps the lines up to `!Else` or `!EndIf` unless it is 0", conditionals::start),
    Builtin::raw("ElseIf", "EXPRESSION", "Starts another branch of an `!If`", conditionals::next),
    Builtin::raw("Else", "", "Starts the last branch of an `!If`", conditionals::next),
    Builtin::raw("EndIf", "", "Ends an `!If`", conditionals::end),
    Builtin::raw("Assert", "EXPRESSION [\"MESSAGE\"]", "Fails if an expression is 0", conditionals::assert),
    Builtin::raw("Unroll", "N [NAME START STEP]", "Repeats the next instruction", loops::instruction),
    Builtin::raw("BeginUnroll", "N [NAME START STEP]", "Repeats the lines up to `!EndUnroll`", loops::block),
    Builtin::raw("EndUnroll", "", "Ends a `!BeginUnroll`", |_, arguments| unopened(arguments, "BeginUnroll")),
    Builtin::raw("Macro", "NAME [PARAMETER, ...]", "Names the lines up to `!EndMacro`", macros::define),
    Builtin::raw("EndMacro", "", "Ends a `!Macro`", |_, arguments| unopened(arguments, "Macro")),
    Builtin::expanding("Include", "\"FILE\"", "Reads another file here", include::include),
    Builtin::expanding("Capitalize", "on|off", "Accepts lower case", |assembler, arguments| {
        let choices = [("on", true), ("off", false), ("On", true), ("Off", false), ("ON", true), ("OFF", false)];
        assembler.expander.capitalizes = match choices.iter().find(|(word, _)| arguments.keyword(word)) {
            Some(&(_, value)) => value,
            None => arguments.choice(&choices[..2])?,
        };
        Ok(())
    }),
];

/// A macro's parameter or a loop's variable.
type Local = (Rc<str>, Value);

#[derive(Default)]
pub(super) struct Expander {
    defines: FxHashMap<Box<str>, Value>,
    /// How often a definition has changed.
    version: u64,
    /// The names that `-D` gave, until their first `!Define`.
    given: FxHashSet<Box<str>>,
    /// Those that the current line can see, innermost last.
    locals: Vec<Local>,
    macros: FxHashMap<Box<str>, Rc<Macro>>,
    /// The macros that are being expanded, innermost last.
    calls: Vec<Rc<Macro>>,
    pub guard: Option<Guard>,
    pub capitalizes: bool,
}

impl Expander {
    pub fn value(&self, name: &str) -> Option<&Value> {
        let local = self.locals.iter().rfind(|(local, _)| **local == *name);
        local.map(|(_, value)| value).or_else(|| self.defines.get(name))
    }

    pub fn has_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.defines.keys().map(|name| &**name).chain(self.locals.iter().map(|(name, _)| &**name))
    }

    pub fn macro_names(&self) -> impl Iterator<Item = &str> {
        self.macros.keys().map(|name| &**name)
    }

    fn has_values(&self) -> bool {
        !self.defines.is_empty() || !self.locals.is_empty()
    }

    /// Whether an instruction means what it would in plain source.
    pub fn is_idle(&self) -> bool {
        !self.has_values() && self.macros.is_empty() && self.guard.is_none() && !self.capitalizes
    }
}

fn unopened(arguments: &Arguments<'_>, opener: &str) -> Result {
    let closer = arguments.directive();
    Err(closer.error(format!("`{closer}` has no `!{opener}` before it")))
}

/// The lines between a directive and the one that closes it.
#[derive(Clone)]
struct Body {
    range: Range<usize>,
    end: Span,
}

impl Assembler {
    /// The built-in directive on a line, and its arguments.
    fn builtin_on<'a>(&self, line: Text<'a>) -> Option<(&'static str, Arguments<'a>)> {
        let (name, rest) = directives::split(directives::without_semicolon(line));
        Some((self.builtin(name.strip_prefix('!')?)?.name, Arguments::new(name, rest)))
    }

    /// Reads up to one of `wanted`, the last of which closes the `opener` that is written at `place`.
    fn skip_to(&mut self, place: Text<'_>, opener: &str, wanted: &[&str]) -> Result<(Line, Range<usize>)> {
        let (start, closer, mut depth) = (self.input.frame.offset, wanted[wanted.len() - 1], 0_usize);
        loop {
            let end = self.input.frame.offset;
            let line = self.read_line().ok_or_else(|| place.error(format!("`{place}` has no `!{closer}`")))?;
            match self.builtin_on(line.text()).map_or("", |(name, _)| name) {
                name if depth == 0 && wanted.contains(&name) => return Ok((line, start..end)),
                name if name == opener => depth += 1,
                name if name == closer => depth -= 1,
                _ => {}
            }
        }
    }

    fn read_body(&mut self, place: Text<'_>, opener: &str, closer: &str) -> Result<Body> {
        let (line, range) = self.skip_to(place, opener, &[closer])?;
        if let Some((_, arguments)) = self.builtin_on(line.text()) {
            self.attempt(|_| arguments.finish());
        }
        Ok(Body { range, end: line.text().span() })
    }
}
