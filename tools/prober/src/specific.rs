//! What only the `a` targets have.
//!
//! nvdisasm reads `sm_90` and `sm_90a` alike, so these lists follow what ptxas compiles for one and refuses for the other.

use asfermi::Target;

use crate::learn::{MODIFIERS, Model, Piece};

/// Beginnings of mnemonics.
const MNEMONICS: [&str; 12] = [
    "HGMMA",
    "IGMMA",
    "QGMMA",
    "BGMMA",
    "WARPGROUP",
    "USETMAXREG",
    "UTC",
    "LDTM",
    "STTM",
    "OMMA",
    "MXQMMA",
    "UVIRTCOUNT",
];

/// Mnemonics, each with some of its modifiers.
const VARIANTS: [(&str, &[&str]); 8] = [
    ("F2FP", &["E2M1", "E2M3", "E3M2", "E8", "RS"]),
    ("UF2FP", &["E2M1", "E2M3", "E3M2", "E8"]),
    ("QMMA", &["E2M1", "E2M3", "E3M2", "SF"]),
    ("LDSM", &["8", "U4x16P64TO8", "U6x16P32TO8", "MT1616"]),
    ("STSM", &["8", "MT168"]),
    ("CREDUX", &["F32"]),
    ("UTMALDG", &["2CTA"]),
    ("UGETNEXTWORKID", &["BROADCAST"]),
];

/// The `a` target that shares a target's encodings, or else the target itself.
pub fn fullest(target: Target) -> Target {
    format!("{target}a").parse().unwrap_or(target)
}

/// The part of a model that the target without the `a` has.
pub fn portable(model: &Model) -> Option<Model> {
    let variants = VARIANTS.iter().find(|(mnemonic, _)| *mnemonic == model.mnemonic());
    let is_specific = |name: &str| name.split('.').any(|name| variants.is_some_and(|(_, names)| names.contains(&name)));
    let mut part = model.clone();
    for group in &mut part.groups {
        group.names.retain(|_, name| !is_specific(name));
        // The fixed bits of the row are read from the base.
        part.base = part.base & !group.mask | group.names.keys().next()?;
    }
    let is_fixed = model.pieces(MODIFIERS).iter().any(|piece| matches!(piece, Piece::Fixed(name) if is_specific(name)));
    (!is_fixed && !MNEMONICS.iter().any(|start| model.mnemonic().starts_with(start))).then_some(part)
}
