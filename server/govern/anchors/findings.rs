//! Reports the anchors of a note that are broken, ambiguous or moved, each with its repair.

use super::Anchors;
use super::moved::moved;
use crate::files::paths;
use crate::govern::catalog::PathPattern;
use crate::govern::catalog::{Entry, EntryId, Form};
use crate::govern::{AnchorKind, Code, Finding, Place, Resolution, Severity, Target};
use crate::graph::Address;
use crate::notes::{Note, closest};

const MAX_SUGGESTIONS: usize = 3;

impl Anchors {
    /// The findings on those of a note's anchors that are wanted.
    pub(in crate::govern) fn anchor_findings(
        &self,
        note: &Note,
        is_wanted: &dyn Fn(&Entry) -> bool,
    ) -> Vec<Finding> {
        let is_wanted =
            |entry: &Entry| is_wanted(entry) && !(note.may_be_idle() && entry.in_prose());
        let entries = self
            .catalog
            .of_note(note)
            .filter(|&id| !note.is_personal() && is_wanted(&self.catalog.entries[id]));
        let mut findings: Vec<_> = entries.filter_map(|id| self.anchor_finding(id)).collect();
        if note.may_be_idle() {
            // What names no code here is idle, and only the note's source can respell it.
            findings.retain(|it| !matches!(it.code, Code::BrokenAnchor | Code::MovedAnchor));
            findings.iter_mut().for_each(|it| it.fixes.clear());
        }
        for written in note.all_applies_to().filter(|it| it.value.starts_with('!')) {
            if let Some(error) = PathPattern::new(&written.value[1..]).error() {
                let place = Place::in_note(
                    note,
                    written,
                    format!("`{}` is not a glob: {error}", written.value),
                );
                findings
                    .push(Finding::new(Code::InvalidNote, Severity::Error, place).of_note(note));
            }
        }
        findings
    }

    /// Whether an entry is a folder or a glob, whose files are too many to list without need.
    pub(in crate::govern) fn is_wide(&self, entry: &Entry) -> bool {
        let Form::Path(pattern) = &entry.form else {
            return false;
        };
        !pattern.is_one_file(&*self.current.source)
            && (!pattern.is_plain() || pattern.select(&self.current.source.list()).next().is_some())
    }

    fn anchor_finding(&self, id: EntryId) -> Option<Finding> {
        let entry = &self.catalog.entries[id];
        if let Form::Path(pattern) = &entry.form
            && self.is_wide(entry)
        {
            return self.empty_scope(entry, pattern);
        }
        let anchor = self.anchor(id)?;
        let severity = if entry.in_prose() {
            Severity::Info
        } else {
            Severity::Warning
        };
        match &anchor.resolution {
            _ if anchor.is_in_passing => None,
            // A decision to use a package often comes before its first use.
            Resolution::Missing if anchor.kind == AnchorKind::Package => {
                let message = format!("nothing imports or declares `{}`", entry.key);
                let finding = entry.finding(Code::BrokenAnchor, Severity::Info, message);
                Some(finding.with_help("write the package as code imports it"))
                    .filter(|_| self.current.graph.is_complete())
            }
            Resolution::Found | Resolution::Shared | Resolution::Pending => None,
            Resolution::Moved(_) => moved(&anchor),
            Resolution::Ambiguous => Some(ambiguous(entry, &anchor.targets, severity)),
            Resolution::Missing
                if anchor.kind == AnchorKind::Symbol || anchor.kind == AnchorKind::Mention =>
            {
                Some(self.missing_symbol(entry, anchor.kind, severity))
            }
            Resolution::Missing => Some(self.missing_file(entry, severity)),
        }
    }

    /// A glob under a folder that exists may be waiting for its first file.
    fn empty_scope(&self, entry: &Entry, pattern: &PathPattern) -> Option<Finding> {
        let files = self.current.source.list();
        if pattern.select(&files).next().is_some() {
            return None;
        }
        if let Some(error) = pattern.error() {
            return Some(entry.finding(
                Code::InvalidNote,
                Severity::Error,
                format!("`{}` is not a glob: {error}", entry.key),
            ));
        }
        let has_base = PathPattern::new(pattern.base())
            .select(&files)
            .next()
            .is_some();
        let severity = if has_base {
            Severity::Info
        } else {
            Severity::Warning
        };
        let finding = entry.finding(
            Code::BrokenAnchor,
            severity,
            format!("`{}` matches no file", entry.key),
        );
        Some(
            finding
                .with_help("paths start at the root of the repository; correct it, or take it out"),
        )
    }

    fn missing_file(&self, entry: &Entry, severity: Severity) -> Finding {
        let finding = entry.finding(
            Code::BrokenAnchor,
            severity,
            format!("no file {}", entry.key),
        );
        let files = self.current.source.list();
        let siblings = files
            .iter()
            .filter(|it| paths::parent(it) == paths::parent(&entry.key));
        let misspelt = closest(&entry.key, siblings.map(|it| &**it)).map(str::to_owned);
        let same_name = self.files_named(&entry.key);
        let suggestions = misspelt
            .into_iter()
            .chain(same_name.iter().map(|it| it.to_string()));
        suggest(finding, entry, suggestions.collect())
    }

    fn missing_symbol(&self, entry: &Entry, kind: AnchorKind, severity: Severity) -> Finding {
        let (graph, address) = (&self.current.graph, Address::parse(&entry.key));
        let baseline = self.baselines.of_lost(entry, kind);
        let message = match (baseline.code(), address.path) {
            (Some(old), _) => format!("`{}` is gone from {}", address.name, old.location.path),
            (None, Some(path)) if self.current.source.contains(path) => {
                format!("no `{}` in {path}", address.name)
            }
            (None, Some(path)) => format!("no file {path}"),
            (None, None) => format!("no symbol `{}`", address.name),
        };
        let mut likely = baseline
            .code()
            .filter(|old| !entry.in_prose() || graph.file(&old.location.path).is_some())
            .map(|_| self.new_symbols(entry, &baseline))
            .unwrap_or_default();
        if likely.len() > MAX_SUGGESTIONS {
            likely.clear();
        }
        if !entry.in_prose() {
            let neighbours: Vec<_> = address
                .path
                .and_then(|it| graph.file(it))
                .into_iter()
                .flat_map(|it| graph.symbols(it))
                .collect();
            let misspelt = closest(address.last_name(), neighbours.iter().map(|it| it.name()));
            likely.extend(neighbours.iter().filter(|it| Some(it.name()) == misspelt));
            likely.extend(
                graph
                    .named(address.last_name())
                    .into_iter()
                    .map(|it| graph.symbol(it)),
            );
        }
        let suggestions = likely
            .into_iter()
            .take(MAX_SUGGESTIONS)
            .map(|it| self.respell(entry, it))
            .collect();
        let mut finding = entry.finding(Code::BrokenAnchor, severity, message);
        finding.symbol = Some(address.name.to_owned());
        suggest(finding, entry, suggestions)
    }
}

impl Entry {
    pub(super) fn finding(&self, code: Code, severity: Severity, message: String) -> Finding {
        let place = Place::in_note(&self.note, &self.written, message);
        Finding {
            anchor: Some(self.key.to_string()),
            matched: self.key.to_string(),
            ..Finding::new(code, severity, place).of_note(&self.note)
        }
    }
}

fn ambiguous(entry: &Entry, candidates: &[Target], severity: Severity) -> Finding {
    const MAX_LISTED: usize = 8;
    let message = format!("`{}` matches {} symbols", entry.key, candidates.len());
    let mut finding = entry.finding(Code::AmbiguousAnchor, severity, message);
    let listed = &candidates[..candidates.len().min(MAX_LISTED)];
    let addresses: Vec<String> = listed.iter().map(Target::address).collect();
    finding.symbol = Some(Address::parse(&entry.key).name.to_owned());
    finding.fixes = addresses
        .iter()
        .filter_map(|it| entry.rewrite(it, true))
        .collect();
    finding.related = listed.iter().map(|it| it.place(it.label())).collect();
    let more = match candidates.len() - listed.len() {
        0 => String::new(),
        count => format!(", or one of {count} more"),
    };
    finding.with_help(format!("write {}{more}", addresses.join(" or ")))
}

fn suggest(mut finding: Finding, entry: &Entry, mut suggestions: Vec<String>) -> Finding {
    suggestions.dedup();
    suggestions.truncate(MAX_SUGGESTIONS);
    finding.fixes = suggestions
        .iter()
        .filter_map(|it| entry.rewrite(it, true))
        .collect();
    finding.with_help(match (suggestions.is_empty(), entry.in_prose()) {
        (false, _) => format!("if it is now {}, write that", suggestions.join(" or ")),
        (true, true) => "bring the note up to date, or confirm it as it stands".to_owned(),
        (true, false) => "correct the anchor, take it out, or retire the note".to_owned(),
    })
}
