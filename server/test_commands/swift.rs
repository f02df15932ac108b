//! Swift packages.

use super::command::{Runner, Selected};
use super::test::Test;

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let runner = Runner::each(test.nearest(&["Package.swift"])?, "swift test", "--filter ");
    Some((runner, test.qualified_name().replace('.', "/")))
}
