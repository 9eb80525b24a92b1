// On sm_80 to sm_89 an access to global memory takes its descriptor from UR4 unless it names another pair. ptxas loads
// that from c[0x0][0x118]. A pair that the text shows may hold a cache policy instead.
!Arch sm_86
!Kernel unwritten
!Param 8
LDC.64 R2, c[0x0][0x160]
ISETP.EQ.AND P0, PT, R2, RZ, PT
@P0 STG.E [R2.64], RZ
EXIT
!EndKernel
!Kernel numbers
!Param 8
LDC.64 R2, c[0x0][0x160]
UMOV UR4, 0x7
UMOV UR5, 0x1
STG.E [R2.64], RZ
EXIT
!EndKernel
!Kernel half_overwritten
!Param 8
LDC.64 R2, c[0x0][0x160]
ULDC.64 UR4, c[0x0][0x118]
UIADD3 UR5, UR5, 0x1, URZ
LDG.E R0, [R2.64]
EXIT
!EndKernel
!Kernel parameter
!Param 8
LDC.64 R2, c[0x0][0x160]
ULDC.64 UR4, c[0x0][0x160]
LDG.E R0, [R2.64]
EXIT
!EndKernel
!Kernel next_turn
!Param 8
LDC.64 R2, c[0x0][0x160]
ULDC.64 UR4, c[0x0][0x118]
!Label top
LDG.E R0, [R2.64]
UMOV UR4, 0x1
ISETP.EQ.AND P0, PT, R0, RZ, PT
@P0 BRA !top
EXIT
!EndKernel
!Kernel copied
!Param 8
LDC.64 R2, c[0x0][0x160]
ULDC.64 UR8, c[0x0][0x118]
UMOV UR4, UR8
UMOV UR5, UR9
LDG.E R0, [R2.64]
EXIT
!EndKernel
!Kernel policy
!Param 8
LDC.64 R2, c[0x0][0x160]
UMOV UR4, 0x0
UMOV UR5, 0x12f00000
LDG.E R0, desc[UR4][R2.64]
EXIT
!EndKernel
// As in CUB's radix sort from ptxas 12.9: the register is free by the second call of the routine.
!Kernel shared_routine
!Param 8
LDC.64 R2, c[0x0][0x160]
ULDC.64 UR4, c[0x0][0x118]
MOV R4, !first
MOV R5, RZ
CALL.REL.NOINC !routine; !After first
LDG.E R0, [R2.64]
UMOV UR4, 0xffffffff
MOV R4, !second
CALL.REL.NOINC !routine; !After second
EXIT
!Label routine
RET.REL.NODEC R4 0x0
!EndKernel

// $ asfermi case.s -o k.cubin
// error[unwritten-register] at line 8
// error[wrong-descriptor] at line 16
// error[wrong-descriptor] at line 24
// error[wrong-descriptor] at line 31
// warning[wrong-descriptor] at line 39
// exit 1
