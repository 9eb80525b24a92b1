//! The command as its users meet it: flags, files, messages and exit statuses.

mod binaries;
mod files;
mod flags;
#[cfg(target_os = "linux")]
mod gpu;
mod messages;
mod words;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const KERNEL: &str = "!Kernel copy\nMOV R0, R1\nEXIT\n!EndKernel\n";

/// A folder to run the command in.
struct Folder(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Folder {
    /// It holds `KERNEL` as `k.s`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("k.s", KERNEL);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_asfermi"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    fn feed(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(arguments), input.as_ref())
    }
}

impl Run {
    fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command may fail before it reads.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self { status: output.status.code().unwrap(), stdout: output.stdout, stderr }
    }

    /// The output of a run that had nothing to complain of.
    #[track_caller]
    fn bytes(self) -> Vec<u8> {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""));
        self.stdout
    }

    #[track_caller]
    fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    fn fails(self, status: i32, cause: &str) {
        assert!(self.status == status && self.stderr.contains(cause), "status {}: {}", self.status, self.stderr);
        assert!(self.stdout.is_empty());
    }
}
