//! Templates that give a governed file's companion, such as `tests/{dir}/{stem}.test.ts`.

use super::{Flaw, Rules};
use crate::files::paths;
use crate::govern::catalog::{NoteRule, PathPattern};
use crate::notes::Located;
use crate::text::fill;

const PLACEHOLDERS: [&str; 4] = ["{dir}", "{stem}", "{name}", "{ext}"];

/// The file, folder or glob that `template` gives for the file at `path`.
pub(super) fn companion(rule: &NoteRule, template: &str, path: &str) -> PathPattern {
    let (folder, name) = (paths::parent(path), paths::file_name(path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let below = (rule.paths.base_of(path)).and_then(|base| folder.strip_prefix(base));
    let filled = fill(
        &PLACEHOLDERS.iter().fold(template.to_owned(), |text, it| {
            text.replace(it, &format!("{{{it}}}"))
        }),
        &[
            ("dir", below.unwrap_or_default().trim_start_matches('/')),
            ("stem", stem),
            ("name", name),
            ("ext", extension),
        ],
    );
    let parts: Vec<_> = filled.split('/').filter(|it| !it.is_empty()).collect();
    PathPattern::new(&parts.join("/"))
}

pub(super) fn is_template(written: &str) -> bool {
    PLACEHOLDERS.iter().any(|it| written.contains(it))
}

pub(super) fn template_flaws<'a>(_: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let flaw = |written: &'a Located| {
        let rest =
            (PLACEHOLDERS.iter()).fold(written.value.clone(), |text, it| text.replace(it, "x"));
        let mut braces = rest
            .split('{')
            .skip(1)
            .filter_map(|it| Some(it.split_once('}')?.0));
        let unknown = braces
            .find(|it| !it.contains(','))
            .map(|it| format!("there is no `{{{it}}}`"));
        let cause = unknown.or_else(|| PathPattern::new(&rest).error())?;
        Some(Flaw {
            written,
            message: format!("`{}` is not a template: {cause}", written.value),
            help: "write a path or glob with `{dir}`, `{stem}`, `{name}` or `{ext}`",
        })
    };
    rule.rule.values.iter().filter_map(flaw).collect()
}
