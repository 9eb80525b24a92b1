// `ptxas -c` reads another file's constant so. The linker fills in the bank, which this file need not have.
!Arch sm_90
!Relocatable
!Extern constant scale
!Function f
ULDC UR5, c[0x3][0x0]; !Relocate R_CUDA_CONST_FIELD21_38 scale 0
FMUL R4, R4, UR5
RET.ABS.NODEC R20 0x0
!EndFunction

// $ asfermi case.s -o k.cubin && asfermi check k.cubin
