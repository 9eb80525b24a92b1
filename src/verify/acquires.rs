//! The order of loads that nothing in their own words shows.
//!
//! Within a block of threads, ptxas writes an acquire as a load and then a `NOP`, and a volatile load from shared memory
//! as a plain one. `NOP`s have no counterparts, so all is judged by where those of the old version stood.

use rustc_hash::FxHashMap;

use super::difference::{Age, Difference};
use super::proof::Proof;
use crate::analysis::{Function, Transfer};
use crate::isa::Trait;

/// The nearest `NOP` from which the code runs straight on to an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fence {
    nop: u32,
    /// The first instruction from which the code runs straight on to the `NOP`.
    start: u32,
    /// Whether other paths join in between.
    is_bypassed: bool,
}

/// By old instruction, the `NOP` that it follows, if it is an access or a branch. Empty if there is none at all.
pub(super) struct Fences(Vec<Option<Fence>>);

impl Fences {
    pub fn of(function: &Function) -> Self {
        let (mut fences, mut last, mut start) = (Vec::new(), None, 0);
        if !function.traits.contains(Trait::MAY_ACQUIRE) {
            return Self(fences);
        }
        for (index, (node, &transfer)) in function.nodes.iter().zip(&function.cfg.transfers).enumerate() {
            if node.is(Trait::NOP) {
                last = Some(Fence { nop: index as u32, start, is_bypassed: false });
            } else if let Some(fence) = &mut last {
                fence.is_bypassed |= function.cfg.is_join(index);
                let goes_on = ![Transfer::Next, Transfer::Stop, Transfer::Jump(index as u32)].contains(&transfer);
                if node.uses_memory() || goes_on || (transfer == Transfer::Stop && node.guard.is_some()) {
                    fences.resize(function.nodes.len(), None);
                    fences[index] = last;
                }
            }
            if transfer != Transfer::Next {
                (last, start) = (None, index as u32 + 1);
            }
        }
        Self(fences)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn before(&self, index: usize) -> Option<Fence> {
        *self.0.get(index)?
    }

    /// Whether a `NOP` lies on the way from a load to another instruction. `is_carried` says that the way leads round a loop.
    pub fn separate(&self, load: usize, other: usize, is_carried: bool) -> bool {
        self.before(other).is_some_and(|fence| {
            if fence.is_bypassed {
                (fence.start..fence.nop).contains(&(load as u32))
            } else {
                is_carried || self.before(load) != Some(fence)
            }
        })
    }
}

/// No access may come before a load that it followed across a `NOP`, and no load before one of the same address.
pub(super) fn compare_order(proof: &Proof) -> Result<(), Difference> {
    let (old, new) = (proof.old.function, proof.new.function);
    if !new.traits.contains(Trait::MAY_ACQUIRE) {
        return Ok(());
    }
    let (mut fences, mut repeated) = (None, None);
    // The accesses that have been seen, of all and of the loads that may be volatile, that came last in the old version.
    let (mut last_access, mut last_load) = (0, 0);
    for (theirs, node) in new.nodes.iter().enumerate().filter(|(_, node)| node.uses_memory()) {
        let Some(ours) = proof.old_of(theirs) else { continue };
        if ours < last_access && node.is(Trait::MAY_ACQUIRE) {
            let fence = fences.get_or_insert_with(|| Fences::of(old)).before(last_access);
            if fence.is_some_and(|fence| ours < fence.nop as usize) {
                let difference =
                    Difference::new("an access has passed a load that may acquire, as a `NOP` after it shows");
                return Err(difference.at(last_access, proof.new_of(last_access)).with(Age::New, theirs, "the load"));
            }
        }
        if node.may_be_volatile() {
            if ours < last_load {
                repeated.get_or_insert_with(|| compare_repeated_loads(proof));
            }
            last_load = last_load.max(ours);
        }
        last_access = last_access.max(ours);
    }
    repeated.unwrap_or(Ok(()))
}

fn compare_repeated_loads(proof: &Proof) -> Result<(), Difference> {
    let (old, mut last_alike) = (proof.old, FxHashMap::default());
    for ours in old.outline.nodes().filter(|&index| old.function.nodes[index].may_be_volatile()) {
        let Some(theirs) = proof.new_of(ours).filter(|_| !old.function.nodes[ours].never_runs()) else { continue };
        let operation = old.function.nodes[ours].instruction.map(|instruction| instruction.operation());
        let earlier = last_alike.insert((old.order.positions[ours], operation, old.operands(ours)), theirs);
        if earlier.is_some_and(|earlier| earlier > theirs) {
            let difference = Difference::new(
                "two loads of one address in shared memory, which may be volatile, have changed places",
            );
            return Err(difference.at(ours, theirs).with(Age::New, earlier, "it has passed"));
        }
    }
    Ok(())
}
