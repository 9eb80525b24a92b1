//! Makes each instruction wait for the barriers that order its registers.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::program::{Node, Program};
use crate::check::scoreboard::{Pending, Scoreboard};
use crate::isa::File;
use crate::isa::roles::Side;

/// How often the bits are revised for the sake of lines that have their own. Real code needs two or three rounds.
const MOST_ROUNDS: usize = 12;

/// How many instructions one search for a place to wait may look at.
const LONGEST_SEARCH: usize = 2000;

/// Of the barriers in `cover`, the one that is released first after an instruction's read or write.
pub(in crate::check) fn best_barrier(origin: &Node, side: Side, cover: u8) -> Option<u8> {
    let masks = [origin.sets(side), origin.sets(Side::Write), 0x3f];
    masks.into_iter().find(|mask| mask & cover != 0).map(|mask| (mask & cover).trailing_zeros() as u8)
}

fn best_mask(program: &Program, entry: &Pending) -> u8 {
    best_barrier(&program.nodes[entry.origin as usize], entry.side(), entry.cover()).map_or(0, |barrier| 1 << barrier)
}

/// Says whether every access is ordered.
pub(super) fn add(program: &mut Program, is_free: &[bool]) -> bool {
    let mut allowed = FxHashMap::default();
    for _ in 0..MOST_ROUNDS {
        let before: Vec<_> = program.nodes.iter().map(|node| node.control).collect();
        let (waits, unmet) = find(program, is_free);
        if !unmet.is_empty() {
            unmet.iter().for_each(|(entry, user)| revise(program, is_free, entry, *user, &mut allowed));
            if program.nodes.iter().map(|node| node.control).ne(before) {
                continue;
            }
        }
        program.nodes.iter_mut().zip(waits).for_each(|(node, wait_mask)| node.control.wait_mask = wait_mask);
        return unmet.is_empty();
    }
    let (waits, unmet) = find(program, is_free);
    program.nodes.iter_mut().zip(waits).for_each(|(node, wait_mask)| node.control.wait_mask = wait_mask);
    unmet.is_empty()
}

/// Each instruction's wait mask, and the accesses that reach an instruction which cannot wait for them.
fn find(program: &Program, is_free: &[bool]) -> (Vec<u8>, Vec<(Pending, usize)>) {
    let mut waits: Vec<_> = program.nodes.iter().map(|node| node.control.wait_mask).collect();
    for (index, node) in
        program.nodes.iter().enumerate().filter(|(_, node)| node.class.is_none_or(|class| class.awaited.is_some()))
    {
        let barriers = node
            .class
            .and_then(|class| class.awaited)
            .map_or(node.sets(Side::Read) | node.sets(Side::Write), |side| node.sets(side));
        program.graph.after(index, &mut |next| waits[next] |= if is_free[next] { barriers } else { 0 });
    }
    let mut unmet = vec![Vec::new(); program.graph.blocks.len()];
    let step = |block: usize, board: &mut Scoreboard| {
        unmet[block].clear();
        for index in program.graph.blocks[block].nodes.clone() {
            let (node, wait) = (&program.nodes[index], &mut waits[index]);
            board.wait(*wait);
            let mut need = |entry: &Pending| {
                if is_free[index] && entry.cover() & *wait == 0 {
                    *wait |= best_mask(program, entry);
                }
                if entry.cover() & *wait == 0 || !is_free[index] {
                    unmet[block].push((*entry, index));
                }
            };
            board.take_clashes(program, index, |entry, _| need(entry));
            if node.has(|class| class.arrives) {
                // The fence orders only what has been written by then.
                let products = program.nodes[index + 1..].iter().zip(index + 1..).take(LONGEST_SEARCH);
                let products = products.take_while(|(later, _)| !later.has(|class| class.arrives));
                for (_, product) in products.filter(|(later, _)| later.has(|class| class.is_warpgroup)) {
                    let is_ordinary =
                        |entry: &Pending| !program.nodes[entry.origin as usize].has(|class| class.is_warpgroup);
                    let is_general = |register: crate::isa::Register| register.file == File::General;
                    board.clone().take_clashes(program, product, |entry, clash| {
                        if is_free[index] && is_ordinary(entry) && is_general(clash.register) {
                            need(entry);
                        }
                    });
                }
            }
            let is_boundary = program.is_boundary(index);
            if is_boundary || node.has(|class| class.drains) || node.is("EXIT") {
                let matters = |entry: &&Pending| {
                    let is_bulk = program.nodes[entry.origin as usize].has(|class| class.reads_uniform_late);
                    entry.cover() & 0x3f != 0 && (!node.is("EXIT") || is_bulk && entry.side() == Side::Read)
                };
                let is_needed = |entry: &&Pending| is_free[index] || (is_boundary && is_free[entry.origin as usize]);
                board.pending().iter().filter(matters).filter(is_needed).for_each(&mut need);
            }
            board.wait(*wait);
            if program.leaves(index) && node.guard.is_none() {
                board.clear();
            }
            board.issue(program, index);
        }
    };
    program.graph.solve(step, Scoreboard::merge);
    (waits, unmet.concat())
}

/// Orders an access before a line whose bits are fixed: by a wait on an earlier line, or else by having it use a
/// barrier that is waited for anyway. `allowed` keeps the barriers that still suit each setter.
fn revise(
    program: &mut Program,
    is_free: &[bool],
    entry: &Pending,
    user: usize,
    allowed: &mut FxHashMap<(usize, bool), u8>,
) {
    let setter = entry.setter as usize;
    let (mut hosts, mut awaited) = (Vec::new(), None);
    let (mut work, mut seen) = (vec![(user, program.nodes[user].control.wait_mask)], FxHashSet::default());
    while let Some((index, mask)) = work.pop().filter(|_| seen.len() < LONGEST_SEARCH) {
        program.graph.before(index, &mut |earlier| {
            if earlier == setter {
                awaited = Some(awaited.unwrap_or(0x3f) & mask);
            } else if is_free[earlier] {
                hosts.push(earlier);
            } else if seen.insert(earlier) {
                work.push((earlier, mask | program.nodes[earlier].control.wait_mask));
            }
        });
    }
    let Some(awaited) = awaited else {
        let barrier = best_mask(program, entry);
        return hosts.into_iter().for_each(|host| program.nodes[host].control.wait_mask |= barrier);
    };
    let side = if program.nodes[setter].sets(entry.side()) == 0 { Side::Write } else { entry.side() };
    let suits = allowed.entry((setter, side == Side::Write)).or_insert(0x3f);
    if is_free[setter] && program.nodes[setter].sets(side) != 0 && *suits & awaited != 0 {
        *suits &= awaited;
        program.nodes[setter].set_barrier(side, suits.trailing_zeros() as u8);
    }
}
