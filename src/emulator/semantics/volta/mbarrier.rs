//! The instructions that initialise, signal and test barriers in shared memory.

use super::Lowering;
use super::copy::values;
use crate::emulator::checks::{Delivery, Stream, Touch};
use crate::emulator::execute::{Destination, Layout, Signal};
use crate::emulator::lanes::{Lanes, Register, Source, WARP, first, join, lanes_where, members, split};
use crate::emulator::memory::Read;
use crate::emulator::program::{Address, Space};
use crate::emulator::semantics::lowering::ZERO;
use crate::emulator::semantics::operands::{P, V};

/// The arrivals and the transactions of one thread, from its operand.
type Amounts = fn(u32) -> (u32, i64);

/// With no modifier, `SYNCS.ARRIVE` arrives once and announces as many bytes as its register says.
const AMOUNTS: [(&str, Amounts); 5] = [
    ("A1T0", |_| (1, 0)),
    ("A0T1", |_| (0, 1)),
    ("A0TR", |bytes| (0, bytes.into())),
    ("A0TX", |bytes| (0, -i64::from(bytes))),
    ("ART0", |arrivals| (arrivals, 0)),
];

impl Lowering<'_> {
    pub fn memory_barrier(&mut self) -> Option<()> {
        self.ignore(&["TRANS64"]);
        match self.pick(&["ARRIVE", "PHASECHK", "EXCH", "CCTL", "FLUSH"])? {
            0 => {
                // Only the form that has no result reaches other blocks.
                let space = if self.take("RED") { Space::Cluster } else { Space::Shared };
                // `USYNCS` signals once for the warp, unless it counts the active threads.
                let each_arrives = self.take("ACT0");
                let otherwise: Amounts = if each_arrives { |_| (1, 0) } else { |bytes| (1, bytes.into()) };
                let amounts = self.choose(&AMOUNTS).unwrap_or(otherwise);
                let is_once = self.mnemonic() == "USYNCS";
                // Only there does the compiler show what `.ACT0` means.
                (is_once || !each_arrives).then_some(())?;
                let signal = Signal { drops: self.take("OPTOUT"), ..Signal::ARRIVAL };
                // Where the amounts are fixed, the compiler names any register, even one that was never written.
                let operand = if amounts(0) == amounts(1) { ZERO } else { self.source(V(2)) };
                let (address, outputs) = (self.address(V(1), space)?, self.outputs_at(V(0)));
                let signal = move |operand| {
                    let (arrivals, transactions) = amounts(operand);
                    Signal { arrivals, transactions, ..signal }
                };
                if is_once {
                    self.emit_uniform_signal(address, outputs, operand, move |operand, threads| match each_arrives {
                        true => Signal { arrivals: threads, ..signal(operand) },
                        false => signal(operand),
                    });
                } else {
                    self.emit_signals(address, outputs, operand, signal);
                }
                Some(())
            }
            1 => self.test_phase(),
            2 => self.initialise_barrier(),
            // The hardware keeps barriers in a cache.
            _ => self.nothing(),
        }
    }

    /// `ATOMS.ARRIVE`, the arrival of the targets that count no transactions.
    pub fn arrive_atomically(&mut self) -> Option<()> {
        let (address, outputs) = (self.address(V(1), Space::Shared)?, self.outputs_at(V(0)));
        self.emit_signals(address, outputs, ZERO, |_| Signal { layout: Layout::Arrivals, ..Signal::ARRIVAL });
        self.take("64").then_some(())
    }

    /// Signals a barrier once the thread's earlier copies have finished.
    pub fn arrive_after_copies(&mut self) -> Option<()> {
        self.ignore(&["LDGSTSBAR", "64"]);
        let signal = match self.pick(&["ARVCNT", "TRANSCNT"]) {
            Some(0) => Signal::ARRIVAL,
            Some(_) => Signal::delivery(1),
            None => Signal { layout: Layout::Arrivals, ..Signal::ARRIVAL },
        };
        let address = self.address(V(0), Space::Shared)?;
        self.emit_signals(address, [Register::DISCARD; 2], ZERO, move |_| Signal {
            after: Some(Stream::Copy),
            ..signal
        });
        Some(())
    }

    /// Emits a signal by each thread, which gets the barrier's old word. With `.TMASK` it gets the word as it was before
    /// any of the warp came, with the mask of those that share the barrier in its low half.
    fn emit_signals(
        &mut self,
        address: Address,
        outputs: [Register; 2],
        operand: Source,
        signal: impl Fn(u32) -> Signal + Send + Sync + 'static,
    ) {
        let gives_mask = self.take("TMASK");
        self.work(&[&address.sources()[..], &[operand]].concat(), &outputs, move |core, lanes| {
            let addresses: Lanes = std::array::from_fn(|lane| address.of(&core.warp.registers, lane) as u32);
            let (mut low, mut high) = ([0; WARP], [0; WARP]);
            for lane in members(lanes) {
                let offset = core.locate_barrier(address.space, addresses[lane], lane)?;
                [low[lane], high[lane]] =
                    split(core.signal(offset, signal(core.warp.registers.get(operand, lane)), lane)?);
                if gives_mask {
                    low[lane] = lanes & lanes_where(|other| addresses[other] == addresses[lane]);
                    high[lane] = high[first(low[lane])];
                }
            }
            core.warp.set(outputs[0], &low, lanes);
            core.warp.set(outputs[1], &high, lanes);
            Ok(())
        });
    }

    /// Emits one signal for the warp, which is made from the operand and the count of active threads.
    fn emit_uniform_signal(
        &mut self,
        address: Address,
        outputs: [Register; 2],
        operand: Source,
        signal: impl Fn(u32, u32) -> Signal + Send + Sync + 'static,
    ) {
        self.work(&[&address.sources()[..], &[operand]].concat(), &outputs, move |core, lanes| {
            let ([operand], lane) = (values(core, [operand]), first(lanes));
            let offset = core.locate_barrier(address.space, address.of(&core.warp.registers, lane) as u32, lane)?;
            let old = core.signal(offset, signal(operand, lanes.count_ones()), lane)?;
            for (output, half) in outputs.into_iter().zip(split(old)) {
                core.warp.set(output, &[half; WARP], lanes);
            }
            Ok(())
        });
    }

    /// Tests whether the phase in the operand's top bit is over.
    fn test_phase(&mut self) -> Option<()> {
        self.ignore(&["TRYWAIT"]);
        let (address, phase) = (self.address(V(0), Space::Shared)?, self.source(V(1)).and(1 << 31));
        let output = self.predicate_output(P(0));
        self.work(&[&address.sources()[..], &[phase]].concat(), &[output], move |core, lanes| {
            let registers = &core.warp.registers;
            let tests: Lanes<_> =
                std::array::from_fn(|lane| (address.of(registers, lane) as u32, registers.get(phase, lane)));
            let mut untested = lanes;
            while untested != 0 {
                let (address, phase) = tests[first(untested)];
                let alike = untested & lanes_where(|lane| tests[lane] == (address, phase));
                let offset = core.locate_barrier(Space::Shared, address, first(alike))?;
                let is_over = core.has_left_phase(offset, phase != 0, alike);
                core.warp.set(output, &[is_over.into(); WARP], alike);
                untested &= !alike;
            }
            Ok(())
        });
        Some(())
    }

    fn initialise_barrier(&mut self) -> Option<()> {
        let (outputs, address, word) =
            (self.outputs_at::<2>(V(0)), self.address(V(1), Space::Shared)?, self.words(V(2)));
        self.work(&[&address.sources()[..], &word].concat(), &outputs, move |core, lanes| {
            let ([low, high], lane) = (values(core, word), first(lanes));
            let (_, offset) =
                core.locate_run(Space::Shared, address.of(&core.warp.registers, 0), 8, 8, lane, "store")?;
            for (output, half) in outputs.into_iter().zip(split(core.cluster.shared.bytes.read::<8>(offset))) {
                core.warp.set(output, &[half; WARP], lanes);
            }
            core.write_shared(offset, &join(low, high).to_le_bytes(), lane, Touch::Write, Delivery::AtOnce)
        });
        self.take("64").then_some(())
    }

    /// Arrives at a barrier, or at the same one in several blocks, once the warp's work in tensor memory has finished.
    pub fn arrive_after_products(&mut self) -> Option<()> {
        self.ignore(&["2CTA", "WAKEUP"]);
        if self.take("FLUSH") {
            return self.nothing();
        }
        let ([barrier], multicast) =
            (self.in_brackets(0, 1)?, self.take("MULTICAST").then(|| self.source(V(2)).and(0xffff)));
        let inputs = [barrier, multicast.unwrap_or(ZERO)];
        self.work(&inputs, &[], move |core, lanes| {
            let [barrier, ranks] = values(core, inputs);
            for (_, barrier) in
                (Destination { multicast: multicast.map(|_| ranks), ..Destination::new(0, barrier) }).each()
            {
                let offset = core.locate_barrier(Space::Cluster, barrier, first(lanes))?;
                core.signal(offset, Signal { after: Some(Stream::TensorCore), ..Signal::ARRIVAL }, first(lanes))?;
            }
            Ok(())
        });
        Some(())
    }
}
