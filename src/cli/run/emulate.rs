//! The emulator as the back end of `asfermi run`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::{small_number, triple};
use crate::cli::assemble::number;
use crate::cli::{Outcome, Reporter, files};
use crate::emulator::{self, Argument, Launch, Options, Progress, Trace};
use crate::{Assembly, Cubin};

/// A run that is shorter shows no progress.
const QUIET: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[group(id = "emulator")]
#[command(next_help_heading = "Emulator")]
pub(super) struct Args {
    /// Do not look for races, or for values that were never written. Bounds are still checked
    #[arg(long)]
    no_checks: bool,
    /// Stop when the warps of one block have executed this many instructions between them
    #[arg(long, value_name = "N", default_value_t = Options::MAX_STEPS, value_parser = number)]
    max_steps: u64,
    /// Print each instruction of one warp, with its results
    #[arg(long)]
    trace: bool,
    /// The block of the warp to trace [default: 0]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = |text: &str| triple(text, 0))]
    trace_block: Option<[u32; 3]>,
    /// The number in its block of the warp to trace [default: 0]
    #[arg(long, value_name = "N", value_parser = small_number)]
    trace_warp: Option<u32>,
    /// Print the source with execution counts, divergence, bank conflicts and coalescing
    #[arg(long)]
    profile: bool,
    /// Run blocks on this many of the host's threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub(super) fn run(
    args: &Args,
    cubin: &Cubin<'_>,
    source: Option<&Assembly>,
    kernel: &str,
    launch: &Launch,
    arguments: &mut [Argument<'_>],
    reporter: &Reporter,
) -> Outcome {
    let printer = Mutex::new(Printer { pending: String::new(), outcome: Ok(()) });
    let print = |text: &str| printer.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    let traces = args.trace || args.trace_block.is_some() || args.trace_warp.is_some();
    let bar = if traces || reporter.is_json() { ProgressBar::hidden() } else { progress_bar(launch) };
    let show = |progress: Progress| {
        if bar.elapsed() > QUIET {
            bar.set_position(progress.blocks);
            bar.set_message(HumanCount(progress.instructions).to_string());
        }
        ControlFlow::Continue(())
    };
    let options = Options {
        checks: !args.no_checks,
        max_steps: args.max_steps,
        threads: args.threads,
        source,
        trace: traces.then(|| Trace::new(args.trace_block.unwrap_or_default(), args.trace_warp.unwrap_or(0), &print)),
        profile: args.profile,
        print: Some(&print),
        progress: Some(&show),
    };
    let report = emulator::run(cubin, kernel, launch, arguments, &options);
    bar.finish_and_clear();
    let Printer { pending, outcome } = printer.into_inner().unwrap_or_else(PoisonError::into_inner);
    let printed = outcome.and_then(|()| files::print(pending));
    let report = report?;
    printed?;
    reporter.report(&report.warnings)?;
    report.profile.map_or(Ok(()), |profile| files::print(profile.to_string()))
}

/// Writes to standard output in large pieces, until that fails.
struct Printer {
    pending: String,
    outcome: Outcome,
}

impl Printer {
    fn push(&mut self, text: &str) {
        if self.outcome.is_ok() {
            self.pending.push_str(text);
        }
        if self.pending.len() >= 1 << 16 {
            self.outcome = files::print(std::mem::take(&mut self.pending));
        }
    }
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(launch: &Launch) -> ProgressBar {
    let blocks = launch.grid.iter().fold(1_u64, |blocks, &length| blocks.saturating_mul(length.into()));
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} blocks, {msg} instructions, {elapsed}");
    ProgressBar::new(blocks).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
