// Fetches from linear memory.
#include "common.h"

template <class, int, int> struct __attribute__((device_builtin_texture_type)) texture {};
texture<u32, 1, 0> image, other;

#define FETCH(text, ...) ({ u32 x, y, z, w; asm volatile(text : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : __VA_ARGS__); (u32x4){x, y, z, w}; })
KERNEL texture_fetch(u32x4* out) {
    out[2 * THREAD] = FETCH("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [image, {%4}];", "r"(THREAD - 1));
    out[2 * THREAD + 1].xy = FETCH("tex.1d.v4.s32.s32 {%0, %1, %2, %3}, [other, {%4}];", "r"(THREAD)).yx;
}

KERNEL texture_2d(u32* out) {
    out[2 * THREAD] = FETCH("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [image, {%4, %5}];", "f"(THREAD % 6 - 0.5f), "f"(THREAD / 6 + 0.5f)).x;
    out[2 * THREAD + 1] = PTX(u32, "r", "txq.width.b32 %0, [image];", ) * 100 + PTX(u32, "r", "txq.height.b32 %0, [image];", );
}

#if __CUDA_ARCH__ >= 300
KERNEL texture_objects(u64 first, u64 second, u32* out) {
    out[2 * THREAD] = FETCH("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];", "l"(first), "r"(THREAD)).x;
    out[2 * THREAD + 1] = FETCH("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];", "l"(THREAD & 1 ? first : second), "r"(THREAD)).x;
}
#endif
