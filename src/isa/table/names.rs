//! Enumerations: the names of a field's values.

use super::{cut, pieces};
use crate::Syntax;

/// The names of a field's values, with every spelling of each.
#[derive(Debug, Default)]
pub(crate) struct Names {
    /// What the table calls the enumeration; empty if it is written in place.
    pub title: &'static str,
    /// Indexed by value. `None` is not a legal value.
    entries: Vec<Option<Entry>>,
    /// Longest first, so that the first to match is the best.
    spellings: Vec<Spelling>,
    /// The values that are written as nothing.
    pub defaults: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    cuda5: &'static str,
    cuda4: &'static str,
    explicit: &'static str,
}

#[derive(Debug)]
struct Spelling {
    /// The first eight bytes and their mask, which settle most comparisons.
    head: u64,
    mask: u64,
    text: &'static str,
    value: u64,
}

const MAX_VALUE: usize = 0xffff;

#[inline]
fn head(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => text.iter().rev().fold(0, |head, &byte| head << 8 | u64::from(byte)),
    }
}

impl Names {
    pub(super) fn parse(title: &'static str, entries: impl IntoIterator<Item = &'static str>) -> Result<Self, String> {
        let mut names = Self { title, ..Self::default() };
        let mut next = 0;
        for entry in entries {
            let number = |text: &str| {
                let value = super::row::number(text).ok().map(|value| value as usize);
                value.filter(|&value| value <= MAX_VALUE).ok_or_else(|| format!("bad entry `{entry}`"))
            };
            let (first, last, text) = match cut(entry, b'=') {
                None => (next, next, entry),
                Some((values, text)) => {
                    let (first, last) = values.split_once("..").unwrap_or((values, values));
                    (number(first)?, number(last)?, text)
                }
            };
            let is_numbered = cut(text, b'#').is_some();
            for value in first..=last {
                let numbered = || &*text.replace('#', &value.to_string()).leak();
                names.add(value, if is_numbered { numbered() } else { text });
            }
            next = last + 1;
        }
        names.spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.text.len()));
        Ok(names)
    }

    fn add(&mut self, value: usize, text: &'static str) {
        if text == "-" {
            return;
        }
        let mut entry: Option<Entry> = None;
        for spelling in pieces(text, b'/') {
            let early = spelling.strip_prefix("4:");
            let text = Some(early.unwrap_or(spelling)).filter(|&text| text != "_").unwrap_or("");
            let entry = entry.get_or_insert(Entry { cuda5: text, cuda4: text, explicit: text });
            if early.is_some() {
                entry.cuda4 = text;
            }
            if entry.explicit.is_empty() {
                entry.explicit = text;
            }
            if text.is_empty() {
                self.defaults.push(value as u64);
            } else {
                let mask = super::ones(8 * text.len().min(8) as u32);
                self.spellings.push(Spelling { head: head(text.as_bytes()), mask, text, value: value as u64 });
            }
        }
        self.entries.resize(self.entries.len().max(value + 1), None);
        self.entries[value] = entry;
    }

    #[inline]
    fn entry(&self, value: u64) -> Option<&Entry> {
        self.entries.get(value as usize)?.as_ref()
    }

    /// What is printed for a value, which may be nothing. `None` if the value is not legal.
    #[inline]
    pub(crate) fn printed(&self, value: u64, syntax: Syntax) -> Option<&'static str> {
        self.entry(value).map(|entry| if syntax == Syntax::Cuda4 { entry.cuda4 } else { entry.cuda5 })
    }

    /// A value's name even where it is not printed: `RN` for `_/RN`.
    pub(crate) fn explicit(&self, value: u64) -> Option<&'static str> {
        self.entry(value).map(|entry| entry.explicit)
    }

    /// The value that is meant when nothing is written.
    pub(crate) fn omitted(&self) -> Option<u64> {
        self.defaults.first().copied()
    }

    /// The legal values, in order.
    pub(crate) fn values(&self) -> impl Iterator<Item = u64> + '_ {
        (0..self.entries.len() as u64).filter(|&value| self.entry(value).is_some())
    }

    /// Every text that is accepted.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.spellings.iter().map(|spelling| spelling.text)
    }

    /// The names that `text[..end]` starts with, up to a dot or its end, longest first: each one's value and length.
    #[inline]
    pub(crate) fn prefixes<'a>(&'a self, text: &'a [u8], end: usize) -> impl Iterator<Item = (u64, usize)> + 'a {
        let start = head(text);
        self.spellings.iter().filter(move |spelling| start & spelling.mask == spelling.head).filter_map(
            move |spelling| {
                let length = spelling.text.len();
                let whole = length == end || (length < end && text[length] == b'.');
                (whole && (length <= 8 || &text[..length] == spelling.text.as_bytes()))
                    .then_some((spelling.value, length))
            },
        )
    }
}
