//! Where names are defined and used, for an editor.

use rustc_hash::FxHashMap;

use super::Assembler;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NameKind {
    Kernel,
    Function,
    Label,
    Macro,
    MacroParameter,
    Define,
    LoopVariable,
    Register,
    Predicate,
    Parameter,
    Shared,
    Symbol,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: String,
    pub kind: NameKind,
    /// What is written there differs from `name` if the name is computed, as in `case{I}`.
    pub span: Span,
    /// Plain text for a hover, such as `f32 in R4`. In a macro or a loop it is that of the first expansion.
    pub detail: String,
    /// The directive that ends its body or its scope. `None` if it lasts to the end of the run.
    pub end: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub span: Span,
    pub definition: Id,
}

/// A place in [`Index::definitions`].
pub(crate) type Id = usize;

/// Each definition and each use stands once, however often its line was expanded.
#[derive(Debug, Default)]
pub(crate) struct Index {
    pub definitions: Vec<Definition>,
    pub uses: Vec<Use>,
    defined: FxHashMap<(Span, NameKind), Id>,
    used: rustc_hash::FxHashSet<(Span, Id)>,
}

impl Assembler {
    /// Records a definition if an index was asked for.
    pub(super) fn index_definition(
        &mut self,
        kind: NameKind,
        name: &str,
        span: &Span,
        detail: impl FnOnce() -> String,
    ) -> Option<Id> {
        let Index { definitions, defined, .. } = self.index.as_mut()?;
        Some(*defined.entry((span.clone().within(None), kind)).or_insert_with(|| {
            definitions.push(Definition { name: name.into(), kind, span: span.clone(), detail: detail(), end: None });
            definitions.len() - 1
        }))
    }

    /// Records a use, unless its name was put there by an expansion.
    pub(super) fn index_use(&mut self, definition: Option<Id>, span: impl FnOnce() -> Span) {
        let (Some(index), Some(definition)) = (&mut self.index, definition) else { return };
        let span = span();
        if span.text() == index.definitions[definition].name && index.used.insert((span.clone().within(None), definition))
        {
            index.uses.push(Use { span, definition });
        }
    }
}
