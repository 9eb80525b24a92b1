//! Directed rounding, worked out from the host's nearest result and an exact comparison in big integers.

use std::cmp::Ordering;

use num_bigint::BigInt;

/// The doubles are all multiples of 2 to the power of minus this.
const SCALE: usize = 1074;

pub trait Float: Copy + Into<f64> {
    fn down(self) -> Self;
    fn up(self) -> Self;
}

impl Float for f32 {
    fn down(self) -> Self {
        self.next_down()
    }

    fn up(self) -> Self {
        self.next_up()
    }
}

impl Float for f64 {
    fn down(self) -> Self {
        self.next_down()
    }

    fn up(self) -> Self {
        self.next_up()
    }
}

/// A finite float times 2 to the power of `SCALE`.
fn scaled(value: impl Into<f64>) -> BigInt {
    let value = value.into();
    let (exponent, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
    let magnitude = if exponent == 0 { fraction.into() } else { BigInt::from(fraction | 1 << 52) << (exponent - 1) };
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The results of rounding to nearest, down, up and toward zero. `order` compares the exact result with a finite one.
fn modes<F: Float>(nearest: F, is_finite: bool, order: impl FnOnce(BigInt) -> Ordering) -> [F; 4] {
    let wide: f64 = nearest.into();
    let order = match () {
        () if !is_finite || wide.is_nan() => Ordering::Equal,
        () if wide.is_infinite() => 0_f64.total_cmp(&wide),
        () => order(scaled(nearest)),
    };
    let down = if order.is_lt() { nearest.down() } else { nearest };
    let up = if order.is_gt() { nearest.up() } else { nearest };
    [nearest, down, up, if wide.is_sign_negative() { up } else { down }]
}

fn are_finite<F: Float>(values: &[F]) -> bool {
    values.iter().all(|&value| value.into().is_finite())
}

/// `a * b + c`, given the host's result for that and for `-(-a * b - c)`, whose zero has the sign of rounding down.
pub fn fused<F: Float>([a, b, c]: [F; 3], nearest: F, mirrored: F) -> [F; 4] {
    let mut results =
        modes(nearest, are_finite(&[a, b, c]), |result| (scaled(a) * scaled(b)).cmp(&((result - scaled(c)) << SCALE)));
    if results[1].into() == 0.0 {
        results[1] = mirrored;
    }
    results
}

pub fn product<F: Float>(a: F, b: F, nearest: F) -> [F; 4] {
    modes(nearest, are_finite(&[a, b]), |result| (scaled(a) * scaled(b)).cmp(&(result << SCALE)))
}

pub fn quotient<F: Float>(a: F, b: F, nearest: F) -> [F; 4] {
    modes(nearest, are_finite(&[a, b]) && b.into() != 0.0, |result| {
        let order = (scaled(a) << SCALE).cmp(&(result * scaled(b)));
        if b.into() < 0.0 { order.reverse() } else { order }
    })
}

pub fn root<F: Float>(a: F, nearest: F) -> [F; 4] {
    modes(nearest, are_finite(&[a]), |result| (scaled(a) << SCALE).cmp(&result.pow(2)))
}

pub fn from_integer<F: Float>(value: impl Into<BigInt>, nearest: F) -> [F; 4] {
    modes(nearest, true, |result| (value.into() << SCALE).cmp(&result))
}

pub fn from_float<F: Float>(value: f64, nearest: F) -> [F; 4] {
    modes(nearest, value.is_finite(), |result| scaled(value).cmp(&result))
}
