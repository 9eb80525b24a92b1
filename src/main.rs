//! The `asfermi` command.

fn main() {}
