//! `run --gpu`, against a stand-in for the driver.

use std::process::Command;

use crate::{Folder, Run};

const LAUNCH: &str = "run add.s add --gpu --grid 2,3 --block 4,5,6 in:a inout:b i32:2";

fn numbers(values: [i32; 2]) -> Vec<u8> {
    values.map(i32::to_le_bytes).concat()
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("add.s", "!Kernel add\n!Param 8 2\n!Param 4\nEXIT\n!EndKernel\n");
    folder.write("a", numbers([1, 2]));
    folder.write("b", numbers([10, 20]));
    folder.write("libcuda.c", include_str!("driver/libcuda.c"));
    let compiler = Command::new("cc")
        .args(["-shared", "-fPIC", "libcuda.c", "-o", "libcuda.so.1"])
        .current_dir(&folder.0)
        .status();
    assert!(compiler.unwrap().success());
    folder
}

fn launch(folder: &Folder, flags: &str, capability: &str, failing: &str) -> Run {
    let mut command = folder.command(&format!("{LAUNCH} {flags}"));
    Run::of(command.env("LD_LIBRARY_PATH", folder.path("")).env("CAPABILITY", capability).env("FAILING", failing), b"")
}

#[test]
fn results_come_from_the_first_launch_and_times_from_the_rest() {
    let folder = folder();
    let text = launch(&folder, "--arch sm_80 --shared 65536 --repeat 3", "86", "").text();
    let times = "3 launches on Mock: median 3.0000 ms, least 2.0000 ms, most 4.0000 ms";
    assert_eq!(text, format!("attribute 8=65536\ngrid 2,3,1 block 4,5,6 shared 65536\n{times}\n"));
    assert_eq!(folder.read("b"), numbers([11, 22]));
}

#[test]
fn failures_name_the_cause_and_change_no_file() {
    let folder = folder();
    launch(&folder, "--arch sm_90", "86", "").fails(1, "this code is for sm_90, but the card, Mock, is sm_86");
    launch(&folder, "--arch sm_86", "80", "").fails(1, "is sm_80");
    launch(&folder, "--arch sm_90a", "91", "").fails(1, "is sm_91");
    launch(&folder, "--arch sm_90 i32:1", "90", "").fails(1, "parameters");
    launch(&folder, "--arch sm_90", "90", "cuInit").fails(1, "it went wrong");
    let fault = launch(&folder, "--arch sm_90", "90", "cuCtxSynchronize");
    assert!(fault.status == 1 && fault.stderr.contains("`cuCtxSynchronize` failed with status 700"));
    folder.write("libcuda.so.1", "");
    launch(&folder, "--arch sm_90", "90", "").fails(1, "there is no NVIDIA driver");
    assert_eq!(folder.read("b"), numbers([10, 20]));
}
