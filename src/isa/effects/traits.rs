//! The named facts that `tables/effects.txt` gives to instructions. There, `LOADS_CONSTANT` is `loads-constant`.

bitflags::bitflags! {
    /// A set of facts about an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Trait: u64 {
        /// Branches to the address that it names.
        const JUMP = 1 << 0;
        /// Branches to an address from a register or a table.
        const INDIRECT_JUMP = 1 << 1;
        const CALL = 1 << 2;
        const RETURN = 1 << 3;
        /// Leaves for an address on Fermi's reconvergence stack, as `BRK` does.
        const UNWIND = 1 << 4;
        const EXIT = 1 << 5;
        /// Ends the thread in another way, as a trap does.
        const STOP = 1 << 6;
        /// Its target is not counted from the instruction.
        const ABSOLUTE = 1 << 7;
        /// May call any function whose address has been taken.
        const CALLS_POINTER = 1 << 8;
        /// Puts a code address in a register.
        const READS_PC = 1 << 9;
        /// Branches only if the warp has diverged, or only if it has not.
        const TESTS_DIVERGENCE = 1 << 10;

        /// Changes which threads of the warp run together, or records which do.
        const CONVERGES = 1 << 11;
        /// Both reads and writes the convergence barriers that it names.
        const UPDATES_CONVERGENCE_BARRIER = 1 << 12;
        /// Its result depends on the other threads of the warp.
        const WARP_WIDE = 1 << 13;
        /// Reads Fermi's condition flags, though no operand says so.
        const READS_FLAGS = 1 << 14;

        /// Orders accesses to memory, or changes what a cache holds.
        const FENCE = 1 << 15;
        /// Arrives at or waits at one of the block's numbered barriers.
        const BLOCK_BARRIER = 1 << 16;
        const CLUSTER_BARRIER = 1 << 17;
        /// Signals, tests or sets up a barrier in shared memory.
        const MBARRIER = 1 << 18;
        const MBARRIER_INIT = 1 << 19;
        /// Tests whether such a barrier has completed its phase.
        const MBARRIER_WAIT = 1 << 56;
        /// A plain load that may be such a test, where no instruction has that job.
        const MAY_TEST_MBARRIER = 1 << 49;
        /// Closes a group of asynchronous operations, so that it can be waited for.
        const COMMIT = 1 << 20;
        /// Waits until no more than some number of operations or groups are pending.
        const COUNTED_WAIT = 1 << 21;
        /// Starts an access to memory that the thread's later accesses can overtake.
        const ASYNC = 1 << 22;
        const ATOMIC = 1 << 23;
        /// A load or store that is volatile, or takes part in synchronization.
        const STRONG = 1 << 24;
        /// A load that later accesses may have to follow. Within a block of threads, all that shows such an acquire
        /// is a `NOP` after it, which waits for it.
        const MAY_ACQUIRE = 1 << 48;
        const TEXTURE = 1 << 25;
        /// Its brackets hold coordinates in a surface, and no address.
        const SURFACE = 1 << 63;
        /// Loads its result from a constant bank.
        const LOADS_CONSTANT = 1 << 26;
        /// ptxas 12.9 can give it a constant operand that lies in no bank, as it does for `szext.clamp.u32` of a number.
        const STRAY_CONSTANT = 1 << 57;

        /// Multiplies matrices.
        const PRODUCT = 1 << 27;
        const SPARSE = 1 << 28;
        /// Is run by four warps together.
        const WARPGROUP = 1 << 29;
        const TENSOR_MEMORY = 1 << 30;

        const NOP = 1 << 31;
        /// Holds the timing of the instructions after it, on `sm_30`.
        const SCHEDULING_WORD = 1 << 32;
        /// Hands registers to other warps, or takes some from them.
        const SETS_REGISTER_COUNT = 1 << 33;
        const READS_BLOCK_X = 1 << 34;
        const READS_BLOCK_Y = 1 << 35;
        const READS_BLOCK_Z = 1 << 36;
        /// Reads a clock or a performance counter.
        const READS_CLOCK = 1 << 37;
        /// Reads or writes state that is neither a register nor memory, such as the result of a barrier's reduction.
        const HIDDEN_STATE = 1 << 38;
        /// Is known by its opcode alone.
        const UNMODELLED = 1 << 39;

        /// Its result is its first source.
        const COPIES = 1 << 40;
        /// Its result is the sum of two integers.
        const ADDS = 1 << 41;
        /// Its result is its first source, shifted left, plus its second.
        const SHIFTS_AND_ADDS = 1 << 42;
        /// Its result is `a * b + c`, in integers.
        const MULTIPLIES_AND_ADDS = 1 << 43;
        /// Compilers turn an index into an offset with it.
        const SCALES = 1 << 44;
        /// Compilers fill a register piece by piece with it, and so it may read one that nothing has written.
        const MERGES = 1 << 45;
        /// A shift that has `.W`, which takes the count modulo 32.
        const WRAPS_COUNT = 1 << 46;
        /// Its first two sources may change places.
        const COMMUTES = 1 << 47;

        /// Any instruction after which another than the next may run.
        const BRANCH = 0x7f;
        const READS_BLOCK_INDEX = Self::READS_BLOCK_X.bits() | Self::READS_BLOCK_Y.bits() | Self::READS_BLOCK_Z.bits();
    }

    /// What a cubin must announce if its code has the instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Feature: u32 {
        /// The sparse products, each with its bit in `SPARSE_MMA_MASK`.
        const SPARSE_QGMMA = 1 << 0;
        const SPARSE_HGMMA = 1 << 1;
        const SPARSE_IGMMA = 1 << 2;
        const SPARSE_QMMA = 1 << 3;
        const SPARSE_HMMA = 1 << 4;
        const SPARSE_IMMA = 1 << 5;
        const SPARSE_OMMA = 1 << 7;
        const SPARSE = 0xff;
        /// Uses mbarriers that the hardware keeps track of.
        const MBARRIERS = 1 << 8;
        /// Works on tensor memory for one block or, with `BLOCK_PAIR`, for two.
        const TENSOR_CORE_GROUP = 1 << 9;
        const BLOCK_PAIR = 1 << 10;
        /// Allocates tensor memory, with variables in reserved shared memory.
        const TENSOR_ALLOCATOR = 1 << 11;
        const INTEGER_TENSOR_PRODUCT = 1 << 12;
        const TENSOR_MAP = 1 << 13;
        /// Only chips of the same family have it, or only this chip.
        const FAMILY_SPECIFIC = 1 << 14;
        const CHIP_SPECIFIC = 1 << 15;
        /// Lets the next grid start before this one has ended.
        const EARLY_EXIT = 1 << 16;
        /// Takes over the work of a cluster that has not started.
        const LAUNCH_CONTROL = 1 << 17;
    }

    /// A set of address spaces.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Space: u8 {
        /// Textures and surfaces are in it too.
        const GLOBAL = 1 << 0;
        /// The block's own, or that of another block in its cluster.
        const SHARED = 1 << 1;
        const LOCAL = 1 << 2;
        const CONSTANT = 1 << 3;
        const TENSOR = 1 << 4;
        /// The spaces that a generic address can lie in.
        const GENERIC = Self::GLOBAL.bits() | Self::SHARED.bits() | Self::LOCAL.bits();
    }
}
