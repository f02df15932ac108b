//! `forbid_pattern`: no governed code matches a pattern or a rule object.

use super::cues::has_word;
use super::patterns::{Match, queries};
use super::spellings::{imported_path, leading_name};
use super::{CheckedFile, Checker, Reads, Rules, Violation, quoted};
use crate::govern::catalog::NoteRule;
use crate::graph::FileId;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Code,
    files: Rules::governed_code,
    violations,
    flaws: Rules::pattern_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let governed = rules.governed_spans(rule, file);
    let matches = (queries(rule).filter(|_| !governed.is_empty()))
        .flat_map(|query| rules.search(query, file).unwrap_or_default().matches);
    matches
        .filter(|found| governed.iter().any(|it| it.contains(found.span)))
        .filter_map(|found| rules.pattern_violation(rule, file, &found))
        .collect()
}

impl Rules {
    fn pattern_violation(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        found: &Match,
    ) -> Option<Violation> {
        let shown = quoted(&found.text);
        // Reformatting an old violation must not make it a new one.
        let matched = found.text.replace('\'', "\"").replace([',', ';'], "");
        let violation = |what: String| self.violation(rule, file, found.span, &what, &matched);
        let Some(other) = &found.other_meaning else {
            return Some(violation(format!("uses {shown}")));
        };
        // Unless something has the name in its own right, the pattern may mean the alias.
        let name = leading_name(&found.text);
        (!self.is_imported_by_name(name)).then(|| {
            violation(format!("may use {shown}, where `{name}` is `{other}`")).undetermined(
                "if the pattern means what is imported here, write its own name in the pattern",
            )
        })
    }

    fn is_imported_by_name(&self, name: &str) -> bool {
        (self.imported_names).get_or(name.to_owned(), || self.has_importer(name))
    }

    fn has_importer(&self, name: &str) -> bool {
        let graph = &self.current.graph;
        let is_unindexed = |&it: &FileId| graph.source_file(it).summary.is_none();
        let skimmed = (graph.files().filter(|_| self.follows_imports))
            .filter(|it| is_unindexed(it) && has_word(CheckedFile::of(self, *it).text(), name));
        graph
            .files_mentioning(name)
            .into_iter()
            .chain(graph.files_that_may_import(name))
            .chain(skimmed)
            .any(|file| {
                let facts = graph.facts(file);
                facts
                    .imports
                    .iter()
                    .any(|it| imported_path(it, facts).contains(&name))
            })
    }
}
