//! `asfermi dis`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::{assemble, fixture};

fn dis(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_asfermi")).current_dir(folder).arg("dis").args(arguments).output().unwrap()
}

#[test]
fn the_text_goes_to_a_file_or_to_standard_output() {
    let (folder, cubin) = (tempfile::tempdir().unwrap(), fixture("plain.sm_90"));
    fs::write(folder.path().join("k.cubin"), &cubin).unwrap();
    let printed = dis(folder.path(), &["k.cubin"]).stdout;
    assert!(dis(folder.path(), &["k.cubin", "-o", "k.s"]).status.success());
    assert_eq!(fs::read(folder.path().join("k.s")).unwrap(), printed);
    assert!(assemble(str::from_utf8(&printed).unwrap()) == cubin);
}

#[test]
fn a_failed_run_says_why_and_leaves_the_output_as_it_was() {
    let (folder, cubin) = (tempfile::tempdir().unwrap(), fixture("plain.sm_90"));
    for (name, bytes) in [("k.cubin", &cubin[..]), ("cut.cubin", &cubin[..900]), ("code", &[1; 20]), ("old.s", b"old")]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let cases: [(&[&str], &str); 5] = [
        (&["cut.cubin"], "truncated"),
        (&["k.cubin", "--kernel", "ful"], "did you mean `full`"),
        (&["k.cubin", "--arch", "sm_80"], "is for sm_90"),
        (&["code"], "--arch"),
        (&["code", "--arch", "sm_90"], "a multiple of 16 bytes"),
    ];
    for (arguments, words) in cases {
        let output = dis(folder.path(), &[arguments, &["-o", "old.s"]].concat());
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
        assert_eq!(fs::read(folder.path().join("old.s")).unwrap(), b"old");
    }
}
