//! Finds hazards and computes control bits, from one model.
//!
//! `program` decodes a unit's words, and `flow` links them. `timing`, `scoreboard` and `reuse` each follow one kind of
//! hazard. The checker reports what they find, and the scheduler adds stalls and waits until they find nothing. Neither
//! ever moves, adds or removes an instruction.

#[doc(hidden)]
pub mod evidence;
mod fault;
mod flow;
mod latency;
mod program;
mod report;
mod reuse;
mod schedule;
mod scoreboard;
mod structure;
mod timing;

use rayon::prelude::*;

use fault::Fault;
pub(crate) use latency::describe as describe_latency;
pub(crate) use program::Program;
use report::Reporter;
pub(crate) use schedule::schedule;

use crate::assemble::Unit;
use crate::cubin::Kernel;
use crate::diagnostic::Diagnostics;
use crate::{Assembly, Cubin, Diagnostic};

/// One function gives no more messages than this, which is more than a run shows.
const MOST_REPORTS: usize = 10_000;

/// The faults that depend on control bits.
fn hazards(program: &Program) -> Vec<Fault> {
    let mut faults = Vec::new();
    if !program.target.is_fermi() {
        timing::check(program, &mut faults);
        scoreboard::check(program, &mut faults);
        reuse::check(program, &mut faults);
    }
    faults
}

fn check(reporter: &Reporter) -> Vec<Diagnostic> {
    let mut faults = hazards(reporter.program);
    structure::check(reporter.program, &mut faults);
    fault::tidy(&mut faults);
    let (errors, warnings): (Vec<_>, Vec<_>) = faults.iter().partition(|fault| fault.is_certain());
    let shown = errors.iter().take(MOST_REPORTS).chain(warnings.iter().take(MOST_REPORTS));
    shown.map(|fault| reporter.report(fault)).collect()
}

fn gather(reports: Vec<Vec<Diagnostic>>) -> Vec<Diagnostic> {
    let mut all = Diagnostics::new(false);
    reports.into_iter().flatten().for_each(|report| all.push(report));
    all.finish()
}

impl Assembly {
    /// Finds the hazards and other faults in its code. An error is a certain fault, and a warning a doubtful one.
    ///
    /// The messages mark the source if [`Options::source_map`](crate::Options::source_map) was set. They are capped as
    /// [`diagnostics`](Self::diagnostics) are. A line that did not assemble counts as a `NOP`.
    ///
    /// ```
    /// use asfermi::{Options, Source, assemble};
    ///
    /// let source = Source::new("k.s", "!Kernel k\nMOV R0, RZ\n!EndKernel");
    /// let faults = assemble(&source, &Options::default()).check();
    /// assert_eq!(faults[0].message(), "execution runs off the end of the kernel `k`");
    /// ```
    pub fn check(&self) -> Vec<Diagnostic> {
        let cubin = self.bytes().and_then(|bytes| Cubin::parse(bytes).ok());
        let functions = cubin.iter().flat_map(|cubin| &cubin.functions);
        let tables: rustc_hash::FxHashMap<_, _> =
            functions.map(|found| (&*found.name, found.indirect_branches())).collect();
        let check_unit = |unit: &Unit| {
            let name = unit.display_name();
            let program = Program::of_linked_unit(self.target(), unit, tables.get(&*name).cloned().unwrap_or_default());
            check(&Reporter { program: &program, name: &name, unit: Some(unit) })
        };
        gather(match self.units() {
            [unit] => vec![check_unit(unit)],
            units => units.par_iter().map(check_unit).collect(),
        })
    }
}

impl Cubin<'_> {
    /// Finds the hazards and other faults in its kernels and functions, as [`Assembly::check`] does. Each message quotes
    /// its instructions in notes.
    pub fn check(&self) -> Vec<Diagnostic> {
        self.check_functions(|_| true)
    }

    /// The same for one kernel or function. It is an error if there is none of that name.
    pub fn check_kernel(&self, name: &str) -> Result<Vec<Diagnostic>, Diagnostic> {
        let name = name.strip_prefix(".text.").unwrap_or(name);
        if self.functions.iter().all(|function| function.name != name) {
            return Err(self.unknown_kernel(name));
        }
        Ok(self.check_functions(|function| function.name == name))
    }

    fn check_functions(&self, is_wanted: impl Fn(&Kernel) -> bool) -> Vec<Diagnostic> {
        let wanted: Vec<_> = self.functions.iter().filter(|function| is_wanted(function)).collect();
        let check_function = |function: &&Kernel| {
            check(&Reporter { program: &Program::of_function(self, function), name: &function.name, unit: None })
        };
        gather(match &wanted[..] {
            [function] => vec![check_function(function)],
            functions => functions.par_iter().map(check_function).collect(),
        })
    }
}
