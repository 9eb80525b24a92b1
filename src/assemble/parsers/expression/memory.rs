//! Loads and stores: `x = shared[p + 0x10]` and `global[p] = x`.

use super::operand::{Context, Kind, Operand, constant_parts};
use crate::assemble::formula::{Node, Shape};
use crate::assemble::names::{Storage, Type};
use crate::assemble::{Machine, Result};
use crate::isa::File;
use crate::target::Target;

pub(super) const SPACES: [&str; 3] = ["global", "shared", "local"];

pub(super) const CONSTANT_LOADS: [&str; 4] = ["MOV", "LDC", "ULDC", "LDCU"];

/// The name of the uniform pair that holds the descriptor for global memory, from `sm_80` on.
const DESCRIPTOR: &str = "descriptor";

/// Where in constant bank 0 the driver puts that descriptor.
fn descriptor_offset(target: Target) -> u32 {
    match target {
        _ if target < Target::Sm90 => 0x118,
        _ if target < Target::Sm100 => 0x208,
        _ => 0x358,
    }
}

/// The space and the address of `space[address]`.
fn space<'a, 'b>(node: &'b Node<'a>) -> Option<(&'a str, &'b Node<'a>)> {
    let Shape::Index(parts) = &node.shape else { return None };
    SPACES.contains(&parts[0].text).then_some((parts[0].text, &parts[1]))
}

#[derive(Default)]
struct Address<'a> {
    registers: Vec<Operand<'a>>,
    offset: i128,
}

impl Address<'_> {
    /// `suffix` follows a general register.
    fn spell(&self, suffix: &str) -> String {
        let registers =
            self.registers.iter().map(|term| format!("{}{}", term.text, if term.is_uniform() { "" } else { suffix }));
        let offset = (self.offset != 0 || self.registers.is_empty()).then(|| self.offset.to_string());
        format!("[{}]", registers.chain(offset).collect::<Vec<_>>().join("+"))
    }
}

impl<'a> Context<'a> {
    /// What can copy a constant. From `sm_90` on, NVIDIA's compiler never does it with `MOV`.
    pub fn constant_loads(&self) -> &'static [&'static str] {
        &CONSTANT_LOADS[usize::from(self.assembler.target() >= Target::Sm90)..]
    }

    /// The instruction for an assignment that loads or stores. `None` for any other.
    pub fn access(&self, left: &Node<'a>, right: &Node<'a>) -> Result<Option<String>> {
        if let Some([bank, address]) = constant_parts(right) {
            let (bank, address) = (self.assembler.integer(self.statement, bank)?, self.address(address)?);
            let ((data, size), constant) = (self.data(left)?, format!("c[{bank}]{}", address.spell("")));
            let names = self.constant_loads().iter().filter(|&&name| size.is_empty() || name != "MOV");
            return Ok(Some(self.best(names.map(|name| format!("{name}{size} {data}, {constant}")))));
        }
        let (is_store, (space, address), data) = match (space(left), space(right)) {
            (Some(place), _) => (true, place, right),
            (None, Some(place)) => (false, place, left),
            (None, None) => return Ok(None),
        };
        let ((data, size), address, target) = (self.data(data)?, self.address(address)?, self.assembler.target());
        let is_wide = match address.registers.first().and_then(|register| register.declared) {
            Some(declared) => declared.bytes == 8,
            None => self.assembler.machine() == Machine::Bits64 && !address.registers.is_empty(),
        };
        if let Some(register) = address.registers.first()
            && (space, is_wide, self.assembler.machine()) == ("global", false, Machine::Bits64)
            && target.is_fermi()
        {
            let error = self.error(register.text, "this is 32 bits, but global addresses are 64 bits here");
            return Err(error.with_help("declare it as `ptr`, which is as wide as an address"));
        }
        let plain = address.spell("");
        let (name, modifier, places) = match space {
            "shared" => ("S", "", vec![plain]),
            "local" => ("L", "", vec![plain]),
            _ if target.is_fermi() => (if is_wide { ".E" } else { "" }, "", vec![plain]),
            _ if target == Target::Sm75 => ("G.E", ".SYS", vec![plain, address.spell(".64")]),
            _ if self.assembler.names.find(DESCRIPTOR).is_none() => {
                let error = self.error(space, format!("on {target} global memory is reached through a descriptor"));
                let offset = descriptor_offset(target);
                return Err(error.with_help(format!(
                    "start the kernel with `!Reg uniform b64 {DESCRIPTOR}` and `{DESCRIPTOR} = c[0x0][{offset:#x}]`"
                )));
            }
            _ if target < Target::Sm90 => ("G.E", "", vec![address.spell(".64")]),
            _ => ("G.E", "", vec![format!("desc[{DESCRIPTOR}]{}", address.spell(".64"))]),
        };
        let is_hidden = space == "global" && (Target::Sm80..Target::Sm90).contains(&target);
        let hidden = if is_hidden { format!(" &desc={DESCRIPTOR}") } else { String::new() };
        let text = |place: &String| match is_store {
            true => format!("ST{name}{size}{modifier} {place}, {data}{hidden}"),
            false => format!("LD{name}{size}{modifier} {data}, {place}{hidden}"),
        };
        Ok(Some(self.best(places.iter().map(text))))
    }

    /// The register that is loaded or stored, and the modifier for its size. An array moves whole.
    fn data(&self, node: &Node<'a>) -> Result<(String, &'static str)> {
        let named =
            self.assembler.named(self.statement.part(node.text))?.filter(|named| named.length == node.text.len());
        let (text, bytes) = match named.filter(|named| matches!(named.storage, Storage::Register(_))) {
            Some(named) => (node.text.into(), if named.is_whole_array { named.room } else { named.element.bytes }),
            None => match self.leaf(node)? {
                Some(
                    operand @ Operand { kind: Kind::Register(File::General | File::Uniform) | Kind::Integer(0), .. },
                ) if !operand.has_sign() => (self.spell(operand, Type::WORD, "RZ")?, 4),
                _ => {
                    return Err(self.error(node.text, "only a register can be loaded, and only a register or 0 stored"));
                }
            },
        };
        match bytes {
            4 => Ok((text, "")),
            8 => Ok((text, ".64")),
            16 => Ok((text, ".128")),
            _ => Err(self.error(node.text, format!("this is {bytes} bytes, and an instruction moves 4, 8 or 16"))),
        }
    }

    fn address(&self, node: &Node<'a>) -> Result<Address<'a>> {
        let mut address = Address::default();
        self.add_terms(node, false, &mut address)?;
        address.registers.sort_by_key(Operand::is_uniform);
        Ok(address)
    }

    fn add_terms(&self, node: &Node<'a>, is_subtracted: bool, address: &mut Address<'a>) -> Result {
        match &node.shape {
            _ if self.is_integer(node) => {
                let value = self.assembler.integer(self.statement, node)?;
                address.offset += if is_subtracted { -value } else { value };
            }
            Shape::Binary(operator @ ("+" | "-"), sides) => {
                self.add_terms(&sides[0], is_subtracted, address)?;
                self.add_terms(&sides[1], is_subtracted != (*operator == "-"), address)?;
            }
            _ => {
                let is_new = |term: &Operand<'_>| address.registers.iter().all(|earlier| earlier.kind != term.kind);
                let suits =
                    |term: &Operand<'_>| matches!(term.kind, Kind::Register(_)) && !term.has_sign() && !is_subtracted;
                let term = self.leaf(node)?.filter(suits).filter(is_new).ok_or_else(|| {
                    let error = self.error(node.text, "an address is one register plus a constant number of bytes");
                    error.with_help("compute the rest into the register first")
                })?;
                address.registers.push(term);
            }
        }
        Ok(())
    }
}
