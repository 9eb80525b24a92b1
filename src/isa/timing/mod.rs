//! The cycles that must lie between two instructions that use one register, from `sm_70` on.
//!
//! There are two judges: the distances in ptxas's code, and the tables of Mesa's NAK compiler. `tables` reads both from
//! `tables/hazards`, `verdict` weighs them for one pair, and [`Timing`] keeps the results for quick look-up.
//! docs/timing-model.md states the rules.

mod cost;
mod port;
mod tables;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::OnceLock;

pub(crate) use cost::{Cost, Costs, Pipe};
use port::PortNames;
pub(crate) use port::{Part, Port, TimedPart, UseKind, ports};
use tables::Groups;
use verdict::Judges;

use super::roles::{self, Side};
use super::{File, Instruction, Register};
use crate::Target;

/// The register files whose accesses are timed. The hardware interlocks the others.
const TIMED_FILES: [File; 5] = [File::General, File::Uniform, File::Predicate, File::UniformPredicate, File::Flags];

/// A timed file's place among those. The first four are also the first of all files.
#[inline]
fn rank(file: File) -> usize {
    (file as usize).min(TIMED_FILES.len() - 1)
}

/// How two instructions use one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Dependence {
    ReadAfterWrite,
    WriteAfterWrite,
    WriteAfterRead,
}

impl Dependence {
    const COUNT: usize = 3;

    /// Two reads do not depend on each other.
    #[inline]
    pub fn of(first: Side, second: Side) -> Option<Self> {
        match (first, second) {
            (Side::Write, Side::Read) => Some(Self::ReadAfterWrite),
            (Side::Write, Side::Write) => Some(Self::WriteAfterWrite),
            (Side::Read, Side::Write) => Some(Self::WriteAfterRead),
            (Side::Read, Side::Read) => None,
        }
    }

    fn name(self) -> &'static str {
        ["read-after-write", "write-after-write", "write-after-read"][self as usize]
    }
}

/// Which of two instructions have guards. Two writes of a register need more cycles between them if one may not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guards {
    Neither,
    Some,
}

impl Guards {
    const ALL: [Self; 2] = [Self::Neither, Self::Some];

    #[inline]
    pub fn of(first: Option<(Register, bool)>, second: Option<(Register, bool)>) -> Self {
        if first.is_some() || second.is_some() { Self::Some } else { Self::Neither }
    }
}

/// What selects one section of a table of latencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Section {
    pub dependence: Dependence,
    pub file: File,
    pub guards: Guards,
}

impl Section {
    pub fn new(dependence: Dependence, file: File, guards: Guards) -> Self {
        Self {
            dependence,
            file,
            guards: if dependence == Dependence::WriteAfterWrite { guards } else { Guards::Neither },
        }
    }

    /// Its heading in the tables.
    pub fn heading(self) -> String {
        let guards = if self.guards == Guards::Neither { "" } else { " guarded" };
        format!("{} {}{guards}", self.dependence.name(), self.file.prefix())
    }

    fn index(self) -> usize {
        (self.dependence as usize * TIMED_FILES.len() + rank(self.file)) * Guards::ALL.len() + self.guards as usize
    }
}

/// Where a number of cycles comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// ptxas leaves this between these two classes, and was never seen to leave less.
    Ptxas,
    /// ptxas leaves this between other members of their two groups.
    Relatives,
    /// Mesa NAK has this figure for their two groups.
    Nak,
    /// NAK's figure, plus the most by which ptxas exceeds NAK's for one of the two.
    NakWithMargin,
    /// Hand-written code is reported to run with this.
    Reported,
    /// Neither judge knows the pair, so this is the extreme of all pairs of its kind.
    Kind,
}

impl Source {
    fn origin(self) -> &'static str {
        match self {
            Self::Ptxas => "what ptxas leaves",
            Self::Relatives => "what ptxas leaves between like instructions",
            Self::Nak => "from Mesa NAK's tables",
            Self::NakWithMargin => "Mesa NAK's figure, plus what ptxas adds to those of like pairs",
            Self::Reported => "what other code is reported to run with",
            Self::Kind => "the extreme for pairs of this kind, since neither ptxas nor Mesa NAK shows this one",
        }
    }
}

/// What is known of one distance, in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Latency {
    /// The least that is known to work. Anything less is an error.
    pub least: u8,
    /// What the scheduler leaves. Anything less gets a warning.
    pub safe: u8,
    pub least_source: Source,
    pub source: Source,
}

impl Latency {
    /// Where both numbers come from, as the text of a note.
    pub fn basis(&self) -> String {
        let Self { least, safe, least_source, source } = *self;
        let basis = format!("{safe} is {}", source.origin());
        if least == safe {
            basis
        } else {
            format!("{basis}; the limit for an error, {least}, is {}", least_source.origin())
        }
    }
}

/// The latencies from one port to every other.
pub(crate) struct Row {
    /// The longest distance that any second instruction needs, among the pairs that a judge knows.
    longest_known: u8,
    /// By port, and then by guards.
    cells: Vec<[Latency; Guards::ALL.len()]>,
}

impl Row {
    #[inline]
    pub fn to(&self, second: Port, guards: Guards) -> Latency {
        self.cells[second.index()][guards as usize]
    }

    /// The longest distance that a port needs, whatever the guards.
    #[inline]
    pub fn longest_to(&self, second: Port) -> u8 {
        let [neither, some] = self.cells[second.index()];
        neither.safe.max(some.safe)
    }

    /// The latency to code that cannot be seen, such as that behind a call through a pointer.
    pub fn to_unknown(&self) -> Latency {
        Latency { least: 0, safe: self.longest_known, least_source: Source::Kind, source: Source::Kind }
    }
}

/// The latencies of one target. Each row is worked out when it is first needed, so a short kernel pays for few.
pub(crate) struct Timing {
    target: Target,
    names: PortNames,
    groups: Groups,
    /// By [`Section::index`].
    judges: [OnceLock<Judges>; Dependence::COUNT * TIMED_FILES.len() * Guards::ALL.len()],
    /// By first port, dependence and register file.
    rows: Vec<[[OnceLock<Box<Row>>; TIMED_FILES.len()]; Dependence::COUNT]>,
}

impl Timing {
    pub fn of(target: Target) -> &'static Self {
        static LOADED: [OnceLock<Box<Timing>>; Target::ALL.len()] = [const { OnceLock::new() }; _];
        LOADED[target as usize].get_or_init(|| {
            let classes = roles::classes(target);
            let names = PortNames::new(classes);
            let rows = Port::all(classes).map(|_| Default::default()).collect();
            Box::new(Self { target, groups: Groups::load(target, &names), names, judges: Default::default(), rows })
        })
    }

    /// Whether accesses to a register file are timed. [`row`](Self::row) takes no other.
    #[inline]
    pub fn covers(file: File) -> bool {
        TIMED_FILES.contains(&file)
    }

    /// One more than the highest [`Port::index`].
    pub fn port_count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn row(&self, dependence: Dependence, file: File, first: Port) -> &Row {
        self.rows[first.index()][dependence as usize][rank(file)].get_or_init(|| self.new_row(dependence, file, first))
    }

    #[cold]
    fn new_row(&self, dependence: Dependence, file: File, first: Port) -> Box<Row> {
        let [neither, some] = Guards::ALL.map(|guards| Section::new(dependence, file, guards));
        let verdicts = |section| self.judges(section).verdicts(first, roles::classes(self.target));
        let unguarded = verdicts(neither);
        let guarded = if some == neither { unguarded.clone() } else { verdicts(some) };
        let cells: Vec<_> = unguarded.into_iter().zip(guarded).map(<[Latency; 2]>::from).collect();
        let longest = cells.iter().flatten().map(|cell| cell.safe).max().unwrap_or(0);
        let known = cells.iter().flatten().filter(|cell| cell.source != Source::Kind);
        Box::new(Row { longest_known: known.map(|cell| cell.safe).max().unwrap_or(longest), cells })
    }

    fn judges(&self, section: Section) -> &Judges {
        self.judges[section.index()].get_or_init(|| Judges::load(self.target, section, &self.groups, &self.names))
    }

    /// The least that NAK leaves between two ports, if it has a figure for them. This reads no table of ptxas's
    /// distances, so that those can be made again after a class is renamed.
    pub fn nak(&self, section: Section, first: Port, second: Port) -> Option<u8> {
        let groups = self.groups.in_file(section.file);
        let keys: Vec<_> = verdict::categories(&groups[first.index()], &groups[second.index()]).collect();
        let cells = tables::nak(self.target, section).filter(|&(first, second, _)| keys.contains(&(first, second)));
        cells.map(|(.., figures)| figures.low).min()
    }

    /// A number that the ports of one group share.
    pub fn group(&self, file: File, port: Port) -> u16 {
        self.groups.in_file(file)[port.index()].number
    }
}

/// When an instruction's results can be used, in a sentence. `None` if it has no control bits, or no result.
pub(crate) fn describe(instruction: &Instruction) -> Option<String> {
    instruction.control()?;
    let Some(class) = roles::class(instruction) else { return Some("Its timing is not modelled.".into()) };
    let mut result = None;
    instruction.accesses(|access| {
        if result.is_none() && access.role.writes() && Timing::covers(access.first.file) {
            ports(instruction, class, access, false, |first, _, part| result = Some((first.file, part)));
        }
    });
    let (file, part) = result?;
    if class.is_warpgroup {
        return Some("Its result is ready after a `WARPGROUP.DEPBAR` that counts its group.".into());
    }
    if class.is_variable {
        return Some("Its latency varies, so its result needs a write barrier.".into());
    }
    let (timing, first) = (Timing::of(instruction.target()), Port::new(class, part));
    let measured = timing.judges(Section::new(Dependence::ReadAfterWrite, file, Guards::Neither)).measured_from(first);
    let row = timing.row(Dependence::ReadAfterWrite, file, first);
    // The only readers with exact distances may be stores, which read late.
    let [own, _] = row.cells[first.index()];
    let to_its_like = if own.source == Source::Kind { 0 } else { own.safe };
    Some(match measured.map(|(least, most)| (least, most.max(to_its_like))) {
        Some((least, most)) if least < most => {
            format!("Its result is ready after {least} to {most} cycles, by reader.")
        }
        Some((_, most)) => format!("Its result is ready after {most} cycles."),
        None => format!("Its result is ready after at most {} cycles.", row.longest_known),
    })
}
