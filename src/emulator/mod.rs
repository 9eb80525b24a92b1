//! Runs `sm_20`, `sm_21` and `sm_30` kernels on the host.

mod argument;
mod launch;

pub use argument::{Argument, Element, Texture};
pub use launch::Launch;
