//! Overwrites instructions where they are.

use rustc_hash::FxHashMap;

use super::site::Fragment;
use super::{Outcome, Site, counts, reorder};
use crate::cubin::attribute::{self, Kind};
use crate::cubin::elf;
use crate::{Control, Diagnostic, Options, Source, Word};

pub(super) fn replace(site: &Site<'_>, source: &Source, options: &Options) -> Outcome {
    site.word(site.index).map_err(|error| vec![error])?;
    let mut fragment = site.assemble(source, options, site.offset.into())?;
    let (size, room) = (fragment.unit.code.len(), site.function.code.len() - site.offset as usize);
    let mut file = site.cubin.bytes.to_vec();
    let mut messages = std::mem::take(&mut fragment.warnings);
    if size > room {
        let error = Diagnostic::error(format!("the patch runs past the end of {}", site.name()))
            .with_note(format!("it has {size:#x} bytes, and {room:#x} are left from {:#x} on", site.offset))
            .with_help("`--insert` makes a kernel longer");
        messages.push(fragment.locate(room as u32, error));
    } else {
        site.write_code(&mut file, site.offset, &fragment.unit.code);
        messages.extend(consequences(site, &fragment));
        messages.extend(stale_capsule(site).filter(|_| file != site.cubin.bytes));
        messages.extend(counts::raise(site, &fragment.unit, &mut file));
    }
    Ok((file, messages))
}

/// Warns of what stays in the file but was made for the old instructions, once for each kind.
fn consequences(site: &Site<'_>, fragment: &Fragment) -> Vec<Diagnostic> {
    let end = site.offset + fragment.unit.code.len() as u32;
    let new: FxHashMap<_, _> =
        Word::all_in(site.cubin.target(), &fragment.unit.code).map(|word| (word.offset + site.offset, word)).collect();
    let old = || site.words[site.index..].iter().take_while(|word| word.offset < end);
    let changed: FxHashMap<_, _> = old()
        .filter(|old| new.get(&old.offset).is_none_or(|new| new.bits != old.bits))
        .map(|old| (old.offset, old))
        .collect();
    let warn = |offset: u32, message: String| fragment.locate(offset - site.offset, Diagnostic::warning(message));

    let relocated = site.cubin.relocations(site.function.section).filter_map(|relocation| {
        let offset = changed.get(&relocation.offset.try_into().ok()?)?.offset;
        let symbol = site.cubin.symbols[relocation.symbol as usize].name.escape_ascii();
        let warning = warn(
            offset,
            format!("the loader will still write the address of `{symbol}` into the instruction at {offset:#x}"),
        );
        Some(warning.with_help("to drop the relocation, edit the output of `asfermi dis`"))
    });
    let mnemonic = |word: &Word| word.instruction().map(|instruction| instruction.mnemonic());
    let marked = reorder::marks(site)
        .filter(|mark| !matches!(mark.code, attribute::EXIT_INSTR_OFFSETS | attribute::S2RCTAID_INSTR_OFFSETS));
    let marked = marked.filter_map(|mark| {
        let old = changed.get(&mark.offset).filter(|old| new.get(&mark.offset).and_then(mnemonic) != mnemonic(old))?;
        let warning = warn(
            old.offset,
            format!("the attribute {} still names the instruction at {:#x}", Kind::of(mark.code).name, old.offset),
        );
        Some(warning.with_help("to drop it, edit the output of `asfermi dis`"))
    });
    let schedules =
        old().filter(|old| old.is_schedule() && !new.get(&old.offset).is_some_and(Word::is_schedule)).map(|old| {
            warn(old.offset, format!("this overwrites the scheduling word at {:#x}", old.offset))
                .with_help("on sm_30 each multiple of 0x40 holds a `SCHI`; write one there, or give `--schedule`")
        });
    let cut = old()
        .filter(|old| old.end() > end)
        .map(|old| warn(old.offset, format!("this leaves half of the instruction at {:#x}", old.offset)));
    relocated.take(1).chain(marked.take(1)).chain(schedules.take(1)).chain(cut).collect()
}

/// From `sm_100` on, a cubin describes its program twice, and only a change of its layout could remove the second.
fn stale_capsule(site: &Site<'_>) -> Option<Diagnostic> {
    site.cubin.sections.iter().any(|section| section.header.kind == elf::CAPSULE).then(|| {
        Diagnostic::warning("the `.nv.capmerc` sections still describe the old code")
            .with_note("a driver that rebuilds code from them would drop the patch; whether any does is not known")
            .with_help("editing the output of `asfermi dis`, or `--insert`, removes them")
    })
}

pub(super) fn set_control(site: &Site<'_>, control: Control) -> Result<Vec<u8>, Diagnostic> {
    let unknown = || Diagnostic::error(format!("the instruction at {:#x} is not known", site.offset));
    let instruction = site.word(site.index)?.instruction().ok_or_else(unknown)?;
    let changed = instruction.with_control(control).map_err(|problem| Diagnostic::error(problem.message))?;
    let mut file = site.cubin.bytes.to_vec();
    site.write_code(&mut file, site.offset, &changed.word().to_le_bytes());
    Ok(file)
}
