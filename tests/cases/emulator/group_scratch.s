// `%reserved_smem_offset_1`, which ptxas reads from c[0x0][0x124] on sm_80, leads to 288 bytes that cooperative groups use
// with no store before. They lie apart from the kernel's own.
!Arch sm_80
!Kernel k
!Param 8
!Shared 4
ULDC.64 UR4, c[0x0][0x118]
LDC.64 R2, c[0x0][0x160]
MOV R0, c[0x0][0x124]
MOV R4, 0x7
STS [RZ], R4
ATOMS.AND RZ, [R0], RZ
STS [R0+0x11c], RZ
LDS R4, [RZ]
LDS R5, [R0]
STG.E.64 desc[UR4][R2.64], R4
EXIT
!EndKernel

// $ asfermi run case.s k --block 1 out:u32x2
// 7 0
// $ sed 's/MOV R0, c.*/MOV R0, 0x124; LDC R0, c[0x0][R0]/' case.s > debug.s && asfermi run debug.s k --block 1 out:u32x2
// 7 0
