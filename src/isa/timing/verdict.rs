//! Weighs what ptxas shows against NAK's tables, to give the latency of one pair of ports.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::port::PortNames;
use super::tables::{self, Figures, Group, Groups, Kind, Sighting};
use super::{Dependence, Latency, Port, Section, Source};
use crate::Target;
use crate::isa::Layout;
use crate::isa::roles::Class;

const LONGEST_STALL: u8 = 15;

/// What ptxas shows of the pairs between two groups.
#[derive(Clone, Copy)]
struct Pooled {
    /// The closest of them.
    closest: Sighting,
    /// The longest distance that it stalled for.
    longest_exact: Option<u8>,
}

/// The extremes of the known pairs of one kind.
#[derive(Clone, Copy)]
struct Extremes {
    least: u8,
    most: u8,
}

impl Extremes {
    fn merge(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

/// By whether the first instruction is a matrix product, and by the kind of the second.
type Kinds = [[Option<Extremes>; Kind::COUNT]; 2];

fn include(kinds: &mut Kinds, first: &Group, second: &Group, pair: Extremes) {
    let known = &mut kinds[usize::from(first.is_matrix())][second.kind as usize];
    *known = Some(known.map_or(pair, |known| known.merge(pair)));
}

/// All that is known of one dependence in one register file.
pub(super) struct Judges {
    dependence: Dependence,
    has_dual_issue: bool,
    /// By port.
    groups: Vec<Group>,
    sightings: Vec<(Port, Port, Sighting)>,
    /// By the numbers of two groups.
    pooled: FxHashMap<(u16, u16), Pooled>,
    nak: FxHashMap<(u16, u16), Figures>,
    /// By two of NAK's categories.
    reported: FxHashMap<(&'static str, &'static str), u8>,
    /// By [`margin_key`]: the most cycles that ptxas stalls for beyond NAK's figure.
    margins: FxHashMap<(bool, u16), u8>,
    kinds: Kinds,
}

/// A chip differs from NAK's tables in how long a matrix product takes, or else in how early a unit reads.
fn margin_key(first: &Group, second: &Group) -> (bool, u16) {
    (first.is_matrix(), if first.is_matrix() { first.number } else { second.number })
}

pub(super) fn categories(first: &Group, second: &Group) -> impl Iterator<Item = (&'static str, &'static str)> {
    let seconds = second.categories;
    first.categories.iter().flat_map(move |&first| seconds.iter().map(move |&second| (first, second)))
}

impl Judges {
    pub fn load(target: Target, section: Section, groups: &Groups, names: &PortNames) -> Self {
        let mut judges = Self {
            dependence: section.dependence,
            has_dual_issue: !Layout::of(target).control.restricts_yield,
            groups: groups.in_file(section.file).to_vec(),
            sightings: Vec::new(),
            pooled: FxHashMap::default(),
            nak: FxHashMap::default(),
            reported: tables::reported(target, section)
                .map(|(first, second, cycles)| ((first, second), cycles))
                .collect(),
            margins: FxHashMap::default(),
            kinds: Kinds::default(),
        };
        let groups = groups.in_file(section.file);
        let mut known: Vec<_> = groups.iter().filter(|group| !group.categories.is_empty()).collect();
        known.sort_by_key(|group| group.number);
        known.dedup_by_key(|group| group.number);
        let pairs = known.len().pow(2);
        judges.nak.reserve(pairs);
        let mut by_categories = FxHashMap::<_, Figures>::with_capacity_and_hasher(pairs, FxBuildHasher);
        tables::nak(target, section).for_each(|(first, second, figures)| {
            by_categories.entry((first, second)).and_modify(|known| *known = known.merge(figures)).or_insert(figures);
        });
        for (first, second) in known.iter().flat_map(|first| known.iter().map(move |second| (first, second))) {
            let figures = categories(first, second).filter_map(|key| by_categories.get(&key).copied());
            if let Some(figures) = figures.reduce(Figures::merge) {
                judges.nak.insert((first.number, second.number), figures);
                include(&mut judges.kinds, first, second, Extremes { least: figures.least, most: figures.high });
            }
        }
        let sightings = tables::sightings(target, section, names);
        sightings.iter().for_each(|&(first, second, sighting)| judges.add(first, second, sighting));
        Self { sightings, ..judges }
    }

    fn add(&mut self, first: Port, second: Port, sighting: Sighting) {
        let (first, second) = (&self.groups[first.index()], &self.groups[second.index()]);
        let exact = sighting.is_exact.then_some(sighting.cycles);
        if let Some((cycles, figures)) = exact.zip(self.figures(first, second)) {
            let margin = self.margins.entry(margin_key(first, second)).or_default();
            *margin = cycles.saturating_sub(figures.high).max(*margin);
        }
        if let Some(cycles) = exact {
            include(&mut self.kinds, first, second, Extremes { least: cycles, most: cycles });
        }
        let pooled = self.pooled.entry((first.number, second.number));
        let pooled = pooled.or_insert(Pooled { closest: sighting, longest_exact: None });
        if (sighting.cycles, !sighting.is_exact) < (pooled.closest.cycles, !pooled.closest.is_exact) {
            pooled.closest = sighting;
        }
        pooled.longest_exact = pooled.longest_exact.max(exact);
    }

    pub fn figures(&self, first: &Group, second: &Group) -> Option<Figures> {
        self.nak.get(&(first.number, second.number)).copied()
    }

    /// The shortest and the longest distance that ptxas stalled for after a port.
    pub fn measured_from(&self, first: Port) -> Option<(u8, u8)> {
        let exact = self.sightings.iter().filter(|(from, _, sighting)| *from == first && sighting.is_exact);
        let cycles = exact.map(|(.., sighting)| sighting.cycles);
        cycles.clone().min().zip(cycles.max())
    }

    /// The extremes of the pairs of the same kinds, or failing those of all pairs.
    fn extremes(&self, first: &Group, second: &Group) -> Extremes {
        // Nothing is known only of a register file that no instruction writes in this way.
        let unknown = Extremes { least: 1, most: LONGEST_STALL };
        let of_all = || self.kinds.iter().flatten().flatten().copied().reduce(Extremes::merge).unwrap_or(unknown);
        self.kinds[usize::from(first.is_matrix())][second.kind as usize].unwrap_or_else(of_all)
    }

    /// By second port, the latency from one port.
    pub fn verdicts(&self, first: Port, classes: &[Class]) -> Vec<Latency> {
        let mut sightings = vec![None; self.groups.len()];
        for (_, second, sighting) in self.sightings.iter().filter(|(from, ..)| *from == first) {
            sightings[second.index()] = Some(sighting);
        }
        // The ports of a class come together, and most are alike in all that decides.
        let mut last = None;
        let verdict = |second: Port| {
            let (group, sighting) = (&self.groups[second.index()], sightings[second.index()]);
            let key = sighting.is_none().then_some((group.number, group.kind));
            let known = last.filter(|&(known, _)| key.is_some() && known == key).map(|(_, latency)| latency);
            last.insert((key, known.unwrap_or_else(|| self.verdict(first, second, sighting)))).1
        };
        Port::all(classes).map(verdict).collect()
    }

    fn verdict(&self, first: Port, second: Port, sighting: Option<&Sighting>) -> Latency {
        let (first, second) = (&self.groups[first.index()], &self.groups[second.index()]);
        let (pooled, figures) = (self.pooled.get(&(first.number, second.number)), self.figures(first, second));
        let (safe, source) = match sighting {
            Some(sighting) if sighting.is_exact => (sighting.cycles, Source::Ptxas),
            Some(sighting) => self.enough(first, second, pooled, figures).min((sighting.cycles, Source::Ptxas)),
            None => self.enough(first, second, pooled, figures),
        };
        let (least, least_source) = self.known_to_work(first, second, pooled, figures).min((safe, source));
        Latency { least, safe, least_source, source }
    }

    /// A distance that is enough for every pair of two groups.
    fn enough(&self, first: &Group, second: &Group, pooled: Option<&Pooled>, figures: Option<Figures>) -> (u8, Source) {
        let from_tables = match (figures, self.margins.get(&margin_key(first, second))) {
            (Some(figures), Some(&margin)) if margin > 0 => (figures.high + margin, Source::NakWithMargin),
            (Some(figures), _) => (figures.high, Source::Nak),
            (None, _) => (self.extremes(first, second).most, Source::Kind),
        };
        let Some(pooled) = pooled else { return from_tables };
        let enough = match pooled.longest_exact {
            Some(exact) => (exact, Source::Relatives),
            None => from_tables.min((pooled.closest.cycles, Source::Relatives)),
        };
        // Only a sighting of the very pair takes the scheduler below NAK.
        figures.filter(|figures| figures.low > enough.0).map_or(enough, |figures| (figures.low, Source::Nak))
    }

    /// The least distance that anyone is known to leave between two groups.
    fn known_to_work(
        &self,
        first: &Group,
        second: &Group,
        pooled: Option<&Pooled>,
        figures: Option<Figures>,
    ) -> (u8, Source) {
        // A stall before a write may have had another cause, so only those before reads or after products are proof.
        let is_measured = pooled.is_some_and(|pooled| pooled.closest.is_exact)
            && (self.dependence == Dependence::ReadAfterWrite || first.is_matrix());
        let from_tables = match figures {
            // NAK waits for a product's scoreboard too, so its figure alone is not known to work.
            Some(_) if is_measured && first.is_matrix() => None,
            Some(figures) if is_measured => Some((figures.high, Source::Nak)),
            Some(figures) => Some((figures.least, Source::Nak)),
            None if is_measured => None,
            None if self.dependence == Dependence::ReadAfterWrite => {
                Some((self.extremes(first, second).least, Source::Kind))
            }
            // ptxas lets a reader and the next writer dual issue.
            None if self.has_dual_issue && self.dependence == Dependence::WriteAfterRead => Some((0, Source::Kind)),
            None => Some((1, Source::Kind)),
        };
        let reported = categories(first, second).filter_map(|key| Some((*self.reported.get(&key)?, Source::Reported)));
        let seen = pooled.map(|pooled| (pooled.closest.cycles, Source::Relatives));
        reported.chain(from_tables).chain(seen).min().expect("a measured pair was seen")
    }
}
