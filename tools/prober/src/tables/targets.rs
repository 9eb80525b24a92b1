//! The `sm=` attribute.

use asfermi::Target;

/// Every target from `sm_75` on.
pub fn modern() -> Vec<Target> {
    Target::ALL.iter().copied().filter(|target| target.word_size() == 16).collect()
}

fn short_name(target: Target) -> &'static str {
    target.name().trim_start_matches("sm_")
}

/// The targets that a statement is for.
pub fn of_line(line: &str) -> Vec<Target> {
    let all = modern();
    let Some(ranges) = line.split_ascii_whitespace().find_map(|token| token.strip_prefix("sm=")) else { return all };
    let position = |name: &str| all.iter().position(|&target| short_name(target) == name);
    let range = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        all.get(position(first)?..=position(last)?)
    };
    ranges.split(',').filter_map(range).flatten().copied().collect()
}

/// The attribute's value for some targets, in order. It is empty for all.
pub fn describe(targets: &[Target]) -> String {
    let range = |run: &[Target]| match run {
        [first, .., last] => format!("{}-{}", short_name(*first), short_name(*last)),
        _ => short_name(run[0]).into(),
    };
    let runs = targets.chunk_by(|&low, &high| low as usize + 1 == high as usize);
    runs.filter(|_| targets != modern()).map(range).collect::<Vec<_>>().join(",")
}
