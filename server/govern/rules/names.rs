//! `names`: governed files, and definitions of each kind, are named as a regular expression says.

use super::{CheckedFile, Checker, Flaw, Reads, Rules, Violation};
use crate::files::paths;
use crate::govern::catalog::NoteRule;
use crate::notes::Located;
use crate::syntax::{Kind, Modifiers, NameId};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Code,
    files: |rules, rule| match rule
        .rule
        .values
        .iter()
        .any(|it| Convention::of(it).kind == FILE)
    {
        true => rules.governed_paths(rule),
        false => rules.governed_code(rule),
    },
    violations,
    flaws,
};

const FILE: &str = "file";

struct Convention<'a> {
    kind: &'a str,
    expression: &'a str,
    /// Written with a leading `!`: no name may match.
    is_ban: bool,
}

impl<'a> Convention<'a> {
    fn of(written: &'a Located) -> Self {
        let (kind, expression) = written.value.split_once(": ").unwrap_or_default();
        Self {
            kind,
            expression: expression.strip_prefix('!').unwrap_or(expression),
            is_ban: expression.starts_with('!'),
        }
    }
}

pub(super) fn is_about_files_alone(rule: &NoteRule) -> bool {
    (rule.rule.values.iter()).all(|it| Convention::of(it).kind == FILE)
}

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let (governed, mut found) = (rules.governed_spans(rule, file), Vec::new());
    for written in rule.rule.values.iter().filter(|_| !governed.is_empty()) {
        let Convention {
            kind,
            expression,
            is_ban,
        } = Convention::of(written);
        let Ok(regex) = rules.regex(expression) else {
            continue;
        };
        let verb = if is_ban { "matches" } else { "does not match" };
        let fault = |name: &str| {
            (regex.is_match(name) == is_ban)
                .then(|| format!("the {kind} name `{name}` {verb} `{expression}`"))
        };
        if kind == FILE {
            let name = paths::file_name(&file.path);
            found.extend(fault(name).map(|what| rules.file_violation(rule, file, &what, name)));
        } else if let Some(facts) = file.facts() {
            let definitions = facts.definitions.iter().filter(|it| {
                it.kind.label() == kind
                    && it.name != NameId::EMPTY
                    && !(it.kind == Kind::Variable && it.modifiers.has(Modifiers::LOCAL))
                    && governed.iter().any(|span| span.contains(it.span))
            });
            found.extend(definitions.filter_map(|it| {
                let name = facts.text(it.name);
                Some(rules.violation(rule, file, it.name_span, &fault(name)?, name))
            }));
        }
    }
    found
}

fn flaws<'a>(rules: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let kinds = || {
        Kind::ALL
            .iter()
            .filter(|&&it| it != Kind::Key)
            .map(|it| it.label())
            .chain([FILE])
    };
    let flaw = |written: &'a Located| {
        let Convention {
            kind, expression, ..
        } = Convention::of(written);
        match kinds().any(|it| it == kind) {
            true => rules.regex_flaw(written, expression),
            false => Some(Flaw {
                written,
                message: format!(
                    "nothing is of the kind `{kind}`; the kinds are {}",
                    kinds().collect::<Vec<_>>().join(", ")
                ),
                help: "write a kind and an expression, as in `names: {class: 'Service$'}`",
            }),
        }
    };
    rule.rule.values.iter().filter_map(flaw).collect()
}
