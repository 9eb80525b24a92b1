//! What each directive puts into a cubin, and what it refuses.

use asfermi::{Cubin, Options, Source};

use crate::elf::{EXIT_INSTR_OFFSETS, Elf, words};
use crate::{assemble, assembly, assert_says};

fn kernel(body: &str) -> String {
    format!("!Kernel k\n{body}\nEXIT\n!EndKernel\n")
}

/// The offset and size of each parameter, from its attribute.
fn parameters(body: &str) -> Vec<(u64, u64)> {
    let all = Elf::new(&assemble(&kernel(body))).attributes(".nv.info.k").into_iter().rev();
    all.filter(|(code, _)| *code == 0x17).map(|(_, words)| (words[1] >> 16, words[2] >> 18)).collect()
}

#[test]
fn parameters_are_packed_unless_aligned() {
    assert_eq!(parameters("!Param 4 2;\n!Param 0x8"), [(0, 4), (4, 4), (8, 8)]);
    assert_eq!(parameters("!Param 4\n!Param 8"), [(0, 4), (4, 8)]);
    assert_eq!(parameters("!Param E 4 8 1\n!Param E 2"), [(0, 4), (8, 8), (16, 1), (18, 2)]);
    assert_eq!(parameters("!Param 1\n!Param 48 align=16"), [(0, 1), (16, 48)]);
    assert_says(&kernel("!Param 4\n!Param 8"), false, "packed at offset 4");
    assert!(assembly(&kernel("!Param 4\n!Param 8 align=1\n!Param 12")).diagnostics().is_empty());
}

#[test]
fn counts_are_lower_bounds() {
    let counts = |body| {
        let elf = Elf::new(&assemble(&kernel(body)));
        (elf.section(".text.k").info >> 24, elf.section(".text.k").flags >> 20)
    };
    assert_eq!(counts("!RegCount 20\n!BarCount 3\nMOV R5, R1"), (20, 3));
    assert_eq!(counts("!RegCount 2\n!BarCount 1\nLD.128 R8, [R0]\nBAR.RED.POPC RZ, 0x4"), (12, 5));
    assert_says(&kernel("!BarCount 17"), false, "only 16 barriers");
}

#[test]
fn memory_sizes_reach_the_cubin() {
    let bytes = assemble(&kernel("!Shared 0x80\n!Local 16\n!MinStack 32\n!MinFrame 8"));
    let elf = Elf::new(&bytes);
    assert_eq!([elf.section(".nv.shared.k").size, elf.section(".nv.local.k").size], [128, 16]);
    assert_eq!([elf.count("k", 0x12), elf.count("k", 0x11)], [Some(32), Some(8)]);
    let cubin = Cubin::parse(&bytes).unwrap();
    let read = cubin.kernel("k").unwrap();
    assert_eq!((read.shared, read.local, read.stack, read.frame), (128, 16, 32, 8));
}

#[test]
fn constants_hold_their_values_and_names() {
    let source = "!Constant2 0x50
        !Constant int 0x0\n1, -2,\n0xffffffff\n!EndConstant
        !Constant float 0xc scale\n1.5\n!EndConstant
        !Constant long 0x10\n-5\n!EndConstant
        !Constant double 0x18\n-0.1\n!EndConstant
        !Constant mixed 0x20 named\n0x1001, F-1.25, FH1.5, H10101010101010\n!EndConstant
        !Constant int 0x30 empty\n!EndConstant\n";
    let elf = Elf::new(&assemble(&(source.to_owned() + &kernel("MOV R0, c[0x2][!named+4]"))));
    let mixed = [0x1001, (-1.25_f32).to_bits(), (1.5_f64.to_bits() >> 32) as u32, (10101010101010_u64 >> 32) as u32];
    let expected = [
        [1, -2, -1].map(i32::to_le_bytes).concat(),
        1.5_f32.to_le_bytes().into(),
        (-5_i64).to_le_bytes().into(),
        (-0.1_f64).to_le_bytes().into(),
        mixed.map(u32::to_le_bytes).concat(),
        vec![0; 0x20],
    ];
    assert_eq!(elf.section(".nv.constant2").data, expected.concat());
    let place = |name| (elf.symbol(name).value, elf.symbol(name).size);
    assert_eq!(
        ["unnamedConst2_0", "scale", "unnamedConst2_2", "empty"].map(place),
        [(0, 12), (12, 4), (16, 8), (0x30, 0x20)]
    );
    assert_eq!(
        elf.section(".text.k").data,
        Elf::new(&assemble(&kernel("MOV R0, c[0x2][0x24]"))).section(".text.k").data
    );
}

#[test]
fn sm_30_constants_go_where_the_code_reads_them() {
    let source = |bank| format!("!Arch sm_30\n!Constant2 4\n{}", kernel(&format!("MOV R0, c[{bank}][0x0]")));
    assert!(Elf::new(&assemble(&source("0x3"))).find(".nv.constant3").is_some());
    assert!(Elf::new(&assemble(&source("0x2"))).find(".nv.constant2").is_some());
    assert_says(&source("0x2"), false, "bank 3");
}

#[test]
fn a_table_of_labels_holds_their_offsets() {
    let body =
        "!Constant int 0 table\n`(second), `(second-!first)\n!EndConstant\nNOP\n!Label first\nNOP\nNOP\n!Label second";
    let elf = Elf::new(&assemble(&format!("!Constant2 8\n{}", kernel(body))));
    assert_eq!(words(&elf.section(".nv.constant2").data), [24, 16]);
}

#[test]
fn a_kernel_gets_what_its_callees_need() {
    let functions = "!Function inner\n!MinFrame 16\nMOV R30, R0\nBAR.RED.POPC RZ, 0x2\nRET\n!EndFunction
                     !Function outer\n!MinFrame 8\nJCAL !inner\nRET\n!EndFunction\n";
    let elf = Elf::new(&assemble(&(kernel("!MinFrame 4\nJCAL !outer") + functions)));
    assert_eq!((elf.section(".text.k").info >> 24, elf.section(".text.k").flags >> 20), (31, 3));
    assert_eq!(elf.count("k", 0x12), Some(28));
    assert_eq!((elf.symbol("k").other, elf.symbol("inner").other), (0x10, 0));

    let recursive = kernel("JCAL !again") + "!Function again\n!MinFrame 8\n@P0 RET\nJCAL !again\nRET\n!EndFunction";
    assert_eq!(Elf::new(&assemble(&recursive)).count("k", 0x12), Some(0xffff_ffff));
}

#[test]
fn attributes_follow_from_modern_code() {
    let body = "!Attribute MAX_THREADS 256 1 1\nS2R R7, SR_CTAID.Z\n@P0 EXIT\nNOP; !Mark INT_WARP_WIDE_INSTR_OFFSETS";
    let elf = Elf::new(&assemble(&format!("!Arch sm_89\n{}", kernel(body))));
    let attribute = |code| elf.attribute(".nv.info.k", code);
    assert_eq!(attribute(EXIT_INSTR_OFFSETS), Some(vec![0x10, 0x30]));
    assert_eq!([0x05, 0x04, 0x31].map(attribute), [Some(vec![256, 1, 1]), Some(vec![0]), Some(vec![0x20])]);
    assert_eq!(elf.count("k", 0x2f), Some(10));
}

#[test]
fn attributes_follow_from_sm_30_code() {
    let elf = Elf::new(&assemble(&format!("!Arch sm_30\n{}", kernel("NOP\nS2R R0, SR_CTAID.Z"))));
    let attributes = [0x1d, EXIT_INSTR_OFFSETS, 0x04].map(|code| elf.attribute(".nv.info.k", code));
    assert_eq!(attributes, [Some(vec![8]), Some(vec![0x10]), Some(vec![0])]);
}

#[test]
fn a_line_table_names_the_source() {
    let mut options = Options::default();
    options.debug_lines = true;
    let elf = Elf::new(asfermi::assemble(&Source::new("lines.s", kernel("NOP")), &options).bytes().unwrap());
    assert!(elf.section(".debug_line").data.windows(8).any(|name| name == b"lines.s\0"));
    assert_eq!(elf.relocations(".debug_line")[0].symbol, "k");
}

#[test]
fn mistakes_get_one_error_that_names_the_cause() {
    let in_kernel = [
        ("!RegCount 64", "from 0 to 63"),
        ("!BarCount 128", "from 0 to 127"),
        ("!Param 0", "from 1 to"),
        ("!Param 4 2000", "the limit for sm_20 is 4096"),
        ("!Shared 50000", "at most 49152 bytes"),
        ("!Attribute MAX_THREAD 1", "did you mean `MAX_THREADS`"),
        ("!Attribute MAX_THREADS auto", "does not follow from the code"),
        ("!Attribute MAXREG_COUNT 1 2", "one number"),
        ("!Here start", "must follow an instruction"),
        ("NOP; !Mark MAX_THREADS", "not a list of instructions"),
        ("NOP; !With smooth", "names a `!Texture`"),
        ("!Global total 4\nMOV32I R0, !totl", "did you mean `total`"),
        ("!Global total 4\nMOV R0, c[0x2][!total]", "bank 0xe"),
        ("!Global total 4\nIADD R0, R0, !total", "no relocation"),
        ("!Machine 64\n!Global total 4\nMOV32I R0, !total", "32@lo(total)"),
        ("!Extern function malloc\nCAL !malloc", "JCAL"),
        ("!Extern global theirs", "!Relocatable"),
        ("!Global k 4", "`k` is defined twice"),
        ("!Surface canvas\nTEX R0, R0, !canvas, 0x0, 1D", "is a surface"),
    ];
    in_kernel.iter().for_each(|(body, words)| assert_says(&kernel(body), true, words));
    let before_kernel = [
        ("!Param 4", "between `!Kernel` and `!EndKernel`"),
        ("!EndConstant", "no `!Constant` before it"),
        ("!Constant2 65537", "from 0 to 65536"),
        ("!Constant2 4\n!Constant2 4", "only one"),
        ("!Constant int 0\n1\n!EndConstant", "!Constant2 SIZE"),
        ("!Constant2 4\n!Constant int 8\n1\n!EndConstant", "from 0 to 4"),
        ("!Constant2 4\n!Constant int 0\n1, 2, 3\n!EndConstant", "past the end"),
        ("!Constant2 4\n!Constant int 0\n1.5\n!EndConstant", "found `1.5`"),
        ("!Constant2 8\n!Constant int 0\n1 2\n!EndConstant", "comma"),
        ("!Constant2 4\n!Constant float 0\n1e50\n!EndConstant", "too large"),
        ("!Constant2 4\n!Constant mixed 0\n5+3\n!EndConstant", "not a 32-bit immediate"),
        ("!Constant2 4\n!Constant int 0\n1", "no `!EndConstant`"),
        ("!Function f\n!Param 4\nRET\n!EndFunction", "not to a function"),
        ("!Word 1", "after `!Cubin`"),
    ];
    before_kernel.iter().for_each(|(text, words)| assert_says(&format!("{text}\n{}", kernel("")), true, words));
}
