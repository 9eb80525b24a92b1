//! Runs NVIDIA's disassembler on bare words.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use asfermi::Target;

use crate::Result;

const NOP: u128 = 0x7e0 << 105 | 0x7918;

/// Large enough that starting the program hardly counts, and small enough for its memory.
const BATCH: usize = 200_000;

#[derive(Clone, clap::Args)]
pub struct Nvdisasm {
    /// NVIDIA's disassembler, from CUDA 12.9
    #[arg(long = "nvdisasm", global = true, default_value = "nvdisasm")]
    program: PathBuf,
}

/// Whether a word stops nvdisasm with no address: on `sm_75`, an `ALD` or `AST` with both `.P` and `.PHYS`.
fn is_fatal(target: Target, word: u128) -> bool {
    target == Target::Sm75 && matches!(word & 0x1ff, 0x121 | 0x122) && word >> 76 & 3 == 3
}

impl Nvdisasm {
    /// The text of each word at the address `16 * index`, or `None` where the word is refused.
    pub fn read(&self, target: Target, words: &[u128]) -> Result<Vec<Option<String>>> {
        let mut texts = Vec::with_capacity(words.len());
        for batch in words.chunks(BATCH) {
            texts.extend(self.read_batch(target, batch.to_vec(), texts.len())?);
        }
        Ok(texts)
    }

    fn read_batch(&self, target: Target, mut words: Vec<u128>, first: usize) -> Result<Vec<Option<String>>> {
        let file = tempfile::NamedTempFile::new()?;
        let index = |address: &str| Some(usize::from_str_radix(address.trim(), 16).ok()? / 16);
        let mut refused = Vec::from_iter((0..words.len()).filter(|&at| is_fatal(target, words[at])));
        refused.iter().for_each(|&at| words[at] = NOP);
        // One illegal word empties the output, but the errors name them all.
        let listing = loop {
            fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
            let output = Command::new(&self.program)
                .args(["-b", &target.name().replace("sm_", "SM"), "-base", &format!("{:#x}", 16 * first)])
                .arg(file.path())
                .output()
                .map_err(|error| format!("cannot run {}: {error}", self.program.display()))?;
            if output.status.success() {
                break String::from_utf8_lossy(&output.stdout).into_owned();
            }
            let (errors, before) = (String::from_utf8_lossy(&output.stderr), refused.len());
            for at in errors.lines().filter_map(|line| index(line.rsplit_once("at address 0x")?.1)) {
                let at = at % BATCH;
                if words.get(at).is_some_and(|&word| word != NOP) {
                    words[at] = NOP;
                    refused.push(at);
                }
            }
            if refused.len() == before {
                return Err(format!("nvdisasm failed: {}", errors.lines().next().unwrap_or("no message")).into());
            }
        };
        let mut texts = vec![None; words.len()];
        for line in listing.lines() {
            let parts = line.rsplit_once("/*").and_then(|(_, rest)| rest.strip_suffix(';')?.split_once("*/"));
            if let Some((at, text)) = parts.and_then(|(address, text)| Some((index(address)? % BATCH, text))) {
                texts[at] = Some(text.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
            }
        }
        refused.into_iter().for_each(|at| texts[at] = None);
        Ok(texts)
    }
}
