//! What the names of folders and files say about the pages in them.

use super::names::{after_number, leading_serial, split_serial};
use crate::files::paths::{file_name, parent};
use crate::text::is_in_any_case;

/// How the name of a folder of records ends, without what parts its words.
const RECORD_NOUNS: &[&str] = &[
    "adr",
    "adrs",
    "madr",
    "decisions",
    "decisionlog",
    "decisionrecords",
];
/// The words that may come before that.
const RECORD_QUALIFIERS: &[&str] = &[
    "",
    "architecture",
    "architectural",
    "arch",
    "design",
    "technical",
    "tech",
    "engineering",
];

/// Pages below these folders describe some other project, are blanks, or are copies.
const FOREIGN: &str = "node_modules vendor third_party test tests __tests__ integration-tests e2e-tests \
    testdata test-data test_data test-resources test-projects __mocks__ __snapshots__ example examples \
    samples template templates _templates skills worktrees versioned_docs";

/// With one of these words in a folder's name, its numbered or dated pages are something else.
const OTHER_SERIES: &str = "blog blogs post posts news newsletter newsletters articles changelog changelogs \
    changeset changes release releases meeting meetings minutes retro retros retrospectives journal diary \
    devlog logs sessions handoffs tutorial tutorials lessons course courses exercises workshop chapters \
    plan plans task tasks todo todos issues tickets stories backlog sprints iterations milestones \
    reports research reviews audits investigations spikes prd prds prompts i18n translations";

/// With one of these words in a folder's name or a page's prefix, any status marks a record.
const PROPOSAL_SERIES: &str = "adr adrs decision decisions rfc rfcs rfd rfds proposal proposals enhancements \
    kep keps pep peps oep oeps";

/// Pages that list or introduce notes, or instruct an agent, by lower-case stem.
const SIGNPOSTS: &str =
    "readme index _index toc summary backlog contributing changelog license agents claude skill";

/// What a path's folders say of a page in them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// It lies in a folder that holds notes by its name.
    Named,
    /// It is a record if it and the pages beside it have the shape of records.
    ByShape,
    /// It is never a record, unless the config says so.
    Foreign,
}

pub(super) fn standing(path: &str) -> Standing {
    match named_folder(path) {
        Some(_) => Standing::Named,
        None if is_foreign(parent(path)) => Standing::Foreign,
        None => Standing::ByShape,
    }
}

/// The folder on a path that holds notes by its name.
pub(super) fn named_folder(path: &str) -> Option<&str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    let folder = folders.find(|it| {
        holds_records(file_name(it)) || (file_name(it), file_name(parent(it))) == ("notes", "docs")
    })?;
    // A tool may keep its own instructions in a folder called `adr`.
    let is_tool_folder =
        |name: &str| name.starts_with('.') && !matches!(name, ".archgate" | ".github");
    let mut above = parent(folder).split('/');
    (!above.any(|it| is_tool_folder(it) || is_foreign_name(it))).then_some(folder)
}

/// `adr`, `.decisions`, `050_ADRs`, `architecture-decision-records` and the like.
pub(super) fn holds_records(name: &str) -> bool {
    if !has_part(name, "adr") && !has_part(name, "decision") {
        return false;
    }
    let letters: String = words(name.trim_start_matches(|it: char| !it.is_alphabetic())).collect();
    let mut qualifiers = RECORD_NOUNS
        .iter()
        .filter_map(|noun| letters.strip_suffix(noun));
    qualifiers.any(|it| RECORD_QUALIFIERS.contains(&it))
}

pub(super) fn is_foreign(folder: &str) -> bool {
    folder.split('/').any(is_foreign_name)
}

fn is_foreign_name(name: &str) -> bool {
    has_part(name, "fixtures") || name == "fixture" || is_in_any_case(FOREIGN, name)
}

/// Whether a folder is for posts, releases, minutes, lessons, plans or reports. The nearest name
/// that says anything counts, so `plans/rfcs` is not.
pub(super) fn holds_other_series(folder: &str) -> bool {
    let mut words = folder.rsplit('/').flat_map(|name| words(name).rev());
    let telling =
        words.find(|it| is_in_any_case(OTHER_SERIES, it) || is_in_any_case(PROPOSAL_SERIES, it));
    telling.is_some_and(|it| is_in_any_case(OTHER_SERIES, &it))
}

/// Whether a folder's own name, or the prefix of its pages, says that they are proposals.
pub(super) fn holds_proposals(folder: &str, prefix: &str) -> bool {
    let names = [file_name(folder), file_name(parent(folder)), prefix];
    names
        .into_iter()
        .flat_map(words)
        .any(|it| is_in_any_case(PROPOSAL_SERIES, &it))
}

/// `README`, and `000-index` and `decision-records` too.
pub(super) fn is_signpost(stem: &str) -> bool {
    let is_first = leading_serial(stem)
        .and_then(split_serial)
        .is_some_and(|(_, number)| number == 0);
    is_in_any_case(SIGNPOSTS, if is_first { after_number(stem) } else { stem })
        || (stem.ends_with("records") && holds_records(stem) && !stem.contains(char::is_numeric))
}

/// `adr-template` and `0000-use-template` are blanks; `0012-use-a-jinja-template` is a decision.
pub(super) fn is_template(stem: &str) -> bool {
    const FILLERS: &str = "template adr madr rfc decision record note incident minimal bare short full \
        nnnn nnn xxxx xxx yyyymmdd yyyy mm dd title";
    let is_filler = |word: String| is_in_any_case(FILLERS, &word);
    let says_so = has_part(stem, "template");
    match leading_serial(stem).and_then(split_serial) {
        Some((_, 0)) => says_so || after_number(stem).is_empty(),
        Some(_) => says_so && words(after_number(stem)).all(is_filler),
        None => {
            let is_blank =
                |word: String| is_in_any_case("template adr nnnn nnn xxxx xxx yyyymmdd", &word);
            words(stem).any(is_blank) && words(stem).all(is_filler)
        }
    }
}

fn has_part(name: &str, part: &str) -> bool {
    let mut windows = name.as_bytes().windows(part.len());
    windows.any(|it| it.eq_ignore_ascii_case(part.as_bytes()))
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    let words = name.split(|it: char| !it.is_alphanumeric());
    words.filter(|it| !it.is_empty()).map(str::to_lowercase)
}
