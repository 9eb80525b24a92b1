//! Branches, calls and the reconvergence stack.

use super::logic::flag_test;
use super::lowering::{Lowering, ZERO, bank, base, offset};
use crate::emulator::lanes::{Register, Source};
use crate::emulator::program::{Action, Destination, FlagTest, Flow, Meeting, Service};
use crate::isa::Value;

const ALWAYS: FlagTest = FlagTest(u16::MAX);

impl Lowering<'_> {
    pub fn control(&mut self) -> Option<()> {
        self.ignore(&["LMT", "NOINC"]);
        let flow = match self.mnemonic() {
            "BRA" | "BRX" | "JMP" | "JMX" => Flow::Branch { to: self.destination()?, only_if_uniform: self.take("U") },
            "CAL" | "JCAL" => match self.external() {
                Some(name) => return self.call_external(name),
                None => Flow::Call(self.destination()?),
            },
            "SSY" => Flow::Push(Meeting::Reconverge, self.destination()?),
            "PBK" => Flow::Push(Meeting::Break, self.destination()?),
            "PCNT" => Flow::Push(Meeting::Continue, self.destination()?),
            "PRET" => Flow::Push(Meeting::Return, self.destination()?),
            "PLONGJMP" => Flow::Push(Meeting::LongJump, self.destination()?),
            "BRK" => Flow::Leave(Meeting::Break),
            "CONT" => Flow::Leave(Meeting::Continue),
            "RET" => Flow::Leave(Meeting::Return),
            "LONGJMP" => Flow::Leave(Meeting::LongJump),
            "EXIT" => Flow::Exit,
            // The test of the flags decides which threads `.S` applies to, so here it is a flow of its own.
            "NOP" if std::mem::take(&mut self.reconverges) => {
                self.modifiers.clear();
                Flow::Leave(Meeting::Reconverge)
            }
            // The compiler puts `BPT.DRAIN` before barriers and after fences. It only empties the pipeline.
            name @ ("NOP" | "BPT") => {
                let traps = name == "BPT" && !self.take("DRAIN");
                let trap = || Action::Stop("the kernel stops at a trap or a breakpoint".into());
                self.with_any_modifiers(if traps { trap() } else { Action::Nothing });
                return Some(());
            }
            _ => return None,
        };
        let test = match self.operand("cc").map(|operand| operand.value()) {
            Some(Value::Word(name)) => Some(flag_test(name.strip_prefix("CC.")?)?).filter(|&test| test != ALWAYS),
            _ => None,
        };
        let index = match flow {
            Flow::Branch { to: Destination::Computed { index, .. } | Destination::Table { index, .. }, .. } => index,
            _ => ZERO,
        };
        self.emit(Action::Flow(flow, test), &[index, test.map_or(ZERO, |_| Register::FLAGS.into())], &[]);
        Some(())
    }

    fn destination(&mut self) -> Option<Destination> {
        let is_absolute = self.mnemonic().starts_with('J');
        let origin = if is_absolute { 0 } else { self.address.wrapping_add(self.instruction.size() as u32) };
        let Some(target) = self.operand("target") else {
            let base = origin.wrapping_add(self.number("offset")? as u32);
            return Some(Destination::Computed { base, index: self.source("a") });
        };
        let address = match target.value() {
            Value::Relative(distance) => origin.wrapping_add(distance as u32),
            Value::Absolute(address) => address as u32,
            _ => {
                let [index] = self.group(base(target), 1).map(Source::from);
                return Some(Destination::Table {
                    base: origin,
                    bank: bank(target),
                    offset: offset(target) as u32,
                    index,
                });
            }
        };
        let nowhere = Destination::Computed { base: address, index: ZERO };
        Some(self.site_at.get(&address).map_or(nowhere, |&site| Destination::Site(site)))
    }

    /// The name of the function that it calls, if the cubin does not define that.
    fn external(&self) -> Option<String> {
        let Value::Absolute(address) = self.operand("target")?.value() else { return None };
        self.context.image.external(address as u32).map(String::from)
    }

    /// Arguments start at R4, and so does the result.
    fn call_external(&mut self, name: String) -> Option<()> {
        let pointer = self.context.image.pointer_size() as u8 / 4;
        let (service, reads, writes) = match &name[..] {
            "vprintf" => (Service::Print, 2 * pointer, 1),
            "malloc" => (Service::Allocate, pointer, pointer),
            "free" => (Service::Free, pointer, 0),
            "__assertfail" => (Service::AssertionFailed, 2 * pointer + 1, 0),
            _ => {
                self.refuse(format!("the kernel calls `{name}`, which the cubin does not define"));
                return Some(());
            }
        };
        let registers = |count| (4..4 + count).map(Register::general);
        let reads: Vec<_> = registers(reads).map(Source::from).collect();
        self.emit(Action::Service(service), &reads, &registers(writes).collect::<Vec<_>>());
        Some(())
    }
}
