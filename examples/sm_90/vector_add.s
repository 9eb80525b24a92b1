// c[i] = a[i] + b[i] for n floats, one thread an element, for sm_90.
//
// No line has control bits: the assembler computes the stalls and barriers, and `asfermi dis` shows them.

!Arch sm_90

!Kernel vector_add
!Param ptr a, b, c
!Param s32 n

!Reg uniform b64 descriptor = UR4
!Reg s32 i, block, width, count
!Reg ptr from_a, from_b, to_c
!Reg f32 x, y
!Reg pred is_past_end

S2R i, SR_TID.X
S2R block, SR_CTAID.X
LDC width, c[0x0][0x0]                  // the driver puts the size of a block here
ULDC.64 descriptor, c[0x0][0x208]       // and here what every access to global memory needs
LDC count, n
IMAD i, block, width, i
ISETP.GE.AND is_past_end, PT, i, count, PT
@is_past_end EXIT                       // the last block may reach past n

LDC.64 from_a, a
LDC.64 from_b, b
LDC.64 to_c, c
IMAD.WIDE from_a, i, 4, from_a
IMAD.WIDE from_b, i, 4, from_b
LDG.E x, desc[descriptor][from_a.64]
LDG.E y, desc[descriptor][from_b.64]
IMAD.WIDE to_c, i, 4, to_c
FADD x, x, y
STG.E desc[descriptor][to_c.64], x
EXIT
!EndKernel
