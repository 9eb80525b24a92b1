//! Between URIs and the names of sources. A file is named by its path, and any other buffer by its URI.

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path in a `file:` URI.
pub(super) fn path(uri: &str) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let local = rest.strip_prefix("//localhost/").or(rest.strip_prefix("///"));
    Some(match local {
        Some(path) if cfg!(windows) => path.into(),
        Some(path) => format!("/{path}"),
        None => rest.into(),
    })
}

pub(super) fn name(uri: &Uri) -> String {
    path(uri.as_str()).unwrap_or_else(|| uri.as_str().into())
}

pub(super) fn of_path(path: &str) -> Uri {
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.into() };
    let uri = format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED));
    uri.parse().expect("all that a URI cannot hold has been escaped")
}
