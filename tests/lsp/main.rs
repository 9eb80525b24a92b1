//! Drives `asfermi lsp` over its standard input and output, as an editor does.

mod annotations;
mod completion;
mod diagnostics;
mod editor;
mod names;
mod protocol;
mod reading;
