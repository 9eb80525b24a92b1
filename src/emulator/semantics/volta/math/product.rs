//! Matrix products within a warp, and the layout of matrices in registers, which a warpgroup's products share.
//!
//! A quad of threads holds one row of a tile of `A` or of the result, or one column of `B`. Each thread has one word of
//! it in each register, or two neighbouring results.

use super::Lowering;
use crate::emulator::lanes::{Lanes, Mask, Register, Registers, Source, WARP, join, split};
use crate::emulator::program::Dataflow;
use crate::emulator::semantics::arithmetic::formats::Format;
use crate::emulator::semantics::arithmetic::packed::Packing;
use crate::emulator::semantics::arithmetic::rounding::double_multiply_add;
use crate::emulator::semantics::arithmetic::tensor::{Accumulator, Factor, Line, Multiplier, Scale, Sparsity, TILE};
use crate::emulator::semantics::lowering::SIGN;
use crate::emulator::semantics::operands::{Key, V};
use crate::isa::table::Sign;

/// The results of 8 rows and 8 columns.
pub(super) type Tile = [Line; TILE];

/// The rows, columns and inner length that a modifier such as `16816`, `884` or `64x128x16` gives.
pub(super) fn shape(modifier: &str) -> Option<[usize; 3]> {
    if modifier.contains('x') {
        return modifier.split('x').map(|length| length.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok();
    }
    let (rows, rest) =
        modifier.strip_prefix("168").map(|rest| (16, rest)).or(modifier.strip_prefix("88").map(|rest| (8, rest)))?;
    Some([rows, 8, rest.parse().ok()?])
}

/// The words of the rows or columns that some registers hold.
pub(super) fn lines<'a>(registers: &Registers, held: impl Iterator<Item = &'a Source>) -> Vec<Line> {
    let mut lines = Vec::with_capacity(16);
    for source in held {
        let lanes = &registers[source.register];
        lines.extend((0..4).map(|member| std::array::from_fn(|quad| lanes[4 * quad + member])));
    }
    lines
}

/// How many registers hold a tile of results.
pub(super) fn tile_registers(accumulator: Accumulator) -> usize {
    if accumulator == Accumulator::Half { 1 } else { 2 }
}

/// A tile from one register of halves, or two of words.
pub(super) fn read_tile(registers: &Registers, held: &[Source]) -> Tile {
    let (first, last) = (&registers[held[0].register], &registers[held[held.len() - 1].register]);
    let (mut tile, start) = ([[0; TILE]; TILE], if held.len() == 1 { 16 } else { 0 });
    for (pair, lane) in tile.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(0..WARP) {
        *pair = [first[lane], last[lane] >> start];
    }
    tile
}

pub(super) fn tile_words(tile: &Tile, accumulator: Accumulator) -> [Lanes; 2] {
    let (mut words, is_half) = ([[0; WARP]; 2], accumulator == Accumulator::Half);
    for (&[even, odd], lane) in tile.as_flattened().as_chunks().0.iter().zip(0..WARP) {
        (words[0][lane], words[1][lane]) = (if is_half { odd << 16 | even } else { even }, odd);
    }
    words
}

/// The lane of `HMMA.884`'s first product that stands at a place in the quad for a row or a column.
fn quarter_lane(line: usize, member: usize) -> usize {
    member % 4 + line / 4 * 16
}

/// The lane, and the half of its two registers, that has an element of that product's `A` or `B`. With `has_lines`,
/// each lane has a whole row of `A` or column of `B`.
pub(super) fn quarter_factor(has_lines: bool, line: usize, inner: usize) -> (usize, usize) {
    if has_lines { (quarter_lane(line, line), inner) } else { (quarter_lane(line, inner), line % 4) }
}

/// The row and column of each result of one step of that product, with its lane and its place there.
pub(super) fn quarter_results(
    step: usize,
    gives_halves: bool,
) -> impl Iterator<Item = (usize, usize, usize, usize)> + Clone {
    let places = (0..TILE).flat_map(move |line| (0..if gives_halves { 4 } else { 2 }).map(move |at| (line, at)));
    places.map(move |(line, at)| match gives_halves {
        true => (line, 4 * step + at, quarter_lane(line, line), at),
        false => (line & 5 | (step % 2 * 2), step / 2 * 4 + (line & 2) + at, quarter_lane(line, line), at),
    })
}

/// Which of an operand's doubles, in which lane, is an element of a row of `A` or a column of `B`.
pub(super) fn double_factor(tiles: usize, line: usize, inner: usize) -> (usize, usize) {
    (line / TILE + inner / 4 * tiles, 4 * (line % TILE) + inner % 4)
}

/// The row and the column that one of a lane's doubles has in the result.
pub(super) fn double_result(at: usize, lane: usize) -> (usize, usize) {
    (at / 2 * TILE + lane / 4, lane % 4 * 2 + at % 2)
}

/// Where a sparse product finds its metadata.
#[derive(Clone, Copy)]
pub(super) struct Metadata {
    pub source: Source,
    /// The first thread of each quad that supplies it.
    first_member: usize,
    /// Whether each word has half for a row of the upper tile and half for the lower, and not all for one.
    is_split: bool,
}

impl Metadata {
    /// `registers` is the number that hold `A`.
    pub fn new(source: Source, selector: usize, factor: Factor, registers: usize) -> Option<Self> {
        let is_split = factor.width() >= 16;
        let members = if is_split { registers / 2 } else { registers };
        (selector * members < 4).then_some(Self { source, first_member: selector * members, is_split })
    }

    /// That of the upper (0) or the lower (1) tile of `A`.
    pub fn read(self, registers: &Registers, tile: usize) -> Sparsity {
        let of_row = |quad: usize| {
            let word = |at: usize| registers[self.source.register][4 * quad + (self.first_member + at) % 4];
            let half = |at: usize| word(at) >> (16 * tile) & 0xffff;
            if self.is_split { (half(1) << 16 | half(0)).into() } else { join(word(tile), word(tile + 2)) }
        };
        Sparsity { metadata: std::array::from_fn(of_row) }
    }
}

/// The block scales of a product.
#[derive(Clone, Copy)]
struct Scales {
    kind: Scale,
    /// How many each row and each column has.
    count: usize,
    of_a: Source,
    of_b: Source,
    /// From the lowest bit: two for the first byte of `A`'s, one for their pair of threads, and two each for the byte
    /// and the thread of `B`'s.
    selector: Source,
}

struct WarpProduct {
    multiplier: Multiplier,
    /// The tiles of the result, one above the other: 1 or 2.
    tiles: usize,
    a: Vec<Source>,
    b: Vec<Source>,
    c: Vec<Source>,
    d: Vec<Register>,
    metadata: Option<Metadata>,
    scales: Option<Scales>,
    /// Whether it counts the bits that differ, and not those that are both set.
    counts_differences: bool,
}

impl WarpProduct {
    fn run(&self, registers: &mut Registers, active: Mask) {
        let Self { multiplier, tiles, .. } = *self;
        let columns = lines(registers, self.b.iter());
        let mut b = multiplier.columns(&columns);
        let scale_words = |source: Source, byte: u32, member: u32| {
            std::array::from_fn(|quad| registers[source.register][4 * quad + member as usize] >> (8 * byte))
        };
        let scales = self.scales.map(|scales| (scales, registers.get(scales.selector, 0)));
        if let Some((scales, selector)) = scales {
            multiplier.scale(
                &mut b,
                scales.kind,
                scale_words(scales.of_b, selector >> 3 & 3, selector >> 5 & 3),
                scales.count,
            );
        }
        let (mut results, per_tile) = ([[[0; WARP]; 2]; 2], self.c.len() / tiles);
        for (tile, held) in self.c.chunks(per_tile).enumerate() {
            let (rows, mut sums) =
                (lines(registers, self.a.iter().skip(tile).step_by(tiles)), read_tile(registers, held));
            let mut a = multiplier.rows(&rows);
            if let Some((scales, selector)) = scales {
                let words = scale_words(scales.of_a, selector & 3, (selector >> 2 & 1) * 2 + tile as u32);
                multiplier.scale(&mut a, scales.kind, words, scales.count);
            }
            if self.counts_differences {
                count_differences(&rows, &columns, &mut sums);
            } else {
                multiplier.accumulate(
                    &a,
                    &b,
                    self.metadata.map(|metadata| metadata.read(registers, tile)).as_ref(),
                    &mut sums,
                );
            }
            results[tile] = tile_words(&sums, multiplier.accumulator);
        }
        for (at, &register) in self.d.iter().enumerate() {
            registers.set(register, &results[at / per_tile][at % per_tile], active);
        }
    }
}

fn count_differences(rows: &[Line], columns: &[Line], sums: &mut Tile) {
    for (a, b) in rows.iter().zip(columns) {
        for (sums, a) in sums.iter_mut().zip(a) {
            sums.iter_mut().zip(b).for_each(|(sum, b)| *sum = sum.wrapping_add((a ^ b).count_ones()));
        }
    }
}

impl Lowering<'_> {
    /// The types that a product's modifiers give. The first letter of its mnemonic gives their kind.
    pub(super) fn multiplier(&mut self) -> Option<Multiplier> {
        let kind = self.instruction.mnemonic().chars().next()?;
        let accumulator = match kind {
            'I' | 'B' => Accumulator::Integer { saturates: self.take("SAT") },
            _ => self.choose(&[("F32", Accumulator::Single), ("F16", Accumulator::Half)])?,
        };
        let mut factor = || match kind {
            'I' => {
                self.take_first(Packing::named).map(|Packing { width, is_signed }| Factor::Integer { width, is_signed })
            }
            'O' => self.take("E2M1").then_some(Factor::PACKED_E2M1),
            _ => self.choose(&Format::NAMED).map(Factor::float),
        };
        let factors = match kind {
            'B' => [Factor::Integer { width: 1, is_signed: false }; 2],
            'H' => {
                [Factor::float(self.choose(&[("BF16", Format::BF16), ("TF32", Format::TF32)]).unwrap_or(Format::F16));
                    2]
            }
            _ => [factor()?, factor()?],
        };
        if kind == 'B' {
            self.ignore(&["AND", "POPC"]);
        }
        (factors[0].width() == factors[1].width())
            .then(|| Multiplier::new(self.chip(), self.context.vectors, factors, accumulator))
    }

    pub(super) fn source_group(&mut self, name: impl Key, count: usize) -> Vec<Source> {
        self.registers(name, count).into_iter().map(Source::from).collect()
    }

    pub(super) fn output_group(&mut self, name: &str, count: usize) -> Vec<Register> {
        self.registers(name, count).into_iter().map(Register::as_output).collect()
    }

    /// `HMMA`, `IMMA`, `BMMA`, `QMMA` and `OMMA`.
    pub fn warp_product(&mut self) -> Option<()> {
        let [rows, _, length] = self.take_first(shape)?;
        // Nothing shows what the uniform predicate does: the compiler leaves it true.
        self.is_constant_predicate("pa", true).then_some(())?;
        let mut multiplier = self.multiplier()?;
        multiplier.negations = ["a", "b"].map(|name| self.has_sign(name, Sign::Negate));
        if (rows, length) == (8, 4) {
            return self.quarter_products(multiplier);
        }
        let (is_sparse, is_scaled, tiles) = (self.take("SP"), self.take("SF"), rows / TILE);
        let b_count = length * multiplier.b.width() as usize / 128;
        let a_count = b_count * tiles / (1 + usize::from(is_sparse));
        (a_count >= tiles && a_count <= 4).then_some(())?;
        let results = tiles * tile_registers(multiplier.accumulator);

        // After `c` come the metadata, the scales of `A` and of `B`, their selector, and that of the metadata.
        // Where there are both, the metadata and the scales of `A` are a pair of registers.
        let extras = if is_sparse || is_scaled {
            self.source_group("e", usize::from(is_sparse) + usize::from(is_scaled))
        } else {
            Vec::new()
        };
        let mut product = WarpProduct {
            multiplier,
            tiles,
            a: self.source_group("a", a_count),
            b: self.source_group("b", b_count),
            c: self.source_group("c", results),
            d: self.output_group("d", results),
            metadata: None,
            scales: None,
            counts_differences: self.take("XOR"),
        };
        let mut inputs = [&product.a[..], &product.b, &product.c, &extras].concat();
        if is_sparse {
            let selector = self.number(V(if is_scaled { 7 } else { 5 }))? as usize;
            product.metadata = Some(Metadata::new(extras[0], selector, multiplier.a, a_count)?);
        }
        if is_scaled {
            let kind = self.choose(&[("E8", Scale::E8), ("UE4M3", Scale::E4M3)])?;
            let count = if self.take("4X") { 4 } else { 8 / multiplier.a.width() as usize };
            let (of_b, selector) = (self.source(V(5)), self.source(V(6)));
            inputs.extend([of_b, selector]);
            product.scales = Some(Scales { kind, count, of_a: *extras.last()?, of_b, selector });
        }
        self.dataflow = Dataflow::Exchange;
        self.compute(&inputs, &product.d.clone(), move |registers, active| product.run(registers, active));
        Some(())
    }

    /// Volta's and Turing's `HMMA.884`: four products, each in the threads of two quads that are 16 lanes apart. A step gives each
    /// thread two registers of its results.
    fn quarter_products(&mut self, mut multiplier: Multiplier) -> Option<()> {
        let (adds_halves, step) = (
            self.pick(&["F32", "F16"])? == 1,
            self.take_first(|name| name.strip_prefix("STEP")?.parse::<usize>().ok())?,
        );
        let gives_halves = multiplier.accumulator == Accumulator::Half;
        multiplier.adds_halves |= adds_halves;
        let [a_has_lines, b_has_lines] = [self.operand("a")?.has("ROW"), self.operand("b")?.has("COL")];
        let ([a, b, c], d) = (["a", "b", "c"].map(|name| self.words::<2>(name)), self.outputs::<2>());
        self.dataflow = Dataflow::Exchange;
        self.compute(&[a, b, c].concat(), &d, move |registers, active| {
            let half =
                |held: [Source; 2], lane: usize, at: usize| registers.get(held[at / 2], lane) >> (at % 2 * 16) & 0xffff;
            let mut results = [[0; WARP]; 2];
            for quarter in 0..4 {
                let first = 4 * quarter;
                let words = |held, has_lines: bool| {
                    let element = |line, inner| {
                        let (lane, at) = quarter_factor(has_lines, line, inner);
                        half(held, first + lane, at)
                    };
                    [0, 2].map(|at| std::array::from_fn(|line| element(line, at + 1) << 16 | element(line, at)))
                };
                let places =
                    quarter_results(step, gives_halves).map(|(row, column, lane, at)| (row, column, first + lane, at));
                let mut sums = [[0; TILE]; TILE];
                for (row, column, lane, at) in places.clone() {
                    let addend = half(c, first + quarter_lane(row, row), column % 4);
                    sums[row][column] = if adds_halves { addend } else { registers.get(c[at], lane) };
                }
                multiplier.accumulate(
                    &multiplier.rows(&words(a, a_has_lines)),
                    &multiplier.columns(&words(b, b_has_lines)),
                    None,
                    &mut sums,
                );
                for (row, column, lane, at) in places {
                    let (register, start) = if gives_halves { (at / 2, at % 2 * 16) } else { (at, 0) };
                    results[register][lane] |= sums[row][column] << start;
                }
            }
            d.iter().zip(&results).for_each(|(&register, words)| registers.set(register, words, active));
        });
        Some(())
    }

    /// `DMMA`: a chain of fused multiply-adds for each result, in the order of the inner dimension.
    pub fn double_product(&mut self) -> Option<()> {
        let ([rows, _, length], mode) = (self.take_first(shape)?, self.rounding());
        self.is_constant_predicate("pa", true).then_some(())?;
        let tiles = rows / TILE;
        let [a, b, c] = [("a", tiles * length / 4), ("b", length / 4), ("c", 2 * tiles)].map(|(name, count)| {
            let mut words = self.source_group(name, 2 * count);
            words.iter_mut().skip(1).step_by(2).for_each(|high| *high = self.with_float_signs(name, *high, SIGN));
            words
        });
        let d = self.output_group("d", 4 * tiles);
        self.dataflow = Dataflow::Exchange;
        self.compute(&[&a[..], &b, &c].concat(), &d.clone(), move |registers, active| {
            let double = |held: &[Source], (at, lane): (usize, usize)| {
                f64::from_bits(join(registers.get(held[2 * at], lane), registers.get(held[2 * at + 1], lane)))
            };
            let result = |at: usize, lane: usize| {
                let (row, column) = double_result(at, lane);
                split(
                    (0..length)
                        .fold(double(&c, (at, lane)), |sum, inner| {
                            let a = double(&a, double_factor(tiles, row, inner));
                            double_multiply_add([a, double(&b, double_factor(1, column, inner)), sum], mode)
                        })
                        .to_bits(),
                )
            };
            let results: Vec<Lanes<[u32; 2]>> =
                (0..2 * tiles).map(|at| std::array::from_fn(|lane| result(at, lane))).collect();
            for (at, &register) in d.iter().enumerate() {
                registers.set(register, &results[at / 2].map(|words| words[at % 2]), active);
            }
        });
        Some(())
    }
}
