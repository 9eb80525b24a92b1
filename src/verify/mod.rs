//! Proves that two versions of a cubin compute the same. `docs/verify.md` says what that means, and what it assumes.
//!
//! | Module | Shows that |
//! | --- | --- |
//! | `outline` | Control flows alike, and code addresses lead to like places |
//! | `order` | Effects happen in an order that no thread can tell apart |
//! | `proof`, over `values` | Each effect reads the same values |
//! | `acquires` | Loads that may acquire, or be volatile, keep their order |
//! | `divergence` | Threads on different paths of one warp disturb each other no more than before |
//! | `waits` | The control bits still order what the checker cannot see |
//! | `module`, `attributes` | The data is the same, and so is what the driver is told |

mod acquires;
mod attributes;
mod difference;
mod divergence;
mod function;
mod module;
mod order;
mod outline;
mod proof;
mod values;
mod waits;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use module::Module;

use crate::cubin::Kernel;
use crate::diagnostic::{Code, shorten};
use crate::target::Family;
use crate::{Assembly, Cubin, Diagnostic, check};

/// How to [`verify`]. Start from the default and set fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions<'a> {
    /// Only the kernels that [match](Cubin::matching) this, with the functions and the data that they may use.
    pub kernel: Option<&'a str>,
    /// What the old cubin was assembled from, with a [source map](crate::Options::source_map). Messages then show its lines.
    pub old_source: Option<&'a Assembly>,
    /// The same for the new cubin.
    pub new_source: Option<&'a Assembly>,
}

/// What [`verify`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct Verdict {
    /// The names of the kernels and functions that compute the same. It is empty unless all do, as they share data.
    pub proven: Vec<String>,
    /// An error for the first place in each function that differs or cannot be decided, and any warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Verdict {
    /// Whether the versions are proven to compute the same.
    pub fn is_proven(&self) -> bool {
        !self.proven.is_empty()
    }

    /// The warnings if there is a proof, and else all the messages.
    pub fn into_result(self) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        if self.is_proven() { Ok(self.diagnostics) } else { Err(self.diagnostics) }
    }
}

/// Proves that each kernel of `new` computes the same as that of the same name in `old`, from `sm_70` on.
///
/// The new one may have other control bits, another order of independent instructions, other registers, and dead code.
/// It must pass [`Cubin::check`]. No proof does not mean that the results differ: arithmetic is never rearranged.
///
/// ```
/// use asfermi::{Cubin, Options, Source, VerifyOptions, assemble, verify};
///
/// let build = |code: &str| {
///     let text = format!("!Arch sm_90\n!Kernel k\n!Shared 128\n{code}\nEXIT\n!EndKernel");
///     assemble(&Source::new("k.s", text), &Options::default()).into_bytes().unwrap()
/// };
/// let old = build("S2R R0, SR_TID.X\nMOV R1, 0x7\nSTS [R0], R1");
/// let same = build("MOV R5, 0x7\nNOP\nS2R R2, SR_TID.X\nSTS [R2], R5");
/// let other = build("S2R R0, SR_TID.X\nMOV R1, 0x7\nSTS [R1], R0");
/// let options = VerifyOptions::default();
/// assert!(verify(&Cubin::parse(&old)?, &Cubin::parse(&same)?, &options).is_proven());
/// assert!(!verify(&Cubin::parse(&old)?, &Cubin::parse(&other)?, &options).is_proven());
/// # Ok::<(), asfermi::Diagnostic>(())
/// ```
pub fn verify(old: &Cubin<'_>, new: &Cubin<'_>, options: &VerifyOptions<'_>) -> Verdict {
    compare(old, new, options, Scope::Everything)
        .unwrap_or_else(|error| Verdict { proven: Vec::new(), diagnostics: vec![error] })
}

/// The same for an edit whose control bits are not yet right: they are neither checked nor compared.
pub(crate) fn verify_meaning(old: &Cubin<'_>, new: &Cubin<'_>, kernel: &str) -> Result<(), Diagnostic> {
    let options = VerifyOptions { kernel: Some(kernel), ..VerifyOptions::default() };
    compare(old, new, &options, Scope::Meaning)?.diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Everything,
    Meaning,
}

fn compare(old: &Cubin<'_>, new: &Cubin<'_>, options: &VerifyOptions<'_>, scope: Scope) -> Result<Verdict, Diagnostic> {
    check_targets(old, new)?;
    let (old_roots, new_roots) = match options.kernel {
        Some(pattern) => {
            let in_version = |age| move |error: Diagnostic| error.with_note(format!("in the {age} version"));
            (
                Some(old.matching(pattern).map_err(in_version("old"))?),
                Some(new.matching(pattern).map_err(in_version("new"))?),
            )
        }
        None => (None, None),
    };
    let (old, new) = (&Module::new(old, old_roots.as_deref()), &Module::new(new, new_roots.as_deref()));
    let pairs = pair_functions(old, new)?;
    let compare = |&(ours, theirs): &_| function::compare((old, ours), (new, theirs), options, scope);
    let outcomes: Vec<_> =
        if pairs.len() > 1 { pairs.par_iter().map(compare).collect() } else { pairs.iter().map(compare).collect() };

    let (mut reports, mut table_entries) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        reports.push(outcome.messages);
        table_entries.extend(outcome.table_entries);
    }
    let has_error = |reports: &[Vec<Diagnostic>]| reports.iter().flatten().any(Diagnostic::is_error);
    if !has_error(&reports) {
        let data = module::compare_data(old, new, &table_entries).and_then(|()| attributes::compare_shared(old, new));
        reports.push(Vec::from_iter(data.err()));
    }
    let proven =
        if has_error(&reports) { Vec::new() } else { pairs.iter().map(|(_, new)| new.name.to_string()).collect() };
    Ok(Verdict { proven, diagnostics: check::gather(reports) })
}

fn check_targets(old: &Cubin<'_>, new: &Cubin<'_>) -> Result<(), Diagnostic> {
    for target in [old.target(), new.target()] {
        match target.family() {
            Family::Volta => {}
            Family::Fermi | Family::Kepler | Family::Maxwell => {
                let error = Code::Undecided.error(format!("`verify` does not serve {target}"));
                return Err(error.with_note("it needs the model of timing and effects that Volta and later have"));
            }
        }
    }
    if old.target() != new.target() {
        return Err(Code::Differs.error(format!(
            "the old version is for {}, and the new for {}",
            old.target(),
            new.target()
        )));
    }
    if (old.machine(), old.is_relocatable()) != (new.machine(), new.is_relocatable()) {
        return Err(
            Code::Differs.error("the versions are different kinds of file: one is linked, or has other addresses")
        );
    }
    Ok(())
}

fn pair_functions<'a>(old: &Module<'a>, new: &Module<'a>) -> Result<Vec<(&'a Kernel<'a>, &'a Kernel<'a>)>, Diagnostic> {
    let only_in = |age: &str, function: &Kernel| {
        let name = function.name.escape_debug().to_string();
        let error = Code::Differs.error(format!("only the {age} version has `{}`", shorten(&name)));
        error.with_help("kernels are paired by name; `--kernel` compares one")
    };
    let mut unpaired = FxHashMap::<_, Vec<_>>::default();
    Vec::from_iter(new.functions())
        .into_iter()
        .rev()
        .for_each(|function| unpaired.entry(&function.name).or_default().push(function));
    let pair = |ours: &'a Kernel| {
        Ok((ours, unpaired.get_mut(&ours.name).and_then(Vec::pop).ok_or_else(|| only_in("old", ours))?))
    };
    let pairs = old.functions().map(pair).collect::<Result<Vec<_>, Diagnostic>>()?;
    match unpaired.into_values().flatten().min_by_key(|function| function.section) {
        Some(function) => Err(only_in("new", function)),
        None if pairs.is_empty() => Err(Code::Undecided.error("there is no kernel to compare")),
        None => Ok(pairs),
    }
}
