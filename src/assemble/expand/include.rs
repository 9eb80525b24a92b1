//! `!Include`.

use rustc_hash::FxHashMap;

use crate::assemble::input::check_file;
use crate::assemble::{Arguments, Assembler, Result};
use crate::diagnostic::shorten;
use crate::source::{Origin, Source};

/// What the loader has given. It outlasts a restart, so that the loader is asked only once.
#[derive(Default)]
pub(in crate::assemble) struct Files {
    /// By the quoted name and the name of the file that quotes it.
    answers: FxHashMap<(String, String), std::result::Result<Source, String>>,
    by_name: FxHashMap<String, Source>,
    /// Each once, in the order of their first use.
    pub included: Vec<Source>,
    /// The files that are being read, each with the version of the definitions at its start.
    open: Vec<(Source, u64)>,
}

impl Files {
    pub fn bytes(&self) -> usize {
        self.included.iter().map(|file| file.text().len()).sum()
    }
}

pub(super) fn include(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let written = arguments.peek();
    // Backslashes are Windows's separators here, not escapes.
    let quoted = arguments.word("a file's name in double quotes")?;
    let name = quoted.strip_prefix('"').and_then(|name| name.strip_suffix('"')).ok_or_else(|| {
        let error = written.error("the name of a file goes in double quotes");
        error.with_help("add them").with_replacement(written, format!("\"{}\"", written.trim_matches(['"', '<', '>'])))
    })?;
    arguments.finish()?;
    let source =
        load(assembler, name).map_err(|cause| written.error(format!("cannot include `{}`: {cause}", shorten(name))));
    // Whatever the file defines would be reported as missing, which an editor wants and a terminal does not.
    let source =
        source.and_then(|source| check_file(&source).map(|()| source).map_err(|error| error.at(written.span())));
    let source = source.inspect_err(|error| {
        if !assembler.options.index {
            assembler.give_up(error.clone());
        }
    })?;

    // With an include guard, a definition has changed since the file was entered.
    let version = assembler.expander.version;
    let root = (assembler.input.root.clone(), assembler.options.defines.len() as u64);
    let mut open = std::iter::once(&root).chain(&assembler.files.open);
    if open.any(|(file, since)| *since == version && file.text() == source.text() && is_same_file(file, &source)) {
        let error = written.error(format!("`{}` includes itself, in a cycle that never ends", shorten(name)));
        assembler.give_up(error.clone());
        return Err(error);
    }
    assembler.files.open.push((source.clone(), version));
    assembler.run_frame(Origin::through(&source, "included from here".into(), &written.span()), 0..source.text().len());
    assembler.files.open.pop();
    Ok(())
}

/// Whether two names lead to one place, as far as their spelling tells.
fn is_same_file(first: &Source, second: &Source) -> bool {
    fn steps(name: &str) -> Vec<&str> {
        name.split(['/', '\\']).fold(Vec::new(), |mut steps, step| {
            match step {
                "." | "" => {}
                ".." if steps.last().is_some_and(|last| *last != "..") => _ = steps.pop(),
                _ => steps.push(step),
            }
            steps
        })
    }
    steps(first.name()) == steps(second.name())
}

fn load(assembler: &mut Assembler, name: &str) -> std::result::Result<Source, String> {
    let loader = assembler.options.loader.as_ref().ok_or("no way to read files was given")?;
    let (from, input) = (assembler.input.frame.origin.source.clone(), &mut assembler.input);
    let Files { answers, by_name, included, .. } = &mut assembler.files;
    let answer = answers.entry((name.into(), from.name().into())).or_insert_with(|| {
        let source = loader.load(name, &from)?;
        let known = by_name.entry(source.name().into()).or_insert_with(|| {
            input.allow(source.text().len());
            included.push(source.clone());
            source.clone()
        });
        Ok(if known.text() == source.text() { known.clone() } else { source })
    });
    answer.clone()
}
