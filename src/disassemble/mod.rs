//! From a cubin to source text.

mod addresses;
