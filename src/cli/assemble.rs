//! The main command: assemble a source, or patch it into a cubin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, ArgGroup, ValueEnum};

use super::patch::{self, Place};
use super::{Failure, Outcome, Reporter, files, words};
use crate::{Assembly, Diagnostic, Machine, Options, Output, Schedule, Source, Syntax, Target};

/// Reads `--arch`, and lists the targets in `--help` and in completions.
pub(super) fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name())).try_map(|name| name.parse::<Target>())
}

pub(super) fn syntax_parser() -> impl TypedValueParser<Value = Syntax> {
    PossibleValuesParser::new(["cuda4", "cuda5"]).try_map(|name| name.parse::<Syntax>())
}

/// Reads an address or a size, in decimal or with `0x`.
pub(super) fn number(text: &str) -> Result<u64, String> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    }
    .map_err(|_| format!("`{text}` is not a decimal number, or a hex one with `0x`"))
}

fn definition(text: &str) -> Result<(String, String), String> {
    match text.split_once('=').unwrap_or((text, "1")) {
        ("", _) => Err("expected NAME=VALUE".into()),
        (name, value) => Ok((name.into(), value.into())),
    }
}

// The flags of every command that reads a source.
#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub(super) struct SourceArgs {
    /// The target, unless the source has !Arch [default: sm_20]
    #[arg(long, value_name = "TARGET", value_parser = target_parser())]
    pub arch: Option<Target>,
    /// The bits in an address, unless the source has !Machine [default: 32 up to sm_30, then 64]
    #[arg(long, value_name = "BITS", value_parser = ["32", "64"])]
    machine: Option<String>,
    /// The reading of the few Fermi texts that have two [default: cuda4, with a warning where it matters]
    #[arg(long, value_parser = syntax_parser())]
    pub syntax: Option<Syntax>,
    /// Define a name, as !Define does
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    defines: Vec<(String, String)>,
    /// Look here too for !Include files
    #[arg(long = "include-dir", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// On sm_30, insert and compute the scheduling words
    #[arg(long)]
    schedule: bool,
    /// Make every instruction wait for all before it, to tell a timing bug from a logic bug
    #[arg(long)]
    wait_all: bool,
    /// Make warnings errors
    #[arg(long)]
    pub strict: bool,
}

impl SourceArgs {
    pub(super) fn options(&self) -> Options {
        Options {
            target: self.arch.unwrap_or_default(),
            machine: self.machine.as_ref().map(|bits| if bits == "32" { Machine::Bits32 } else { Machine::Bits64 }),
            syntax: self.syntax,
            strict: self.strict,
            defines: self.defines.clone(),
            loader: Some(files::loader(self.include_dirs.clone())),
            schedule: match (self.wait_all, self.schedule) {
                (true, _) => Schedule::WaitAll,
                (false, true) => Schedule::Compute,
                (false, false) => Schedule::Auto,
            },
            ..Options::default()
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A file that the CUDA driver loads
    #[default]
    Cubin,
    /// The machine code alone
    Raw,
    /// One word a line, high digits first
    Hex,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true).args(["source", "inline"]))]
#[command(group = ArgGroup::new("patch").args(["replace", "insert"]))]
pub(super) struct Args {
    /// The source file, or - for standard input
    #[arg(value_name = "SRC")]
    source: Option<PathBuf>,
    /// The source itself, in place of SRC
    #[arg(short = 'I', value_name = "TEXT")]
    inline: Option<String>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: cubin]
    #[arg(long, conflicts_with = "patch")]
    format: Option<Format>,
    /// Overwrite instructions of a cubin, in place unless there is -o
    #[arg(short, long, num_args = 3, value_names = ["CUBIN", "KERNEL", "OFFSET"], action = ArgAction::Set)]
    replace: Option<Vec<OsString>>,
    /// Insert instructions into a cubin, in place unless there is -o
    #[arg(long, num_args = 3, value_names = ["CUBIN", "KERNEL", "OFFSET"], action = ArgAction::Set)]
    insert: Option<Vec<OsString>>,
    /// Print the expanded plain source
    #[arg(short = 'E', long, conflicts_with_all = ["patch", "format"])]
    expand: bool,
    /// Write line tables into the cubin
    #[arg(short = 'g', long, conflicts_with = "patch")]
    debug_lines: bool,
    /// Write a rule for make or ninja that lists the files that were read
    #[arg(long, value_name = "FILE", requires = "output", conflicts_with = "patch")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    reading: SourceArgs,
}

/// Assembles, prints the messages, and fails if any is an error.
pub(super) fn assemble(source: &Source, options: &Options, reporter: &Reporter) -> Outcome<Assembly> {
    let assembly = crate::assemble(source, options);
    reporter.report(assembly.diagnostics())?;
    Ok(assembly)
}

pub(super) fn run(args: Args, reporter: &Reporter) -> Outcome {
    if let Some(place) = args.replace.as_ref().or(args.insert.as_ref()) {
        return args.patch(place, reporter);
    }
    let format = args.format.unwrap_or_default();
    if let Some(both) = args.output.as_deref().filter(|&output| args.depfile.as_deref() == Some(output)) {
        return Err(Failure::Usage(format!("`{}` is both the output and the depfile", both.display())));
    }
    let is_text = args.expand || format == Format::Hex;
    let Some(output) = args.output.as_deref().or(is_text.then_some(Path::new("-"))) else {
        return Err(Failure::Usage("say where the result goes, with `-o OUT`, `-r` or `--insert`".into()));
    };
    if !is_text {
        files::check_binary_output(output)?;
    }
    let options = Options {
        output: if format == Format::Cubin && !args.expand { Output::Cubin } else { Output::Code },
        expand: args.expand,
        debug_lines: args.debug_lines,
        source_map: format == Format::Hex,
        ..args.reading.options()
    };
    let source = args.read_source()?;
    let assembly = assemble(&source, &options, reporter)?;
    if !args.expand && assembly.bytes().is_none_or(<[u8]>::is_empty) {
        return Err(Diagnostic::error(format!("`{}` holds no instruction", source.name())).into());
    }

    let inputs: Vec<_> =
        args.source_file().into_iter().chain(assembly.includes().iter().map(|file| Path::new(file.name()))).collect();
    let hex = (format == Format::Hex).then(|| words::hex_lines(&assembly));
    let text = hex.as_deref().or(assembly.expanded());
    let rule = depfile_rule(output, &inputs);
    let mut outputs = vec![(output, text.map_or(assembly.bytes().unwrap_or_default(), str::as_bytes))];
    outputs.extend(args.depfile.as_deref().map(|depfile| (depfile, rule.as_bytes())));
    for (output, _) in &outputs {
        inputs.iter().try_for_each(|input| files::check_distinct(input, output))?;
    }
    let outcome = files::write_all(&outputs);
    // The process is about to end, which frees it faster.
    std::mem::forget(assembly);
    outcome
}

impl Args {
    fn source_file(&self) -> Option<&Path> {
        self.source.as_deref().filter(|path| !files::is_standard(path))
    }

    fn read_source(&self) -> Outcome<Source> {
        match &self.source {
            Some(path) => files::read_source(path),
            None => Ok(Source::new("<command line>", self.inline.clone().unwrap_or_default())),
        }
    }

    fn patch(&self, place: &[OsString], reporter: &Reporter) -> Outcome {
        let offset = number(&place[2].to_string_lossy()).map_err(Failure::Usage)?;
        let place = Place { cubin: Path::new(&place[0]), kernel: &place[1].to_string_lossy(), offset };
        let output = self.output.as_deref().unwrap_or(place.cubin);
        files::check_binary_output(output)?;
        self.source_file().map_or(Ok(()), |source| files::check_distinct(source, output))?;
        let (options, arch_given) = (self.reading.options(), self.reading.arch.is_some());
        let cubin = patch::patch(&self.read_source()?, options, arch_given, &place, self.insert.is_some(), reporter)?;
        files::write(output, &cubin)
    }
}

/// One rule, with the escapes that make and ninja share.
fn depfile_rule(output: &Path, inputs: &[&Path]) -> String {
    let escape = |path: &Path| path.to_string_lossy().replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ");
    let inputs: String = inputs.iter().map(|input| format!(" {}", escape(input))).collect();
    format!("{}:{inputs}\n", escape(output))
}
