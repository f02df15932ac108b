//! What an agent is told at the start: that there are notes, the weightiest, and where work stood.

use super::card::Card;
use super::checkpoint;
use super::filter::by_weight;
use crate::api::{Page, counted, printable, tokens};
use crate::notes::{Status, shorten};
use crate::workspace::Snapshot;

/// With room to spare below 500, as tokens are only estimated.
const BUDGET: usize = 450;
const CHECKPOINT_BUDGET: usize = 150;
const MAX_NOTES: usize = 12;

/// The brief and the last checkpoint, in under 500 tokens. Empty when there is neither.
pub(crate) fn brief(snapshot: &Snapshot) -> String {
    let notes = snapshot.notes();
    let mut in_force: Vec<_> = notes
        .iter()
        .filter(|note| matches!(notes.status(note), Status::Accepted | Status::Resolved))
        .collect();
    in_force.sort_by_cached_key(|note| by_weight(notes, note));
    let state = checkpoint::last(snapshot).map_or_else(String::new, |state| {
        let mut page = Page::new(CHECKPOINT_BUDGET);
        page.line("Last checkpoint:");
        page.items(
            state
                .lines()
                .filter(|line| !line.trim().is_empty() && !line.starts_with("# "))
                .map(|line| shorten(line, 240)),
        );
        page.finish()
            .replace("raise budget to see more", "checkpoint shows all")
    });
    if in_force.is_empty() {
        return state;
    }
    let mut text = include_str!("brief.md").replace("{notes}", &counted(in_force.len(), "note"));
    for note in in_force.into_iter().take(MAX_NOTES) {
        let blocking = if note.is_blocking() {
            " (blocking)"
        } else {
            ""
        };
        let headline = Card::new(notes, note).headline();
        let line = format!(
            "- {}{blocking}\n",
            printable(&headline.chars().take(120).collect::<String>())
        );
        if tokens(&text) + tokens(&line) + tokens(&state) > BUDGET {
            break;
        }
        text.push_str(&line);
    }
    text + &state
}
