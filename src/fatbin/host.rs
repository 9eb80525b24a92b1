//! Finds the sections of a host's file that hold fatbins.

use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};

use super::entries::MAGIC;
use super::{Cause, FatbinError};

/// Linked code, then relocatable code, which counts only where the first is missing. Windows cuts names to 8 bytes.
const SECTIONS: [[&str; 2]; 2] = [[".nv_fatbin", ".nv_fatb"], ["__nv_relfatbin", "__nv_rel"]];

pub(super) enum Kind {
    Fatbin,
    Archive,
    Object,
}

pub(super) fn kind(file: &[u8]) -> Option<Kind> {
    match FileKind::parse(file) {
        _ if file.starts_with(&MAGIC) => Some(Kind::Fatbin),
        Ok(FileKind::Archive) => Some(Kind::Archive),
        // Two bytes are all that mark a Windows object, and raw code can start with them too.
        Ok(FileKind::Coff) if !in_object(file).is_ok_and(|sections| !sections.is_empty()) => None,
        Ok(_) => Some(Kind::Object),
        Err(_) if file.starts_with(b"\x7fELF") => Some(Kind::Object),
        Err(_) => None,
    }
}

/// The parts of `file` that each hold one or more fatbins.
pub(super) fn fatbin_sections(file: &[u8]) -> Result<Vec<&[u8]>, FatbinError> {
    match kind(file).ok_or(Cause::Foreign)? {
        Kind::Fatbin => Ok(vec![file]),
        Kind::Object => in_object(file),
        Kind::Archive => in_archive(file),
    }
}

fn in_object(file: &[u8]) -> Result<Vec<&[u8]>, FatbinError> {
    let corrupt = |error: object::Error| FatbinError::from(Cause::Corrupt("object file", error.to_string()));
    let object = object::File::parse(file).map_err(corrupt)?;
    for names in SECTIONS {
        let named = object.sections().filter(|section| section.name().is_ok_and(|name| names.contains(&name)));
        let sections = named.map(|section| section.data()).collect::<Result<Vec<_>, _>>().map_err(corrupt)?;
        if sections.iter().map(|section| section.len()).sum::<usize>() > file.len() {
            return Err(Cause::Corrupt("object file", "its sections overlap".into()).into());
        }
        if !sections.is_empty() {
            return Ok(sections);
        }
    }
    Ok(Vec::new())
}

fn in_archive(file: &[u8]) -> Result<Vec<&[u8]>, FatbinError> {
    let corrupt = |error: object::Error| FatbinError::from(Cause::Corrupt("archive", error.to_string()));
    let archive = ArchiveFile::parse(file).map_err(corrupt)?;
    if archive.is_thin() {
        return Err(Cause::ThinArchive.into());
    }
    let mut sections = Vec::new();
    for member in archive.members() {
        let member = member.and_then(|member| member.data(file)).map_err(corrupt)?;
        match kind(member) {
            Some(Kind::Fatbin) => sections.push(member),
            Some(Kind::Object) => sections.extend(in_object(member)?),
            Some(Kind::Archive) | None => {}
        }
    }
    Ok(sections)
}
