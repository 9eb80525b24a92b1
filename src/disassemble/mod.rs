//! From a cubin to source text.

pub(crate) mod addresses;
