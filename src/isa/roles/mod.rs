//! What the instructions of `sm_75` and later read and write, and the class that times each.
//!
//! The generated description gives only their syntax. The rest is in `tables/hazards`, which is compiled in and which the
//! tests load whole, so a fault in it is a panic.

mod class;
mod counts;
mod rule;

use std::sync::OnceLock;

pub(crate) use class::{Class, Side};
use rule::Rules;

use super::table::{self, Bits, Choice, Form};
use super::{Access, File, Instruction, Register, Role, Value};
use crate::Target;

/// A form whose roles depend on more bits than this works them out each time.
const MOST_CACHED_BITS: u32 = 12;

/// The roles of one form's instructions, for each value of the fields that they depend on.
pub(crate) struct Cache {
    fields: Vec<Bits>,
    entries: Vec<OnceLock<Box<Roles>>>,
}

#[derive(Clone)]
struct Roles {
    class: Option<&'static Class>,
    runs: Vec<Run>,
    /// The slot of `PR` or `UPR`, which stands for the predicates that a mask names.
    predicates: Option<(u8, File)>,
}

/// The registers behind one slot.
#[derive(Clone, Copy)]
struct Run {
    slot: u8,
    role: Role,
    /// How many to pass over, from the one that the text names.
    skipped: u8,
    count: u8,
}

/// The rows of a table that hold on a target: the words before each colon, less `sm=`, and the text after it.
fn rows(text: &'static str, target: Target) -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    let rows = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" :"));
    rows.filter_map(move |(head, body)| {
        let (head, targets) = head.split_once("sm=").unwrap_or((head, ""));
        table::includes(targets.trim(), target).then(|| (head.split_ascii_whitespace().collect(), body))
    })
}

/// The classes of a target, by index.
pub(crate) fn classes(target: Target) -> &'static [Class] {
    &Rules::of(target).classes
}

/// An instruction's class. `None` if it is not modelled, and then its accesses are only a guess.
#[inline]
pub(crate) fn class(instruction: &Instruction) -> Option<&'static Class> {
    with_roles(instruction, |roles| roles.class)
}

/// Visits the registers that an instruction's operands read and write.
#[inline]
pub(super) fn accesses(instruction: &Instruction, visit: &mut impl FnMut(Access)) {
    with_roles(instruction, |roles| {
        for &Run { slot, role, skipped, count } in &roles.runs {
            if let Some(mut first) = instruction.slot(slot.into()).register().filter(|first| !first.is_constant()) {
                first.number = first.number.saturating_add(skipped).min(Register::CONSTANT - 1);
                visit(Access { first, count, role, slot: Some(slot) });
            }
        }
        if let Some((slot, file)) = roles.predicates {
            masked_predicates(instruction, file, if slot == 0 { Role::Write } else { Role::Read }).for_each(visit);
        }
    });
}

/// The predicates that an instruction such as `P2R` or `R2P` names in its mask: all, if the mask is not a number.
pub(crate) fn masked_predicates(instruction: &Instruction, file: File, role: Role) -> impl Iterator<Item = Access> {
    let mask = instruction.operands().find_map(|operand| match operand.value() {
        Value::Integer(mask) if !operand.slot().hidden => Some(mask),
        _ => None,
    });
    let named = (0..7).filter(move |number| mask.unwrap_or(-1) >> number & 1 == 1);
    named.map(move |number| Access { first: Register { file, number }, count: 1, role, slot: None })
}

#[inline]
fn with_roles<T>(instruction: &Instruction, read: impl FnOnce(&Roles) -> T) -> T {
    let cache = instruction.form().roles.get_or_init(|| Cache::new(instruction.form()));
    let key = cache.fields.iter().fold(0, |key, bits| key << bits.width() | bits.get(instruction.word()) as usize);
    let resolve = || Rules::of(instruction.target()).resolve(instruction);
    match cache.entries.get(key) {
        Some(entry) => read(entry.get_or_init(|| Box::new(resolve()))),
        None => read(&resolve()),
    }
}

impl Cache {
    fn new(form: &Form) -> Self {
        let uncached = Self { fields: Vec::new(), entries: Vec::new() };
        let Some(names) = Rules::of(form.isa.target()).deciding_names(form.mnemonic) else { return uncached };
        let decides = |choice: &&Choice| {
            let mut parts = choice.names.spellings().flat_map(|name| name.split('.'));
            choice.bits.mask() & !form.mask != 0 && parts.any(|part| names.contains(&part) || counts::is_shape(part))
        };
        let choices = form.modifiers.iter().chain(form.slots.iter().flat_map(|slot| &slot.suffixes));
        let fields: Vec<_> = choices.filter(decides).map(|choice| choice.bits).collect();
        match fields.iter().map(Bits::width).sum() {
            width @ ..=MOST_CACHED_BITS => Self { fields, entries: (0..1 << width).map(|_| OnceLock::new()).collect() },
            _ => uncached,
        }
    }
}
