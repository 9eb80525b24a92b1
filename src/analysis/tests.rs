//! Liveness and dependences on small kernels, and the solver against a plain fixed-point iteration.

use super::dependence::Dependence;
use super::{Direction, Function, Liveness, Loops, dependence};
use crate::isa::{File, Register, Space};
use crate::{Options, Source, Target, assemble};

fn function(target: Target, kind: &str, body: &str) -> Function {
    let options = Options { target, unchecked: true, ..Options::default() };
    let assembly = assemble(&Source::new("k.s", format!("!{kind} k\n{body}\n!End{kind}\n")), &options);
    assert!(assembly.bytes().is_some(), "{:?}", assembly.diagnostics());
    Function::of_unit(target, &assembly.units()[0])
}

fn general(number: u8) -> Register {
    Register { file: File::General, number }
}

/// Which of R0 to R7 are live before each of the first instructions, as digits.
fn live(kind: &str, body: &str) -> Vec<String> {
    let function = function(Target::Sm90, kind, body);
    let liveness = Liveness::of(&function).before_each();
    let digits = |index: usize| {
        let live = liveness[index];
        (0..8).filter(|&number| live.contains(general(number))).map(|number| number.to_string()).collect()
    };
    (0..body.lines().filter(|line| !line.starts_with('!')).count()).map(digits).collect()
}

#[test]
fn a_value_lives_round_a_loop_and_past_a_guarded_write() {
    let body = "MOV R1, RZ\n!Label top\nIADD3 R2, R1, R0, RZ\n@P0 MOV R1, R2\n@P1 BRA !top\nSTS.64 [R3], R4\nEXIT";
    assert_eq!(live("Kernel", body), ["0345", "01345", "012345", "01345", "345", ""]);
}

#[test]
fn a_call_is_followed_and_other_code_may_read_anything() {
    let body =
        "MOV R1, RZ\nCALL.REL.NOINC !routine\nSTS [R2], R3\nEXIT\n!Label routine\nMOV R2, R1\nRET.REL.NODEC R6 0x0";
    assert_eq!(live("Kernel", body), ["367", "1367", "23", "", "1367", "2367"]);
    assert_eq!(live("Function", "MOV R1, RZ\nRET.ABS.NODEC R20 0x0"), ["0234567", "01234567"]);
}

#[test]
fn only_a_write_that_every_path_ends_with_is_the_sole_writer() {
    let body = "MOV R1, RZ\nMOV R2, RZ\n@P0 BRA !join\n@P1 MOV R2, R1\nNOP\n!Label join\nEXIT";
    let function = function(Target::Sm90, "Kernel", body);
    let writers = [(4, 1), (4, 2), (5, 1)].map(|(index, number)| function.sole_writer(index, general(number)));
    assert_eq!(writers, [Some(0), None, None]);
}

#[test]
fn dependences_cover_registers_memory_and_fences() {
    let predicate = Register { file: File::Predicate, number: 0 };
    let cases = [
        (Target::Sm90, "MOV R1, R0", "MOV R2, R0", None),
        (Target::Sm90, "LDS.128 R4, [R0]", "MOV R7, RZ", Some(Dependence::Register(general(7)))),
        (Target::Sm20, "R2P PR, RZ, 0x1", "@P0 MOV R1, RZ", Some(Dependence::Register(predicate))),
        (Target::Sm20, "IADD RZ.CC, RZ, 1", "IADD.X R1, RZ, RZ", Some(Dependence::Register(Register::FLAGS))),
        (Target::Sm90, "LDS R1, [R0]", "LDS R2, [R0+0x4]", None),
        (Target::Sm90, "LDS R1, [R0]", "LDS R2, [R0]", Some(Dependence::RepeatedLoad)),
        (Target::Sm90, "LDS R1, [R0]", "NOP", Some(Dependence::Acquire)),
        (Target::Sm90, "NOP", "LDS R1, [R0]", None),
        (Target::Sm90, "STS [R0], R1", "LDS R2, [R0+0x4]", Some(Dependence::Memory(Space::SHARED))),
        (Target::Sm90, "STS [R0], R1", "LDL R2, [R0]", None),
        (Target::Sm90, "STL [R0], R1", "LD.E R2, [R4]", Some(Dependence::Memory(Space::LOCAL))),
        (Target::Sm90, "BAR.SYNC.DEFER_BLOCKING 0x0", "LDS R2, [R0]", Some(Dependence::Fence)),
        (Target::Sm90, "BAR.SYNC.DEFER_BLOCKING 0x0", "FADD R2, R0, R1", None),
        (Target::Sm86, "LDGSTS.E [R0], [R2.64]", "LDGDEPBAR", Some(Dependence::Fence)),
        (Target::Sm90a, "MOV R24, RZ", "WARPGROUP.ARRIVE", Some(Dependence::Fence)),
        (Target::Sm90, "CS2R R0, SR_CLOCKLO", "CS2R R2, SR_CLOCKLO", Some(Dependence::HiddenState)),
        (Target::Sm90, "MOV R1, RZ", "WARPSYNC.ALL", Some(Dependence::Flow)),
    ];
    for (target, first, second, expected) in cases {
        let function = function(target, "Kernel", &format!("{first}\n{second}\nEXIT"));
        assert_eq!(dependence(&function, 0, 1), expected, "{first}; {second}");
    }
}

/// The problem is which blocks lie on some path to a block, or on some path from it.
#[test]
fn the_solver_agrees_with_plain_iteration_on_random_graphs() {
    const BRANCHES: usize = 20;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let branch = |label| {
            let kind = ["@P0 BRA", "@P0 BRA", "BRA", "CALL.REL.NOINC"][random.usize(..4)];
            match random.u8(..8) {
                0 => format!("!Label l{label}\nRET.REL.NODEC R20 0x0\n"),
                _ => format!("!Label l{label}\n{kind} !l{}\n", random.usize(..BRANCHES)),
            }
        };
        let cfg = function(Target::Sm90, "Kernel", &(0..BRANCHES).map(branch).collect::<String>()).cfg;
        let count = cfg.blocks.len();
        let edges = || (0..count).flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to)));
        for direction in [Direction::Forward, Direction::Backward] {
            let mut expected = vec![0_u64; count];
            for (from, to) in (0..count).flat_map(|_| edges()) {
                let (from, to) = if direction == Direction::Forward { (from, to) } else { (to, from) };
                expected[to] |= expected[from] | 1 << from;
            }
            let step = |block: usize, state: &mut u64, found: &mut Vec<u64>| {
                found.push(*state);
                *state |= 1 << block;
            };
            let merge = |ours: &mut u64, theirs: &u64| std::mem::replace(ours, *ours | theirs) != *ours;
            assert_eq!(cfg.solve_and_collect(direction, step, merge).collect::<Vec<_>>(), expected);
        }
    }
}

/// Each loop's depth, and the first instruction of each of its blocks with the header's first.
fn loops(body: &str) -> Vec<(usize, Vec<usize>)> {
    let cfg = function(Target::Sm90, "Kernel", body).cfg;
    let loops = Loops::of(&cfg);
    let starts = |index: usize| {
        let header = loops.all[index].header;
        let others = loops.blocks(index).into_iter().filter(|&block| block != header);
        [header].into_iter().chain(others).map(|block| cfg.blocks[block].nodes.start).collect()
    };
    (0..loops.all.len()).map(|index| (loops.all[index].depth, starts(index))).collect()
}

#[test]
fn loops_nest_and_neither_calls_nor_the_closing_branch_make_one() {
    let nested =
        "NOP\n!Label a\nNOP\n!Label b\n@P0 BRA !b\n@P1 BRA !a\n!Label c\n@P2 BRA !c\nEXIT\n!Label end\nBRA !end";
    assert_eq!(loops(nested), [(1, vec![1, 2, 3]), (2, vec![2]), (1, vec![4])]);
    let calls = "CALL.REL.NOINC !f\nCALL.REL.NOINC !f\nEXIT\n!Label f\nRET.REL.NODEC R20 0x0";
    assert_eq!(loops(calls), []);
    let call_as_exit = "!Label a\nNOP\n@P0 CALL.REL.NOINC !out\nBRA !a\n!Label out\nEXIT";
    assert_eq!(loops(call_as_exit), [(1, vec![0, 2])]);
    let irreducible = "@P0 BRA !b\n!Label a\nNOP\n!Label b\n@P1 BRA !a\nEXIT";
    assert_eq!(loops(irreducible), [(1, vec![1, 2])]);
}

#[test]
fn the_blocks_in_loops_are_those_on_cycles_in_random_graphs() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let branch = |label: usize| format!("!Label l{label}\nNOP\n@P0 BRA !l{}\n", random.usize(label.max(3) - 3..16));
        let cfg = function(Target::Sm90, "Kernel", &((0..16_usize).map(branch).collect::<String>() + "EXIT")).cfg;
        let loops = Loops::of(&cfg);
        let mut expected: Vec<_> = cfg.blocks_in_loops().map(|block| cfg.block_of(block.nodes.start)).collect();
        expected.retain(|&block| cfg.reachable()[block]);
        expected.sort_unstable();
        let found: Vec<_> = (0..cfg.blocks.len()).filter(|&block| loops.innermost(block).is_some()).collect();
        assert_eq!(found, expected);
        for (index, found) in loops.all.iter().enumerate() {
            assert!(found.latches.iter().all(|&latch| loops.contains(index, latch)));
        }
    }
}
