//! Checks that an edited cubin says what the original said, apart from the markers that were inserted.
//!
//! Both are read with `object` and `gimli`, not with asfermi's reader. Each address is turned into the count of the
//! original instructions before it, and then every fact of the one must be a fact of the other.

mod code;
mod data;
mod debug;
mod file;

pub use code::{Listing, marker};
use file::File;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

struct Fact {
    /// With its addresses counted in instructions.
    meaning: String,
    /// For a number that may or may not be an address: how it reads as a number.
    number: Option<String>,
    /// Whether it is enough for the number to stay the same.
    may_stay: bool,
}

impl From<String> for Fact {
    fn from(meaning: String) -> Self {
        Self { meaning, number: None, may_stay: false }
    }
}

/// Gives the count of facts that were compared. `listing` gives a cubin's instructions, or `None` for asfermi's reading.
pub fn compare(old: &[u8], new: &[u8], listing: impl Fn(&[u8]) -> Result<Option<Listing>>) -> Result<usize> {
    let (old, new) = (File::parse(old, listing(old)?)?, File::parse(new, listing(new)?)?);
    if old.sections.len() != new.sections.len() {
        return Err(format!("{} sections became {}", old.sections.len(), new.sections.len()).into());
    }
    let mut count = 0;
    for (index, section) in old.sections.iter().enumerate() {
        let (before, after) = (facts(&old, index)?, facts(&new, index)?);
        let holds =
            |(old, new): &(&Fact, &Fact)| old.meaning == new.meaning || (old.may_stay && old.number == new.number);
        if let Some((old, new)) = before.iter().zip(&after).find(|pair| !holds(pair)) {
            return Err(format!("in {}, `{}` became `{}`", section.name, old.meaning, new.meaning).into());
        }
        if before.len() != after.len() {
            return Err(format!("in {}, {} facts became {}", section.name, before.len(), after.len()).into());
        }
        count += before.len();
    }
    Ok(count)
}

fn facts(file: &File<'_>, index: usize) -> Result<Vec<Fact>> {
    let section = &file.sections[index];
    let plain = |facts: Vec<String>| facts.into_iter().map(Fact::from).collect();
    let mut facts: Vec<Fact> = match section.name.as_str() {
        name if name.starts_with(".text.") => code::instructions(file, index),
        ".symtab" => plain(data::symbols(file)),
        name if name.starts_with(".nv.info") => plain(data::attributes(file, index)?),
        name if name.starts_with(".nv.constant") && section.relocations.is_empty() => data::constants(file, index)?,
        ".debug_frame" => plain(debug::frames(file, index)?),
        ".debug_line" | ".nv_debug_line_sass" => plain(debug::lines(file, index)?),
        ".nv_debug_info_reg_sass" => plain(debug::ranges(file, index)?),
        ".debug_info" => plain(debug::units(file, index)?),
        name if name.starts_with(".rel") || !section.relocations.is_empty() => Vec::new(),
        _ => vec![format!("{:x?}", section.data).into()],
    };
    facts.push(section.name.clone().into());
    facts.extend(data::relocations(file, index).into_iter().map(Fact::from));
    Ok(facts)
}
