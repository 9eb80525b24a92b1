//! `kernels/control.cu`, against the same loops and recursion on the host.

use std::iter::successors;
use std::num::Wrapping;

use crate::harness::{builds, kernels};

fn steps(start: u32) -> u32 {
    successors(Some(start), |n| Some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 })).take_while(|&n| n > 1).count() as u32
}

fn euclid(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { euclid(b, a % b) }
}

fn nest(a: u32, b: u32, c: u32) -> u32 {
    let mut sum = 0_u32;
    for i in (0..a % 7).filter(|i| b >> i & 1 == 0) {
        for j in (0..6).take_while(|j| c >> j & 3 != 3).filter(|j| b >> (i + j) & 7 != 2) {
            sum = sum.wrapping_mul(31).wrapping_add(i * j + 1);
            match (sum % 29, sum % 11) {
                (0, _) => return !sum,
                (_, 0) => return sum,
                _ => {}
            }
        }
        sum ^= 0x55;
    }
    sum.wrapping_add(1000)
}

fn interpret(code: u32, mut x: Wrapping<u32>, mut y: Wrapping<u32>) -> u32 {
    for operation in successors(Some(code), |code| Some(code >> 4)).take_while(|&code| code != 0).map(|code| code & 15)
    {
        match operation {
            0 => x += y,
            1 => x = (x * Wrapping(3)) ^ y >> 3,
            2 => x ^= y >> 3,
            3 => y = x - y,
            4 => x = x >> 1 | y << 31,
            5 => x %= y.0 | 1,
            6 if x.0 & 1 == 1 => return y.0,
            6 => {}
            7 => x = !x,
            8 => y += 77,
            _ => x -= 5,
        }
        y += u32::from(operation != 4);
    }
    (x + y).0
}

fn escape(x0: f32, y0: f32) -> u32 {
    let orbit = successors(Some((0_f32, 0_f32)), |&(x, y)| Some((x * x - y * y + x0, 2.0 * x * y + y0)));
    orbit.take(24).take_while(|(x, y)| x * x + y * y <= 4.0).count() as u32
}

fn even(n: u64, x: u64) -> u64 {
    if n == 0 { x } else { odd(n - 1, x.wrapping_mul(3)).wrapping_add(n) }
}

fn odd(n: u64, x: u64) -> u64 {
    if n == 0 { !x } else { even(n - 1, x.wrapping_add(5)) ^ x }
}

fn descend(outer: [u32; 3], depth: u32) -> u32 {
    let own = [outer[1], outer[2].wrapping_add(depth), outer[0].wrapping_mul(5)];
    if depth == 0 { own[0] } else { descend(own, depth - 1).wrapping_add(own[depth as usize % 3]) }
}

kernels! {
    builds("control");
    collatz: |a: u32, _, _| [steps(a % 64)];
    gcd: |a: u32, b, _| [euclid(a & 0xffff, b & 0xffff)];
    power_64: |a: u64, b, _| [a.wrapping_pow(b as u32 & 0xfff)];
    nested_loops: |a, b, c| [nest(a, b, c)];
    switch_in_loop: |a, b, c| [interpret(a, Wrapping(b), Wrapping(c))];
    mandelbrot: |a: u32, b, _| [escape(f32::from(a as u8) / 100.0 - 2.0, f32::from(b as u8) / 128.0 - 1.0)];
    fibonacci: |a: u32, _, _| [[0_u32, 1, 1, 2, 3, 5, 8, 13][a as usize % 8]];
    ackermann: |a: u32, b, _| [[b % 3 + 1, b % 3 + 2, b % 3 * 2 + 3][a as usize % 3]];
    mutual_recursion: |a: u64, b, _| [even(a % 12, b)];
    stack_frames: |a, b, c| [descend([a, b, c], c % 6)];
    function_pointers: |a: u32, b, c| {
        let first = [a.wrapping_add(b), a.wrapping_mul(b), steps(a % 16).wrapping_add(b)][c as usize % 3];
        [first, if c & 4 != 0 { b.wrapping_add(c) } else { b.wrapping_mul(c) }]
    };
    structures: |a: u64, b, c| {
        let rotate = |(tag, word, wide): (u8, u32, u64)| (word as u8, wide as u32, wide.wrapping_add(tag.into()));
        let (tag, word, wide) = rotate(rotate((a as u8, b as u32, c)));
        [wide.wrapping_add(word.wrapping_add(tag.into()).into())]
    };
    local_sort: |a: u64, _, _| [i32::from(*a.to_le_bytes().map(|byte| byte as i8)[..7].select_nth_unstable(3).1)];
    unused_garbage: |a: u32, b, _| [if a & 1 == 1 { b.wrapping_mul(3).wrapping_add(1) } else { 0 }];
    early_exit: |a: u32, _, _| [a.trailing_zeros().min(8)];
}
