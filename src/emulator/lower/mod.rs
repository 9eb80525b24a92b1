//! Lowers decoded instructions to operations. Operands and modifiers are known only by the description's names.

mod control;
mod convert;
mod float;
mod integer;
mod logic;
mod lowering;
mod memory;
mod rounding;
mod video;
mod warp;

use lowering::Lowering;

use super::Launch;
use super::lanes::Register;
use super::load::Image;
use super::program::{Action, Dataflow, Flow, Meeting, Operation, Program, Site, Space};
use crate::isa::Word;
use crate::vectors::Vectors;

/// How many instructions may lie between the first read of a compare-and-swap loop and its locking load.
const RETRY_DISTANCE: usize = 256;

/// What lowering needs to know besides the instruction.
struct Context<'a> {
    image: &'a Image<'a>,
    launch: &'a Launch,
    vectors: Vectors,
    /// Whether the code refines the high half of a double, and so may leave the low half unwritten.
    seeds_doubles: bool,
}

pub(super) fn lower(image: &Image<'_>, launch: &Launch, vectors: Vectors) -> Program {
    let mut program = Program::default();
    let places = decode(image, &mut program);
    let mut instructions = program.sites.iter().filter_map(|site| site.instruction);
    let seeds_doubles = instructions.any(|instruction| instruction.has("RCP64H") || instruction.has("RSQ64H"));
    let context = Context { image, launch, vectors, seeds_doubles };
    for (index, (address, word)) in places.into_iter().enumerate() {
        program.sites[index].start = program.operations.len() as u32;
        let operations = match (program.sites[index].instruction, word) {
            (Some(instruction), _) => Lowering::new(&context, &program.site_at, instruction, address).run(),
            (_, Some(word)) => vec![stop(format!("{:#018x} is not an instruction of {}", word.bits, image.target))],
            (_, None) => vec![stop("the code runs off its end, with no `EXIT` or `RET`".into())],
        };
        program
            .operations
            .extend(operations.into_iter().map(|operation| Operation { site: index as u32, ..operation }));
    }
    survey(&mut program);
    mark_retry_loads(&mut program.operations);
    program
}

fn stop(message: String) -> Operation {
    let (action, (reads, constants, writes)) = (Action::Stop(message), Default::default());
    Operation {
        action,
        guard: None,
        is_last: true,
        reconverges: false,
        site: 0,
        reads,
        constants,
        writes,
        reads_orphan: false,
    }
}

/// Fills in the sites. For each it gives the address, and the word unless it is the end of a function.
fn decode(image: &Image<'_>, program: &mut Program) -> Vec<(u32, Option<Word>)> {
    let mut places = Vec::new();
    for code in &image.code {
        let words = Word::all_in(image.target, &code.bytes).map(Some);
        for word in words.chain([None]) {
            let offset = word.map_or(code.bytes.len() as u32 & !3, |word| word.offset);
            program.site_at.insert(code.address + offset, program.sites.len() as u32);
            // A scheduling word is not executed: its address stands for the instruction after it.
            if !word.is_some_and(|word| word.is_schedule()) {
                let instruction = word.and_then(|word| word.instruction());
                program.sites.push(Site { function: code.function, offset, instruction, start: 0 });
                places.push((code.address + offset, word));
            }
        }
    }
    places
}

/// Notes what the program as a whole does.
fn survey(program: &mut Program) {
    let mut is_written = [false; Register::COUNT];
    for operation in &program.operations {
        for &register in &operation.writes {
            if !std::mem::replace(&mut is_written[register.row()], true) {
                program.written.push(register);
            }
        }
        let (transfer, is_store) = match &operation.action {
            Action::Load(transfer) | Action::Lock(transfer, _) => (transfer, false),
            Action::Store(transfer) | Action::Unlock(transfer, _) => (transfer, true),
            Action::Flow(Flow::Call(_) | Flow::Push(Meeting::Return, _), _) => {
                program.has_calls = true;
                continue;
            }
            _ => continue,
        };
        if matches!(transfer.address.space, Space::Generic | Space::Shared) {
            program.writes_shared |= is_store;
            program.splits_shared_words |= transfer.size < 4;
        }
    }
    for operation in &mut program.operations {
        let is_orphan = |register: Register| !register.is_preset() && !is_written[register.row()];
        operation.reads_orphan = !matches!(operation.action, Action::Compute(_, Dataflow::Move))
            && operation.reads.iter().any(|source| is_orphan(source.register));
    }
}

/// A compare-and-swap loop starts with a plain load, whose race with other threads' swaps is harmless.
fn mark_retry_loads(operations: &mut [Operation]) {
    let mut distance = RETRY_DISTANCE;
    for operation in operations.iter_mut().rev() {
        distance += 1;
        match &mut operation.action {
            Action::Lock(..) => distance = 0,
            Action::Barrier(_) => distance = RETRY_DISTANCE,
            Action::Load(transfer) if distance < RETRY_DISTANCE => transfer.polls = true,
            _ => {}
        }
    }
}

impl Lowering<'_> {
    /// Lowers the instruction, or gives `None` if the emulator does not know it.
    fn dispatch(&mut self) -> Option<()> {
        match self.mnemonic() {
            "IADD" | "ISCADD" => self.add(),
            "IMUL" | "IMAD" => self.multiply()?,
            "ISAD" => self.absolute_difference(),
            "IMNMX" => self.integer_extreme(),
            "ISET" | "ISETP" => self.compare_integers()?,
            "ICMP" => self.select_by_integer()?,
            "SHL" | "SHR" => self.shift(),
            "BFE" => self.extract_field(),
            "BFI" => self.insert_field(),
            "FLO" => self.find_leading_one(),
            "POPC" => self.count_ones(),

            "MOV" => self.copy(),
            "SEL" => self.select(),
            "PRMT" => self.permute()?,
            "LOP" => self.bitwise(),
            "PSET" | "PSETP" => self.combine_predicates(),
            "CSET" | "CSETP" => self.test_flags()?,
            "P2R" => self.pack_predicates(),
            "R2P" => self.unpack_predicates(),

            "FADD" | "FMUL" | "FFMA" => self.single_arithmetic(),
            "DADD" | "DMUL" | "DFMA" => self.double_arithmetic(),
            "FMNMX" => self.single_extreme(),
            "DMNMX" => self.double_extreme(),
            "FSET" | "FSETP" => self.compare_singles()?,
            "DSET" | "DSETP" => self.compare_doubles()?,
            "FCMP" => self.select_by_single()?,
            "RRO" => self.reduce_range(),
            "MUFU" => self.approximate()?,

            "F2F" => self.float_to_float()?,
            "F2I" => self.float_to_integer()?,
            "I2F" => self.integer_to_float()?,
            "I2I" => self.integer_to_integer()?,

            "VADD" | "VMNMX" | "VABSDIFF" | "VSET" | "VSHL" | "VSHR" => self.video_scalar()?,
            "VSETP" => self.video_predicate()?,
            "VMAD" => self.video_multiply()?,
            "VADD2" | "VMNMX2" | "VABSDIFF2" | "VSET2" => self.video_packed(2)?,
            "VADD4" | "VMNMX4" | "VABSDIFF4" | "VSET4" => self.video_packed(4)?,

            "S2R" => self.special_register()?,
            "LEPC" => self.own_address(),
            "VOTE" => self.vote()?,
            "SHFL" => self.shuffle()?,
            "FSWZ" => self.add_across_quad()?,
            "BAR" => self.barrier(),
            "B2R" => self.barrier_result()?,

            "LD" | "LDU" | "LDL" | "LDS" | "LDC" | "LDLK" | "LDSLK" => self.load()?,
            "LD_LDU" | "LDS_LDU" => self.load_pair()?,
            "ST" | "STL" | "STS" | "STUL" | "STSUL" | "STSCUL" => self.store()?,
            "ATOM" | "RED" => self.atomic()?,
            "TLD" | "TEX" | "TXQ" => self.fetch()?,
            "MEMBAR" => self.with_any_modifiers(Action::Fence),
            "CCTL" | "CCTLL" if self.instruction.has("QRY1") => return None,
            "CCTL" | "CCTLL" | "TEXDEPBAR" => self.with_any_modifiers(Action::Nothing),

            _ => self.control()?,
        }
        Some(())
    }
}
