//! The code of one kernel or function, or a run of bare code.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, closest, shorten};
use crate::isa::{Instruction, Layout, PartialControl, Reference, Word};
use crate::source::Span;
use crate::target::Target;

/// Fewer bytes of code than this are not worth starting threads for.
pub(crate) const WORTH_THREADS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnitKind {
    Kernel,
    Function,
    /// Instructions outside any kernel.
    Bare,
}

#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub kind: UnitKind,
    /// A symbol's name may hold any bytes. Bare code has none.
    pub name: Vec<u8>,
    /// The name in the line that opened it.
    pub span: Span,
    /// The address of the first byte of `code`: 0, except in bare code.
    pub address: u64,
    pub code: Vec<u8>,
    /// Offsets in `code`, without the labels that are private to a macro or a loop.
    pub labels: FxHashMap<Box<[u8]>, Label>,
    /// The names that its instructions use and that are not its labels. Their fields hold zero.
    pub symbols: Vec<SymbolUse>,
    /// The offsets of the instructions that a `!Relocate` follows.
    pub relocated: Vec<u32>,
    /// Whether any operand refers to its own instruction or to one before it.
    pub jumps_back: bool,
    /// One more than the highest register that the code uses.
    pub registers: u32,
    /// One more than the highest barrier that the code uses.
    pub barriers: u32,
    /// The offsets, in order, of the words whose control bits are left to the scheduler: from `sm_70` on the
    /// instructions without a prefix, and on `sm_30` the inserted scheduling words.
    pub unscheduled: Vec<u32>,
    /// What the prefixes of some of those instructions fix, by offset.
    pub partial_controls: Vec<(u32, PartialControl)>,
    /// Where each instruction was written, in order. Empty unless a source map or line tables are asked for.
    pub source_map: Vec<Located>,
    /// The parameters that were declared with a type, each with its offset in constant bank 0.
    pub parameter_types: Vec<(u32, ParameterType)>,
    /// Whether assembling leaves its faults alone, as `!Unchecked` asks.
    pub is_unchecked: bool,
    /// Whether its faults are only warnings, because it is disassembly that was not edited, or may not have been.
    pub has_tolerated_faults: bool,
}

/// What a typed `!Param` says that a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterType {
    /// A signed integer, or `u32`.
    Integer,
    /// A floating-point number.
    Float,
    /// `ptr`, or `u64`, which is PTX's type for an address: a buffer or an integer.
    Address,
}

impl ParameterType {
    /// `None` for a type of plain bits, which may hold anything.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "ptr" | "u64" => Some(Self::Address),
            _ if name.starts_with('f') => Some(Self::Float),
            _ if name.starts_with('b') => None,
            _ => Some(Self::Integer),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub offset: u32,
    pub span: Span,
}

/// An instruction and the statement that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub offset: u32,
    pub span: Span,
}

/// A name in an instruction that only the container can resolve.
#[derive(Clone, Debug)]
pub(crate) struct SymbolUse {
    /// Of the instruction.
    pub offset: u32,
    /// As it was before scheduling.
    pub instruction: Instruction,
    pub reference: Reference,
    pub name: Vec<u8>,
    pub span: Span,
}

impl Unit {
    pub fn new(kind: UnitKind, name: Vec<u8>, span: Span) -> Self {
        Self {
            kind,
            name,
            span,
            address: 0,
            code: Vec::new(),
            labels: FxHashMap::default(),
            symbols: Vec::new(),
            relocated: Vec::new(),
            jumps_back: false,
            registers: 0,
            barriers: 0,
            unscheduled: Vec::new(),
            partial_controls: Vec::new(),
            source_map: Vec::new(),
            parameter_types: Vec::new(),
            is_unchecked: false,
            has_tolerated_faults: false,
        }
    }

    /// Its name, for a message.
    pub fn display_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }

    /// The statement behind the instruction at an offset, if a source map was asked for.
    pub fn span_at(&self, offset: usize) -> Option<&Span> {
        let index = self.source_map.binary_search_by_key(&offset, |located| located.offset as usize).ok()?;
        Some(&self.source_map[index].span)
    }

    /// The bytes of each word. Scheduling words, control words and fillers have no place in the source map.
    pub fn words(&self, target: Target) -> impl Iterator<Item = &[u8]> {
        let located = self.source_map.iter().map(|located| located.offset);
        let mut starts: Vec<_> = located.chain(self.unscheduled.iter().copied()).map(|start| start as usize).collect();
        if Layout::of(target).short_mark == 0 {
            starts.extend((0..self.code.len()).step_by(target.word_size()));
        }
        starts.push(self.code.len());
        starts.sort_unstable();
        starts.dedup();
        (1..starts.len()).map(move |index| &self.code[starts[index - 1]..starts[index]])
    }

    /// The words that its source wrote, less any that the assembler has added to make whole groups. It needs a source map.
    pub fn written_words(&self, target: Target) -> impl Iterator<Item = Word> {
        let has_fillers = Layout::of(target).control_group != 0 || target.chip().needs_scheduling_words;
        Word::all_in(target, &self.code)
            .filter(move |word| !has_fillers || self.span_at(word.offset as usize).is_some())
    }

    /// The error for a name that is neither one of its labels nor a symbol.
    pub fn unknown_label(&self, name: &[u8], span: &Span) -> Diagnostic {
        /// A kernel with more labels was not typed, and has no slips.
        const WORTH_COMPARING: usize = 5000;
        let name = String::from_utf8_lossy(name);
        let error = Code::Undefined.error(format!("there is no label or symbol `{}`", shorten(&name))).at(span.clone());
        let Some(near) =
            closest(&name, self.labels.keys().take(WORTH_COMPARING).filter_map(|label| str::from_utf8(label).ok()))
        else {
            return error.with_help("define it with `!Label`; a label is local to its kernel, macro or loop");
        };
        let error = error.with_help(format!("did you mean `{near}`?"));
        if span.text() == name { error.with_fix(span.clone(), near) } else { error }
    }
}
