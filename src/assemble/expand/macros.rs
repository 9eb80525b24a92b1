//! Defines macros, and calls them and pseudo-instructions.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Body, Local, Value};
use crate::assemble::lexical::{self, Head, SCOPE_MARK, check_name, split_outside};
use crate::assemble::scopes::ScopeKind;
use crate::assemble::{Arguments, Assembler, NameKind, Result};
use crate::diagnostic::shorten;
use crate::isa::Register;
use crate::source::{Origin, Rewrite, Span, Text};

const MOST_PARAMETERS: usize = 256;

pub(super) struct Macro {
    span: Span,
    parameters: Vec<Rc<str>>,
    /// What its `!Macro` line could see, if that was in a macro or a loop.
    captured: Vec<Local>,
    body: Body,
    /// The names on its `!Label` lines and on its `!Reg` lines, which must not capture those in an argument.
    labels: FxHashSet<String>,
    registers: FxHashSet<String>,
}

/// The guard on a call, which goes on to each of its instructions.
pub(in crate::assemble) struct Guard {
    pub register: Register,
    pub is_negated: bool,
    pub span: Span,
    /// The instruction of the call that changed the predicate, if one has.
    pub overwritten: Option<Span>,
}

pub(super) fn define(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let (written, parameters) = (arguments.word("a name"), arguments.rest());
    let body = assembler.read_body(arguments.directive(), "Macro", "EndMacro")?;
    let written = written?;
    let (name, span) = (assembler.new_name(written)?, written.span());
    assembler.index_definition(NameKind::Macro, &name, &span, || parameters.to_string());
    let mut definition = Macro {
        span,
        parameters: Vec::new(),
        captured: assembler.expander.locals.clone(),
        body,
        labels: FxHashSet::default(),
        registers: FxHashSet::default(),
    };
    assembler.charge(definition.captured.len(), 0);
    let indexed = assembler.indexed();
    for parameter in lexical::words(parameters) {
        if definition.parameters.contains(&check_name(parameter)?.as_str().into()) {
            return Err(parameter.error(format!("the parameter `{}` is named twice", shorten(&parameter))));
        }
        if definition.parameters.len() == MOST_PARAMETERS {
            return Err(parameter.error(format!("a macro can have at most {MOST_PARAMETERS} parameters")));
        }
        assembler.index_definition(NameKind::MacroParameter, &parameter, &parameter.span(), || format!("of `{name}`"));
        definition.parameters.push(parameter.as_str().into());
    }
    let kinds = [NameKind::Macro, NameKind::MacroParameter];
    assembler.index_end(indexed.saturating_sub(1), &kinds, &definition.span, &definition.body.end);
    definition.find_declarations(assembler);
    // A file that is included twice defines its macros twice, and that is harmless.
    if let Some(earlier) = assembler.expander.macros.get(name.as_str()).filter(|earlier| !earlier.is_twin(&definition))
    {
        let error = written.error(format!("the macro `{}` is defined twice", shorten(&name)));
        return Err(error.with_related(earlier.span.clone(), "it was first defined here"));
    }
    assembler.expander.macros.insert(name.into(), Rc::new(definition));
    Ok(())
}

impl Macro {
    fn lines(&self) -> &str {
        &self.span.source().text()[self.body.range.clone()]
    }

    fn is_twin(&self, other: &Self) -> bool {
        self.parameters == other.parameters && self.lines() == other.lines()
    }

    fn find_declarations(&mut self, assembler: &Assembler) {
        for line in assembler.lines_in(self.body.range.clone()) {
            let (set, text) = match assembler.builtin_on(line.text()) {
                Some(("Label", mut arguments)) => (&mut self.labels, arguments.rest()),
                Some(("Reg", mut arguments)) => (&mut self.registers, arguments.rest()),
                _ => continue,
            };
            let names = lexical::names(&text).map(|range| &text[range]);
            set.extend(names.filter(|&name| !self.parameters.iter().any(|known| **known == *name)).map(String::from));
        }
    }

    /// Marks the names in an argument that the macro declares too, so that they keep the caller's meaning.
    fn argument(&self, assembler: &Assembler, argument: Text<'_>) -> Value {
        let mut marked = Rewrite::new(argument);
        for range in lexical::names(&argument) {
            let name = &argument[range.clone()];
            if self.labels.contains(name) || (self.registers.contains(name) && assembler.names.find(name).is_some()) {
                marked.replace(range, format_args!("{name}{SCOPE_MARK}{}", assembler.scopes.newest()));
            }
        }
        assembler.value_of(marked.text())
    }
}

impl Assembler {
    /// Carries a statement out if it names a macro or a pseudo-instruction.
    pub(in crate::assemble) fn call(&mut self, statement: Text<'_>) -> Option<Result> {
        let pseudo_instructions = &self.options.extensions.pseudo_instructions;
        if self.expander.macros.is_empty() && pseudo_instructions.is_empty() {
            return None;
        }
        let head = Head::of(&statement);
        let (name, full) = (&statement[head.mnemonic.clone()], statement.slice(head.mnemonic.start..head.end));
        let operands =
            || split_outside(statement.slice(head.end..statement.len()), |byte| byte == b',').collect::<Vec<_>>();
        // A macro that has an instruction's name can use that instruction.
        let is_instruction = |called: &Rc<Macro>| {
            let is_running = self.expander.calls.last().is_some_and(|running| Rc::ptr_eq(running, called));
            (is_running || full.len() > name.len()) && self.isa.op(name).is_some()
        };
        if let Some(called) = self.expander.macros.get(name).filter(|called| !is_instruction(called)).cloned() {
            return Some(self.guarded(statement, &head, |assembler| assembler.call_macro(&called, full, &operands())));
        }
        let run = pseudo_instructions.get(name)?.clone();
        Some(self.guarded(statement, &head, |assembler| {
            let site = full.span();
            assembler.open_scope(ScopeKind::Call, site.clone());
            let result = run(assembler, full, &operands());
            assembler.close_expansion(&site, &site);
            result
        }))
    }

    fn guarded(&mut self, statement: Text<'_>, head: &Head, run: impl FnOnce(&mut Self) -> Result) -> Result {
        if !head.control.is_empty() {
            return Err(statement
                .slice(head.control.clone())
                .error("a control prefix goes on an instruction, not on a call"));
        }
        if head.guard.is_empty() {
            return run(self);
        }
        let written = statement.slice(head.guard.clone());
        self.check_unguarded(written)?;
        let is_negated = written.starts_with("@!");
        let register = self.predicate(written.slice(1 + usize::from(is_negated)..written.len()))?;
        self.expander.guard = Some(Guard { register, is_negated, span: written.span(), overwritten: None });
        let result = run(self);
        self.expander.guard = None;
        result
    }

    /// Refuses a guard inside a call that has one.
    pub(in crate::assemble) fn check_unguarded(&self, guard: Text<'_>) -> Result {
        let Some(outer) = &self.expander.guard else { return Ok(()) };
        let error = guard.error("an instruction cannot have two guards");
        Err(error.with_related(outer.span.clone(), "this one goes on to every instruction of the call"))
    }

    fn call_macro(&mut self, called: &Rc<Macro>, name: Text<'_>, arguments: &[Text<'_>]) -> Result {
        let refuse = |place: Text<'_>, message: String| {
            Err(place.error(message).with_related(called.span.clone(), "the macro is defined here"))
        };
        let (wanted, given) = (called.parameters.len(), arguments.len());
        if name.contains('.') {
            return refuse(name, "a macro takes no modifiers".into());
        }
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            return refuse(name, format!("`{}` takes {wanted} argument{plural}, not {given}", shorten(&name)));
        }
        if let Some(index) = arguments.iter().position(|argument| argument.is_empty()) {
            return refuse(name, format!("the argument for `{}` is empty", called.parameters[index]));
        }
        let values = arguments.iter().map(|&argument| called.argument(self, argument));
        let locals: Vec<_> =
            called.captured.iter().cloned().chain(called.parameters.iter().cloned().zip(values)).collect();
        self.charge(0, locals.len());
        let outer = std::mem::replace(&mut self.expander.locals, locals);
        let site = name.span();
        self.expander.calls.push(called.clone());
        self.open_scope(ScopeKind::Call, site.clone());
        let origin = Origin::through(called.span.source(), format!("in this call of `{}`", shorten(&name)), &site);
        self.run_frame(origin, called.body.range.clone());
        self.close_expansion(&called.span, &called.body.end);
        self.expander.calls.pop();
        self.expander.locals = outer;
        Ok(())
    }
}
