//! The lines that are being read: a stack of files, macro bodies and loop bodies.

pub(super) mod scan;

use std::rc::Rc;

use scan::Scanned;

use super::Assembler;
use super::parsers::Current;
use crate::diagnostic::Diagnostic;
use crate::source::{Origin, Place, Source, Span, Text};

/// Offsets into a file are kept in 32 bits.
const LARGEST_FILE: usize = u32::MAX as usize;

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
}

pub(super) struct Input {
    pub frame: Frame,
    pub outer: Vec<Frame>,
    /// Set when the run must end early.
    pub stopped: bool,
}

impl Input {
    pub fn new(source: &Source) -> Self {
        let origin = Rc::new(Origin { source: source.clone(), expansion: None });
        let frame = Frame { origin, id: 0, offset: 0, end: source.text().len(), master_changed: false };
        Self { frame, outer: Vec::new(), stopped: false }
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
        if self.input.frame.master_changed { None } else { self.read_line() }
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
        frame.offset = position.offset;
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
        Some(line)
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
    }
}
