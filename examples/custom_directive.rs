//! A directive from outside the assembler: `!Polynomial RESULT X C0 C1 ...` evaluates a polynomial by Horner's rule.
//!
//! Run it with `cargo run --example custom_directive`.

use asfermi::{Arguments, Assembler, Diagnostic, Options, Output, Source, assemble};

fn polynomial(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result<(), Diagnostic> {
    let (result, x) = (arguments.word("a register for the result")?, arguments.word("a register for x")?);
    let mut coefficients = vec![arguments.word("a coefficient")?];
    while !arguments.is_empty() {
        coefficients.push(arguments.word("a coefficient")?);
    }
    for (step, &coefficient) in coefficients.iter().rev().enumerate() {
        if step == 0 {
            assembler.emit(coefficient, &format!("MOV32I {result}, F{coefficient}"))?;
        } else {
            assembler.emit(x, &format!("FMUL {result}, {result}, {x}"))?;
            assembler.emit(coefficient, &format!("FADD32I {result}, {result}, F{coefficient}"))?;
        }
    }
    Ok(())
}

const SOURCE: &str = "
!Reg f32 x, exponential
!Polynomial exponential x 1 1 0.5 0.1666667
";

fn main() {
    let mut options = Options::default();
    (options.output, options.expand) = (Output::Code, true);
    options.extensions.add_directive("Polynomial", polynomial);
    let assembly = assemble(&Source::new("polynomial.s", SOURCE), &options);
    assembly.diagnostics().iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    print!("{}", assembly.expanded().expect("the source assembles"));
}
