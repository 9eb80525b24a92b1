//! What a thread knows of other threads: special registers, votes, shuffles and barriers.

use super::lowering::{Lowering, SIGN, ZERO};
use super::rounding::narrow_sum;
use crate::Target;
use crate::emulator::Element;
use crate::emulator::lanes::{Lanes, Register, Source, WARP};
use crate::emulator::load::{LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP, WINDOW_SIZE};
use crate::emulator::program::{Action, Barrier, Dataflow, Vote};
use crate::isa::Value;

/// For each lane of a quad, the one that `FSWZ` takes `a` from.
const QUAD_SOURCES: [(&str, [usize; 4]); 6] = [
    ("0000", [0; 4]),
    ("1111", [1; 4]),
    ("2222", [2; 4]),
    ("3333", [3; 4]),
    ("1032", [1, 0, 3, 2]),
    ("2301", [2, 3, 0, 1]),
];

impl Lowering<'_> {
    pub fn special_register(&mut self) -> Option<()> {
        let Value::Word(name) = self.operand("sr")?.value() else { return None };
        let (launch, image, d) = (self.context.launch, self.context.image, self.outputs());
        let (name, axis) = match name.strip_prefix("SR_").unwrap_or(name).split_once('.') {
            Some((name, axis)) => (name, "XYZ".find(axis)),
            None => (name.strip_prefix("SR_").unwrap_or(name), None),
        };
        let of_thread = |this: &mut Self, function: fn(u32, u32) -> u32| {
            this.each(d, [Register::THREAD.into()], move |[thread]| [function(thread % 32, thread / 32)]);
            Some(())
        };
        let (source, shift) = match (name, axis) {
            ("TID", None) => (Register::THREAD_INDEX.into(), 0),
            ("TID", Some(axis)) => {
                (Source::from(Register::THREAD_INDEX).and([0xffff, 0x3ff << 16, !0 << 26][axis]), [0, 16, 26][axis])
            }
            ("CTAID", Some(axis)) => (Register::BLOCK_INDEX[axis].into(), 0),
            ("LANEID", _) => (Source::from(Register::THREAD).and(31), 0),
            ("EQMASK", _) => return of_thread(self, |lane, _| 1 << lane),
            ("LTMASK", _) => return of_thread(self, |lane, _| !(!0 << lane)),
            ("LEMASK", _) => return of_thread(self, |lane, _| !(!1 << lane)),
            ("GTMASK", _) => return of_thread(self, |lane, _| !1 << lane),
            ("GEMASK", _) => return of_thread(self, |lane, _| !0 << lane),
            ("VIRTID", _) => return of_thread(self, |lane, warp| warp << 8 | lane),
            ("CLOCKLO" | "CLOCKHI" | "GLOBALTIMERLO" | "GLOBALTIMERHI", _) => {
                self.emit(Action::Clock { output: d[0], is_high: name.ends_with("HI") }, &[], &d);
                return Some(());
            }
            _ => {
                let value = match (name, axis) {
                    ("NTID", None) => launch.threads(),
                    ("NTID", Some(axis)) => launch.block[axis],
                    ("NCTAID", Some(axis)) => launch.grid[axis],
                    // The threads of a warp, the warps of a multiprocessor, and one multiprocessor.
                    ("VIRTCFG", _) => 32 | (if image.target == Target::Sm30 { 64 } else { 48 }) << 8 | 1 << 20,
                    ("GRIDPARAM", _) => 1,
                    ("SWINLO", _) => SHARED_WINDOW as u32,
                    ("LWINLO", _) => LOCAL_WINDOW as u32,
                    ("SWINSZ" | "LWINSZ", _) => WINDOW_SIZE as u32,
                    ("SMEMSZ", _) => image.shared,
                    ("SMEMBANKS", _) => 32,
                    ("LMEMLOSZ", _) => image.local,
                    ("LMEMHIOFF", _) => STACK_TOP - image.stack_size(launch, true),
                    _ if name.starts_with("PM") => 0,
                    _ => {
                        self.refuse(format!(
                            "the emulator has no value for the special register `SR_{}`",
                            name.trim_start_matches("SR")
                        ));
                        0
                    }
                };
                (Source::constant(value), 0)
            }
        };
        self.map(d, [source], move |[value]| [value >> shift]);
        Some(())
    }

    pub fn own_address(&mut self) {
        self.integer_result([Source::constant(self.address)], |[address]| address);
    }

    pub fn vote(&mut self) -> Option<()> {
        let outcome = self.choose::<fn(u32, u32) -> bool>(&[
            ("ALL", |yes, voters| yes == voters),
            ("ANY", |yes, _| yes != 0),
            ("EQ", |yes, voters| yes == voters || yes == 0),
        ])?;
        let ([d], pd, pa) = (self.outputs(), self.predicate_output("pd"), self.predicate("pa"));
        self.dataflow = Dataflow::Exchange;
        self.compute(&[pa], &[d, pd], move |registers, voters| {
            let yes = registers.holds(pa) & voters;
            registers.set(d, &[yes; WARP], voters);
            registers.set(pd, &[outcome(yes, voters).into(); WARP], voters);
        });
        Some(())
    }

    pub fn shuffle(&mut self) -> Option<()> {
        // The lane to read, from this lane, `b` and the bits that name the segment.
        let partner = self.choose::<fn(i32, i32, i32) -> i32>(&[
            ("IDX", |lane, b, segment| lane & segment | b & !segment),
            ("UP", |lane, b, _| lane - b),
            ("DOWN", |lane, b, _| lane + b),
            ("BFLY", |lane, b, _| lane ^ b),
        ])?;
        let ([d], pd, is_up) = (self.outputs(), self.predicate_output("pd"), self.instruction.has("UP"));
        let [a, b, c] = ["a", "b", "c"].map(|name| self.source(name));
        self.dataflow = Dataflow::Exchange;
        self.compute(&[a, b, c], &[d, pd], move |registers, mask| {
            let (mut values, mut in_range): (Lanes, Lanes) = Default::default();
            for lane in 0..WARP {
                let (own, b, c) = (lane as i32, registers.get(b, lane) as i32 & 31, registers.get(c, lane) as i32);
                let segment = c >> 8 & 31;
                let (other, limit) = (partner(own, b, segment), own & segment | c & 31 & !segment);
                let is_in_range = if is_up { other >= limit } else { other <= limit };
                values[lane] = registers.get(a, if is_in_range { other as usize } else { lane });
                in_range[lane] = is_in_range.into();
            }
            registers.set(pd, &in_range, mask);
            registers.set(d, &values, mask);
        });
        Some(())
    }

    pub fn add_across_quad(&mut self) -> Option<()> {
        self.ignore(&["NDV"]);
        let (partners, edges, mode) = (self.choose(&QUAD_SOURCES)?, self.edges(), self.rounding());
        let ([d], a, b, operations) = (self.outputs(), self.single("a"), self.single("b"), self.number("operations")?);
        self.dataflow = Dataflow::Exchange;
        self.compute(&[a, b], &[d], move |registers, mask| {
            let sums = std::array::from_fn(|lane| {
                let (a, b) = (registers.get(a, lane & !3 | partners[lane & 3]), registers.get(b, lane));
                let [a, b] =
                    [[a, b], [a ^ SIGN, b], [a, b ^ SIGN], [SIGN, b]][operations as usize >> (6 - 2 * (lane & 3)) & 3];
                edges.result(narrow_sum(edges.operand(a).into(), edges.operand(b).into(), mode))
            });
            registers.set(d, &sums, mask);
        });
        self.flags_of(Element::F32, &[d]);
        Some(())
    }

    pub fn barrier(&mut self) {
        self.ignore(&["SYNC"]);
        let is_kepler = self.context.image.target == Target::Sm30;
        let (number, count, predicate) = (self.source("barrier").and(0xf), self.source("count"), self.predicate("pc"));
        // On sm_30 a register holds the count in its high half, so that one register can hold the number too.
        let count_shift = if is_kepler && self.number("count").is_none() { 16 } else { 0 };
        let outputs = match is_kepler {
            true => [Register::BARRIER_COUNT, Register::BARRIER_TRUTH],
            false => [self.outputs::<1>()[0], self.predicate_output("pd")],
        };
        let needs_all = self.choose(&[("POPC", false), ("OR", false), ("AND", true)]).unwrap_or(false);
        let vote = Vote { predicate, needs_all, count: outputs[0], truth: outputs[1] };
        let vote = (self.take("RED") && outputs != [Register::DISCARD; 2]).then_some(vote);
        let barrier =
            Barrier { number, count: count.and(0xfff << count_shift), count_shift, waits: !self.take("ARV"), vote };
        let (predicate, writes) = if vote.is_some() { (predicate, &outputs[..]) } else { (ZERO, &[][..]) };
        self.emit(Action::Barrier(Box::new(barrier)), &[number, count, predicate], writes);
    }

    pub fn barrier_result(&mut self) -> Option<()> {
        self.take("RESULT").then(|| {
            let outputs = [self.outputs::<1>()[0], self.predicate_output("pd")];
            self.map(outputs, [Register::BARRIER_COUNT, Register::BARRIER_TRUTH].map(Source::from), |result| result);
        })
    }
}
