//! `!If` and `!Assert`.

use super::unopened;
use crate::assemble::{Arguments, Assembler, Result, formula, lexical};
use crate::diagnostic::{Diagnostic, shorten};
use crate::source::{Span, Text};

/// An `!If`, one of whose branches is being read.
pub(in crate::assemble) struct Conditional {
    opener: Span,
    in_else: bool,
}

impl Conditional {
    pub fn unclosed(self) -> Diagnostic {
        Diagnostic::error("`!If` has no `!EndIf`").at(self.opener)
    }
}

pub(super) fn start(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let conditional = Conditional { opener: arguments.directive().span(), in_else: false };
    match assembler.attempt(|assembler| holds(assembler, arguments)) {
        Some(true) => assembler.input.frame.conditionals.push(conditional),
        // After an error, which branch is wanted is not known.
        outcome => skip(assembler, arguments.directive(), conditional, outcome.is_some())?,
    }
    Ok(())
}

/// `!Else` or `!ElseIf`, at the end of the branch that was taken.
pub(super) fn next(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let Some(mut conditional) = assembler.input.frame.conditionals.pop() else { return unopened(arguments, "If") };
    assembler.attempt(|assembler| branch(assembler, arguments, &mut conditional, false));
    arguments.rest();
    skip(assembler, arguments.directive(), conditional, false)
}

pub(super) fn end(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    assembler.input.frame.conditionals.pop().map_or_else(|| unopened(arguments, "If"), |_| Ok(()))
}

/// Skips to the end of the conditional or, if one is `wanted`, to its first branch that holds.
fn skip(assembler: &mut Assembler, place: Text<'_>, mut conditional: Conditional, mut wanted: bool) -> Result {
    loop {
        let Ok((line, _)) = assembler.skip_to(place, "If", &["ElseIf", "Else", "EndIf"]) else {
            return Err(conditional.unclosed());
        };
        let Some((name, mut arguments)) = assembler.builtin_on(line.text()) else { continue };
        if name == "EndIf" {
            return arguments.finish();
        }
        match assembler.attempt(|assembler| branch(assembler, &mut arguments, &mut conditional, wanted)) {
            Some(true) => {
                assembler.input.frame.conditionals.push(conditional);
                return Ok(());
            }
            Some(false) => {}
            None => wanted = false,
        }
    }
}

/// Whether the branch that an `!Else` or `!ElseIf` starts is taken.
fn branch(
    assembler: &Assembler,
    arguments: &mut Arguments<'_>,
    conditional: &mut Conditional,
    wanted: bool,
) -> Result<bool> {
    let directive = arguments.directive();
    if conditional.in_else {
        let error = directive.error(format!("`{directive}` cannot follow `!Else`"));
        return Err(error.with_related(conditional.opener.clone(), "both belong to this `!If`"));
    }
    conditional.in_else = directive[1..].trim_start().eq_ignore_ascii_case("Else");
    if conditional.in_else { arguments.finish().map(|()| wanted) } else { Ok(wanted && holds(assembler, arguments)?) }
}

fn expression<'a>(arguments: &mut Arguments<'a>) -> Result<Text<'a>> {
    if arguments.is_empty() { arguments.word("an expression") } else { Ok(arguments.rest()) }
}

fn holds(assembler: &Assembler, arguments: &mut Arguments<'_>) -> Result<bool> {
    Ok(assembler.evaluate(expression(arguments)?)? != 0)
}

pub(super) fn assert(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let text = expression(arguments)?;
    let (node, rest) = formula::parse_start(text)?;
    let test = text.slice(0..text.len() - rest.len()).trimmed();
    let mut rest = Arguments::new(arguments.directive(), rest.part(rest.strip_prefix(',').unwrap_or(&rest)));
    let message = if rest.is_empty() { test.as_bytes().to_vec() } else { rest.string("a message")? };
    rest.finish()?;
    if assembler.integer(text, &node)? != 0 {
        return Ok(());
    }
    let mut names: Vec<_> = lexical::names(&test).map(|range| &test[range]).collect();
    names.sort_unstable();
    names.dedup();
    let values =
        names.iter().filter_map(|name| Some(format!("`{name}` is {}", shorten(&assembler.expander.value(name)?.text))));
    let error = test.error(format!("assertion failed: {}", String::from_utf8_lossy(&message)));
    Err(values.fold(error, Diagnostic::with_note))
}
