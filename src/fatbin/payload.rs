//! Decompresses an entry's bytes, within bounds.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::sync::OnceLock;

use ruzstd::decoding::StreamingDecoder;

use super::{Cause, FatbinError, corrupt, is_cubin};

const MAX_SIZE: usize = 1 << 30;
/// LZ4 cannot do better: each byte of a match's length adds at most this many.
const LZ4_MAX_RATIO: usize = 255;

#[derive(Clone, Copy, Debug)]
pub(super) enum Compression {
    Lz4,
    Zstd,
}

#[derive(Debug)]
pub(super) struct Payload<'a> {
    stored: &'a [u8],
    compression: Option<Compression>,
    size: usize,
    /// Kept only for a group, so that it is not decompressed once for each of its cubins.
    group: OnceLock<Result<Vec<u8>, FatbinError>>,
}

impl<'a> Payload<'a> {
    pub(super) fn plain(stored: &'a [u8]) -> Self {
        Self { stored, compression: None, size: stored.len(), group: OnceLock::new() }
    }

    pub(super) fn compressed(stored: &'a [u8], compression: Compression, size: usize) -> Self {
        Self { compression: Some(compression), size, ..Self::plain(stored) }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The cubin at `range`, which lies within `size`.
    pub(super) fn part(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>, FatbinError> {
        let part = match self.compression {
            None => Cow::Borrowed(&self.stored[range]),
            Some(compression) if range.len() == self.size => Cow::Owned(self.decompress(compression)?),
            Some(compression) => {
                let group = self.group.get_or_init(|| self.decompress(compression));
                Cow::Borrowed(&group.as_ref().map_err(Clone::clone)?[range])
            }
        };
        if is_cubin(&part) { Ok(part) } else { Err(Cause::UnknownCompression.into()) }
    }

    fn decompress(&self, compression: Compression) -> Result<Vec<u8>, FatbinError> {
        let wrong_size = || corrupt("an entry does not decompress to the size in its header");
        if self.size > MAX_SIZE {
            return Err(Cause::TooLarge(self.size).into());
        }
        let mut bytes = Vec::new();
        match compression {
            Compression::Lz4 if self.size / LZ4_MAX_RATIO > self.stored.len() => return Err(wrong_size()),
            Compression::Lz4 => bytes = lz4_flex::block::decompress(self.stored, self.size).map_err(corrupt)?,
            Compression::Zstd => {
                let decoder = StreamingDecoder::new(self.stored).map_err(corrupt)?;
                decoder.take(self.size as u64 + 1).read_to_end(&mut bytes).map_err(corrupt)?;
            }
        }
        if bytes.len() == self.size { Ok(bytes) } else { Err(wrong_size()) }
    }
}
