//! Checks asfermi against the specification's cases and against instructions that NVIDIA's tools printed.
//!
//! `asfermi-conformance FOLDER [VECTORS...]` reads `spec/cases.tsv` and `vectors/fermi.tsv` in the folder, and any more
//! files of vectors. Each has a line of column names, and then one case a line.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use asfermi::{Assembly, Instruction, Options, Output, Severity, Source, Syntax, Target, assemble};

/// The guard's bits, which some instructions ignore and NVIDIA's text then hides.
const HIDDEN_BITS: u64 = 0x1c00;

type Row<'a> = HashMap<&'a str, &'a str>;

enum Verdict {
    Holds,
    /// The row is known to be wrong, and holds once it is mended.
    HoldsCorrected,
}

#[derive(Default)]
struct Tally {
    corrected: usize,
    passed: usize,
    failed: usize,
}

fn main() -> Result<ExitCode> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = arguments.next().context("usage: asfermi-conformance FOLDER [VECTORS...]")?;
    let mut tally = Tally::default();
    tally.check(&folder.join("spec/cases.tsv"), case)?;
    for path in std::iter::once(folder.join("vectors/fermi.tsv")).chain(arguments) {
        tally.check(&path, vector)?;
    }
    if tally.corrected > 0 {
        println!("{} video shifts show a `.W` that their words lack, and were checked without it", tally.corrected);
    }
    println!("{} passed, {} failed", tally.passed, tally.failed);
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Tally {
    fn check(&mut self, path: &Path, check: fn(&Row<'_>) -> Result<Verdict>) -> Result<()> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(text.lines().count() > 1, "{} has no rows", path.display());
        let names: Vec<_> = text.lines().take(1).flat_map(|line| line.split('\t')).collect();
        for (number, line) in (1..).zip(text.lines()).skip(1) {
            match check(&names.iter().copied().zip(line.split('\t')).collect()) {
                Ok(verdict) => {
                    self.passed += 1;
                    self.corrected += usize::from(matches!(verdict, Verdict::HoldsCorrected));
                }
                Err(fault) => {
                    self.failed += 1;
                    println!("{}:{number}: {fault:#}", path.display());
                }
            }
        }
        Ok(())
    }
}

fn column<'a>(row: &Row<'a>, name: &str) -> Result<&'a str> {
    row.get(name).copied().with_context(|| format!("no column `{name}`"))
}

fn hex(text: &str) -> Result<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).with_context(|| format!("`{text}` is not hex"))
}

fn bare_code(text: &str, target: Target, address: u64, syntax: Option<Syntax>) -> Assembly {
    let mut options = Options::default();
    (options.output, options.target, options.address, options.syntax) = (Output::Code, target, address, syntax);
    assemble(&Source::new("row", text), &options)
}

fn words(assembly: &Assembly) -> Vec<u64> {
    assembly.bytes().unwrap_or_default().as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect()
}

fn messages(assembly: &Assembly) -> Vec<&str> {
    assembly.diagnostics().iter().map(|diagnostic| diagnostic.message()).collect()
}

/// A line of source has its outcome and its words.
fn case(row: &Row<'_>) -> Result<Verdict> {
    let source = column(row, "source")?;
    // The cases name no target, and only sm_30 has scheduling words.
    let target = if source.starts_with("SCHI") { Target::Sm30 } else { Target::Sm20 };
    let assembly = bare_code(source, target, 0, None);
    let outcome = match assembly.diagnostics().iter().map(|diagnostic| diagnostic.severity()).max() {
        Some(Severity::Error) => "error",
        Some(Severity::Warning) => "warning",
        _ => "ok",
    };
    let expected = column(row, "outcome")?;
    ensure!(outcome == expected, "`{source}` gives {outcome} {:?}, not {expected}", messages(&assembly));
    let expected = column(row, "words")?.split(' ').filter(|&word| word != "-").map(hex).collect::<Result<Vec<_>>>()?;
    ensure!(words(&assembly) == expected, "`{source}` gives {:016x?}, not {expected:016x?}", words(&assembly));
    Ok(Verdict::Holds)
}

/// The earliest cuobjdump prints `.W` on a video shift that clamps. Later ones print the same words without it, the
/// programs behind those listings ask for `.clamp`, and NVIDIA's compiler sets bit 7 for `.wrap` only.
fn corrected(text: &str, word: u64) -> Cow<'_, str> {
    let clamps = (text.contains("VSHL.") || text.contains("VSHR.")) && word >> 7 & 1 == 0;
    if clamps && text.contains(".W.") { text.replace(".W.", ".").into() } else { text.into() }
}

/// NVIDIA's text gives NVIDIA's word with no message, and that word gives that text.
fn vector(row: &Row<'_>) -> Result<Verdict> {
    let (target, syntax) = (column(row, "arch")?.parse()?, column(row, "syntax")?.parse()?);
    let (address, word, text) = (hex(column(row, "address")?)?, hex(column(row, "word")?)?, column(row, "text")?);
    let corrected = corrected(text, word);
    let (verdict, text) = (if corrected == text { Verdict::Holds } else { Verdict::HoldsCorrected }, &*corrected);
    let shown = if column(row, "hidden_bits")? == "yes" { word & !HIDDEN_BITS } else { word };
    let context = || format!("{target} {syntax} {word:016x} `{text}`");

    let assembly = bare_code(text, target, address, Some(syntax));
    ensure!(assembly.diagnostics().is_empty(), "{}: {:?}", context(), messages(&assembly));
    ensure!(words(&assembly) == [shown], "{} assembles to {:016x?}", context(), words(&assembly));

    let print = |word: u64| Instruction::decode(target, word.into()).map(|decoded| decoded.text(address, syntax));
    let printed = print(shown).with_context(|| format!("{} does not decode", context()))?;
    ensure!(printed == text, "{} decodes to `{printed}`", context());
    if shown != word {
        let printed = print(word).with_context(|| format!("{} does not decode with its hidden bits", context()))?;
        let again = words(&bare_code(&printed, target, address, Some(syntax)));
        ensure!(again == [word], "{} decodes to `{printed}`, which loses its hidden bits", context());
    }
    Ok(verdict)
}
