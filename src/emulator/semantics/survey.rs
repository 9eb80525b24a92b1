//! Notes what a lowered kernel does as a whole, and which of its loads expect other threads' stores.

use crate::emulator::lanes::Register;
use crate::emulator::load::Image;
use crate::emulator::program::{
    Action, Dataflow, Destination, Flow, LoweredKernel, Operation, Ordering, Space, StackEntryKind,
};
use crate::emulator::update::Operator;
use crate::isa::{self, Trait};

/// How many operations may lie between the first read of a compare-and-swap loop and its swap or locking load.
const RETRY_DISTANCE: usize = 256;
/// The most operations in a loop that only waits for a word to change.
const POLLING_LOOP: usize = 96;

pub(super) fn survey(kernel: &mut LoweredKernel, image: &Image<'_>) {
    let mut is_written = [false; Register::LIMIT];
    // The driver's functions leave their results in R4 and R5.
    let results = [4, 5].map(Register::general).into_iter().filter(|_| image.has_externals());
    for register in kernel.operations.iter().flat_map(|operation| operation.writes.iter().copied()).chain(results) {
        if !std::mem::replace(&mut is_written[register.row()], true) {
            kernel.written.push(register);
        }
    }
    for operation in &mut kernel.operations {
        let is_unwritten = |register: Register| !register.is_preset() && !is_written[register.row()];
        operation.reads_unwritten_register = !matches!(operation.action, Action::Compute(_, Dataflow::Move))
            && operation.reads.iter().any(|source| is_unwritten(source.register));
        kernel.has_calls |= matches!(operation.action, Action::Flow(Flow::Push(StackEntryKind::Return, _), _));
    }
    for instruction in kernel.sites.iter().filter_map(|site| site.instruction) {
        kernel.has_calls |= instruction.is(Trait::CALL);
        kernel.writes_shared |= instruction.effects().is_none_or(|effects| effects.stores.contains(isa::Space::SHARED));
    }
    mark_retry_loads(&mut kernel.operations);
    mark_acquiring_loads(kernel);
    mark_polling_loads(kernel);
}

/// An acquire of shared memory, such as the test of a memory barrier on `sm_8x`, is a plain load and then a `NOP`.
fn mark_acquiring_loads(kernel: &mut LoweredKernel) {
    let mut precedes_nop = false;
    for operation in kernel.operations.iter_mut().rev() {
        let is = |wanted| kernel.sites[operation.site as usize].instruction.is_some_and(|found| found.is(wanted));
        match &mut operation.action {
            _ if is(Trait::NOP) => precedes_nop = true,
            Action::Compute(..) | Action::Nothing => {}
            Action::Load(transfer) if precedes_nop && is(Trait::MAY_ACQUIRE) => {
                (transfer.ordering, precedes_nop) = (Ordering::Strong, false);
            }
            _ => precedes_nop = false,
        }
    }
}

/// A compare-and-swap loop starts with a plain load, whose race with other threads' swaps is harmless.
fn mark_retry_loads(operations: &mut [Operation]) {
    let mut distance = RETRY_DISTANCE;
    for operation in operations.iter_mut().rev() {
        distance += 1;
        match &mut operation.action {
            Action::Lock(..) => distance = 0,
            Action::Atomic(atomic) if atomic.works_in_shared && atomic.update.operator == Operator::CompareAndSwap => {
                distance = 0;
            }
            Action::Barrier(_) => distance = RETRY_DISTANCE,
            Action::Load(transfer) if distance < RETRY_DISTANCE => transfer.ordering = Ordering::Strong,
            _ => {}
        }
    }
}

/// A volatile load from shared memory looks like any other, but only one that waits for another thread is repeated, at
/// one address, in a loop that has no barrier, changes no memory and branches on the value.
fn mark_polling_loads(kernel: &mut LoweredKernel) {
    for end in 0..kernel.operations.len() {
        let Action::Flow(Flow::Branch(Destination::Site(site), _), _) = kernel.operations[end].action else { continue };
        let start = kernel.sites[site as usize].start as usize;
        let Some(body) = kernel.operations.get(start..end).filter(|body| body.len() <= POLLING_LOOP) else {
            continue;
        };
        let only_looks = |operation: &Operation| match &operation.action {
            Action::Flow(flow, _) => !matches!(flow, Flow::Call(_)),
            action => matches!(
                action,
                Action::Compute(..) | Action::Load(_) | Action::Clock { .. } | Action::Fence | Action::Nothing
            ),
        };
        if !body.iter().all(only_looks) {
            continue;
        }
        let (varying, test) = (varying_registers(body), &kernel.operations[start..=end]);
        let is_polling = |(index, operation): &(usize, &Operation)| {
            matches!(operation.action, Action::Load(transfer) if matches!(transfer.address.space, Space::Shared | Space::Generic))
                && !operation.reads.iter().any(|source| varying.contains(&source.register))
                && decides_a_branch(&test[*index..])
        };
        for index in test.iter().enumerate().filter(is_polling).map(|(index, _)| start + index).collect::<Vec<_>>() {
            if let Action::Load(transfer) = &mut kernel.operations[index].action {
                transfer.ordering = Ordering::Polling;
            }
        }
    }
}

/// Whether a branch among some operations depends on the result of the first.
fn decides_a_branch(operations: &[Operation]) -> bool {
    let mut derived = operations[0].writes.to_vec();
    operations[1..].iter().any(|operation| {
        let depends = operation.reads.iter().chain(&operation.guard).any(|source| derived.contains(&source.register));
        derived.extend(operation.writes.iter().filter(|_| depends));
        depends && matches!(operation.action, Action::Flow(..))
    })
}

/// The registers that may hold something else in each turn of a loop: those that it writes, unless it computes them
/// afresh from others that do not vary.
fn varying_registers(body: &[Operation]) -> Vec<Register> {
    let mut varying: Vec<_> = body.iter().flat_map(|operation| operation.writes.iter().copied()).collect();
    for operation in body {
        let is_steady = matches!(operation.action, Action::Compute(..))
            && !operation.reads.iter().chain(&operation.guard).any(|source| varying.contains(&source.register));
        for register in operation.writes.iter().filter(|_| is_steady) {
            // Each write has an entry of its own, so a register is steady only if all its writes are.
            varying.iter().position(|other| other == register).map(|index| varying.swap_remove(index));
        }
    }
    varying
}
