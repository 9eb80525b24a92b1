//! Follows names between their definitions and their uses.
//!
//! The assembler's index covers the lines that it read. On the others, such as a broken line or a branch of `!If` that
//! was not taken, a word is matched against the names that are visible there.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexical::{self, is_label, is_word};
use super::outline::Bodies;
use super::{Analysis, Place, holds, place};
use crate::assemble::{Definition, NameKind};
use crate::{Source, Span};

/// A name where it is written, and what it names there.
#[derive(Clone)]
pub(in crate::lsp) struct Name<'a> {
    pub span: Span,
    pub(super) definition: &'a Definition,
}

pub(in crate::lsp) struct Occurrence {
    pub span: Span,
    pub defines: bool,
}

/// Whether it names an address, and so can be used before its definition.
pub(super) fn is_address(definition: &Definition) -> bool {
    matches!(definition.kind, NameKind::Label | NameKind::Kernel | NameKind::Function | NameKind::Symbol)
}

/// The characters that a name of this kind is made of.
pub(super) fn letters(definition: &Definition) -> fn(char) -> bool {
    if is_address(definition) { is_label } else { is_word }
}

fn is_visible(definition: &Definition, cursor: &Span, bodies: &Bodies) -> bool {
    use NameKind::*;
    let is_before = |span: &Span| place(span).0 == place(cursor).0 && place(span).1 < place(cursor).1;
    let is_global = matches!(definition.kind, Kernel | Function | Symbol | Macro | Define);
    let has_begun = place(&definition.span).0 != place(cursor).0 || is_before(&definition.span);
    let has_ended =
        !matches!(definition.kind, Kernel | Function | Macro) && definition.end.as_ref().is_some_and(is_before);
    (has_begun || is_address(definition)) && !has_ended && (is_global || bodies.shows(&definition.span, cursor))
}

impl Analysis {
    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.annotations().definitions.iter().chain(&self.assembly.index().definitions)
    }

    /// Each place that is known to hold a name, definitions included.
    fn links(&self) -> impl Iterator<Item = (&Span, &Definition)> {
        let uses = [self.assembly.index(), self.annotations()]
            .into_iter()
            .flat_map(|index| index.uses.iter().map(|used| (&used.span, &index.definitions[used.definition])));
        self.definitions().map(|definition| (&definition.span, definition)).chain(uses)
    }

    /// The names that can be used at a cursor.
    pub(super) fn visible<'a>(&'a self, cursor: &Span) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let (bodies, cursor) = (self.bodies(cursor.source()), cursor.clone());
        self.definitions().filter(move |definition| is_visible(definition, &cursor, &bodies))
    }

    /// The places in a file where the index has no name, and one of these definitions seems to be meant.
    fn guesses<'a>(&self, source: &Source, definitions: &[&'a Definition]) -> Vec<Name<'a>> {
        let Some(first) = definitions.first() else { return Vec::new() };
        let (text, bodies) = (source.text(), self.bodies(source));
        let is_here = |span: &&Span| span.source().name() == source.name();
        let known: FxHashSet<_> = self.links().map(|(span, _)| span).filter(is_here).map(Span::range).collect();
        let understood =
            self.statements().filter(|statement| is_here(&statement.span) && statement.instruction().is_some());
        let understood: BTreeMap<_, _> =
            understood.map(|statement| (statement.span.range().start, statement.span)).collect();

        let words = lexical::runs(text, letters(first)).filter(|&(_, word)| word == first.name);
        let guess = |(start, word): (usize, &str)| {
            let (span, before) = (Span::new(source, start..start + word.len()), &text[..start]);
            let line_start = before.strip_suffix('!').map(|before| before.trim_end_matches([' ', '\t']));
            let is_directive = line_start.is_some_and(|before| before.is_empty() || before.ends_with(['\n', '\r']));
            let is_understood = understood.range(..=start).next_back().is_some_and(|(_, whole)| holds(whole, &span));
            if is_directive || is_understood || before.ends_with('.') || known.contains(&span.range()) {
                return None;
            }
            let definition = definitions.iter().rfind(|definition| is_visible(definition, &span, &bodies))?;
            Some(Name { span, definition })
        };
        words.filter_map(guess).collect()
    }

    /// Every definition that the name under a cursor stands for. In a macro it may differ from call to call.
    fn names_at(&self, cursor: &Span) -> Vec<Name<'_>> {
        let text = cursor.source().text();
        let past_sigil = cursor.range().start + usize::from(text[cursor.range().start..].starts_with('!'));
        let cursor = cursor.with_range(past_sigil..past_sigil);
        let linked = self.links().filter(|(span, _)| holds(span, &cursor));
        let mut names: Vec<_> = linked.map(|(span, definition)| Name { span: span.clone(), definition }).collect();
        if names.is_empty() {
            let spellings = [is_label, is_word].map(|letters| &text[lexical::run_at(text, past_sigil, letters)]);
            for spelling in spellings {
                let namesakes: Vec<_> = self.definitions().filter(|found| found.name == spelling).collect();
                names.extend(
                    self.guesses(cursor.source(), &namesakes).into_iter().find(|name| holds(&name.span, &cursor)),
                );
            }
        }
        let shortest = names.iter().map(|name| name.span.range().len()).min();
        names.retain(|name| Some(name.span.range().len()) == shortest);
        names
    }

    pub fn name_at(&self, cursor: &Span) -> Option<Name<'_>> {
        self.names_at(cursor).into_iter().next()
    }

    /// Where the name under a cursor is defined, or the start of the file that its line includes.
    pub fn definitions_of(&self, cursor: &Span) -> Vec<Span> {
        let mut spans: Vec<_> = self.names_at(cursor).into_iter().map(|name| name.definition.span.clone()).collect();
        spans.dedup_by(|left, right| place(left) == place(right));
        let mut includes = lexical::included_names(cursor.source().text()).into_iter();
        let included = includes.find(|(line, _)| holds(&cursor.with_range(line.clone()), cursor));
        let file = included.and_then(|(_, name)| self.options.loader.as_ref()?.load(&name, cursor.source()).ok());
        spans.extend(file.map(|file| Span::new(&file, 0..0)));
        spans
    }
}

/// The places, in order, that hold the same name as this one in any of the runs. Two definitions count as one when a
/// single use stands for both, since neither can then be renamed alone.
pub(in crate::lsp) fn occurrences(runs: &[impl Borrow<Analysis>], name: &Name<'_>) -> Vec<Occurrence> {
    let mut links = Vec::new();
    for run in runs.iter().map(Borrow::borrow) {
        let named = run.links().filter(|(_, definition)| definition.name == name.definition.name);
        links.extend(named.map(|(span, definition)| Name { span: span.clone(), definition }));
        let namesakes: Vec<_> = run.definitions().filter(|found| found.name == name.definition.name).collect();
        links.extend(run.files().flat_map(|file| run.guesses(file, &namesakes)));
    }
    let mut neighbours = FxHashMap::<Place<'_>, Vec<Place<'_>>>::default();
    for Name { span, definition } in &links {
        neighbours.entry(place(span)).or_default().push(place(&definition.span));
        neighbours.entry(place(&definition.span)).or_default().push(place(span));
    }
    let mut waiting = vec![place(&name.definition.span)];
    let mut found = BTreeMap::new();
    while let Some(next) = waiting.pop() {
        waiting.extend(neighbours.remove(&next).into_iter().flatten());
    }
    for Name { span, definition } in links.iter().filter(|link| !neighbours.contains_key(&place(&link.span))) {
        let occurrence = found.entry(place(span)).or_insert(Occurrence { span: span.clone(), defines: false });
        occurrence.defines |= place(span) == place(&definition.span);
    }
    found.into_values().collect()
}
