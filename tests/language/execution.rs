//! What the two parsers write computes, in the emulator, what the same statements do on the host.

use asfermi::Cubin;
use asfermi::emulator::{self, Argument, Launch};

use super::*;

/// Runs the kernel `name` on some inputs, a result of so many words, and perhaps a number.
fn launch(text: &str, name: &str, launch: &Launch, inputs: &[&[f32]], words: usize, number: Option<i32>) -> Vec<u32> {
    let assembly = run(text, &Options::default());
    assert!(assembly.diagnostics().is_empty(), "{text}\n{}", messages(&assembly));
    let mut buffers: Vec<Vec<u8>> =
        inputs.iter().map(|input| input.iter().flat_map(|x| x.to_le_bytes()).collect()).collect();
    buffers.push(vec![0; 4 * words]);
    let mut arguments: Vec<_> = buffers.iter_mut().map(|buffer| Argument::Buffer(buffer)).collect();
    arguments.extend(number.map(Argument::from));
    let cubin = Cubin::parse(assembly.bytes().unwrap()).unwrap();
    emulator::run(&cubin, name, launch, &mut arguments, &emulator::Options::default())
        .unwrap_or_else(|fault| panic!("{text}\n{fault}"));
    buffers[inputs.len()].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

enum Statement {
    Step(u32),
    /// Each test is of two bits of `x`. The last branch is the `else`.
    If(Vec<(u32, Vec<Statement>)>),
    /// It has as many turns as two bits of `x` say at its start.
    While(u32, Vec<Statement>),
    BreakIf(u32),
}

fn block(random: &mut fastrand::Rng, depth: u32, in_loop: bool) -> Vec<Statement> {
    let statement = |random: &mut fastrand::Rng| match random.u8(..6) {
        0 | 1 if depth < 4 => {
            Statement::If((0..random.u8(1..4)).map(|_| (random.u32(..24), block(random, depth + 1, in_loop))).collect())
        }
        2 if depth < 4 => Statement::While(random.u32(..24), block(random, depth + 1, true)),
        3 if in_loop => Statement::BreakIf(random.u32(..24)),
        _ => Statement::Step(random.u32(..1000)),
    };
    (0..random.u8(1..4)).map(|_| statement(random)).collect()
}

fn write(statements: &[Statement], text: &mut String) {
    for statement in statements {
        match statement {
            Statement::Step(step) => *text += &format!("x *= 1664525; x += {step}\n"),
            Statement::BreakIf(bit) => *text += &format!("t = x & (3 << {bit})\nbreak if t == 0\n"),
            Statement::While(bit, body) => {
                *text += &format!("!Scope\n!Reg u32 n\nn = x >> {bit}; n &= 3\nwhile n != 0\nn -= 1\n");
                write(body, text);
                *text += "end\n!EndScope\n";
            }
            Statement::If(branches) => {
                *text += &format!("t = x >> {}; t &= 3\n", branches[0].0);
                for (index, (_, body)) in branches.iter().enumerate() {
                    *text += ["if t == 0\n", "else if t == 1\n", "else\n"][index];
                    write(body, text);
                }
                *text += "end\n";
            }
        }
    }
}

/// Whether it ran to its end, without a `break`.
fn interpret(statements: &[Statement], x: &mut u32) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::Step(step) => {
            *x = x.wrapping_mul(1664525).wrapping_add(*step);
            true
        }
        Statement::BreakIf(bit) => *x >> bit & 3 != 0,
        Statement::While(bit, body) => {
            (0..*x >> bit & 3).all(|_| interpret(body, x));
            true
        }
        Statement::If(branches) => {
            branches.get((*x >> branches[0].0 & 3).min(2) as usize).is_none_or(|(_, body)| interpret(body, x))
        }
    })
}

/// After each outermost block, a vote shows which threads run together.
#[test]
fn random_nests_of_blocks_compute_and_reconverge() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let statements = block(&mut random, 0, false);
        let mut text = "!SetMasterParser Structured\n!SetInstructionParser Expression\n!Kernel k\n!Param ptr out
                        !Reg u32 x, t, together\nx = SR_TID.X; x *= 2654435761; together = -1\n"
            .to_string();
        for statement in statements.chunks(1) {
            write(statement, &mut text);
            text += "VOTE.ANY t, PT, PT; together &= t\n";
        }
        text += "t = SR_TID.X; t = (t << 3) + out; global[t] = x; global[t + 4] = together; EXIT\n!EndKernel";
        let expected = (0..32_u32).flat_map(|thread| {
            let mut x = thread.wrapping_mul(2654435761);
            interpret(&statements, &mut x);
            [x, u32::MAX]
        });
        let found = launch(&text, "k", &Launch::new([1, 1, 1], [32, 1, 1]), &[], 64, None);
        assert_eq!(found, expected.collect::<Vec<_>>(), "{text}");
    }
}

#[test]
fn the_tutorials_kernels_are_right() {
    const N: usize = 32;
    let kernel = |name: &str| {
        let mut blocks = include_str!("../../docs/tutorial.md").split("```");
        blocks.find(|block| block.contains(&format!("!Kernel {name}\n"))).unwrap().strip_prefix("text").unwrap()
    };
    let [a, b] = [7, 5].map(|modulus| (0..N * N).map(|index| (index % modulus) as f32).collect::<Vec<_>>());
    let sums: Vec<_> = (0..N).map(|index| (a[index] + b[index]).to_bits()).collect();
    assert_eq!(launch(kernel("add"), "add", &Launch::new([1, 1, 1], [32, 1, 1]), &[&a, &b], N, None), sums);
    let element = |index: usize| (0..N).map(|k| a[index / N * N + k] * b[k * N + index % N]).sum::<f32>().to_bits();
    let product: Vec<_> = (0..N * N).map(element).collect();
    for (name, grid, block) in [("naive", [32, 1, 1], [32, 1, 1]), ("tiled", [2, 2, 1], [16, 16, 1])] {
        assert_eq!(launch(kernel(name), name, &Launch::new(grid, block), &[&a, &b], N * N, Some(N as i32)), product);
    }
}
