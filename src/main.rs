//! The `asfermi` command.

#[cfg(target_os = "linux")]
mod heap;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::prepare();
    asfermi::cli::main(std::env::args_os()).into()
}
