//! A kernel or a device function, decoded.

use std::ops::Range;

use super::{Cfg, RegisterRange};
use crate::cubin::{Cubin, Kernel};
use crate::isa::{Access, Effects, File, Layout, Register, Space, Trait, Word};
use crate::unit::{Unit, UnitKind};
use crate::{Control, Instruction, Target};

/// How many instructions [`Function::sole_writer`] looks back over. The limit keeps its callers linear.
const WRITER_REACH: usize = 256;

const TOP_SHIFT: u32 = u128::BITS - u32::BITS;

/// One section of code, with the routines that the compiler has copied into it. An "index" is a place in `nodes`.
pub(crate) struct Function {
    pub target: Target,
    pub layout: &'static Layout,
    pub kind: UnitKind,
    /// The address of the first byte.
    pub address: u64,
    pub nodes: Vec<Node>,
    pub cfg: Cfg,
    /// The traits that any of its instructions has, by which an analysis can tell that it has nothing to do.
    pub traits: Trait,
    /// Whether every node has its effects.
    pub is_modelled: bool,
    /// The register accesses of all nodes, one node after another.
    accesses: Vec<Access>,
    /// The offsets, in order, of the instructions that the linker or the loader completes.
    relocated: Vec<u32>,
}

/// One word of code.
pub(crate) struct Node {
    pub offset: u32,
    /// `None` if the word is no known instruction.
    pub instruction: Option<Instruction>,
    /// `None` if the word is not known or not modelled. Its accesses are then only a guess.
    pub effects: Option<&'static Effects>,
    pub guard: Option<Guard>,
    /// The top of the word, and whether its family has control bits there.
    top_bits: u32,
    has_control: bool,
    /// One more than the highest general register that it uses.
    pub register_count: u8,
    /// One bit for each [`File`] that it writes.
    written_files: u8,
    accesses: Range<u32>,
}

/// A predicate, and whether it is negated.
pub(crate) type Guard = (Register, bool);

/// The offset of each indirect branch, with the offsets that it can lead to.
pub(crate) type JumpTables = Vec<(u32, Vec<u32>)>;

impl Node {
    /// The control bits that it was decoded with, if its family has any. A word that is not known has them too.
    #[inline]
    pub fn control(&self) -> Option<Control> {
        self.has_control.then(|| Control::of(u128::from(self.top_bits) << TOP_SHIFT))
    }

    /// Whether it has any of these traits.
    #[inline]
    pub fn is(&self, traits: Trait) -> bool {
        self.effects.is_some_and(|effects| effects.traits.intersects(traits))
    }

    /// Whether it writes any register of a file.
    #[inline]
    pub fn writes_to(&self, file: File) -> bool {
        self.written_files >> file as u8 & 1 == 1
    }

    /// Whether it uses hidden state that any instruction may depend on. Setting a convergence barrier does not.
    #[inline]
    pub fn uses_machine_state(&self) -> bool {
        self.is(Trait::HIDDEN_STATE) && !self.writes_to(File::Barrier)
    }

    /// Whether it reads or writes any memory but constants.
    #[inline]
    pub fn uses_memory(&self) -> bool {
        self.effects.is_some_and(|effects| !((effects.loads | effects.stores) - Space::CONSTANT).is_empty())
    }

    /// Whether it is a load that may be volatile with nothing to show it, as any from shared memory may.
    #[inline]
    pub fn may_be_volatile(&self) -> bool {
        !self.is(Trait::WARP_WIDE | Trait::ASYNC)
            && self.effects.is_some_and(|effects| effects.loads == Space::SHARED && effects.stores.is_empty())
    }

    /// Whether its guard is `@!PT`.
    #[inline]
    pub fn never_runs(&self) -> bool {
        self.guard.is_some_and(|(predicate, _)| predicate.is_constant())
    }
}

impl Function {
    /// The code of a source, which need not be free of errors. Its indirect branches may lead anywhere.
    pub fn of_unit(target: Target, unit: &Unit) -> Self {
        Self::of_unit_with_tables(target, unit, Vec::new())
    }

    /// The code of a source whose indirect branches are known.
    pub fn of_unit_with_tables(target: Target, unit: &Unit, tables: JumpTables) -> Self {
        let relocated = unit.symbols.iter().map(|used| used.offset).chain(unit.relocated.iter().copied()).collect();
        Self::new(target, unit.kind, unit.address, &unit.code, relocated, tables)
    }

    /// A fragment of code that belongs to nothing.
    pub fn of_code(target: Target, code: &[u8]) -> Self {
        Self::new(target, UnitKind::Bare, 0, code, Vec::new(), Vec::new())
    }

    pub fn of_kernel(cubin: &Cubin, kernel: &Kernel) -> Self {
        let word_size = cubin.target().word_size() as u64;
        let relocations = cubin.relocations(kernel.section);
        let relocated = relocations.map(|found| (found.offset / word_size * word_size) as u32).collect();
        let kind = if kernel.is_entry { UnitKind::Kernel } else { UnitKind::Function };
        Self::new(cubin.target(), kind, 0, kernel.code, relocated, kernel.indirect_branches())
    }

    /// A kernel with only the instructions that end or start a block. It has the same flow graph, and is far quicker to make.
    pub fn outline(cubin: &Cubin, kernel: &Kernel) -> Self {
        let target = cubin.target();
        if target.family() == crate::target::Family::Fermi {
            // There any instruction may pop the reconvergence stack.
            return Self::of_kernel(cubin, kernel);
        }
        let tables = kernel.indirect_branches();
        let mut offsets: Vec<_> = tables.iter().flat_map(|(_, targets)| targets).copied().chain([0]).collect();
        for word in Word::all_branching(target, kernel.code) {
            let branch = word.instruction().and_then(|instruction| instruction.branch_target(word.offset()));
            offsets.extend([word.offset, word.end()].into_iter().chain(branch.map(|(_, target)| target as u32)));
        }
        offsets.sort_unstable();
        let mut function = Self::of_kernel(cubin, &Kernel { code: &[], section: kernel.section, ..Kernel::default() });
        function.nodes.reserve(offsets.len());
        for offset in offsets {
            let Some(start) = offset.checked_next_multiple_of(target.word_size() as u32) else { break };
            if function.nodes.last().is_none_or(|last| last.offset < start) {
                let Some(word) = Word::all_from(target, kernel.code, start).find(|word| !word.is_schedule()) else {
                    break;
                };
                function.push(word);
            }
        }
        function.cfg = Cfg::new(&function, tables);
        function
    }

    fn new(target: Target, kind: UnitKind, address: u64, code: &[u8], relocated: Vec<u32>, tables: JumpTables) -> Self {
        let nodes = Vec::with_capacity(code.len() / target.word_size());
        let accesses = Vec::with_capacity(4 * nodes.capacity());
        let mut function = Self {
            target,
            layout: Layout::of(target),
            kind,
            address,
            nodes,
            cfg: Cfg::default(),
            traits: Trait::empty(),
            is_modelled: true,
            accesses,
            relocated,
        };
        function.relocated.sort_unstable();
        Word::all_in(target, code).for_each(|word| function.push(word));
        function.cfg = Cfg::new(&function, tables);
        function
    }

    #[inline(always)]
    fn push(&mut self, word: Word) {
        let (offset, instruction) = (word.offset, word.instruction());
        let start = self.accesses.len() as u32;
        let mut node = Node {
            offset,
            instruction,
            effects: None,
            guard: None,
            top_bits: (word.bits >> TOP_SHIFT) as u32,
            has_control: self.layout.has_control(),
            register_count: 0,
            written_files: 0,
            accesses: start..start,
        };
        if let Some(instruction) = instruction {
            node.effects = instruction.effects();
            self.traits |= node.effects.map_or(Trait::empty(), |effects| effects.traits);
            node.guard = instruction.guard();
            let (mut register_count, mut written_files) = (0, 0);
            let add = |access @ Access { first, count, role, .. }| {
                let end = if first.file == File::General { first.number.saturating_add(count) } else { 0 };
                register_count = end.max(register_count);
                written_files |= u8::from(role.writes()) << first.file as u8;
                self.accesses.push(access);
            };
            match node.effects {
                _ if node.never_runs() => {}
                Some(effects) => effects.accesses(&instruction, node.guard, add),
                None => instruction.accesses(add),
            }
            (node.register_count, node.written_files) = (register_count, written_files);
            node.accesses.end = self.accesses.len() as u32;
        }
        self.is_modelled &= node.effects.is_some();
        self.nodes.push(node);
    }

    /// The index of the instruction that starts at an offset, or that follows the control word there.
    pub fn index_of(&self, offset: u32) -> Option<usize> {
        let offset = self.layout.skip_control_word(offset.into()) as u32;
        let guess = self.layout.index_at(offset as usize);
        if self.nodes.get(guess).is_some_and(|node| node.offset == offset) {
            return Some(guess);
        }
        self.nodes.binary_search_by_key(&offset, |node| node.offset).ok()
    }

    /// Whether the linker or the loader has yet to fill in a field of an instruction.
    pub fn is_relocated(&self, index: usize) -> bool {
        self.relocated.binary_search(&self.nodes[index].offset).is_ok()
    }

    /// The registers that an instruction uses. Its guard comes first.
    #[inline]
    pub fn accesses(&self, index: usize) -> &[Access] {
        let range = &self.nodes[index].accesses;
        &self.accesses[range.start as usize..range.end as usize]
    }

    /// The accesses of all instructions, one after another.
    pub fn all_accesses(&self) -> &[Access] {
        &self.accesses
    }

    #[inline]
    pub fn reads(&self, index: usize) -> impl Iterator<Item = RegisterRange> {
        self.accesses(index).iter().filter(|access| access.role.reads()).map(|&access| access.into())
    }

    #[inline]
    pub fn writes(&self, index: usize) -> impl Iterator<Item = RegisterRange> {
        self.accesses(index).iter().filter(|access| access.role.writes()).map(|&access| access.into())
    }

    /// Whether an instruction writes any register of a range.
    #[inline]
    pub fn overwrites(&self, index: usize, range: RegisterRange) -> bool {
        self.writes(index).any(|written| written.overlaps(range))
    }

    /// The instruction that wrote what a register holds just before another, if it is near and only one can have.
    pub fn sole_writer(&self, index: usize, register: Register) -> Option<usize> {
        for earlier in (0..index).rev().take(WRITER_REACH) {
            if self.cfg.is_join(earlier + 1) || self.may_use_any_register(earlier) {
                return None;
            }
            if self.overwrites(earlier, register.into()) {
                return self.nodes[earlier].guard.is_none().then_some(earlier);
            }
        }
        None
    }

    /// Whether no instruction [may use any register](Self::may_use_any_register).
    pub fn is_all_seen(&self) -> bool {
        let mut ends = self.cfg.blocks.iter().filter_map(|block| block.nodes.clone().next_back());
        self.is_modelled && !ends.any(|last| self.cfg.transfers[last].leaves())
    }

    /// Whether an instruction is not modelled, or passes control to code that cannot be seen from here.
    #[inline]
    pub fn may_use_any_register(&self, index: usize) -> bool {
        self.nodes[index].effects.is_none() || self.cfg.transfers[index].leaves()
    }
}
