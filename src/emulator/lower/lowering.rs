//! Reads one instruction's modifiers and operands, and builds its operations.

use rustc_hash::FxHashMap;

use super::{Context, stop};
use crate::Instruction;
use crate::emulator::Element;
use crate::emulator::lanes::{Mask, Register, Registers, SIGN_FLAG, Source, WARP, ZERO_FLAG, join, members, split};
use crate::emulator::program::{Action, Dataflow, Operation};
use crate::isa::table::Sign;
use crate::isa::{Operand, Value};

pub(super) const SIGN: u32 = 1 << 31;
pub(super) const ZERO: Source = Source::constant(0);

pub(super) struct Lowering<'a> {
    pub context: &'a Context<'a>,
    pub site_at: &'a FxHashMap<u32, u32>,
    pub instruction: Instruction,
    pub address: u32,
    /// Those that nothing has asked for yet, defaults included. One that is left at the end is not understood.
    pub modifiers: Vec<&'static str>,
    pub dataflow: Dataflow,
    /// Whether `.S` has yet to be dealt with.
    pub reconverges: bool,
    /// Operands of the next operation that need not have been written.
    pub unchecked: Vec<Source>,
    operations: Vec<Operation>,
    /// Why the instruction cannot be executed.
    fault: Option<String>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        context: &'a Context<'a>,
        site_at: &'a FxHashMap<u32, u32>,
        instruction: Instruction,
        address: u32,
    ) -> Self {
        let choices = instruction.form().modifiers.iter();
        let names = choices.filter_map(|choice| choice.names.explicit(choice.bits.get(instruction.word())));
        let modifiers = names.flat_map(|name| name.split('.')).filter(|name| !name.is_empty()).collect();
        let (dataflow, operations) = (Dataflow::Arithmetic, Vec::new());
        Self {
            context,
            site_at,
            instruction,
            address,
            modifiers,
            dataflow,
            reconverges: false,
            unchecked: Vec::new(),
            operations,
            fault: None,
        }
    }

    pub fn run(mut self) -> Vec<Operation> {
        let name = self.instruction.mnemonic();
        self.reconverges = self.take("S");
        if self.dispatch().is_none() {
            self.fault = Some(match self.instruction.modifiers().collect::<Vec<_>>()[..] {
                [] => format!("the emulator cannot execute `{name}`"),
                ref modifiers => format!("the emulator cannot execute `{name}.{}`", modifiers.join(".")),
            });
        } else if let Some(modifier) = self.modifiers.first() {
            self.fault = Some(format!("the emulator cannot execute `{name}` with `.{modifier}`"));
        }
        let mut operations = self.fault.map_or(self.operations, |fault| vec![stop(fault)]);
        let guard = self.instruction.guard().map(|(guard, is_negated)| predicate(guard).xor(is_negated.into()));
        for operation in &mut operations {
            operation.guard = guard;
        }
        if let Some(last) = operations.last_mut() {
            (last.is_last, last.reconverges) = (true, self.reconverges);
        }
        operations
    }

    /// The mnemonic, with the 4-byte forms and those with a 32-bit immediate under the name of the usual one.
    pub fn mnemonic(&self) -> &'static str {
        self.instruction.mnemonic().trim_end_matches("_N").trim_end_matches("32I")
    }

    pub fn refuse(&mut self, fault: String) {
        self.fault.get_or_insert(fault);
    }

    /// Whether it has a modifier.
    pub fn take(&mut self, name: &str) -> bool {
        self.pick(&[name]).is_some()
    }

    /// The place in `names` of its first modifier that is among them.
    pub fn pick(&mut self, names: &[&str]) -> Option<usize> {
        self.take_first(|modifier| names.iter().position(|name| *name == modifier))
    }

    /// What goes with its first modifier that is in a table.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_first(|modifier| table.iter().find(|(name, _)| *name == modifier).map(|&(_, meaning)| meaning))
    }

    /// Its first modifier that names a type.
    pub fn element(&mut self) -> Option<Element> {
        self.take_first(|modifier| {
            let name = modifier.to_ascii_lowercase().replace('s', "i");
            Element::ALL.iter().copied().find(|element| element.name() == name)
        })
    }

    /// Whether the first type that it names is signed, as one that is not named is.
    pub fn is_signed(&mut self) -> bool {
        self.element().is_none_or(Element::is_signed)
    }

    pub fn take_first<T>(&mut self, meaning: impl Fn(&'static str) -> Option<T>) -> Option<T> {
        let (at, found) = self.modifiers.iter().enumerate().find_map(|(at, name)| Some((at, meaning(name)?)))?;
        self.modifiers.remove(at);
        Some(found)
    }

    /// Accepts modifiers that change only how fast it runs.
    pub fn ignore(&mut self, names: &[&str]) {
        self.modifiers.retain(|modifier| !names.contains(modifier));
    }

    pub fn operand(&self, name: &str) -> Option<Operand> {
        self.instruction.operand(name)
    }

    pub fn has_sign(&self, name: &str, sign: Sign) -> bool {
        self.operand(name).is_some_and(|operand| operand.has_sign(sign))
    }

    /// An operand that is a number in the word.
    pub fn number(&self, name: &str) -> Option<i64> {
        if let Value::Integer(number) = self.operand(name)?.value() { Some(number) } else { None }
    }

    /// The digits of the suffix that picks an operand's bytes or halves, highest first.
    pub fn selector(&self, name: &str) -> Option<Vec<u32>> {
        let suffix = self.operand(name)?.suffixes().find(|&suffix| suffix != "CC")?;
        Some(suffix.chars().filter_map(|digit| digit.to_digit(10)).collect())
    }

    /// The first `N` registers of a group, with `RZ` for those past `count`.
    pub fn group<const N: usize>(&mut self, operand: Option<Operand>, count: usize) -> [Register; N] {
        let first = operand.and_then(Operand::register).filter(|first| !first.is_constant());
        let Some(first) = first else { return [Register::ZERO; N] };
        let alignment = count.next_power_of_two();
        if !usize::from(first.number).is_multiple_of(alignment) {
            self.refuse(format!(
                "a group of {count} registers must start at a multiple of {alignment}, not at {first}"
            ));
        }
        std::array::from_fn(|at| if at < count { Register::general(first.number + at as u8) } else { Register::ZERO })
    }

    /// The words of an operand, without its signs. One that the form lacks is zero.
    pub fn words<const N: usize>(&mut self, name: &str) -> [Source; N] {
        let Some(operand) = self.operand(name) else { return [ZERO; N] };
        let bits = match operand.value() {
            Value::Register(_) => return self.group(Some(operand), N).map(Source::from),
            Value::Integer(number) => number as u64,
            Value::Float(_, bits) => bits,
            _ => {
                let (bank, offset) = (bank(operand), offset(operand) as u32 & 0xffff);
                // A double in an odd word is only its high half. The compiler stores round numbers so.
                let missing = if N == 2 { offset % 8 } else { 0 };
                let bits = self.context.image.constant(bank, offset, 4 * N as u32 - missing);
                bits.map_err(|fault| self.refuse(fault)).unwrap_or(0) << (8 * missing)
            }
        };
        std::array::from_fn(|at| Source::constant(split(bits)[at]))
    }

    /// An integer operand, with any `~`.
    pub fn source(&mut self, name: &str) -> Source {
        let [source] = self.words(name);
        source.xor(if self.has_sign(name, Sign::Invert) { u32::MAX } else { 0 })
    }

    /// Gives the word that holds a float's sign the operand's `|x|` and `-x`.
    pub fn with_float_signs(&self, name: &str, source: Source, sign: u32) -> Source {
        let bit = |wanted| if self.has_sign(name, wanted) { sign } else { 0 };
        source.and(!bit(Sign::Absolute)).xor(bit(Sign::Negate))
    }

    pub fn single(&mut self, name: &str) -> Source {
        let [source] = self.words(name);
        self.with_float_signs(name, source, SIGN)
    }

    pub fn double(&mut self, name: &str) -> [Source; 2] {
        let [low, high] = self.words(name);
        [low, self.with_float_signs(name, high, SIGN)]
    }

    /// A predicate that is read. One that the form lacks is true.
    pub fn predicate(&self, name: &str) -> Source {
        let register = self.operand(name).and_then(Operand::register);
        register.map_or(Source::constant(1), predicate).xor(self.has_sign(name, Sign::Not).into())
    }

    pub fn predicate_output(&self, name: &str) -> Register {
        let register = self.operand(name).and_then(Operand::register).filter(|register| !register.is_constant());
        register.map_or(Register::DISCARD, |register| Register::predicate(register.number))
    }

    /// The registers of `d`.
    pub fn outputs<const N: usize>(&mut self) -> [Register; N] {
        self.first_outputs(N)
    }

    /// The first `count` registers of `d`.
    /// Both halves of a result for `RZ` are kept aside, since the flags may be made from them.
    pub fn first_outputs<const N: usize>(&mut self, count: usize) -> [Register; N] {
        let registers = self.group::<N>(self.operand("d"), count);
        let is_kept = registers[0] == Register::ZERO && count == 2;
        std::array::from_fn(|at| if is_kept { Register::SAVED[at] } else { registers[at].as_output() })
    }

    pub fn sets_flags(&self) -> bool {
        self.operand("d").is_some_and(|d| d.has("CC"))
    }

    pub fn emit(&mut self, action: Action, reads: &[Source], writes: &[Register]) {
        let unchecked = std::mem::take(&mut self.unchecked);
        let is_checked = |source: &Source| source.register != Register::ZERO && !unchecked.contains(source);
        let constants =
            reads.iter().filter(|source| source.register == Register::ZERO).map(|source| source.of(0)).collect();
        let reads = reads.iter().copied().filter(is_checked).collect();
        self.operations.push(Operation {
            action,
            reads,
            constants,
            writes: writes.into(),
            is_last: false,
            ..stop(String::new())
        });
    }

    /// Emits an action that none of the modifiers changes.
    pub fn with_any_modifiers(&mut self, action: Action) {
        self.modifiers.clear();
        self.emit(action, &[], &[]);
    }

    /// Emits a function of one lane's inputs, which all lanes work out together in vector instructions.
    pub fn map<const N: usize, const M: usize>(
        &mut self,
        outputs: [Register; M],
        inputs: [Source; N],
        function: impl Fn([u32; N]) -> [u32; M] + Send + Sync + 'static,
    ) {
        self.vectorized(
            &inputs,
            &outputs,
            #[inline(always)]
            move |registers, mask| {
                // A check of bounds inside the loop would keep it from becoming vector instructions.
                let mut rows = [&registers[Register::ZERO]; N];
                for (row, input) in rows.iter_mut().zip(&inputs) {
                    *row = &registers[input.register];
                }
                let (mut arguments, mut results) = ([0; N], [[0; WARP]; M]);
                for lane in 0..WARP {
                    for at in 0..N {
                        arguments[at] = inputs[at].of(rows[at][lane]);
                    }
                    let result = function(arguments);
                    for at in 0..M {
                        results[at][lane] = result[at];
                    }
                }
                for at in 0..M {
                    registers.set(outputs[at], &results[at], mask);
                }
            },
        );
    }

    fn vectorized(
        &mut self,
        inputs: &[Source],
        outputs: &[Register],
        work: impl Fn(&mut Registers, Mask) + Send + Sync + 'static,
    ) {
        let vectors = self.context.vectors;
        self.compute(inputs, outputs, move |registers, mask| {
            vectors.run(
                #[inline(always)]
                |registers: &mut Registers, mask| work(registers, mask),
                registers,
                mask,
            )
        });
    }

    /// As [`Self::map`], for a function that vectors do not help. Only the active lanes call it.
    pub fn each<const N: usize, const M: usize>(
        &mut self,
        outputs: [Register; M],
        inputs: [Source; N],
        function: impl Fn([u32; N]) -> [u32; M] + Send + Sync + 'static,
    ) {
        self.compute(&inputs, &outputs, move |registers, mask| {
            for lane in members(mask) {
                let result = function(inputs.map(|input| registers.get(input, lane)));
                for (output, value) in outputs.into_iter().zip(result) {
                    registers[output][lane] = value;
                }
            }
        });
    }

    pub fn compute(
        &mut self,
        inputs: &[Source],
        outputs: &[Register],
        work: impl Fn(&mut Registers, Mask) + Send + Sync + 'static,
    ) {
        self.emit(Action::Compute(Box::new(work), self.dataflow), inputs, outputs);
    }

    /// Emits a function whose result is the integer `d`, and sets the flags if `.CC` asks.
    pub fn integer_result<const N: usize>(
        &mut self,
        inputs: [Source; N],
        function: impl Fn([u32; N]) -> u32 + Send + Sync + 'static,
    ) {
        let d = self.outputs();
        self.map(d, inputs, move |inputs| [function(inputs)]);
        self.flags_of(Element::I32, &d);
    }

    /// Sets the flags from a result, if `.CC` asks. A NaN sets both the zero and the sign flag.
    pub fn flags_of(&mut self, element: Element, result: &[Register]) {
        if !self.sets_flags() {
            return;
        }
        let inputs = [result[0], result.get(1).copied().unwrap_or(Register::ZERO)].map(Source::from);
        if !element.is_float() {
            let is_wide = result.len() > 1;
            return self.map([Register::FLAGS], inputs, move |[low, high]| {
                [integer_flags(if is_wide { high | u32::from(low != 0) } else { low })]
            });
        }
        self.each([Register::FLAGS], inputs, move |[low, high]| {
            let value = element.float(join(low, high));
            let flag = |is_set: bool, flag| if is_set || value.is_nan() { flag } else { 0 };
            [flag(value == 0.0, ZERO_FLAG) | flag(value < 0.0, SIGN_FLAG)]
        });
    }
}

/// The zero and the sign flag of a result.
#[inline(always)]
pub(super) fn integer_flags(result: u32) -> u32 {
    (u32::from(result == 0) * ZERO_FLAG) | ((result >> 31) * SIGN_FLAG)
}

fn predicate(register: crate::isa::Register) -> Source {
    if register.is_constant() { Source::constant(1) } else { Register::predicate(register.number).into() }
}

/// The number in the first brackets of `c[..][..]`.
pub(super) fn bank(operand: Operand) -> u32 {
    match operand.terms().next().map(Operand::value) {
        Some(Value::Integer(bank)) => bank as u32,
        Some(Value::Word(bank)) => u32::from_str_radix(bank.trim_start_matches("0x"), 16).unwrap_or(0),
        _ => 0,
    }
}

/// The number in the last brackets of a memory operand.
pub(super) fn offset(operand: Operand) -> i64 {
    match operand.terms().last().map(Operand::value) {
        Some(Value::Integer(offset)) => offset,
        _ => 0,
    }
}

/// The register in the brackets of a memory operand.
pub(super) fn base(operand: Operand) -> Option<Operand> {
    operand.terms().find(|term| term.register().is_some())
}
