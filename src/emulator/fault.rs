//! What stops a run.

use super::Launch;
use super::launch::index_of;
use super::watch::Places;
use crate::Diagnostic;

pub(super) type Result<T = ()> = std::result::Result<T, Box<Fault>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Plain,
    /// A read of shared memory that was never written. Another warp may yet write it, which would make it a race.
    EarlyRead,
    Race,
}

/// A bug in a kernel, as one block met it.
pub(super) struct Fault {
    message: String,
    site: u32,
    /// The thread's number in its block.
    thread: u32,
    /// Other instructions that have a part in it.
    related: Vec<(u32, String)>,
    notes: Vec<String>,
    help: Option<&'static str>,
    pub cause: Cause,
}

impl Fault {
    pub fn new(site: u32, thread: u32, message: impl Into<String>) -> Box<Self> {
        let (related, notes) = (Vec::new(), Vec::new());
        Box::new(Self { message: message.into(), site, thread, related, notes, help: None, cause: Cause::Plain })
    }

    pub fn related(mut self: Box<Self>, site: u32, label: impl Into<String>) -> Box<Self> {
        self.related.push((site, label.into()));
        self
    }

    pub fn note(mut self: Box<Self>, note: impl Into<String>) -> Box<Self> {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self: Box<Self>, help: &'static str) -> Box<Self> {
        self.help = Some(help);
        self
    }

    pub fn caused_by(mut self: Box<Self>, cause: Cause) -> Box<Self> {
        self.cause = cause;
        self
    }

    pub fn into_diagnostic(self, block: u64, launch: &Launch, places: &Places<'_>) -> Diagnostic {
        let (block, thread) = (coordinates(block, launch.grid), coordinates(self.thread.into(), launch.block));
        let error = Diagnostic::error(format!("{}, in block {block}, thread {thread}", self.message));
        let mut error = match places.span(self.site) {
            Some(span) => error.at(span.clone()),
            None => error.with_note(format!("at {}", places.describe(self.site))),
        };
        for (site, label) in self.related {
            error = match places.span(site) {
                Some(span) => error.with_related(span.clone(), label),
                None => error.with_note(format!("{label}: {}", places.describe(site))),
            };
        }
        let error = self.notes.into_iter().fold(error, Diagnostic::with_note);
        self.help.into_iter().fold(error, Diagnostic::with_help)
    }
}

/// A block's or a thread's index, as messages write it.
pub(super) fn coordinates(number: u64, lengths: [u32; 3]) -> String {
    let [x, y, z] = index_of(number, lengths);
    format!("({x},{y},{z})")
}

/// `1 byte` or `4 bytes`.
pub(super) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
