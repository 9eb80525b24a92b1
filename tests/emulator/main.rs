//! Runs kernels on the emulator, and compares them with what the host computes.

mod control;
mod convert;
mod exact;
mod float;
mod harness;
mod integer;
mod memory;
mod threads;
mod video;
