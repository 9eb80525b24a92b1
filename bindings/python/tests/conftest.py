from pathlib import Path

import pytest


@pytest.fixture
def vector_add():
    return Path(__file__).parents[3] / "examples" / "vector_add.s"


@pytest.fixture
def hopper():
    """Two loads, of which only the second can move up safely."""
    return """
        !Arch sm_90
        !Kernel pair
        !Param 8
        [B------:R-:W0:-:S01] LDC.64 R2, c[0x0][0x210]
        [B------:R-:W-:Y:S15] ULDC.64 UR4, c[0x0][0x208]
        [B0-----:R-:W-:Y:S15] MOV R6, 0x1
        [B------:R-:W1:-:S04] LDG.E R4, desc[UR4][R2.64]
        [B------:R-:W2:-:S04] LDG.E R5, desc[UR4][R2.64+0x4]
        [B-12---:R-:W-:Y:S08] IADD3 R4, R4, R5, R6
        [B------:R-:W-:-:S01] STG.E desc[UR4][R2.64], R4
        [B------:R-:W-:-:S05] EXIT
        !EndKernel
    """
