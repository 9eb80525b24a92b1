//! Faults that lie across branches, loops and calls.

use asfermi::Target::{Sm20, Sm90};

use crate::{faults, hazards, outline};

#[test]
fn one_path_may_skip_the_wait() {
    let body = "[B------:R-:W0:-:S02] LDS R4, [R0]
                [B------:R-:W-:-:S05] @P0 BRA !join
                [B0-----:R-:W-:Y:S06] MOV R5, R4
                !Label join
                [B------:R-:W-:-:S01] MOV R6, R4
                [B------:R-:W-:-:S05] EXIT";
    assert_eq!(outline(&hazards(Sm90, body)), ["error 1>5: `R4` is read with no wait for `LDS` to write it"]);
    assert_eq!(outline(&hazards(Sm90, &body.replace("@P0 BRA !join", "NOP"))), [""; 0]);
}

#[test]
fn a_loop_carries_a_result_to_its_next_turn() {
    let body = "!Label top
                [B------:R-:W-:-:S02] @P1 MOV R2, R4
                [B------:R-:W1:-:S01] LDS R4, [R0]
                [B------:R-:W-:-:S01] ISETP.NE.AND P1, PT, R0, RZ, PT
                [B------:R-:W-:-:S05] @P0 BRA !top
                [B------:R-:W-:-:S05] EXIT";
    let expected = [
        "error 3>2: `R4` is read with no wait for `LDS` to write it",
        "error 4>2: `P1` is read too early: 6 cycles after it is written",
    ];
    assert_eq!(outline(&hazards(Sm90, body)), expected);
}

#[test]
fn calls_are_followed_both_ways() {
    let body = "[B------:R-:W0:-:S02] LDS R4, [R0]
                [B------:R-:W-:-:S05] CALL.REL.NOINC !callee
                [B------:R-:W-:-:S01] MOV R7, R6
                [B------:R-:W-:-:S05] EXIT
                !Label callee
                [B------:R-:W1:-:S02] LDS R6, [R4]
                [B------:R-:W-:-:S05] RET.REL.NODEC R20 0x0";
    let expected = [
        "error 6>3: `R6` is read with no wait for `LDS` to write it",
        "error 1>6: `R4` is read with no wait for `LDS` to write it",
    ];
    assert_eq!(outline(&hazards(Sm90, body)), expected);
}

#[test]
fn a_call_that_cannot_be_followed_is_doubted() {
    let body = "[B------:R-:W0:-:S02] LDS R4, [R0]
                [B------:R-:W-:-:S05] CALL.ABS.NOINC R2
                [B------:R-:W-:-:S05] EXIT";
    assert_eq!(
        outline(&hazards(Sm90, body)),
        ["warning 1>2: `R4` may not have arrived when `CALL` leads to other code"]
    );
}

#[test]
fn only_paths_that_exist_run_off_the_end() {
    let runs_off =
        |body: &str| hazards(Sm20, body).iter().any(|fault| fault.message().starts_with("execution runs off"));
    assert!(runs_off("@P0 EXIT"));
    assert!(runs_off("@P0 BRA !past\nEXIT\n!Label past\nNOP"));
    assert!(runs_off("SSY !join\nNOP.S\nEXIT\n!Label join\nNOP"));
    assert!(runs_off("PBK !out\n!Label top\n@P0 BRK\nBRA !top\n!Label out\nNOP"));
    assert!(runs_off("CAL !f\nEXIT\n!Label f\nNOP"));
    assert!(!runs_off("EXIT\nNOP"));
    assert!(!runs_off("!Label top\nBRA !top"));
    assert!(!runs_off("CAL !f\nEXIT\n!Label f\nRET"));
}

#[test]
fn a_register_is_unwritten_only_if_no_path_writes_it() {
    let found = |body| outline(&faults(Sm20, &format!("ISETP.EQ.AND P0, PT, RZ, RZ, PT\n{body}\nEXIT")));
    assert_eq!(found("@P0 BRA !join\nMOV R1, RZ\n!Label join\nMOV R2, R1"), [""; 0]);
    assert_eq!(found("CAL !f\nMOV R2, R1\nEXIT\n!Label f\nMOV R1, RZ\nRET"), [""; 0]);
    let apart = found("@P0 BRA !other\nMOV R1, RZ\nEXIT\n!Label other\nMOV R2, R1");
    assert_eq!(apart, ["warning 6: `R1` is read, but nothing has written it"]);
}

#[test]
fn a_branch_must_lead_to_an_instruction() {
    assert_eq!(outline(&hazards(Sm20, "@P0 BRA 0x100\nEXIT")), ["error 1: `BRA` leads to where no instruction starts"]);
}
