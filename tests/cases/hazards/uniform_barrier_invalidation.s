// ptxas 13.5 gives the `USYNCS` of `mbarrier.inval` a write barrier, and waits for it.
!Arch sm_107
!Kernel k
!Shared 8
UMOV UR4, 0x400
USYNCS.CCTL.IV [UR4]
STS [0x400], RZ
EXIT
!EndKernel

// $ asfermi case.s -o k.cubin && asfermi dis k.cubin | grep -A1 USYNCS | awk '{print substr($1, 2, 13), $2}'
// B------:R0:W0 USYNCS.CCTL.IV
// B0-----:R-:W- STS
