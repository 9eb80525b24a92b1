//! `kernels/float.cu`, against the host's IEEE 754 arithmetic.

use std::f32::consts::PI;

use crate::exact;
use crate::harness::{Output, builds, inputs, kernels};

pub fn flush(value: f32) -> f32 {
    if value.is_subnormal() { 0_f32.copysign(value) } else { value }
}

fn saturate(value: f32) -> f32 {
    if value.is_nan() || value <= 0.0 { 0.0 } else { value.min(1.0) }
}

fn sum(a: f32, b: f32) -> [f32; 4] {
    exact::fused([a, 1.0, b], a + b, -(-a - b))
}

/// The smaller and the larger. A NaN is passed over, and -0 is below +0.
fn ordered(a: f64, b: f64) -> [f64; 2] {
    let mut numbers: Vec<_> = [a, b].into_iter().filter(|value| !value.is_nan()).collect();
    numbers.sort_by(f64::total_cmp);
    [numbers.first(), numbers.last()].map(|number| number.copied().unwrap_or(f64::NAN))
}

fn comparisons(a: f64, b: f64) -> [u32; 14] {
    let is_unordered = a.is_nan() || b.is_nan();
    let ordered = [a < b, a <= b, a == b, a != b && !is_unordered, a > b, a >= b];
    std::array::from_fn(|at| match at {
        0..6 => ordered[at],
        6 => !is_unordered,
        _ => is_unordered || ordered.get(at - 7) == Some(&true),
    })
    .map(|holds| if holds { u32::MAX } else { 0 })
}

kernels! {
    builds("float");
    add: |a: f32, b, _| sum(a, b);
    subtract: |a: f32, b: f32, _| sum(a, -b);
    multiply: |a: f32, b, _| exact::product(a, b, a * b);
    fused: |a: f32, b, c: f32| exact::fused([a, b, c], a.mul_add(b, c), -(-a).mul_add(b, -c));
    divide: |a: f32, b, _| exact::quotient(a, b, a / b);
    reciprocal: |a: f32, _, _| exact::quotient(1.0, a, 1.0 / a);
    root: |a: f32, _, _| exact::root(a, a.sqrt());
    flushed: |a: f32, b, c| {
        let [a, b, c] = [a, b, c].map(flush);
        [a + b, a * b, a.mul_add(b, c), sum(a, b)[1], exact::product(a, b, a * b)[2]].map(flush)
    };
    flushed_root: |a: f32, _, _| [flush(a).sqrt()];
    saturated: |a: f32, b, c| [a + b, a * b, a.mul_add(b, c), a].map(saturate);
    signs: |a: f32, b: f32, c: f32| [-a + b.abs(), -a.abs() * b, (-a).mul_add(b, -c)];
    immediates: |a: f32, b, _| [a + 1.5, a * PI, a + 0.1, a.mul_add(0.3, b), a.mul_add(b, 2.0), a * 0.5];
    extremes: |a: f32, b: f32, _| {
        let [least, greatest] = ordered(a.into(), b.into());
        [least as f32, greatest as f32, ordered(flush(a).into(), flush(b).into())[0] as f32]
    };
    compare: |a: f32, b: f32, _| comparisons(a.into(), b.into());
    select: |a: f32, b, c| {
        let is_less_or_unordered = a < b || a.is_nan() || b.is_nan();
        [(a < b, b, c), (is_less_or_unordered, a, c), (c >= 0.0, a, b), (flush(c) >= 0.0, a, b)]
            .map(|(holds, yes, no)| if holds { yes } else { no }.bits())
    };
    classify: |a: f32, _, _| [a.is_finite(), a.is_infinite(), a.is_nan(), a.is_subnormal()];

    add_64: |a: f64, b, _| exact::fused([a, 1.0, b], a + b, -(-a - b));
    multiply_64: |a: f64, b, _| exact::product(a, b, a * b);
    fused_64: |a: f64, b, c: f64| exact::fused([a, b, c], a.mul_add(b, c), -(-a).mul_add(b, -c));
    divide_64: |a: f64, b, _| exact::quotient(a, b, a / b);
    reciprocal_64: |a: f64, _, _| exact::quotient(1.0, a, 1.0 / a);
    root_64: |a: f64, _, _| exact::root(a, a.sqrt());
    signs_64: |a: f64, b: f64, c: f64| [-a + b.abs(), -a.abs() * b, (-a).mul_add(b, -c), a * 0.1 + 2.5];
    extremes_64: |a: f64, b, _| ordered(a, b);
    compare_64: |a: f64, b, _| comparisons(a, b);
}

/// Whether a result is within an absolute and a relative error of the true one. Both may be the same NaN or infinity.
fn is_near(actual: f64, truth: f64, absolute: f64, relative: f64) -> bool {
    actual == truth || actual.is_nan() && truth.is_nan() || (actual - truth).abs() <= absolute + relative * truth.abs()
}

/// The bounds are those of PTX's manual.
#[test]
fn approximations_stay_within_the_documented_error() {
    let (inputs, ulp, tiny) = (inputs::<f32>(), 2_f64.powi(-23), f64::from(f32::MIN_POSITIVE) * 2_f64.powi(-22));
    for build in builds("float") {
        for (&[a, b, _], results) in inputs.iter().zip(build.each::<_, 8>("approximate", &inputs)) {
            let (a, b) = (f64::from(a), f64::from(b));
            let angle_error = if a.abs() <= PI.into() || !a.is_finite() { 2_f64.powf(-20.9) } else { 2.0 };
            let truths = [
                (a.recip(), tiny, ulp),
                (a.sqrt().recip(), 0.0, 2_f64.powf(-22.4)),
                (a.sqrt(), 0.0, 2.0 * ulp),
                (a.exp2(), tiny, 2.0 * ulp),
                (a.log2(), 2_f64.powf(-22.6), ulp),
                (a.sin(), angle_error, 0.0),
                (a.cos(), angle_error, 0.0),
                (a / b, tiny, 2.0 * ulp),
            ];
            for (at, (bits, (truth, absolute, relative))) in results.into_iter().zip(truths).enumerate() {
                let actual = f32::from_bits(bits as u32);
                let is_right = actual == truth as f32 || is_near(actual.into(), truth, absolute, relative);
                assert!(is_right, "result {at} in {} of {a:e} and {b:e} is {actual:e}, not {truth:e}", build.name);
            }
        }
    }
}

#[test]
fn double_approximations_are_near() {
    let inputs: Vec<_> =
        inputs::<f64>().into_iter().map(|input| input.map(|value| value.abs().clamp(1e-300, 1e300))).collect();
    for build in builds("float") {
        for (&[a, ..], results) in inputs.iter().zip(build.each("approximate_64", &inputs)) {
            let [root, reciprocal] = results.map(f64::from_bits);
            let are_near = is_near(root, a.sqrt().recip(), 0.0, 1e-15) && is_near(reciprocal, a.recip(), 0.0, 2e-6);
            assert!(are_near, "{} gives {root:e} and {reciprocal:e} for {a:e}", build.name);
        }
    }
}
