//! Times asfermi beside its peers. Give it a release build.

mod editor;
mod emulator;
mod process;
mod workload;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;

use process::compare;
use workload::Shape;

#[derive(Parser)]
enum Benchmark {
    /// Assembles Fermi sources, beside the original asfermi
    Assemble { asfermi: PathBuf, original: PathBuf },
    /// Disassembles a Fermi cubin, and one of ten times the size
    Dis { asfermi: PathBuf },
    /// Disassembles a large cubin for sm_75 or later beside nvdisasm, and assembles the text again
    Modern { asfermi: PathBuf, nvdisasm: PathBuf, cubin: PathBuf },
    /// Edits files of 10,000 lines in the language server, and waits for the diagnostics
    Editor { asfermi: PathBuf },
    /// Runs three SGEMMs in the emulator that is linked in, beside scalar native code
    Emulator,
    /// Writes the source of 1,000,000 instructions, for a profiler
    Source { path: PathBuf },
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (source, output) = (&scratch.path().join("source.s"), &scratch.path().join("output.cubin"));
    match Benchmark::parse() {
        Benchmark::Assemble { asfermi, original } => {
            // A program starts more slowly from the pages that a linker wrote, so both run as they would be installed.
            let [ours, theirs] = ["asfermi", "original"].map(|name| scratch.path().join(name));
            fs::copy(asfermi, &ours)?;
            fs::copy(original, &theirs)?;
            assemble(&ours, &theirs, source, output)
        }
        Benchmark::Dis { asfermi } => dis(&asfermi, source, output),
        Benchmark::Modern { asfermi, nvdisasm, cubin } => modern(&asfermi, &nvdisasm, &cubin, source, output),
        Benchmark::Editor { asfermi } => editor::run(&asfermi, source),
        Benchmark::Emulator => emulator::run(),
        Benchmark::Source { path } => Shape::mixed(200).write(&path),
    }
}

fn assemble(asfermi: &Path, original: &Path, source: &Path, output: &Path) -> Result<()> {
    let ours: process::Invocation<'_> = &[&asfermi, &source, &"-o", &output];
    let small = Shape { kernels: 1, instructions: 30, labels: 1 };
    for (name, shape, runs) in [("30 instructions", small, 301), ("1,000,000 instructions", Shape::mixed(200), 7)] {
        shape.write(source)?;
        let [ours, theirs] = compare(runs, [ours, &[&original, &source, &"-o", &output]])?;
        let (speed, memory) = (theirs.seconds / ours.seconds, ours.mebibytes / theirs.mebibytes);
        println!(
            "{name}\n  asfermi  {ours}\n  original {theirs}\n  {speed:.1} times as fast, in {memory:.2} of the memory"
        );
    }
    let labelled = |labels| Shape { kernels: 1, instructions: 5 * labels, labels };
    for (name, shape) in [
        ("10,000,000 instructions", Shape::mixed(2000)),
        ("50,000 instructions and 10,000 labels in one kernel", labelled(10_000)),
        ("500,000 instructions and 100,000 labels in one kernel", labelled(100_000)),
    ] {
        shape.write(source)?;
        let [cost] = compare(5, [ours])?;
        println!("{name}\n  asfermi  {cost}");
    }
    Ok(())
}

fn dis(asfermi: &Path, source: &Path, cubin: &Path) -> Result<()> {
    for shape in [Shape::mixed(200), Shape::mixed(2000)] {
        shape.write(source)?;
        compare(1, [&[&asfermi, &source, &"-o", &cubin]])?;
        let [cost] = compare(5, [&[&asfermi, &"dis", &cubin]])?;
        println!("{:8} instructions {cost}, {:.1} million a second", shape.total(), shape.total() / cost.seconds / 1e6);
    }
    Ok(())
}

fn modern(asfermi: &Path, nvdisasm: &Path, cubin: &Path, source: &Path, output: &Path) -> Result<()> {
    let [ours, theirs] = compare(3, [&[&asfermi, &"dis", &cubin], &[&nvdisasm, &cubin]])?;
    compare(1, [&[&asfermi, &"dis", &cubin, &"-o", &source]])?;
    let [back] = compare(5, [&[&asfermi, &source, &"-o", &output]])?;
    let [start] = compare(51, [&[&asfermi, &"encode", &"--arch=sm_90", &"IMAD.WIDE R2, R0, 0x4, R2"]])?;
    // Read last: a child's peak memory counts from its parent's.
    ensure!(fs::read(output)? == fs::read(cubin)?, "the round trip changed the cubin");
    let instructions = fs::read_to_string(source)?.lines().filter(|line| line.trim_start().starts_with("[B")).count();
    println!("{instructions} instructions\n  asfermi dis {ours}\n  nvdisasm    {theirs}");
    println!("  {:.0} times as fast", theirs.seconds / ours.seconds);
    println!("  assembling  {back}, {:.1} million a second", instructions as f64 / back.seconds / 1e6);
    println!("  start-up    {start}");
    Ok(())
}
