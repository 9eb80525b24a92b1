//! A mutation fuzzer. `tests/robustness` runs its first cases.

mod corpus;
mod mutate;
mod properties;

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::HashSet;
use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Parser;
use corpus::{Corpus, Kind};

/// Mutates the sources, cubins and fatbins in some folders, and saves each input that shows a new fault.
#[derive(Parser)]
struct Options {
    /// Folders of files to start from; sources end in .s
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// How long to try each kind of input
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    /// The number of the first case
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to save the inputs
    #[arg(long, default_value = "target/fuzz")]
    out: PathBuf,
}

/// The inputs have at most some hundred kilobytes, so more than these is a fault.
const LONGEST: Duration = Duration::from_secs(10);
const LARGEST_ALLOCATION: usize = 256 << 20;

static LARGEST_SEEN: AtomicUsize = AtomicUsize::new(0);
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

struct Watched;

// SAFETY: each request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_SEEN.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` took the pointer from the same allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Whether the input was accepted, or else the fault.
fn attempt(case: &corpus::Case) -> Result<bool, String> {
    LARGEST_SEEN.store(0, Relaxed);
    let start = Instant::now();
    match panic::catch_unwind(AssertUnwindSafe(|| case.run())) {
        Err(_) => Err(LAST_PANIC.lock().map(|message| message.clone()).unwrap_or_default()),
        Ok(_) if LARGEST_SEEN.load(Relaxed) > LARGEST_ALLOCATION => Err("a very large allocation".into()),
        Ok(_) if start.elapsed() > LONGEST => Err("a very slow case".into()),
        Ok(is_accepted) => Ok(is_accepted),
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (options, mut corpus) = (Options::parse(), Corpus::default());
    options.folders.iter().try_for_each(|folder| corpus.add(folder))?;
    panic::set_hook(Box::new(|panic| LAST_PANIC.lock().into_iter().for_each(|mut last| *last = panic.to_string())));
    let mut known = HashSet::new();
    for kind in Kind::ALL {
        let (start, mut count, mut accepted, mut faults) = (Instant::now(), 0, 0, 0);
        for seed in (options.seed..).take_while(|_| start.elapsed().as_secs() < options.seconds) {
            let Some(case) = corpus.case(kind, seed) else { break };
            count += 1;
            match attempt(&case) {
                Ok(is_accepted) => accepted += u64::from(is_accepted),
                Err(fault) => {
                    faults += 1;
                    // Faults that differ only in numbers and quoted names count as one.
                    let (place, message) = fault.split_once('\n').unwrap_or((&fault, ""));
                    let words = message.split(['`', '\n']).next().unwrap_or_default().replace(char::is_numeric, "");
                    if known.insert((place.to_owned(), words)) {
                        let path = options.out.join(format!("{kind:?}-{seed}"));
                        std::fs::create_dir_all(&options.out)?;
                        std::fs::write(&path, &case.bytes)?;
                        println!("{}: {fault:.600}", path.display());
                    }
                }
            }
        }
        println!("{kind:?}: {count} cases, {accepted} accepted, {faults} faults");
    }
    Ok(if known.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
