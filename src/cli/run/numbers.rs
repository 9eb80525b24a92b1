//! Typed numbers, from text and to text.

use std::fmt::Write;

use half::f16;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Half;

use crate::diagnostic::shorten;
use crate::emulator::{Element, little_endian};

/// The most numbers that one range may stand for.
const MAX_RANGE: i128 = 1 << 26;

pub(super) fn element(name: &str) -> Option<Element> {
    Element::ALL.iter().copied().find(|element| element.name() == name)
}

/// Reads numbers between commas. `A..B` stands for the whole numbers from A up to, but not including, B.
pub(super) fn parse_list(element: Element, list: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for item in list.split(',').map(str::trim) {
        let Some((first, end)) = item.split_once("..") else {
            bytes.extend(parse(element, item)?);
            continue;
        };
        let bounds = first.parse::<i64>().ok().zip(end.parse::<i64>().ok());
        let bounds = bounds.filter(|&(first, end)| (1..=MAX_RANGE).contains(&(i128::from(end) - i128::from(first))));
        let (first, end) = bounds.ok_or_else(|| {
            format!("`{}` is not a range of 1 to {MAX_RANGE} whole numbers, such as 0..256", shorten(item))
        })?;
        for number in first..end {
            bytes.extend(parse(element, &number.to_string())?);
        }
    }
    Ok(bytes)
}

/// Reads a decimal number, or its bits in hex.
pub(super) fn parse(element: Element, text: &str) -> Result<impl Iterator<Item = u8> + use<>, String> {
    let hex = |text: &str| text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let bits = match hex(text) {
        Some(bits) => Some(bits).filter(|&bits| u128::from(bits) >> (8 * element.size()) == 0),
        None if element.is_float() => parse_float(element, text),
        None => {
            let (least, greatest) = element.range();
            let negative_hex = text.strip_prefix('-').and_then(hex).map(|magnitude| -i128::from(magnitude));
            let number = negative_hex.or_else(|| text.parse().ok());
            number.filter(|number| (least..=greatest).contains(number)).map(|number| number as u64)
        }
    };
    let bits = bits.ok_or_else(|| format!("`{}` is not a number that fits {element}", shorten(text)))?;
    Ok(bits.to_le_bytes().into_iter().take(element.size()))
}

/// Rounds once, and refuses a finite number that would become infinite.
fn parse_float(element: Element, text: &str) -> Option<u64> {
    let wide = text.parse::<f64>().ok()?;
    let bits = match element {
        Element::F16 if wide.is_finite() && wide != 0.0 => text.parse::<Half>().ok()?.to_bits() as u64,
        Element::F16 => f16::from_f64(wide).to_bits().into(),
        Element::F32 => text.parse::<f32>().ok()?.to_bits().into(),
        _ => wide.to_bits(),
    };
    let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
    (!has_digits || element.float(bits).is_finite()).then_some(bits)
}

/// The numbers of a buffer on one line. Each float has the fewest digits that read back to its value.
pub(super) fn line(element: Element, bytes: &[u8]) -> String {
    let mut line = String::new();
    for number in bytes.chunks_exact(element.size()) {
        let bits = little_endian(number);
        let _ = match element {
            Element::F16 | Element::F32 => write!(line, "{:?}", element.float(bits) as f32),
            Element::F64 => write!(line, "{:?}", element.float(bits)),
            _ => write!(line, "{}", element.integer(bits)),
        };
        line.truncate(line.strip_suffix(".0").map_or(line.len(), str::len));
        line.push(' ');
    }
    line.pop();
    line + "\n"
}
