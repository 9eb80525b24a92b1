//! A kernel as it is executed: each instruction lowered to one operation, or to a few.

use rustc_hash::FxHashMap;

use super::Element;
use super::lanes::{Mask, Register, Registers, Source, join};
use crate::Instruction;

#[derive(Default)]
pub(super) struct Program {
    pub operations: Vec<Operation>,
    pub sites: Vec<Site>,
    /// The site at each code address that may be jumped to.
    pub site_at: FxHashMap<u32, u32>,
    /// The registers that some operation writes.
    pub written: Vec<Register>,
    /// Whether some operation may write shared memory.
    pub writes_shared: bool,
    /// Whether some operation may access less than a word of shared memory.
    pub splits_shared_words: bool,
    pub has_calls: bool,
}

/// A place in the code: an instruction, a word that is none, or the end of a function.
pub(super) struct Site {
    /// The index of its function in the cubin.
    pub function: usize,
    pub offset: u32,
    pub instruction: Option<Instruction>,
    /// The index of its first operation.
    pub start: u32,
}

pub(super) struct Operation {
    pub action: Action,
    pub guard: Option<Source>,
    /// Whether it is the last of its instruction.
    pub is_last: bool,
    /// Whether its threads then wait to reconverge, as `.S` asks.
    pub reconverges: bool,
    pub site: u32,
    /// Its operands that are registers, and the values of those that are not.
    pub reads: Box<[Source]>,
    pub constants: Box<[u32]>,
    pub writes: Box<[Register]>,
    /// Whether it reads a register that nothing in the program writes.
    pub reads_orphan: bool,
}

/// Works out some registers from others, in the lanes of a mask.
pub(super) type Compute = Box<dyn Fn(&mut Registers, Mask) + Send + Sync>;

pub(super) enum Action {
    Compute(Compute, Dataflow),
    Load(Transfer),
    Store(Transfer),
    Atomic(Box<Atomic>),
    /// A load that tries to take the address's lock, and a predicate that says whether it did.
    Lock(Transfer, Register),
    /// A store that gives up the lock. With a predicate, it stores only if it had the lock, and says whether it did.
    Unlock(Transfer, Option<Register>),
    Fetch(Box<Fetch>),
    /// Flow of control, in the threads whose flags pass a test.
    Flow(Flow, Option<FlagTest>),
    Barrier(Box<Barrier>),
    Fence,
    /// Reads the low or the high half of the clock.
    Clock {
        output: Register,
        is_high: bool,
    },
    Service(Service),
    Nothing,
    /// Stops the run with this message.
    Stop(String),
}

/// How a computation's results depend on its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dataflow {
    Arithmetic,
    /// It moves bits about, and a compiler may do that with bits that were never written.
    Move,
    /// It reads other lanes.
    Exchange,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Generic,
    Shared,
    Local,
    Constant(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub space: Space,
    /// The low and the high half.
    pub base: [Source; 2],
    pub offset: u64,
    /// The bits of the sum that count.
    pub bits: u64,
}

impl Address {
    #[inline(always)]
    pub fn of(&self, registers: &Registers, lane: usize) -> u64 {
        let [low, high] = self.base;
        join(registers[low.register][lane], registers[high.register][lane]).wrapping_add(self.offset) & self.bits
    }
}

/// A move between memory and registers.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub address: Address,
    /// In bytes: 1, 2, 4, 8 or 16.
    pub size: u32,
    pub is_signed: bool,
    pub data: [Register; 4],
    /// Whether it is a load that is meant to see the writes of threads that it has not synchronised with.
    pub polls: bool,
}

impl Transfer {
    #[inline(always)]
    pub fn registers(&self) -> &[Register] {
        &self.data[..self.size.div_ceil(4) as usize]
    }
}

pub(super) struct Atomic {
    /// Its registers take the old value.
    pub transfer: Transfer,
    pub b: [Source; 2],
    pub c: [Source; 2],
    pub element: Element,
    /// The new value, from the type, the old value, `b` and `c`.
    pub update: fn(Element, u64, u64, u64) -> u64,
}

/// A read of a texture.
pub(super) struct Fetch {
    /// The slot or, with an `indirect` one, nothing.
    pub slot: u32,
    pub indirect: Option<Source>,
    pub kind: FetchKind,
    pub coordinates: Vec<Source>,
    /// The register of each channel that is asked for.
    pub outputs: Vec<(usize, Register)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FetchKind {
    /// At integer coordinates.
    Load,
    /// At float coordinates.
    Sample,
    Dimensions,
}

/// A test of the flags: bit N says whether it holds when they are N.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FlagTest(pub u16);

impl FlagTest {
    #[inline(always)]
    pub fn of(self, flags: u32) -> u32 {
        u32::from(self.0) >> (flags & 0xf) & 1
    }
}

#[derive(Clone, Copy)]
pub(super) enum Flow {
    Branch {
        to: Destination,
        only_if_uniform: bool,
    },
    Call(Destination),
    Push(Meeting, Destination),
    /// Waits at the nearest meeting of this kind.
    Leave(Meeting),
    Exit,
}

/// Why threads wait on the reconvergence stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meeting {
    /// They have yet to run their side of a branch.
    Divergence,
    Reconverge,
    Break,
    Continue,
    Return,
    LongJump,
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Site(u32),
    /// The address `base + index`.
    Computed {
        base: u32,
        index: Source,
    },
    /// The address `base` plus the word at `offset + index` of a constant bank.
    Table {
        base: u32,
        bank: u32,
        offset: u32,
        index: Source,
    },
}

pub(super) struct Barrier {
    pub number: Source,
    /// How many threads take part, in the bits from `count_shift` up. Zero means all.
    pub count: Source,
    pub count_shift: u32,
    pub waits: bool,
    pub vote: Option<Vote>,
}

/// A reduction over the threads at a barrier.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub predicate: Source,
    /// Whether the truth needs all threads to say yes, and not just one.
    pub needs_all: bool,
    pub count: Register,
    pub truth: Register,
}

/// A function that the driver supplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    Print,
    Allocate,
    Free,
    AssertionFailed,
}
