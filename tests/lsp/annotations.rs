//! Annotated registers.

use crate::editor::{Editor, MAIN, text};

const SOURCE: &str = "!Kernel first
LD R0_xvalue [R2_xaddr]; // R0_xvalue
ISETP.LT P0_small, pt, R0_xvalue, 1
%
!EndKernel
!Kernel second
MOV R0_xvalue, R5_elsewhere
!EndKernel";

#[test]
fn they_complete_within_their_kernel() {
    let labels = |line: &str| Editor::with(&SOURCE.replace('%', line)).labels();
    assert_eq!(labels("FADD R1, R0_x‸"), ["R0_xvalue", "R2_xaddr", "RZ"]);
    assert_eq!(labels("ST [R‸"), ["R0_xvalue", "R2_xaddr", "RZ"]);
    assert_eq!(labels("@!‸"), ["P0_small", "PT"]);
}

#[test]
fn they_are_renamed_within_their_kernel() {
    let source = SOURCE.replace('%', "BAD -R0_xval‸ue.CC, R1_xvalue");
    let expected = "!Kernel first
LD R0_y [R2_xaddr]; // R0_xvalue
ISETP.LT P0_small, pt, R0_y, 1
BAD -R0_y.CC, R1_xvalue
!EndKernel
!Kernel second
MOV R0_xvalue,";
    for wanted in ["R0_y", "y", "_y"] {
        let mut editor = Editor::with(&source);
        assert_eq!(editor.find("definition"), ["main.s:2:R0_xvalue"]);
        editor.rename(wanted).unwrap();
        assert!(editor.text(MAIN).starts_with(expected), "{}", editor.text(MAIN));
    }
    assert!(Editor::with(&source).rename("R1_y").unwrap_err().contains("another register"));
}

#[test]
fn a_macro_shares_them_with_its_caller() {
    let source = "!Macro BUMP\nIADD R0_n, R0_n, 1\n!EndMacro\n!Kernel k\nMOV R0_n‸, RZ\nBUMP\nEXIT\n!EndKernel";
    let mut editor = Editor::with(source);
    editor.rename("count").unwrap();
    assert_eq!(editor.text(MAIN), source.replace("_n‸", "_n").replace("_n", "_count"));
}

/// What each hint marks.
fn hints(source: &str) -> Vec<String> {
    let mut editor = Editor::with(source);
    let hints = editor.diagnostics(MAIN).into_iter().filter(|found| found["severity"] == 4);
    hints.map(|hint| editor.quote(MAIN, &hint["range"])).collect()
}

#[test]
fn a_read_after_a_write_under_another_name_is_hinted() {
    let mut editor = Editor::with("LD R0_xvalue [R2_xaddr];\nMOV R0_other, R1\nFADD R3, R0_xvalue‸, R0_other");
    let found = editor.diagnostics(MAIN);
    assert_eq!(editor.marked(MAIN), ["3:R0_xvalue"]);
    assert_eq!(text(&found[0]["message"]), "`R0_xvalue` is read here, but R0 was last written as `R0_other`");
    assert_eq!(editor.locate(&found[0]["relatedInformation"][0]["location"]), "main.s:2:R0_other");
    assert_eq!(editor.fix(), "Change `R0_xvalue` to `R0_other`");
    assert_eq!(editor.marked(MAIN), [""; 0]);
}

#[test]
fn hints_follow_roles_widths_and_branches() {
    for (source, expected) in [
        ("MOV R0_a, R1\nIADD R0_b, R0_a, 1\nST [R2], R0_b", ""),
        ("MOV R0_a, R1\nST [R0_b], R0_a", "2:R0_b"),
        ("MOV R0_a, R1\nMOV R0, R2\nMOV R3, R0_b", ""),
        ("ISETP.LT P0_a, pt, R0, 1\n@!P0_b EXIT", "2:P0_b"),
        ("MOV R1_y, R5\nLD.64 R0_pair, [R2]\nMOV R3, R1_y", "3:R1_y"),
        ("LD.64 R0_lo, [R2]\nIADD R1_hi, R1_hi, 1", ""),
        ("MOV R0_a, R1\n!Label top\nMOV R2, R0_a\nMOV R0_b, R2\n@P0 BRA !top", "3:R0_a"),
        ("MOV R0_a, R1\n@P0 BRA !else\nMOV R0_b, R1\nEXIT\n!Label else\nMOV R2, R0_a", ""),
        ("MOV R0_a, R1\n@P0 BRA !join\nMOV R0_b, R1\n!Label join\nMOV R2, R0_b", "5:R0_b"),
        ("!Kernel a\nMOV R0_a, RZ\nEXIT\n!EndKernel\n!Kernel b\nMOV R1, R0_b\nEXIT\n!EndKernel", ""),
        ("!Arch sm_90\nMOV R0_a, R1\nIMAD.WIDE R2, R0_b, R0_a, R4", "3:R0_b"),
    ] {
        assert_eq!(hints(source).join(" "), expected, "{source}");
    }
}
