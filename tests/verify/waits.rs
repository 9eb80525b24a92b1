//! Control bits that order memory, and asynchronous work.

use crate::{refused_edit, same};

const COPIES: &str = "SHF.L.U32 R4, R0, 0x2, RZ
    LDGSTS.E [R4], [g]|[B------:R-:W0:-:S04] LDGDEPBAR
    LDGSTS.E [R4+0x100], [g+0x100]|[B------:R-:W0:-:S04] LDGDEPBAR
    DEPBAR.LE SB0, 0x1|LDS R5, [R0]|DEPBAR.LE SB0, 0x0|STG.E [g], R5";

#[test]
fn a_hazard_spoils_the_proof() {
    let body =
        "[B0-----:R-:W1:-:S04] LDG.E R4, [g]|[B-1----:R-:W-:Y:S05] FADD R4, R4, 1|[B------:R-:W-:-:S01] STG.E [g], R4";
    same(body, "LDG.E R4, [g]|FADD R4, R4, 1|STG.E [g], R4");
    refused_edit(body, "B-1----", "B------", "missing-wait");
    refused_edit(body, "Y:S05", "Y:S01", "too-early");
}

#[test]
fn groups_of_copies_are_counted_as_before() {
    same(COPIES, &COPIES.replace("[B------:R-:W0:-:S04]", ""));
    refused_edit(COPIES, "W0", "W1", "error");
    refused_edit(COPIES, "0x100]|[B------:R-:W0:-:S04]", "0x100]|[B------:R-:W0:-:S01]", "no longer counted");
    refused_edit(COPIES, "SB0, 0x1", "SB0, 0x2", "differs");
    refused_edit(COPIES, "DEPBAR.LE SB0, 0x1|LDS R5, [R0]", "LDS R5, [R0]|DEPBAR.LE SB0, 0x1", "differs");
}

#[test]
fn a_wait_mask_may_be_what_ends_a_copy() {
    let body = COPIES.replace("DEPBAR.LE SB0, 0x0|", "[B0-----:R-:W-:-:S01] NOP|LDS R6, [R0+0x100]|STS [R0], R6|");
    let body = body.replace("LDS R5", "[W1] LDS R5");
    refused_edit(&body, "[B0-----:R-:W-:-:S01] NOP", "NOP", "no longer waits for asynchronous copies");
}

#[test]
fn a_fence_is_still_waited_for() {
    let body =
        "STS [R0], R0|[B012345:R-:W1:-:S02] FENCE.VIEW.ASYNC.S|[B-1----:R-:W-:-:S06] BAR.SYNC.DEFER_BLOCKING 0x0";
    refused_edit(body, "[B-1----", "[B------", "no longer waits for a fence");
}

#[test]
fn an_acquiring_load_is_still_waited_for() {
    let body = "[B0-----:R-:W3:-:S02] LDG.E.STRONG.GPU R4, [g]|[B---3--:R-:W-:Y:S11] CCTL.IVALL|LDG.E R5, [g+0x4]|STS [R4], R5";
    refused_edit(body, "[B---3--", "[B------", "no longer waits for a load");
}

/// What ptxas 12.9 makes of `ld.acquire.cta` and `atom.acquire.cta`: the access, and a `NOP` that waits for it.
const ACQUIRES: [&str; 5] = [
    "LDS R4, [RZ]",
    "LDG.E.STRONG.SM R4, [g+0x100]",
    "LD.E.STRONG.SM R4, [g+0x100]",
    "ATOMS.EXCH RZ, [RZ], R0",
    "ATOMG.E.ADD.STRONG.SM PT, RZ, [g+0x100], R0",
];

#[test]
fn an_acquire_within_the_block_is_still_waited_for() {
    for load in ACQUIRES {
        let (set, wait) = ("[B012345:R-:W3:-:S02]", "[B---3--:R-:W-:-:S02]");
        let body = format!("MOV R4, RZ|{set} {load}|{wait} NOP|LDG.E R5, [g]|STS [R4+0x80], R5");
        for left_out in [&[set][..], &[wait], &[set, wait]] {
            same(&body, &left_out.iter().fold(body.clone(), |body, prefix| body.replace(prefix, "")));
        }
        refused_edit(&body, "[B---3--", "[B------", "a load that may acquire");
        refused_edit(&body, "[B---3--:R-:W-:-:S02] NOP|", "", "a load that may acquire");
    }
}

#[test]
fn an_acquire_whose_result_is_dead_is_still_waited_for() {
    let body = "[B012345:R-:W3:-:S02] ATOMG.E.ADD.STRONG.GPU PT, RZ, [g], R0|[B---3--:R-:W-:Y:S11] CCTL.IVALL|LDG.E R5, [g]|STS [R0], R5";
    same(body, &body.replace("[B012345:R-:W3:-:S02]", "").replace("[B---3--:R-:W-:Y:S11]", ""));
    refused_edit(body, "[B---3--", "[B------", "no longer waits for a load");
}

#[test]
fn no_load_passes_an_acquire_or_one_of_its_own_address() {
    let body = "LDS R4, [RZ]|NOP|LDS R5, [0x20]|STG.E.64 [g], R4";
    refused_edit(body, "LDS R4, [RZ]|NOP|LDS R5, [0x20]", "LDS R5, [0x20]|LDS R4, [RZ]|NOP", "has passed a load");
    let body = body.replace("NOP|", "");
    same(&body, "LDS R5, [0x20]|LDS R4, [RZ]|STG.E.64 [g], R4");
    let body = body.replace("0x20", "RZ");
    refused_edit(&body, "LDS R4, [RZ]|LDS R5, [RZ]", "LDS R5, [RZ]|LDS R4, [RZ]", "may be volatile");
}

#[test]
fn a_warpgroup_is_handed_its_registers_by_a_fence() {
    let body = "CS2R R8, SRZ|CS2R R10, SRZ|CS2R R12, SRZ|UMOV UR8, URZ|UMOV UR9, URZ|UMOV UR10, URZ|UMOV UR11, URZ
        MOV R14, RZ|MOV R15, R0|WARPGROUP.ARRIVE
        HGMMA.64x8x16.F32 R8, R12, gdesc[UR8], R8, gsb0|WARPGROUP.DEPBAR.LE gsb0, 0x0|STG.E [g], R8";
    refused_edit(body, "MOV R15, R0|WARPGROUP.ARRIVE", "WARPGROUP.ARRIVE|MOV R15, R0", "after its fence");
    refused_edit(body, "gsb0|WARPGROUP", "gsb0|MOV R13, RZ|WARPGROUP", "must pass `check`");
}
