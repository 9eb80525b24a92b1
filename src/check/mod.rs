//! Finds hazards and computes control bits.
