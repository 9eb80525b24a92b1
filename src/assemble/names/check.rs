//! Checks that an instruction uses each name as the type and width that it was declared with.

use super::substitute::Mention;
use super::{Class, Named, Storage};
use crate::assemble::lexical::{Head, word_length};
use crate::assemble::{Assembler, Result};
use crate::diagnostic::{Diagnostic, shorten};
use crate::isa::{Access, File, Instruction};
use crate::source::Text;

/// Whether an instruction's result and its sources are floats. `None` where any bits will do, as in moves, loads and logic.
fn floats(mnemonic: &str) -> (Option<bool>, Option<bool>) {
    let name = mnemonic.strip_suffix("32I").unwrap_or(mnemonic);
    match name.strip_prefix('U').unwrap_or(name) {
        "FADD" | "FMUL" | "FFMA" | "FMNMX" | "FSETP" | "FCHK" | "FRND" | "MUFU" | "RRO" | "F2F" | "DADD" | "DMUL"
        | "DFMA" | "DMNMX" | "DSETP" => (Some(true), Some(true)),
        "IADD" | "IADD3" | "VIADD" | "IMUL" | "IMAD" | "ISCADD" | "LEA" | "ISAD" | "IABS" | "IMNMX" | "VIMNMX"
        | "ISETP" | "I2I" | "S2R" | "S2UR" => (Some(false), Some(false)),
        "FSET" | "DSET" => (None, Some(true)),
        "ISET" => (None, Some(false)),
        "I2F" | "I2FP" => (Some(true), Some(false)),
        "F2I" => (Some(false), Some(true)),
        _ => (None, None),
    }
}

/// What an instruction makes of one operand.
struct Demand {
    bytes: u32,
    is_float: Option<bool>,
    is_address: bool,
}

impl Demand {
    fn of(instruction: Instruction, access: &Access) -> Self {
        let is_address = access.slot.is_some_and(|slot| instruction.slot(slot.into()).slot().bracket > 0);
        let (result, sources) = floats(instruction.mnemonic());
        let is_float = if access.role.writes() { result } else { sources };
        Self {
            bytes: 4 * u32::from(access.count),
            is_float: if is_address { Some(false) } else { is_float },
            is_address,
        }
    }
}

impl Assembler {
    /// Pairs each register in the text with its access, in order. An access without a name is one by number.
    pub(super) fn check_mentions(
        &mut self,
        statement: Text<'_>,
        instruction: Instruction,
        mentions: &[Mention],
    ) -> Result {
        let mut accesses = Vec::new();
        instruction.accesses(|access| accesses.push(access));
        let given = self.expander.guard.as_ref().map(|guard| guard.register);
        let mut unnamed: Vec<_> = accesses
            .iter()
            .enumerate()
            .filter(|&(index, access)| index > 0 || Some(access.first) != given)
            .map(|(_, &access)| access)
            .collect();
        let mut result = Ok(());
        for mention in mentions {
            let demand = match mention.storage {
                Storage::Register(first) => {
                    let Some(position) = unnamed.iter().position(|access| access.first == first) else { continue };
                    let access = unnamed.remove(position);
                    // An operand that is both read and written may have an access for each.
                    unnamed.retain(|other| other.slot.is_none() || other.slot != access.slot);
                    if mention.named.is_none() {
                        self.note_numbered(first, access.count.into());
                    }
                    Some(Demand::of(instruction, &access))
                }
                Storage::Parameter(_) => self.constant_demand(instruction, &accesses),
                Storage::Shared(_) => None,
            };
            if let (Some(named), Some(demand), Ok(())) = (mention.named, demand, &result) {
                result = self.check_use(statement, mention, named, &demand);
            }
        }
        unnamed.into_iter().for_each(|access| self.note_numbered(access.first, access.count.into()));
        result
    }

    /// What an instruction makes of its constant: the same as of a register in its place, or of the one that it loads.
    fn constant_demand(&self, instruction: Instruction, accesses: &[Access]) -> Option<Demand> {
        if instruction.mnemonic().contains("LDC") {
            return accesses.iter().find(|access| access.role.writes()).map(|access| Demand::of(instruction, access));
        }
        let text = instruction.text(0, crate::Syntax::Cuda5);
        let start = text.find("c[")?;
        let end = start + text[start..].match_indices(']').nth(1)?.0 + 1;
        let twin = Instruction::parse(self.target(), &format!("{}R0{}", &text[..start], &text[end..]), 0).ok()?;
        let earlier =
            text[..start].split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|&word| word == "R0").count();
        let mut demands = Vec::new();
        twin.accesses(|access| {
            demands.extend(
                (access.first.file == File::General && access.first.number == 0).then(|| Demand::of(twin, &access)),
            );
        });
        demands.into_iter().nth(earlier)
    }

    fn check_use(&self, statement: Text<'_>, mention: &Mention, named: Named, demand: &Demand) -> Result {
        let (written, element, head) = (statement.slice(mention.range.clone()), named.element, Head::of(&statement));
        let (name, operation) = (shorten(&written), &statement[head.mnemonic.start..head.end]);
        let (bits, user) =
            (8 * demand.bytes, if demand.is_address { "this address".into() } else { format!("`{operation}`") });
        let mismatch = |what: String| written.error(format!("`{name}` is `{element}`, but {user} {what}"));
        let error = if !element.is_data() {
            return Ok(());
        } else if demand.bytes < element.bytes {
            let help = if element.bytes == 8 {
                format!("name a half: `{name}.lo` or `{name}.hi`")
            } else {
                "give its parts names with `!Reg`".into()
            };
            mismatch(format!("takes {bits} bits of it")).with_help(help)
        } else if demand.bytes > element.bytes && (!named.is_in_array || demand.is_address || demand.is_float.is_some())
        {
            mismatch(format!("takes {bits} bits here"))
        } else if demand.bytes > named.room {
            written.error(format!("{user} takes {bits} bits from `{name}` on, which runs past the end of the array"))
        } else if let Some(error) = misaligned(written, mention.storage, demand.bytes) {
            error
        } else if element.class == Class::Bits
            || operation.contains(".MOV")
            || demand.is_float.is_none_or(|is_float| is_float != element.is_integer())
        {
            return Ok(());
        } else {
            let error = mismatch(format!("takes {} here", if element.is_integer() { "a float" } else { "an integer" }));
            error.with_help(format!("convert it, or give its bits a second name with `!Reg b{bits} NAME = {name}`"))
        };
        let declared = self.names.find(&written[..word_length(&written)]);
        Err(declared
            .into_iter()
            .fold(error, |error, variable| error.with_related(variable.span.clone(), "it is declared here")))
    }
}

fn misaligned(written: Text<'_>, storage: Storage, bytes: u32) -> Option<Diagnostic> {
    let Storage::Register(first) = storage else { return None };
    let alignment = (bytes / 4).min(4).next_power_of_two();
    (!u32::from(first.number).is_multiple_of(alignment)).then(|| {
        written.error(format!(
            "`{}` is in `{first}`, and this group must start at a multiple of {alignment}",
            shorten(&written)
        ))
    })
}
