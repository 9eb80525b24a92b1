//! Faults that no control bits can cure.

use super::fault::{Clash, Fault};
use super::flow::Transfer;
use super::latency::{Dependence, Part};
use super::program::{Node, Program, Run};
use crate::Target;
use crate::assemble::UnitKind;
use crate::isa::roles::Side;
use crate::isa::{Access, File, Register};

pub(super) fn check(program: &Program, faults: &mut Vec<Fault>) {
    let graph = &program.graph;
    let reached = graph.reachable();
    // Code that no edge leads to may still be the target of an indirect jump or call.
    let has_hidden_edges = graph.has_unknown_jump || graph.transfers.contains(&Transfer::CallUnknown);
    for (at, node) in program.nodes.iter().enumerate() {
        let is_reached = reached[graph.block_of[at] as usize];
        if node.is_unknown() && (is_reached || has_hidden_edges) {
            faults.push(Fault::Unknown { at });
        } else if let Some(instruction) = node.instruction.filter(|_| !node.is_unknown()) {
            instruction.accesses(|access| faults.extend(bad_group(program.target, at, node, access)));
        }
        if graph.transfers[at] == Transfer::Astray && is_reached && program.kind != UnitKind::Bare {
            faults.push(Fault::Astray { at });
        }
        if node.class.and_then(|class| class.commits).is_some_and(|side| node.sets(side) == 0) {
            faults.push(Fault::Uncounted { at });
        }
    }
    let at = program.nodes.len().checked_sub(1);
    let is_known = |block: u32| !program.nodes[graph.blocks[block as usize].nodes.clone()].iter().any(Node::is_unknown);
    let runs_off = graph.open_end.is_some_and(|block| reached[block as usize] && is_known(block));
    if program.kind != UnitKind::Bare && (runs_off || at.is_none()) {
        faults.push(Fault::RunsOff { at });
    }
    if program.kind == UnitKind::Kernel {
        unwritten(program, &reached, faults);
    }
    unfenced(program, faults);
}

fn bad_group(target: Target, at: usize, node: &Node, access: Access) -> Option<Fault> {
    let run = Run::from(access);
    let registers = match run.first.file {
        File::General if !target.is_fermi() => 255,
        File::Uniform if target >= Target::Sm100 => 255,
        _ => 63,
    };
    let alignment = node.class.map_or(4, |class| class.alignment).min(access.alignment());
    if !run.first.number.is_multiple_of(alignment) {
        return Some(Fault::Misaligned { at, run, alignment });
    }
    (usize::from(run.first.number) + usize::from(run.count) > registers).then_some(Fault::Overlong { at, run })
}

/// A set of registers of the four kinds that hold data.
#[derive(Clone, Default)]
struct Registers([[u64; 4]; 4]);

impl Registers {
    const ALL: Self = Self([[u64::MAX; 4]; 4]);

    /// Adds a run, and gives the first of its registers that is new.
    #[inline]
    fn insert(&mut self, run: Run) -> Option<Register> {
        let mut new = None;
        for number in run.numbers().rev() {
            let word = &mut self.0[run.first.file as usize][number / 64];
            if *word >> (number % 64) & 1 == 0 {
                new = Some(Register { number: number as u8, ..run.first });
            }
            *word |= 1 << (number % 64);
        }
        new
    }

    fn merge(&mut self, other: &Self) -> bool {
        let before = self.0;
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(ours, theirs)| *ours |= theirs);
        self.0 != before
    }
}

/// Reports the reads of registers that no path from the start of the kernel writes.
fn unwritten(program: &Program, reached: &[bool], faults: &mut Vec<Fault>) {
    let graph = &program.graph;
    let mut anywhere = Registers::default();
    if graph.has_unknown_jump {
        program.uses.iter().filter(|used| used.side == Side::Write).for_each(|used| _ = anywhere.insert(used.run));
    }
    let mut by_block = vec![Vec::new(); graph.blocks.len()];
    let step = |block: usize, written: &mut Registers| {
        by_block[block].clear();
        written.merge(&anywhere);
        let mut reported = Registers::default();
        for at in graph.blocks[block].nodes.clone().filter(|_| reached[block]) {
            let node = &program.nodes[at];
            if node.is_unknown() || graph.transfers[at] == Transfer::CallUnknown {
                *written = Registers::ALL;
            }
            let is_named = |used: &&super::program::Use| used.slot.is_some() || used.part == Part::Guard;
            for used in program.uses_on(node, Side::Read).filter(is_named) {
                let is_missing =
                    |&number: &usize| written.0[used.run.first.file as usize][number / 64] >> (number % 64) & 1 == 0;
                let missing = used
                    .run
                    .numbers()
                    .find(is_missing)
                    .map(|number| Register { number: number as u8, ..used.run.first });
                let new = missing.and_then(|first| reported.insert(Run { first, count: 1 }));
                by_block[block].extend(new.map(|register| Fault::Unwritten { at, register }));
            }
            program.uses_on(node, Side::Write).for_each(|used| _ = written.insert(used.run));
        }
    };
    graph.solve(step, Registers::merge);
    let mut reported = Registers::default();
    faults.extend(by_block.into_iter().flatten().filter(|fault| match *fault {
        Fault::Unwritten { register: first, .. } => reported.insert(Run { first, count: 1 }).is_some(),
        _ => true,
    }));
}

/// Reports general registers that reach a warpgroup's matrix product with no `WARPGROUP.ARRIVE` after their last write.
fn unfenced(program: &Program, faults: &mut Vec<Fault>) {
    if !program.nodes.iter().any(|node| node.has(|class| class.is_warpgroup)) {
        return;
    }
    let mut by_block = vec![Vec::new(); program.graph.blocks.len()];
    // By register, an instruction that has written it since the last fence.
    let step = |block: usize, writers: &mut Vec<Option<u32>>| {
        by_block[block].clear();
        writers.resize(256, None);
        for second in program.graph.blocks[block].nodes.clone() {
            let node = &program.nodes[second];
            if node.has(|class| class.arrives) {
                writers.fill(None);
            }
            for used in program.uses(node).iter().filter(|used| used.run.first.file == File::General) {
                if !node.has(|class| class.is_warpgroup) {
                    writers[used.run.numbers()]
                        .iter_mut()
                        .filter(|_| used.side == Side::Write)
                        .for_each(|writer| *writer = Some(second as u32));
                } else if let Some((number, first)) =
                    used.run.numbers().find_map(|number| Some((number, writers[number]?)))
                {
                    let register = Register { number: number as u8, ..used.run.first };
                    let clash =
                        Clash { first: first as usize, second, register, dependence: Dependence::ReadAfterWrite };
                    by_block[block].push(Fault::Unfenced { clash });
                    writers.fill(None);
                }
            }
        }
    };
    program.graph.solve(step, |ours, theirs| {
        ours.resize(theirs.len(), None);
        let new = ours.iter_mut().zip(theirs).filter(|(ours, theirs)| ours.is_none() && theirs.is_some());
        new.map(|(ours, theirs)| *ours = *theirs).count() > 0
    });
    faults.extend(by_block.into_iter().flatten());
}
