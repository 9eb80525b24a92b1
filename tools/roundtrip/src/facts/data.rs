//! Symbols, relocations, attributes and constants.

use std::collections::HashSet;

use super::file::{File, number};
use super::{Fact, Result};

const SIZED: u8 = 4;
const BRANCH_TARGETS: u8 = 0x34;

pub fn symbols(file: &File<'_>) -> Vec<String> {
    let describe = |symbol: &super::file::Symbol| {
        let end = if symbol.size == 0 { String::new() } else { file.entry(symbol.section, symbol.value + symbol.size) };
        format!("{} in {} from {} to {end}", symbol.name, symbol.section, file.entry(symbol.section, symbol.value))
    };
    file.symbols.iter().map(describe).collect()
}

pub fn relocations(file: &File<'_>, index: usize) -> Vec<String> {
    let section = &file.sections[index];
    let describe = |relocation: &super::file::Relocation| {
        let place = match &section.code {
            Some(code) => code.instruction(relocation.offset),
            // The tables change size. That their relocations still fit shows when they are read.
            None if section.name.contains("debug_line") => String::new(),
            None => format!("{:#x}", relocation.offset),
        };
        // This kind clears the length of a function that the linker drops, whatever the field holds.
        let is_clearing = section.name == ".debug_frame" && relocation.kind.contains("73");
        let (target, offset) = file.destination(relocation);
        let destination = if is_clearing { String::new() } else { file.entry(target, offset) };
        format!("{place}: {} of {} at {destination}", relocation.kind, file.symbols[relocation.symbol].name)
    };
    section.relocations.iter().map(describe).collect()
}

/// The code and the words of each attribute.
fn read_attributes(mut bytes: &[u8]) -> Result<Vec<(u8, Vec<u64>)>> {
    let mut attributes = Vec::new();
    while let Some(&[format, code, low, high]) = bytes.split_off(..4) {
        let value = number(&[low, high]);
        let sized = if format == SIZED {
            bytes.split_off(..value as usize).ok_or("an attribute is cut short")?
        } else {
            &[low, high]
        };
        attributes.push((code, sized.chunks(4).map(number).collect()));
    }
    Ok(attributes)
}

/// The offset and the targets of each indirect branch.
fn branch_targets(mut words: &[u64]) -> impl Iterator<Item = (u64, &[u64])> {
    std::iter::from_fn(move || {
        let head = words.split_off(..3)?;
        Some((head[0], words.split_off(..head[2] as usize)?))
    })
}

pub fn attributes(file: &File<'_>, index: usize) -> Result<Vec<String>> {
    let section = &file.sections[index];
    let describe = |(kind, words): (u8, Vec<u64>)| {
        let Some(code) = file.code(section.owner) else { return format!("{kind:#x}: {words:x?}") };
        // The words in a record, and which of them is the offset of an instruction, as `cuobjdump -elf` shows them.
        let (length, field) = match kind {
            0x1c | 0x1d | 0x25 | 0x27 | 0x28 | 0x2d | 0x31 | 0x46 | 0x47 | 0x57 | 0x59 => (1, 0),
            0x2e | 0x44 => (2, 0),
            0x39 => (4, 0),
            0x40 => (3, 0),
            0x55 => (2, 1),
            BRANCH_TARGETS => {
                let entries = |targets: &[u64]| Vec::from_iter(targets.iter().map(|&target| code.entry(target)));
                let tables =
                    branch_targets(&words).map(|(branch, targets)| (code.instruction(branch), entries(targets)));
                return format!("branches: {:?}", Vec::from_iter(tables));
            }
            _ => (1, 1),
        };
        let words = words
            .iter()
            .enumerate()
            .map(|(at, &word)| if at % length == field { code.instruction(word) } else { format!("{word:#x}") });
        format!("{kind:#x}: {:?}", Vec::from_iter(words))
    };
    Ok(read_attributes(section.data)?.into_iter().map(describe).collect())
}

/// Each word of a bank. One that a branch or a call can lead to must still lead there, and any other must stay.
pub fn constants(file: &File<'_>, index: usize) -> Result<Vec<Fact>> {
    let section = &file.sections[index];
    let is_own = file.code(section.owner).is_some();
    if section.name.starts_with(".nv.constant0") {
        return Ok(vec![format!("{:x?}", section.data).into()]);
    }
    let info =
        file.sections.iter().filter(|info| is_own && info.name.starts_with(".nv.info.") && info.owner == section.owner);
    let mut listed = HashSet::new();
    for (_, words) in info
        .map(|info| read_attributes(info.data))
        .collect::<Result<Vec<_>>>()?
        .concat()
        .iter()
        .filter(|found| found.0 == BRANCH_TARGETS)
    {
        listed.extend(branch_targets(words).flat_map(|(_, targets)| targets).copied());
    }
    let has_switch = |code: &&super::code::Code| file.target.word_size() == 8 && code.switch_bases().next().is_some();
    let is_caller = |&(at, found): &(usize, &super::file::Section<'_>)| {
        if is_own { at == section.owner } else { found.code.as_ref().filter(has_switch).is_some() }
    };
    let callers: Vec<_> = file.sections.iter().enumerate().filter(is_caller).collect();
    let switch = file.code(section.owner).filter(has_switch).and_then(|code| code.switch_bases().next());
    let describe = |(at, bytes): (usize, &[u8])| {
        let value = number(bytes);
        let caller = callers.iter().find(|(_, caller)| caller.callees.contains(&value)).map(|&(at, _)| (at, value));
        let listed = listed.contains(&value).then_some((section.owner, value));
        let size = file.sections[section.owner].data.len() as u64;
        let case = switch
            .filter(|base| value % 8 == 0 && (1..size).contains(&(base + value)))
            .map(|base| (section.owner, base + value));
        let number = format!("word {at}: {value:#x}");
        match caller.or(listed).or(case) {
            Some((code, offset)) => {
                Fact { number: Some(number), ..format!("word {at}: {}", file.entry(code, offset)).into() }
            }
            None => Fact { meaning: number.clone(), number: Some(number), may_stay: true },
        }
    };
    Ok(section.data.chunks(4).enumerate().map(describe).collect())
}
