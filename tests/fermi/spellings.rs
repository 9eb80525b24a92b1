//! The `cuda4` and `cuda5` spellings.

use asfermi::{Instruction, Severity, Syntax, Target};

use crate::{code, message, word};

/// A word, laid out as the original's opcode pages say, in each spelling.
const PAIRS: [(u64, &str, &str); 12] = [
    (0x2800400080001de4, "MOV R0, c [0x0] [0x20]", "MOV R0, c[0x0][0x20]"),
    (0x2c00000084001c04, "S2R R0, SR_Tid_X", "S2R R0, SR_TID.X"),
    (0x5000cfc000101c00, "FADD R0, R1, 0x3f000", "FADD R0, R1, 0.5"),
    (0x4800fffffc101c03, "IADD R0, R1, 0xfffff", "IADD R0, R1, -0x1"),
    (0x4800c00080101d03, "IADD R0, R1, -0x20", "ISUB R0, R1, 0x20"),
    (0x3006000008101e00, "FFMA R0, R1, -R2, R3", "FFMA R0, -R1, R2, R3"),
    (0x1400000005201c84, "F2I R0, R1", "F2I.S32.F32 R0, R1"),
    (0x1000000005201c44, "F2F.PASS R0, |R1|", "F2F.F32.F32 R0, |R1|"),
    (0x4000000000001de4, "NOP CC.T", "NOP"),
    (0x0c2600000811dc04, "PSETP.AND.OR P0, pt, P3, P2, P1", "PSETP.AND.OR P0, PT, P1, P2, P3"),
    (0x1bfffffffc001de2, "MOV32I R0, -0x1", "MOV32I R0, 0xffffffff"),
    (0x50ee0000ffffdc04, "BAR.RED.POPC RZ, RZ", "BAR.RED.POPC RZ, RZ, RZ, PT"),
];

#[test]
fn a_word_prints_and_reads_in_each_spelling() {
    for (bits, early, late) in PAIRS {
        for (syntax, text) in [(Syntax::Cuda4, early), (Syntax::Cuda5, late)] {
            assert_eq!(Instruction::decode(Target::Sm20, bits.into()).unwrap().text(0, syntax), text);
            assert_eq!(word(Target::Sm20, Some(syntax), text), bits, "{text}");
        }
    }
}

#[test]
fn a_text_with_one_reading_is_accepted_under_any_syntax() {
    let has_one_reading = |text: &&str| !text.starts_with("PSETP") && !text.starts_with("IADD R0, R1, -");
    for (bits, early, late) in PAIRS {
        for text in [early, late].into_iter().filter(has_one_reading) {
            for syntax in [None, Some(Syntax::Cuda4), Some(Syntax::Cuda5)] {
                assert_eq!(word(Target::Sm20, syntax, text), bits, "{text}");
            }
        }
    }
}

#[test]
fn two_readings_with_one_result_are_the_originals_in_silence() {
    for text in [
        "IADD R0, R1, -0x20",
        "IADD R0.CC, R1, -5",
        "ISCADD R0, R1, -0x20, 0x2",
        "I2F.F32.S32 R0, -5",
        "PSETP.AND.AND P0, pt, P1, P2, P3",
        "PSETP.OR.OR P0, pt, !P1, P2, P3",
        "PSET.XOR.XOR R0, P1, P2, !P3",
    ] {
        let read = |syntax| word(Target::Sm20, syntax, text);
        assert_eq!(read(None), read(Some(Syntax::Cuda4)), "{text}");
        assert_ne!(read(None), read(Some(Syntax::Cuda5)), "{text}");
    }
}

#[test]
fn two_readings_with_different_results_draw_a_warning() {
    for text in [
        "IADD.X R0, R1, -0x1",
        "IADD R0.CC, R1, -0x0",
        "I2F.F32.U32 R0, -5",
        "PSETP.OR.AND P0, PT, P1, P2, PT",
        "PSETP.AND.AND P0, P4, P1, P2, P3",
        "PSET.AND.OR R0, P1, P2, P3",
    ] {
        let warning = message(Target::Sm20, text);
        assert_eq!(warning.severity(), Severity::Warning, "{text}");
        assert!(warning.help().unwrap().contains("!Syntax"), "{text}");
        let early = code(Target::Sm20, Some(Syntax::Cuda4), text);
        assert_eq!((early.diagnostics(), early.bytes()), (&[][..], code(Target::Sm20, None, text).bytes()));
    }
}
