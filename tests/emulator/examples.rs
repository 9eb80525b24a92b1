//! Every Fermi example, against the host.

use std::fs;
use std::path::Path;

use asfermi::emulator::{self, Argument, Launch};
use asfermi::{Cubin, Options, Source, Target, assemble};

use crate::harness::{line, to_words};
use crate::memory::{matrix, product};

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

fn build(file: &Path, defines: &[(&str, u32)]) -> Vec<u8> {
    let mut options = Options::default();
    options.defines = defines.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let source = Source::from_bytes(file.display().to_string(), fs::read(file).unwrap());
    assemble(&source, &options).into_bytes().unwrap_or_else(|errors| panic!("{}", errors[0]))
}

fn run(name: &str, defines: &[(&str, u32)], launch: Launch, arguments: &mut [Argument]) {
    let bytes = build(&Path::new(DIRECTORY).join(format!("{name}.s")), defines);
    let outcome =
        emulator::run(&Cubin::parse(&bytes).unwrap(), name, &launch, arguments, &emulator::Options::default());
    outcome.unwrap_or_else(|fault| panic!("{fault}"));
}

#[test]
fn none_is_left_out() {
    let paths = fs::read_dir(DIRECTORY).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "s"));
    let fermi = sources.filter(|path| Cubin::parse(&build(path, &[])).unwrap().target() <= Target::Sm30);
    let mut names: Vec<_> = fermi.map(|path| path.file_stem().unwrap().to_owned()).collect();
    names.sort();
    assert_eq!(names, ["clock", "reduce", "sgemm", "vector_add"]);
}

#[test]
fn vector_add() {
    let ([(a, a_bytes), (b, b_bytes)], mut c) = ([1, 2].map(|seed| matrix(300, seed)), [0; 1200]);
    let arguments =
        &mut [Argument::Input(&a_bytes), Argument::Input(&b_bytes), Argument::Buffer(&mut c), 300_i32.into()];
    run("vector_add", &[], line(3, 128), arguments);
    assert_eq!(to_words(&c), a.iter().zip(b).map(|(a, b)| (a + b).to_bits()).collect::<Vec<_>>());
}

/// The values are small whole numbers, so the order of the additions does not matter.
#[test]
fn reduce() {
    let values: Vec<_> = (0..1500).map(|at| (at * at % 101) as f32).collect();
    let (bytes, mut total) = (values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(), [0; 4]);
    run("reduce", &[], line(3, 256), &mut [Argument::Input(&bytes), Argument::Buffer(&mut total), 1500_i32.into()]);
    assert_eq!(f32::from_le_bytes(total), values.iter().sum::<f32>());
}

/// The emulator's clock counts the warp's instructions: here the chain, and one of the two reads.
#[test]
fn clock() {
    for length in [1, 100] {
        let mut ticks = [0; 4];
        run("clock", &[("N", length)], line(1, 1), &mut [Argument::Buffer(&mut ticks)]);
        assert_eq!(u32::from_le_bytes(ticks), length + 1);
    }
}

#[test]
fn sgemm() {
    let (m, n, k) = (64_u32, 128, 32);
    let [(a, a_bytes), (b, b_bytes)] = [m * k, k * n].map(|count| matrix(count as usize, count.into()));
    for (tile, registers, depth) in [(64, 4, 8), (32, 2, 16), (32, 4, 8)] {
        let (launch, mut c) = (
            Launch::new([n / tile, m / tile, 1], [(tile / registers) * (tile / registers), 1, 1]),
            vec![0; (4 * m * n) as usize],
        );
        let arguments = &mut [
            Argument::Input(&a_bytes),
            Argument::Input(&b_bytes),
            Argument::Buffer(&mut c),
            m.into(),
            n.into(),
            k.into(),
        ];
        run("sgemm", &[("TILE", tile), ("REG", registers), ("DEPTH", depth)], launch, arguments);
        assert_eq!(to_words(&c), product(&a, &b, k as usize), "with tiles of {tile}");
    }
}
