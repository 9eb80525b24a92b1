//! Finds values that were never written, races, and results that are used before they have arrived.
//!
//! Correct code computes with undefined bits: a compiler saves registers that hold nothing, and lets threads work out
//! results that they will not store. So such bits are followed, and reported only when they have an effect.

mod clocks;
mod late;
mod memory;
mod quiet;
mod races;
mod registers;
mod sharing;
mod stalls;
mod timing;

pub(super) use clocks::{Clock, Stream};
pub(super) use late::Pipeline;
pub(super) use races::{Races, Touch};
pub(super) use registers::Shadow;
pub(super) use sharing::Delivery;
pub(super) use stalls::VerifiedPaths;
pub(super) use timing::Timed;

use super::fault::Fault;
use super::lanes::Register;
use super::load::unknown_constant;
use crate::diagnostic::Code;

/// The read that undefined bits came from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    site: u32,
    thread: u32,
    what: Unwritten,
}

#[derive(Clone, Copy)]
enum Unwritten {
    Register(Register),
    Shared(u32),
    Local,
    /// A column of tensor memory.
    Tensor(u32),
    /// A bank, and an offset past its end.
    Constant(u8, u32),
    /// A word of bank 0 that only the driver knows.
    DriverConstant(u32),
}

/// The effect that a value has.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Guard,
    Address,
    Stored,
    Operand,
}

impl Origin {
    pub fn in_tensor_memory(site: u32, thread: u32, column: u32) -> Self {
        Self { site, thread, what: Unwritten::Tensor(column) }
    }

    #[cold]
    fn fault(self) -> Box<Fault> {
        let (code, message) = match self.what {
            Unwritten::Register(register) => {
                (Code::NeverWritten, format!("read of {register}, which was never written"))
            }
            Unwritten::Shared(address) => {
                (Code::NeverWritten, format!("read of shared address {address:#x}, which was never written"))
            }
            Unwritten::Tensor(column) => (
                Code::NeverWritten,
                format!(
                    "read of column {column} of tensor memory, which was never written, or is a product of what was not"
                ),
            ),
            Unwritten::Local => (Code::NeverWritten, "read of local memory that was never written".into()),
            Unwritten::DriverConstant(offset) => (Code::NotEmulated, unknown_constant(offset)),
            Unwritten::Constant(bank, offset) => {
                (Code::BadAddress, format!("out-of-bounds load at c[{bank:#x}][{offset:#x}]"))
            }
        };
        let mut fault = Fault::new(code, self.site, self.thread, message);
        fault.is_early_read = matches!(self.what, Unwritten::Shared(_));
        fault
    }

    /// The fault of its value having an effect at a site.
    #[cold]
    pub fn fault_at(self, site: u32, effect: Use) -> Box<Fault> {
        let label = match effect {
            _ if site == self.site => return self.fault(),
            Use::Guard => "the value decides whether this is executed",
            Use::Address => "this address depends on the value",
            Use::Stored => "what this stores depends on the value",
            Use::Operand => "this depends on the value",
        };
        self.fault().related(site, label)
    }
}
