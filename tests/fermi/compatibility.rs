//! What the original asfermi accepts, and what it gets wrong.

use asfermi::{Instruction, Syntax, Target};

use crate::{message, word};

/// Each word is the one that the original wrote for that text.
#[test]
fn the_originals_spellings_give_the_originals_words() {
    for (text, bits) in [
        ("ISETP.LT P0, pt, R0, 1000", 0x188ec00fa001dc23),
        ("ISETP.GE.U32.OR P1, P2, R3, c[0x0][0x24], !P0", 0x1b30400090329c03),
        ("FSETP.NEU P0, pt, -R1, |R2|", 0x268e00000811de40),
        ("DSETP.GT.XOR P3, pt, R2, R4, P1", 0x1a4200001027dc01),
        ("PSETP.AND P0, pt, P1, !P2", 0x0c0200002871dc04),
        ("IMUL.U32 R0, R1, R2", 0x5000000008101c03),
        ("IMUL.S32.U32.HI R0.CC, R1, 7", 0x5001c0001c101cc3),
        ("IMAD.U32.S32.SAT R0, -R1, R2, c[0x0][0x20]", 0x2104800080101e23),
        ("ISCADD R0.CC, -R1, R2, 31", 0x4101000008101fe3),
        ("ICMP.NE.U32 R0, R1, 5, R3", 0x3286c00014101c03),
        ("IADD32I.X R0.CC, R1, -5", 0x0fffffffec101c42),
        ("I2I.U16 R0, -R1", 0x1c00000005101d04),
        ("I2F.RZ R0, R1", 0x1806000005201e04),
        ("I2F.F64.U16 R0, R2", 0x1800000008b01c04),
        ("F2I.FTZ.U32.TRUNC R0, |R1", 0x1486000005201c44),
        ("F2F.F64.F32 R0, -R2", 0x1000000009301d04),
        ("F2F.ROUND.RZ R0, R1", 0x1006000005201c84),
        ("FADD.FTZ.RM.SAT R0, |R1|, -F1.5", 0x5082cff000101da0),
        ("FMUL.RP R0, R1, F-2", 0x5900f00000101c00),
        ("FCMP.LTU.FTZ R0, R1, 0x3f800, R3", 0x3c86cfe000101c20),
        ("MUFU.RSQ64H R0, -R1", 0xc80000001c101e00),
        ("LOP.PASS_B R0, ~R1, ~c[0x2][0x10]", 0x6800480040101fc3),
        ("SHR.U32.W R0.CC, R1, 3", 0x5801c0000c101e03),
        ("BFE.U32.BREV R0, R1, 0x810", 0x7000c02040101d03),
        ("BFI R0, R1, 0x408, R3", 0x2806c01020101c03),
        ("VADD.UD.U8.S16.SAT.MAX R0, R1.B2, -R2.H1, R3", 0xc306a00508101ea4),
        ("VADD.U16 R0, R1, 1000, R3", 0xc386440fa0101c24),
        ("LDL.CS.S8 R0, [R1+0x7ff0]", 0xc00001ffc0101e25),
        ("LDLK.64 P5, R0, [R2]", 0xa400000000201da5),
        ("LDSLK P7, R0, [0x10]", 0xc41c000043f01c85),
        ("STUL.U16 [R2+0x8], R0", 0xe800000020201c45),
        ("ATOM.E.ADD.F32 R0, [R2+-0x10], R4", 0x6ffe07ffc0211e05),
        ("ATOM.CAS.U64 R0, [R2], R4, R6", 0x500c000000211f25),
        ("RED.MIN.S32 [R2], R4", 0x1800000000211e25),
        ("CCTL.E.U.PR2 R0, [R2+0x10]", 0x9c00000044201c65),
        ("CCTLL.QRY1 R4, [R1]", 0xd000000000111c05),
        ("BAR.ARV 0x1, 32", 0x50eec000801fdc84),
        ("BAR.RED.POPC R4, 15, !P1", 0x50f28000fcf11c04),
        ("BAR.RED.OR RZ, P2, R1, R2, P3", 0x50460000081fdc44),
        ("B2R.XLU R0, 3", 0x3800800000301d04),
        ("VOTE.EQ RZ, P0, !P1", 0x48000000009fdc44),
        ("S2R R0, SR200", 0x2c00000320001c04),
        ("IADD R0.CC_low, R1, R2", 0x4801000008101c03),
        ("MOV R0, c[0x0][RZ+0x20]", 0x2800400080001de4),
        ("MOV32I R0, F-inf", 0x1bfe000000001de2),
        ("MOV32I R0, Fnan", 0x19ff000000001de2),
        ("LEPC R5", 0x4400000000015c04),
        ("NOP.TRIG.FMUL CC.RGT, 0x12", 0x4044000048001fe4),
        ("JMP.U.LMT 0x1000", 0x0000004000019de7),
        ("JCAL.NOINC c[0x2][0x10]", 0x1000080040004007),
        ("PRET 0x40", 0x78000000e0010007),
        ("PLONGJMP 0x40", 0x58000000e0001c07),
        ("@!P2 LONGJMP", 0x88000000000029e7),
    ] {
        assert_eq!(word(Target::Sm20, Some(Syntax::Cuda4), text), bits, "{text}");
    }
}

#[test]
fn what_the_original_mangles_keeps_its_meaning() {
    for (text, meant) in [
        ("LD R0, [R2-0x10]", "LD R0, [R2+-0x10]"),
        ("FADD32I R0, R1, 1.5", "FADD32I R0, R1, 1.5"),
        ("FMUL32I R0, R1, 5", "FMUL32I R0, R1, 5"),
        ("DADD R0, R2, F1.5", "DADD R0, R2, 1.5"),
        ("MOV R0, -0x10", "MOV R0, -0x10"),
        ("LOP.OR R0, R1, -0x10", "LOP.OR R0, R1, -0x10"),
        ("ISETP.GE.AND P0, PT, R6, -0x18, PT", "ISETP.GE.AND P0, PT, R6, -0x18, PT"),
        ("LOP32I.AND RZ.CC, R1, 0x1", "LOP32I.AND RZ.CC, R1, 0x1"),
        ("I2I.U32.U8 R6, R3.B1", "I2I.U32.U8 R6, R3.B1"),
        ("FFMA R0, R1, -R2, c[0x0][0x20]", "FFMA R0, -R1, R2, c[0x0][0x20]"),
        ("BAR.ARV 0x1, 256", "BAR.ARV 0x1, 0x100"),
        ("BRK", "BRK"),
    ] {
        let instruction = Instruction::decode(Target::Sm20, word(Target::Sm20, None, text).into());
        assert_eq!(instruction.unwrap().to_string(), meant);
    }
}

#[test]
fn what_the_original_turns_into_something_else_is_refused() {
    for text in [
        "FFAM R0, R1, R2, R3",
        "MOV R0, -R1",
        "MOV R0, F1.5",
        "IADD R0, R1, 5+3",
        "IADD R0, R1, 1000000",
        "IADD R0, -R1, -R2",
        "MUFU.COS.FTZ R0, R1",
        "@P0 CAL 0x40",
    ] {
        assert!(message(Target::Sm20, text).is_error(), "{text}");
    }
}
