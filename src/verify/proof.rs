//! Pairs the effects of two versions, and then shows that each pair reads the same values.
//!
//! Two values are the same if like instructions make them from values that are the same. A pair counts as the same
//! while its own operands are being compared, which is induction over the turns of a loop. Each pair is visited once,
//! and what no effect depends on is never visited: that is the dead code.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::difference::{Age, Difference};
use super::module::{Module, Referent};
use super::order::{Order, Position, Role};
use super::outline::{Outline, Place};
use super::values::{self, Id, Registers, Value, Values};
use crate::analysis::{Function, Transfer};
use crate::cubin::{Kernel, Relocation};
use crate::isa::{File, Layout};

const NONE: u32 = u32::MAX;

/// Where a relocation in code leads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Destination<'a> {
    /// To a place in the same function, by a relocation of this kind.
    Own(u32, Place),
    Other(Referent<'a>),
}

/// One version of a function, analysed.
pub(super) struct Version<'a> {
    pub module: &'a Module<'a>,
    pub kernel: &'a Kernel<'a>,
    pub function: &'a Function,
    pub outline: Outline<'a>,
    pub order: Order,
    values: Values,
    /// By the offset of their instruction.
    relocations: FxHashMap<u32, Vec<Relocation>>,
    hashes: OnceCell<Vec<u64>>,
}

impl<'a> Version<'a> {
    pub fn new(
        module: &'a Module<'a>,
        kernel: &'a Kernel<'a>,
        function: &'a Function,
        outline: Outline<'a>,
        registers: Registers,
    ) -> Self {
        let order = Order::of(function, &outline);
        let values = Values::of(function, &outline, &order, registers);
        let mut relocations = FxHashMap::<_, Vec<_>>::default();
        let size = function.target.word_size() as u64;
        for found in module.cubin.relocations(kernel.section) {
            relocations.entry((found.offset / size * size) as u32).or_default().push(found);
        }
        Self { module, kernel, function, outline, order, values, relocations, hashes: OnceCell::new() }
    }

    /// The values that an instruction reads.
    pub fn operands(&self, index: usize) -> Vec<Id> {
        self.values.of_node(index).iter().map(|&id| self.values.resolve(id)).collect()
    }

    fn hashes(&self) -> &[u64] {
        self.hashes.get_or_init(|| self.values.hashes(self.function, &self.outline))
    }

    /// The addresses that the linker or the loader puts in an instruction, each with where it goes in the word.
    fn relocated(&self, index: usize) -> Vec<(u64, Destination<'a>)> {
        let offset = self.function.nodes[index].offset;
        let describe = |&found: &Relocation| {
            let symbol = self.module.cubin.symbols[found.symbol as usize].entry;
            let target = symbol.value.wrapping_add_signed(found.addend.unwrap_or(0));
            let own = self
                .outline
                .relocated
                .get(&target)
                .filter(|_| self.module.code_of(&symbol) == Some(self.kernel.section));
            (
                found.offset - u64::from(offset),
                own.map_or_else(
                    || Destination::Other(self.module.referent(found)),
                    |&place| Destination::Own(found.kind, place),
                ),
            )
        };
        let mut relocated = Vec::from_iter(self.relocations.get(&offset).into_iter().flatten().map(describe));
        relocated.sort_unstable();
        relocated
    }

    /// The instruction that makes a value, if one does.
    fn maker(&self, id: Id) -> Option<usize> {
        match self.values.all[id as usize] {
            Value::Result { node, .. } | Value::Select { node, .. } => Some(node as usize),
            _ => None,
        }
    }
}

/// Two instructions that do the same, and the pair that reads their results.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub old: u32,
    pub new: u32,
    reader: u32,
}

pub(super) struct Proof<'a> {
    pub old: &'a Version<'a>,
    pub new: &'a Version<'a>,
    pub registers: Registers,
    pub pairs: Vec<Pair>,
    /// By instruction, its first counterpart in the other version.
    new_of: Vec<u32>,
    old_of: Vec<u32>,
    /// By old value, the first new one that it was compared with.
    compared: Vec<Id>,
    /// The further pairs of values, and of instructions, where one version computes something twice.
    further: [FxHashSet<(u32, u32)>; 2],
    /// The old and the new value that have yet to be compared, and the pair that reads them.
    pending: Vec<(Id, Id, u32)>,
    /// By register, the one of the other version whose undefined value stands for its own.
    undefined: [Vec<u32>; 2],
}

type Outcome = Result<(), Difference>;

impl<'a> Proof<'a> {
    /// The two must have the same flow.
    pub fn new(old: &'a Version<'a>, new: &'a Version<'a>, registers: Registers) -> Result<Self, Difference> {
        let mut proof = Self {
            old,
            new,
            registers,
            pairs: Vec::with_capacity(old.function.nodes.len()),
            new_of: vec![NONE; old.function.nodes.len()],
            old_of: vec![NONE; new.function.nodes.len()],
            compared: vec![NONE; old.values.all.len()],
            further: Default::default(),
            pending: Vec::new(),
            undefined: [vec![NONE; registers.count()], vec![NONE; registers.count()]],
        };
        for index in old.outline.nodes() {
            let Role::Changer(resource) = old.order.roles[index] else { continue };
            let counterpart = new.order.changer_at(resource, &old.order.positions[index]);
            proof.prove(index, counterpart.ok_or_else(|| lacks(Age::New, index))?)?;
        }
        proof.pair_the_rest(|version, index| !matches!(version.order.roles[index], Role::Idle | Role::Pure))?;
        Ok(proof)
    }

    pub fn new_of(&self, old: usize) -> Option<usize> {
        Some(self.new_of[old] as usize).filter(|&new| new != NONE as usize)
    }

    pub fn old_of(&self, new: usize) -> Option<usize> {
        Some(self.old_of[new] as usize).filter(|&old| old != NONE as usize)
    }

    /// Finds counterparts for some instructions whose results no effect reads.
    pub fn pair_the_rest(&mut self, is_wanted: impl Fn(&Version, usize) -> bool) -> Outcome {
        let (old, new) = (self.old, self.new);
        let rest = |version: &Version, others: &[u32]| {
            Vec::from_iter(version.outline.nodes().filter(|&index| others[index] == NONE && is_wanted(version, index)))
        };
        let (old_rest, new_rest) = (rest(old, &self.new_of), rest(new, &self.old_of));
        let mut candidates = FxHashMap::<(Position, u64), Vec<usize>>::default();
        for &index in &new_rest {
            candidates.entry((new.order.positions[index], new.hashes()[index])).or_default().push(index);
        }
        // The later ones go first, as they may read the earlier, and so pair those.
        for &index in old_rest.iter().rev() {
            if self.new_of[index] == NONE {
                let mut alike = candidates.get_mut(&(old.order.positions[index], old.hashes()[index]));
                let counterpart =
                    std::iter::from_fn(|| alike.as_mut()?.pop()).find(|&other| self.old_of[other] == NONE);
                self.prove(index, counterpart.ok_or_else(|| lacks(Age::New, index))?)?;
            }
        }
        let is_added = |&index: &usize| self.old_of[index] == NONE && !new.function.nodes[index].never_runs();
        new_rest.into_iter().find(is_added).map_or(Ok(()), |index| Err(lacks(Age::Old, index)))
    }

    fn prove(&mut self, old: usize, new: usize) -> Outcome {
        self.pair(old, new, NONE)?;
        while let Some((old, new, reader)) = self.pending.pop() {
            self.compare(old, new, reader)?;
        }
        Ok(())
    }

    /// Notes a pair of values or of instructions after the first. Returns whether it is new.
    fn note_further(&mut self, kind: usize, pair: (u32, u32)) -> Result<bool, Difference> {
        if self.further[kind].len() > self.compared.len() + self.new.values.all.len() {
            return Err(Difference::undecided("the versions share their values in too many different ways"));
        }
        Ok(self.further[kind].insert(pair))
    }

    #[inline]
    fn compare(&mut self, old: Id, new: Id, reader: u32) -> Outcome {
        let (old, new) = (self.old.values.resolve(old), self.new.values.resolve(new));
        let first = self.compared[old as usize];
        if first == NONE {
            self.compared[old as usize] = new;
        } else if first == new || !self.note_further(0, (old, new))? {
            return Ok(());
        }
        match (self.old.values.all[old as usize], self.new.values.all[new as usize]) {
            (Value::Result { node: ours, part }, Value::Result { node: theirs, part: other }) if part == other => {
                return self.pair(ours as usize, theirs as usize, reader);
            }
            (
                Value::Select { condition, if_true, if_false, .. },
                Value::Select { condition: other, if_true: then, if_false: otherwise, .. },
            ) => {
                self.pending.extend([
                    (if_false, otherwise, reader),
                    (if_true, then, reader),
                    (condition, other, reader),
                ]);
            }
            (Value::Join { run, inputs, count }, Value::Join { run: other, inputs: theirs, .. }) if run == other => {
                let (ours, theirs) = (self.old.values.joined(inputs, count), self.new.values.joined(theirs, count));
                self.pending.extend(ours.iter().zip(theirs).rev().map(|(&old, &new)| (old, new, reader)));
            }
            (Value::Input { run, register }, Value::Input { run: other, register: theirs })
                if (run, register) == (other, theirs) => {}
            (Value::Undefined(ours), Value::Undefined(theirs)) if self.identify(ours.into(), theirs.into()) => {}
            _ => return Err(self.other_value(self.old.maker(old), self.new.maker(new), reader)),
        }
        Ok(())
    }

    /// Lets two undefined values stand for each other, unless either stands for another already.
    fn identify(&mut self, old: u32, new: u32) -> bool {
        let [new_of, old_of] = &mut self.undefined;
        let known = (new_of[old as usize], old_of[new as usize]);
        (new_of[old as usize], old_of[new as usize]) = (new, old);
        known == (NONE, NONE) || known == (new, old)
    }

    /// Takes two instructions for the same, and leaves their operands to be compared.
    fn pair(&mut self, old: usize, new: usize, reader: u32) -> Outcome {
        let (ours, theirs) = (self.old, self.new);
        let is_first = self.new_of[old] == NONE && self.old_of[new] == NONE;
        if !is_first && (self.new_of[old] == new as u32 || !self.note_further(1, (old as u32, new as u32))?) {
            return Ok(());
        }
        let is_pure = ours.order.roles[old] == Role::Pure;
        let (before, after) = (&ours.order.positions[old], &theirs.order.positions[new]);
        let difference = if !are_alike(ours, old, theirs, new) {
            Difference::new("an instruction is not the same in both versions").at(old, new)
        } else if !is_pure && before.run != after.run {
            Difference::new("an instruction with an effect has passed a branch or a label").at(old, new)
        } else if !is_pure && before != after {
            let passed = theirs.order.between(before, after);
            Difference::new("an instruction has changed places with one that orders it").at(old, new).with(
                Age::New,
                passed,
                "it has passed",
            )
        } else if !is_pure && !is_first {
            Difference::new("one version reads once what the other reads twice").at(old, new)
        } else {
            self.accept(old, new, reader);
            return Ok(());
        };
        // An instruction that the other version has too is not what changed.
        let (before, after) = (ours.hashes()[old], theirs.hashes()[new]);
        let kept = [theirs.hashes().contains(&before), ours.hashes().contains(&after)];
        Err(match (reader, kept) {
            _ if before == after => difference,
            (NONE, [true, true]) => {
                Difference::new("two instructions that must keep their order have not").at(old, new)
            }
            (NONE, [true, false]) => lacks(Age::Old, new),
            (NONE, [false, true]) => lacks(Age::New, old),
            (_, [false, false]) => difference,
            _ => self.other_value(Some(old), Some(new), reader),
        })
    }

    fn accept(&mut self, old: usize, new: usize, reader: u32) {
        for (counterpart, other) in [(&mut self.new_of[old], new), (&mut self.old_of[new], old)] {
            if *counterpart == NONE {
                *counterpart = other as u32;
            }
        }
        let pair = self.pairs.len() as u32;
        self.pairs.push(Pair { old: old as u32, new: new as u32, reader });
        let (ours, theirs) = (self.old.values.of_node(old), self.new.values.of_node(new));
        let is_call = self.old.function.cfg.transfers[old] == Transfer::CallUnknown;
        let operands = if is_call { ours.len() - self.registers.count() } else { ours.len() };
        for (position, (&ours, &theirs)) in ours.iter().zip(theirs).enumerate().rev() {
            if self.compared[ours as usize] != theirs
                && (position < operands || self.may_be_argument(position - operands, ours))
            {
                self.pending.push((ours, theirs, pair));
            }
        }
    }

    /// Whether the old version may have put something for a function that it calls in a register.
    fn may_be_argument(&self, register: usize, value: Id) -> bool {
        let (register, kernel) = (self.registers.register(register), self.old.kernel);
        let is_complete = kernel.is_entry && kernel.registers > 0 && !self.old.module.cubin.is_relocatable();
        let is_absent = is_complete && register.file == File::General && u32::from(register.number) >= kernel.registers;
        !is_absent && !matches!(self.old.values.all[value as usize], Value::Undefined(_))
    }

    /// Blames the pair that reads two unlike values, or its own reader if both of the pair are as they were.
    fn other_value(&self, mut old: Option<usize>, mut new: Option<usize>, reader: u32) -> Difference {
        let [old_hashes, new_hashes] = [self.old, self.new].map(|version| FxHashSet::from_iter(version.hashes()));
        let mut pair = self.pairs[reader as usize];
        while pair.reader != NONE {
            let (ours, theirs) = (self.old.hashes()[pair.old as usize], self.new.hashes()[pair.new as usize]);
            if ours == theirs || !new_hashes.contains(&ours) || !old_hashes.contains(&theirs) {
                break;
            }
            (old, new, pair) = (Some(pair.old as usize), Some(pair.new as usize), self.pairs[pair.reader as usize]);
        }
        let (ours, theirs) = (pair.old as usize, pair.new as usize);
        let reason = if values::passes_all_registers(self.old.function, &self.old.outline, ours) {
            "code that cannot be seen is given another value in some register"
        } else {
            "an instruction reads another value"
        };
        Difference::new(reason).at(ours, theirs).with(Age::Old, old, "the old value is written").with(
            Age::New,
            new,
            "the new value is written",
        )
    }
}

fn lacks(age: Age, index: usize) -> Difference {
    match age {
        Age::New => {
            Difference::new("the new version has nothing like an instruction with an effect, in the same place")
                .at(index, None)
        }
        Age::Old => {
            Difference::new("the new version adds an instruction that has an effect, or may fault").at(None, index)
        }
    }
}

/// Whether two instructions do the same to their operands.
#[inline]
pub(super) fn are_alike(ours: &Version, old: usize, theirs: &Version, new: usize) -> bool {
    let (Some(first), Some(second)) = (ours.function.nodes[old].instruction, theirs.function.nodes[new].instruction)
    else {
        return false;
    };
    let address = ours.outline.addresses.get(&(old as u32)).copied();
    let has_relocations = !ours.relocations.is_empty() || !theirs.relocations.is_empty();
    if ours.order.roles[old] != theirs.order.roles[new]
        || ours.values.of_node(old).len() != theirs.values.of_node(new).len()
        || address != theirs.outline.addresses.get(&(new as u32)).copied()
        || (has_relocations && ours.relocated(old) != theirs.relocated(new))
    {
        return false;
    }
    if first.untimed() == second.untimed() {
        return true;
    }
    // The guard of a pure instruction is compared where it selects the results.
    let is_pure = ours.order.roles[old] == Role::Pure;
    let guard = if is_pure { Layout::of(ours.function.target).guard } else { 0 };
    fn shape(function: &Function, index: usize, is_pure: bool) -> impl Iterator<Item = impl PartialEq> {
        let accesses =
            function.accesses(index).iter().skip(usize::from(is_pure && function.nodes[index].guard.is_some()));
        accesses.map(|access| (access.slot, access.first.file, access.count, access.role))
    }
    let address_bits = address.map_or(0, |(bits, _)| bits);
    (first.operation() ^ second.operation()) & !(guard | address_bits) == 0
        && shape(ours.function, old, is_pure).eq(shape(theirs.function, new, is_pure))
}

/// Compares the branches, the labels and the addresses that are held elsewhere.
pub(super) fn compare_flow(old: &Version, new: &Version) -> Outcome {
    fn transfers<'a>(version: &'a Version) -> impl Iterator<Item = usize> + 'a {
        let ends = version.outline.runs.iter().filter_map(|run| run.nodes.clone().next_back());
        ends.filter(|&index| version.function.cfg.transfers[index] != Transfer::Next)
    }
    let (ours, theirs) = (&old.outline, &new.outline);
    let is_same = |(ours, theirs): (&super::outline::Run, &super::outline::Run)| {
        (&ours.sources, ours.is_root) == (&theirs.sources, theirs.is_root)
    };
    let alike = ours.runs.iter().zip(&theirs.runs).take_while(|&runs| is_same(runs)).count();
    if alike == ours.runs.len() && alike == theirs.runs.len() {
        let Some((holder, ..)) = super::module::first_unmatched(&ours.held, &theirs.held) else { return Ok(()) };
        return Err(Difference::new(format!(
            "an address in `{}` leads to another place",
            holder.section.escape_ascii()
        )));
    }
    // One changed branch renumbers many runs, so it is found by what it does and by the branches that it passes over.
    let [before, after] = [old, new].map(|version| Vec::from_iter(transfers(version)));
    let target = |version: &Version, all: &[usize], index: usize| match version.function.cfg.transfers[index] {
        Transfer::Jump(target) | Transfer::Call(target) => Some(all.partition_point(|&other| other < target as usize)),
        _ => None,
    };
    let pairs = || before.iter().copied().zip(after.iter().copied());
    let unlike = pairs().find(|&(ours, theirs)| {
        values::operation(old.function, &old.outline, ours) != values::operation(new.function, &new.outline, theirs)
    });
    let changed =
        unlike.or_else(|| pairs().find(|&(ours, theirs)| target(old, &before, ours) != target(new, &after, theirs)));
    let start = |version: &Version| version.outline.runs.get(alike).and_then(|run| run.nodes.clone().next());
    let (ours, theirs) = changed.map_or((start(old), start(new)), |(ours, theirs)| (Some(ours), Some(theirs)));
    Err(Difference::new("its control flow has changed").at(ours, theirs))
}
