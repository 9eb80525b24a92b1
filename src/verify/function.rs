//! Compares the two versions of one function.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::attributes::{self, Marked};
use super::difference::{Difference, Shown};
use super::module::Module;
use super::outline::Outline;
use super::proof::{self, Proof, Version};
use super::values::Registers;
use super::waits::Counterparts;
use super::{Scope, VerifyOptions, acquires, divergence, waits};
use crate::analysis::{Function, RegisterSet};
use crate::check::{self, Finding};
use crate::cubin::Kernel;
use crate::diagnostic::Code;
use crate::isa::Trait;
use crate::unit::WORTH_THREADS;
use crate::{Diagnostic, Severity, Word};

/// A function in its cubin.
type Placed<'a> = (&'a Module<'a>, &'a Kernel<'a>);

#[derive(Default)]
pub(super) struct Outcome {
    pub messages: Vec<Diagnostic>,
    /// The words of the old version's data that have been compared as code addresses.
    pub table_entries: Vec<(usize, u64)>,
}

/// One version, decoded.
#[derive(Clone, Copy)]
struct Decoded<'a> {
    module: &'a Module<'a>,
    kernel: &'a Kernel<'a>,
    function: &'a Function,
}

impl Decoded<'_> {
    fn check(self) -> Vec<Finding> {
        check::check_decoded(&self.module.for_checker, self.kernel, self.function)
    }
}

/// How the instructions of two versions that compute the same correspond.
struct Match {
    /// By new instruction, its counterpart.
    old_of: Vec<Option<u32>>,
    table_entries: Vec<(usize, u64)>,
}

/// Does two jobs on a function, side by side if it is large.
fn join<A: Send, B: Send>(
    kernel: &Kernel,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if kernel.code.len() < WORTH_THREADS { (first(), second()) } else { rayon::join(first, second) }
}

pub(super) fn compare(old: Placed, new: Placed, options: &VerifyOptions, scope: Scope) -> Outcome {
    let decode = |(module, kernel): Placed| Function::of_kernel(module.cubin, kernel);
    let (old_code, new_code) = join(new.1, || decode(old), || decode(new));
    let old = Decoded { module: old.0, kernel: old.1, function: &old_code };
    let new = Decoded { module: new.0, kernel: new.1, function: &new_code };
    let shown = Shown { kernel: new.kernel, function: new.function, source: options.new_source };
    let old_shown = Shown { kernel: old.kernel, function: old.function, source: options.old_source };
    let fail =
        |difference: Difference| Outcome { messages: vec![difference.report(old_shown, shown)], ..Outcome::default() };

    let (matched, findings) = join(
        new.kernel,
        || if old.kernel.code == new.kernel.code { in_step(old, new) } else { match_up(old, new) },
        || if scope == Scope::Everything { new.check() } else { Vec::new() },
    );
    let Match { old_of, table_entries } = match matched {
        Ok(matched) => matched,
        Err(difference) => return fail(difference),
    };
    let old_of = |index: usize| old_of[index].map(|index| index as usize);
    let warning = match attributes::compare_registers((old.kernel, old.function), (new.kernel, new.function)) {
        Ok(warning) => warning,
        Err(difference) => return fail(difference),
    };
    let mut messages = Vec::new();
    if scope == Scope::Everything {
        messages = faults(old, new, findings, &old_of, shown);
        if messages.is_empty() && old.kernel.code != new.kernel.code {
            if let Err(difference) = waits::compare(old.function, new.function, &old_of) {
                return fail(difference);
            }
            if new.function.traits.contains(Trait::READS_CLOCK) {
                messages.push(
                    Code::LaunchChanges.warning(format!("{} reads a clock, and will see other times", shown.name())),
                );
            }
        }
    }
    messages.extend(warning.map(|warning| Code::LaunchChanges.warning(format!("{} {warning}", shown.name()))));
    Outcome { messages, table_entries }
}

/// The checker's errors in the new version, and as errors too the doubts that it does not have of the old.
fn faults(old: Decoded, new: Decoded, findings: Vec<Finding>, old_of: Counterparts, shown: Shown) -> Vec<Diagnostic> {
    let index = |version: Decoded, finding: &Finding| version.function.index_of(finding.offset?);
    let written = LazyCell::new(|| {
        let mut written = RegisterSet::default();
        (0..new.function.nodes.len())
            .flat_map(|index| new.function.writes(index))
            .for_each(|range| written.insert(range));
        written
    });
    // Dead code may compute with anything, but the emulator stops at a register that no instruction writes.
    let is_harmless = |code, at: Option<usize>| {
        let reads_written = |at| new.function.reads(at).all(|range| written.contains_all(range));
        code == Code::IdleReuse.name() || (code == Code::UnwrittenRegister.name() && at.is_some_and(reads_written))
    };
    let mut known = None;
    let mut faults = Vec::new();
    for finding in findings {
        let code = finding.message.code();
        let is_old = || {
            let describe = |finding: Finding| (finding.message.code(), index(old, &finding));
            let known = known.get_or_insert_with(|| FxHashSet::from_iter(old.check().into_iter().map(describe)));
            // What has no counterpart is dead, and then only its kind can be compared.
            match index(new, &finding).and_then(old_of) {
                Some(counterpart) => known.contains(&(code, Some(counterpart))),
                None => known.iter().any(|&(known, _)| known == code),
            }
        };
        let message = if finding.message.is_error() {
            finding.message.with_note("the new version must pass `check`")
        } else if is_harmless(code, index(new, &finding)) || { is_old }() {
            continue;
        } else {
            finding
                .message
                .with_severity(Severity::Error)
                .with_note("the old version leaves no such doubt, so there is no proof")
        };
        faults.push(finding.offset.and_then(|offset| shown.span(offset)).into_iter().fold(message, Diagnostic::at));
    }
    faults
}

fn match_up(old: Decoded, new: Decoded) -> Result<Match, Difference> {
    fn outline<'a>(version: Decoded<'a>) -> Result<Outline<'a>, String> {
        if attributes::may_hold_offsets(version.kernel, version.function) {
            return Err("an attribute that is not known may hold offsets in its code".into());
        }
        Outline::of(version.module, version.kernel, version.function)
    }
    let (before, after) = match join(new.kernel, || outline(old), || outline(new)) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(reason), _) => return in_step(old, new).map_err(|difference| difference.because("old", &reason)),
        (_, Err(reason)) => return in_step(old, new).map_err(|difference| difference.because("new", &reason)),
    };
    let registers = Registers::of([old.function, new.function]);
    let (before, after) = &join(
        new.kernel,
        || Version::new(old.module, old.kernel, old.function, before, registers),
        || Version::new(new.module, new.kernel, new.function, after, registers),
    );
    proof::compare_flow(before, after)?;
    let mut proof = Proof::new(before, after, registers)?;
    acquires::compare_order(&proof)?;
    divergence::compare(&mut proof)?;

    let marked = |version: &Version, offset, counterpart: &dyn Fn(usize) -> Option<usize>| {
        let index =
            version.function.index_of(offset).filter(|&index| version.outline.run_of[index] != Outline::UNREACHED);
        let Some(index) = index.filter(|&index| !version.function.nodes[index].never_runs()) else {
            return Marked::Unreached;
        };
        let word = version.function.nodes[index].instruction.map_or(0, |instruction| instruction.untimed());
        Marked::Reached(counterpart(index).map(|index| index as u32), word)
    };
    attributes::compare(
        (old.module.cubin, old.kernel, &|offset| marked(before, offset, &|index| proof.new_of(index).map(|_| index))),
        (new.module.cubin, new.kernel, &|offset| marked(after, offset, &|index| proof.old_of(index))),
    )?;
    let old_of = (0..new.function.nodes.len()).map(|index| proof.old_of(index).map(|index| index as u32)).collect();
    Ok(Match { old_of, table_entries: before.outline.table_entries.clone() })
}

/// Compares word for word, and so needs to know nothing of the flow. Only control bits may differ, and not even those
/// if a word is not known, since the checker cannot judge the hazards round it.
fn in_step(old: Decoded, new: Decoded) -> Result<Match, Difference> {
    let (ours, theirs) = (&old.function.nodes, &new.function.nodes);
    if old.kernel.code != new.kernel.code {
        let has_unknown = ours.iter().chain(theirs).any(|node| node.effects.is_none());
        let meaning =
            |word: Word| word.instruction().filter(|_| !has_unknown).map_or(word.bits(), |found| found.untimed());
        let words = |version: Decoded<'_>| {
            Vec::from_iter(Word::all_in(version.function.target, version.kernel.code).map(meaning))
        };
        let alike = words(old).into_iter().zip(words(new)).take_while(|(ours, theirs)| ours == theirs).count();
        if alike < ours.len() || old.kernel.code.len() != new.kernel.code.len() {
            let reason = if has_unknown { "it has changed" } else { "more than its control bits have changed" };
            return Err(Difference::new(reason)
                .at((alike < ours.len()).then_some(alike), (alike < theirs.len()).then_some(alike)));
        }
    }
    fn addresses<'a>(version: Decoded<'a>) -> impl PartialEq + 'a {
        let Decoded { module, kernel, .. } = version;
        let mut relocations = Vec::from_iter(
            module.cubin.relocations(kernel.section).map(|found| (found.offset, module.referent(found))),
        );
        let mut references = module.references_to(kernel.section).to_vec();
        relocations.sort_unstable();
        references.sort_unstable();
        (relocations, references, kernel.indirect_branches())
    }
    if addresses(old) != addresses(new) {
        return Err(Difference::new("an address in its code, or one that leads there, has changed"));
    }
    let marked = |offset| Marked::Reached(Some(offset), 0);
    attributes::compare((old.module.cubin, old.kernel, &marked), (new.module.cubin, new.kernel, &marked))?;
    Ok(Match { old_of: (0..theirs.len() as u32).map(Some).collect(), table_entries: Vec::new() })
}
