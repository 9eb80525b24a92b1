//! The words in compiled code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use asfermi::{Cubin, Target};
use object::{Object, ObjectSection};

use crate::Result;

/// How often each word occurs, by target.
pub type Corpus = BTreeMap<Target, BTreeMap<u128, u64>>;

/// Reads cubins, and the `.cubin` files under folders. Those for other targets than `sm_75` and later are passed over.
pub fn read(paths: &[PathBuf]) -> Result<Corpus> {
    let mut corpus = Corpus::new();
    for path in paths {
        add(&mut corpus, path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(corpus)
}

fn add(corpus: &mut Corpus, path: &Path) -> Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let path = entry?.path();
            if path.is_dir() || path.extension().is_some_and(|extension| extension == "cubin") {
                add(corpus, &path)?;
            }
        }
        return Ok(());
    }
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    let Some(target) = Cubin::parse(&bytes).ok().map(|cubin| cubin.target()).filter(|target| target.word_size() == 16)
    else {
        eprintln!("passed over {}", path.display());
        return Ok(());
    };
    let counts = corpus.entry(target).or_default();
    for section in file.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".text."))) {
        for &word in section.data()?.as_chunks().0 {
            *counts.entry(u128::from_le_bytes(word)).or_default() += 1;
        }
    }
    Ok(())
}
