//! PHPUnit and Pest.

use super::command::{Runner, Selected, quoted_path, within};
use super::test::Test;
use crate::files::paths;

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let folder = test.nearest(&["composer.json"])?;
    let manifest = test.read(&paths::child(folder, "composer.json"));
    let program = if manifest.contains("pestphp/pest") {
        "pest"
    } else {
        "phpunit"
    };
    // Without the file, it looks only in the suites of a `phpunit.xml`.
    let command = format!(
        "vendor/bin/{program} {} --filter",
        quoted_path(within(folder, test.path()))
    );
    Some((
        Runner::joined(folder, command, ["", "|", ""]),
        regex::escape(test.symbol.name()),
    ))
}
