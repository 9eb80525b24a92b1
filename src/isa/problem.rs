//! What is wrong with one instruction.

use std::ops::Range;

/// Why an instruction cannot be made as it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
pub struct Problem {
    /// The bytes of the instruction's text that are at fault.
    pub(crate) range: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    /// Bytes of the text, and what to put in their place.
    pub(crate) fix: Option<(Range<usize>, String)>,
}

impl Problem {
    #[cold]
    pub(crate) fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: None, fix: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn fix(self, range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { fix: Some((range, replacement.into())), ..self }
    }

    /// Offers a name in place of the text at fault.
    pub(crate) fn suggest(self, name: &str) -> Self {
        let range = self.range.clone();
        self.help(format!("did you mean `{name}`?")).fix(range, name)
    }
}
