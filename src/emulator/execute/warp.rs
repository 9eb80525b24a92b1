//! A warp, and the loop that executes its operations.

use super::Device;
use super::barrier::Arrival;
use super::block::{Common, Scratch};
use super::services::Host;
use super::stack::Stack;
use crate::emulator::checks::{Shadow, Use};
use crate::emulator::fault::{Fault, Result};
use crate::emulator::lanes::{ALL, Mask, Register, Registers, WARP, first, lanes_where, members, split};
use crate::emulator::launch::index_of;
use crate::emulator::program::{Action, Destination, FlagTest, Flow, Meeting};
use crate::emulator::watch::Counts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// At a barrier.
    Waiting,
    Exited,
    Failed,
}

/// Why a warp's turn has ended.
pub(super) enum Pause {
    Turn,
    Barrier(Arrival),
    Exit,
}

pub(in crate::emulator) struct Warp {
    pub number: u32,
    pub registers: Box<Registers>,
    pub shadow: Option<Box<Shadow>>,
    pub stack: Stack,
    /// The local memory of its threads, interleaved.
    pub local: Scratch,
    /// The instructions that it has executed, which is also its clock.
    pub steps: u64,
    pub is_traced: bool,
    pub(super) state: State,
    /// The barrier that it waits at.
    pub(super) arrival: Option<Arrival>,
}

impl Warp {
    pub(super) fn new(device: &Device<'_>, number: u32) -> Self {
        let mut registers = Registers::new();
        registers[Register::THREAD] = std::array::from_fn(|lane| 32 * number + lane as u32);
        registers[Register::THREAD_INDEX] = registers[Register::THREAD].map(|thread| {
            let [x, y, z] = index_of(thread.into(), device.launch.block);
            z << 26 | y << 16 | x
        });
        let (shadow, stack, local) = (device.options.checks.then(Shadow::new), Stack::default(), Scratch::default());
        Self { number, registers, shadow, stack, local, steps: 0, is_traced: false, state: State::Ready, arrival: None }
    }

    pub(super) fn start(&mut self, device: &Device<'_>, block: [u32; 3]) {
        // What an earlier block left must not show, or results would depend on which thread ran it.
        for &register in &device.program.written {
            self.registers[register] = [0; WARP];
        }
        for (register, coordinate) in Register::BLOCK_INDEX.into_iter().zip(block) {
            self.registers[register] = [coordinate; WARP];
        }
        self.shadow.iter_mut().for_each(|shadow| shadow.clear());
        self.stack.start(!ALL.unbounded_shl(device.launch.threads() - 32 * self.number));
        self.local.clear();
        self.is_traced = device.options.trace.is_some_and(|trace| (trace.block, trace.warp) == (block, self.number));
        (self.steps, self.state, self.arrival) = (0, State::Ready, None);
    }
}

/// A warp that is running, with all that it can reach.
pub(in crate::emulator) struct Core<'a> {
    pub device: &'a Device<'a>,
    pub(super) host: &'a Host,
    pub block: &'a mut Common,
    pub warp: &'a mut Warp,
    /// By site, or empty if there is no profile.
    pub counts: &'a mut [Counts],
    /// That of the operation being executed.
    pub site: u32,
}

impl Core<'_> {
    pub fn thread(&self, lane: usize) -> u32 {
        32 * self.warp.number + lane as u32
    }

    /// A fault of this operation, in the lowest of some lanes.
    #[cold]
    pub fn fault(&self, lanes: Mask, message: impl Into<String>) -> Box<Fault> {
        Fault::new(self.site, self.thread(first(lanes)), message)
    }

    pub(super) fn out_of_steps(&mut self) -> Box<Fault> {
        self.warp.stack.resume();
        self.site = self.device.program.operations[self.warp.stack.next as usize].site;
        let message = format!("probably an endless loop: still running after {} steps", self.block.steps);
        self.fault(self.warp.stack.active, message).help("if the block needs more, raise `--max-steps`")
    }

    /// Executes at most `steps` instructions.
    pub(super) fn run(&mut self, steps: u64) -> Result<Pause> {
        let is_watched = self.warp.is_traced || !self.counts.is_empty();
        match (self.warp.shadow.is_some(), is_watched) {
            (false, false) => self.run_with::<false, false>(steps),
            (true, false) => self.run_with::<true, false>(steps),
            (_, true) => self.run_with::<true, true>(steps),
        }
    }

    fn run_with<const CHECKED: bool, const WATCHED: bool>(&mut self, steps: u64) -> Result<Pause> {
        let (operations, end) = (&self.device.program.operations[..], self.warp.steps + steps);
        while self.warp.stack.resume() {
            if self.warp.steps == end {
                return Ok(Pause::Turn);
            }
            let (operation, active) = (&operations[self.warp.stack.next as usize], self.warp.stack.active);
            self.warp.stack.next += 1;
            self.warp.steps += u64::from(operation.is_last);
            self.site = operation.site;
            let mask = operation.guard.map_or(active, |guard| active & self.warp.registers.holds(guard));
            if WATCHED {
                self.watch_before(operation, mask);
            }
            let mut arrival = None;
            match &operation.action {
                Action::Compute(compute, dataflow) if CHECKED => {
                    self.compute_checked(operation, compute, *dataflow, mask)?
                }
                Action::Compute(compute, _) if mask != 0 => compute(&mut self.warp.registers, mask),
                Action::Compute(..) | Action::Nothing => {}
                _ => {
                    if CHECKED {
                        self.check_operands(operation, mask)?;
                    }
                    if mask != 0 {
                        arrival = self.act(&operation.action, mask)?;
                    }
                }
            }
            if WATCHED {
                self.watch_after(operation, mask);
            }
            if operation.reconverges {
                self.require(operation.guard.as_slice(), active, Use::Guard)?;
                self.leave(Meeting::Reconverge, mask)?;
            }
            if let Some(arrival) = arrival {
                return Ok(Pause::Barrier(arrival));
            }
        }
        Ok(Pause::Exit)
    }

    /// Does what is not a computation, in at least one lane.
    #[inline(always)]
    fn act(&mut self, action: &Action, mask: Mask) -> Result<Option<Arrival>> {
        match action {
            Action::Load(transfer) => self.load(transfer, mask)?,
            Action::Store(transfer) => self.store(transfer, mask)?,
            Action::Flow(flow, test) => self.flow(flow, *test, mask)?,
            Action::Barrier(barrier) => return self.reach_barrier(barrier, mask).map(Some),
            Action::Atomic(atomic) => self.atomic(atomic, mask)?,
            Action::Lock(transfer, output) => self.lock(transfer, *output, mask)?,
            Action::Unlock(transfer, output) => self.unlock(transfer, *output, mask)?,
            Action::Fetch(fetch) => self.fetch(fetch, mask)?,
            Action::Service(service) => self.serve(*service, mask)?,
            Action::Fence => {
                std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
                self.block.races.iter_mut().for_each(|races| races.fence(self.warp.number));
            }
            &Action::Clock { output, is_high } => {
                self.warp.set(output, &[split(self.warp.steps)[usize::from(is_high)]; WARP], mask);
            }
            Action::Stop(message) => return Err(self.fault(mask, message)),
            Action::Compute(..) | Action::Nothing => {}
        }
        Ok(None)
    }

    #[inline(always)]
    fn flow(&mut self, flow: &Flow, test: Option<FlagTest>, mask: Mask) -> Result {
        let flags = &self.warp.registers[Register::FLAGS];
        let mask = test.map_or(mask, |test| mask & lanes_where(|lane| test.of(flags[lane]) != 0));
        let (active, next) = (self.warp.stack.active, self.warp.stack.next);
        if mask != 0 && mask != active {
            self.count(|counts| counts.divergences += 1);
        }
        match *flow {
            _ if mask == 0 => Ok(()),
            Flow::Branch { only_if_uniform: true, .. } if mask != active => Ok(()),
            Flow::Branch { to: Destination::Site(site), .. } if mask == active => {
                self.warp.stack.next = self.device.program.sites[site as usize].start;
                Ok(())
            }
            Flow::Branch { to, .. } => self.branch(to, mask),
            Flow::Call(to) => {
                // Threads that do not call wait where the others return to.
                self.push(Meeting::Return, active, next)?;
                self.warp.stack.active = mask;
                self.branch(to, mask)
            }
            Flow::Push(meeting, to) => self.push(meeting, active, self.resolve(to, first(mask))?),
            Flow::Leave(meeting) => self.leave(meeting, mask),
            Flow::Exit => {
                self.warp.stack.exit(mask);
                Ok(())
            }
        }
    }

    fn push(&mut self, meeting: Meeting, lanes: Mask, next: u32) -> Result {
        if self.warp.stack.push(meeting, lanes, next) { Ok(()) } else { Err(self.overflow(lanes)) }
    }

    fn overflow(&self, lanes: Mask) -> Box<Fault> {
        let fault = self.fault(lanes, "the reconvergence stack overflows");
        fault.help("look for endless recursion, or a loop whose `SSY`, `PBK` or `PCNT` is never used")
    }

    fn branch(&mut self, to: Destination, mask: Mask) -> Result {
        let (target, mut together) = (self.resolve(to, first(mask))?, mask);
        if let Destination::Computed { index, .. } | Destination::Table { index, .. } = to {
            let registers = &self.warp.registers;
            together &= lanes_where(|lane| registers.get(index, lane) == registers.get(index, first(mask)));
            for lane in members(mask & !together) {
                together |= u32::from(self.resolve(to, lane)? == target) << lane;
            }
        }
        if together != mask && mask == self.warp.stack.active {
            self.count(|counts| counts.divergences += 1);
        }
        if !self.warp.stack.branch(mask, target) {
            return Err(self.overflow(mask));
        }
        let mut others = mask & !together;
        while others != 0 {
            let target = self.resolve(to, first(others))?;
            let lanes = members(others).filter(|&lane| self.resolve(to, lane).is_ok_and(|own| own == target));
            let lanes = lanes.fold(0, |lanes, lane| lanes | 1 << lane);
            self.push(Meeting::Divergence, lanes, target)?;
            others &= !lanes;
        }
        self.warp.stack.active = together;
        Ok(())
    }

    /// The index of the operation that a lane goes to.
    fn resolve(&self, to: Destination, lane: usize) -> Result<u32> {
        let (program, registers) = (self.device.program, &self.warp.registers);
        let address = match to {
            Destination::Site(site) => return Ok(program.sites[site as usize].start),
            Destination::Computed { base, index } => base.wrapping_add(registers.get(index, lane)),
            Destination::Table { base, bank, offset, index } => {
                let entry =
                    self.device.image.constant(bank, offset.wrapping_add(registers.get(index, lane)) & 0xffff, 4);
                base.wrapping_add(entry.map_err(|message| self.fault(1 << lane, message))? as u32)
            }
        };
        let site = program.site_at.get(&address).map(|&site| &program.sites[site as usize]);
        site.map(|site| site.start)
            .ok_or_else(|| self.fault(1 << lane, format!("there is no instruction at {address:#x} to go to")))
    }

    fn leave(&mut self, meeting: Meeting, mask: Mask) -> Result {
        if mask == 0 || self.warp.stack.leave(meeting, mask) {
            return Ok(());
        }
        let (used, missing) = match meeting {
            // Returning from the kernel itself ends the thread.
            Meeting::Return | Meeting::Divergence => {
                self.warp.stack.exit(mask);
                return Ok(());
            }
            Meeting::Reconverge => (".S", "SSY"),
            Meeting::Break => ("BRK", "PBK"),
            Meeting::Continue => ("CONT", "PCNT"),
            Meeting::LongJump => ("LONGJMP", "PLONGJMP"),
        };
        Err(self.fault(mask, format!("`{used}` has nowhere to go: no `{missing}` is on the reconvergence stack")))
    }
}

impl Warp {
    /// Writes values that are known to be defined.
    #[inline(always)]
    pub fn set(&mut self, register: Register, values: &[u32; WARP], mask: Mask) {
        self.registers.set(register, values, mask);
        if let Some(shadow) = &mut self.shadow {
            shadow.define(register, mask);
        }
    }
}
