//! Finds the name that a misspelt one was meant to be.

use super::Diagnostic;
use crate::source::Text;

/// Longer names are generated, not typed, and comparing them is slow.
const LONGEST: usize = 64;

/// The candidate that differs from `name` only in case, or else by the fewest edits, if those are few.
pub(crate) fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let (name, allowed) = (name.to_ascii_lowercase(), name.len().div_ceil(3).min(3));
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min_by_key(|&(distance, candidate)| (distance, candidate.len().abs_diff(name.len()), candidate))
        .map(|(_, candidate)| candidate)
}

impl Diagnostic {
    /// Adds "did you mean", with its fix, when one of the candidates is close to what was written.
    #[must_use]
    pub(crate) fn with_suggestion<'a>(self, written: Text<'_>, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(&written, candidates) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")).with_replacement(written, name),
            None => self,
        }
    }

    /// Attaches a fix, unless the text came from an expansion, where no simple edit would do.
    #[must_use]
    pub(crate) fn with_replacement(self, written: Text<'_>, replacement: impl Into<String>) -> Self {
        if written.is_verbatim() { self.with_fix(written.span(), replacement) } else { self }
    }
}
