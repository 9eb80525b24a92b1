//! Damages files in small ways, aimed at their structure.

use std::ops::Range;

use fastrand::Rng;
use object::{Object, ObjectSection};

/// Values at which sizes, counts and offsets go wrong.
const EDGES: [u64; 16] =
    [0, 1, 3, 4, 8, 0x10, 0x3f, 0x7f, 0x80, 0xff, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_fff0, 1 << 63, u64::MAX];

const TOKENS: &str = "\
    ! @ ; , [ ] { } ( ) | - + * / % << >> ~ . = ` \" \\ // /* */ \r \n \t \0 é \u{feff} 0 -1 0x 63 255 65536 0xffffffff \
    0x100000000 9223372036854775807 -9223372036854775808 0xffffffffffffffff 1e999 RZ R0 R63 R254 UR4 P0 PT c[0x0][0x0] \
    .64 .128 !Label !Kernel !EndKernel !Macro !EndMacro !If !Else !EndIf !BeginUnroll !EndUnroll !Unroll !Define !Align \
    !RawInstruction !Include !Section !Arch sm_30 sm_90 if else while break [B------:R-:W-:-:S01]";

/// A few changes to a file's bytes. In an ELF file most fall in one section, or in the tables of headers.
pub fn binary(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let region = region(random, original);
    for _ in 0..=random.u32(..).trailing_zeros().min(8) {
        let size = 1 << random.usize(..4);
        let at = random.usize(region.clone()) / size * size;
        let from = random.usize(region.clone()) / size * size;
        let old = original[at..].iter().take(size).rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        let new = match random.u8(..5) {
            0 => EDGES[random.usize(..EDGES.len())],
            1 => old ^ 1 << random.usize(..8 * size),
            2 => old.wrapping_add_signed(random.i64(-2..=2) << random.u8(..5)),
            3 => original[from..].iter().take(size).rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
            _ => random.u64(..) >> random.u8(..64),
        };
        bytes[at..].iter_mut().take(size).zip(new.to_le_bytes()).for_each(|(byte, new)| *byte = new);
    }
    if random.u8(..32) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}

fn region(random: &mut Rng, file: &[u8]) -> Range<usize> {
    let sections =
        object::File::parse(file).map(|elf| elf.sections().filter_map(|section| section.file_range()).collect());
    let mut sections: Vec<_> = sections.unwrap_or_default();
    sections.retain(|&(start, size)| size > 0 && start + size <= file.len() as u64);
    let end = sections.iter().map(|(start, size)| (start + size) as usize).max().filter(|&end| end < file.len());
    match (random.u8(..8), random.choice(sections), end) {
        (0, ..) => 0..file.len().min(128),
        (1 | 2, _, Some(end)) => end..file.len(),
        (3..7, Some((start, size)), _) => start as usize..(start + size) as usize,
        _ => 0..file.len(),
    }
}

/// A few changes to the lines and words of a text. `donor` gives lines and words to bring in.
pub fn text(random: &mut Rng, original: &[u8], donor: &[u8]) -> Vec<u8> {
    let split = |text: &[u8]| -> Vec<_> { text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect() };
    let (mut lines, donated) = (split(original), split(donor));
    for _ in 0..=random.u32(..).trailing_zeros().min(8) {
        let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
        let given = &donated[random.usize(..donated.len())];
        match random.u8(..12) {
            0 => lines[at].clear(),
            1 => lines.swap(at, other),
            2 => lines.insert(at, lines[other].clone()),
            3 => lines.insert(at, given.clone()),
            4 => lines.truncate(at.max(other) + 1),
            5 => lines[at].truncate(random.usize(..40)),
            choice => {
                let range = word(random, &lines[at]);
                let new = match choice {
                    6 => vec![random.u8(..)],
                    7 => given[word(random, given)].to_vec(),
                    8 => format!("{:#x}", EDGES[random.usize(..EDGES.len())]).into_bytes(),
                    _ => random.choice(Vec::from_iter(TOKENS.split(' '))).unwrap_or_default().into(),
                };
                lines[at].splice(if random.u8(..4) == 0 { range.start..range.start } else { range }, new);
            }
        }
    }
    lines.join(&b'\n')
}

/// The word around a random place in a line, or the one byte there.
fn word(random: &mut Rng, line: &[u8]) -> Range<usize> {
    let at = random.usize(..=line.len());
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let before = line[..at].iter().rev().take_while(is_letter).count();
    at - before..(at + line[at..].iter().take_while(is_letter).count().max(usize::from(before == 0))).min(line.len())
}
