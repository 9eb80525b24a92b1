//! What is remembered must be what the ordinary encoder gives.

use super::{Clean, Encoder};
use crate::isa::Isa;
use crate::{Syntax, Target};

/// The same text with other digits in some places, valid or not.
fn renumber(text: &str, random: &mut fastrand::Rng) -> String {
    const DIGITS: [&str; 16] =
        ["0", "1", "2", "3", "4", "6", "7", "8", "62", "63", "010", "254", "255", "c", "80000", "ffffffff"];
    let runs: Vec<_> =
        text.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()).collect();
    let changed = [random.usize(..runs.len()), random.usize(..runs.len())];
    let runs = runs.iter().enumerate().map(|(index, run)| match str::from_utf8(run).unwrap() {
        _ if run[0].is_ascii_digit() && changed.contains(&index) => DIGITS[random.usize(..DIGITS.len())],
        run => run,
    });
    runs.collect()
}

/// Checks one text, and says whether it was remembered.
fn agrees(encoder: &mut Encoder, text: &str) -> bool {
    let file = format!("{text};{:128}", 9);
    let recalled = encoder.recall(file.as_bytes(), 0..text.len()).is_some();
    let mut warnings = Vec::new();
    let plain = encoder.isa.encode_as_written(text, encoder.syntax, &mut warnings).ok().filter(|_| warnings.is_empty());
    let quick = encoder.encode_clean(&file, 0..text.len());
    assert_eq!(
        quick.map(|quick| (quick, encoder.reference)),
        plain.map(|plain| (Clean::new(plain), plain.reference)),
        "`{text}`"
    );
    recalled
}

#[test]
fn other_numbers_give_what_the_ordinary_encoder_gives() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut recalled = 0;
    for (target, syntax) in [(Target::Sm20, None), (Target::Sm30, Some(Syntax::Cuda5)), (Target::Sm90, None)] {
        let mut bits = random.fork();
        for instruction in Isa::of(target).samples(|| bits.u64(..)).take(1500) {
            let mut encoder = Encoder::new(Isa::of(target), syntax);
            let text = instruction.text(0, syntax.unwrap_or(Syntax::Cuda4));
            agrees(&mut encoder, &text);
            recalled += (0..16).filter(|_| agrees(&mut encoder, &renumber(&text, &mut random))).count();
        }
    }
    assert!(recalled > 5000, "only {recalled} texts were remembered");
}

#[test]
fn everyday_lines_are_remembered() {
    let mut encoder = Encoder::new(Isa::of(Target::Sm20), None);
    for (first, second) in [
        ("@!P1 BRA !again", "@!P6 BRA !done_2"),
        ("FFMA R1, R2, c [0x0] [0x20], R3", "FFMA R62, R0, c [0x2] [0xfffc], R17"),
        ("LD.64 R2_x, [R4+-0x10]", "LD.64 R60_x, [R5+-0xABC0]"),
        ("ISETP.LT P0, pt, R0, 1000", "ISETP.LT P3, pt, R40, 7"),
        ("IADD R0, R1, 0x10", "IADD R7, R9, 0xfedc"),
        ("MOV32I R0, 0x1", "MOV32I R1, 0xdeadbeef"),
    ] {
        assert!(!agrees(&mut encoder, first) && agrees(&mut encoder, second), "`{second}`");
    }
    for refused in ["LD.64 R3_x, [R4+-0x10]", "FFMA R1, R2, c [0xb] [0x20], R3", "MOV32I R001, 0x1", "@!P1 BRA !a+b"] {
        assert!(!agrees(&mut encoder, refused), "`{refused}`");
    }
}
