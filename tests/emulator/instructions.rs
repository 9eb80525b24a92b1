//! Instructions that the compiler seldom or never writes, and words that nobody would.

use asfermi::emulator::Options;
use asfermi::{Instruction, Syntax, Target};

use crate::harness::line;
use crate::source::Program;

/// What four threads leave in R3.
#[track_caller]
fn results(body: &str) -> Vec<u32> {
    Program::around(&format!("{body}\nST [R2], R3\nEXIT")).run(4).unwrap_or_else(|fault| panic!("{fault}"))
}

#[test]
fn continue_and_break_wait_for_each_other() {
    // Thread t goes round t + 1 times, and adds on its odd turns. All then vote together.
    let body = "MOV R3, 0\nMOV R4, 0\nPBK !done\n\
                !Label turn\nPCNT !next\nIADD R4, R4, 1\nLOP.AND RZ.CC, R4, 1\nCONT CC.EQ\nIADD R3, R3, 0x10\nCONT\n\
                !Label next\nISETP.GT.AND P0, PT, R4, R0, PT\n@P0 BRK\nBRA !turn\n\
                !Label done\nVOTE.ANY R5, PT, PT\nIADD R3, R3, R5";
    assert_eq!(results(body), [0x1f, 0x1f, 0x2f, 0x2f]);
}

#[test]
fn a_long_jump_leaves_calls() {
    let body = "MOV R3, 1\nPLONGJMP !out\nCAL !inner\nMOV R3, 2\nLONGJMP\n\
                !Label inner\nISETP.LT.AND P0, PT, R0, 2, PT\n@P0 LONGJMP\nRET\n!Label out";
    assert_eq!(results(body), [1, 1, 2, 2]);
}

#[test]
fn a_uniform_branch_needs_every_thread() {
    let body =
        |limit| format!("MOV R3, 0\nISETP.LT.AND P0, PT, R0, {limit}, PT\n@P0 BRA.U !over\nMOV R3, 1\n!Label over");
    assert_eq!((results(&body(3)), results(&body(4))), (vec![1; 4], vec![0; 4]));
}

#[test]
fn flags_and_predicates() {
    // 2 - t is positive, zero, then negative with a borrow.
    assert_eq!(results("ISUB RZ.CC, 2, R0\nP2R R3, PR, RZ, 0xf000"), [0x4000, 0x4000, 0x5000, 0x2000]);
    assert_eq!(results("ISUB RZ.CC, 2, R0\nCSET.GT.AND R3, CC, PT"), [!0, !0, 0, 0]);
    assert_eq!(results("R2P PR, R0, 0x3\nPSET.XOR.AND R3, P0, P1, PT"), [0, !0, !0, 0]);
    assert_eq!(results("I2F.F64 R4, R0\nDADD RZ.CC, R4, -2\nCSET.LT.AND R3, CC, PT"), [!0, !0, 0, 0]);
    assert_eq!(results("IADD.PO R3, R0, R0"), [1, 3, 5, 7]);
    assert_eq!(results("MOV R3, 9\nMOV R3, R0, 0x6"), [9, 1, 2, 9]);
}

#[test]
fn float_modifiers() {
    let bits = |values: [f32; 4]| values.map(f32::to_bits);
    assert_eq!(results("I2F R4, R0\nFMUL.D4 R3, R4, 3"), bits([0.0, 0.75, 1.5, 2.25]));
    assert_eq!(results("I2F R4, R0\nFMUL.FMZ R3, R4, +INF"), bits([0.0, f32::INFINITY, f32::INFINITY, f32::INFINITY]));
    assert_eq!(results("I2F R4, R0\nFSWZ.1032 R3, R4, R4, 0x1b"), bits([1.0, 1.0, 1.0, 3.0]));
}

#[test]
fn paired_loads_read_both_addresses_first() {
    let body = "ST [R2], R0\nSTS [R1], R1\nMOV R4, c[0x0][0x20]\nLDS_LDU.32.32 R4, R5, [R1], [R4+0xc]\nIADD R3, R4, R5";
    assert_eq!(results(body), [3, 7, 11, 15]);
}

/// Code that is compiled with `-O0` or `-g` traps if its stack pointer is below this limit.
#[test]
fn the_stack_ends_at_its_stated_limit() {
    let body =
        |offset| format!("S2R R4, SR_LMEMHIOFF\nSTL [R4+{offset}], R0\nLDL R3, [R4+{offset}]\nCAL !next\n!Label next");
    assert_eq!(results(&body(0)), [0, 1, 2, 3]);
    assert!(Program::around(&body(-4)).run(4).unwrap_err().message().starts_with("out-of-bounds store"));
}

#[test]
fn four_byte_forms() {
    assert_eq!(results("IADD_N R3, R0, 5\nIMUL_N R3, R3, R0\nSHL_N R3, R3, 1\nLOP_N.XOR R3, R3, 1"), [1, 13, 29, 49]);
}

#[test]
fn no_instruction_makes_the_emulator_panic() {
    let (mut random, mut options, mut completed) = (fastrand::Rng::with_seed(5), Options::default(), 0);
    options.max_steps = 200;
    for (target, parameter) in [(Target::Sm20, "0x20"), (Target::Sm30, "0x140")] {
        // Clearing bits makes the low registers, which have values, likely.
        let words = std::iter::repeat_with(|| random.u64(..) & !0x0070_0000_f3c0_2008 | 0x1c00);
        for instruction in words.filter_map(|word| Instruction::decode(target, word.into())).take(1000) {
            let (word, text) = (instruction.word(), instruction.text(0, Syntax::Cuda5));
            let body = format!("MOV R3, -1\n!RawInstruction {:#x} {:#x} // {text}\nEXIT", word as u32, word >> 32);
            (options.checks, options.profile) = (word & 1 << 33 == 0, word & 1 << 34 == 0);
            completed +=
                usize::from(Program::for_target(target.name(), parameter, &body).run_with(line(1, 3), options).is_ok());
        }
    }
    assert!(completed > 400, "only {completed} ran to their end");
}
