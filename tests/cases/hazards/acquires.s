// ptxas 12.9 writes `ld.acquire.cta` and `atom.acquire.cta` as the access and a `NOP` that waits for it, even if its result
// is dead. It also waits for a `CCTL` of the constant cache, in `fence.proxy.tensormap`.
!Arch sm_100a
!Kernel k
!Shared 64
UMOV UR4, 0x0
UMOV UR5, 0x0
LDS R4, [0x400]
NOP
ATOMS.EXCH RZ, [0x404], RZ
NOP
CCTL.E.C.LDCU.IV.DEEP [UR4]
UTMACCTL.IV [UR4]
STS [0x408], R4
EXIT
!EndKernel

// $ asfermi case.s -o k.cubin && asfermi dis k.cubin | grep -A5 '] LDS' | awk '{print substr($1, 2, 13), $2}'
// B------:R-:W0 LDS
// B0-----:R-:W- NOP
// B------:R-:W0 ATOMS.EXCH
// B0-----:R-:W- NOP
// B------:R-:W0 CCTL.E.C.LDCU.IV.DEEP
// B0-----:R0:W- UTMACCTL.IV
