//! C's `printf` formats, over arguments that lie in the device's memory.

use crate::emulator::fault::Result;

/// The widest field and the greatest precision, which bound what one call can print.
const MAX_FIELD: usize = 4096;

pub(super) trait Arguments {
    fn pointer_size(&self) -> usize;
    /// The next argument, of this many bytes.
    fn number(&mut self, size: usize) -> Result<u64>;
    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>>;
}

/// What stands between a `%` and its letter.
struct Field<'a> {
    flags: &'a [u8],
    /// Negative for a field that is padded on the right.
    width: i32,
    precision: Option<usize>,
    /// The bytes of an integer.
    size: usize,
}

/// Gives the text, and how many conversions it had.
pub(super) fn format(mut template: &[u8], arguments: &mut impl Arguments) -> Result<(Vec<u8>, u64)> {
    let (mut text, mut count) = (Vec::new(), 0);
    loop {
        text.extend(take_while(&mut template, |byte| byte != b'%'));
        let start = template;
        if template.split_off_first().is_none() {
            return Ok((text, count));
        }
        let field = Field::read(&mut template, arguments)?;
        match template.split_off_first().copied() {
            Some(b'%') => text.push(b'%'),
            Some(letter) if b"csdiuoxXpeEfFgG".contains(&letter) => {
                text.extend(field.convert(letter, arguments)?);
                count += 1;
            }
            _ => text.extend(&start[..start.len() - template.len()]),
        }
    }
}

fn take_while<'a>(text: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    let length = text.iter().take_while(|&&byte| test(byte)).count();
    text.split_off(..length).unwrap_or_default()
}

/// Reads digits, or a `*` that takes an argument.
fn read_count(template: &mut &[u8], arguments: &mut impl Arguments) -> Result<i32> {
    let count = match template.strip_prefix(b"*") {
        Some(rest) => {
            *template = rest;
            arguments.number(4)? as i32
        }
        None => {
            let digits = take_while(template, |byte| byte.is_ascii_digit());
            digits.iter().fold(0_i32, |count, digit| count.saturating_mul(10).saturating_add((digit - b'0').into()))
        }
    };
    Ok(count.clamp(-(MAX_FIELD as i32), MAX_FIELD as i32))
}

impl<'a> Field<'a> {
    fn read(template: &mut &'a [u8], arguments: &mut impl Arguments) -> Result<Self> {
        let flags = take_while(template, |byte| b"-+ #0".contains(&byte));
        let width = read_count(template, arguments)?;
        let has_precision = !take_while(template, |byte| byte == b'.').is_empty();
        let precision = if has_precision { read_count(template, arguments)?.try_into().ok() } else { None };
        let size = match take_while(template, |byte| b"hlzjt".contains(&byte)) {
            b"hh" => 1,
            b"h" => 2,
            b"ll" | b"j" => 8,
            b"l" | b"z" | b"t" => arguments.pointer_size(),
            _ => 4,
        };
        Ok(Self { flags, width: if flags.contains(&b'-') { -width.abs() } else { width }, precision, size })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")]
            .iter()
            .find(|choice| choice.0)
            .map_or("", |choice| choice.1)
    }

    fn convert(&self, letter: u8, arguments: &mut impl Arguments) -> Result<Vec<u8>> {
        let (prefix, digits, takes_zeros) = match letter.to_ascii_lowercase() {
            b'c' => return Ok(self.pad("", &[arguments.number(4)? as u8], false)),
            b's' => {
                let address = arguments.number(arguments.pointer_size())?;
                let text = if address == 0 {
                    b"(null)".into()
                } else {
                    arguments.string(address, self.precision.unwrap_or(usize::MAX))?
                };
                return Ok(self.pad("", &text, false));
            }
            b'p' => ("0x", format!("{:x}", arguments.number(arguments.pointer_size())?), false),
            style @ (b'e' | b'f' | b'g') => {
                let value = f64::from_bits(arguments.number(8)?);
                (self.sign(value.is_sign_negative()), self.float(style, value.abs()), value.is_finite())
            }
            style => {
                let (prefix, digits) = self.integer(style, arguments.number(self.size.max(4))?);
                (prefix, digits, self.precision.is_none())
            }
        };
        let text = self.pad(prefix, digits.as_bytes(), takes_zeros && self.has(b'0'));
        Ok(if letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text })
    }

    fn pad(&self, prefix: &str, body: &[u8], with_zeros: bool) -> Vec<u8> {
        let missing = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        match (self.width < 0, with_zeros) {
            (true, _) => [prefix.as_bytes(), body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix.as_bytes(), &vec![b'0'; missing], body].concat(),
            (false, false) => [&vec![b' '; missing], prefix.as_bytes(), body].concat(),
        }
    }

    fn integer(&self, style: u8, bits: u64) -> (&'static str, String) {
        let unused = 64 - 8 * self.size;
        let (unsigned, signed) = (bits << unused >> unused, (bits << unused) as i64 >> unused);
        let marked = |prefix| if self.has(b'#') && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match style {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let width = self.precision.unwrap_or(1);
        (prefix, format!("{:0>width$}", if unsigned == 0 { "" } else { &digits }))
    }

    fn float(&self, style: u8, magnitude: f64) -> String {
        if !magnitude.is_finite() {
            return if magnitude.is_nan() { "nan" } else { "inf" }.into();
        }
        let precision = self.precision.unwrap_or(6);
        let decimals = if style == b'g' { precision.max(1) - 1 } else { precision };
        let scientific = format!("{magnitude:.decimals$e}");
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let exponent: i32 = exponent.parse().unwrap_or(0);
        let (mut digits, suffix) = match style {
            b'f' => (format!("{magnitude:.decimals$}"), String::new()),
            b'g' if (-4..=decimals as i32).contains(&exponent) => {
                (format!("{magnitude:.*}", (decimals as i32 - exponent) as usize), String::new())
            }
            _ => (mantissa.into(), format!("e{exponent:+03}")),
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if style == b'g' => digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len()),
            _ => {}
        }
        digits + &suffix
    }
}
