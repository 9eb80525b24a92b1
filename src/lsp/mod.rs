//! The language server.

use crate::cli::{Failure, Outcome};

pub(crate) fn serve() -> Outcome {
    Err(Failure::Usage("this build has no `lsp`".into()))
}
