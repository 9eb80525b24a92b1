//! Quick looks at machine code, by its opcode bits, for passes that cannot afford to decode every word.

use crate::Target;

const FERMI_OPCODE: u128 = 0xfc00_0000_0000_000f;

#[inline]
pub(crate) fn is_exit(target: Target, word: u128) -> bool {
    if target.is_fermi() { word & FERMI_OPCODE == 0x8000_0000_0000_0007 } else { word & 0xfff == 0x94d }
}

/// The axis, 0 to 2, of the block index that a word reads.
#[inline]
pub(crate) fn block_index_axis(target: Target, word: u128) -> Option<u8> {
    const FIRST: u8 = 0x25;
    let register = match target.is_fermi() {
        true if word & FERMI_OPCODE == 0x2c00_0000_0000_0004 => word >> 26,
        false if matches!(word & 0xfff, 0x919 | 0x9c3) => word >> 72,
        _ => return None,
    };
    (register as u8).checked_sub(FIRST).filter(|&axis| axis < 3)
}

/// Whether a word is `USETMAXREG`, with which warps hand registers to each other.
#[inline]
pub(crate) fn trades_registers(target: Target, word: u128) -> bool {
    target >= Target::Sm90 && word & 0xfff == 0x9c8
}

/// Whether a word calls an absolute address that a register or a constant holds.
#[inline]
pub(crate) fn calls_pointer(target: Target, word: u128) -> bool {
    const FERMI_CONSTANT: u128 = 1 << 14;
    const UNIFORM: u128 = 1 << 91;
    match (target.is_fermi(), word & FERMI_OPCODE) {
        (true, 0x0800_0000_0000_0007) => true,
        (true, opcode) => opcode == 0x1000_0000_0000_0007 && word & FERMI_CONSTANT != 0,
        (false, _) => word & 0x1ff == 0x143 && word & (UNIFORM | 0xfff) != 0x943,
    }
}

/// Tells a function that is as it was disassembled from one that has been edited. Source text holds the result, so
/// it must never change. The counts are of registers, barriers, stack and frame, and the sizes of parameters and shared
/// memory.
pub(crate) fn checksum(code: &[u8], counts: [u32; 4], sizes: [u32; 2]) -> u64 {
    let (longs, rest) = code.as_chunks();
    let values = longs.iter().map(|&long| u64::from_le_bytes(long)).chain(rest.iter().map(|&byte| byte.into()));
    values
        .chain(counts.into_iter().chain(sizes).map(u64::from))
        .fold(code.len() as u64, |sum, value| (sum ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}
