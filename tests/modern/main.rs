//! The instruction sets of `sm_75` and later, against words that NVIDIA's tools wrote and read.

mod compiled;
mod hidden;
mod refusals;

use asfermi::{Instruction, Syntax, Target};

/// An instruction's text at an address, without its control prefix.
fn text(instruction: Instruction, address: u64) -> String {
    let text = instruction.text(address, Syntax::Cuda5);
    text.split_once("] ").expect("a control prefix").1.to_owned()
}

fn parse(target: Target, text: &str) -> Instruction {
    Instruction::parse(target, text, 0).unwrap_or_else(|problem| panic!("{target} `{text}`: {problem}"))
}

fn refusal(target: Target, text: &str) -> String {
    Instruction::parse(target, text, 0).expect_err(text).to_string()
}
