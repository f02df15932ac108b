//! Templates that give a governed file's companion, such as `tests/{dir}/{stem}.test.ts`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::expressions::split_expression;
use super::{Flaw, Rules};
use crate::files::paths;
use crate::govern::catalog::{NoteRule, PathPattern};
use crate::notes::{Located, RuleKind};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(dir|stem|name|ext)\}").expect("valid"));

/// The file, folder or glob that a template gives.
pub(super) struct Companion {
    pub pattern: PathPattern,
    pub name: String,
}

pub(super) fn companion(rule: &NoteRule, template: &str, path: &str) -> Companion {
    let pattern = |quote| {
        let filled = filled(rule, template, path, quote);
        let parts: Vec<_> = filled.split('/').filter(|it| !it.is_empty()).collect();
        PathPattern::new(&parts.join("/"))
    };
    let plain = pattern(str::to_owned);
    let is_glob = PathPattern::new(&PLACEHOLDER.replace_all(template, "x")).is_glob();
    Companion {
        name: plain.text().to_owned(),
        // In a glob, a folder such as `[id]` must still stand for itself.
        pattern: if is_glob {
            pattern(globset::escape)
        } else {
            plain
        },
    }
}

/// `quote` makes a part of `path` stand for itself in the template's language.
pub(super) fn filled(
    rule: &NoteRule,
    template: &str,
    path: &str,
    quote: fn(&str) -> String,
) -> String {
    let (folder, name) = (paths::parent(path), paths::file_name(path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let below = (rule.paths.base_of(path)).and_then(|base| folder.strip_prefix(base));
    let value = |found: &Captures| {
        quote(match &found[0] {
            "{dir}" => below.unwrap_or_default().trim_start_matches('/'),
            "{stem}" => stem,
            "{name}" => name,
            _ => extension,
        })
    };
    PLACEHOLDER.replace_all(template, value).into_owned()
}

pub(super) fn is_template(written: &str) -> bool {
    PLACEHOLDER.is_match(written)
}

pub(super) fn template_flaws<'a>(rules: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let flaw = |written: &'a Located| {
        let sample = PLACEHOLDER.replace_all(&written.value, "x");
        let with_text =
            split_expression(&sample).filter(|_| rule.rule.kind == RuleKind::RequireFile);
        if let Some(flaw) = with_text.and_then(|it| rules.regex_flaw(written, it.1)) {
            return Some(flaw);
        }
        let rest = with_text.map_or(&*sample, |it| it.0);
        let mut braces = rest
            .split('{')
            .skip(1)
            .filter_map(|it| Some(it.split_once('}')?.0));
        let unknown = braces
            .find(|it| !it.contains(','))
            .map(|it| format!("there is no `{{{it}}}`"));
        let cause = unknown.or_else(|| PathPattern::new(rest).error())?;
        Some(Flaw {
            written,
            message: format!("`{}` is not a template: {cause}", written.value),
            help: "write a path or glob with `{dir}`, `{stem}`, `{name}` or `{ext}`",
        })
    };
    rule.rule.values.iter().filter_map(flaw).collect()
}
