// A constant that only the driver knows is a limit of the emulator, and no fault of the kernel's.
!Arch sm_86
!Kernel k
MOV R0, c[0x0][0x68]
EXIT
!EndKernel
!Kernel indexed
!Shared 4
S2R R0, SR_TID.X
LDC R0, c[0x0][R0+0x68]
STS [R0], RZ
EXIT
!EndKernel

// $ asfermi run case.s k --block 1
// error[not-emulated] at line 4
// exit 1
// $ asfermi run case.s indexed --block 1
// error[not-emulated] at line 10
// exit 1
