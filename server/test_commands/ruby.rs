//! RSpec, Minitest and Rails.

use super::command::{Runner, Selected, argument, quoted_path, within};
use super::test::Test;

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let bundle = test.nearest(&["Gemfile", "gems.rb"]);
    let (folder, exec) = bundle.map_or(("", ""), |folder| (folder, "bundle exec "));
    let (path, text) = (within(folder, test.path()), test.read(test.symbol.path));
    let is_minitest = text.contains("minitest/") || text.contains("test_helper");
    if !is_minitest && (path.ends_with("_spec.rb") || path.starts_with("spec/")) {
        let selector = match (text.contains("shared_examples"), path.ends_with("_spec.rb")) {
            (false, true) => format!("{}:{}", argument(path), test.symbol.line()),
            // A shared example runs in the groups that include it, and not by its own line.
            (true, true) => argument(path),
            (_, false) => return None,
        };
        return Some((Runner::each(folder, format!("{exec}rspec"), ""), selector));
    }
    let command = match test.has(folder, "bin/rails") {
        true => format!("bin/rails test {} -n", quoted_path(path)),
        false => format!("{exec}ruby -Ilib -Itest {} -n", quoted_path(path)),
    };
    // A test's method has `_` for white space, and whatever was interpolated.
    let fixed = test.symbol.name().split("#{").next().unwrap_or_default();
    let words: Vec<_> = fixed.split_whitespace().map(regex::escape).collect();
    Some((
        Runner::joined(folder, command, ["/", "|", "/"]),
        words.join(".+"),
    ))
}
