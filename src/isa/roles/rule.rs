//! Reads `tables/hazards/roles.txt`, whose first lines define it, and applies its rows.

use std::sync::OnceLock;

use super::{Class, Roles, Run, class, counts, rows};
use crate::Target;
use crate::isa::table::Kind;
use crate::isa::{File, Instruction, Operand, Role, Value};

const ROLES: &str = include_str!("../../../tables/hazards/roles.txt");

/// The modifiers and suffixes that give the width of an operand in any instruction.
const GENERAL_NAMES: [&str; 5] = ["E", "64", "32", "U32", "F32x2"];

pub(super) struct Rules {
    pub classes: Vec<Class>,
    /// The words before the colon, which are mnemonics and conditions, and the text after it.
    rows: Vec<(Vec<&'static str>, &'static str)>,
}

/// The modifiers of a named width, each with its count.
fn width(name: &str) -> impl Iterator<Item = (&'static str, u8)> {
    let mut lines = ROLES.lines().filter_map(|line| line.strip_prefix("width ")?.split_once('='));
    let entries = lines.find(|(known, _)| known.trim() == name).map_or("", |(_, entries)| entries);
    let entries = entries.split_ascii_whitespace().filter_map(|entry| entry.split_once(':'));
    entries.map(|(modifier, count)| (modifier, count.parse().expect("a count")))
}

/// Splits `c=w4` into what it selects, the role that it gives if any, and the count.
fn split_rule(rule: &str) -> (&str, Option<Role>, &str) {
    let (selector, count) = rule.split_once('=').expect("a rule holds `=`");
    match count.split_at(1) {
        ("r", "2" | "4") => (selector, Some(Role::Read), &count[1..]),
        ("w", "4" | "texture") => (selector, Some(Role::Write), &count[1..]),
        _ => (selector, None, count),
    }
}

impl Rules {
    pub fn of(target: Target) -> &'static Self {
        static LOADED: [OnceLock<Rules>; Target::ALL.len()] = [const { OnceLock::new() }; Target::ALL.len()];
        LOADED[target as usize]
            .get_or_init(|| Self { classes: class::load(target), rows: rows(ROLES, target).collect() })
    }

    /// The conditions and the body of each row for a mnemonic.
    fn rows_of(&self, mnemonic: &str) -> impl Iterator<Item = (impl Iterator<Item = &'static str>, &'static str)> {
        let rows = self.rows.iter().filter(move |(head, _)| head.contains(&mnemonic));
        rows.map(|(head, body)| (head.iter().copied().filter(|word| word.starts_with('.')), *body))
    }

    /// The modifiers and suffixes that a mnemonic's roles depend on. `None` if they depend on operands too.
    pub fn deciding_names(&self, mnemonic: &str) -> Option<Vec<&'static str>> {
        let mut names = GENERAL_NAMES.to_vec();
        for (conditions, body) in self.rows_of(mnemonic) {
            names.extend(conditions.flat_map(|condition| condition.split(['|', '.'])));
            let counts = body.split_ascii_whitespace().skip(1).map(|rule| split_rule(rule).2);
            for factor in counts.flat_map(|count| count.split(['*', '+'])) {
                match factor {
                    "texture" => return None,
                    "warpgroup" => names.extend(["F16", "F32"]),
                    _ => names.extend(width(factor).map(|(modifier, _)| modifier)),
                }
            }
        }
        Some(names)
    }

    pub fn resolve(&'static self, instruction: &Instruction) -> Roles {
        let modifiers = instruction.modifiers().fold(String::from("."), |text, name| text + name + ".");
        let holds = |condition: &str| condition.split('|').any(|names| modifiers.contains(&format!("{names}.")));
        let mut rows = self.rows_of(instruction.mnemonic());
        let body = rows.find_map(|(mut conditions, body)| conditions.all(holds).then_some(body));
        let mut words = body.unwrap_or_default().split_ascii_whitespace();
        let class = words.next().map(|name| self.classes.iter().find(|class| class.name == name).expect("a class"));
        let rules: Vec<_> = words.map(split_rule).collect();

        let mut roles = Roles { class, runs: Vec::new(), predicates: None };
        for (operand, selectors, mut run) in default_runs(instruction) {
            for &(_, role, count) in rules.iter().filter(|(selector, ..)| selectors.contains(selector)) {
                run.role = role.unwrap_or(run.role);
                (run.skipped, run.count) = evaluate(count, instruction, operand);
            }
            roles.runs.extend((run.count > 0).then_some(run));
        }
        roles.predicates = instruction.operands().find_map(|operand| match operand.value() {
            Value::Word("PR") => Some((operand.index as u8, File::Predicate)),
            Value::Word("UPR") => Some((operand.index as u8, File::UniformPredicate)),
            _ => None,
        });
        roles
    }
}

/// How many registers to pass over, and how many follow.
fn evaluate(count: &str, instruction: &Instruction, operand: Operand) -> (u8, u8) {
    let factor = |name: &str| {
        let named = || width(name).find(|(modifier, _)| instruction.has(modifier)).map_or(1, |(_, count)| count);
        name.parse().unwrap_or_else(|_| named())
    };
    match count.split_once('+').unwrap_or((count, "0")) {
        ("texture", _) => (0, counts::texture(instruction, operand)),
        ("warpgroup", _) => counts::warpgroup(instruction, operand),
        (product, more) => (0, product.split('*').map(factor).fold(1, u8::saturating_mul).saturating_add(factor(more))),
    }
}

/// Each register of an instruction, the names by which a rule can select it, and what it is if no rule does.
fn default_runs(instruction: &Instruction) -> Vec<(Operand, Vec<&'static str>, Run)> {
    let run = |operand: Operand, is_written: bool, is_pair: bool| Run {
        slot: operand.index as u8,
        role: if is_written { Role::Write } else { Role::Read },
        skipped: 0,
        count: 1 + u8::from(is_pair),
    };
    let is_predicate = |kind| matches!(kind, Kind::Register(File::Predicate | File::UniformPredicate));
    let is_data = |kind| matches!(kind, Kind::Register(File::General | File::Uniform));
    let visible = instruction.operands().filter(|operand| !operand.slot().hidden);
    let last = visible.filter(|operand| !is_predicate(operand.slot().kind)).last().map(|operand| operand.index);
    let mut ordinals = ["[1]", "[2]", "[3]", "[4]", "[5]", "[6]"].into_iter();

    let mut runs = Vec::new();
    for operand in instruction.operands() {
        let (slot, bit) = (operand.slot(), counts::first_bit(operand));
        match slot.kind {
            kind if is_predicate(kind) => runs.push((operand, Vec::new(), run(operand, matches!(bit, 81 | 84), false))),
            kind if is_data(kind) && slot.hidden => runs.push((operand, Vec::new(), run(operand, false, true))),
            kind if is_data(kind) => {
                let names = [(16, "d"), (24, "a"), (32, "b"), (64, "c"), (40, "e")];
                let name = names.iter().find(|name| name.0 == bit).map(|name| name.1);
                let is_data = matches!(bit, 16 | 24 | 32 | 64) || matches!(kind, Kind::Register(File::Uniform));
                let selectors = [name, is_data.then_some("all"), (last == Some(operand.index)).then_some("last")];
                let is_pair = operand.has("F32x2");
                runs.push((operand, selectors.into_iter().flatten().collect(), run(operand, bit == 16, is_pair)));
            }
            Kind::Memory(prefix) => {
                let ordinal = ordinals.next().filter(|_| prefix != "c");
                for term in operand.terms().filter(|term| is_data(term.slot().kind)) {
                    let is_descriptor = matches!(prefix, "desc" | "gdesc" | "cx") && term.slot().bracket == 1;
                    let is_narrow = term.has("U32") || term.has("32");
                    let is_pair = is_descriptor || term.has("64") || (instruction.has("E") && !is_narrow);
                    let selectors = ordinal.filter(|_| !is_descriptor || prefix == "gdesc").into_iter().collect();
                    runs.push((term, selectors, run(term, false, is_pair)));
                }
            }
            _ => {}
        }
    }
    runs
}
