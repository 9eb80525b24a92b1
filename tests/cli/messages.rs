use serde_json::{Value, json};

use crate::Folder;

#[test]
fn all_errors_come_in_one_run_with_their_places_and_fixes() {
    let run = Folder::new().feed("- --format hex", "NOP\n  FFAM R0, R1, R2, R3\nIADD R0, R1, 0x100000\n");
    for expected in ["<stdin>:2:3", "FFAM R0, R1, R2, R3", "^^^^", "`FFMA`", "<stdin>:3:14", "IADD32I"] {
        assert!(run.stderr.contains(expected), "no `{expected}` in {}", run.stderr);
    }
    run.fails(1, "error");
}

#[test]
fn errors_are_capped() {
    let run = Folder::new().feed("- --format hex --message-format json", "WRONG\n".repeat(5000));
    assert!((100..=102).contains(&run.stderr.lines().count()));
}

#[test]
fn a_warning_does_not_fail() {
    let run = Folder::new().feed("- --format hex", "MOV R3000, R1");
    assert!(run.status == 0 && run.stderr.starts_with("warning"), "{}", run.stderr);
    assert_eq!(run.stdout, b"2800000004079de4\n");
}

#[test]
fn json_is_one_object_a_line_whatever_the_text() {
    let folder = Folder::new();
    folder.write("a'\u{e9}.s", "/* \u{e9} \"\\ */ FFAM R0, R1, R2, R3");
    let run = folder.run("a'\u{e9}.s --format hex --message-format json");
    let message: Value = serde_json::from_str(&run.stderr).unwrap();
    let found = json!([message["severity"], message["file"], message["line"], message["column"], message["length"]]);
    assert_eq!(found, json!(["error", "a'\u{e9}.s", 1, 12, 4]));
    assert_eq!(message["fix"]["replacement"], "FFMA");
}
