//! The `asfermi` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    asfermi::cli::main(std::env::args_os()).into()
}
