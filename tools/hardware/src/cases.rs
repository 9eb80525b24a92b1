//! Inputs for each kernel, and the result that the host computes from them.

/// A launch. Its arguments are the inputs, the output and then the integers.
pub struct Case {
    pub kernel: &'static str,
    pub grid: [usize; 2],
    pub inputs: Vec<Vec<u8>>,
    pub expected: Vec<u8>,
    pub integers: Vec<usize>,
}

pub const BLOCK: usize = 256;

/// Enough to fill a large card several times, so that warps compete.
const BLOCKS: usize = 2048;

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn mix(x: u32) -> u32 {
    match x % 6 {
        0 => x / 7 + 1,
        1 => x.wrapping_mul(x).wrapping_add(3),
        2 => x ^ x >> 5,
        3 => u32::MAX / (x | 1),
        4 => x.wrapping_add(x % 1001),
        _ => !x,
    }
}

pub fn all() -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [(); 2].map(|()| (0..BLOCKS * BLOCK).map(|_| random.u32(..)).collect::<Vec<_>>());
    let [x, y] = [(); 2].map(|()| (0..BLOCKS * BLOCK - 5).map(|_| random.f32() - 0.5).collect::<Vec<_>>());
    let sums: Vec<_> = x.iter().zip(&y).map(|(x, y)| x + y).collect();
    let block_sums: Vec<_> = a.chunks(BLOCK).map(|block| block.iter().copied().fold(0, u32::wrapping_add)).collect();
    let wandered: Vec<_> = a.iter().map(|&start| (0..start % 16).fold(start, |x, _| mix(x))).collect();
    let quotients = a.iter().zip(&b).flat_map(|(&a, &b)| (f64::from(a) / f64::from(b | 1)).to_le_bytes()).collect();
    let case = |kernel, inputs, expected| Case { kernel, grid: [BLOCKS, 1], inputs, expected, integers: Vec::new() };
    vec![
        Case { integers: vec![x.len()], ..case("vector_add", vec![floats(&x), floats(&y)], floats(&sums)) },
        case("block_sum", vec![words(&a)], words(&block_sums)),
        case("wander", vec![words(&a)], words(&wandered)),
        case("divide", vec![words(&a), words(&b)], quotients),
        sgemm(384, 256, 72),
    ]
}

/// The elements are small whole numbers, so every sum is exact in any order.
pub fn sgemm(m: usize, n: usize, k: usize) -> Case {
    let mut random = fastrand::Rng::with_seed(2);
    let [a, b] = [m * k, k * n].map(|count| (0..count).map(|_| f32::from(random.i8(-8..=8))).collect::<Vec<_>>());
    let mut c = vec![0.0; m * n];
    for (sums, row) in c.chunks_mut(n).zip(a.chunks(k)) {
        for (factor, others) in row.iter().zip(b.chunks(n)) {
            sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += factor * other);
        }
    }
    let inputs = vec![floats(&a), floats(&b)];
    Case { kernel: "sgemm", grid: [n / 128, m / 128], inputs, expected: floats(&c), integers: vec![m, n, k] }
}
