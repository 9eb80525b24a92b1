//! `asfermi run`, as a user meets it.
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A directory that holds `add.s`, the vector addition.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("add.s", &fs::read(format!("{ROOT}/examples/vector_add.s")).unwrap());
        desk
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// The exit status, and standard output and error together.
    fn asfermi(&self, arguments: &str) -> (i32, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_asfermi"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn add(&self, arguments: &str) -> (i32, String) {
        self.asfermi(&format!("run add.s vector_add --grid 1 --block 4 {arguments}"))
    }
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A file as `numpy.save` writes it.
fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{:117}\n", format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

#[test]
fn inline_buffers_are_printed() {
    let printed = Desk::new().add("in:f32=0..3,-inf inout:f32=0.5,1e10,0x40000000,1 out:f32x5 i32:4");
    assert_eq!(printed, (0, "0.5 10000000000 2 1\n0.5 10000000000 4 -inf 0\n".into()));
}

#[test]
fn raw_files_and_cubins() {
    let desk = Desk::new();
    desk.write("a=1.bin", &floats(&[1.0, 2.0]));
    desk.write("c.bin", &floats(&[9.0; 3]));
    assert_eq!(desk.add("in:a=1.bin in:a=1.bin inout:c.bin i32:2"), (0, String::new()));
    assert_eq!(desk.read("c.bin"), floats(&[2.0, 4.0, 9.0]));

    assert_eq!(desk.asfermi("add.s -o add.cubin").0, 0);
    assert_eq!(
        desk.asfermi("run add.cubin vector_add --block 2 in:c.bin in:a=1.bin out:c.bin:0x10 i32:2"),
        (0, String::new())
    );
    assert_eq!(desk.read("c.bin"), floats(&[3.0, 6.0, 0.0, 0.0]));
}

#[test]
fn numpy_files() {
    let (desk, values, doubled) = (Desk::new(), floats(&[1.0, 2.0, 3.0, 4.0]), floats(&[2.0, 4.0, 6.0, 8.0]));
    desk.write("a.npy", &npy("<f4", "(2, 2)", &values));
    desk.write("b.npy", &npy("<f4", "(4,)", &values));
    assert_eq!(desk.add("in:a.npy in:b.npy inout:b.npy i32:4"), (0, String::new()));
    assert_eq!(desk.read("b.npy"), npy("<f4", "(4,)", &doubled));

    for (size, descr, shape) in [("f32x2x2", "'<f4'", &[2, 2][..]), ("16", "'|u1'", &[16])] {
        assert_eq!(desk.add(&format!("in:a.npy in:a.npy out:c.npy:{size} i32:4")), (0, String::new()));
        let file = desk.read("c.npy");
        let mut data = &file[..];
        let header = npyz::NpyHeader::from_reader(&mut data).unwrap();
        assert_eq!((&*header.dtype().descr(), header.shape(), data), (descr, shape, &doubled[..]));
    }

    for (file, cause) in [
        (npy(">f4", "(4,)", &values), "big-endian"),
        (npy("|O", "(2,)", &values), "Python objects"),
        (npy("<f4", "(5,)", &values), "promises 20 bytes of data, but 16 follow"),
        (npy("<f4", "(4294967296, 4294967296, 4)", &values), "cannot use `bad.npy`"),
        (npy("<f4", "(4,)", &values)[..40].into(), "damaged"),
        (npy("<f4", &"(".repeat(40), &values), "more than 8 deep"),
        (values.clone(), "does not start as a NumPy file does"),
    ] {
        desk.write("bad.npy", &file);
        let (status, text) = desk.add("in:bad.npy in:a.npy out:f32x4 i32:4");
        assert!(status == 1 && text.contains(cause), "{text}");
    }
}

#[test]
fn a_failed_run_leaves_files_as_they_were() {
    let desk = Desk::new();
    desk.write("b.bin", &floats(&[1.0; 4]));
    desk.write("c.bin", b"precious");
    let (status, text) = desk.add("in:f32=1,2,3,4 inout:b.bin out:c.bin:12 i32:4");
    assert_eq!(status, 1);
    assert!(
        ["out-of-bounds store", "thread (3,0,0)", "add.s:", "ST [R2_address], R3_sum"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!((desk.read("b.bin"), desk.read("c.bin")), (floats(&[1.0; 4]), b"precious".into()));
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 3);
}

#[test]
fn bad_arguments() {
    let desk = Desk::new();
    for (arguments, status, cause) in [
        ("5", 2, "expected a number such as `i32:5`"),
        ("i32:2147483648", 2, "not a number that fits i32"),
        ("u32:-1", 2, "not a number that fits u32"),
        ("f32:1e39", 2, "not a number that fits f32"),
        ("in:i32=4..1", 2, "not a range"),
        ("out:c.bin", 2, "expected `out:FILE:BYTES`"),
        ("out:c.bin:5000000000", 2, "smaller than 4 GiB"),
        ("out:c.bin:4 out:./c.bin:4", 2, "two buffers would be saved to"),
        ("out:add.s:4", 2, "both an input and the output"),
        ("out:missing/c.bin:4", 1, "cannot write `missing/c.bin`"),
        ("in:missing.bin", 1, "cannot read `missing.bin`"),
        ("i32:1", 1, "takes 4 arguments, but 1 was given"),
    ] {
        let (actual, text) = desk.add(arguments);
        assert!(actual == status && text.contains(cause), "`{arguments}` gives {actual} and {text}");
    }
}

#[test]
fn faults_in_a_cubin_name_its_lines() {
    let desk = Desk::new();
    let line =
        1 + String::from_utf8(desk.read("add.s")).unwrap().lines().position(|line| line.starts_with("ST ")).unwrap();
    for (flags, place) in [("", "at vector_add+0x".into()), (" -g", format!("at add.s:{line}, vector_add+0x"))] {
        assert_eq!(desk.asfermi(&format!("add.s -o add.cubin{flags}")).0, 0);
        let (status, text) = desk.asfermi("run add.cubin vector_add --block 1 in:f32=1 in:f32=1 out:f32x0 i32:1");
        assert!(status == 1 && text.contains(&place) && text.contains("`ST [R2], R3`"), "{text}");
    }
}

#[test]
fn trace_and_profile() {
    let desk = Desk::new();
    let (status, text) = desk.add("in:f32=1,2,3 in:f32=4,5,6 out:f32x3 i32:3 --trace --profile");
    let row = |part: &str| {
        text.lines().find(|line| line.contains(part)).unwrap().split_whitespace().take(3).collect::<Vec<_>>()
    };
    assert_eq!(status, 0);
    assert!(text.contains("R3 = 5.0 7.0 9.0") && text.ends_with("total\n5 7 9\n"), "{text}");
    assert_eq!((row("| @P0 EXIT"), row("| ST ")), (vec!["1", "1.0", "1"], vec!["1", "3.0", "100%"]));
}
