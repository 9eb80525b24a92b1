//! Encodes the plain lines of a large file on every core, before the parsers reach them.
//!
//! A chunk is read on the guess that it starts a line and that nothing is defined. The assembler takes a run of lines from
//! it only where it finds both to be true, so the result is the same as without.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::labels::Fixup;
use super::{LARGEST_UNIT, Open};
use crate::assemble::Assembler;
use crate::assemble::input::scan::{scan, scan_simple};
use crate::isa::{Encoder, Instruction, Isa, Reference};
use crate::source::{Source, Span};
use crate::target::Syntax;
use crate::vectors::Vectors;

/// In bytes of text. A file of less than one is left to the parsers.
const CHUNK: usize = 1 << 16;

/// A thread is started for each so many chunks, as far as there are cores.
const CHUNKS_FOR_A_THREAD: usize = 8;

/// Lines in a row that are each blank or one faultless instruction of full size.
#[derive(Default)]
struct Run {
    text: Range<usize>,
    code: Range<usize>,
    references: Range<usize>,
    registers: u32,
    barriers: u32,
    /// Whether its instructions leave their control bits to the scheduler: all do, or none.
    is_unscheduled: bool,
}

struct Referring {
    /// In the chunk's code.
    offset: usize,
    instruction: Instruction,
    reference: Reference,
    /// Where its statement starts in the file.
    statement: usize,
}

#[derive(Default)]
struct Chunk {
    runs: Vec<Run>,
    code: Vec<u8>,
    references: Vec<Referring>,
}

/// What the threads share.
struct Job {
    source: Source,
    isa: &'static Isa,
    syntax: Option<Syntax>,
    /// The first chunk that no thread has claimed.
    next: AtomicUsize,
    chunks: Vec<Mutex<Option<Chunk>>>,
}

pub(in crate::assemble) struct Ahead {
    job: Arc<Job>,
    helpers: Vec<JoinHandle<()>>,
    encoder: Encoder,
    /// The chunk that the assembler is in, its number, and its first run that may still come.
    chunk: Chunk,
    number: Option<usize>,
    run: usize,
}

impl Job {
    /// The start of the first line that starts in a chunk.
    fn start(&self, number: usize) -> usize {
        let text = self.source.text().as_bytes();
        let Some(before) = (number * CHUNK).checked_sub(1).filter(|&before| before < text.len()) else {
            return (number * CHUNK).min(text.len());
        };
        let end = text.len().min(before + CHUNK);
        memchr::memchr(b'\n', &text[before..end]).map_or(end, |length| before + length + 1)
    }

    /// Reads the next chunk, if one is left.
    fn work(&self, encoder: &mut Encoder) -> bool {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        let Some(slot) = self.chunks.get(number) else { return false };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        *slot = Some(self.read(number, encoder));
        true
    }

    /// A chunk, for which this thread works rather than waits.
    fn take(&self, number: usize, encoder: &mut Encoder) -> Chunk {
        self.next.fetch_max(number, Ordering::Relaxed);
        loop {
            if let Some(chunk) = self.chunks[number].try_lock().ok().and_then(|mut slot| slot.take()) {
                return chunk;
            }
            if !self.work(encoder) {
                let chunk = self.chunks[number].lock().unwrap_or_else(PoisonError::into_inner).take();
                return chunk.unwrap_or_else(|| self.read(number, encoder));
            }
        }
    }

    fn read(&self, number: usize, encoder: &mut Encoder) -> Chunk {
        Vectors::detect().run(
            #[inline(always)]
            |number, encoder| self.read_lines(number, encoder),
            number,
            encoder,
        )
    }

    #[inline(always)]
    fn read_lines(&self, number: usize, encoder: &mut Encoder) -> Chunk {
        let (text, size) = (self.source.text(), self.isa.target().word_size());
        let (mut at, end) = (self.start(number), self.start(number + 1));
        let mut chunk = Chunk { code: Vec::with_capacity(CHUNK / 2), ..Chunk::default() };
        let mut run = chunk.start_run(at);
        while at < end {
            let Some((statement, next)) = scan_simple(text.as_bytes(), at).or_else(|| commented(text, at, end)) else {
                // What is left may be one long comment, which is not worth a guess.
                at = memchr::memchr(b'\n', &text.as_bytes()[at..end]).map_or(end, |length| at + length + 1);
                run = chunk.end_run(run, at);
                continue;
            };
            let clean = match text.as_bytes()[statement.clone()].first() {
                None => {
                    (at, run.text.end) = (next, next);
                    continue;
                }
                Some(b'A'..=b'Z' | b'@' | b'[') => encoder.encode_clean(text, statement.clone()),
                Some(_) => None,
            };
            let Some(clean) = clean.filter(|clean| clean.instruction.size() == size) else {
                at = next;
                run = chunk.end_run(run, at);
                continue;
            };
            let (instruction, is_unscheduled) = (clean.instruction, size == 16 && !clean.has_control);
            if is_unscheduled != run.is_unscheduled {
                run = Run { is_unscheduled, ..chunk.end_run(run, at) };
            }
            if let Some(&reference) = encoder.reference() {
                chunk.references.push(Referring {
                    offset: chunk.code.len(),
                    instruction,
                    reference,
                    statement: statement.start,
                });
            }
            instruction.write_to(&mut chunk.code);
            run.registers = run.registers.max(clean.registers);
            run.barriers = run.barriers.max(clean.barriers);
            (at, run.text.end) = (next, next);
        }
        chunk.end_run(run, at);
        chunk
    }
}

/// The statement and the next line's start, for a line with block comments that cannot be a listing's.
fn commented(text: &str, at: usize, end: usize) -> Option<(Range<usize>, usize)> {
    let line = scan(text.get(..end)?, at);
    let code = text.get(line.code.clone())?;
    let is_listed = text.get(at..)?.trim_ascii_start().starts_with("/*") && !code.starts_with('[');
    let is_whole = line.unclosed.is_none() && (text[..line.next].ends_with('\n') || line.next == text.len());
    let statement = line.code.start..line.code.start + code.trim_end_matches([';', ' ', '\t']).len();
    (is_whole && !line.has_inner_comment && !is_listed && !code.contains('"')).then_some((statement, line.next))
}

impl Chunk {
    fn start_run(&self, at: usize) -> Run {
        let (code, references) = (self.code.len(), self.references.len());
        Run { text: at..at, code: code..code, references: references..references, ..Run::default() }
    }

    /// Keeps a run, and starts the next.
    fn end_run(&mut self, mut run: Run, next: usize) -> Run {
        (run.code.end, run.references.end) = (self.code.len(), self.references.len());
        if !run.text.is_empty() {
            self.runs.push(run);
        }
        self.start_run(next)
    }
}

impl Ahead {
    fn start(source: &Source, isa: &'static Isa, syntax: Option<Syntax>, offset: usize) -> Self {
        let (first, count) = (offset / CHUNK, source.text().len().div_ceil(CHUNK));
        let chunks = (0..count).map(|_| Mutex::new(None)).collect();
        let job = Arc::new(Job { source: source.clone(), isa, syntax, next: first.into(), chunks });
        let wanted = (count - first) / CHUNKS_FOR_A_THREAD;
        let threads = if wanted > 1 { wanted.min(thread::available_parallelism().map_or(1, usize::from)) } else { 1 };
        let help = |job: Arc<Job>| {
            thread::Builder::new().spawn(move || {
                let mut encoder = Encoder::new(isa, syntax);
                while job.work(&mut encoder) {}
            })
        };
        let helpers = (1..threads).filter_map(|_| help(job.clone()).ok()).collect();
        Self { job, helpers, encoder: Encoder::new(isa, syntax), chunk: Chunk::default(), number: None, run: 0 }
    }

    /// Appends the run that starts at an offset of the file, if one does, and gives its end.
    fn append(&mut self, offset: usize, open: &mut Open) -> Option<usize> {
        if self.number < Some(offset / CHUNK) {
            (self.number, self.run) = (Some(offset / CHUNK), 0);
            self.chunk = self.job.take(offset / CHUNK, &mut self.encoder);
        }
        self.run += self.chunk.runs[self.run..].iter().take_while(|run| run.text.start < offset).count();
        let run = self.chunk.runs.get(self.run).filter(|run| run.text.start == offset)?;
        let (unit, start) = (&mut open.unit, run.code.start);
        let base = unit.code.len();
        unit.code.extend_from_slice(&self.chunk.code[run.code.clone()]);
        (unit.registers, unit.barriers) = (unit.registers.max(run.registers), unit.barriers.max(run.barriers));
        if run.is_unscheduled {
            unit.unscheduled.extend((base as u32..unit.code.len() as u32).step_by(16));
        }
        open.fixups.extend(self.chunk.references[run.references.clone()].iter().map(|found| {
            let range = found.reference.range();
            let span = Span::new(&self.job.source, found.statement + range.start..found.statement + range.end);
            Fixup::plain((base + found.offset - start) as u32, found.instruction, found.reference, span)
        }));
        Some(run.text.end)
    }
}

impl Drop for Ahead {
    fn drop(&mut self) {
        self.job.next.fetch_max(self.job.chunks.len(), Ordering::Relaxed);
        self.helpers.drain(..).for_each(|helper| _ = helper.join());
    }
}

impl Assembler {
    /// Takes as many lines as are plain, if the file is large and nothing can change what they mean.
    pub(in crate::assemble) fn take_plain_lines(&mut self) {
        if self.input.frame.end < CHUNK || !self.reads_plainly() {
            return;
        }
        let (frame, size) = (&mut self.input.frame, self.options.target.word_size() as u64);
        let Some(open) =
            self.code.open.as_mut().filter(|open| !open.keeps_groups && open.unit.end().is_multiple_of(size))
        else {
            return;
        };
        let (isa, syntax) = (self.isa, self.options.syntax);
        let ahead =
            self.code.ahead.get_or_insert_with(|| Ahead::start(&frame.origin.source, isa, syntax, frame.offset));
        while ahead.job.syntax == syntax
            && frame.offset < frame.end
            && open.unit.code.len() < LARGEST_UNIT / 2
            && let Some(end) = ahead.append(frame.offset, open)
        {
            frame.offset = end;
        }
    }

    fn reads_plainly(&self) -> bool {
        let options = &self.options;
        self.input.is_at_top()
            && self.input.is_readable()
            && self.parsers.are_default()
            && self.expander.is_idle()
            && self.scopes.open.is_empty()
            && self.data.is_none()
            && !self.names.is_active()
            && !self.listing.is_active()
            && !self.inserts_schedule()
            && !(options.source_map || options.expand || options.listed_words)
            && options.extensions.pseudo_instructions.is_empty()
    }
}
