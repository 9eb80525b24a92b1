//! Bits that nvdisasm's text does not show.

use asfermi::{Instruction, Target};

use crate::{parse, refusal, text};

/// Checks a word's text, and that the text gives the word back.
fn check(target: Target, word: u128, expected: &str) {
    let instruction = Instruction::decode(target, word).expect(expected);
    assert_eq!(text(instruction, 0), expected);
    assert_eq!(parse(target, &instruction.to_string()), instruction);
}

#[test]
fn a_descriptor_is_printed_unless_it_is_the_usual_one() {
    check(Target::Sm80, 0x000ea8000c1e1900_0000000402007981, "LDG.E R0, [R2.64]");
    check(Target::Sm80, 0x000ea8000c1e1900_0000000602007981, "LDG.E R0, [R2.64] &desc=UR6");
}

#[test]
fn a_nan_keeps_its_bits() {
    check(Target::Sm90, 0x000fe20000000000_ffc0000001007808, "FSEL R0, R1, -QNAN , P0");
    check(Target::Sm90, 0x000fe20000000000_7fffffff01007808, "FSEL R0, R1, +QNAN(0x7fffffff) , P0");
    check(Target::Sm90, 0x000fe20000000000_7f80000101007808, "FSEL R0, R1, +QNAN(0x7f800001) , P0");
}

#[test]
fn a_lone_second_carry_is_told_from_a_first() {
    check(Target::Sm90, 0x000fe20007f3e0ff_0000000302007210, "IADD3 R0, P1, R2, R3, RZ");
    check(Target::Sm90, 0x000fe200079fe0ff_0000000302007210, "IADD3 R0, PT, P1, R2, R3, RZ");
}

#[test]
fn ignored_bits_are_named_when_they_are_not_the_compiler_s() {
    check(Target::Sm90, 0x000fe20007ffe0ff_0000000201007210, "IADD3 R0, R1, R2, RZ");
    check(Target::Sm90, 0x000fe200007fe0ff_0000010201007210, "IADD3 R0, R1, R2, RZ &flip=40+87-90");
}

#[test]
fn of_two_words_with_one_text_the_compiler_s_needs_no_flip() {
    let usual = 0x000fe20000010000_0000000000007b1d;
    check(Target::Sm90, usual, "BAR.SYNC.DEFER_BLOCKING 0x0");
    // The same with its thread count in `RZ`.
    check(Target::Sm90, usual ^ 1 << 9 | 0xff << 32, "BAR.SYNC.DEFER_BLOCKING 0x0 &flip=9+32-39");
}

#[test]
fn a_flip_cannot_change_what_the_text_says() {
    for bits in ["16", "72", "0", "12", "105", "122", "127"] {
        let message = refusal(Target::Sm90, &format!("IADD3 R0, R1, R2, RZ &flip={bits}"));
        assert!(message.contains("another instruction"), "{bits}: {message}");
    }
    for bits in ["", "128", "90-87", "0x10", "40, R1"] {
        let message = refusal(Target::Sm90, &format!("IADD3 R0, R1, R2, RZ &flip={bits}"));
        assert!(message.contains("names bits"), "{bits}: {message}");
    }
}

#[test]
fn a_texture_batch_is_no_reuse_flag() {
    let word = 0x040f4200000001ff_00005a0005057b6f;
    check(Target::Sm75, word, "TXQ RZ, R5, R5, TEX_HEADER_DIMENSION, 0x0, 0x5a, 0x1 &batch=0x1");
    assert!(Instruction::decode(Target::Sm75, word).and_then(|query| query.control()).unwrap().yields);
    // nvdisasm refuses it with no stall.
    assert_eq!(Instruction::decode(Target::Sm75, word & !(0xf << 105)), None);
}
