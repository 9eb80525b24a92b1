// On Maxwell, ptxas 12.9 gives a write barrier to a `VMAD` with a factor of 32 bits, and to no other.
!Arch sm_50
!Kernel k
!Shared 4
VMAD.U16.U8 R0, RZ, RZ, RZ
VMAD.S8.S32 R1, R0, R0, RZ
VMAD.U32.U16 R2, R1, 0x9, RZ
VMAD R3, R2, R2, RZ
STS [RZ], R3
EXIT
!EndKernel

// $ asfermi case.s -o k.cubin && asfermi dis k.cubin | grep VMAD | awk '{print substr($1, 13, 2), $2}'
// W- VMAD.U16.U8
// W0 VMAD.S8.S32
// W0 VMAD.U32.U16
// W0 VMAD
