//! Parsers, directives and pseudo-instructions from outside the crate.

use asfermi::{
    Assembler, DefaultParser, Diagnostic, DirectiveParser, InstructionParser, LineParser, MasterParser, Text,
};

use super::*;

/// Reads its lines up to `again` twice.
struct Twice;

impl MasterParser for Twice {
    fn parse(&self, assembler: &mut Assembler) {
        let mut start = Some(assembler.position());
        while let Some(line) = assembler.next_line() {
            if *line.text() != *"again" {
                assembler.parse_line(&line);
            } else if let Some(start) = start.take() {
                assembler.define("TURN", "2");
                assembler.seek(start).unwrap();
            }
        }
    }
}

/// Cuts lines at `|`, drops the word `please`, and counts the directives that it sees.
struct Polite;

impl LineParser for Polite {
    fn parse(&self, assembler: &mut Assembler, line: Text<'_>) -> Result<(), Diagnostic> {
        line.split('|').try_for_each(|piece| LineParser::parse(&DefaultParser, assembler, line.part(piece.trim())))
    }
}

impl InstructionParser for Polite {
    fn parse(&self, assembler: &mut Assembler, statement: Text<'_>) -> Result<(), Diagnostic> {
        let rest = statement.strip_prefix("please ").ok_or_else(|| statement.error("say please"))?;
        InstructionParser::parse(&DefaultParser, assembler, statement.part(rest))
    }
}

impl DirectiveParser for Polite {
    fn parse(&self, assembler: &mut Assembler, directive: Text<'_>) -> Result<(), Diagnostic> {
        *assembler.state::<u32>() += 1;
        if *directive != *"!Count" {
            return DirectiveParser::parse(&DefaultParser, assembler, directive);
        }
        let count = *assembler.state::<u32>();
        assembler.emit(directive, &format!("MOV R0, {count}"))
    }
}

fn extended() -> Options {
    let mut options = options();
    let extensions = &mut options.extensions;
    extensions.add_master_parser("Twice", Twice);
    extensions.add_line_parser("Polite", Polite);
    extensions.add_instruction_parser("Polite", Polite);
    extensions.add_directive_parser("Polite", Polite);
    extensions.add_directive("Nops", |assembler, arguments| {
        (0..arguments.number("a count", 0..=9_u8)?).try_for_each(|_| assembler.emit(arguments.directive(), "NOP"))
    });
    extensions.add_pseudo_instruction("CLEAR", |assembler, _, operands| {
        operands.iter().try_for_each(|&operand| assembler.emit(operand, &format!("MOV {operand}, RZ")))
    });
    options
}

#[test]
fn each_kind_of_parser_can_be_replaced_and_restored() {
    for (text, plain) in [
        (
            "!Define TURN 1\n!SetMasterParser Twice\nMOV R0, TURN\nagain\n!SetMasterParser Default\nEXIT",
            "MOV R0, 1; MOV R0, 2; EXIT",
        ),
        (
            "!SetLineParser Polite\nNOP | EXIT\n!SetLineParser Default\nFADD R0, |R1|, R2",
            "NOP; EXIT; FADD R0, |R1|, R2",
        ),
        ("!SetInstructionParser Polite\nplease NOP\n!SetInstructionParser Default\nEXIT", "NOP; EXIT"),
        ("!SetDirectiveParser Polite\n!Label a\n!Count\n!SetDirectiveParser Default\nBRA !a", "MOV R0, 2; BRA 0x0"),
    ] {
        twins_with(text, plain, &extended());
    }
    reports("!SetInstructionParser Polite\nplease MOV R0, R77", &extended(), Severity::Error, &["test.s:2:16"]);
}

#[test]
fn directives_and_pseudo_instructions_can_be_added() {
    twins_with("!Nops {1+1}\n!Reg f32 x\n@P1 CLEAR x, R5", "NOP; NOP; @P1 MOV R0, RZ; @P1 MOV R5, RZ", &extended());
    reports("!Nops 10", &extended(), Severity::Error, &["from 0 to 9"]);
    reports("CLEAR R0, P0", &extended(), Severity::Error, &["test.s:1:11"]);
}

#[test]
fn an_unknown_parser_lists_the_known_ones() {
    reports(
        "!SetMasterParser Twise",
        &extended(),
        Severity::Error,
        &["Default, Structured, Twice", "did you mean `Twice`"],
    );
}
