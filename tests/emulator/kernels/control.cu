// Divergent loops, switches, calls, recursion and local memory.
#include "common.h"

INLINE u32 steps(u32 n) {
    u32 count = 0;
    for (; n > 1; count++) n = n & 1 ? 3 * n + 1 : n / 2;
    return count;
}
EACH(collatz, u32, steps(a % 64))

INLINE u32 euclid(u32 a, u32 b) {
    while (b) {
        u32 rest = a % b;
        a = b, b = rest;
    }
    return a;
}
EACH(gcd, u32, euclid(a & 0xffff, b & 0xffff))

INLINE u64 power(u64 base, u32 exponent) {
    u64 result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1) result *= base;
    return result;
}
EACH(power_64, u64, power(a, b & 0xfff))

INLINE u32 nest(u32 a, u32 b, u32 c) {
    u32 sum = 0;
    for (u32 i = 0; i < a % 7; i++) {
        if (b >> i & 1) continue;
        for (u32 j = 0; j < 6; j++) {
            if ((c >> j & 3) == 3) break;
            if ((b >> (i + j) & 7) == 2) continue;
            sum = sum * 31 + i * j + 1;
            if (sum % 29 == 0) return ~sum;
            if (sum % 11 == 0) goto done;
        }
        sum ^= 0x55;
    }
    sum += 1000;
done:
    return sum;
}
EACH(nested_loops, u32, nest(a, b, c))

INLINE u32 interpret(u32 code, u32 x, u32 y) {
    for (; code; code >>= 4) {
        switch (code & 15) {
        case 0: x += y; break;
        case 1: x *= 3; // falls through
        case 2: x ^= y >> 3; break;
        case 3: y = x - y; break;
        case 4: x = x >> 1 | y << 31; continue;
        case 5: x = x % (y | 1); break;
        case 6: if (x & 1) return y; break;
        case 7: x = ~x; break;
        case 8: y += 77; break;
        default: x -= 5;
        }
        y++;
    }
    return x + y;
}
EACH(switch_in_loop, u32, interpret(a, b, c))

INLINE u32 escape(f32 x0, f32 y0) {
    u32 count = 0;
    for (f32 x = 0, y = 0; x * x + y * y <= 4 && count < 24; count++) {
        f32 next = x * x - y * y + x0;
        y = 2 * x * y + y0, x = next;
    }
    return count;
}
EACH(mandelbrot, u32, escape((a & 255) / 100.0f - 2, (b & 255) / 128.0f - 1))

CALLED u32 fib(u32 n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
EACH(fibonacci, u32, fib(a % 8))

CALLED u32 ack(u32 m, u32 n) { return m == 0 ? n + 1 : ack(m - 1, n == 0 ? 1 : ack(m, n - 1)); }
EACH(ackermann, u32, ack(a % 3, b % 3))

CALLED u64 odd(u32 n, u64 x);
CALLED u64 even(u32 n, u64 x) { return n == 0 ? x : odd(n - 1, x * 3) + n; }
CALLED u64 odd(u32 n, u64 x) { return n == 0 ? ~x : even(n - 1, x + 5) ^ x; }
EACH(mutual_recursion, u64, even(a % 12, b))

// Each level has an array of its own, which the next one reads through a generic pointer.
CALLED u32 descend(const u32* outer, u32 depth) {
    u32 own[3] = {outer[1], outer[2] + depth, outer[0] * 5};
    return depth ? descend(own, depth - 1) + own[depth % 3] : own[0];
}
EACH(stack_frames, u32, ({ u32 first[3] = {a, b, c}; descend(first, c % 6); }))

CALLED u32 sum(u32 x, u32 y) { return x + y; }
CALLED u32 product(u32 x, u32 y) { return x * y; }
CALLED u32 repeated(u32 x, u32 y) { return steps(x % 16) + y; }
__device__ u32 (*functions[3])(u32, u32) = {sum, product, repeated};
EACH(function_pointers, u32, functions[c % 3](a, b), (c & 4 ? sum : product)(b, c))

struct Record { u8 tag; u32 word; u64 wide; };
CALLED Record rotate(Record record) { return {(u8)record.word, (u32)record.wide, record.tag + record.wide}; }
EACH(structures, u64, ({ Record r = rotate(rotate({(u8)a, (u32)b, c})); r.tag + r.word + r.wide; }))

INLINE u32 median(u64 bytes) {
    i8 sorted[7];
    for (u32 i = 0; i < 7; i++) {
        i8 next = bytes >> 8 * i;
        u32 at = i;
        for (; at && sorted[at - 1] > next; at--) sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }
    return sorted[3];
}
EACH(local_sort, u64, median(a))

// Threads that skip the assignment compute with a value that was never written, and do not use the result.
KERNEL unused_garbage(const u64* in, u64* out) {
    u32 value;
    bool has_value = in[3 * INDEX] & 1;
    if (has_value) value = *(volatile u32*)(in + 3 * INDEX + 1);
    u32 result = PTX(u32, "r", "mad.lo.u32 %0, %1, 3, 1;", "r"(value));
    if (*(volatile u32*)(in + 3 * INDEX) & 1) store(out, result);
}

KERNEL early_exit(const u64* in, u64* out) {
    u32 a = in[3 * INDEX];
    for (u32 i = 0; i < 8; i++) {
        if (a >> i & 1) asm volatile("exit;");
        ((volatile u64*)out)[INDEX] = i + 1;
    }
}
