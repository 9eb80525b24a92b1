//! A master parser from outside the assembler: `for NAME in A, B, C` ... `next` repeats lines for each item of a list.
//!
//! Run it with `cargo run --example custom_parser`.

use asfermi::{Assembler, Diagnostic, MasterParser, Options, Output, Position, Source, Text, assemble};

struct ForEach;

struct Loop {
    name: String,
    /// The items that are still to come.
    items: std::vec::IntoIter<String>,
    body: Position,
    unclosed: Diagnostic,
}

impl MasterParser for ForEach {
    fn parse(&self, assembler: &mut Assembler) {
        let mut loops = Vec::new();
        while let Some(line) = assembler.next_line() {
            let text = line.text();
            let result = if text.starts_with("for ") {
                start(assembler, text).map(|started| loops.push(started))
            } else if *text == *"next" {
                next(assembler, text, &mut loops)
            } else {
                assembler.parse_line(&line);
                Ok(())
            };
            result.unwrap_or_else(|error| assembler.report(error));
        }
        loops.into_iter().for_each(|open| assembler.report(open.unclosed));
    }
}

fn start(assembler: &mut Assembler, line: Text<'_>) -> Result<Loop, Diagnostic> {
    let (name, list) =
        line["for ".len()..].split_once(" in ").ok_or_else(|| line.error("expected `for NAME in A, B`"))?;
    let split = |_: &mut Assembler, list: Text<'_>| Ok(list.split(',').map(|item| item.trim().to_string()).collect());
    let mut items = Vec::into_iter(assembler.expand(line.part(list), split)?);
    assembler.define(name.trim(), &items.next().unwrap_or_default());
    Ok(Loop { name: name.trim().into(), items, body: assembler.position(), unclosed: line.error("this has no `next`") })
}

fn next(assembler: &mut Assembler, line: Text<'_>, loops: &mut Vec<Loop>) -> Result<(), Diagnostic> {
    let mut innermost = loops.pop().ok_or_else(|| line.error("`next` has no `for` before it"))?;
    if let Some(item) = innermost.items.next() {
        assembler.define(&innermost.name, &item);
        assembler.seek(innermost.body)?;
        loops.push(innermost);
    }
    Ok(())
}

const SOURCE: &str = "
!SetMasterParser ForEach
for OPERATION in FADD, FMUL
    for OPERAND in R1, c[0x0][0x20]
        OPERATION R0, R0, OPERAND
    next
next
";

fn main() {
    let mut options = Options::default();
    (options.output, options.expand) = (Output::Code, true);
    options.extensions.add_master_parser("ForEach", ForEach);
    let assembly = assemble(&Source::new("for_each.s", SOURCE), &options);
    assembly.diagnostics().iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    print!("{}", assembly.expanded().expect("the source assembles"));
}
