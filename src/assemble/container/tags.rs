//! Directives about the instruction before them. They share its line, so that no edit can come between the two.

use super::{attributes, debug, resources, rows, syntax};
use crate::assemble::{Arguments, Assembler, NameKind, Result, code, directives};
use crate::cubin::attribute::{self, Kind, Shape};
use crate::diagnostic::{Code, shorten};
use crate::dwarf::locations::{Language, Marker, Step};
use crate::isa::Word;
use crate::link::address::Term;
use crate::link::declared::Mark;
use crate::link::layout::RelocationRow;
use crate::source::Text;
use crate::unit::Label;

/// Whether a statement is a directive that may follow an instruction on its line.
pub(in crate::assemble) fn trails(statement: Text<'_>) -> bool {
    matches!(
        directives::split(statement).0.as_str(),
        "!Here" | "!After" | "!Mark" | "!Relocate" | "!With" | "!At" | "!Loc"
    )
}

/// The offset of the instruction that a tag follows.
fn tagged(assembler: &mut Assembler, directive: Text<'_>) -> Result<u32> {
    // Words differ in size, so they are counted on from the last one that was tagged.
    let known = resources::open(assembler, directive)?.last_tagged;
    let code = assembler.code.unit().map_or(&[][..], |unit| &unit.code);
    let last = Word::all_from(assembler.target(), code, known).last();
    let offset = last
        .ok_or_else(|| {
            Code::MisplacedDirective.error_in(directive, format!("`{directive}` must follow an instruction"))
        })?
        .offset;
    resources::open(assembler, directive)?.last_tagged = offset;
    Ok(offset)
}

fn define(assembler: &mut Assembler, arguments: &mut Arguments<'_>, offset: u32) -> Result {
    let place = arguments.peek();
    let name = arguments.name("a name")?;
    assembler.index.define(NameKind::Label, &place, &place.span(), String::new);
    match code::open(assembler, place).unit.labels.insert(name.into(), Label { offset, span: place.span() }) {
        Some(first) => Err(Code::DefinedTwice
            .error_in(place, format!("the label `{}` is defined twice", shorten(&place)))
            .with_related(first.span, "it was first defined here")),
        None => Ok(()),
    }
}

pub(super) fn here(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let offset = tagged(assembler, arguments.directive())?;
    define(assembler, arguments, offset)
}

pub(super) fn after(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    tagged(assembler, arguments.directive())?;
    define(assembler, arguments, assembler.address() as u32)
}

/// Takes a `rank=N` that comes next.
fn rank(arguments: &mut Arguments<'_>) -> Result<u32> {
    syntax::option(arguments, "rank").map_or(Ok(0), |mut rank| rank.number("a rank", 0..=u32::MAX))
}

pub(super) fn mark(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let offset = tagged(assembler, arguments.directive())?;
    let place = arguments.peek();
    let code = attributes::code(arguments)?;
    let rank = rank(arguments)?;
    let mut values = syntax::room_for_one(arguments);
    while !arguments.is_empty() {
        values.push(syntax::sum(arguments, 4)?);
    }
    let counts = match Kind::of(code).shape {
        // Its value is its entry in `COOP_GROUP_MASK_REGIDS`.
        _ if code == attribute::COOP_GROUP_INSTR_OFFSETS => 0..=1,
        Shape::Instructions(length) => length - 1..=length - 1,
        Shape::Annotations => 1..=1,
        Shape::Branches => 1..=usize::MAX,
        _ => return Err(Code::BadAttribute.error_in(place, format!("`{place}` is not a list of instructions"))),
    };
    if !counts.contains(&values.len()) {
        return Err(Code::BadAttribute
            .error_in(place, format!("a mark for `{place}` takes {} values, not {}", counts.start(), values.len())));
    }
    resources::open(assembler, arguments.directive())?.marks.push(Mark { code, rank, offset, values });
    Ok(())
}

pub(super) fn relocate(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let offset = tagged(assembler, arguments.directive())?;
    let rank = rank(arguments)?;
    let row: RelocationRow = rows::read_relocation(assembler, arguments, offset.into())?;
    resources::open(assembler, arguments.directive())?.relocations.push((rank, row));
    assembler.code.unit_mut(arguments.directive())?.relocated.push(offset);
    Ok(())
}

pub(super) fn with(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let offset = tagged(assembler, arguments.directive())?;
    let span = arguments.peek().span();
    let sampler = Term { name: arguments.name("a sampler")?, is_subtracted: false, span };
    resources::open(assembler, arguments.directive())?.samplers.push((offset, sampler));
    Ok(())
}

/// The bytes of code between the last instruction that has a location and the one at an offset.
fn inserted_before(assembler: &mut Assembler, directive: Text<'_>, language: Language, offset: u32) -> Result<u32> {
    let locations = &resources::open(assembler, directive)?.locations[language as usize];
    if let Some(own) = locations.steps.last().filter(|step| step.offset == offset) {
        return Ok(own.inserted);
    }
    let between = locations.end as usize..offset as usize;
    let code = assembler.code.unit().and_then(|unit| unit.code.get(between)).unwrap_or_default();
    let first = Word::all_in(assembler.target(), code).find(|word| !word.is_schedule());
    Ok(first.map_or(0, |first| code.len() as u32 - first.offset))
}

pub(super) fn location(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let directive = arguments.directive();
    // Lines of disassembly may be pasted into a patch or other bare code, which has no line table.
    let offset = if assembler.code.unit().is_some() { Some(tagged(assembler, directive)?) } else { None };
    let mut language = Language::Source;
    loop {
        if arguments.keyword("ptx") {
            language = Language::Ptx;
        }
        let ends_prologue = arguments.keyword("prologue_end");
        let word = arguments.word("a line")?;
        let marked = Marker::NAMES
            .into_iter()
            .find_map(|(name, marker)| Some((word.strip_prefix(name)?.strip_prefix('=')?, marker)));
        let (written, marker) = marked.map_or((word, Marker::IfChanged), |(rest, marker)| (word.part(rest), marker));
        let location = debug::location(written)?;
        if let Some(offset) = offset {
            let inserted = inserted_before(assembler, directive, language, offset)?;
            let end = assembler.address() as u32;
            let locations = &mut resources::open(assembler, directive)?.locations[language as usize];
            locations.steps.push(Step { offset, inserted, location, marker, ends_prologue });
            locations.end = end;
            if locations.last_scope.as_ref().is_none_or(|(scope, _)| *scope < location.scope) {
                locations.last_scope = Some((location.scope, word.span()));
            }
        }
        if arguments.is_empty() {
            return Ok(());
        }
    }
}

pub(super) fn at(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let offset = tagged(assembler, arguments.directive())?;
    let place = arguments.peek();
    let wanted = arguments.number("an offset", 0..=u32::MAX)?;
    let pin = resources::open(assembler, arguments.directive())?.pin.as_mut();
    match pin.filter(|pin| offset != wanted && !pin.is_reported) {
        Some(pin) => Err(pin.refuse(format!("this instruction has moved to {offset:#x}"), place.span())),
        None => Ok(()),
    }
}
