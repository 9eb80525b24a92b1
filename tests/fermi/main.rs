//! The instructions of sm_20, sm_21 and sm_30, as a user of the library meets them.

mod compatibility;
#[cfg(feature = "cli")]
mod explain;
mod messages;
mod spellings;
mod words;

use asfermi::{Assembly, Diagnostic, Options, Output, Source, Syntax, Target, assemble};

fn code(target: Target, syntax: Option<Syntax>, text: &str) -> Assembly {
    let mut options = Options::default();
    (options.output, options.target, options.syntax) = (Output::Code, target, syntax);
    assemble(&Source::new("test.s", text), &options)
}

/// The word of one instruction, which must draw no message.
#[track_caller]
fn word(target: Target, syntax: Option<Syntax>, text: &str) -> u64 {
    let assembly = code(target, syntax, text);
    assert_eq!(assembly.diagnostics(), [], "{text}");
    assembly.bytes().unwrap().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The only message about an instruction.
#[track_caller]
fn message(target: Target, text: &str) -> Diagnostic {
    match code(target, None, text).diagnostics() {
        [only] => only.clone(),
        all => panic!("`{text}` gives {all:?}"),
    }
}
