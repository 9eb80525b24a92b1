//! What a target lacks is refused.

use asfermi::{Instruction, Target};

use crate::{parse, refusal};

#[test]
fn only_the_a_targets_have_their_instructions() {
    for (with, without, text) in [
        (Target::Sm90a, Target::Sm90, "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0"),
        (Target::Sm90a, Target::Sm90, "USETMAXREG.DEALLOC.CTAPOOL 0x28"),
        (Target::Sm100a, Target::Sm100, "LDTM R0, tmem[UR4]"),
        (Target::Sm120a, Target::Sm120, "QMMA.16832.F32.E2M1.E2M1 R4, R8, R12, R4"),
    ] {
        parse(with, text);
        assert!(Instruction::parse(without, text, 0).is_err(), "{without} takes `{text}`");
    }
    parse(Target::Sm120, "QMMA.16832.F32.E4M3.E5M2 R4, R8, R12, R4");
}

#[test]
fn uniform_registers_end_where_the_target_s_field_does() {
    assert_eq!(parse(Target::Sm90, "UMOV URZ, 0x0").word() >> 16 & 0xff, 63);
    assert_eq!(parse(Target::Sm120, "UMOV URZ, 0x0").word() >> 16 & 0xff, 255);
    assert_eq!(parse(Target::Sm120, "UMOV UR63, 0x0").word() >> 16 & 0xff, 63);
    assert!(refusal(Target::Sm90, "UMOV UR63, 0x0").contains("UR6"));
}

#[test]
fn an_alias_is_taken_only_where_nvdisasm_prints_it() {
    for (alias, plain) in [
        ("IMAD.MOV.U32 R0, RZ, RZ, R1", "IMAD.U32 R0, RZ, RZ, R1"),
        ("IMAD.IADD R0, R1, 0x1, R2", "IMAD R0, R1, 0x1, R2"),
        ("IMAD.SHL.U32 R0, R1, 0x4, RZ", "IMAD.U32 R0, R1, 0x4, RZ"),
    ] {
        assert_eq!(crate::text(parse(Target::Sm86, plain), 0), alias);
        assert_eq!(parse(Target::Sm86, alias), parse(Target::Sm86, plain));
    }
    for text in ["IMAD.MOV R0, R1, R2, R3", "IMAD.IADD R0, R1, 0x2, R2", "IMAD.SHL R0, R1, 0x3, RZ"] {
        assert!(Instruction::parse(Target::Sm86, text, 0).is_err(), "{text}");
    }
}

#[test]
fn control_bits_that_nvdisasm_refuses_are_refused() {
    for (text, cause) in [
        ("[B------:R-:W0:Y:S05] BRA 0x0", "cannot set a write barrier"),
        ("[B0-----:R-:W-:Y:S05] WARPGROUP.DEPBAR.LE gsb0, 0x0", "cannot wait for a barrier"),
        ("[B------:R-:W-:Y:S05] FADD R0, R1.reuse, R2", "cannot yield"),
    ] {
        let message = refusal(Target::Sm90a, text);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn words_that_nvdisasm_calls_invalid_stay_raw() {
    // `LDG.E.INVALID7`, `FMUL.INVALID0`, and an `F2F` with no types.
    for word in [0x000fe2000c1e1f00_0000000402007981, 0x000fe20000000000_0000000000007220, 0x000fe2 << 104 | 0x7304] {
        assert_eq!(Instruction::decode(Target::Sm90, word), None, "{word:#x}");
    }
}
