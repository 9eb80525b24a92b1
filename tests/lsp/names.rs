//! Definition, references, rename and symbols.

use serde_json::{Value, json};

use crate::editor::{Editor, MAIN, list, text};

const TWO_KERNELS: &str = "!Kernel first
!Label loop
BRA !loop // loop
BAD
@P0 BRA ‸!loop
!EndKernel
!Kernel second
!Label loop
BRA !loop
!EndKernel
";

#[test]
fn a_label_belongs_to_its_kernel() {
    let mut editor = Editor::with(TWO_KERNELS);
    assert_eq!(editor.find("definition"), ["main.s:2:loop"]);
    assert_eq!(editor.find("references"), ["main.s:2:loop", "main.s:3:loop", "main.s:5:loop"]);
    assert_eq!(list(&editor.at_cursor("documentHighlight")).len(), 3);
    let mut without = editor.cursor.clone();
    without["context"] = json!({ "includeDeclaration": false });
    assert_eq!(list(&editor.ask("textDocument/references", without)).len(), 2);

    let range = editor.at_cursor("prepareRename");
    assert_eq!(editor.quote(MAIN, &range), "5:loop");
    editor.rename("!again").unwrap();
    let expected = TWO_KERNELS.replace('‸', "").replacen("!loop", "!again", 2).replacen("l loop", "l again", 1);
    assert_eq!(editor.text(MAIN), expected);
}

#[test]
fn a_rename_reaches_every_kind_of_use() {
    for source in [
        "!Define ‸old 4\nMOV R{old+1}, old\n!If old > 8\nMOV R0, old\n!EndIf\n!Macro UNUSED\nMOV R0, {old}\n!EndMacro",
        "!Macro old‸ a\nMOV a, RZ\n!EndMacro\nold R1; @P0 old R2",
        "!Macro M old\nMOV old‸, R{1}\nIADD old, old, 1\n!EndMacro\nM R1",
        "!BeginUnroll 2 old 0 1\nMOV R{old}, {‸old*4}\n!EndUnroll",
        "!Macro JUMP to\nBRA to\n!EndMacro\n!Label old\nJUMP !o‸ld\nBRA R0, R1, !old",
        "!Kernel k\n!Reg u32 old\nMOV ‸old, RZ\nBAD old\n!SetInstructionParser Expression\nold = old + 1\nEXIT\n!EndKernel",
        "!Kernel k\n!Param u32 old\nMOV R0, old‸\nEXIT\n!EndKernel",
        "!Define STEP IADD old, old, 1\n!Kernel k\n!Reg u32 ‸old\nMOV old, RZ\nSTEP\nEXIT\n!EndKernel",
        "!Kernel ‸old\nEXIT\n!EndKernel",
    ] {
        let mut editor = Editor::with(source);
        assert_eq!(editor.rename("fresh"), Ok(()), "{source}");
        assert_eq!(editor.text(MAIN), source.replace('‸', "").replace("old", "fresh"));
    }
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    for (source, wanted, cause) in [
        ("!Label ‸a\nNOP\n!Label b\nBRA !a", "b", "defined twice"),
        ("!Label ‸a", "two words", "not a name"),
        ("!Label ‸a", "", "not a name"),
        ("!Define N 1\n!Macro M ‸a\nMOV R{a}, {N}\n!EndMacro\nM 5", "N", "change the code"),
        ("!BeginUnroll 2 I 0 1\n!Label ca‸se{I}\nNOP\n!EndUnroll", "b", "computed"),
        ("MO‸V R0, R1", "b", "no name"),
    ] {
        let refusal = Editor::with(source).rename(wanted).unwrap_err();
        assert!(refusal.contains(cause), "{source}: {refusal}");
    }
}

#[test]
fn names_cross_includes_and_reach_closed_files() {
    let mut editor = Editor::new();
    editor.save("lib/macros.inc", "!Macro CLEAR r\nMOV r, RZ\n!EndMacro");
    editor.save("closed.s", "!Include \"lib/macros.inc\"\nCLEAR R2");
    editor.save("stranger.s", "!Macro CLEAR r\n!EndMacro\nCLEAR R2");
    editor.open(MAIN, "!Include \"lib/ma‸cros.inc\"\nCLEAR R1");
    assert_eq!(editor.find("definition"), ["lib/macros.inc:1:"]);
    editor.open("lib/macros.inc", "// unsaved\n!Macro CLEAR r\nMOV r, RZ\n!EndMacro");
    editor.open(MAIN, "!Include \"lib/macros.inc\"\nCLE‸AR R1");
    assert_eq!(editor.find("definition"), ["lib/macros.inc:2:CLEAR"]);
    assert_eq!(editor.find("references"), ["closed.s:2:CLEAR", "lib/macros.inc:2:CLEAR", "main.s:2:CLEAR"]);
    editor.rename("ZERO").unwrap();
    let renamed = [MAIN, "closed.s", "lib/macros.inc", "stranger.s"].map(|name| editor.text(name).contains("ZERO"));
    assert_eq!(renamed, [true, true, true, false]);
}

fn tree(symbols: &Value) -> String {
    let symbol = |symbol: &Value| match tree(&symbol["children"]) {
        children if children.is_empty() => text(&symbol["name"]).into(),
        children => format!("{}({children})", text(&symbol["name"])),
    };
    list(symbols).iter().map(symbol).collect::<Vec<String>>().join(" ")
}

#[test]
fn symbols_nest_even_where_a_kernel_is_not_closed() {
    let source =
        "!Define N 1\n!Kernel open\n!Label a\nNOP\n!Kernel shut\n!Reg f32 x\n!Label b\nEXIT\n!EndKernel\n!Define M 2";
    let mut editor = Editor::with(source);
    let symbols = editor.about(MAIN, "documentSymbol");
    assert_eq!(tree(&symbols), "N open(a) shut(x b) M");
    assert_eq!(editor.quote(MAIN, &symbols[2]["range"]), "5:!Kernel shut\n!Reg f32 x\n!Label b\nEXIT\n!EndKernel");
    assert_eq!(tree(&editor.ask("workspace/symbol", json!({ "query": "HU" }))), "shut");

    let mut plain = Editor::start(json!({}), Value::Null);
    plain.open(MAIN, source);
    let symbols = plain.about(MAIN, "documentSymbol");
    assert_eq!((tree(&symbols), &symbols[2]["containerName"]), ("N open a shut x b M".into(), &json!("open")));
}

#[test]
fn every_variable_of_an_example_can_be_renamed() {
    const EXAMPLE: &str = include_str!("../../examples/reduce.s");
    let mut editor = Editor::with(EXAMPLE);
    assert_eq!(editor.marked(MAIN), [""; 0]);
    let symbols = editor.ask("workspace/symbol", json!({ "query": "" }));
    let variables: Vec<_> = list(&symbols).iter().filter(|symbol| symbol["kind"] == 13).collect();
    assert!(variables.len() > 3);
    for symbol in variables {
        editor.open(MAIN, EXAMPLE);
        editor.cursor =
            json!({ "textDocument": { "uri": editor.uri(MAIN) }, "position": symbol["location"]["range"]["start"] });
        assert_eq!(editor.rename("renamed"), Ok(()));
        assert_eq!(editor.text(MAIN).replace("renamed", text(&symbol["name"])), EXAMPLE);
        assert_eq!(editor.marked(MAIN), [""; 0]);
    }
}
