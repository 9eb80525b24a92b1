//! A pseudo-instruction from outside the assembler: `TIMES d, a, N` multiplies by a constant in the cheapest way.
//!
//! Run it with `cargo run --example custom_pseudo_instruction`.

use asfermi::{Assembler, Diagnostic, Options, Output, Source, Text, assemble};

fn times(assembler: &mut Assembler, name: Text<'_>, operands: &[Text<'_>]) -> Result<(), Diagnostic> {
    let ("TIMES", &[result, source, factor]) = (name.as_str(), operands) else {
        return Err(name.error("expected `TIMES result, source, factor`"));
    };
    let value =
        u32::try_from(assembler.evaluate(factor)?).map_err(|_| factor.error("a factor is from 0 to 2^32 - 1"))?;
    let instruction = match value {
        0 => format!("MOV {result}, RZ"),
        _ if value.is_power_of_two() => format!("SHL {result}, {source}, {}", value.ilog2()),
        _ if (value - 1).is_power_of_two() => format!("ISCADD {result}, {source}, {source}, {}", value.ilog2()),
        _ => format!("IMUL32I {result}, {source}, {value}"),
    };
    assembler.emit(name, &instruction)
}

const SOURCE: &str = "
TIMES R0, R1, 16
TIMES R0, R1, 32 + 1
@P0 TIMES R0, R1, 1000
";

fn main() {
    let mut options = Options::default();
    (options.output, options.expand) = (Output::Code, true);
    options.extensions.add_pseudo_instruction("TIMES", times);
    let assembly = assemble(&Source::new("times.s", SOURCE), &options);
    assembly.diagnostics().iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    print!("{}", assembly.expanded().expect("the source assembles"));
}
