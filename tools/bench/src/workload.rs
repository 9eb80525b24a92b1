//! Writes Fermi sources that the original asfermi accepts too.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

/// `R` is any register and `E` an even one, `P` a predicate, `N` a number, `A` an aligned offset and `L` a label.
const MIX: [&str; 20] = [
    "FFMA %R, %R, %R, %R",
    "FFMA %R, %R, c [0x0] [%A], %R",
    "FMUL %R, %R, %R",
    "@%P FADD %R, %R, -%R",
    "DADD %E, %E, %E",
    "IADD %R, %R, %N",
    "IADD %R, %R, %R",
    "IMAD %R, %R, c [0x0] [%A], %R",
    "ISETP.LT.AND %P, pt, %R, %N, pt",
    "LOP.AND %R, %R, %R",
    "SHL %R, %R, 0x2",
    "MOV %R, %R",
    "MOV %R, c [0x0] [%A]",
    "MOV32I %R, %N",
    "S2R %R, SR_Tid_X",
    "LD %R, [%R+%A]",
    "LDS.64 %E, [%R+%A]",
    "ST [%R+%A], %R",
    "STS [%R], %R",
    "@!%P BRA !%L",
];

/// The size of a source.
#[derive(Clone, Copy)]
pub struct Shape {
    pub kernels: usize,
    /// In each kernel.
    pub instructions: usize,
    pub labels: usize,
}

impl Shape {
    /// Kernels of 5,000 instructions, with a label every 50.
    pub const fn mixed(kernels: usize) -> Self {
        Self { kernels, instructions: 5000, labels: 100 }
    }

    pub fn total(self) -> f64 {
        (self.kernels * self.instructions) as f64
    }

    /// Writes random instructions with random operands, so that few lines repeat. One in ten has a comment.
    pub fn write(self, path: &Path) -> Result<()> {
        let (mut out, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
        let spacing = self.instructions / self.labels;
        for kernel in 0..self.kernels {
            writeln!(out, "!Kernel kernel{kernel}\n!Param 4 4")?;
            for index in 0..self.instructions - 1 {
                if index % spacing == 0 {
                    writeln!(out, "!Label k{kernel}_{}", index / spacing)?;
                }
                let mut parts = MIX[random.usize(..MIX.len())].split('%');
                out.write_all(parts.next().unwrap_or_default().as_bytes())?;
                for (kind, rest) in parts.map(|part| part.split_at(1)) {
                    match kind {
                        "R" => write!(out, "R{}{rest}", random.u32(..63)),
                        "E" => write!(out, "R{}{rest}", 2 * random.u32(..31)),
                        "P" => write!(out, "P{}{rest}", random.u32(..7)),
                        "N" => write!(out, "{:#x}{rest}", random.u32(1..0x10000)),
                        "A" => write!(out, "{:#x}{rest}", 8 * random.u32(1..0x100)),
                        _ => write!(out, "k{kernel}_{}{rest}", random.usize(..self.labels)),
                    }?;
                }
                writeln!(out, "{}", if random.u32(..10) == 0 { "; // a comment" } else { ";" })?;
            }
            writeln!(out, "EXIT;\n!EndKernel")?;
        }
        Ok(out.flush()?)
    }
}
