//! Diagnostics and their fixes, in one file and across includes.

use serde_json::json;

use crate::editor::{Editor, MAIN, text};

const NONE: [&str; 0] = [];

#[test]
fn they_follow_the_text() {
    let mut editor = Editor::with("");
    assert_eq!(editor.marked(MAIN), NONE);
    editor.open(MAIN, "FFAM R0, R1, R2, R3\nMOV R3000, R1\nBRA !nowhere");
    let severities: Vec<_> = editor.diagnostics(MAIN).iter().map(|found| found["severity"].clone()).collect();
    assert_eq!(severities, [1, 2, 1]);
    assert_eq!(editor.marked(MAIN), ["1:FFAM", "2:R3000", "3:nowhere"]);
    editor.close(MAIN);
    assert_eq!(editor.marked(MAIN), NONE);
}

#[test]
fn a_quick_fix_cures_its_diagnostic() {
    for (broken, title, mended) in [
        ("FFAM R0, R1, ‸R2, R3", "Change `FFAM` to `FFMA`", "FFMA R0, R1, R2, R3"),
        ("‸MOV R0, R1 MOV R2, R3", "Insert `;`", "MOV R0, R1; MOV R2, R3"),
        ("!Lable‸ top", "Change `Lable` to `Label`", "!Label top"),
    ] {
        let mut editor = Editor::with(broken);
        assert_eq!((editor.fix(), editor.text(MAIN)), (title.into(), mended.into()));
        assert_eq!(editor.marked(MAIN), NONE);
    }
    assert_eq!(Editor::with("FFAM R0, R1, R2, R3\nNOP‸").at_cursor("codeAction"), json!([]));
}

#[test]
fn a_hazard_shows_both_instructions_and_can_be_fixed() {
    let mut editor = Editor::with(
        "!Arch sm_90
!Kernel k
[B------:R-:W0:-:S02] S2R R0, SR_TID.X
[B------:R-:W-:Y:S05] IADD3 R1, R0, 0x1, RZ‸
[B------:R-:W-:Y:S05] EXIT
!EndKernel",
    );
    let found = editor.diagnostics(MAIN);
    assert_eq!((found.len(), &found[0]["severity"], &found[0]["range"]["start"]["line"]), (1, &json!(1), &json!(3)));
    assert!(editor.locate(&found[0]["relatedInformation"][0]["location"]).starts_with("main.s:3:"));
    editor.fix();
    assert!(editor.text(MAIN).contains("[B0-----:R-:W-:Y:S05] IADD3"));
    assert_eq!(editor.marked(MAIN), NONE);
}

#[test]
fn fermi_code_is_checked_too() {
    let found = Editor::with("!Kernel k\nMOV R0, RZ\n!EndKernel").diagnostics(MAIN);
    assert!(text(&found[0]["message"]).contains("end"), "{found:?}");
}

#[test]
fn a_broken_line_casts_no_doubt_on_what_it_would_write() {
    let mut editor = Editor::with("!Kernel k\nMOVE R0_x, RZ\nMOV R1, R0\nMOV R1, R2\nEXIT\n!EndKernel");
    assert_eq!(editor.marked(MAIN), ["2:MOVE", "4:MOV R1, R2"]);
}

#[test]
fn a_fault_in_a_macro_is_marked_at_the_call_too() {
    let mut editor = Editor::with("!Macro COPY x\nMOV R0, x\n!EndMacro\nCOPY R1\nCOPY R99\n!Unroll 3\nBAD");
    let lines: Vec<_> = editor.diagnostics(MAIN).iter().map(|found| found["range"]["start"]["line"].clone()).collect();
    assert_eq!(lines, [1, 4, 6]);
    let at_call = editor.diagnostics(MAIN).remove(1);
    assert_eq!(editor.locate(&at_call["relatedInformation"][0]["location"]), "main.s:2:x");
}

#[test]
fn an_unsaved_buffer_stands_in_for_an_included_file() {
    let mut editor = Editor::new();
    editor.save("lib/part.inc", "NOP\nBAD");
    editor.open(MAIN, "!Include \"lib/../lib/part.inc\"");
    assert_eq!((editor.marked("lib/part.inc"), editor.marked(MAIN).len()), (vec!["2:BAD".into()], 1));
    editor.open("lib/part.inc", "NOP");
    assert_eq!((editor.marked("lib/part.inc"), editor.marked(MAIN)), (vec![], vec![]));
    editor.open("lib/part.inc", "NOP; WORSE");
    assert_eq!((editor.marked("lib/part.inc"), editor.marked(MAIN).len()), (vec!["1:WORSE".into()], 1));
    assert!(editor.calls.contains(&"workspace/inlayHint/refresh".into()));
    editor.close("lib/part.inc");
    assert_eq!(editor.marked("lib/part.inc"), ["2:BAD"]);
    editor.save("lib/part.inc", "NOP");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!((editor.marked("lib/part.inc"), editor.marked(MAIN)), (vec![], vec![]));
}

#[test]
fn an_included_file_may_exist_only_in_the_editor() {
    let mut editor = Editor::with("!Include \"new.inc\"");
    assert_eq!(editor.marked(MAIN).len(), 1);
    editor.open("new.inc", "NOP");
    assert_eq!(editor.marked(MAIN), NONE);
}

#[test]
fn a_part_is_read_as_its_closed_includer_reads_it() {
    let mut editor = Editor::new();
    editor.save("kernels/top.s", "!Arch sm_30\n!Define LANE 3\n!Include \"middle.inc\"\nBAD");
    editor.save("kernels/middle.inc", "!Include \"../part.inc\"");
    editor.open("part.inc", "SHFL.IDX PT, R0, R1, LANE, 0x1f\nWORSE");
    assert_eq!(editor.marked("part.inc"), ["2:WORSE"]);
    assert_eq!(editor.marked("kernels/top.s"), NONE);
}

#[test]
fn a_part_keeps_the_includer_that_it_gained_while_open() {
    let mut editor = Editor::new();
    editor.open("part.inc", "MOV R0, N");
    editor.open(MAIN, "!Define N 3\n!Include \"part.inc\"");
    assert_eq!(editor.marked("part.inc"), NONE);
    editor.save(MAIN, editor.text(MAIN));
    editor.close(MAIN);
    assert_eq!(editor.marked("part.inc"), NONE);
}

#[test]
fn files_that_include_each_other_are_both_told() {
    let mut editor = Editor::with("!Include \"other.s\"");
    editor.open("other.s", "!Include \"main.s\"");
    for name in [MAIN, "other.s"] {
        assert!(editor.diagnostics(name).iter().any(|found| text(&found["message"]).contains("itself")), "{name}");
    }
}

#[test]
fn settings_give_definitions_and_directories() {
    let mut editor = Editor::start(json!({}), json!({ "defines": { "N": 4, "DEST": "R7" }, "includeDirs": ["lib"] }));
    let utf16: Vec<_> = "\u{feff}MOV DEST, {N*2}\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    editor.save("lib/part.inc", utf16);
    editor.open(MAIN, "!Include \"part.inc\"\nBAD");
    assert_eq!(editor.marked(MAIN), ["2:BAD"]);
}
