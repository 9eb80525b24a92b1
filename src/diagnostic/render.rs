//! Lays a message out as rustc does.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Patch, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::source::Span;

/// Lines longer than this are cut to it around the mark, so that their cost does not grow with their length.
const WINDOW: usize = 400;

/// A chain longer than twice this shows only so many steps at each end.
const CHAIN_END: usize = 8;

impl Diagnostic {
    /// The message with its source lines marked, and no final newline. `colour` adds ANSI styles.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity() {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut main = Group::with_title(level.primary_title(printable(self.message())));
        if let Some(span) = self.span() {
            main = main.elements(marked(span));
        }
        main = main.elements(self.notes().map(|note| Level::NOTE.message(printable(note))));
        let fix = self.fix().map(|fix| (fix, Excerpt::of(fix.span()))).filter(|(_, excerpt)| excerpt.is_whole);
        if let (Some(help), None) = (self.help(), &fix) {
            main = main.element(Level::HELP.message(printable(help)));
        }

        let mut groups = vec![main];
        if let Some((fix, excerpt)) = fix {
            let title = Level::HELP.secondary_title(printable(self.help().unwrap_or("try this")));
            let patch = Patch::new(excerpt.mark.clone(), fix.replacement());
            groups.push(title.element(excerpt.snippet().path(fix.span().source().name()).patch(patch)));
        }
        groups.extend(self.related().map(|(span, label)| note_at(span, label)));
        let chain: Vec<_> = self.span().into_iter().flat_map(Span::expansions).collect();
        let hidden = CHAIN_END..chain.len().saturating_sub(CHAIN_END);
        for (index, step) in chain.iter().enumerate() {
            if !hidden.contains(&index) {
                groups.push(note_at(step.site(), step.description()));
            } else if index == hidden.start {
                let title = format!("through {} more expansions", hidden.len());
                groups.push(Group::with_title(Level::NOTE.secondary_title(title)));
            }
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}

fn note_at<'a>(span: &'a Span, label: &'a str) -> Group<'a> {
    Level::NOTE.secondary_title(printable(label)).elements(marked(span))
}

/// The place's name and its line, marked.
fn marked(span: &Span) -> Vec<Element<'_>> {
    let (excerpt, name) = (Excerpt::of(span), span.source().name());
    let snippet = excerpt.snippet().annotation(AnnotationKind::Primary.span(excerpt.mark.clone()));
    if excerpt.is_whole {
        return vec![snippet.path(name).into()];
    }
    vec![Origin::path(name).line(span.line()).char_column(span.column()).into(), snippet.into()]
}

/// The part of a span's first line that is shown.
struct Excerpt<'a> {
    text: &'a str,
    line: usize,
    mark: Range<usize>,
    is_whole: bool,
}

impl<'a> Excerpt<'a> {
    fn of(span: &'a Span) -> Self {
        let (source, mark, line) = (span.source(), span.range(), span.line());
        let whole = source.line_range(line);
        let shown = if whole.len() <= WINDOW {
            whole.clone()
        } else {
            let start = mark.start.saturating_sub(WINDOW / 8).max(whole.start);
            Span::new(source, start..whole.end.min(start + WINDOW / 4)).range()
        };
        let inside = |offset: usize| offset.clamp(shown.start, shown.end) - shown.start;
        let mark = inside(mark.start)..inside(mark.end);
        Self { line, mark, is_whole: shown == whole, text: &source.text()[shown] }
    }

    fn snippet<T: Clone>(&self) -> Snippet<'a, T> {
        Snippet::source(self.text).line_start(self.line)
    }
}

/// Messages quote the user's text, which must neither steer the terminal nor flood it.
fn printable(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 4000;
    let is_unsafe = |character: char| character.is_control() && character != '\n';
    if text.len() <= LONGEST && !text.contains(is_unsafe) {
        return text.into();
    }
    let shown = text.chars().take(LONGEST).map(|character| if is_unsafe(character) { ' ' } else { character });
    shown.chain(text.chars().nth(LONGEST).map_or("", |_| "...").chars()).collect()
}
