//! Makes the places and the notes in a review's report into links.

use pulldown_cmark::{Event, Parser, Tag};

use crate::api::markdown::escape;
use crate::api::review::ReviewAnswer;
use crate::workspace::Snapshot;

/// The report as Markdown. `linker` makes some Markdown a link to a file at a 1-based line.
pub(crate) fn linked_report(
    snapshot: &Snapshot,
    answer: &ReviewAnswer,
    linker: impl Fn(&str, &str, u32) -> String,
) -> String {
    let report = answer.markdown();
    let note_labelled = |strong: &str| {
        let label = strong.strip_prefix("**")?.strip_suffix("**")?;
        let note = answer.notes.iter().find(|it| escape(&it.label) == label)?;
        Some((note.path.clone(), 1))
    };
    let (mut linked, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(&report).into_offset_iter() {
        let (written, before) = (&report[range.clone()], &report[..range.start]);
        let place = match event {
            Event::Code(text) => place_named(snapshot, &text),
            Event::Start(Tag::Strong) => note_labelled(written),
            _ => None,
        };
        // After an exclamation mark, a link would be an image.
        if let Some((path, line)) =
            place.filter(|_| copied <= range.start && !before.ends_with('!'))
        {
            linked.extend([&before[copied..], &linker(written, &path, line)]);
            copied = range.end;
        }
    }
    linked + &report[copied..]
}

/// The file and the line that `path` or `path:line` names, if there is such a file.
fn place_named(snapshot: &Snapshot, text: &str) -> Option<(String, u32)> {
    let with_line = || {
        let (path, line) = text.rsplit_once(':')?;
        Some((path, line.parse().ok()?))
    };
    let (path, line) = with_line().unwrap_or((text, 1));
    let exists = snapshot.source().contains(path) || !snapshot.notes().in_file(path).is_empty();
    exists.then(|| (path.to_owned(), line))
}
