//! Times asfermi beside its peers.

fn main() {}
