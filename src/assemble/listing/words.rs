//! What a listing's comments add to its text: addresses, scheduling words, control bits and hidden bits.
//!
//! The text decides what an instruction is, since that is what people edit.

use crate::assemble::code::{GROUP, is_schedule};
use crate::assemble::{Assembler, Line, Result};
use crate::diagnostic::Diagnostic;
use crate::isa::{Control, Encoded, Instruction, Style};
use crate::source::{Span, Text};
use crate::target::{Syntax, Target};

/// The comments around an instruction.
#[derive(Clone, Copy)]
pub(in crate::assemble) struct Listed {
    address: u64,
    /// Its bits, and how many bytes they are.
    word: Option<(u128, usize)>,
    /// Whether the word stands before the text, as the first cuobjdump puts it.
    is_early: bool,
}

/// The bit for `.W`, if it is one of Fermi's shifts.
fn wrap_bit(instruction: Instruction) -> Option<u128> {
    match instruction.mnemonic() {
        "SHL" | "SHR" => Some(1 << 9),
        "VSHL" | "VSHR" => Some(1 << 7),
        _ => None,
    }
}

/// The inside of the block comment that a text starts with, and what follows it.
fn comment(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.trim_ascii_start().strip_prefix("/*")?.split_once("*/")?;
    Some((inside.trim_ascii(), rest))
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn address(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = comment(text).filter(|(digits, _)| digits.len() >= 4)?;
    Some((hex(digits).filter(|_| !text.trim_ascii_start().starts_with("/* "))?, rest))
}

fn word(text: &str) -> Option<(u64, usize)> {
    let digits = comment(text)?.0.strip_prefix("0x").filter(|digits| matches!(digits.len(), 8 | 16))?;
    Some((hex(digits)?, digits.len() / 2))
}

impl Listed {
    fn of(line: &Line, target: Target) -> Option<Self> {
        let (before, after, following) = line.surroundings();
        let (address, rest) = address(before)?;
        if let Some((bits, size)) = word(rest) {
            let bits = if size == 8 { bits.rotate_left(32) } else { bits };
            return Some(Self { address, word: Some((bits.into(), size)), is_early: true });
        }
        let word = word(after).and_then(|(low, size)| match target.is_fermi() {
            true => Some((low.into(), size)),
            false => word(following).map(|(high, _)| (u128::from(high) << 64 | u128::from(low), 16)),
        });
        Some(Self { address, word, is_early: false })
    }
}

/// The warning for a branch to a number, in a listing whose lines are not at their addresses.
pub(in crate::assemble) fn stale_target(target: Span, moved: Span) -> Diagnostic {
    Diagnostic::warning("this target is used as written, although the listing's lines are not at their addresses")
        .at(target)
        .with_related(moved, "this is the first that is elsewhere")
        .with_help("branch to labels; `asfermi dis` turns an unedited listing into source that has them")
}

/// The text of an instruction, less what NVIDIA's tools do not print.
fn visible(instruction: Instruction) -> String {
    let mut text = String::new();
    instruction.print(&mut text, &Style { control: false, ..Style::default() });
    text.truncate(text.find(" &").unwrap_or(text.len()));
    let mut pieces = text.split("NAN(");
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |text, piece| text + "NAN" + piece.split_once(')').map_or(piece, |(_, rest)| rest))
}

/// A listed word with the field of the reference as the text has it so far.
fn comparable(encoded: &Encoded, word: u128) -> u128 {
    let field =
        encoded.reference.map_or(0, |reference| encoded.instruction.slot(reference.slot.into()).slot().bits.mask());
    word & !field | encoded.instruction.word() & field
}

impl Assembler {
    /// Notes what the comments of a line say, and gives its text without a listing's remarks.
    pub(in crate::assemble) fn read_comments<'a>(&mut self, line: &'a Line) -> Text<'a> {
        let (text, (before, after, following)) = (line.text(), line.surroundings());
        if text.is_empty() && self.target() == Target::Sm30 {
            let word = word(after).map(|(word, _)| word.into()).filter(|&word| is_schedule(word));
            if let Some(word) = word.filter(|_| address(following).is_some() || self.listing.previous.is_some()) {
                self.listing.previous = self.listing.previous.map_or(Some(0), |previous| previous.checked_add(8));
                self.attempt(|assembler| assembler.push_listed(word, 8, text));
            }
        }
        // A line with a control prefix is our own, and leaves nothing to its comments.
        let is_plain = before.is_empty() || text.is_empty() || text.starts_with(['[', '!']);
        self.listing.line = if is_plain { None } else { Listed::of(line, self.target()) };
        let remarks = ["(*\"", " &req=", " &rd=", " &wr=", " ?"].iter().filter(|_| self.listing.line.is_some());
        let end = remarks
            .filter_map(|remark| text.find(remark))
            .min()
            .filter(|_| !self.target().is_fermi() || text.contains("(*"));
        text.slice(0..end.unwrap_or(text.len())).trimmed()
    }

    fn push_listed(&mut self, word: u128, size: usize, place: Text<'_>) -> Result {
        let words: Vec<_> = (0..size / 4).map(|index| format!("{:#x}", (word >> (32 * index)) as u32)).collect();
        self.echo(&format!("!RawInstruction {}", words.join(" ")));
        self.push_raw(word, size, place)
    }

    /// The spelling of the current line, if anything says what it is.
    pub(in crate::assemble) fn spelling(&self) -> Option<Syntax> {
        let listed = self.listing.line.filter(|listed| listed.word.is_some());
        let implied = listed.map(|listed| if listed.is_early { Syntax::Cuda4 } else { Syntax::Cuda5 });
        self.options.syntax.or(implied).or(self.listing.syntax)
    }

    /// Assembles a statement that has a listing's comments.
    pub(in crate::assemble) fn encode_listed(
        &mut self,
        statement: Text<'_>,
        listed: Listed,
    ) -> Result<Option<Instruction>> {
        self.follow_address(statement, listed.address)?;
        // The first listings for sm_30 have their words out of step with their text.
        let is_trusted = self.options.listed_words && !(listed.is_early && self.target() == Target::Sm30);
        let Some((word, size)) = listed.word else {
            if !self.target().is_fermi() && self.say_once("control") {
                let warning =
                    statement.warning("this listing has no hex comments, so its control bits are computed anew");
                let warning =
                    warning.with_note("bits that its text hides, such as a load's descriptor, take their defaults");
                self.report(warning.with_help("use `nvdisasm -hex`, `cuobjdump -sass` or `asfermi dis`"));
            }
            return self.read_instruction(statement).and_then(|encoded| self.place_instruction(encoded, statement));
        };
        if is_trusted {
            let Some(instruction) = self.isa.decode(word).filter(|instruction| instruction.size() == size) else {
                return self.push_listed(word, size, statement).map(|()| None);
            };
            return self
                .push(Encoded { instruction, has_control: true, reference: None }, statement)
                .map(|()| Some(instruction));
        }
        let written = self.read_instruction(statement)?;
        let encoded = self.reconcile(written, word, listed.is_early, statement)?;
        let text = self.echo.as_ref().and_then(|_| self.respell(&encoded, &statement));
        match text {
            Some(text) => {
                self.echo(&text);
                self.push(encoded, statement).map(|()| Some(encoded.instruction))
            }
            None => self.place_instruction(encoded, statement),
        }
    }

    /// Text for `-E` that gives the same word with no comment to help it.
    fn respell(&self, encoded: &Encoded, statement: &str) -> Option<String> {
        let name = encoded.reference.map(|reference| {
            let (before, range) = (&statement[..reference.range().start], reference.range());
            let start = before.rfind([' ', '\t', ',', '[', '+']).map_or(0, |separator| separator + 1);
            let end =
                statement[range.end..].find([' ', '\t', ',', ']']).map_or(statement.len(), |length| range.end + length);
            (usize::from(reference.slot), &statement[start..end])
        });
        let (mut text, syntax) = (String::new(), self.options.syntax.unwrap_or(Syntax::Cuda4));
        encoded.instruction.print(&mut text, &Style { syntax, name, ..Style::default() });
        // The name of a private label is patched where the statement has it.
        Some(text).filter(|_| name.is_none() || self.scopes.open.is_empty())
    }

    /// Adds to an instruction what its listed word has and its text cannot show.
    fn reconcile(&mut self, written: Encoded, word: u128, is_early: bool, statement: Text<'_>) -> Result<Encoded> {
        let (ours, word) = (written.instruction, comparable(&written, word));
        let theirs = self
            .isa
            .decode(word)
            .filter(|theirs| written.reference.is_none() || std::ptr::eq(theirs.form(), ours.form()));
        let control = if ours.size() == 16 { Control::MASK } else { 0 };
        let difference = (ours.word() ^ word) & !control;
        let is_explicit = statement.contains(['&', '(']) && written.reference.is_none();
        let other_reading = || {
            let other = if is_early { Syntax::Cuda5 } else { Syntax::Cuda4 };
            let other = self.isa.encode(&statement, Some(other), &mut Vec::new());
            self.options.syntax.is_none() && other.is_ok_and(|other| other.instruction.word() == word)
        };
        let is_wrap_inverted = is_early && wrap_bit(ours) == Some(difference);
        if let Some(instruction) = theirs.filter(|&theirs| {
            difference == 0 || is_wrap_inverted || (!is_explicit && visible(theirs) == visible(ours)) || other_reading()
        }) {
            if is_wrap_inverted && self.say_once("wrap") {
                let warning = statement
                    .warning("the hex comment and the text disagree on `.W`; the comment is used, here and below");
                self.report(
                    warning
                        .with_note("the first cuobjdump prints `.W` inverted")
                        .with_help("delete the comment to use the text"),
                );
            }
            return Ok(Encoded { instruction, has_control: true, ..written });
        }
        if ours.size() < 16 {
            return Ok(written);
        }
        let warning = statement
            .warning("this is not the instruction in its hex comment, but it takes its control bits from there");
        self.report(
            warning.with_help("if you changed it, write a control prefix, or delete the comment to have them computed"),
        );
        let is_alike = !is_explicit && theirs.is_some_and(|theirs| std::ptr::eq(theirs.form(), ours.form()));
        let hidden =
            ours.form().slots.iter().filter(|slot| slot.hidden && is_alike).fold(0, |mask, slot| mask | slot.mask);
        let instruction = self.isa.decode(ours.word() & !hidden | word & hidden).unwrap_or(ours);
        let instruction =
            instruction.with_control(Control::of(word)).map_err(|problem| statement.error(problem.message))?;
        Ok(Encoded { instruction, has_control: true, ..written })
    }

    /// Makes room for a scheduling word that the listing leaves out, and notes a line that is not at its address.
    fn follow_address(&mut self, statement: Text<'_>, listed: u64) -> Result {
        let previous = self.listing.previous.replace(listed);
        let (is_kernel, is_sm30) = (self.unit().is_some(), self.target() == Target::Sm30);
        let (address, inserts) = (self.address(), self.inserts_schedule());
        let follows_gap = match previous {
            Some(previous) => previous.wrapping_add(16) == listed,
            None => listed == address.wrapping_add(8) && (is_kernel || self.input.frame.has_more()),
        };
        // Two words are missing by the start of the second group, as only in a listing for `sm_30`.
        if !is_sm30 && self.target().is_fermi() && follows_gap && (address, listed) == (GROUP - 8, GROUP + 8) {
            let error = statement.error("this listing's addresses skip the scheduling words of sm_30");
            return Err(error.with_help("set the target with `!Arch sm_30` or `--arch sm_30`"));
        }
        if is_sm30
            && follows_gap
            && listed != address
            && listed % GROUP == 8
            && !inserts
            && !self.open(statement).keeps_groups
        {
            if !address.is_multiple_of(GROUP) || self.echo.is_some() {
                let error = statement.error("the listing leaves out a scheduling word here, and it cannot be put back");
                return Err(error.with_help("`asfermi dis` turns an unedited listing into source with labels"));
            }
            self.open(statement).keeps_groups = true;
            if self.say_once(super::GAPS) {
                self.report(
                    statement.warning("this listing leaves out its scheduling words, so new ones are computed"),
                );
            }
        }
        let (is_due, open) = (self.is_schedule_due(), self.open(statement));
        if open.moved.is_none() && listed != address.wrapping_add(if is_due { 8 } else { 0 }) {
            open.moved = Some(statement.span());
        }
        Ok(())
    }
}
