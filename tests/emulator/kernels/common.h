// The little of CUDA's headers that these kernels need, and the shape that most of them have.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define INLINE static __device__ inline __attribute__((always_inline))
#define CALLED static __device__ __attribute__((noinline, disable_tail_calls))
#define KERNEL extern "C" __global__ void

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
typedef u32 u32x4 __attribute__((ext_vector_type(4)));

#define THREAD ((u32)__nvvm_read_ptx_sreg_tid_x())
#define THREADS ((u32)__nvvm_read_ptx_sreg_ntid_x())
#define BLOCK ((u32)__nvvm_read_ptx_sreg_ctaid_x())
#define BLOCKS ((u32)__nvvm_read_ptx_sreg_nctaid_x())
#define INDEX (BLOCK * THREADS + THREAD)

// The result of some PTX. The last arguments are its inputs, with their constraints.
#define PTX(Type, constraint, text, ...) ({ Type d_; asm volatile(text : "=" constraint(d_) : __VA_ARGS__); d_; })

// One instruction on a, on a and b, or on a, b and c, all of the result's type.
#define OP1(Type, k, op) PTX(Type, k, op " %0, %1;", k(a))
#define OP2(Type, k, op) PTX(Type, k, op " %0, %1, %2;", k(a), k(b))
#define OP3(Type, k, op) PTX(Type, k, op " %0, %1, %2, %3;", k(a), k(b), k(c))
#define R1(op) OP1(u32, "r", op)
#define R2(op) OP2(u32, "r", op)
#define R3(op) OP3(u32, "r", op)
#define L1(op) OP1(u64, "l", op)
#define L2(op) OP2(u64, "l", op)
#define L3(op) OP3(u64, "l", op)
#define F1(op) OP1(f32, "f", op)
#define F2(op) OP2(f32, "f", op)
#define F3(op) OP3(f32, "f", op)
#define D1(op) OP1(f64, "d", op)
#define D2(op) OP2(f64, "d", op)
#define D3(op) OP3(f64, "d", op)

// An operation in each rounding mode.
#define MODES(OP, name, type) OP(name ".rn" type), OP(name ".rm" type), OP(name ".rp" type), OP(name ".rz" type)
#define WHOLE(OP, type) OP("cvt.rni" type), OP("cvt.rmi" type), OP("cvt.rpi" type), OP("cvt.rzi" type)

template <class... Results> INLINE void store(u64* out, Results... results) {
    out += INDEX * sizeof...(results);
    ((*(Results*)out++ = results), ...);
}

// A kernel that reads a, b and c and writes some results, for each thread. Every value has 8 bytes to itself.
#define EACH(name, Type, ...) \
    KERNEL name(const u64* in, u64* out) { \
        in += 3 * INDEX; \
        const Type a = *(Type*)in, b = *(Type*)(in + 1), c = *(Type*)(in + 2); \
        store(out, __VA_ARGS__); \
    }
