//! The note side of `map` and `path`: the notes around one, and how two of them connect.

use anyhow::Result;
use serde::Serialize;

use super::card::Card;
use crate::api::{Answer, Page};
use crate::notes::{Direction, Kind, NoteSet, Status, Step};
use crate::workspace::Snapshot;

const DEFAULT_DEPTH: u32 = 2;

#[derive(Debug, Serialize)]
pub(crate) struct NoteMap {
    note: Card,
    direction: Direction,
    related: Vec<Link>,
}

#[derive(Debug, Serialize)]
pub(crate) struct NotePath {
    from: String,
    to: String,
    /// `None` when no chain of relations joins them.
    path: Option<Vec<Link>>,
}

#[derive(Debug, Serialize)]
struct Link {
    depth: u32,
    from: String,
    #[serde(rename = "type")]
    relation: String,
    id: String,
    title: String,
    kind: Kind,
    status: Status,
    path: String,
}

/// The notes within `depth` relations of one. `Direction::In` gives its blast radius.
pub(crate) fn map_note(
    snapshot: &Snapshot,
    target: &str,
    depth: Option<u32>,
    direction: Direction,
) -> Result<NoteMap> {
    let notes = snapshot.notes();
    let note = notes.named(target)?;
    let mut steps = notes.walk(note, depth.unwrap_or(DEFAULT_DEPTH), direction);
    if direction == Direction::Both {
        steps.extend(notes.sharing_scope(note).into_iter().map(|to| Step {
            depth: 1,
            from: note,
            to,
        }));
    }
    steps.sort_by_key(|step| (step.depth, !step.to.note.is_recurring()));
    Ok(NoteMap {
        note: Card::new(notes, note),
        direction,
        related: links(notes, steps),
    })
}

pub(crate) fn path_between_notes(snapshot: &Snapshot, from: &str, to: &str) -> Result<NotePath> {
    let notes = snapshot.notes();
    let (from, to) = (notes.named(from)?, notes.named(to)?);
    Ok(NotePath {
        from: from.id.clone(),
        to: to.id.clone(),
        path: notes.path(from, to).map(|steps| links(notes, steps)),
    })
}

fn links(notes: &NoteSet, steps: Vec<Step>) -> Vec<Link> {
    let link = |Step { depth, from, to }: Step| Link {
        depth,
        from: from.id.clone(),
        relation: to.relation,
        id: to.note.id.clone(),
        title: to.note.title.value.clone(),
        kind: to.note.kind,
        status: notes.status(to.note),
        path: to.note.path.clone(),
    };
    steps.into_iter().map(link).collect()
}

impl Link {
    fn line(&self, names_origin: bool) -> String {
        let origin = if names_origin {
            format!("{} ", self.from)
        } else {
            String::new()
        };
        let status = if self.status == Status::Accepted {
            String::new()
        } else {
            format!(" [{}]", self.status)
        };
        format!(
            "{origin}{} {}{status}: {}",
            self.relation, self.id, self.title
        )
    }
}

impl Answer for NoteMap {
    fn render(&self, page: &mut Page) {
        page.line(format!("{} ({})", self.note.headline(), self.note.path));
        if self.related.is_empty() {
            page.line("no related notes");
        }
        for ring in self.related.chunk_by(|a, b| a.depth == b.depth) {
            let depth = ring[0].depth;
            page.list(
                format!("depth {depth}"),
                ring.iter().map(|link| link.line(depth > 1)),
            );
        }
        page.list("governs", self.note.anchors());
    }
}

impl Answer for NotePath {
    fn render(&self, page: &mut Page) {
        match &self.path {
            Some(links) if links.is_empty() => page.line("that is one and the same note"),
            Some(links) => page.items(links.iter().map(|link| link.line(true))),
            None => page.line(format!(
                "no chain of relations joins {} and {}",
                self.from, self.to
            )),
        }
    }
}
