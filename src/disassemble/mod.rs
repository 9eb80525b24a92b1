//! From a cubin to source text.
