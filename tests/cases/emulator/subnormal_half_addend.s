// 2^-24 + 2^-24 * 2^-14, from halves to a single. As in MMA-Sim, the addend has the exponent -14 of its own format. So
// terms are cut to multiples of 2^-37 on Volta, and the product is lost: the result is 0x33800000.
!Arch sm_70
!Kernel k
!Param 8
MOV R2, c[0x0][0x160]
MOV R3, c[0x0][0x164]
MOV R4, 0x1
MOV R5, RZ
MOV R6, 0x400
MOV R7, RZ
HMMA.884.F32.F16.STEP0 R8, R4.ROW, R6.COL, R4
S2R R0, SR_TID.X
ISETP.EQ.AND P0, PT, R0, RZ, PT
@P0 STG.E.SYS [R2], R8
EXIT
!EndKernel

// $ asfermi run case.s k --block 32 out:u32x1 | xargs printf '%#x\n'
// 0x33800000
