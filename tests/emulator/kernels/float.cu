// Floating-point arithmetic, in every rounding mode.
#include "common.h"

EACH(add, f32, MODES(F2, "add", ".f32"))
EACH(subtract, f32, MODES(F2, "sub", ".f32"))
EACH(multiply, f32, MODES(F2, "mul", ".f32"))
EACH(fused, f32, MODES(F3, "fma", ".f32"))
EACH(divide, f32, MODES(F2, "div", ".f32"))
EACH(reciprocal, f32, MODES(F1, "rcp", ".f32"))
EACH(root, f32, MODES(F1, "sqrt", ".f32"))
EACH(flushed, f32, F2("add.rn.ftz.f32"), F2("mul.rn.ftz.f32"), F3("fma.rn.ftz.f32"), F2("add.rm.ftz.f32"), F2("mul.rp.ftz.f32"))
EACH(flushed_root, f32, F1("sqrt.rn.ftz.f32"))
EACH(saturated, f32, F2("add.rn.sat.f32"), F2("mul.rn.sat.f32"), F3("fma.rn.sat.f32"), F1("cvt.sat.f32.f32"))
EACH(signs, f32, -a + __builtin_fabsf(b), -__builtin_fabsf(a) * b, __builtin_fmaf(-a, b, -c))
EACH(immediates, f32, a + 1.5f, a * 3.14159274f, a + 0.1f, __builtin_fmaf(a, 0.3f, b), __builtin_fmaf(a, b, 2.0f), a * 0.5f)
EACH(extremes, f32, F2("min.f32"), F2("max.f32"), F2("min.ftz.f32"))

#define TESTS(SET, type) SET("lt" type), SET("le" type), SET("eq" type), SET("ne" type), SET("gt" type), SET("ge" type), SET("num" type)
#define UNORDERED(SET, type) SET("ltu" type), SET("leu" type), SET("equ" type), SET("neu" type), SET("gtu" type), SET("geu" type), SET("nan" type)
#define SINGLE(test) PTX(u32, "r", "set." test " %0, %1, %2;", "f"(a), "f"(b))
#define DOUBLE(test) PTX(u32, "r", "set." test " %0, %1, %2;", "d"(a), "d"(b))
EACH(compare, f32, TESTS(SINGLE, ".u32.f32"), UNORDERED(SINGLE, ".u32.f32"))
EACH(select, f32, a < b ? b : c, !(a >= b) ? a : c, F3("slct.f32.f32"), F3("slct.ftz.f32.f32"))

#define CLASS(name) PTX(u32, "r", "{ .reg .pred p; testp." name ".f32 p, %1; selp.u32 %0, 1, 0, p; }", "f"(a))
EACH(classify, f32, CLASS("finite"), CLASS("infinite"), CLASS("notanumber"), CLASS("subnormal"))
EACH(approximate, f32, F1("rcp.approx.f32"), F1("rsqrt.approx.f32"), F1("sqrt.approx.f32"), F1("ex2.approx.f32"), F1("lg2.approx.f32"),
     F1("sin.approx.f32"), F1("cos.approx.f32"), F2("div.full.f32"))

EACH(add_64, f64, MODES(D2, "add", ".f64"))
EACH(multiply_64, f64, MODES(D2, "mul", ".f64"))
EACH(fused_64, f64, MODES(D3, "fma", ".f64"))
EACH(divide_64, f64, MODES(D2, "div", ".f64"))
EACH(reciprocal_64, f64, MODES(D1, "rcp", ".f64"))
EACH(root_64, f64, MODES(D1, "sqrt", ".f64"))
EACH(signs_64, f64, -a + __builtin_fabs(b), -__builtin_fabs(a) * b, __builtin_fma(-a, b, -c), a * 0.1 + 2.5)
EACH(extremes_64, f64, D2("min.f64"), D2("max.f64"))
EACH(compare_64, f64, TESTS(DOUBLE, ".u32.f64"), UNORDERED(DOUBLE, ".u32.f64"))
EACH(approximate_64, f64, D1("rsqrt.approx.f64"), D1("rcp.approx.ftz.f64"))
