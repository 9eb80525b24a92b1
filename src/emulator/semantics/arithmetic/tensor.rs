//! How tensor cores multiply and add, for a tile of 8 by 8 results.
//!
//! They take a block of exact products and the addend, and find the greatest exponent among them, where a product's is
//! the sum of its factors'. They cut each term towards zero at a fixed distance below that exponent, and add exactly.
//! The sum is cut to a single or rounded to a half, and is the next block's addend. docs/emulator-accuracy.md gives the
//! evidence. Doubles hold every product and every such sum exactly.

use super::formats::{Format, scale};
use super::rounding::{NEAREST, SINGLE_NAN, narrow};
use crate::target::Chip;
use crate::vectors::Vectors;

/// The rows, and the columns, of a tile.
pub(in crate::emulator) const TILE: usize = 8;

/// One word for each of a tile's rows, or for each of its columns.
pub(in crate::emulator) type Line = [u32; TILE];

/// The exponent of a zero: low enough that no product with it counts.
const NO_EXPONENT: i32 = -10_000;
/// How many products of 4-bit floats are added exactly, before they are scaled.
const GROUP: usize = 16;
/// The bits below the greatest exponent that sums of such groups keep.
const GROUP_FRACTION_BITS: u32 = 35;

/// The type of a matrix's elements, as words pack them from their low bits up.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::emulator) enum Factor {
    /// A float in a field of `width` bits, `shift` bits above the field's start.
    Float {
        format: Format,
        width: u32,
        shift: u32,
    },
    Integer {
        width: u32,
        is_signed: bool,
    },
}

impl Factor {
    pub const PACKED_E2M1: Self = Self::Float { format: Format::E2M1, width: 4, shift: 0 };

    /// A float in a field of 8, 16 or 32 bits.
    pub fn float(format: Format) -> Self {
        let (width, shift) = match format {
            Format::TF32 => (32, 13),
            Format::E2M1 => (8, 2),
            _ => (format.width().max(8), 0),
        };
        Self::Float { format, width, shift }
    }

    pub fn width(self) -> u32 {
        let (Self::Float { width, .. } | Self::Integer { width, .. }) = self;
        width
    }
}

/// The type of block scales, which are bytes.
#[derive(Clone, Copy)]
pub(in crate::emulator) enum Scale {
    E8,
    /// With no sign.
    E4M3,
}

/// The type of a result. A half is in the low bits of its word.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::emulator) enum Accumulator {
    Single,
    Half,
    Integer { saturates: bool },
}

/// One step along the inner dimension, for all of a tile's rows or columns.
#[derive(Clone, Copy)]
struct Terms {
    values: [f64; TILE],
    exponents: [i32; TILE],
}

/// Eight rows of `A` or eight columns of `B`, decoded.
#[derive(Clone)]
pub(in crate::emulator) struct Panel(Vec<Terms>);

/// Where the elements that a sparse `A` keeps stand in their rows.
#[derive(Clone, Copy)]
pub(in crate::emulator) struct Sparsity {
    /// For each row, an index of two bits for each kept unit, into its group of four units.
    pub metadata: [u64; TILE],
}

impl Sparsity {
    /// A unit is 16 bits of elements of 16 bits or more, and otherwise 8.
    #[inline(always)]
    fn column(&self, row: usize, element: usize, width: usize) -> usize {
        let unit_bits = if width >= 16 { 16 } else { 8 };
        let (unit, rest) = (element * width / unit_bits, element * width % unit_bits);
        let place = unit / 2 * 4 + (self.metadata[row] >> (2 * unit)) as usize % 4;
        (place * unit_bits + rest) / width
    }
}

/// All that decides one kind of product's results.
#[derive(Clone, Copy)]
pub(in crate::emulator) struct Multiplier {
    pub a: Factor,
    pub b: Factor,
    pub accumulator: Accumulator,
    /// Whether the addends are halves. They can be so under a sum of singles only if one block holds all products.
    pub adds_halves: bool,
    /// Whether `A` and `B` are negated.
    pub negations: [bool; 2],
    chip: &'static Chip,
    vectors: Vectors,
}

impl Multiplier {
    pub fn new(chip: &'static Chip, vectors: Vectors, [a, b]: [Factor; 2], accumulator: Accumulator) -> Self {
        Self { a, b, accumulator, adds_halves: accumulator == Accumulator::Half, negations: [false; 2], chip, vectors }
    }

    /// Decodes rows of `A`. Each line has the next word of every row.
    pub fn rows(&self, words: &[Line]) -> Panel {
        self.vectors.run(
            #[inline(always)]
            |words, this: &Self| Panel::decode(this.a, words, this.negations[0]),
            words,
            self,
        )
    }

    /// Decodes columns of `B`.
    pub fn columns(&self, words: &[Line]) -> Panel {
        self.vectors.run(
            #[inline(always)]
            |words, this: &Self| Panel::decode(this.b, words, this.negations[1]),
            words,
            self,
        )
    }

    /// Applies block scales, of which each word holds `count` from its low byte up.
    pub fn scale(&self, panel: &mut Panel, kind: Scale, words: Line, count: usize) {
        let length = panel.0.len();
        for (at, terms) in panel.0.iter_mut().enumerate() {
            for (line, word) in words.iter().enumerate() {
                let bits = word >> (at * count / length * 8) & 0xff;
                let (value, exponent) = match kind {
                    Scale::E8 => (scale::decode(bits), bits as i32 - 127),
                    Scale::E4M3 => (Format::E4M3.decode(bits).abs(), Format::E4M3.exponent(bits)),
                };
                terms.values[line] *= f64::from(value);
                // A group of 4-bit floats has its scale's exponent.
                terms.exponents[line] =
                    exponent + if self.a == Factor::PACKED_E2M1 { 0 } else { terms.exponents[line] };
            }
        }
    }

    /// Adds `a * b` to `sums`, which has a line for each row.
    pub fn accumulate(&self, a: &Panel, b: &Panel, sparsity: Option<&Sparsity>, sums: &mut [Line; TILE]) {
        let width = self.a.width() as usize;
        match sparsity {
            None => self.vectors.run(
                #[inline(always)]
                |sums: &mut [Line; TILE], (a, b): (&[Terms], &[Terms])| {
                    for (row, sums) in sums.iter_mut().enumerate() {
                        self.accumulate_row(a, row, b, sums);
                    }
                },
                sums,
                (&a.0[..], &b.0[..]),
            ),
            Some(sparsity) => {
                for (row, sums) in sums.iter_mut().enumerate() {
                    let chosen: Vec<_> = (0..a.0.len()).map(|at| b.0[sparsity.column(row, at, width)]).collect();
                    self.vectors.run(
                        #[inline(always)]
                        |sums: &mut Line, b: &[Terms]| self.accumulate_row(&a.0, row, b, sums),
                        sums,
                        &chosen[..],
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn accumulate_row(&self, a: &[Terms], row: usize, b: &[Terms], sums: &mut Line) {
        if let Accumulator::Integer { saturates } = self.accumulator {
            let products = exact_sums(a, row, b);
            for (sum, product) in sums.iter_mut().zip(products) {
                let (addend, product) = (*sum as i32, product as i32);
                *sum = if saturates { addend.saturating_add(product) } else { addend.wrapping_add(product) } as u32;
            }
        } else if self.a == Factor::PACKED_E2M1 {
            let group = |(a, b): (&[Terms], &[Terms])| {
                let values = exact_sums(a, row, b);
                let exponent = |column: usize| {
                    if values[column] == 0.0 { NO_EXPONENT } else { a[0].exponents[row] + b[0].exponents[column] }
                };
                Terms { values, exponents: std::array::from_fn(exponent) }
            };
            let groups: Vec<_> = a.chunks(GROUP).zip(b.chunks(GROUP)).map(group).collect();
            let ones = [Terms { values: [1.0; TILE], exponents: [0; TILE] }; 8];
            self.add_block(&ones, row, &groups, GROUP_FRACTION_BITS, sums);
        } else {
            let (chip, width) = (self.chip, self.a.width());
            let fraction_bits = if width == 8 { chip.tensor_byte_fraction_bits } else { chip.tensor_fraction_bits };
            let block = (chip.tensor_block_bits / width) as usize;
            for (a, b) in a.chunks(block).zip(b.chunks(block)) {
                self.add_block(a, row, b, fraction_bits, sums);
            }
        }
    }

    #[inline(always)]
    fn add_block(&self, a: &[Terms], row: usize, b: &[Terms], fraction_bits: u32, sums: &mut Line) {
        let is_half = self.accumulator == Accumulator::Half;
        let floor = -((if is_half { self.chip.tensor_half_floor } else { self.chip.tensor_single_floor }) as i32);
        let (mut totals, mut tops) = ([0.0; TILE], [floor; TILE]);
        for column in 0..TILE {
            let bits = sums[column];
            let (value, exponent) = if self.adds_halves {
                (Format::F16.decode(bits), Format::F16.exponent(bits))
            } else {
                (f32::from_bits(bits), Format::TF32.exponent(bits >> 13))
            };
            totals[column] = f64::from(value);
            tops[column] = if value == 0.0 { floor } else { exponent.max(floor) };
        }
        for (a, b) in a.iter().zip(b) {
            for (top, exponent) in tops.iter_mut().zip(&b.exponents) {
                *top = (*top).max(a.exponents[row] + exponent);
            }
        }
        let mut scales = [0.0; TILE];
        for column in 0..TILE {
            scales[column] = power_of_two(fraction_bits as i32 - tops[column]);
            // Adding zero drops the sign of a negative one.
            totals[column] = (totals[column] * scales[column]).trunc() + 0.0;
        }
        for (a, b) in a.iter().zip(b) {
            for column in 0..TILE {
                totals[column] += (a.values[row] * b.values[column] * scales[column]).trunc();
            }
        }
        for column in 0..TILE {
            totals[column] *= power_of_two(tops[column] - fraction_bits as i32);
        }
        if is_half {
            for column in 0..TILE {
                sums[column] = Format::F16.encode_double(totals[column], NEAREST);
            }
        } else {
            // A single keeps no more fraction bits than the sum had.
            let kept = u32::MAX << 23_u32.saturating_sub(fraction_bits);
            for column in 0..TILE {
                let total = totals[column];
                let single = if total.abs() >= power_of_two(128) {
                    total as f32
                } else {
                    narrow(total, rustc_apfloat::Round::TowardZero)
                };
                sums[column] = if total.is_nan() { SINGLE_NAN } else { single.to_bits() & kept };
            }
        }
    }
}

impl Panel {
    #[inline(always)]
    fn decode(factor: Factor, words: &[Line], negates: bool) -> Self {
        let (width, sign) = (factor.width(), if negates { -1.0 } else { 1.0 });
        let mut steps = Vec::with_capacity(words.len() * (32 / width) as usize);
        for words in words {
            for start in (0..32).step_by(width as usize) {
                let mut terms = Terms { values: [0.0; TILE], exponents: [0; TILE] };
                match factor {
                    Factor::Float { format, shift, .. } => {
                        for (line, word) in words.iter().enumerate() {
                            let bits = word >> (start + shift);
                            let value = format.decode(bits);
                            terms.values[line] = sign * f64::from(value);
                            terms.exponents[line] = if value == 0.0 { NO_EXPONENT } else { format.exponent(bits) };
                        }
                    }
                    Factor::Integer { is_signed, .. } => {
                        for (value, word) in terms.values.iter_mut().zip(words) {
                            *value = super::packed::element(*word, start, width, is_signed).into();
                        }
                    }
                }
                steps.push(terms);
            }
        }
        Self(steps)
    }
}

#[inline(always)]
fn exact_sums(a: &[Terms], row: usize, b: &[Terms]) -> [f64; TILE] {
    let mut sums = [0.0; TILE];
    for (a, b) in a.iter().zip(b) {
        for (sum, value) in sums.iter_mut().zip(&b.values) {
            *sum += a.values[row] * value;
        }
    }
    sums
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
