// What ptxas 12.9 makes of `cp.async.mbarrier.arrive` and `mbarrier.test_wait` for sm_80: an atomic on the barrier, and a
// load of it with a `NOP` after. That is neither a race, nor a read of the copy.
!Arch sm_80
!Kernel k
!Param 8
!Shared 16
ULDC.64 UR4, c[0x0][0x118]
LDC.64 R2, c[0x0][0x160]
MOV R4, 0x1
STS.64 [RZ], RZ
BAR.SYNC.DEFER_BLOCKING 0x0
ATOMS.ADD.S32 RZ, [0x4], R4
LDS R5, [0x4]
LOP3.LUT P0, RZ, R5, 0x80000000, RZ, 0xc0, !PT
NOP
EXIT
!EndKernel
!Kernel copies
!Param 8
!Shared 16
ULDC.64 UR4, c[0x0][0x118]
LDC.64 R2, c[0x0][0x160]
MOV R0, 0x8
!Label copy
@!PT LDS RZ, [RZ]
LDGSTS.E [R0], [R2.64]
ARRIVES.LDGSTSBAR.64 [URZ]
LDS R5, [0x4]
LOP3.LUT P0, RZ, R5, 0x80000000, RZ, 0xc0, !PT
NOP
@P0 BRA !copy
EXIT
!EndKernel

// $ asfermi case.s --strict -o k.cubin && asfermi run k.cubin k --block 64 out:u32x1
// 0
// $ sed /NOP/d case.s > plain.s && asfermi run plain.s k --block 64 out:u32x1
// error[race] at line 11
// exit 1
