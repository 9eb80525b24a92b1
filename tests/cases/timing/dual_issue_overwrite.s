// ptxas 12.9 lets these two dual issue in `sin`, for sm_52, although the second overwrites the guard of the first.
!Arch sm_52
!Kernel k
ISETP.EQ.AND P0, PT, RZ, RZ, PT
MOV R4, RZ
[B------:R-:W-:-:S00] @P0 FFMA R4, RZ, RZ, R4
[B------:R-:W0:-:S02] DSETP.GTU.AND P0, PT, RZ, RZ, PT
EXIT
!EndKernel

// $ asfermi case.s -o k.cubin
// warning[too-early] at line 7
