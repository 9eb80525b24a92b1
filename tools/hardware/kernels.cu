// The kernels that the hardware suite edits and reschedules. `src/cases.rs` computes the same on the host.

#define KERNEL extern "C" __global__ void
#define UNROLL _Pragma("unroll")

KERNEL vector_add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

// Shared memory and barriers.
KERNEL block_sum(const unsigned *in, unsigned *out) {
    __shared__ unsigned sums[256];
    sums[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
    for (unsigned half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__device__ __attribute__((noinline)) unsigned mix(unsigned x) {
    switch (x % 6) {
    case 0: return x / 7 + 1;
    case 1: return x * x + 3;
    case 2: return x ^ x >> 5;
    case 3: return 0xffffffffu / (x | 1);
    case 4: return x % 1001 + x;
    default: return ~x;
    }
}

// A divergent loop around a call, whose return address moves with an edit.
KERNEL wander(const unsigned *in, unsigned *out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = in[i];
    for (unsigned steps = x % 16; steps > 0; steps--) x = mix(x);
    out[i] = x;
}

// The compiler's own subroutines, with doubles and conversions.
KERNEL divide(const unsigned *a, const unsigned *b, double *out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (double)a[i] / (double)(b[i] | 1);
}

struct alignas(16) Four {
    float at[4];
};

// The algorithm of examples/sm_90/sgemm.s.
KERNEL sgemm(const float *A, const float *B, float *C, int m, int n, int k) {
    __shared__ Four slice_a[2][8][33], slice_b[2][8][32];
    int thread = threadIdx.x, top = blockIdx.y * 128, left = blockIdx.x * 128, row = thread / 16, column = thread % 16;
    const float *from_a = A + (top + thread / 2) * k + thread % 2 * 4;
    const float *from_b = B + thread / 32 * n + left + thread % 32 * 4;
    Four next_a = *(const Four *)from_a, next_b = *(const Four *)from_b, sum[8][2] = {};
    for (int remaining = k, side = 0; remaining > 0; remaining -= 8, side ^= 1) {
        UNROLL for (int i = 0; i < 4; i++) slice_a[side][thread % 2 * 4 + i][thread / 8].at[thread / 2 % 4] = next_a.at[i];
        slice_b[side][thread / 32][thread % 32] = next_b;
        __syncthreads();
        if (remaining > 8) {
            next_a = *(const Four *)(from_a += 8);
            next_b = *(const Four *)(from_b += 8 * n);
        }
        UNROLL for (int step = 0; step < 8; step++) {
            Four a[2] = {slice_a[side][step][row], slice_a[side][step][row + 16]};
            Four b[2] = {slice_b[side][step][column], slice_b[side][step][column + 16]};
            UNROLL for (int i = 0; i < 64; i++) sum[i / 8][i / 4 % 2].at[i % 4] += a[i / 32].at[i / 8 % 4] * b[i / 4 % 2].at[i % 4];
        }
    }
    UNROLL for (int i = 0; i < 16; i++)
        *(Four *)(C + (top + i / 8 * 64 + row * 4 + i / 2 % 4) * n + left + i % 2 * 64 + column * 4) = sum[i / 2][i % 2];
}
