//! The lines that are being read: a stack of files, macro bodies and loop bodies.

pub(super) mod scan;

use std::ops::Range;
use std::rc::Rc;

use scan::Scanned;

use super::Assembler;
use super::expand::Conditional;
use super::parsers::Current;
use super::scopes::Scope;
use crate::diagnostic::Diagnostic;
use crate::source::{Origin, Place, Source, Span, Text};

/// Offsets into a file are kept in 32 bits.
const LARGEST_FILE: usize = u32::MAX as usize;

/// How many lines and bytes the macros, loops and repeated includes of one run may come to.
pub(super) const MOST_LINES: usize = 8_000_000;
const MOST_BYTES: usize = 256 << 20;

/// An editor expands at every keystroke, so it gets this fraction of the limits.
const EDITOR_SHARE: usize = 32;

/// How deep macros, loops and includes may nest.
const DEEPEST: usize = 200;

/// One line of source, as a [`MasterParser`](crate::MasterParser) gets it.
#[derive(Clone)]
pub struct Line {
    origin: Rc<Origin>,
    scanned: Scanned,
    /// A copy, only if a comment lies in the middle.
    blanked: Option<String>,
}

impl Line {
    fn new(origin: Rc<Origin>, scanned: Scanned) -> Self {
        let blanked = scanned.has_inner_comment.then(|| scan::blank_comments(origin.source.text(), &scanned));
        Self { origin, scanned, blanked }
    }

    /// Its text, trimmed and without comments. Nothing has been replaced in it yet, and it may be empty.
    pub fn text(&self) -> Text<'_> {
        let code = &self.scanned.code;
        let buffer = self.blanked.as_deref().unwrap_or_else(|| &self.origin.source.text()[code.clone()]);
        Text::new(Place::File { origin: &self.origin, buffer, start: code.start })
    }

    pub(super) fn reached_through(&self, origin: Rc<Origin>) -> Self {
        Self { origin, ..self.clone() }
    }

    /// What stands before its code and after it, comments included, and the next line. With no code, all comes after.
    pub(super) fn surroundings(&self) -> (&str, &str, &str) {
        let (text, Scanned { start, code, next, .. }) = (self.origin.source.text(), &self.scanned);
        let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[*next..]).map_or(text.len(), |length| next + length);
        (&text[*start..code.start], &text[code.end..*next], &text[*next..end])
    }

    /// Whether it starts with a block comment, as the lines of a listing do.
    pub(super) fn starts_with_comment(&self) -> bool {
        self.origin.source.text()[self.scanned.start..self.scanned.next].trim_ascii_start().starts_with("/*")
    }
}

/// The start of a line, to which a master parser can [`seek`](Assembler::seek).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    frame: u64,
    offset: usize,
}

/// A run of lines that is being read.
pub(super) struct Frame {
    pub origin: Rc<Origin>,
    /// Tells its positions from those of other frames.
    id: u64,
    pub offset: usize,
    pub end: usize,
    /// Set when the master parser that is reading it must hand over to another.
    master_changed: bool,
    pub conditionals: Vec<Conditional>,
}

pub(super) struct Input {
    /// The file that was given.
    pub root: Source,
    pub frame: Frame,
    outer: Vec<Frame>,
    frames: u64,
    /// What expansion may still use.
    lines: usize,
    bytes: usize,
    /// Set when the run must end early.
    pub stopped: bool,
}

impl Frame {
    fn new(origin: Rc<Origin>, id: u64, range: Range<usize>) -> Self {
        Self { origin, id, offset: range.start, end: range.end, master_changed: false, conditionals: Vec::new() }
    }

    /// Whether a line follows that is not blank.
    pub fn has_more(&self) -> bool {
        !self.origin.source.text()[self.offset.min(self.end)..self.end].trim_ascii_start().is_empty()
    }
}

impl Input {
    pub fn new(source: &Source, is_for_editor: bool) -> Self {
        let origin = Rc::new(Origin { source: source.clone(), expansion: None });
        let (frame, share) =
            (Frame::new(origin, 0, 0..source.text().len()), if is_for_editor { EDITOR_SHARE } else { 1 });
        let (lines, bytes) = (MOST_LINES / share, MOST_BYTES / share + source.text().len());
        Self { root: source.clone(), frame, outer: Vec::new(), frames: 0, lines, bytes, stopped: false }
    }

    /// Raises the limits for a file of this size, since reading it once is no expansion.
    pub fn allow(&mut self, size: usize) {
        (self.lines, self.bytes) = (self.lines + size / 4, self.bytes + 5 * size);
    }

    pub fn lines_left(&self) -> usize {
        self.lines
    }

    /// Whether the file that was given is being read, and not a macro, a loop or an include.
    pub fn is_at_top(&self) -> bool {
        self.outer.is_empty()
    }

    /// Whether the master parser that is running may read on.
    pub fn is_readable(&self) -> bool {
        !self.stopped && !self.frame.master_changed
    }

    pub fn change_master(&mut self) {
        std::iter::once(&mut self.frame).chain(&mut self.outer).for_each(|frame| frame.master_changed = true);
    }
}

/// Refuses a file that cannot be source, with the likely cause.
pub(super) fn check_file(source: &Source) -> Result<(), Diagnostic> {
    let (name, bytes) = (source.name(), source.text().as_bytes());
    if bytes.len() > LARGEST_FILE {
        return Err(Diagnostic::error(format!("`{name}` is larger than 4 GiB, the limit for a source file")));
    }
    if bytes.starts_with(b"\x7fELF") {
        let error = Diagnostic::error(format!("`{name}` is an ELF file, not source text"));
        return Err(error.with_help("`asfermi dis` prints the source of a cubin"));
    }
    if memchr::memchr_iter(0, &bytes[..bytes.len().min(256)]).nth(1).is_some() {
        let error = Diagnostic::error(format!("`{name}` holds NUL bytes, so it is not source text"));
        return Err(error.with_help("if it is UTF-16 without a byte order mark, or UTF-32, save it as UTF-8"));
    }
    Ok(())
}

impl Assembler {
    /// The next line of the file, macro or loop that is being read. `None` at its end, when another master parser has
    /// been chosen, or when the run has been given up.
    pub fn next_line(&mut self) -> Option<Line> {
        if self.input.is_readable() { self.read_line() } else { None }
    }

    /// Where [`next_line`](Self::next_line) will read.
    pub fn position(&self) -> Position {
        Position { frame: self.input.frame.id, offset: self.input.frame.offset }
    }

    /// Moves forward or back to a position that this call of the master parser has seen.
    pub fn seek(&mut self, position: Position) -> Result<(), Diagnostic> {
        let frame = &mut self.input.frame;
        if position.frame != frame.id || position.offset > frame.end {
            return Err(Diagnostic::error("a master parser cannot move out of its file, macro or loop"));
        }
        let repeated = std::mem::replace(&mut frame.offset, position.offset).saturating_sub(position.offset);
        self.charge(1, repeated);
        Ok(())
    }

    pub(super) fn read_line(&mut self) -> Option<Line> {
        let frame = &mut self.input.frame;
        if frame.offset >= frame.end || self.input.stopped {
            return None;
        }
        let line = Line::new(frame.origin.clone(), scan::scan(frame.origin.source.text(), frame.offset));
        frame.offset = line.scanned.next;
        if let Some(start) = line.scanned.unclosed {
            let span = Span::new(&line.origin.source, start..start + 2).within(line.origin.expansion.clone());
            self.report(Diagnostic::error("this comment is never closed").at(span).with_help("end it with `*/`"));
        }
        if !self.input.is_at_top() {
            self.charge(1, line.scanned.next - line.scanned.start);
        }
        Some(line)
    }

    /// Some lines of the file that is being read, without moving.
    pub(super) fn lines_in(&self, mut range: Range<usize>) -> impl Iterator<Item = Line> {
        let origin = &self.input.frame.origin;
        std::iter::from_fn(move || {
            let scanned = (!range.is_empty()).then(|| scan::scan(origin.source.text(), range.start))?;
            range.start = scanned.next;
            Some(Line::new(origin.clone(), scanned))
        })
    }

    /// Counts expansion against its limits.
    pub(super) fn charge(&mut self, lines: usize, bytes: usize) {
        let input = &mut self.input;
        if let (Some(lines), Some(bytes)) = (input.lines.checked_sub(lines), input.bytes.checked_sub(bytes)) {
            (input.lines, input.bytes) = (lines, bytes);
        } else if !input.stopped {
            let message = format!("the source expands to more than {MOST_LINES} lines or {} MiB", MOST_BYTES >> 20);
            let diagnostic = match self.options.index {
                true => Diagnostic::warning("the source expands to too much for an editor, so the rest is not checked"),
                false => Diagnostic::error(message)
                    .with_help("look for a count that is too large, or a recursion that branches"),
            };
            let here = self.scopes.innermost_expansion().cloned().unwrap_or_else(|| self.here());
            self.give_up(diagnostic.at(here));
        }
    }

    /// Counts what an expansion leaves in memory besides its code, such as a label.
    pub(super) fn charge_kept(&mut self, bytes: usize) {
        if !self.input.is_at_top() || self.scopes.open.last().is_some_and(Scope::is_expansion) {
            self.charge(0, bytes);
        }
    }

    /// The line that caused the current frame, or else the end of the last line that was read.
    fn here(&self) -> Span {
        let Frame { origin, offset, .. } = &self.input.frame;
        let end = origin.source.text()[..*offset].trim_end().len();
        origin
            .expansion
            .as_ref()
            .map_or_else(|| Span::new(&origin.source, end..end), |expansion| expansion.site.clone())
    }

    /// Reads a range of a file, and comes back.
    pub(super) fn run_frame(&mut self, origin: Rc<Origin>, range: Range<usize>) {
        self.input.frames += 1;
        let outer = std::mem::replace(&mut self.input.frame, Frame::new(origin, self.input.frames, range));
        self.input.outer.push(outer);
        if self.input.outer.len() > DEEPEST {
            let error = Diagnostic::error(format!("macros, loops and includes nest more than {DEEPEST} deep here"));
            self.give_up(error.at(self.here()).with_help("a recursion needs an `!If` that ends it"));
        }
        self.run_input();
        self.input.frame = self.input.outer.pop().expect("the frame was pushed above");
    }

    /// Has master parsers read the current frame to its end.
    pub(super) fn run_input(&mut self) {
        loop {
            self.input.frame.master_changed = false;
            Current::run_master(self);
            if !self.input.frame.master_changed {
                break;
            }
        }
        if let Some(line) = self.read_line() {
            self.report(line.text().error("the master parser stopped before this line"));
        }
        for conditional in std::mem::take(&mut self.input.frame.conditionals) {
            self.report(conditional.unclosed());
        }
    }
}
