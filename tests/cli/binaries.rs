//! `info`, choosing among the cubins in a library, and the flags that patch.

use serde_json::{Value, json};

use crate::Folder;

fn with_library() -> Folder {
    let folder = Folder::new();
    folder.write("kernels.so", include_bytes!("../binaries/fixtures/kernels.so"));
    folder
}

fn with_cubin() -> Folder {
    let folder = Folder::new();
    folder.run("k.s -o k.cubin").bytes();
    folder
}

#[test]
fn info_lists_what_the_source_declared() {
    let folder = Folder::new();
    let body = "!Param 8\n!Param 4\n!Shared 256\n!Local 16\n!BarCount 2\nMOV R9, R1\nEXIT";
    folder.feed("- -o k.cubin", format!("!Kernel \"a\\x1bb\"\n{body}\n!EndKernel")).bytes();
    let expected = "k.cubin: sm_20, 32-bit, ABI 7, 1 kernel
  code  registers  barriers  shared  local  stack    parameters  name
    16         10         2     256     16      0  2 (12 bytes)  a\\u{1b}b
";
    assert_eq!(folder.run("info k.cubin").text(), expected);
    let summary: Value = serde_json::from_str(&folder.run("info k.cubin --json").text()).unwrap();
    assert_eq!(summary["kernels"][0]["parameters"], json!([{ "offset": 0, "size": 8 }, { "offset": 8, "size": 4 }]));
    folder.run("info k.cubin --arch sm_90").fails(1, "is for sm_20");
    folder.run("info k.s").fails(1, "not a cubin");
}

#[test]
fn flags_choose_among_the_cubins_of_a_library() {
    let folder = with_library();
    for (flags, indexes) in [
        ("", &[1, 2, 3][..]),
        ("--arch sm_80", &[1, 3]),
        ("--arch sm_90", &[2]),
        ("--kernel square", &[1, 2]),
        ("--kernel square --arch sm_80", &[1]),
        ("--index 3", &[3]),
    ] {
        let text = folder.run(&format!("info kernels.so --json {flags}")).text();
        let listed: Vec<_> =
            text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["index"].clone()).collect();
        assert_eq!(json!(listed), json!(indexes), "{flags}");
    }
    folder.run("info kernels.so --arch sm_75").fails(1, "it has sm_80, sm_90a");
    folder.run("info kernels.so --kernel sqare").fails(1, "did you mean `square`?");
    folder.run("info kernels.so --index 4").fails(1, "only 1 to 3");
}

#[test]
fn dis_takes_one_cubin_out_of_a_library() {
    let folder = with_library();
    folder.run("dis kernels.so --arch sm_80").fails(1, "they are 1 (sm_80), 3 (sm_80)");
    let text = folder.run("dis kernels.so --index 3").bytes();
    assert!(folder.feed("- -o -", text).bytes() == include_bytes!("../binaries/fixtures/count.sm_80.cubin"));
    folder.run("-I NOP -r kernels.so square 0").fails(1, "only a cubin of its own");
}

#[test]
fn a_patch_goes_in_place_unless_there_is_an_output() {
    let folder = with_cubin();
    let old = folder.read("k.cubin");
    folder.run("-I NOP --insert k.cubin copy 8 -o longer.cubin").bytes();
    assert!(folder.read("k.cubin") == old);
    assert!(folder.run("dis longer.cubin").text().contains("MOV R0, R1\n    NOP"));
    folder.run("-I NOP -r k.cubin .text.copy 0x0 -sm_21").bytes();
    assert!(!folder.run("dis k.cubin").text().contains("MOV R0, R1"));
}

#[test]
fn a_patch_that_fails_leaves_the_cubin() {
    let folder = with_cubin();
    let old = folder.read("k.cubin");
    folder.run("-I NOP;NOP;NOP -r k.cubin copy 0").fails(1, "past the end");
    folder.run("-I NOP -r k.cubin copy 0 --arch sm_30").fails(1, "is for sm_20, not for sm_30");
    folder.run("-I NOP --insert k.cubin cpy 0").fails(1, "did you mean `copy`?");
    assert!(folder.read("k.cubin") == old);
}
