//! Replaces parts of a text, and remembers which.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::{Edit, Place, Text};

/// Room for the usual growth of a line, so that its buffer is allocated once.
const SPARE: usize = 32;

/// A text with some of its ranges replaced, from left to right. It costs nothing until one is.
pub(crate) struct Rewrite<'a> {
    parent: Text<'a>,
    buffer: String,
    edits: Vec<Edit>,
    /// How much of the parent has been dealt with.
    done: usize,
}

impl<'a> Rewrite<'a> {
    pub fn new(parent: Text<'a>) -> Self {
        Self { parent, buffer: String::new(), edits: Vec::new(), done: 0 }
    }

    /// `old` must not start before the end of the last one.
    pub fn replace(&mut self, old: Range<usize>, new: impl Display) {
        if self.edits.is_empty() {
            self.buffer.reserve(self.parent.len() + SPARE);
        }
        self.buffer += &self.parent[self.done..old.start];
        let start = self.buffer.len();
        _ = write!(self.buffer, "{new}");
        self.done = old.end;
        self.edits.push(Edit { old, new: start..self.buffer.len() });
    }

    /// How many bytes longer it has become.
    pub fn growth(&self) -> usize {
        self.buffer.len().saturating_sub(self.done)
    }

    /// The result, after which nothing more can be replaced.
    pub fn text(&mut self) -> Text<'_> {
        if self.edits.is_empty() {
            return self.parent;
        }
        self.buffer += &self.parent[std::mem::replace(&mut self.done, self.parent.len())..];
        Text::new(Place::Rewritten { parent: &self.parent, buffer: &self.buffer, edits: &self.edits })
    }
}
