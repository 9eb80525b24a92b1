//! The headers of NumPy's `.npy` files.

use std::io;
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};

use crate::emulator::{Element, little_endian};

const MAGIC: &[u8] = b"\x93NUMPY";
/// Enough for records in records. The time to parse a header grows steeply with its depth.
const MAX_DEPTH: usize = 8;

pub(super) fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

pub(super) fn has_magic(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// What a file's header says.
pub(super) struct Layout {
    /// The offset of the array's bytes.
    pub start: usize,
    /// Whether the first index varies fastest, in an array for which that matters.
    pub column_major: bool,
}

/// Reads a header, and checks that the bytes after it are an array that a GPU can use as it is.
pub(super) fn layout(file: &[u8]) -> Result<Layout, String> {
    if !has_magic(file) {
        return Err("it does not start as a NumPy file does".into());
    }
    if depth(file) > MAX_DEPTH {
        return Err(format!("its header is damaged, or nests brackets more than {MAX_DEPTH} deep"));
    }
    let mut data = file;
    let header = NpyHeader::from_reader(&mut data).map_err(|error| format!("its header is damaged: {error}"))?;
    let dtype = header.dtype();
    let item = dtype.num_bytes().filter(|_| !dtype.uses_pickled_array()).ok_or("it holds Python objects")?;
    if is_big_endian(&dtype) {
        return Err(format!("its type {} is big-endian, and GPUs are little-endian", dtype.descr()));
    }
    let size = header.shape().iter().fold(item as u64, |size, &length| size.saturating_mul(length));
    if size != data.len() as u64 {
        return Err(format!("its header promises {size} bytes of data, but {} follow", data.len()));
    }
    let dimensions = header.shape().iter().filter(|&&length| length > 1).count();
    Ok(Layout { start: file.len() - data.len(), column_major: header.order() == Order::Fortran && dimensions > 1 })
}

/// How deep the brackets of a header go. It starts after its length, which has 2 bytes in version 1 and 4 after that.
fn depth(file: &[u8]) -> usize {
    let start = MAGIC.len() + if file.get(MAGIC.len()) == Some(&1) { 4 } else { 6 };
    let length = file.get(MAGIC.len() + 2..start).map_or(0, little_endian);
    let depths = file.iter().skip(start).take(length as usize).scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(byte))).saturating_sub(b")]}".contains(byte).into());
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn is_big_endian(dtype: &DType) -> bool {
    match dtype {
        DType::Plain(plain) => plain.endianness() == Endianness::Big,
        DType::Array(_, inner) => is_big_endian(inner),
        DType::Record(fields) => fields.iter().any(|field| is_big_endian(&field.dtype)),
    }
}

/// The header of a row-major array.
pub(super) fn header(element: Element, shape: &[u64]) -> io::Result<Vec<u8>> {
    let order = if element.size() == 1 { '|' } else { '<' };
    let kind = &element.name()[..1];
    let dtype = DType::Plain(format!("{order}{kind}{}", element.size()).parse().map_err(io::Error::other)?);
    WriteOptions::new_header_only().dtype(dtype).shape(shape).writer(Vec::new()).write_header_only()
}
