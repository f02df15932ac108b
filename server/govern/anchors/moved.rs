//! Reports what a note writes of code that has moved, with the repair that follows it.

use std::sync::Arc;

use super::Anchors;
use crate::files::paths;
use crate::govern::catalog::{Entry, Form, PathPattern};
use crate::govern::{Anchor, Code, Finding, Fix, Resolution, Severity};
use crate::graph::{Address, SymbolId};
use crate::notes::{Located, Note, RuleKind, link_between};
use crate::syntax::Language;

impl Anchors {
    /// The symbols that a value of `must_call` or `only_called_by` names, under the name of today.
    pub(in crate::govern) fn symbols_named(
        &self,
        note: &Arc<Note>,
        value: &Located,
    ) -> Vec<SymbolId> {
        let graph = &self.current.graph;
        let found = graph.find(&value.value);
        if !found.is_empty() || is_path(&value.value) {
            return found;
        }
        (self.value_today(note, value)).map_or(found, |it| graph.find(&it))
    }

    /// How to write a value of a rule, if it names nothing and its symbol or file can be followed.
    pub(in crate::govern) fn value_today(
        &self,
        note: &Arc<Note>,
        value: &Located,
    ) -> Option<String> {
        match &self.followed_value(note, value)?.resolution {
            Resolution::Moved(new) => Some(new.clone()),
            _ => None,
        }
    }

    /// The values of a note's rules whose code has moved. Only a rule on calls always names code, so
    /// of the others those with one of `flaws` are looked for.
    pub(in crate::govern) fn moved_values(
        &self,
        note: &Arc<Note>,
        flaws: &[Finding],
    ) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        let rules = note.invariants.iter().flat_map(|it| &it.rules);
        for rule in rules.filter(|_| self.current.notes.governs(note)) {
            for value in &rule.values {
                let is_wanted = is_on_calls(rule.kind)
                    || (is_path(&value.value) && flaws.iter().any(|it| it.span == value.span));
                let anchor = is_wanted.then(|| self.followed_value(note, value));
                findings.extend(anchor.flatten().and_then(|it| moved(&it)));
            }
        }
        findings
    }

    fn followed_value(&self, note: &Arc<Note>, value: &Located) -> Option<Arc<Anchor>> {
        let key = (note.handle(), value.value.clone(), value.span);
        self.by_rule_value.get_or(key, || {
            let pattern = Arc::new(PathPattern::new(&value.value));
            let files = self.current.source.list();
            let may_be_lost = self.current.graph.is_complete()
                && pattern.is_plain()
                && !value.value.starts_with('!')
                && pattern.select(&files).next().is_none();
            let entry = Arc::new(Entry {
                note: note.clone(),
                written: value.clone(),
                key: value.value.as_str().into(),
                form: match is_path(&value.value) {
                    true => Form::Path(pattern),
                    false => Form::Symbol,
                },
                within: Arc::default(),
                emphasis: 0.0,
            });
            let anchor = may_be_lost.then(|| self.as_written(&entry))??;
            (anchor.resolution == Resolution::Missing)
                .then(|| self.follow(&entry, anchor))?
                .map(Arc::new)
        })
    }
}

/// `None` if the code has not moved, or the note itself tells of the move.
pub(super) fn moved(anchor: &Anchor) -> Option<Finding> {
    let (Resolution::Moved(new), entry) = (&anchor.resolution, &anchor.entry) else {
        return None;
    };
    // To rewrite "`old` becomes `new`" would take its meaning away.
    let tells_of_move = names_both(&anchor.note, &entry.key, new);
    if anchor.in_prose && tells_of_move {
        return None;
    }
    let target = &anchor.targets[0];
    let message = match &target.name {
        Some(name) => format!("`{}` is now `{name}` in {}", entry.key, target.path),
        None => format!("{} is now {}", entry.key, target.path),
    };
    let mut finding = entry.finding(Code::MovedAnchor, Severity::Info, message);
    finding.symbol = target.name.clone();
    finding.fixes.extend(entry.rewrite(new, !tells_of_move));
    finding.related.push(target.place("it is here now"));
    let or_fix = finding.repair().map(|_| ", or run `precedent check --fix`");
    Some(finding.with_help(format!("write {new}{}", or_fix.unwrap_or_default())))
}

impl Entry {
    /// Puts `new` wherever the note has this anchor. `None` if the note is not ours to change, or
    /// spells the anchor in a way that cannot be redone.
    pub(super) fn rewrite(&self, new: &str, in_prose_too: bool) -> Option<Fix> {
        let note = &*self.note;
        let rules = note.invariants.iter().flat_map(|it| &it.rules);
        let values = rules
            .filter(|it| is_on_calls(it.kind) || it.kind == RuleKind::SameValue)
            .flat_map(|it| &it.values);
        let mentions = note.mentions.iter().filter(|_| in_prose_too);
        // A path may be excluded, or lead to a value in its file.
        let scopes = note.all_applies_to().chain(values).filter(|it| {
            let rest = it.value.trim_start_matches('!').strip_prefix(&*self.key);
            rest.is_some_and(|it| it.is_empty() || it.starts_with('#'))
        });
        let names = note.all_symbols().chain(mentions.map(|it| &it.target));
        let mut others: Vec<_> = scopes
            .chain(names.filter(|it| it.value == *self.key))
            .filter(|it| it.span != self.written.span)
            .filter_map(|it| {
                let new = it.value.replacen(&*self.key, new, 1);
                Some((it.span, respelt(note, it, &new)?))
            })
            .collect();
        others.sort();
        others.dedup();
        Some(Fix {
            title: format!("Change the anchor to {new}"),
            span: self.written.span,
            text: respelt(note, &self.written, new).filter(|_| !note.read_only)?,
            repeats: others,
        })
    }
}

/// `new`, as it must be written in the place of `old`.
fn respelt(note: &Note, old: &Located, new: &str) -> Option<String> {
    let (written, before) = (
        note.slice(old.span),
        note.text.get(..old.span.range().start)?,
    );
    let is_link = before.trim_end_matches('<').ends_with("](") || before.ends_with("]: ");
    if is_link {
        let link = match written.starts_with('/') {
            true => format!("/{new}"),
            false => link_between(&note.path, new),
        };
        let fragment = written.find(['#', '?']).map_or("", |at| &written[at..]);
        return Some(link + fragment);
    }
    let plain = written.trim_start_matches("./");
    let as_in_pytest = plain.replacen("::", "#", 1).replace("::", ".");
    if [plain, &plain.replacen(':', "#", 1), &as_in_pytest].contains(&old.value.as_str()) {
        let is_bare_yaml = old.span.start < note.body_start && !before.ends_with(['"', '\'', '`']);
        let needs_quotes = is_bare_yaml && new.contains(['[', ']', '{', '}', ',']);
        return Some(match needs_quotes {
            true => serde_json::Value::from(new).to_string(),
            false => new.to_owned(),
        });
    }
    let from_note = paths::normalize(&paths::child(paths::parent(&note.path), written));
    (from_note.as_ref() == Some(&old.value)).then(|| link_between(&note.path, new))
}

/// Whether a note that writes `old` also writes its new name or place.
fn names_both(note: &Note, old: &str, new: &str) -> bool {
    let name = Some(Address::parse(new).last_name())
        .filter(|it| !is_path(new) && *it != Address::parse(old).last_name());
    let mut mentions = note.mentions.iter().map(|it| it.target.value.as_str());
    mentions.any(|it| it == new || Some(Address::parse(it).last_name()) == name)
        || name.is_some_and(|it| note.body().contains(&format!("`{it}`")))
}

fn is_on_calls(kind: RuleKind) -> bool {
    matches!(kind, RuleKind::MustCall | RuleKind::OnlyCalledBy)
}

fn is_path(written: &str) -> bool {
    let address = Address::parse(written);
    address.path.is_none()
        && !address.is_route()
        && (written.contains('/') || Language::of_path(written).is_some())
}
