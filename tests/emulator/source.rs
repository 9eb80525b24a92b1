//! Runs kernels that are written in a test.

use asfermi::emulator::{self, Argument, Launch, Options, Report};
use asfermi::{Assembly, Cubin, Diagnostic, Source, assemble};

use crate::harness::{line, to_words};

/// The words of a kernel's buffer.
pub const WORDS: usize = 256;

pub struct Program(Assembly);

impl Program {
    pub fn new(text: &str) -> Self {
        let mut options = asfermi::Options::default();
        options.source_map = true;
        let assembly = assemble(&Source::new("test.s", text), &options);
        assert!(assembly.bytes().is_some(), "{}", assembly.diagnostics()[0]);
        Self(assembly)
    }

    /// The kernel `k(buffer)`, with 1 KiB of shared memory. It starts with the thread's index in R0, four times that
    /// in R1, and the address of its own word of the buffer in R2.
    pub fn around(body: &str) -> Self {
        Self::for_target("sm_20", "0x20", body)
    }

    pub fn for_target(target: &str, parameter: &str, body: &str) -> Self {
        Self::new(&format!(
            "!Arch {target}\n!Syntax cuda5\n!Kernel k\n!Param 4\n!Shared 1024\n\
             S2R R0, SR_TID.X\nSHL R1, R0, 2\nIADD R2, R1, c[0x0][{parameter}]\n{body}\n!EndKernel"
        ))
    }

    pub fn launch(
        &self,
        kernel: &str,
        launch: Launch,
        arguments: &mut [Argument],
        options: Options,
    ) -> Result<Report, Diagnostic> {
        let mut options = options;
        options.source = Some(&self.0);
        emulator::run(&Cubin::parse(self.0.bytes().unwrap()).unwrap(), kernel, &launch, arguments, &options)
    }

    /// Runs `k`, and gives its buffer, which starts as zeros.
    pub fn run_with(&self, launch: Launch, options: Options) -> Result<(Vec<u32>, Report), Diagnostic> {
        let mut buffer = [0; 4 * WORDS];
        let report = self.launch("k", launch, &mut [Argument::Buffer(&mut buffer)], options)?;
        Ok((to_words(&buffer), report))
    }

    /// Runs one block of `k`, and gives each thread's word.
    pub fn run(&self, threads: u32) -> Result<Vec<u32>, Diagnostic> {
        Ok(self.run_with(line(1, threads), Options::default())?.0[..threads as usize].into())
    }
}
