//! The rows of each view. `docs/sql.md` says what the columns mean.

use anyhow::Result;
use rayon::prelude::*;
use rusqlite::{Connection, Params};
use serde::Serialize;

use crate::govern::{AnchorKind, Resolution};
use crate::graph::{FileId, SymbolId};
use crate::workspace::Snapshot;

pub(super) fn fill(connection: &mut Connection, snapshot: &Snapshot, view: &str) -> Result<()> {
    let transaction = connection.transaction()?;
    let width = transaction
        .prepare(&format!("SELECT * FROM {view}"))?
        .column_count();
    let insert = transaction.prepare(&format!(
        "INSERT INTO {view} VALUES ({})",
        vec!["?"; width].join(", ")
    ))?;
    let mut rows = Rows(insert);
    match view {
        "files" => rows.files(snapshot),
        "symbols" => rows.symbols(snapshot),
        "edges" => rows.edges(snapshot),
        "routes" => rows.routes(snapshot),
        "notes" => rows.notes(snapshot),
        "anchors" => rows.anchors(snapshot),
        "invariants" => rows.invariants(snapshot),
        _ => rows.relations(snapshot),
    }?;
    drop(rows);
    Ok(transaction.commit()?)
}

struct Rows<'a>(rusqlite::Statement<'a>);

impl Rows<'_> {
    fn add(&mut self, row: impl Params) -> Result<()> {
        Ok(self.0.execute(row).map(drop)?)
    }

    fn files(&mut self, snapshot: &Snapshot) -> Result<()> {
        let graph = snapshot.graph();
        graph.files().try_for_each(|id| {
            let file = graph.source_file(id);
            let lines = file.summary.as_ref().map(|summary| summary.lines);
            self.add((
                &*file.path,
                file.language.name(),
                lines,
                graph.is_test_file(id),
            ))
        })
    }

    fn symbols(&mut self, snapshot: &Snapshot) -> Result<()> {
        let graph = snapshot.graph();
        graph
            .files()
            .flat_map(|file| graph.symbols(file))
            .try_for_each(|it| {
                let end_line = it.facts.line(it.definition.span.end.saturating_sub(1));
                self.add((
                    row_id(it.id),
                    it.name(),
                    it.qualified_name(),
                    it.kind().label(),
                    it.path,
                    it.line(),
                    end_line,
                    it.is_test(),
                ))
            })
    }

    fn edges(&mut self, snapshot: &Snapshot) -> Result<()> {
        let graph = snapshot.graph();
        let files: Vec<FileId> = graph.files().collect();
        let edges: Vec<_> = files
            .into_par_iter()
            .map(|file| [graph.edges_in(file), graph.sent_in(file)].concat())
            .collect();
        edges.into_iter().flatten().try_for_each(|it| {
            self.add((
                it.from.map(row_id),
                row_id(it.to),
                word(it.kind),
                word(it.confidence),
                graph.path(it.file),
                it.line,
            ))
        })
    }

    fn routes(&mut self, snapshot: &Snapshot) -> Result<()> {
        let graph = snapshot.graph();
        let mut routes = graph.routes().iter();
        routes
            .try_for_each(|it| self.add((it.to_string(), row_id(it.handler), graph.path(it.file))))
    }

    fn notes(&mut self, snapshot: &Snapshot) -> Result<()> {
        let notes = snapshot.notes();
        notes.iter().try_for_each(|it| {
            let fields: serde_json::Value = it
                .fields
                .iter()
                .map(|field| (field.key.value.as_str(), field.value.clone()))
                .collect();
            let (kind, status, tags) = (
                it.kind.as_str(),
                notes.status(it).as_str(),
                serde_json::to_string(&it.tags)?,
            );
            let (title, fields) = (&it.title, fields.to_string());
            self.add((
                &it.id,
                &title.value,
                kind,
                status,
                &it.path,
                title.line,
                &it.date,
                &it.summary,
                it.recurrences,
                tags,
                fields,
                it.body(),
            ))
        })
    }

    fn anchors(&mut self, snapshot: &Snapshot) -> Result<()> {
        let governance = snapshot.governance();
        for note in snapshot.notes().iter() {
            let mut add = |kind: AnchorKind,
                           key: &str,
                           state: &str,
                           place: Option<(&str, Option<SymbolId>)>| {
                let (path, symbol) = place.unzip();
                let symbol = symbol.flatten().map(row_id);
                self.add((
                    &note.id,
                    &note.path,
                    kind.as_str(),
                    key,
                    state,
                    path,
                    symbol,
                ))
            };
            for anchor in governance.anchors.of_note(note) {
                if anchor.governed().is_empty() {
                    let state = match anchor.resolution {
                        Resolution::Ambiguous => "ambiguous",
                        Resolution::Missing | Resolution::Pending => "missing",
                        _ => "untracked",
                    };
                    add(anchor.kind, anchor.key(), state, None)?;
                }
                for target in anchor.governed() {
                    let state = word(governance.drift.review(&anchor, target)).unwrap_or_default();
                    add(
                        anchor.kind,
                        anchor.key(),
                        &state,
                        Some((&target.path, target.symbol)),
                    )?;
                }
            }
            for citation in governance.anchors.citations_of(note) {
                let place = Some((&*citation.place.path, citation.symbol));
                add(AnchorKind::Citation, &note.label(), "untracked", place)?;
            }
        }
        Ok(())
    }

    fn invariants(&mut self, snapshot: &Snapshot) -> Result<()> {
        let mut all = snapshot
            .notes()
            .iter()
            .flat_map(|note| note.invariants.iter().map(move |it| (note, it)));
        all.try_for_each(|(note, it)| {
            self.add((
                &note.id,
                &note.path,
                &it.text.value,
                it.severity.as_str(),
                !it.rules.is_empty(),
            ))
        })
    }

    fn relations(&mut self, snapshot: &Snapshot) -> Result<()> {
        let notes = snapshot.notes();
        let mut all = notes
            .iter()
            .flat_map(|note| note.edges().map(move |it| (note, it)));
        all.try_for_each(|(note, it)| {
            let found = notes.resolve(&it.target.value, &note.path).found();
            let target = found.map_or(&it.target.value, |found| &found.id);
            self.add((
                &note.id,
                &note.path,
                &it.name,
                target,
                found.map(|found| &found.path),
            ))
        })
    }
}

/// Small enough to survive JSON, and the same in every view of one snapshot.
fn row_id(symbol: SymbolId) -> i64 {
    i64::from(symbol.file.0) * 10_000_000 + i64::from(symbol.index)
}

/// The word that `--json` uses for a variant.
fn word(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant)
        .ok()?
        .as_str()
        .map(str::to_owned)
}
