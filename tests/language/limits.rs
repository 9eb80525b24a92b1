//! Runaway and malformed sources end in a message.

use super::*;

#[test]
fn cycles_and_endless_recursion_are_refused() {
    let given = with_files(&[("a.s", "!Define N 1\n!Include \"b.s\""), ("b.s", "!Include \"a.s\"\n!Include \"a.s\"")]);
    reports("!Include \"a.s\"", &given, Severity::Error, &["includes itself", "b.s:1:10", "test.s:1:10"]);
    refuses("!Macro M\nM\nM\n!EndMacro\nM", "nest more than 200 deep");
    refuses(
        "!SetMasterParser Structured\n!SetInstructionParser Expression\n!Macro M\n@P0 N\n!EndMacro\n!Macro N\nN\n!EndMacro\nM",
        "200 deep",
    );
}

#[test]
fn runaway_expansion_is_refused() {
    refuses("!Unroll 1000000000000\nNOP", "0 to 8000000 turns");
    refuses("!BeginUnroll 1000000\n!BeginUnroll 1000\n!EndUnroll\n!EndUnroll", "more than 8000000 lines");
    refuses(&format!("!Define A x\n{}", "!Define A A A\n".repeat(40)), "grows by more than");
    refuses(&format!("!BeginUnroll 100000\n//{}\n!EndUnroll", "-".repeat(1 << 22)), "256 MiB");
    refuses(&"!Scope\n".repeat(5000), "scopes are open");
}

/// The comment uses up nearly all of the limit, which makes the test quick.
#[test]
fn labels_and_kernels_count_as_expansion() {
    let most = format!("!BeginUnroll 255\n//{}\n!EndUnroll\n", "-".repeat(1 << 20));
    for body in ["!Label a", "BRA 0x0", "!Kernel k\nEXIT\n!EndKernel"] {
        refuses(&format!("{most}!BeginUnroll 10000\n{body}\n!EndUnroll"), "256 MiB");
    }
}

#[test]
fn deep_and_long_formulas_are_refused() {
    refuses(&format!("MOV R0, {{{}1{}}}", "(".repeat(10_000), ")".repeat(10_000)), "nest at most");
    refuses(&format!("MOV R0, {{{}1}}", "-".repeat(10_000)), "nest at most");
    refuses(&format!("MOV R0, {{{}1}}", "1+".repeat(10_000)), "at most 500");
}

/// Shuffles and damages the lines of the examples, which use the whole language.
#[test]
fn damaged_sources_never_panic() {
    let lines: Vec<_> = [
        include_str!("../../examples/sgemm.s"),
        include_str!("../../examples/reduce.s"),
        include_str!("listings/sm_30.txt"),
    ]
    .into_iter()
    .flat_map(str::lines)
    .collect();
    let pieces = [
        "{",
        "}",
        "[",
        "]",
        "(",
        "!",
        "@",
        "\"",
        "=",
        ".",
        ",",
        ";",
        "é",
        "·1",
        "/*",
        "*/",
        "-",
        "0x",
        " ",
        "#",
        "\r",
        "99999999999",
    ];
    let (mut random, mut refused) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..200 {
        let mut text = String::new();
        let start = if random.bool() { 0 } else { random.usize(..lines.len()) };
        for line in lines[start..].iter().take(random.usize(..150)) {
            let mut line = if random.u8(..20) == 0 { lines[random.usize(..lines.len())] } else { line }.to_string();
            let at = random.usize(..=line.len());
            if random.u8(..6) == 0 && line.is_char_boundary(at) {
                line.insert_str(at, pieces[random.usize(..pieces.len())]);
            }
            text += &(line + "\n");
        }
        let mut given = options();
        given.expand = random.bool();
        let assembly = run(&text, &given);
        assert_eq!(
            assembly.bytes().is_none(),
            messages(&assembly).lines().any(|line| line.starts_with("error")),
            "{text}"
        );
        refused += usize::from(assembly.bytes().is_none());
    }
    assert!(refused > 50);
}
