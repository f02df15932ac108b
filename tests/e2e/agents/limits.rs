//! A hook does its job at each of its limits; past one, it lets the agent go on and says why.

use serde_json::json;

use super::{SHOP, claude, decision, edit, hook};
use crate::support::{Output, Project};

#[track_caller]
fn assert_limit(run: impl Fn(usize) -> Output, limit: usize, cause: &str) {
    assert_eq!(decision(run(limit)).0, "deny");
    let past = run(limit + 1);
    assert!(past.code == 0 && past.stdout.contains(cause), "{past:#?}");
}

#[test]
fn a_payload_has_up_to_32_mib() {
    let project = Project::committed(SHOP);
    let payload = edit(&project, "src/auth.py", "RS256", "HS256").to_string();
    let padded = |length: usize| {
        project.run_with_input(
            "hook pre-edit",
            &(" ".repeat(length - payload.len()) + &payload),
        )
    };
    assert_limit(padded, 32 << 20, "limit of 32 MiB");
}

#[test]
fn the_guard_follows_a_command_up_to_its_limits() {
    const HARM: &str = "git reset --hard";
    let project = Project::new("");
    let judge = |line: String| {
        hook(
            &project,
            "pre-shell",
            &claude(&project, "Bash", json!({"command": line})),
        )
    };
    let long = |length: usize| judge(format!("{HARM} #{}", "x".repeat(length - HARM.len() - 2)));
    assert_limit(long, 1 << 20, "limit of 1 MiB");
    assert_limit(|depth| judge("eval ".repeat(depth) + HARM), 8, "limit of 8");
    assert_limit(|count| judge("sudo ".repeat(count) + HARM), 32, "wrappers");
    let substituted = |depth| judge("echo $(".repeat(depth) + HARM + &")".repeat(depth));
    assert_limit(substituted, 32, "limit of 32");
}
