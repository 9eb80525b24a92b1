//! Finds values that were never written, and races in shared memory.
//!
//! Correct code computes with undefined bits: a compiler saves registers that hold nothing, and lets threads work out
//! results that they will not store. So such bits are followed, and reported only when they have an effect.

mod memory;
mod races;
mod registers;

pub(super) use races::{Races, Touch};
pub(super) use registers::Shadow;

use super::fault::{Cause, Fault};
use super::lanes::Register;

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
    /// A bank, and an offset past its end.
    Constant(u8, u32),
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
    #[cold]
    fn fault(self) -> Box<Fault> {
        let fault = |message: String| Fault::new(self.site, self.thread, message);
        match self.what {
            Unwritten::Register(register) => fault(format!("read of {register}, which was never written")),
            Unwritten::Shared(address) => {
                fault(format!("read of shared address {address:#x}, which was never written"))
                    .caused_by(Cause::EarlyRead)
            }
            Unwritten::Local => fault("read of local memory that was never written".into()),
            Unwritten::Constant(bank, offset) => fault(format!("out-of-bounds load at c[{bank:#x}][{offset:#x}]")),
        }
    }

    /// The fault of its value having an effect at a site.
    #[cold]
    fn fault_at(self, site: u32, effect: Use) -> Box<Fault> {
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
