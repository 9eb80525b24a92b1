//! The state of one run, as parsers and directives see it.

use std::any::Any;

use rayon::prelude::*;

use super::code::Code;
use super::container::{self, Container};
use super::directives::{self, Stage};
use super::expand::{Echo, Expander, Files};
use super::input::{self, Input};
use super::listing::Listing;
use super::names::Names;
use super::parsers::Current;
use super::scopes::Scopes;
use super::{Assembly, DefaultParser, Index, Line, Machine, Options, Output, Result, Schedule, Unit, UnitKind};
use crate::check;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::isa::Isa;
use crate::source::{Rewrite, Source, Span, Text};
use crate::target::Target;

/// Reads the lines between a directive such as `!Constant` and its end.
pub(super) type DataParser = fn(&mut Assembler, Text<'_>) -> Result;

/// Units with fewer bytes than this in all are scheduled without starting threads.
const WORTH_THREADS: usize = 1 << 16;

/// One run of [`assemble`](crate::assemble), which parsers and directives drive.
pub struct Assembler {
    /// As given, and then as directives have changed them.
    pub(super) options: Options,
    /// What to start from, if a late `!Arch` or `!Machine` makes the run start again.
    pub(super) initial: Options,
    pub(super) settings: Settings,
    pub(super) isa: &'static Isa,
    pub(super) input: Input,
    pub(super) parsers: Current,
    pub(super) expander: Expander,
    pub(super) files: Files,
    pub(super) scopes: Scopes,
    pub(super) names: Names,
    pub(super) listing: Listing,
    pub(super) echo: Option<Echo>,
    pub(super) code: Code,
    pub(super) container: Container,
    /// While it is set, every line but a directive goes to it.
    pub(super) data: Option<DataParser>,
    pub(super) diagnostics: Diagnostics,
    pub(super) index: Option<Index>,
    states: Vec<Box<dyn Any>>,
}

/// Where the target and the machine were set, and whether they can still change.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub arch: Option<Span>,
    pub machine: Option<Span>,
    /// Whether anything has been done that depends on them.
    pub are_used: bool,
    pub changed_late: bool,
}

impl Assembler {
    pub(super) fn new(source: &Source, mut options: Options) -> Self {
        options.source_map |= options.index || options.debug_lines;
        let mut assembler = Self {
            isa: Isa::of(options.target),
            input: Input::new(source, options.index),
            echo: options.expand.then(Echo::default),
            diagnostics: Diagnostics::new(options.strict),
            index: options.index.then(Index::default),
            initial: options.clone(),
            options,
            settings: Settings::default(),
            parsers: Current::default(),
            expander: Expander::default(),
            files: Files::default(),
            scopes: Scopes::default(),
            names: Names::default(),
            listing: Listing::default(),
            code: Code::default(),
            container: Container::default(),
            data: None,
            states: Vec::new(),
        };
        if let Err(error) = input::check_file(source) {
            assembler.give_up(error);
        }
        assembler
    }

    /// A new run, if this one has learnt something that it needed from the start: a late `!Arch` or `!Machine`, which the
    /// original allows anywhere, or a register that is used by number after a name was given it.
    pub(super) fn restart(&mut self) -> Option<Self> {
        let registers =
            if self.settings.changed_late { Default::default() } else { self.names.registers.for_second_run()? };
        let mut again = Self::new(&self.input.root, self.initial.clone());
        again.settings = Settings { are_used: false, changed_late: false, ..self.settings.clone() };
        again.names.registers = registers;
        again.files = std::mem::take(&mut self.files);
        again.input.allow(again.files.bytes());
        Some(again)
    }

    /// The GPU that is being assembled for.
    pub fn target(&self) -> Target {
        self.options.target
    }

    /// The size of an address.
    pub fn machine(&self) -> Machine {
        self.options.machine.unwrap_or(if self.target().is_fermi() { Machine::Bits32 } else { Machine::Bits64 })
    }

    /// Records an error or a warning, and goes on.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        // What follows from giving up is not worth saying.
        if !self.input.stopped {
            self.diagnostics.push(diagnostic);
            self.input.stopped = self.diagnostics.is_full() && !self.options.index;
        }
    }

    /// Reports the error of a step, after which the caller goes on.
    pub(super) fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        step(self).map_err(|error| self.report(error)).ok()
    }

    /// Records an error after which reading on would be of no use.
    pub(super) fn give_up(&mut self, error: Diagnostic) {
        self.report(error);
        self.input.stopped = true;
    }

    pub(super) fn has_errors(&self) -> bool {
        self.diagnostics.errors() > 0
    }

    /// A parser's own memory for this run: the one value of its type, made on first use.
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        let index = self.states.iter().position(|state| state.is::<T>()).unwrap_or_else(|| {
            self.states.push(Box::new(T::default()));
            self.states.len() - 1
        });
        self.states[index].downcast_mut().expect("the state was found by its type")
    }

    /// Assembles a line with the current line parser, and reports what is wrong with it.
    pub fn parse_line(&mut self, line: &Line) {
        self.listing.line = None;
        let is_default = self.parsers.line.is_none() && self.data.is_none();
        let text = if is_default && line.starts_with_comment() { self.read_comments(line) } else { line.text() };
        self.attempt(|assembler| {
            let may_be_heading = is_default && !text.is_empty() && !text.starts_with('!');
            may_be_heading.then(|| assembler.heading(text)).flatten().unwrap_or_else(|| assembler.parse_text(text))
        });
        self.listing.line = None;
    }

    pub(super) fn parse_text(&mut self, line: Text<'_>) -> Result {
        let name = if line.starts_with('!') { directives::split(line).0.as_str() } else { "" };
        let is_raw =
            || name.get(1..).and_then(|name| self.builtin(name)).is_some_and(|found| found.stage == Stage::Raw);
        let mut rewrite = if self.may_replace(&line) && !is_raw() {
            self.replace_from(line, name.len())?
        } else {
            Rewrite::new(line)
        };
        let line = rewrite.text().trimmed();
        match self.data {
            _ if line.is_empty() => Ok(()),
            Some(parse) if !line.starts_with('!') => {
                self.echo(&line);
                parse(self, line)
            }
            _ => self.parsers.line.clone().as_deref().unwrap_or(&DefaultParser).parse(self, line),
        }
    }

    /// Hands a statement to the current instruction parser.
    pub fn parse_instruction(&mut self, statement: Text<'_>) -> std::result::Result<(), Diagnostic> {
        self.parsers.instruction.clone().as_deref().unwrap_or(&DefaultParser).parse(self, statement)
    }

    /// Hands a directive, with its `!`, to the current directive parser.
    pub fn parse_directive(&mut self, directive: Text<'_>) -> std::result::Result<(), Diagnostic> {
        self.parsers.directive.clone().as_deref().unwrap_or(&DefaultParser).parse(self, directive)
    }

    /// Assembles one instruction or directive that a parser has made. Messages about it mark `origin`.
    ///
    /// It may use named registers and variables. Braces, definitions, macros and pseudo-instructions are not expanded in it.
    pub fn emit(&mut self, origin: Text<'_>, statement: &str) -> std::result::Result<(), Diagnostic> {
        let mut rewrite = Rewrite::new(origin);
        rewrite.replace(0..origin.len(), statement);
        let text = rewrite.text().trimmed();
        if text.starts_with('!') { directives::run(self, text) } else { self.instruction(text) }
    }

    /// Postprocess: closes what is open, sets control bits, and lays the output out.
    pub(super) fn finish(mut self) -> Assembly {
        self.abandon_blocks(0);
        let mut units = self.take_units();
        if self.names.registers.have_clashed() {
            self.report(Diagnostic::error(
                "the registers that are used by number change from one run of a parser to the next",
            ));
        }
        if self.machine() == Machine::Bits32 && !self.target().is_fermi() {
            let error = Diagnostic::error(format!("{} has no 32-bit mode", self.target()));
            self.report(self.settings.machine.iter().cloned().fold(error, Diagnostic::at));
        }
        if !self.has_errors() || self.options.index {
            self.schedule(&mut units);
        }
        let bytes = match self.options.output {
            // What was left unread may define what seems to be missing.
            _ if self.input.stopped => Vec::new(),
            Output::Cubin if !self.settings.are_used && !self.has_errors() && !self.options.index => {
                let error = Diagnostic::error(format!("`{}` holds no kernel", self.input.root.name()));
                self.report(error.with_help("write instructions between `!Kernel NAME` and `!EndKernel`"));
                Vec::new()
            }
            Output::Cubin => container::build(&mut self, &mut units),
            Output::Code => self.join_code(&units),
        };
        if let Some(index) = &mut self.index {
            index.find_uses(std::iter::once(&self.input.root).chain(&self.files.included));
        }
        Assembly {
            expanded: self.take_echo().filter(|_| !self.has_errors()),
            bytes: (!self.has_errors()).then_some(bytes),
            target: self.target(),
            diagnostics: self.diagnostics.finish(),
            units,
            includes: self.files.included,
            index: self.index.unwrap_or_default(),
        }
    }

    fn schedule(&mut self, units: &mut [Unit]) {
        let (target, mode) = (self.target(), self.options.schedule);
        let wanted = units.iter_mut().filter(|unit| !unit.unscheduled.is_empty() || mode == Schedule::WaitAll);
        let wanted: Vec<_> = wanted.collect();
        let schedule = |unit: &mut Unit| check::schedule(target, unit, mode);
        let diagnostics: Vec<_> = if wanted.iter().map(|unit| unit.code.len()).sum::<usize>() < WORTH_THREADS {
            wanted.into_iter().map(schedule).collect()
        } else {
            wanted.into_par_iter().map(schedule).collect()
        };
        diagnostics.into_iter().flatten().for_each(|diagnostic| self.report(diagnostic));
    }

    fn join_code(&mut self, units: &[Unit]) -> Vec<u8> {
        // Expanded source may name symbols, although its bare code cannot hold them.
        for unit in units.iter().filter(|unit| !self.options.expand || unit.kind == UnitKind::Bare).collect::<Vec<_>>()
        {
            for used in &unit.symbols {
                self.report(unit.unknown_label(&used.name, &used.span).with_note("bare code has no symbols"));
            }
        }
        units.iter().map(|unit| unit.code.as_slice()).collect::<Vec<_>>().concat()
    }
}
