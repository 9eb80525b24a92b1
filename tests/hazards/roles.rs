//! The registers that instructions use, as the life ranges of nvdisasm 12.9 give them.

use asfermi::Target::{self, Sm75, Sm86, Sm90a, Sm100a, Sm120a};
use asfermi::{Instruction, evidence};

/// Spells out `R4-7`.
fn names(runs: &str) -> Vec<String> {
    let spell = |run: &str| {
        let (prefix, numbers) = run.split_at(run.find(|character: char| character.is_ascii_digit()).unwrap());
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        (first.parse::<u8>().unwrap()..=last.parse().unwrap())
            .map(|number| format!("{prefix}{number}"))
            .collect::<Vec<_>>()
    };
    let mut names: Vec<_> = runs.split_whitespace().flat_map(spell).collect();
    names.sort();
    names
}

#[test]
fn widths_and_roles() {
    let cases: &[(Target, &str, &str, &str)] = &[
        (Sm90a, "@!P3 IADD3 R0, P1, R2, UR4, R3", "P3 R2 R3 UR4", "R0 P1"),
        (Sm90a, "IMAD.WIDE.U32 R8, P0, R2, R13, R4", "R2 R13 R4-5", "R8-9 P0"),
        (Sm90a, "IMAD.WIDE.U32 R8, R2, R3, UR4", "R2 R3 UR4-5", "R8-9"),
        (Sm90a, "IMAD.HI.U32 R9, R11, R13, R4", "R11 R13 R4-5", "R9"),
        (Sm90a, "DSETP.GT.AND P0, PT, R2, UR4, P1", "R2-3 UR4-5 P1", "P0"),
        (Sm90a, "F2F.F32.F64 R0, R2", "R2-3", "R0"),
        (Sm90a, "F2F.F64.F32 R0, R2", "R2", "R0-1"),
        (Sm90a, "F2I.U64.TRUNC R2, R6", "R6", "R2-3"),
        (Sm90a, "CS2R R2, SR_CLOCKLO", "", "R2-3"),
        (Sm90a, "R2P PR, R8, 0x6", "R8", "P1-2"),
        (Sm90a, "LDG.E.128 R4, desc[UR8][R2.64+0x10]", "UR8-9 R2-3", "R4-7"),
        (Sm90a, "ATOM.E.CAS.64.STRONG.GPU P0, R4, [R2], R8, R10", "R2-3 R8-11", "P0 R4-5"),
        (Sm90a, "LDGSTS.E.BYPASS.128 [R11], desc[UR4][R6.64]", "R11 UR4-5 R6-7", ""),
        (Sm90a, "LDSM.16.M88.4 R8, [R1]", "R1", "R8-11"),
        (Sm90a, "HMMA.16816.F32 R4, R8, R12, R16", "R8-13 R16-19", "R4-7"),
        (Sm90a, "HMMA.1688.F16 R6, R4, R0, R8", "R4-5 R0 R8-9", "R6-7"),
        (Sm90a, "DMMA.16x8x16 R40, R16, R32, R8", "R8-39", "R40-47"),
        (Sm90a, "HGMMA.64x64x16.F32.BF16 R24, gdesc[UR4], R24, gsb0", "R24-55 UR4-7", "R24-55"),
        (Sm90a, "UTMALDG.3D [UR8], [UR6]", "UR6-12", ""),
        (Sm90a, "TEX.LL R12, R10, R4, R7, UR8, 0x0, CUBE", "R4-7 UR8-9", "R10-13"),
        (Sm75, "STG.E.64.SYS [R2], R4", "R2-5", ""),
        (Sm75, "LDG.E.SYS R0, [R2.U32+UR4]", "R2 UR4-5", "R0"),
        (Sm86, "LDG.E R0, [R2.64]", "R2-3 UR4-5", "R0"),
        (Sm100a, "LDTM.16dp256bit.x2 R4, tmem[UR5+0x10]", "UR5", "R4-11"),
        (Sm100a, "LDG.E.ENL2.256 R8, R16, desc[UR4][R2.64]", "UR4-5 R2-3", "R8-11 R16-19"),
        (Sm100a, "STG.E.ENL2.256 desc[UR4][R4.64], R16, R20", "UR4-5 R4-5 R16-23", ""),
        (Sm120a, "OMMA.SF.SP.168128.F32.E2M1.E2M1.E8 R4, R4, R8, R12, R16, R0, URZ, 0x0", "R0 R4-17", "R4-7"),
        (Sm120a, "IADD.64 R2, R4, UR6", "R4-5 UR6-7", "R2-3"),
    ];
    for &(target, text, reads, writes) in cases {
        let instruction = Instruction::parse(target, text, 0).unwrap_or_else(|problem| panic!("{text}: {problem}"));
        let mut found = evidence::registers(&instruction).expect(text);
        found.iter_mut().for_each(|names| names.sort());
        assert_eq!(found, [names(reads), names(writes)], "{text}");
    }
}
