//! Words, targets and NVIDIA's compiled code.

use asfermi::{Cubin, Instruction, Syntax, Target};

use crate::{code, message, word};

const TARGETS: [Target; 3] = [Target::Sm20, Target::Sm21, Target::Sm30];

#[track_caller]
fn assert_survives(instruction: Instruction) {
    for syntax in [Syntax::Cuda4, Syntax::Cuda5] {
        let text = instruction.text(0, syntax);
        let bytes = &instruction.word().to_le_bytes()[..instruction.size()];
        assert_eq!(code(instruction.target(), Some(syntax), &text).bytes(), Some(bytes), "{syntax} `{text}`");
    }
}

#[test]
fn random_words_survive_decoding_and_assembling() {
    let mut random = fastrand::Rng::with_seed(3);
    for target in TARGETS {
        // Most forms fix many bits to zero, so sparse words reach them far more often.
        let words =
            (0..9000).map(|index| (0..index % 4).fold(random.u64(..), |word, _| word & random.u64(..)) ^ index << 58);
        let instructions: Vec<_> = words.filter_map(|word| Instruction::decode(target, word.into())).collect();
        assert!(instructions.len() > 300, "{}", instructions.len());
        instructions.into_iter().for_each(assert_survives);
    }
}

#[test]
fn compiled_code_has_no_unknown_word_and_few_hidden_bits() {
    let mut seen = std::collections::HashSet::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ptx/fermi")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "cubin") {
            continue;
        }
        let bytes = std::fs::read(&path).unwrap();
        let cubin = Cubin::parse(&bytes).unwrap();
        let words =
            cubin.kernels().flat_map(|kernel| kernel.code.as_chunks().0).map(|&bytes| u64::from_le_bytes(bytes));
        for bits in words.filter(|&bits| seen.insert((cubin.target(), bits))) {
            let instruction = Instruction::decode(cubin.target(), bits.into());
            let text = instruction.unwrap_or_else(|| panic!("{}: {bits:016x}", path.display())).to_string();
            assert_eq!(word(cubin.target(), Some(Syntax::Cuda5), &text), bits, "{text}");
            let known = ["&guard=0x7", "BAR.SYNC", "NOP", "TXQ"].iter().any(|known| text.contains(known));
            assert!(known || !text.contains('&'), "{text}");
        }
    }
    assert!(seen.len() > 5000);
}

#[test]
fn a_form_is_refused_on_a_target_that_lacks_it() {
    let fermi =
        ["LDU R0, [R2]", "STSUL [R2], R0", "SULD.1D.B.TRAP R0, R2, 0x0", "BAR.RED.AND RZ, P0, 0x0, P1", "NOP_N"];
    let kepler = [
        "SHFL.IDX PT, R0, R1, R2, 0x1f",
        "TEXDEPBAR 0x0",
        "STSCUL P0, [R2], R0",
        "SUEAU R0, R1, R2, R3",
        "IMADSP.SD R0, R1, R2, R3",
        "B2R.RESULT R0",
    ];
    for (texts, has, lacks) in [(&fermi[..], Target::Sm21, Target::Sm30), (&kepler[..], Target::Sm30, Target::Sm21)] {
        for text in texts {
            assert_eq!(code(has, None, text).diagnostics(), []);
            let refusal = message(lacks, text);
            let other = if has == Target::Sm30 { "sm_30" } else { "sm_20" };
            assert!(refusal.is_error() && refusal.help().unwrap().contains(other), "{refusal}");
        }
    }
}

#[test]
fn one_opcode_means_what_its_target_says() {
    let mnemonic = |target| Instruction::decode(target, 0x8800000000201c05).unwrap().mnemonic();
    assert_eq!(TARGETS.map(mnemonic), ["LDU", "LDU", "SHFL"]);
}

#[test]
fn a_short_form_takes_four_bytes() {
    let assembly = code(Target::Sm20, None, "MOV_N R1, R2; IADD_N R3, R1, R2; BRA 0x0");
    let bytes = assembly.bytes().unwrap();
    assert_eq!(bytes[..4], 0x00205c28_u32.to_le_bytes());
    assert_eq!(
        Instruction::decode(Target::Sm20, u128::from_le_bytes(bytes.try_into().unwrap()) >> 64).unwrap().word(),
        0x4003ffffc0001de7
    );
}
