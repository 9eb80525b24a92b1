//! Makes a plain instruction out of one with names, in lower case, or under a call's guard, and assembles it.

use std::ops::Range;
use std::rc::Rc;

use super::resolved::{self, Outcome, Resolution};
use super::{Class, Footprint, Named, Names, Storage, check_mentions};
use crate::assemble::code::{self, Placed, Ready};
use crate::assemble::lexical::{self, Head, Lexeme, SCOPE_MARK, next_lexeme, word_length};
use crate::assemble::{Assembler, Result, expand};
use crate::diagnostic::{Code, Diagnostic, closest, shorten};
use crate::isa::table::Kind;
use crate::isa::{File, Instruction, Register, Space};
use crate::source::{Rewrite, Text};

/// A variable or a register, where a statement has it.
pub(in crate::assemble) struct Mention {
    pub range: Range<usize>,
    pub storage: Storage,
    /// `None` for a register that is written by number.
    pub named: Option<Named>,
}

/// The register that a word starts with, as in `R12`, `P0_done` or `RZ`.
pub(in crate::assemble) fn numbered_register(word: &str, any_case: bool) -> Option<Register> {
    if !any_case && !word.starts_with(|first: char| first.is_ascii_uppercase()) {
        return None;
    }
    let after = |prefix: &str| {
        let (start, rest) = word.split_at_checked(prefix.len())?;
        (start == prefix || (any_case && start.eq_ignore_ascii_case(prefix))).then_some(rest)
    };
    File::NAMED.into_iter().find_map(|file| {
        if file.constant().and_then(after).is_some_and(|rest| rest.is_empty() || rest.starts_with('_')) {
            return Some(Register::constant(file));
        }
        let rest = after(file.prefix())?;
        let number = rest[..rest.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()?;
        Some(Register { file, number })
    })
}

impl Names {
    #[inline]
    pub fn is_shared(&self, name: &str) -> bool {
        self.first_shared.is_some() && self.find(name).is_some_and(|found| matches!(found.storage, Storage::Shared(_)))
    }

    /// Whether a variable of a scope after `scope` hides an older one of the same name.
    ///
    /// One that was declared by writing `alias`, a definition that stands for the name, is what `alias` is meant to reach.
    pub fn is_hidden_after(&self, name: &str, scope: u32, alias: &str) -> bool {
        self.find(name).is_some_and(|inner| inner.scope > scope && inner.span.text().trim_matches(['{', '}']) != alias)
            && self.find(&format!("{name}{SCOPE_MARK}{scope}")).is_some()
    }

    pub fn undeclared(&self, name: Text<'_>) -> Diagnostic {
        Code::Undefined
            .error_in(name, format!("`{}` is not declared here", shorten(&name)))
            .with_help("declare it with `!Reg`; a name lasts to the end of its scope")
            .with_suggestion(name, self.names())
    }
}

/// Whether a statement's meaning depends on nothing but its text and the variables, so that it can be remembered.
#[inline]
fn depends_on_names_alone(assembler: &Assembler) -> bool {
    assembler.expander.guard.is_none()
        && !assembler.expander.capitalizes
        && assembler.listing.line.is_none()
        && !assembler.echo.is_on()
}

/// Assembles a statement that is not a call.
#[inline]
pub(in crate::assemble) fn instruction(assembler: &mut Assembler, statement: Text<'_>) -> Result {
    if assembler.names.is_active() || assembler.expander.capitalizes || assembler.expander.guard.is_some() {
        return resolve_instruction(assembler, statement).map(drop);
    }
    code::check_annotations(assembler, statement).inspect_err(|_| code::hold_place(assembler, statement))?;
    code::encode(assembler, statement).map(drop)
}

/// As [`instruction`], and gives what the statement came to if that can be used again.
pub(in crate::assemble) fn resolve_instruction(
    assembler: &mut Assembler,
    statement: Text<'_>,
) -> Result<Option<(Rc<Resolution>, Ready)>> {
    let may_remember = depends_on_names_alone(assembler);
    if may_remember && let Some((resolution, ready)) = resolved::recall(assembler, &statement) {
        let resolution = resolution.clone();
        if code::has_float_operand(ready.clean.instruction) {
            code::warn_of_computed_float(assembler, statement);
        }
        resolution.append(assembler, &ready, statement)?;
        return Ok(Some((resolution, ready)));
    }
    resolve_afresh(assembler, statement, may_remember)
}

/// As [`instruction`], for a statement that will not come again, such as a parser's branch to a label of its own.
pub(in crate::assemble) fn unique_instruction(assembler: &mut Assembler, statement: Text<'_>) -> Result {
    resolve_afresh(assembler, statement, false).map(drop)
}

#[inline]
fn resolve_afresh(
    assembler: &mut Assembler,
    statement: Text<'_>,
    may_remember: bool,
) -> Result<Option<(Rc<Resolution>, Ready)>> {
    code::check_annotations(assembler, statement).inspect_err(|_| code::hold_place(assembler, statement))?;
    let head = Head::of(&statement);
    let (mut rewrite, mentions) =
        substitute(assembler, statement, &head).inspect_err(|_| code::hold_place(assembler, statement))?;
    let is_operand = |number: &Range<usize>| {
        number.start > head.end && mentions.iter().all(|mention| !mention.range.contains(&number.start))
    };
    let number = resolved::free_number(&statement).map(|(digits, _)| digits).filter(is_operand);
    let number = number.map(|number| (number.clone(), rewrite.offset_in_result(number.start)));
    let plain = rewrite.text();
    let mut capitals =
        assembler.expander.capitalizes.then(|| Rewrite::in_place(plain, assembler.isa().capitalize(&plain)));
    let plain = capitals.as_mut().map_or(plain, Rewrite::text);

    let placed = code::encode(assembler, plain).map_err(|error| blame_name(assembler, statement, error))?;
    let instruction = match placed {
        Placed::Clean(ready) => ready.clean.instruction,
        Placed::Other(instruction) => instruction,
        Placed::Unknown => return Ok(None),
    };
    follow_guard(assembler, instruction, statement)?;
    let mut footprint = None;
    if assembler.names.is_active() {
        let call_guard = assembler.expander.guard.as_ref().map(|guard| guard.register);
        let (found, result) = check_mentions(&assembler.names, statement, instruction, &mentions, call_guard);
        assembler.note_footprint(footprint.insert(found));
        check_shared_addresses(statement, instruction, &mentions)?;
        result?;
    }
    Ok(match placed {
        Placed::Clean(ready) if may_remember => {
            resolved::remember(assembler, &statement, Outcome { plain: &plain, number, ready, footprint })
        }
        _ => None,
    })
}

/// Whether a statement would encode with no message.
pub(in crate::assemble) fn accepts(assembler: &Assembler, origin: Text<'_>, statement: &str) -> bool {
    if depends_on_names_alone(assembler) && resolved::recall(assembler, statement).is_some() {
        return true;
    }
    let mut written = Rewrite::in_place_of(origin, statement);
    let statement = written.text();
    substitute(assembler, statement, &Head::of(&statement)).is_ok_and(|(mut plain, _)| {
        assembler.code.memo(assembler.isa(), assembler.options.syntax).encode(&plain.text()).is_some()
    })
}

/// Puts the guard of the running call on a statement, and the place of each variable in place of its name.
fn substitute<'a>(assembler: &Assembler, statement: Text<'a>, head: &Head) -> Result<(Rewrite<'a>, Vec<Mention>)> {
    let mut rewrite = Rewrite::new(statement);
    let mut mentions = Vec::new();
    if let Some(guard) = &assembler.expander.guard {
        if !head.guard.is_empty() {
            expand::check_unguarded(assembler, statement.slice(head.guard.clone()))?;
        }
        let sign = if guard.is_negated { "!" } else { "" };
        rewrite.replace(head.guard.clone(), format_args!("@{sign}{} ", guard.register));
    }
    let mut at = head.control.end;
    while let Some(lexeme) = next_lexeme(&statement, at) {
        let word = lexeme.range();
        at = word.end;
        if word == head.mnemonic || is_label(assembler, &statement, head, &word) {
            continue;
        }
        if lexical::joined_names(&statement, word.clone()).any(|name| assembler.names.find(name).is_some())
            && matches!(lexeme, Lexeme::Number(_))
        {
            let word = statement.slice(word);
            let message = format!("`{}` ends in the name of a variable, which would be dropped", shorten(&word));
            return Err(Code::JoinedName.error_in(word, message).with_help("start an annotation with `_`"));
        }
        let Lexeme::Name(_) = lexeme else { continue };
        if let Some(named) = assembler.named(statement.slice(word.start..statement.len()))? {
            at = word.start + named.length;
            match named.storage {
                Storage::Register(register) => {
                    rewrite.replace_with(word.start..at, |text| push_register(text, register))
                }
                Storage::Parameter(_) if is_in_address(&statement, word.start) => {
                    return Err(parameter_in_address(statement.slice(word.start..at)));
                }
                storage => rewrite.replace(word.start..at, storage),
            }
            mentions.push(Mention { range: word.start..at, storage: named.storage, named: Some(named) });
        } else if let Some(register) = numbered_register(&statement[word.clone()], assembler.expander.capitalizes) {
            mentions.push(Mention { range: word, storage: Storage::Register(register), named: None });
        }
    }
    Ok((rewrite, mentions))
}

/// Appends a register that a name holds, which is never `RZ` or its kin.
#[inline]
fn push_register(text: &mut String, register: Register) {
    text.push_str(register.file.prefix());
    text.push_str(itoa::Buffer::new().format(register.number));
}

/// Whether a word names a label or a symbol. After `!` it may also be a negated predicate.
#[inline]
fn is_label(assembler: &Assembler, statement: &str, head: &Head, word: &Range<usize>) -> bool {
    let is_data =
        || assembler.names.find(&statement[word.clone()]).is_some_and(|found| found.element.class != Class::Predicate);
    let takes_code_address = || {
        let isa = assembler.isa();
        let op = isa.op(&statement[head.mnemonic.clone()].to_ascii_uppercase());
        let mut slots = op.into_iter().flat_map(|op| &isa.rows(op).forms).flat_map(|form| &form.slots);
        slots.any(|slot| matches!(slot.kind, Kind::Relative | Kind::Absolute))
    };
    match statement.as_bytes()[..word.start] {
        [.., b'!'] => word.start > head.end && (is_data() || (word.end == statement.len() && takes_code_address())),
        [.., b'`', b'('] | [.., b'@', b'l', b'o', b'('] | [.., b'@', b'h', b'i', b'('] => true,
        _ => false,
    }
}

fn is_in_address(statement: &str, start: usize) -> bool {
    statement[..start].trim_end().ends_with(['[', '+'])
}

fn parameter_in_address(name: Text<'_>) -> Diagnostic {
    let message = format!("`{}` is a parameter, and an address takes only a register and a number", shorten(&name));
    Code::TypeMismatch.error_in(name, message).with_help("move it to a register first")
}

/// Refuses a shared variable in the one address of an instruction that reaches global or local memory.
fn check_shared_addresses(statement: Text<'_>, instruction: Instruction, mentions: &[Mention]) -> Result {
    let is_shared_address = |mention: &&Mention| {
        matches!(mention.storage, Storage::Shared(_)) && is_in_address(&statement, mention.range.start)
    };
    let Some(mention) = mentions.iter().find(is_shared_address) else { return Ok(()) };
    let spaces = instruction.effects().map_or(Space::empty(), |effects| effects.loads | effects.stores);
    let addresses = instruction.operands().filter(|operand| matches!(operand.slot().kind, Kind::Memory(_)));
    if !spaces.intersects(Space::GLOBAL | Space::LOCAL) || addresses.count() > 1 {
        return Ok(());
    }
    let place = statement.slice(mention.range.clone());
    let name = shorten(&place);
    let message = format!("`{name}` is in shared memory, which `{}` does not address from 0", instruction.mnemonic());
    let help = format!("use `LDS` or `STS`, or write `{{{name}}}` for the bare number");
    Err(Code::TypeMismatch.error_in(place, message).with_help(help))
}

/// The predicate that a guard names.
pub(in crate::assemble) fn predicate(assembler: &mut Assembler, written: Text<'_>) -> Result<Register> {
    let named = assembler.named(written)?.filter(|named| named.length == written.len());
    let spelt = if *written == *"pt" { "PT" } else { &written };
    let is_one_word = word_length(spelt) == spelt.len();
    let numbered = if is_one_word { numbered_register(spelt, assembler.expander.capitalizes) } else { None };
    match named.map(|named| named.storage).or(numbered.map(Storage::Register)) {
        Some(Storage::Register(register)) if matches!(register.file, File::Predicate | File::UniformPredicate) => {
            if named.is_none() && !register.is_constant() {
                assembler.note_footprint(&Footprint::of_numbered(register.into()));
            }
            Ok(register)
        }
        _ => Err(Code::BadInstruction.error_in(written, "a guard is a predicate, such as `@P0` or `@!P0`")),
    }
}

/// Refuses an instruction whose call's guard no longer holds what it did at the call.
fn follow_guard(assembler: &mut Assembler, instruction: Instruction, statement: Text<'_>) -> Result {
    let Some(guard) = &mut assembler.expander.guard else { return Ok(()) };
    if let Some(writer) = guard.overwritten.take() {
        let error = Code::CallGuard.error("this changes the predicate that guards the rest of the call").at(writer);
        return Err(error.with_related(guard.span.clone(), "the guard is here"));
    }
    instruction.accesses(|access| {
        if access.role.writes() && access.first == guard.register {
            guard.overwritten = Some(statement.span());
        }
    });
    Ok(())
}

/// Where the encoder stumbled over a word that looks like a name, says that no such name is declared.
#[cold]
fn blame_name(assembler: &Assembler, statement: Text<'_>, error: Diagnostic) -> Diagnostic {
    let names = &assembler.names;
    if !names.is_active() || assembler.expander.capitalizes {
        return error;
    }
    let mnemonic = Head::of(&statement).mnemonic;
    let words = lexical::names(&statement).filter(|word| *word != mnemonic).map(|word| statement.slice(word));
    let mut unknown = words.filter(|word| {
        word.starts_with(char::is_lowercase) && !matches!(word.as_str(), "c" | "pt") && names.find(word).is_none()
    });
    let is_marked = |word: &Text<'_>| {
        let start = word.span().range().start;
        error.span().is_some_and(|marked| (marked.range().start..=marked.range().end).contains(&start))
    };
    // The encoder's own message names the case of a register such as `r0`.
    let is_register = |word: &str| numbered_register(word, true).is_some() && closest(word, names.names()).is_none();
    match unknown.find(is_marked) {
        Some(word) if !is_register(&word) => names.undeclared(word),
        _ => error,
    }
}
