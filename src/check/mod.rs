//! Finds hazards and computes control bits.

use crate::assemble::{Schedule, Unit};
use crate::{Diagnostic, Target};

/// Computes the control bits that a unit's source left out.
pub(crate) fn schedule(_target: Target, _unit: &mut Unit, _mode: Schedule) -> Vec<Diagnostic> {
    Vec::new()
}
