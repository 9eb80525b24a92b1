//! Runs written, edited and rescheduled kernels on a GPU, against host results.

mod cases;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use cases::Case;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The side of the matrices whose product is timed.
const SIDE: usize = 4096;

/// Runs written, edited and rescheduled kernels on a GPU, against host results
#[derive(Parser)]
struct Suite {
    /// The command to test
    #[arg(long, default_value = "asfermi")]
    asfermi: PathBuf,
    /// The card's target. The written kernels are for sm_90, and are left out on any other
    #[arg(long, default_value = "sm_90")]
    arch: String,
    /// kernels.cu as a cubin, in place of compiling it with the nvcc on the PATH
    #[arg(long)]
    cubin: Option<PathBuf>,
    /// Use the emulator and a cubin for Fermi, to test the suite itself
    #[arg(long, requires = "cubin")]
    emulate: bool,
}

/// Code to launch, with the flags that it is assembled with.
struct Variant {
    title: &'static str,
    /// The one kernel that it has, if it does not have all.
    only: Option<&'static str>,
    path: PathBuf,
    flags: &'static [&'static str],
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(String::from_utf8(output.stdout)?)
}

/// A disassembly with each instruction's line changed. The comments of `--addresses` tell those lines from others.
fn rewrite(text: &str, mut change: impl FnMut(&str) -> String) -> String {
    let instruction = |line: &str| {
        Some(line.trim_start().strip_prefix("/*")?.split_once("*/")?.1.split("/*").next()?.trim().to_owned())
    };
    text.lines().map(|line| instruction(line).map_or(line.to_owned(), |code| change(&code)) + "\n").collect()
}

impl Suite {
    fn variants(&self, scratch: &Path) -> Result<Vec<Variant>> {
        let compiled = self.cubin.clone().unwrap_or(scratch.join("kernels.cubin"));
        if self.cubin.is_none() {
            let source = format!("{ROOT}/tools/hardware/kernels.cu");
            output(Command::new("nvcc").args(["-cubin", "-arch", &self.arch, &source, "-o"]).arg(&compiled))?;
        }
        let text = output(Command::new(&self.asfermi).args(["dis", "--addresses"]).arg(&compiled))?;
        let (edited, bare, mut random) =
            (scratch.join("edited.s"), scratch.join("bare.s"), fastrand::Rng::with_seed(3));
        fs::write(&edited, rewrite(&text, |code| format!("{}{code}", if random.u8(..4) == 0 { "NOP\n" } else { "" })))?;
        let strip = |code: &str| {
            code.split_once("] ").filter(|_| code.starts_with("[B")).map_or(code, |parts| parts.1).replace(".reuse", "")
        };
        fs::write(&bare, rewrite(&text, strip))?;

        let mut variants = vec![
            Variant { title: "compiled", only: None, path: compiled, flags: &[] },
            Variant { title: "edited", only: None, path: edited, flags: &[] },
            Variant { title: "rescheduled", only: None, path: bare.clone(), flags: &[] },
            Variant { title: "rescheduled, waiting", only: None, path: bare, flags: &["--wait-all"] },
        ];
        for kernel in ["vector_add", "sgemm"].into_iter().filter(|_| self.arch == "sm_90" && !self.emulate) {
            let (only, path) = (Some(kernel), PathBuf::from(format!("{ROOT}/examples/sm_90/{kernel}.s")));
            variants.push(Variant { title: "written", only, path: path.clone(), flags: &[] });
            variants.push(Variant { title: "written, waiting", only, path, flags: &["--wait-all"] });
        }
        Ok(variants)
    }

    /// Launches a case, checks its result, and gives what the command printed.
    fn launch(&self, variant: &Variant, case: &Case, scratch: &Path, flags: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.asfermi);
        command.arg("run").arg(&variant.path).arg(case.kernel).args(variant.flags).args(flags);
        command.args([format!("--grid={},{}", case.grid[0], case.grid[1]), format!("--block={}", cases::BLOCK)]);
        for (index, input) in case.inputs.iter().enumerate() {
            let path = scratch.join(format!("input{index}"));
            fs::write(&path, input)?;
            command.arg(format!("in:{}", path.display()));
        }
        let result = scratch.join("result");
        command.arg(format!("out:{}:{}", result.display(), case.expected.len()));
        command
            .args(case.integers.iter().map(|integer| format!("i32:{integer}")))
            .args((!self.emulate).then_some("--gpu"));
        let printed = output(&mut command)?;
        ensure!(fs::read(result)? == case.expected, "the result is not the host's");
        Ok(printed)
    }
}

fn main() -> Result<ExitCode> {
    let (suite, scratch) = (Suite::parse(), tempfile::tempdir()?);
    let variants = suite.variants(scratch.path())?;
    let (mut passed, mut failed) = (0, 0);
    let mut attempt = |case: &Case, flags: &[&str]| {
        for variant in variants.iter().filter(|variant| variant.only.is_none_or(|only| only == case.kernel)) {
            let outcome = suite.launch(variant, case, scratch.path(), flags);
            *if outcome.is_ok() { &mut passed } else { &mut failed } += 1;
            let verdict = outcome.map_or_else(|error| format!("FAILED: {error:#}"), |times| format!("ok {times}"));
            println!("{:10} {:20} {}", case.kernel, variant.title, verdict.trim_end());
        }
    };
    cases::all().iter().for_each(|case| attempt(case, &[]));
    if !suite.emulate {
        println!("sgemm of side {SIDE}, which is {:.1} GFLOP:", 2e-9 * SIDE.pow(3) as f64);
        attempt(&cases::sgemm(SIDE, SIDE, SIDE), &["--repeat=21"]);
    }
    println!("{passed} passed, {failed} failed");
    Ok(u8::from(failed > 0).into())
}
