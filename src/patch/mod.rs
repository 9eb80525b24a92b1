//! Changes the code of a cubin that exists, ours or NVIDIA's.
//!
//! `replace` and `reorder` overwrite bytes where they are. `insert` disassembles, splices and assembles, so that there
//! is one set of fix-ups for all code that moves. Each works on a copy, and so an edit that fails changes nothing.

mod counts;
mod insert;
mod reorder;
mod replace;
mod site;

use site::Site;
#[cfg(feature = "cli")]
pub(crate) use site::{are_alike, function};

use crate::{Control, Cubin, Diagnostic, Options, Severity, Source, Word};

/// A cubin whose instructions can be read and changed. An edit that fails leaves it as it was.
///
/// From `sm_100` on, a cubin may also describe its program in `.nv.capmerc` sections, from which a driver might rebuild
/// the code. [`insert`](Self::insert) removes them, and the other edits leave them as they are.
///
/// Wherever a method takes a `kernel`, that is the name of a kernel, of a device function that has a section of its
/// own, or of the section, as in `.text.main`. Offsets are in bytes from the start of that section.
///
/// ```
/// use asfermi::{CubinEditor, Options, Source, assemble};
///
/// let options = Options::default();
/// let source = Source::new("k.s", "!Kernel k\nMOV R0, R1\nEXIT\n!EndKernel");
/// let mut editor = CubinEditor::new(assemble(&source, &options).into_bytes().unwrap())?;
/// editor.insert("k", 8, &Source::new("patch", "MOV R9, R2"), &options).unwrap();
/// editor.move_instruction("k", 8, 0)?;
/// assert_eq!(editor.words("k")?[0].instruction().unwrap().to_string(), "MOV R9, R2");
/// assert_eq!(editor.cubin().kernel("k")?.registers, 10);
/// # Ok::<(), asfermi::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct CubinEditor {
    /// Always a cubin that parses.
    bytes: Vec<u8>,
}

/// The new file and the warnings about it, or else all the messages.
type Outcome = Result<(Vec<u8>, Vec<Diagnostic>), Vec<Diagnostic>>;

impl CubinEditor {
    /// Takes a cubin's bytes, and refuses those that [`Cubin::parse`] refuses.
    pub fn new(bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        Cubin::parse(&bytes)?;
        Ok(Self { bytes })
    }

    /// The cubin as it is now, to save or to load.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Its target, its kernels and their resources, as they are now.
    pub fn cubin(&self) -> Cubin<'_> {
        Cubin::parse(&self.bytes).expect("the bytes were checked when they were set")
    }

    /// The words of a kernel's code, in order.
    pub fn words(&self, kernel: &str) -> Result<Vec<Word>, Diagnostic> {
        let cubin = self.cubin();
        Ok(Word::all_in(cubin.target(), site::function(&cubin, kernel)?.code).collect())
    }

    /// Overwrites instructions with those of `source`, as `-r` does. The result is the warnings, or all the messages.
    ///
    /// Nothing else changes but the counts of registers and barriers, which are raised if the new code needs more. The
    /// target and the size of an address are the cubin's, whatever `options` says.
    pub fn replace(
        &mut self,
        kernel: &str,
        offset: u64,
        source: &Source,
        options: &Options,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        self.patch(kernel, offset, options.strict, |site| replace::replace(site, source, options))
    }

    /// Inserts the instructions of `source` before the one at `offset`, as `--insert` does.
    ///
    /// They run whenever that instruction does: a branch to `offset` now leads to them. Every other address follows its
    /// instruction. A number that `source` gives as a branch's target is an offset in the code as it was.
    pub fn insert(
        &mut self,
        kernel: &str,
        offset: u64,
        source: &Source,
        options: &Options,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        self.patch(kernel, offset, options.strict, |site| insert::insert(site, source, options))
    }

    /// Sets the control bits of one instruction, from `sm_75` on.
    pub fn set_control(&mut self, kernel: &str, offset: u64, control: Control) -> Result<(), Diagnostic> {
        let cubin = self.cubin();
        self.set(replace::set_control(&Site::new(&cubin, kernel, offset)?, control)?)
    }

    /// Moves the instruction at `from` to `to`, with its control bits. Those between close up.
    ///
    /// Relocations and attributes follow their instructions; line tables stay as they are. It is refused if it would
    /// pass a branch, a branch's target, or an instruction that it shares a register with unless both only read it.
    /// Whether it may pass an access to memory is for the caller to know, and timing is for `check` to judge.
    pub fn move_instruction(&mut self, kernel: &str, from: u64, to: u64) -> Result<(), Diagnostic> {
        let cubin = self.cubin();
        self.set(reorder::move_instruction(&Site::new(&cubin, kernel, from)?, to)?)
    }

    /// Only a file whose sections overlap its headers can stop being a cubin.
    fn set(&mut self, bytes: Vec<u8>) -> Result<(), Diagnostic> {
        Self::new(bytes).map(|edited| *self = edited)
    }

    fn patch(
        &mut self,
        kernel: &str,
        offset: u64,
        is_strict: bool,
        edit: impl FnOnce(&Site<'_>) -> Outcome,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let cubin = self.cubin();
        let site = Site::new(&cubin, kernel, offset).map_err(|error| vec![error])?;
        let (bytes, mut warnings) = edit(&site)?;
        warnings.extend(new_hazards(&site, &bytes));
        let messages: Vec<_> =
            warnings.into_iter().map(|warning| if is_strict { warning.strict() } else { warning }).collect();
        if messages.iter().any(Diagnostic::is_error) {
            return Err(messages);
        }
        self.set(bytes).map_err(|error| vec![error])?;
        Ok(messages)
    }
}

/// A patch's control bits are computed without its surroundings, so see what it does among them.
fn new_hazards(site: &Site<'_>, patched: &[u8]) -> Vec<Diagnostic> {
    const SHOWN: usize = 3;
    let faults =
        |cubin: &Cubin<'_>| cubin.check_kernel(&site.function.name).into_iter().flatten().filter(Diagnostic::is_error);
    let Some(cubin) = Cubin::parse(patched).ok().filter(|cubin| !cubin.target().is_fermi()) else { return Vec::new() };
    let found: Vec<_> = faults(&cubin).take(SHOWN).collect();
    // A patch may be one step of several that mend a kernel.
    if found.is_empty() || faults(site.cubin).next().is_some() {
        return Vec::new();
    }
    found.into_iter().map(|fault| fault.with_severity(Severity::Warning).with_note("the patch causes this")).collect()
}
