// The memory spaces, variables, parameters and the driver's functions.
#include "common.h"

#define QUOTE(text) #text
#define STRING(macro) QUOTE(macro)

KERNEL sizes(const u32* in, u32* out) {
    const u32x4 wide = ((const u32x4*)in)[THREAD / 4];
    ((u32x4*)out)[2 * THREAD] = wide.wzyx;
    u32* rest = out + 8 * THREAD + 4;
    *(u64*)rest = ((const u64*)in)[THREAD / 2] + ((const i8*)in)[THREAD] + ((const u16*)in)[THREAD];
    ((u8*)rest)[9] = ((const u8*)in)[THREAD], ((i16*)rest)[7] = ((const i16*)in)[THREAD] >> 4;
}

KERNEL uniform_loads(const u32* __restrict in, u32* __restrict out) {
    u32 sum = 0;
    for (u32 i = 0; i < 8; i++) sum += in[BLOCK + i] * in[THREAD + i];
    out[INDEX] = sum;
}

__constant__ u32 weights[4] = {2, 3, 5, 7};
__device__ u32 table[4] = {100, 200, 300, 400};
__device__ u32 total;
// This clang cannot write an address into a variable's initial value.
#define WIDE ".u" STRING(__POINTER_WIDTH__)
#define POINTED PTX(u32, "r", "{ .global " WIDE " pointer = generic(table) + 12; .reg " WIDE " p; ld.global" WIDE " p, [pointer]; ld.u32 %0, [p]; }", )

KERNEL variables(const u32* in, u32* out) {
    out[INDEX] = weights[in[INDEX] % 4] * table[THREAD % 4] + weights[1] + POINTED;
    __nvvm_atom_add_gen_i((i32*)&total, 1);
}

// The threads of one warp have pointers into all four spaces.
CALLED u32 peek(const u32* pointer) { return *pointer; }
CALLED void poke(u32* pointer, u32 value) { *pointer = value; }
KERNEL generic_pointers(const u32* in, u32* out) {
    __shared__ u32 shared[128];
    u32 local[2], x = in[INDEX];
    u32* pointer = x % 3 == 0 ? &shared[THREAD] : x % 3 == 1 ? &local[THREAD & 1] : &out[INDEX];
    poke(pointer, x);
    out[INDEX] = peek(x & 8 ? pointer : &weights[x % 4]) + 1;
}

struct Pair { u32 first; alignas(8) f64 second; };
KERNEL parameters(u8 byte, i16 half, Pair pair, u64 wide, f32 single, f64* out) { *out = byte + half + pair.first + pair.second + wide + single; }

extern "C" {
__device__ int printf(const char*, ...);
__device__ void* malloc(__SIZE_TYPE__);
__device__ void free(void*);
__device__ void __assertfail(const char*, const char*, u32, const char*, __SIZE_TYPE__);
}

KERNEL print() {
    printf("%u.%u: %-4d|%5.2f|%s|%#llx|%c|%g|%+.1e|%03hhu%%\n", BLOCK, THREAD, -7, 3.14159, "text", 0x123456789abULL, 'x', 1e-5, 1234.5, (u8)7);
}

KERNEL heap(const u32* in, u32* out) {
    u32 count = 1 + in[INDEX] % 5, sum = 0;
    volatile u32* block = (u32*)malloc(4 * count);
    for (u32 i = 0; i < count; i++) block[i] = INDEX + i;
    for (u32 i = 0; i < count; i++) sum += block[i];
    free((void*)block);
    out[INDEX] = sum;
}

KERNEL assertion() {
    if (THREAD == 3) __assertfail("THREAD != 3", "memory.cu", 7, "assertion", 1);
}

#define ROW (__nvvm_read_ptx_sreg_ctaid_y() * 16 + __nvvm_read_ptx_sreg_tid_y())
#define COLUMN (BLOCK * 16 + THREAD)
KERNEL sgemm_naive(const f32* a, const f32* b, f32* c, u32 n) {
    f32 sum = 0;
    for (u32 k = 0; k < n; k++) sum = __builtin_fmaf(a[ROW * n + k], b[k * n + COLUMN], sum);
    c[ROW * n + COLUMN] = sum;
}

KERNEL sgemm_tiled(const f32* a, const f32* b, f32* c, u32 n) {
    __shared__ f32 left[16][16], right[16][16];
    u32 x = THREAD, y = ROW % 16;
    f32 sum = 0;
    for (u32 start = 0; start < n; start += 16) {
        left[y][x] = a[ROW * n + start + x], right[y][x] = b[(start + y) * n + COLUMN];
        __syncthreads();
        for (u32 k = 0; k < 16; k++) sum = __builtin_fmaf(left[y][k], right[k][x], sum);
        __syncthreads();
    }
    c[ROW * n + COLUMN] = sum;
}
