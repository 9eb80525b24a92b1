//! `-r` and `--insert`.

use std::path::Path;

use super::{Failure, Outcome, Reporter};
use crate::{Options, Source};

/// Where the new instructions go.
pub(super) struct Place<'a> {
    pub cubin: &'a Path,
    pub kernel: &'a str,
    pub offset: u64,
}

/// The changed cubin. `options.target` is the default unless `--arch` was given, which `arch_given` says.
pub(super) fn patch(
    _source: &Source,
    _options: Options,
    _arch_given: bool,
    _place: &Place<'_>,
    _insert: bool,
    _reporter: &Reporter,
) -> Outcome<Vec<u8>> {
    Err(Failure::Usage("this build cannot patch".into()))
}
