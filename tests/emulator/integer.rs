//! `kernels/integer.cu`, against the definitions of C and PTX.

use crate::harness::{builds, kernels};

fn high(a: impl Into<i128>, b: impl Into<i128>) -> u32 {
    ((a.into() * b.into()) >> 32) as u32
}

fn bit(value: impl Into<u64>, place: u32) -> u64 {
    value.into() >> place & 1
}

fn highest(value: u64) -> u32 {
    value.checked_ilog2().unwrap_or(u32::MAX)
}

fn extract(a: u64, width: u32, position: u32, length: u32, is_signed: bool) -> u64 {
    let fill = if is_signed && length > 0 { bit(a, (position + length - 1).min(width - 1)) } else { 0 };
    (0..width).map(|at| (if at < length && position + at < width { bit(a, position + at) } else { fill }) << at).sum()
}

/// The bytes of `b` and `a` that `pick` gives for each place of the result.
fn pick_bytes(a: u32, b: u32, pick: impl Fn(u32) -> u32) -> u32 {
    let bytes = [a.to_le_bytes(), b.to_le_bytes()].concat();
    u32::from_le_bytes([0, 1, 2, 3].map(|place| {
        let byte = bytes[pick(place) as usize & 7];
        if pick(place) & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    }))
}

fn signed_divisor(b: i64) -> i64 {
    if b == 0 || b == -1 { 3 } else { b }
}

kernels! {
    builds("integer");
    add: |a: u32, b, c| {
        [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            b.wrapping_sub(a).wrapping_add(c),
            a.wrapping_add(0x1234_5678),
            7_u32.wrapping_sub(a),
            a.wrapping_neg(),
        ]
    };
    add_saturating: |a: i32, b, c| [a.saturating_add(b), a.saturating_sub(b), (high(a, b) as i32).saturating_add(c)];
    scale_and_add: |a: u32, b, _| {
        [(a << 3).wrapping_add(b), b.wrapping_sub(a << 2), (a << 4).wrapping_sub(b), (a << 2).wrapping_add(0x1234_5678)]
    };
    multiply: |a: i32, b, c| {
        let [a, b, c] = [a, b, c].map(i64::from);
        [a * b, a * b + c, c - a * b, a * b - c, a * 0x9e37_79b9].map(|result| result as u32)
    };
    multiply_high: |a: u32, b: u32, c| {
        let (unsigned, signed) = (high(a, b), high(a as i32, b as i32));
        [
            unsigned,
            signed,
            unsigned.wrapping_add(c),
            signed.wrapping_add(c),
            c.wrapping_sub(unsigned),
            signed.wrapping_sub(c),
        ]
    };
    multiply_24: |a: i32, b: i32, c| {
        let unsigned = i64::from(a & 0xff_ffff) * i64::from(b & 0xff_ffff);
        let signed = i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8);
        [unsigned, signed, unsigned >> 16, signed >> 16, signed + i64::from(c)].map(|result| result as u32)
    };
    multiply_wide: |a: u32, b, c| {
        let product = u64::from(a) * u64::from(b);
        [product, (i64::from(a as i32) * i64::from(b as i32)) as u64, product.wrapping_add(u64::from(c) << 7)]
    };
    divide: |a: u32, b, _| [a / b.max(1), a % b.max(1)];
    divide_signed: |a: i32, b, _| [a / signed_divisor(b.into()) as i32, a % signed_divisor(b.into()) as i32];
    divide_by_constant: |a: u32, _, _| [a / 7, a % 1000, (a as i32 / 10) as u32, (a as i32 % 16) as u32];
    extremes: |a: i32, b, _| {
        [(a as u32).min(b as u32) as i32, (a as u32).max(b as u32) as i32, a.min(b), a.max(b), a.wrapping_abs()]
    };
    extremes_of_sums: |a: u32, b, c| {
        let signed = [(a.wrapping_add(b) as i32).min(c as i32), ((b << (a & 31)) as i32).max(c as i32)];
        [signed[0] as u32, a.wrapping_sub(b).max(c), signed[1] as u32, a.wrapping_add(77).min(c)]
    };
    distance: |a: u32, b, c| [a.abs_diff(b).wrapping_add(c), (a as i32).abs_diff(b as i32).wrapping_add(c)];
    logic: |a: u32, b, c| [a & b, a | !b, !a ^ b, !a, a & 0xf0f0_f0f0, a & b | !a & c, (a == 0).into()];
    shift: |a: u32, b, _| {
        let clamped = [
            u64::from(a) << b.min(32),
            u64::from(a) >> b.min(32),
            (i64::from(a as i32) >> b.min(32)) as u64,
        ].map(|wide| wide as u32);
        [clamped[0], clamped[1], clamped[2], a << (b & 31), a >> (b & 31), a.rotate_left(b % 29)]
    };
    count_bits: |a: u32, b, _| [a.count_ones(), a.leading_zeros(), a.reverse_bits(), (a & !b).count_ones()];
    find_bit: |a: u32, _, _| {
        let [unsigned, signed] = [a, a.min(!a)].map(|value| highest(value.into()));
        let shift = |place: u32| 31_u32.checked_sub(place).unwrap_or(u32::MAX);
        [unsigned, signed, shift(unsigned), shift(signed)]
    };
    extract_field: |a: u32, b, c| {
        [
            extract(a.into(), 32, b & 0xff, c & 0xff, false),
            extract(a.into(), 32, b & 0xff, c & 0xff, true),
            (a >> 5 & 0x7ff).into(),
        ]
    };
    insert_field: |a: u32, b, c| {
        let field = (b & 0xff)..(b & 0xff) + (c & 0xff);
        [
            (0..32).map(|at| (if field.contains(&at) { bit(a, at - field.start) } else { bit(!a, at) }) << at).sum::<u64>(),
        ]
    };
    permute: |a: u32, b, c| [pick_bytes(a, b, |place| c >> (4 * place)), a.swap_bytes()];
    permute_modes: |a: u32, b, c| {
        let modes: [fn(u32, u32) -> u32; 6] =
            [|c, at| c + at, |c, at| (c + 8 - at) % 8, |c, _| c, u32::max, u32::min, |c, at| c % 2 * 2 + at % 2];
        modes.map(|mode| pick_bytes(a, b, |place| mode(c & 3, place)))
    };
    compare: |a: u32, b, _| [a < b, a <= b, a == b, a != b, a as i32 > b as i32, a as i32 >= b as i32];
    compare_to_mask: |a: i32, b, _| {
        [-i32::from(a < b), -i32::from(a as u32 >= b as u32), f32::from(a <= b).to_bits() as i32]
    };
    predicates: |a: u32, b, c| [a < b && b < c, a < b || b == c, (a > b) != (b > c), a >= b && c >= 5 || a == c];
    select: |a: u32, b, c| {
        [
            if a < b { b } else { c },
            if c as i32 >= 0 { a } else { b },
            if c != 0 { a } else { b },
            if (c as i32) < 0 { a } else { 9 },
        ]
    };
    carry_chain: |a: u32, b, c| {
        let wide = |words: [u32; 3]| words.iter().rev().fold(0, |wide, &word| wide << 32 | i128::from(word));
        let (x, y) = (wide([a, b, c]), wide([b, c, a]));
        [x + y, x - y].map(|result| (result >> 64) as u32)
    };
    multiply_carry: |a: u32, b, c| {
        let sum = u128::from(a) * u128::from(b) + u128::from(c) * 0x1_0000_0001;
        [((sum >> 32) as u32).wrapping_add((sum >> 64) as u32)]
    };
    halves: |a: u16, b, c| {
        let signed_high = ((i32::from(a as i16) * i32::from(b as i16)) >> 16) as u16;
        [
            a.wrapping_mul(b).wrapping_add(c),
            signed_high,
            (a as i16).min(b as i16) as u16,
            a.max(b),
            a / (b | 1),
            (a as i16 >> (b & 15)) as u16,
        ]
    };

    add_64: |a: u64, b, _| {
        [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_neg(),
            a.wrapping_add(0x12_3456_789a),
            (a << 3).wrapping_add(b),
        ]
    };
    multiply_64: |a: u64, b, c| {
        [a.wrapping_mul(b), a.wrapping_mul(b).wrapping_add(c), a.wrapping_mul(0x123_4567_89ab_cdef)]
    };
    multiply_high_64: |a: u64, b, c| {
        let unsigned = ((u128::from(a) * u128::from(b)) >> 64) as u64;
        [unsigned, ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64, unsigned.wrapping_add(c)]
    };
    divide_64: |a: u64, b, _| [a / b.max(1), a % b.max(1)];
    divide_signed_64: |a: i64, b, _| [a / signed_divisor(b), a % signed_divisor(b)];
    extremes_64: |a: i64, b, _| {
        [(a as u64).min(b as u64) as i64, (a as u64).max(b as u64) as i64, a.min(b), a.max(b), a.wrapping_abs()]
    };
    compare_64: |a: u64, b, _| {
        [a < b, a <= b, a == b, a != b, a as i64 > b as i64, a as i64 >= b as i64, (a as i64) < 0, a > 1 << 32]
    };
    shift_64: |a: u64, b, _| {
        let clamped = [
            u128::from(a) << (b & 127),
            u128::from(a) >> (b & 127),
            (i128::from(a as i64) >> (b & 127)) as u128,
        ].map(|wide| wide as u64);
        [clamped[0], clamped[1], clamped[2], a << 5, a >> 40, a.rotate_left(b as u32 % 61)]
    };
    count_bits_64: |a: u64, _, _| {
        [a.count_ones().into(), a.leading_zeros().into(), highest(a.min(!a)).into(), a.reverse_bits()]
    };
    extract_field_64: |a: u64, b, c| [extract(a, 64, b as u32 & 63, c as u32 & 63, false)];
}
