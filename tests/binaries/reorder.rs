use asfermi::CubinEditor;
use object::{Object, ObjectSection};

use crate::{editor, kernel, listing, replace};

fn texts(editor: &CubinEditor) -> Vec<String> {
    listing(editor, "k").into_iter().map(|(_, text)| text).collect()
}

#[test]
fn the_instructions_between_close_up() {
    let mut editor = kernel("sm_90", "MOV R0, R7; MOV R1, R8; MOV R2, R9; EXIT");
    let old = editor.bytes().to_vec();
    editor.move_instruction("k", 0, 0x20).unwrap();
    assert_eq!(texts(&editor)[..3], ["MOV R1, R8", "MOV R2, R9", "MOV R0, R7"]);
    editor.move_instruction("k", 0x20, 0).unwrap();
    assert!(editor.bytes() == old);
}

#[test]
fn on_sm_30_an_instruction_takes_its_timing_along() {
    let moves = |range: std::ops::Range<u8>| range.map(|number| format!("MOV R{number}, R20;")).collect::<String>();
    let body = format!(
        "SCHI 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27; {} SCHI 0x28, 0x29, 0x2a, 0x0, 0x0, 0x0, 0x0; {} EXIT",
        moves(1..8),
        moves(8..10)
    );
    let mut editor = kernel("sm_30", &body);
    editor.move_instruction("k", 0x48, 0x30).unwrap();
    let texts = texts(&editor);
    assert_eq!(texts[0], "SCHI 0x21, 0x22, 0x23, 0x24, 0x25, 0x28, 0x26");
    assert_eq!(
        texts[6..10],
        ["MOV R8, R20", "MOV R6, R20", "SCHI 0x27, 0x29, 0x2a, 0x0, 0x0, 0x0, 0x0", "MOV R7, R20"]
    );
}

#[test]
fn a_relocation_follows_its_instruction() {
    let relocated = |editor: &CubinEditor| {
        let file = object::File::parse(editor.bytes()).unwrap();
        let section = file.section_by_name(".text.print").unwrap();
        section.relocations().map(|(offset, _)| offset).collect::<Vec<_>>()
    };
    let mut editor = editor("linkage.sm_30-m64.cubin");
    assert_eq!(relocated(&editor)[..2], [0x20, 0x30]);
    editor.move_instruction("print", 0x30, 0x20).unwrap();
    assert_eq!(relocated(&editor)[..2], [0x28, 0x20]);
}

#[test]
fn an_attribute_follows_its_instruction() {
    let mut editor = kernel("sm_90", "MOV R0, R9\nNOP; !Mark INT_WARP_WIDE_INSTR_OFFSETS\nEXIT");
    let lists =
        |editor: &CubinEditor, offset| editor.bytes().windows(8).any(|bytes| bytes == [4, 0x31, 4, 0, offset, 0, 0, 0]);
    assert!(lists(&editor, 0x10));
    editor.move_instruction("k", 0, 0x10).unwrap();
    assert!(lists(&editor, 0));
}

#[test]
fn a_move_that_would_change_the_program_is_refused() {
    for (target, body, cause) in [
        ("sm_20", "MOV R0, R9; NOP; MOV R1, R0", "shares R0"),
        ("sm_20", "MOV R0, R9; NOP; LD.64 R8, [R2]", "shares R9"),
        ("sm_20", "IADD R0.CC, R1, R2; NOP; IADD.X R3, R4, R5", "condition flags"),
        ("sm_20", "MOV R0, R9; @P0 EXIT; NOP", "`EXIT` at 0x8"),
        ("sm_20", "MOV R0, R9; NOP.S; NOP", "`NOP` at 0x8"),
        ("sm_20", "MOV R0, R9\n!Label again\nNOP; NOP; @P0 BRA !again", "arrives at 0x8"),
        ("sm_90", "ISETP.NE.AND P0, PT, R1, RZ, PT; NOP; @P0 MOV R0, R9", "shares P0"),
    ] {
        let mut editor = kernel(target, &format!("{body}; EXIT"));
        let to = 2 * editor.cubin().target().word_size() as u64;
        let error = editor.move_instruction("k", 0, to).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn nothing_moves_across_the_target_of_a_jump_table() {
    let mut editor = editor("table.sm_30-m64.cubin");
    // Without the branch that ends the second case, only the table says that the third starts at 0x70.
    replace(&mut editor, "indexed", 0x68, "NOP").unwrap();
    let error = editor.move_instruction("indexed", 0x70, 0x68).unwrap_err();
    assert!(error.message().contains("arrives at 0x70"), "{error}");
}
