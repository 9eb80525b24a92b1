//! `asfermi info`.

use super::{Failure, Outcome, Reporter};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Reporter) -> Outcome {
    Err(Failure::Usage("this build has no `info`".into()))
}
