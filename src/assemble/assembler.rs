//! The state of one run, as parsers and directives see it.

use std::any::Any;

use rayon::prelude::*;

use super::code::Code;
use super::container::{self, Container};
use super::input::{self, Input};
use super::parsers::Current;
use super::{Assembly, DefaultParser, Index, Line, Machine, Options, Output, Result, Schedule, Unit};
use crate::check;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::isa::Isa;
use crate::source::{Edit, Place, Source, Span, Text};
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
            input: Input::new(source),
            diagnostics: Diagnostics::new(options.strict),
            index: options.index.then(Index::default),
            initial: options.clone(),
            options,
            settings: Settings::default(),
            parsers: Current::default(),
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

    /// The original lets `!Arch` and `!Machine` stand anywhere, so a late one makes the run start again with its value.
    pub(super) fn restart(&self) -> Option<Self> {
        self.settings.changed_late.then(|| {
            let mut again = Self::new(&self.input.frame.origin.source, self.initial.clone());
            again.settings = Settings { are_used: false, changed_late: false, ..self.settings.clone() };
            again
        })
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
        self.diagnostics.push(diagnostic);
        self.input.stopped |= self.diagnostics.is_full() && !self.options.index;
    }

    /// Records an error after which reading on would be of no use.
    pub(super) fn give_up(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.input.stopped, true) {
            self.report(error);
        }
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
        if let Err(error) = self.parse_text(line.text()) {
            self.report(error);
        }
    }

    fn parse_text(&mut self, line: Text<'_>) -> Result {
        match self.data {
            _ if line.is_empty() => Ok(()),
            Some(parse) if !line.starts_with('!') => parse(self, line),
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

    /// Assembles one instruction or directive that a parser has made, with the default parsers. Messages about it mark
    /// `origin`.
    pub fn emit(&mut self, origin: Text<'_>, statement: &str) -> std::result::Result<(), Diagnostic> {
        let edits = [Edit { old: 0..origin.len(), new: 0..statement.len() }];
        let text = Text::new(Place::Rewritten { parent: &origin, buffer: statement, edits: &edits }).trimmed();
        if text.starts_with('!') {
            super::DirectiveParser::parse(&DefaultParser, self, text)
        } else {
            super::InstructionParser::parse(&DefaultParser, self, text)
        }
    }

    /// Postprocess: closes what is open, sets control bits, and lays the output out.
    pub(super) fn finish(mut self) -> Assembly {
        let mut units = self.take_units();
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
                let error = Diagnostic::error(format!("`{}` holds no kernel", self.input.frame.origin.source.name()));
                self.report(error.with_help("write instructions between `!Kernel NAME` and `!EndKernel`"));
                Vec::new()
            }
            Output::Cubin => container::build(&mut self, &mut units),
            Output::Code => self.join_code(&units),
        };
        Assembly {
            bytes: (!self.has_errors()).then_some(bytes),
            target: self.target(),
            diagnostics: self.diagnostics.finish(),
            units,
            includes: Vec::new(),
            expanded: None,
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
        for unit in units {
            for used in &unit.symbols {
                self.report(unit.unknown_label(&used.name, &used.span).with_note("bare code has no symbols"));
            }
        }
        units.iter().map(|unit| unit.code.as_slice()).collect::<Vec<_>>().concat()
    }
}
