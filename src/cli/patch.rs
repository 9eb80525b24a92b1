//! `-r` and `--insert`.

use std::path::Path;

use super::{Outcome, Reporter, files};
use crate::{CubinEditor, Diagnostic, Options, Source, fatbin, patch};

/// Where the new instructions go.
pub(super) struct Place<'a> {
    pub cubin: &'a Path,
    pub kernel: &'a str,
    pub offset: u64,
}

/// The changed cubin. `options.target` is the default unless `--arch` was given, which `arch_given` says.
pub(super) fn patch(
    source: &Source,
    options: Options,
    arch_given: bool,
    place: &Place<'_>,
    insert: bool,
    reporter: &Reporter,
) -> Outcome<Vec<u8>> {
    let (name, bytes) = (files::name(place.cubin), files::read(place.cubin)?);
    if fatbin::is_container(&bytes) && crate::EmbeddedCubin::all_in(&bytes).is_ok() {
        let error = Diagnostic::error(format!("`{name}` holds cubins, but only a cubin of its own can be patched"));
        return Err(error.with_help("take one out with `asfermi dis`, and assemble that").into());
    }
    let mut editor = CubinEditor::new(bytes).map_err(|error| error.with_note(format!("the file is `{name}`")))?;
    let target = editor.cubin().target();
    if arch_given && !patch::are_alike(options.target, target) {
        let error = Diagnostic::error(format!("`{name}` is for {target}, not for {}", options.target));
        return Err(error.with_help("leave out the target: a patch takes the cubin's").into());
    }
    let edit = if insert { CubinEditor::insert } else { CubinEditor::replace };
    let (Ok(messages) | Err(messages)) = edit(&mut editor, place.kernel, place.offset, source, &options);
    reporter.report(&messages)?;
    Ok(editor.into_bytes())
}
