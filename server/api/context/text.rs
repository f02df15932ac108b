//! Spends the budget of `context`: notes, then declarations, the best bodies, and uses.

use super::{ContextAnswer, Found, Use};
use crate::api::brief::NoteBrief;
use crate::api::excerpt::Excerpts;
use crate::api::{Answer, Page, counted, one_line, some_of, tokens};
use crate::search::code::Worth;

/// Shares of the budget, in percent. What one part leaves unspent goes to the next.
const NOTES_SHARE: usize = 30;
const DECLARATIONS_SHARE: usize = 40;
const USES_SHARE: usize = 25;
/// The most that one body may take of what is left.
const BODY_SHARE: usize = 40;
/// A body gets at least this many tokens, or it is not worth starting.
const SMALLEST_BODY: usize = 120;
/// The lines shown on each side of a use, and of a matching line in a long body.
const AROUND_USE: u32 = 1;
const AROUND_MATCH: usize = 2;
/// Uses in tests wait for spare tokens, unless there are fewer than this many others.
const FEWEST_USES: usize = 2;
const LONGEST_SIGNATURE: usize = 5;
const TITLE_CHARACTERS: usize = 120;
const FOOTER_TOKENS: usize = 45;

impl Answer for ContextAnswer {
    fn render(&self, page: &mut Page) {
        render_notes(&self.notes, page);
        for note in &self.related_notes {
            page.line(format!(
                "related note: {} ({})",
                one_line(&note.title, TITLE_CHARACTERS),
                note.path
            ));
        }
        if self.symbols.is_empty() {
            page.line(match self.worth {
                Some(_) => {
                    "no code matches the task; try the words or identifiers that the code would use"
                }
                None => "no source code outside tests is indexed",
            });
            return;
        }
        for found in &self.symbols {
            if let Some(anchor) = &found.anchor {
                page.line(format!(
                    "named: {}, {} found",
                    found.site,
                    counted(anchor.total_uses, "use")
                ));
            }
        }
        let mut excerpts = Excerpts::new(page.remaining().saturating_sub(FOOTER_TOKENS));
        match &self.worth {
            Some(worth) => self.pick_for_task(worth, &mut excerpts),
            None => self.pick_signatures(&mut excerpts),
        }
        excerpts.rows().for_each(|row| page.line(row));
        let shown = self
            .symbols
            .iter()
            .filter(|found| excerpts.has(&found.site.path, found.site.line))
            .count();
        let which = if self.worth.is_some() {
            "best matching"
        } else {
            "most central"
        };
        let more = if shown < self.symbols.len() {
            ", or raise budget"
        } else {
            ""
        };
        page.line(format!(
            "[the {shown} {which} of {}; … marks omitted lines: read PATH:LINE{more}]",
            counted(self.total, "symbol")
        ));
    }
}

/// Notes in full while their share lasts, and the rest by name.
fn render_notes(notes: &[NoteBrief], page: &mut Page) {
    let mut left = page.remaining() * NOTES_SHARE / 100;
    let mut unshown = Vec::new();
    for note in notes {
        let whole = note.to_string();
        let title = whole.lines().next().unwrap_or_default();
        match [whole.as_str(), title]
            .into_iter()
            .find(|text| tokens(text) < left)
        {
            Some(text) => {
                left -= tokens(text) + 1;
                page.line(text);
            }
            None => unshown.push(&note.label),
        }
    }
    if !unshown.is_empty() {
        page.line(format!("also governed by {}", some_of(&unshown, 5)));
    }
}

impl ContextAnswer {
    fn pick_signatures<'a>(&'a self, excerpts: &mut Excerpts<'a>) {
        for found in &self.symbols {
            let whole = Some(found.outline.signature.clone())
                .filter(|lines| lines.clone().count() <= LONGEST_SIGNATURE);
            let numbers = found
                .outline
                .headers
                .iter()
                .copied()
                .chain(whole.into_iter().flatten());
            if !excerpts.pick(&found.site.path, &found.lines, numbers, 0) {
                break;
            }
        }
    }

    fn pick_for_task<'a>(&'a self, worth: &Worth, excerpts: &mut Excerpts<'a>) {
        let budget = excerpts.left();
        self.pick_declarations(excerpts, budget - budget * DECLARATIONS_SHARE / 100);
        let reserve = excerpts.left().saturating_sub(budget * USES_SHARE / 100);
        self.pick_uses(
            |turn, it| !it.is_test || turn < FEWEST_USES,
            excerpts,
            reserve,
        );
        for found in &self.symbols {
            let allowance = (excerpts.left() * BODY_SHARE / 100).max(SMALLEST_BODY);
            let Some(reserve) = excerpts.left().checked_sub(allowance) else {
                break;
            };
            pick_body(found, worth, excerpts, reserve);
        }
        self.pick_declarations(excerpts, 0);
        self.pick_uses(|_, _| true, excerpts, 0);
    }

    fn pick_declarations<'a>(&'a self, excerpts: &mut Excerpts<'a>, reserve: usize) {
        for found in &self.symbols {
            if !excerpts.pick(
                &found.site.path,
                &found.lines,
                found.outline.headers.clone(),
                reserve,
            ) {
                break;
            }
        }
    }

    /// The anchors take turns, so that one with many uses does not hide those of the next.
    fn pick_uses<'a>(
        &'a self,
        wanted: fn(usize, &Use) -> bool,
        excerpts: &mut Excerpts<'a>,
        reserve: usize,
    ) {
        let anchors = self
            .symbols
            .iter()
            .filter_map(|found| found.anchor.as_ref());
        let mut turns: Vec<(usize, &Use)> = anchors
            .flat_map(|anchor| anchor.uses.iter().enumerate())
            .collect();
        turns.retain(|&(turn, it)| wanted(turn, it));
        turns.sort_by_key(|&(turn, _)| turn);
        for (_, it) in turns {
            let line = it.site.line;
            let first = line.saturating_sub(AROUND_USE).max(it.header.unwrap_or(1));
            let numbers = it.header.into_iter().chain(first..=line + AROUND_USE);
            if !excerpts.pick(&it.site.path, &it.lines, numbers, reserve) {
                break;
            }
        }
    }
}

/// The whole body if it fits; else the lines that best match the task, with those around them.
fn pick_body<'a>(found: &'a Found, worth: &Worth, excerpts: &mut Excerpts<'a>, reserve: usize) {
    let Found {
        site,
        lines,
        outline,
        ..
    } = found;
    let mut pick = |numbers: &[u32]| {
        excerpts.pick(
            &site.path,
            lines,
            numbers.iter().chain(&outline.headers).copied(),
            reserve,
        )
    };
    if pick(&outline.body) {
        return;
    }
    let worths = worth.of_lines(outline.body.iter().map(|&number| lines.get(number)));
    let mut order: Vec<usize> = (0..outline.body.len()).collect();
    order.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
    for at in order {
        let window =
            at.saturating_sub(AROUND_MATCH)..(at + AROUND_MATCH + 1).min(outline.body.len());
        if !pick(&outline.body[window]) {
            break;
        }
    }
}
