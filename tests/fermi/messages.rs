//! What a wrong instruction is told.

use asfermi::Target;

use crate::{code, message};

#[test]
fn the_fix_is_the_instruction_that_was_meant() {
    for (wrong, right) in [
        ("FFAM R0, R1, R2, R3", "FFMA R0, R1, R2, R3"),
        ("mov r0, r1", "MOV R0, R1"),
        ("@!p2 exit", "@!P2 EXIT"),
        ("IADD R0, R1, 0x100000", "IADD32I R0, R1, 0x100000"),
        ("LOP.AND R0, R1, 0xff00ff00", "LOP32I.AND R0, R1, 0xff00ff00"),
        ("MOV R0, 1.5", "MOV32I R0, 1.5"),
        ("IADD32I R0, R1, R2", "IADD R0, R1, R2"),
        ("MOV R0, c[0x0][R1+0x10]", "LDC R0, c[0x0][R1+0x10]"),
        ("LD R0, c[0x0][0x10]", "LDC R0, c[0x0][0x10]"),
        ("MOV R0, SR_TID.X", "S2R R0, SR_TID.X"),
        ("MOV R0, [R1]", "LD R0, [R1]"),
        ("S2R R0, SR_TIDX", "S2R R0, SR_TID.X"),
        ("S2R R0, SR_LANID", "S2R R0, SR_LANEID"),
        ("IADD R0, 5, R1", "IADD R0, R1, 5"),
        ("FFMA.FTZ R0, c[0x0][0x20], R1, R2", "FFMA.FTZ R0, R1, c[0x0][0x20], R2"),
        ("ST R0, [R2]", "ST [R2], R0"),
        ("LDS R0, R2", "LDS R0, [R2]"),
        ("IADD.CC.X R0, R1, R2", "IADD.X R0.CC, R1, R2"),
        ("FADD.FZT R0, R1, R2", "FADD.FTZ R0, R1, R2"),
        ("BRA again", "BRA !again"),
        ("IADD R0, R1, - 1", "IADD R0, R1, -1"),
    ] {
        let error = message(Target::Sm20, wrong);
        let fix = error.fix().unwrap_or_else(|| panic!("{error}"));
        let mut fixed = wrong.to_owned();
        fixed.replace_range(fix.span().range(), fix.replacement());
        assert_eq!(fixed, right);
    }
}

#[test]
fn no_fix_is_offered_that_would_compute_something_else() {
    for wrong in ["SHL R0, 5, R1", "IMUL.U32.S32 R0, 5, R1", "LDS.E R0, [R2]", "MUFU.SQRT R0, R1", "FSUB R0, R1, R2"] {
        let error = message(Target::Sm20, wrong);
        assert!(error.is_error() && error.fix().is_none(), "{error}");
    }
}

#[test]
fn an_error_marks_the_fault_and_names_the_cause() {
    for (text, marked, said) in [
        ("FADD R0, R1", "FADD", "takes 3 operands, not 2"),
        ("BAR.SYNC", "BAR.SYNC", "takes 1 or 2 operands"),
        ("ISETP.GE.AND R0, pt, R0, R1, pt", "R0", "must be a predicate"),
        ("FFMA R0, R1, R2, 1.0", "1.0", "must be a register or a constant"),
        ("ST [R2], 5", "5", "must be a register"),
        ("LD R0, [R2+R3]", "[R2+R3]", "[Rn+s32]"),
        ("MUFU R0, R1", "MUFU", "needs one of .COS"),
        ("FADD.RM.RZ R0, R1, R2", "RZ", "does not go with `.RM`"),
        ("FADD.F32 R0, R1, R2", "F32", "it has .FMA .FTZ"),
        ("IADD R0, -R1, -R2", "-R2", "on both"),
        ("FMUL R0, |R1|, R2", "|R1|", "absolute value"),
        ("ISETP.GE P0, R0, 0x123456", "0x123456", "`MOV32I`"),
        ("ISCADD R0, R1, R2, 32", "32", "0x0 to 0x1f"),
        ("MOV R64, R1", "R64", "R0 to R62, and RZ"),
        ("@P0 SSY 0x40", "@P0", "cannot have a guard"),
        ("BRA 0x3", "0x3", "in steps of 4"),
        ("XOR R0, R1, R2", "XOR", "`LOP.XOR`"),
        ("LDG.E R0, [R2]", "LDG", "`LD` and `ST`"),
    ] {
        let error = message(Target::Sm20, text);
        assert!(error.is_error() && error.to_string().contains(said), "{error}");
        assert_eq!(&text[error.span().unwrap().range()], marked);
    }
}

#[test]
fn a_doubtful_instruction_assembles_with_a_warning() {
    for (text, said) in [
        ("DADD R0, R1, R2", "`R1` starts a group of 2"),
        ("LD.128 R2, [R4]", "multiple of 4"),
        ("LD.E R0, [R3]", "`R3` starts a group of 2"),
        ("LD.64 R62, [R2]", "runs past the last register"),
        ("ATOM.MIN.U64 R0, [R2], R4", "a 64-bit atomic can only be"),
        ("RED.MAX.F32 [R2], R4", "a float atomic can only be"),
        ("FMUL R0, R1, 3.14159", "3.140625 is used"),
        ("FMUL R0, R1, 3.14159", "`FMUL32I`"),
    ] {
        assert!(message(Target::Sm20, text).to_string().contains(said), "{text}");
        assert!(code(Target::Sm20, None, text).bytes().is_some(), "{text}");
    }
}
