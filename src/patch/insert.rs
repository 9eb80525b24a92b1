//! Inserts instructions by disassembling, splicing and assembling.

use super::{Outcome, Site};
use crate::{Diagnostic, Options, Source};

pub(super) fn insert(_site: &Site<'_>, _source: &Source, _options: &Options) -> Outcome {
    Err(vec![Diagnostic::error("this build cannot insert")])
}
