//! The emulator as the back end of `asfermi run`.

use crate::Assembly;
use crate::cli::{Failure, Outcome, Reporter};
use crate::emulator::{Argument, Launch};

#[derive(clap::Args)]
#[group(id = "emulator")]
pub(super) struct Args {}

pub(super) fn run(
    _: &Args,
    _: &[u8],
    _: Option<&Assembly>,
    _: &str,
    _: &Launch,
    _: &mut [Argument<'_>],
    _: &Reporter,
) -> Outcome {
    Err(Failure::Usage("this build has no emulator".into()))
}
