//! Cuts a statement into its numbers and the skeleton around them, with hardly a branch.

use wide::u8x16;

/// The longest statement that has a shape.
const LONGEST: usize = 63;
/// The longest text between two numbers.
const STRIDE: usize = 32;
const SKELETON: usize = 48;
pub(super) const MAX_NUMBERS: usize = 8;

// What stands in a skeleton for the parts that were cut out. UTF-8 has none of these bytes.
const PADDING: u8 = 0xfc;
const DECIMAL: u8 = 0xfd;
const HEX: u8 = 0xfe;
const NAME: u8 = 0xff;

/// A statement without its numbers. The second half is room for copying more than is needed.
#[derive(Clone, Copy)]
pub(super) struct Skeleton([u8; 2 * SKELETON]);

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: u32,
    /// Where its digits end in the statement.
    pub end: u8,
}

pub(super) struct Shape {
    pub skeleton: Skeleton,
    pub numbers: [Number; MAX_NUMBERS],
    pub count: usize,
    /// Where the name starts, if the statement ends with one after `!`.
    pub name: Option<usize>,
}

impl Skeleton {
    #[inline(always)]
    fn words(&self) -> [u64; SKELETON / 8] {
        std::array::from_fn(|index| u64::from_le_bytes(self.0.as_chunks().0[index]))
    }

    #[inline(always)]
    pub(super) fn hash(&self) -> u64 {
        self.words().into_iter().fold(0, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
    }
}

impl PartialEq for Skeleton {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.words().into_iter().zip(other.words()).fold(0, |differ, (left, right)| differ | left ^ right) == 0
    }
}

/// A bit for each of the first 64 bytes that passes a test.
#[inline(always)]
fn mask(text: &[u8], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let chunks = text[..64].as_chunks().0.iter().rev();
    chunks.fold(0, |mask, &chunk| mask << 16 | u64::from(test(u8x16::new(chunk)).to_bitmask()))
}

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    (bytes - u8x16::splat(low)).saturating_sub(u8x16::splat(high - low)).simd_eq(u8x16::ZERO)
}

/// The value of the first 1 to 8 digits.
#[inline(always)]
fn value(digits: [u8; 8], count: usize, radix: u64) -> u32 {
    let digits = u64::from_le_bytes(digits) << (64 - 8 * count);
    let digits = (digits & 0x0f0f_0f0f_0f0f_0f0f) + 9 * (digits >> 6 & 0x0101_0101_0101_0101);
    let pairs = (digits.wrapping_mul(radix) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(radix.pow(2)) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(radix.pow(4)).wrapping_add(fours >> 32) as u32
}

impl Shape {
    pub(super) const EMPTY: Self = Self {
        skeleton: Skeleton([0; 2 * SKELETON]),
        numbers: [Number { value: 0, end: 0 }; MAX_NUMBERS],
        count: 0,
        name: None,
    };

    /// Reads the first `length` bytes of `rest`, and looks well past them. Fails if the statement is too long, or if it
    /// has a number whose value does not say all about it.
    ///
    /// A number is a run of digits after `R`, `P`, `[`, a space or a sign.
    #[inline(always)]
    pub(super) fn read(&mut self, rest: &[u8], length: usize) -> Option<()> {
        let text: &[u8; 128] = rest.first_chunk().filter(|_| length <= LONGEST)?;
        let (inside, is) = ((1 << length) - 1, |bytes: u8x16, byte| bytes.simd_eq(u8x16::splat(byte)));
        let digits = inside & mask(text, |bytes| within(bytes, b'0', b'9'));
        let hex_digits = digits | inside & mask(text, |bytes| within(bytes | u8x16::splat(0x20), b'a', b'f'));
        let openers = mask(text, |bytes| within(bytes, 0, b'-') | is(bytes | u8x16::splat(2), b'R') | is(bytes, b'['));
        let mut starts = (digits | inside & mask(text, |bytes| is(bytes, b'!'))) & openers << 1;

        let (mut read, mut written, mut regular) = (0, 0, true);
        let mut copy = |from: usize, to: usize, marker: u8| {
            self.skeleton.0.get_mut(written..written + STRIDE)?.copy_from_slice(&text[from & 63..][..STRIDE]);
            written += to - from + 1;
            *self.skeleton.0.get_mut(written - 1).filter(|_| to - from <= STRIDE)? = marker;
            Some(written)
        };
        while starts != 0 {
            let start = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            if text[start] == b'!' {
                if is_name(&text[start + 1..length]) {
                    copy(read, start, NAME)?;
                    (read, self.name) = (length, Some(start + 1));
                    break;
                }
                continue;
            }
            let is_hex = text[start..start + 2] == *b"0x";
            let choose = |hex, decimal| std::hint::select_unpredictable(is_hex, hex, decimal);
            let first = (start + 2 * usize::from(is_hex)).min(LONGEST);
            let count = (choose(hex_digits, digits) >> first).trailing_ones() as usize;
            regular &= (count.wrapping_sub(1) < 8) & (is_hex | (count == 1) | (text[first] != b'0'));
            copy(read, start, choose(HEX.into(), DECIMAL.into()) as u8)?;
            read = first + count;
            let value = value(*text[first..].first_chunk()?, count.clamp(1, 8), choose(16, 10));
            *self.numbers.get_mut(self.count)? = Number { value, end: read as u8 };
            self.count += 1;
        }
        let end = copy(read.min(length), length, PADDING).filter(|&end| regular && end <= SKELETON)?;
        self.skeleton.0[end..end + SKELETON].fill(PADDING);
        Some(())
    }
}

/// Whether the text after a `!` is a bare name that cannot be a predicate.
fn is_name(text: &[u8]) -> bool {
    !matches!(text, [] | [b'P' | b'U', ..] | [b'p', b't', ..])
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'))
}
