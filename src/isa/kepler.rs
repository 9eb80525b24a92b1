//! The scheduling words of `sm_30`: one starts each group, and holds a byte for each of the seven instructions after it.

/// The bytes in a group.
pub(crate) const GROUP: u32 = 64;

/// Where the byte for the instruction at an offset lies in its group's word.
fn shift(offset: u32) -> u32 {
    (offset % GROUP).saturating_sub(4)
}

/// The byte for the instruction at an offset.
pub(crate) fn timing(word: u64, offset: u32) -> u8 {
    (word >> shift(offset)) as u8
}

pub(crate) fn with_timing(word: u64, offset: u32, timing: u8) -> u64 {
    word & !(0xff << shift(offset)) | u64::from(timing) << shift(offset)
}
