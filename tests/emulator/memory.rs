//! `kernels/memory.cu`: memory spaces, variables and the driver's functions.

use std::sync::Mutex;

use asfermi::emulator::{Argument, Launch, Options};

use crate::harness::{builds, line, named, random_words, to_bytes, to_words};

/// Holds `kernel(in, out)`, in two blocks of 40 threads, to a function of the input and the thread's number.
fn check(kernel: &str, host: impl Fn(&[u32], usize) -> u32) {
    let input = random_words(80);
    let expected: Vec<_> = (0..80).map(|index| host(&input, index)).collect();
    for build in builds("memory") {
        assert_eq!(build.transform(kernel, line(2, 40), &input, 80), expected, "`{kernel}` in {}", build.name);
    }
}

#[test]
fn sizes() {
    let input = random_words(64);
    let bytes = to_bytes(&input);
    let of_thread = |thread: usize| {
        let half = u16::from_le_bytes(bytes.as_chunks().0[thread]);
        let sum = u64::from_le_bytes(bytes.as_chunks().0[thread / 2])
            .wrapping_add_signed(i64::from(bytes[thread] as i8) + i64::from(half));
        let [x, y, z, w] = input.as_chunks().0[thread / 4];
        [w, z, y, x, sum as u32, (sum >> 32) as u32, u32::from(bytes[thread]) << 8, ((half as i16 >> 4) as u32) << 16]
    };
    for build in builds("memory") {
        assert_eq!(
            build.transform("sizes", line(1, 64), &input, 512),
            (0..64).flat_map(of_thread).collect::<Vec<_>>(),
            "{}",
            build.name
        );
    }
}

#[test]
fn uniform_loads() {
    check("uniform_loads", |input, index| {
        (0..8).fold(0, |sum, at| input[index / 40 + at].wrapping_mul(input[index % 40 + at]).wrapping_add(sum))
    });
}

#[test]
fn variables() {
    check("variables", |input, index| [2, 3, 5, 7][input[index] as usize % 4] * (100 + index as u32 % 4 * 100) + 403);
}

#[test]
fn variables_are_set_and_read_by_name() {
    for build in builds("memory") {
        let (input, weights, mut total, mut output) =
            (to_bytes(&[0, 1, 2]), to_bytes(&[10, 20]), to_bytes(&[5]), [0; 12]);
        let arguments = &mut [
            named("weights", Argument::Input(&weights)),
            Argument::Input(&input),
            named("table", 1_u32.into()),
            Argument::Buffer(&mut output),
            named("total", Argument::Buffer(&mut total)),
        ];
        build.run("variables", line(1, 3), arguments);
        assert_eq!((to_words(&output), to_words(&total)), (vec![430, 4420, 1920], vec![8]), "{}", build.name);
    }
}

#[test]
fn generic_pointers() {
    check("generic_pointers", |input, index| {
        let x = input[index];
        if x & 8 != 0 { x.wrapping_add(1) } else { [3, 4, 6, 8][x as usize % 4] }
    });
}

#[test]
fn parameters() {
    for build in builds("memory") {
        let (pair, mut sum) = ([1000_u64.to_le_bytes(), 0.5_f64.to_le_bytes()].concat(), [0; 8]);
        let arguments = &mut [
            200_u8.into(),
            (-30_i16).into(),
            Argument::Value(pair),
            (1_u64 << 40).into(),
            0.25_f32.into(),
            Argument::Buffer(&mut sum),
        ];
        build.run("parameters", line(1, 1), arguments);
        assert_eq!(f64::from_le_bytes(sum), 1170.75 + 2_f64.powi(40), "{}", build.name);
    }
}

/// The text is what the C library prints.
#[test]
fn print() {
    for build in builds("memory") {
        let (printed, mut options) = (Mutex::new(String::new()), Options::default());
        let print = |text: &str| printed.lock().unwrap().push_str(text);
        options.print = Some(&print);
        build.try_run("print", line(2, 2), &mut [], &options).unwrap();
        let lines = ["0.0", "0.1", "1.0", "1.1"]
            .map(|thread| format!("{thread}: -7  | 3.14|text|0x123456789ab|x|1e-05|+1.2e+03|007%\n"));
        assert_eq!(*printed.lock().unwrap(), lines.concat(), "{}", build.name);
    }
}

#[test]
fn heap() {
    check("heap", |input, index| (0..=input[index] % 5).map(|at| index as u32 + at).sum());
}

#[test]
fn assertion() {
    for build in builds("memory") {
        build.run("assertion", line(1, 3), &mut []);
        let fault = build.try_run("assertion", line(1, 4), &mut [], &Options::default()).unwrap_err();
        assert_eq!(
            fault.message(),
            "the assertion `THREAD != 3` fails at memory.cu:7, in block (0,0,0), thread (3,0,0)"
        );
    }
}

/// A random matrix, as floats and as bytes.
pub fn matrix(count: usize, seed: u64) -> (Vec<f32>, Vec<u8>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let values: Vec<_> = (0..count).map(|_| random.f32() - 0.5).collect();
    let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    (values, bytes)
}

/// The bits of the product of two row-major matrices, summed in order with fused multiply-adds.
pub fn product(a: &[f32], b: &[f32], depth: usize) -> Vec<u32> {
    let columns = b.len() / depth;
    let dot =
        |row: &[f32], column| (0..depth).fold(0.0, |sum, at| row[at].mul_add(b[at * columns + column], sum)).to_bits();
    a.chunks(depth).flat_map(|row| (0..columns).map(move |column| dot(row, column))).collect()
}

fn check_sgemm(kernel: &str) {
    let [(a, a_bytes), (b, b_bytes)] = [1, 2].map(|seed| matrix(32 * 32, seed));
    for build in builds("memory") {
        let mut c = vec![0; a_bytes.len()];
        let arguments =
            &mut [Argument::Input(&a_bytes), Argument::Input(&b_bytes), Argument::Buffer(&mut c), 32_u32.into()];
        build.run(kernel, Launch::new([2, 2, 1], [16, 16, 1]), arguments);
        assert_eq!(to_words(&c), product(&a, &b, 32), "{}", build.name);
    }
}

#[test]
fn sgemm_naive() {
    check_sgemm("sgemm_naive");
}

#[test]
fn sgemm_tiled() {
    check_sgemm("sgemm_tiled");
}
