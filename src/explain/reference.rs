//! The instruction reference.
