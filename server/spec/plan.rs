//! Ties a plan to the notes: those that govern the code it names, and those that its decisions become.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Progress;
use super::feature::Feature;
use super::outline::{Heading, Outline};
use crate::files::{Writer, block, paths};
use crate::govern::Target;
use crate::graph::SymbolId;
use crate::links::Ranker;
use crate::notes::Note;
use crate::syntax::Language;
use crate::transaction::Recorded;
use crate::workspace::Snapshot;

pub(crate) const EMPTY_LIST: &str = "<!-- precedent:begin -->\n<!-- precedent:end -->";
const TOUCHES: &str = "Code that this plan names:";
const RECORDED: &str = "Recorded as";

/// Code that a plan names.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Code {
    /// A file, which may be yet to come, or a folder.
    Path(String),
    Symbol(SymbolId),
}

/// A decision of the plan, as the note that it becomes.
#[derive(Default)]
pub(crate) struct Decision {
    pub title: String,
    pub text: String,
    pub symbols: Vec<String>,
    pub paths: Vec<String>,
}

type WriteNote<'a> = &'a dyn Fn(Decision) -> Result<Recorded>;

/// Refreshes the plan's list of notes. Given `record`, its decisions first become notes.
pub(crate) fn run(
    feature: &Feature<'_>,
    touch: &[String],
    record: Option<WriteNote<'_>>,
) -> Result<Progress> {
    let snapshot = feature.snapshot;
    let mut added = Vec::new();
    for written in touch {
        let path = snapshot
            .locate(written)
            .filter(|path| !path.is_empty() && snapshot.root().join(path).exists());
        let code = path.map(Code::Path).or_else(|| resolve(snapshot, written));
        added.push(code.with_context(|| format!("`{written}` is no file, folder or single symbol; `precedent symbol {written}` lists candidates"))?);
    }
    let mut written = record.map_or(Ok(Vec::new()), |it| record_decisions(feature, it))?;
    // The notes just written govern the plan's code too.
    let reopened = (!written.is_empty())
        .then(|| Snapshot::open(snapshot.root()))
        .transpose()?;
    let feature = &Feature {
        snapshot: reopened.as_ref().unwrap_or(snapshot),
        name: feature.name.clone(),
    };
    let added: Vec<String> = added.iter().map(|code| code.address(snapshot)).collect();

    let mut notes = Vec::new();
    let is_changed = rewrite(feature, |plan| {
        let code = named_code(feature, plan, &added)?;
        notes = governing(feature.snapshot, &code);
        let mut paragraphs = vec![listing(feature.snapshot, &code, &notes)];
        paragraphs.extend(ambiguities(feature, plan, &notes)?);
        block::set(plan, &paragraphs.join("\n\n"), block::Syntax::Markdown)
    })?;
    written.extend(is_changed.then(|| feature.path("plan")));
    let notes = notes
        .iter()
        .map(|note| format!("{}: {}", note.label(), note.title.value))
        .collect();
    Ok(Progress {
        written,
        notes,
        ..feature.progress("when the plan is filled in and agreed, run `precedent spec tasks`")
    })
}

/// One sentence for each note that governs the plan's code, or may, and is not listed.
pub(crate) fn unlisted_notes(feature: &Feature<'_>, plan: &str) -> Result<Vec<String>> {
    let notes = governing(feature.snapshot, &named_code(feature, plan, &[])?);
    let unlisted = notes.iter().filter(|it| !plan.contains(&destination(it)));
    let advice = "governs this plan's code but is not listed; run `precedent spec plan`";
    let unlisted = unlisted.map(|note| format!("{} {advice}", note.label()));
    Ok(unlisted
        .chain(ambiguities(feature, plan, &notes)?)
        .collect())
}

/// One sentence for each name that fits several symbols, one of which has a note beyond `listed`.
/// They have no code spans, which would name code in their turn.
fn ambiguities(feature: &Feature<'_>, plan: &str, listed: &[Arc<Note>]) -> Result<Vec<String>> {
    let snapshot = feature.snapshot;
    let ambiguity = |written: String| {
        let candidates = symbols_named(snapshot, &written).into_iter();
        let mut governed = candidates.filter_map(|id| {
            let notes = governing(snapshot, &[Code::Symbol(id)].into());
            let is_new = |note: &Arc<Note>| listed.iter().all(|it| it.key != note.key);
            Some((Code::Symbol(id), notes.into_iter().find(is_new)?))
        });
        let (code, note) = governed.next()?;
        Some(format!(
            "\"{written}\" names several symbols, and {} governs {}; write the one that is meant in that form",
            note.label(),
            code.address(snapshot)
        ))
    };
    let spans = code_spans(feature, plan)?.into_iter();
    let unresolved = spans.filter(|it| resolve(snapshot, it).is_none());
    Ok(unresolved.filter_map(ambiguity).collect())
}

/// The headings under `Decisions` that are not notes yet.
pub(crate) fn unrecorded<'a>(
    outline: &'a Outline,
    plan: &'a str,
) -> impl Iterator<Item = &'a Heading> {
    let section = outline
        .headings
        .iter()
        .find(|it| it.text.eq_ignore_ascii_case("decisions"));
    outline.headings.iter().filter(move |heading| {
        section.is_some_and(|it| {
            it.body.contains(&heading.start) && heading.level as usize == it.level as usize + 1
        }) && !plan[heading.body.clone()]
            .lines()
            .any(|line| line.starts_with(RECORDED))
    })
}

/// Changes the plan under the lock, starting it if need be, and says whether it changed.
fn rewrite(feature: &Feature<'_>, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let path = feature.path("plan");
    let writer = Writer::lock(feature.snapshot.root())?;
    let before = writer
        .read(&path)?
        .map(String::from_utf8)
        .transpose()
        .ok()
        .with_context(|| format!("{path}: not UTF-8 text"))?;
    let text = before
        .clone()
        .map_or_else(|| feature.blank("plan", &feature.title()?), Ok)?;
    let plan = change(&text).with_context(|| path.clone())?;
    let is_changed = before.as_ref() != Some(&plan);
    if is_changed {
        writer.write(&path, plan)?;
    }
    Ok(is_changed)
}

/// Gives the paths of the new notes. Each is marked in the plan at once, so a failure halfway
/// leaves none to be written twice.
fn record_decisions(feature: &Feature<'_>, write_note: WriteNote<'_>) -> Result<Vec<String>> {
    let snapshot = feature.snapshot;
    let plan = feature.read("plan")?.with_context(|| {
        format!(
            "{} is missing; run `precedent spec plan` first",
            feature.path("plan")
        )
    })?;
    let outline = Outline::of(&plan);
    let mut written = Vec::new();
    for decision in unrecorded(&outline, &plan) {
        let reason = plan[decision.body.clone()].trim();
        ensure!(
            !reason.is_empty() && !reason.contains("[FILL IN"),
            "the decision `{}` gives no reason",
            decision.text
        );
        let own = outline
            .code_in(decision.start..decision.body.end)
            .filter_map(|written| resolve(snapshot, written));
        let own = Some(own.collect::<BTreeSet<_>>()).filter(|code| !code.is_empty());
        let mut note = Decision {
            title: decision.text.clone(),
            text: format!(
                "## Decision\n\n{reason}\n\n## Context\n\nDecided in the plan for {}.",
                feature.name
            ),
            ..Decision::default()
        };
        for code in own.map_or_else(|| named_code(feature, &plan, &[]), Ok)? {
            match &code {
                Code::Symbol(_) => note.symbols.push(code.address(snapshot)),
                Code::Path(path) if snapshot.root().join(path).exists() => {
                    note.paths.push(path.clone())
                }
                // An anchor to a file that is yet to come would be broken.
                Code::Path(_) => {}
            }
        }
        let note = write_note(note)?;
        rewrite(feature, |plan| {
            mark_recorded(
                plan,
                &decision.text,
                &format!("{RECORDED} [{}](<../../{}>).", note.id, note.path),
            )
        })?;
        written.push(note.path);
    }
    Ok(written)
}

fn mark_recorded(plan: &str, title: &str, line: &str) -> Result<String> {
    let outline = Outline::of(plan);
    let decision = unrecorded(&outline, plan).find(|it| it.text == title);
    let body = decision
        .context("changed while its decisions were recorded")?
        .body
        .clone();
    let end = plan[..body.end].trim_end().len();
    let gap = block::with_line_ends_of(plan, "\n\n");
    Ok([&plan[..end], &gap, line, &plan[end..]].concat())
}

fn named_code(feature: &Feature<'_>, plan: &str, added: &[String]) -> Result<BTreeSet<Code>> {
    let spans = code_spans(feature, plan)?;
    let named = spans.iter().chain(added);
    Ok(named
        .filter_map(|it| resolve(feature.snapshot, it))
        .collect())
}

/// The code spans of the spec and the plan. Of the generated list only the first line counts,
/// which remembers `--touch`.
fn code_spans(feature: &Feature<'_>, plan: &str) -> Result<BTreeSet<String>> {
    let spec = feature.read("spec")?.unwrap_or_default();
    let (in_spec, in_plan) = (Outline::of(&spec), Outline::of(plan));
    let quoted = quoted_notes(plan);
    let spans = in_spec
        .code_in(0..spec.len())
        .chain(in_plan.code_in(0..quoted.start))
        .chain(in_plan.code_in(quoted.end..plan.len()));
    Ok(spans.map(str::to_owned).collect())
}

fn quoted_notes(plan: &str) -> Range<usize> {
    let start = plan
        .find(TOUCHES)
        .and_then(|line| Some(line + plan[line..].find('\n')?));
    let range =
        start.and_then(|start| Some(start..start + plan[start..].find("<!-- precedent:end")?));
    range.unwrap_or(0..0)
}

fn resolve(snapshot: &Snapshot, written: &str) -> Option<Code> {
    let graph = snapshot.graph();
    let path = paths::normalize(written)
        .filter(|path| !path.is_empty() && !path.contains(['#', ' ', '*']));
    let is_new_file = |path: &str| path.contains('/') && Language::of_path(path).is_some();
    if let Some(path) = path.filter(|path| snapshot.root().join(path).exists() || is_new_file(path))
    {
        return Some(Code::Path(path));
    }
    let found = symbols_named(snapshot, written);
    let first = graph.symbol(*found.first()?);
    found[1..]
        .iter()
        .all(|&other| graph.symbol(other).is_overload_of(first))
        .then_some(Code::Symbol(first.id))
}

fn symbols_named(snapshot: &Snapshot, written: &str) -> Vec<SymbolId> {
    let name = written.split('(').next().unwrap_or(written);
    snapshot.graph().find(name)
}

impl Code {
    fn address(&self, snapshot: &Snapshot) -> String {
        match self {
            Self::Path(path) => path.clone(),
            Self::Symbol(id) => Target::of_symbol(snapshot.graph().symbol(*id)).address(),
        }
    }
}

/// Blocking notes and recurring incidents first, and otherwise the best.
fn governing(snapshot: &Snapshot, code: &BTreeSet<Code>) -> Vec<Arc<Note>> {
    let (listed, mut files, mut symbols) = (snapshot.source().list(), Vec::new(), Vec::new());
    for code in code {
        match code {
            Code::Symbol(id) => {
                symbols.extend(snapshot.graph().members(*id).into_iter().chain([*id]))
            }
            Code::Path(path) => {
                let inside = listed.iter().filter(|file| paths::is_under(file, path));
                files.extend(inside.cloned().chain([path.as_str().into()]));
            }
        }
    }
    let mut all = Ranker::new(snapshot).on_code(&files, &symbols);
    all.retain(|it| it.is_strong && !it.is_indirect());
    all.sort_by_key(|it| (!it.note.is_blocking(), !it.note.is_recurring()));
    all.into_iter().map(|it| it.note).collect()
}

fn listing(snapshot: &Snapshot, code: &BTreeSet<Code>, notes: &[Arc<Note>]) -> String {
    if code.is_empty() {
        return "No code is named yet. Name it in backticks, then run `precedent spec plan` again."
            .to_owned();
    }
    let addresses: Vec<String> = code
        .iter()
        .map(|code| format!("`{}`", code.address(snapshot)))
        .collect();
    let mut lines = vec![format!("{TOUCHES} {}", addresses.join(", ")), String::new()];
    for note in notes {
        lines.push(format!("- {}: {}", link(note), note.title.value));
        lines.extend(note.invariants.iter().map(|it| {
            format!(
                "  - {}: {}",
                it.severity,
                crate::notes::one_line(&it.text.value)
            )
        }));
    }
    lines.extend(notes.is_empty().then(|| "No note governs it.".to_owned()));
    lines.join("\n")
}

fn link(note: &Note) -> String {
    if note.is_external() {
        destination(note)
    } else {
        format!("[{}]{}", note.label(), destination(note))
    }
}

/// The part of a link that tells which note it is to. One outside the workspace has no path that
/// would hold on another machine.
fn destination(note: &Note) -> String {
    if note.is_external() {
        format!("[{}]", note.id)
    } else {
        format!("(<../../{}>)", note.path)
    }
}
