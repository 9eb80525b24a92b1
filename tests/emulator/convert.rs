//! `kernels/convert.cu`, against Rust's saturating casts and exact rounding.

use half::f16;

use crate::exact::{self, Float};
use crate::float::flush;
use crate::harness::{Output, builds, kernels};

fn whole(value: impl Into<f64>) -> [f64; 4] {
    let value = value.into();
    [value.round_ties_even(), value.floor(), value.ceil(), value.trunc()]
}

/// Where a double or 64 bits take part, a NaN becomes the integer with only its top bit set.
fn or_top_bit<T>(value: f64, top: T, cast: fn(f64) -> T) -> T {
    if value.is_nan() { top } else { cast(value) }
}

/// A single whose NaN may be any.
#[derive(Clone, Copy, Debug)]
struct Narrowed(f32);

impl Output for Narrowed {
    fn bits(self) -> u64 {
        self.0.bits()
    }

    fn matches(self, actual: u64) -> bool {
        actual == self.bits() || self.0.is_nan() && f32::from_bits(actual as u32).is_nan()
    }
}

impl Float for f16 {
    fn down(self) -> Self {
        -(-self).up()
    }

    fn up(self) -> Self {
        f16::from_bits(match self.to_bits() {
            0x8000 => 1,
            bits @ 0x8001.. => bits - 1,
            bits => bits + 1,
        })
    }
}

kernels! {
    builds("convert");
    single_to_i32: |a: f32, _, _| whole(a).map(|value| value as i32);
    single_to_u32: |a: f32, _, _| whole(a).map(|value| value as u32);
    single_to_i64: |a: f32, _, _| whole(a).map(|value| or_top_bit(value, i64::MIN, |value| value as i64));
    single_to_u64: |a: f32, _, _| whole(a).map(|value| or_top_bit(value, 1 << 63, |value| value as u64));
    single_to_small: |a: f32, _, _| {
        let nearest = a.round_ties_even();
        [(nearest as i16).into(), (a as u16).into(), (a as i8).into(), (nearest as u8).into(), flush(a).ceil() as i32]
    };
    double_to_i32: |a: f64, _, _| whole(a).map(|value| or_top_bit(value, i32::MIN, |value| value as i32));
    double_to_u32: |a: f64, _, _| whole(a).map(|value| or_top_bit(value, 1 << 31, |value| value as u32));
    double_to_i64: |a: f64, _, _| whole(a).map(|value| or_top_bit(value, i64::MIN, |value| value as i64));
    double_to_u64: |a: f64, _, _| whole(a).map(|value| or_top_bit(value, 1 << 63, |value| value as u64));
    i32_to_single: |a: i32, _, _| exact::from_integer(a, a as f32);
    u32_to_single: |a: u32, _, _| exact::from_integer(a, a as f32);
    i64_to_single: |a: i64, _, _| exact::from_integer(a, a as f32);
    u64_to_single: |a: u64, _, _| exact::from_integer(a, a as f32);
    i64_to_double: |a: i64, _, _| exact::from_integer(a, a as f64);
    u64_to_double: |a: u64, _, _| exact::from_integer(a, a as f64);
    parts_to_single: |a: u32, _, _| {
        [f32::from((a >> 8) as u8), ((a >> 24) as i8).into(), ((a >> 16) as i16).into(), (a as u16).into()]
    };
    words_to_double: |a: u32, _, _| [f64::from(a), (a as i32).into(), (a as i8).into()];
    whole_single: |a: f32, _, _| whole(a).map(|value| value as f32);
    whole_double: |a: f64, _, _| whole(a);
    double_to_single: |a: f64, _, _| exact::from_float(a, a as f32).map(Narrowed);
    single_to_double: |a: f32, b: f32, _| [f64::from(a), -f64::from(b.abs()), flush(a).into()];
    single_to_half: |a: f32, _, _| {
        exact::from_float(a.into(), f16::from_f32(a)).map(|half| if a.is_nan() { 0x7fff } else { half.to_bits() })
    };
    half_to_single: |a: u32, _, _| [a, a >> 16].map(|bits| f16::from_bits(bits as u16).to_f32());
    extend: |a: i32, _, _| {
        [i64::from(a as i8), (a as i16).into(), a.into(), ((a >> 16) as u8).into(), (a >> 16).into()]
    };
    saturate: |a: i32, _, _| {
        [
            a.clamp(-128, 127),
            a.clamp(0, 255),
            (a as u32).min(0x7fff) as i32,
            a.max(0),
            (a as u32).min(i32::MAX as u32) as i32,
        ]
    };
    saturate_64: |a: i64, _, _| {
        [
            a.clamp(i32::MIN.into(), i32::MAX.into()) as u32,
            a.clamp(0, u32::MAX.into()) as u32,
            (a as u64).min(u32::MAX.into()) as u32,
        ]
    };
}
