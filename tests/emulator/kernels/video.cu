// Video instructions. PTX has the packed ones from sm_30 on.
#include "common.h"

#define V(text) PTX(u32, "r", text ";", "r"(a), "r"(b), "r"(c))

EACH(add, u32, V("vadd.u32.u32.u32.sat %0, %1, %2"), V("vadd.s32.s32.u32.sat %0, %1.h1, %2"), V("vsub.s32.u32.s32 %0, %1.b3, %2.b1"), V("vsub.u32.u32.u32.sat %0, %1, %2"))
EACH(distance, u32, V("vabsdiff.u32.u32.u32.add %0, %1.b0, %2.b2, %3"), V("vabsdiff.s32.s32.s32.sat %0, %1, %2"))
EACH(extremes, u32, V("vmin.s32.s32.s32.max %0, %1, %2, %3"), V("vmax.u32.u32.u32.min %0, %1.h0, %2.h1, %3"), V("vmax.s32.s32.u32.sat %0, %1, %2"))
EACH(merge, u32, V("vadd.s32.s32.s32.sat %0.b0, %1.h0, %2.b0, %3"), V("vadd.u32.u32.u32.sat %0.b2, %1.b0, %2.b1, %3"),
     V("vsub.s32.s32.s32.sat %0.h1, %1, %2, %3"), V("vadd.u32.u32.u32 %0.h0, %1, %2, %3"), V("vadd.u32.u32.u32 %0.b3, %1, %2, %3"))
EACH(shift, u32, V("vshl.u32.u32.u32.clamp %0, %1, %2"), V("vshl.u32.u32.u32.wrap.add %0, %1.h1, %2.b0, %3"),
     V("vshr.s32.s32.u32.clamp %0, %1, %2.b0"), V("vshr.u32.u32.u32.wrap %0, %1, %2"))
EACH(compare, u32, V("vset.s32.u32.lt %0, %1, %2"), V("vset.u32.s32.ge.add %0, %1.b1, %2.h0, %3"), V("vset.s32.s32.ne %0, %1.b0, %2.b0"))
EACH(multiply, u32, V("vmad.u32.u32.u32 %0, %1.h0, %2.b1, %3"), V("vmad.s32.s32.s32.sat %0, %1, %2, -%3"),
     V("vmad.s32.s32.u32.shr7 %0, -%1.h1, %2.h0, %3"), V("vmad.u32.u32.u32.po.sat.shr15 %0, %1, %2.h0, %3"))
EACH(immediates, u32, V("vadd.s32.s32.s32.add %0, %1, 300, %3"), V("vadd.s32.s32.s32 %0, %1.b1, -300"), V("vmin.u32.u32.u32 %0, %1, 40000"), V("vmad.s32.s32.s32 %0, %1.h0, -9, %3"))

#if __CUDA_ARCH__ >= 300
#define ALL(ways, types) V("vadd" ways types " %0, %1, %2, %3"), V("vsub" ways types " %0, %1, %2, %3"), V("vavrg" ways types " %0, %1, %2, %3"), \
    V("vabsdiff" ways types " %0, %1, %2, %3"), V("vmin" ways types " %0, %1, %2, %3"), V("vmax" ways types " %0, %1, %2, %3")
EACH(packed_halves, u32, ALL("2", ".u32.u32.u32"))
EACH(packed_halves_saturated, u32, ALL("2", ".s32.s32.s32.sat"))
EACH(packed_bytes, u32, ALL("4", ".s32.s32.s32"))
EACH(packed_bytes_saturated, u32, ALL("4", ".u32.u32.u32.sat"))
EACH(packed_sums, u32, V("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3"), V("vset4.s32.u32.lt.add %0, %1, %2, %3"), V("vsub2.s32.s32.s32.add %0.h1, %1, %2, %3"))
EACH(packed_selectors, u32, V("vadd4.u32.u32.u32 %0.b31, %1.b4321, %2.b4567, %3"), V("vadd4.u32.u32.u32 %0.b210, %1.b0123, %2.b7777, %3"),
     V("vadd2.u32.u32.u32 %0.h0, %1.h23, %2.h01, %3"), V("vset2.u32.u32.gt %0, %1.h01, %2.h32, %3"))
#endif
