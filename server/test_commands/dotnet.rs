//! `dotnet test`.

use super::command::{Runner, Selected, quoted_path};
use super::test::Test;
use crate::files::paths;

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let files = test.snapshot.source().list();
    let projects = (files.iter())
        .filter(|it| it.ends_with(".csproj") && paths::is_under(test.path(), paths::parent(it)));
    let project = projects.max_by_key(|it| paths::parent(it).len())?;
    let command = format!("dotnet test {} --filter", quoted_path(project));
    // The runner puts `+` before a nested class, so the filter starts at the innermost.
    let filter = format!(
        "FullyQualifiedName~{}.{}",
        test.class?.name(),
        test.symbol.name()
    );
    Some((Runner::joined("", command, ["", "|", ""]), filter))
}
