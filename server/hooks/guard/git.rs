//! Git commands that discard uncommitted work, or overwrite what a remote has.

use super::Harm;
use super::arguments::{Arguments, skip_options};
use super::place::Place;
use crate::text::is_in;

pub(super) const GLOBAL_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const TRUNKS: &str = "main master trunk";
const WHOLE_TREE: &[&str] = &[
    ":",
    ":/",
    ":/.",
    ":/*",
    ":(top)",
    "$(git diff --name-only)",
    "$(git ls-files -m)",
];

pub(super) fn judge(program: &str, words: &[String], place: &Place) -> Option<Harm> {
    if program != "git" {
        return None;
    }
    let (action, rest) = skip_options(words, GLOBAL_OPTIONS).split_first()?;
    let valued = match action.as_str() {
        "checkout" => "-b -B --orphan --conflict",
        "switch" => "-c -C --create --force-create --orphan --conflict",
        "restore" => "-s --source --conflict",
        "clean" => "-e --exclude",
        "push" => "-o --push-option --repo --receive-pack --exec",
        _ => "",
    };
    let arguments = Arguments::read(rest, valued);
    if arguments.has("-h -n --dry-run") {
        return None;
    }
    if action == "push" {
        return overwrites_remote(&arguments).then_some("overwrites history on the remote");
    }
    let is_forced = arguments.has("-f --force");
    let is_everything = || names_everything(&arguments.operands, place);
    let is_chosen = arguments.has("-p --patch -i --interactive --ours --theirs");
    let discards = match action.as_str() {
        "reset" => arguments.has("--hard"),
        "clean" => is_forced && !is_chosen,
        "checkout" => {
            let names_paths = rest.iter().any(|it| it == "--");
            !is_chosen && (is_everything() || is_forced && !names_paths)
        }
        "switch" => is_forced || arguments.has("--discard-changes"),
        "restore" => {
            let in_work_tree = arguments.has("-W --worktree") || !arguments.has("-S --staged");
            in_work_tree && !is_chosen && is_everything()
        }
        "rm" => is_forced && !arguments.has("--cached") && is_everything(),
        "checkout-index" => is_forced && arguments.has("-a --all") && !arguments.has("--prefix"),
        "read-tree" => arguments.has("--reset") && arguments.has("-u"),
        "stash" => arguments.operands.first() == Some(&"clear"),
        _ => false,
    };
    discards.then_some("discards uncommitted work")
}

fn overwrites_remote(arguments: &Arguments<'_>) -> bool {
    let is_deletion = arguments.has("-d --delete");
    let overwrites = |refspec: &&str| {
        let deleted = refspec.strip_prefix(':').or(is_deletion.then_some(refspec));
        refspec.starts_with('+')
            || deleted.is_some_and(|it| is_in(TRUNKS, it.trim_start_matches("refs/heads/")))
    };
    arguments.has("-f --force --force-with-lease --mirror --prune")
        || arguments.operands.iter().any(overwrites)
}

fn names_everything(pathspecs: &[&str], place: &Place) -> bool {
    let excludes = |it: &&str| {
        [":!", ":^", ":(exclude)"]
            .iter()
            .any(|sign| it.starts_with(sign))
    };
    let is_all = |it: &&str| WHOLE_TREE.contains(it) || place.is_here_or_above(it);
    pathspecs.iter().any(is_all) || !pathspecs.is_empty() && pathspecs.iter().all(excludes)
}
