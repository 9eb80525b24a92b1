//! `!Unroll` and `!BeginUnroll`.

use std::rc::Rc;

use crate::assemble::arguments::{find_unquoted, parse_integer};
use crate::assemble::input::MOST_LINES;
use crate::assemble::scopes::ScopeKind;
use crate::assemble::{Arguments, Assembler, NameKind, Result, lexical};
use crate::source::{Origin, Span, Text};

/// After this many lines, a loop is refused at once if even turns like its shortest so far would pass the limit.
const WORTH_A_FORECAST: usize = 50_000;

/// The head of a loop.
struct Turns {
    site: Span,
    count: usize,
    variable: Option<(Rc<str>, Span)>,
    start: i128,
    step: i128,
}

impl Turns {
    fn read(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result<Self> {
        let directive = arguments.directive();
        let words: Vec<_> = lexical::words(arguments.rest()).take(5).collect();
        let (Some(&count), None) = (words.first(), words.get(4)) else {
            let place = words.get(4).unwrap_or(&directive);
            return Err(place.error(format!("`{directive}` takes a count, and perhaps a name, its start and its step")));
        };
        let count = match assembler.evaluate(count)? {
            turns if (0..=MOST_LINES as i128).contains(&turns) => turns as usize,
            turns => return Err(count.error(format!("a loop has 0 to {MOST_LINES} turns, not {turns}"))),
        };
        let variable = match words.get(1) {
            Some(&name) => Some((assembler.new_name(name)?.into(), name.span())),
            None => None,
        };
        let number = |index: usize, default| words.get(index).map_or(Ok(default), |&word| assembler.evaluate(word));
        let (start, step) = (number(2, 0)?, number(3, 1)?);
        if i64::try_from(start + step * count as i128).is_err() {
            return Err(directive.error("the variable of this loop does not fit 64 bits"));
        }
        Ok(Self { site: directive.span(), count, variable, start, step })
    }

    /// The variable is replaced only as a whole word. In `R1I` or `0x1X` it would pass as an annotation.
    fn warn_where_joined(&self, assembler: &mut Assembler, line: Text<'_>) {
        let Some((name, _)) = &self.variable else { return };
        for word in line.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.')) {
            let Some(start) = word.strip_suffix(&**name) else { continue };
            // `0x1A` is a number, and `2D` a word of the texture instructions.
            let is_own_word = parse_integer(word).is_some() || matches!(word, "1D" | "2D" | "3D");
            if parse_integer(start.trim_start_matches(['R', 'P'])).is_some() && !is_own_word {
                let warning = line.part(word).warning(format!("`{name}` is not replaced inside a longer word"));
                assembler.report(warning.with_help(format!("braces work anywhere, as in `R{{10+{name}}}`")));
            }
        }
    }

    /// Calls `body` for each turn, with the file as reached through that turn. `end` is the loop's last line.
    fn run(&self, assembler: &mut Assembler, end: &Span, mut body: impl FnMut(&mut Assembler, Rc<Origin>)) {
        let locals = assembler.expander.locals.len();
        let (allowed, mut shortest) = (assembler.input.lines_left(), usize::MAX);
        for turn in 0..self.count {
            let before = assembler.input.lines_left();
            if assembler.input.stopped {
                break;
            }
            assembler.open_scope(ScopeKind::Turn, self.site.clone());
            let description = match &self.variable {
                Some((name, span)) => {
                    let value = self.start + self.step * turn as i128;
                    let detail = || format!("{} values from {} in steps of {}", self.count, self.start, self.step);
                    assembler.index_definition(NameKind::LoopVariable, name, span, detail);
                    assembler.expander.locals.push((name.clone(), value.into()));
                    format!("in the turn of this loop where `{name}` is {value}")
                }
                None => format!("in turn {} of this loop", turn + 1),
            };
            body(assembler, Origin::through(end.source(), description, &self.site));
            assembler.charge(1, 0);
            let left = assembler.input.lines_left();
            shortest = shortest.min(before.saturating_sub(left));
            let forecast = shortest.saturating_mul(self.count - turn - 1);
            if turn > 0 && allowed.saturating_sub(left) > WORTH_A_FORECAST && forecast > left {
                assembler.charge(forecast, 0);
            }
            assembler.expander.locals.truncate(locals);
            assembler.close_expansion(&self.site, end);
        }
    }
}

pub(super) fn block(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let turns = Turns::read(assembler, arguments);
    let body = assembler.read_body(arguments.directive(), "BeginUnroll", "EndUnroll")?;
    let turns = turns?;
    let lines: Vec<_> = assembler.lines_in(body.range.clone()).filter(|line| !line.text().starts_with('!')).collect();
    lines.iter().for_each(|line| turns.warn_where_joined(assembler, line.text()));
    turns.run(assembler, &body.end, |assembler, origin| assembler.run_frame(origin, body.range.clone()));
    Ok(())
}

pub(super) fn instruction(assembler: &mut Assembler, arguments: &mut Arguments<'_>) -> Result {
    let turns = Turns::read(assembler, arguments);
    let missing = || {
        let error = arguments.directive().error("`!Unroll` must be followed by an instruction");
        error.with_help("`!BeginUnroll` and `!EndUnroll` repeat any lines")
    };
    let line = loop {
        let before = assembler.input.frame.offset;
        let line = assembler.read_line().ok_or_else(missing)?;
        match assembler.builtin_on(line.text()).map(|(name, _)| name) {
            Some("Label") => assembler.parse_line(&line),
            None if line.text().trim_matches(';').is_empty() => {}
            None | Some("RawInstruction") => break line,
            Some(_) => {
                assembler.input.frame.offset = before;
                return Err(missing());
            }
        }
    };
    let text = line.text();
    let start = text.len() - text.trim_start_matches([';', ' ', '\t']).len();
    let end = find_unquoted(&text[start..], |byte| byte == b';').map_or(text.len(), |length| start + length);
    let turns = turns?;
    turns.warn_where_joined(assembler, text.slice(start..end));
    turns.run(assembler, &text.span(), |assembler, origin| {
        let line = line.reached_through(origin);
        assembler.charge(0, end);
        assembler.attempt(|assembler| assembler.parse_text(line.text().slice(start..end).trimmed()));
    });
    assembler.parse_text(text.slice(end..text.len()))
}
