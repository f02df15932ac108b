//! Names each community as its maintainers would: after the folder, file or word that most of its
//! code has in its path, and that little other code has.

use std::collections::{BTreeMap, BTreeSet};

use super::Network;
use crate::graph::FileId;
use crate::text::is_in_any_case;

/// Path segments that only lay a project out.
const LAYOUT: &str = "__init__ apps base com crates index internal java kotlin lib libs main mod \
    org packages pkg scala source sources src";
/// Folders for whatever fits nowhere else. They qualify a name, but are none.
const CATCH_ALLS: &str = "common helper helpers misc util utilities utils";
/// A folder that holds this share of the files is the project's own name.
const PROJECT_SHARE: f32 = 0.85;
/// The share of a term's code that counts as all of it.
const NEARLY_ALL: f32 = 0.8;
/// A folder is a name that someone chose for a group of files.
const FOLDER_BONUS: f32 = 1.3;
const DETAILS: usize = 3;

/// The best spelling of a term first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Folder,
    File,
    /// The first word or two of a file's name.
    Prefix,
}

/// One file's use of a term.
#[derive(Clone, Copy)]
struct Occurrence<'g> {
    file: FileId,
    weight: f32,
    written: &'g str,
    /// The nearest folder above it that says something.
    parent: &'g str,
    origin: Origin,
}

/// By the term in lower case.
type Terms<'g> = BTreeMap<String, Vec<Occurrence<'g>>>;

/// A name such as `db/models: fields, sql` for each group. No two start alike.
pub(super) fn names(network: &Network, groups: &[Vec<FileId>], ranks: &[f32]) -> Vec<String> {
    let graph = network.graph();
    // Tests and incidental code name only a group that has nothing else.
    let naming_files = |files: &Vec<FileId>| -> Vec<FileId> {
        let is_like_first = |it: &FileId| network.is_aside(it.0) == network.is_aside(files[0].0);
        files.iter().copied().take_while(is_like_first).collect()
    };
    let groups: Vec<_> = groups.iter().map(naming_files).collect();
    let paths: Vec<_> = groups.iter().flatten().map(|&it| graph.path(it)).collect();
    let everywhere = match groups.len() {
        1 => BTreeSet::new(),
        _ => folders_of_nearly_all(&paths),
    };
    let terms_of = |files: &Vec<FileId>| {
        let mut terms = Terms::new();
        for &file in files {
            let size = graph.symbols(file).count() as f32 + 1.0;
            let weight = (size * ranks[file.0 as usize].powf(0.75)).sqrt();
            add_terms(&mut terms, file, graph.path(file), weight, &everywhere);
        }
        terms
    };
    let terms: Vec<_> = groups.iter().map(terms_of).collect();
    let mut totals: BTreeMap<&str, f32> = BTreeMap::new();
    for (term, uses) in terms.iter().flatten() {
        *totals.entry(term).or_default() += weight(uses);
    }
    let mut taken = BTreeSet::new();
    let name = |(terms, files): (&Terms, &Vec<FileId>)| {
        name(&best_first(terms, &totals), &mut taken)
            .unwrap_or_else(|| graph.path(files[0]).to_owned())
    };
    terms.iter().zip(&groups).map(name).collect()
}

fn folders_of_nearly_all<'g>(paths: &[&'g str]) -> BTreeSet<&'g str> {
    let mut counts: BTreeMap<&str, f32> = BTreeMap::new();
    for path in paths {
        for folder in path.rsplit('/').skip(1).collect::<BTreeSet<_>>() {
            *counts.entry(folder).or_default() += 1.0;
        }
    }
    counts.retain(|_, count| *count > PROJECT_SHARE * paths.len() as f32);
    counts.into_keys().collect()
}

fn add_terms<'g>(
    terms: &mut Terms<'g>,
    file: FileId,
    path: &'g str,
    weight: f32,
    everywhere: &BTreeSet<&str>,
) {
    let mut add = |written: &'g str, parent, origin| {
        if is_in_any_case(LAYOUT, written) || is_in_any_case(CATCH_ALLS, written) {
            return;
        }
        let uses = terms.entry(written.to_lowercase()).or_default();
        if uses.last().is_none_or(|it| it.file != file) {
            uses.push(Occurrence {
                file,
                weight,
                written,
                parent,
                origin,
            });
        }
    };
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut parent = "";
    for folder in folders.split_terminator('/') {
        if !is_in_any_case(LAYOUT, folder) && !everywhere.contains(folder) {
            add(folder, parent, Origin::Folder);
            parent = folder;
        }
    }
    let stem = name.split('.').find(|it| !it.is_empty()).unwrap_or(name);
    add(stem, parent, Origin::File);
    for end in word_ends(stem).take(2).filter(|&end| end > 3) {
        add(&stem[..end], parent, Origin::Prefix);
    }
}

/// Where each word of `camelCase`, `snake_case` or `kebab-case` ends, but the last.
fn word_ends(name: &str) -> impl Iterator<Item = usize> {
    let pairs = name.chars().zip(name.char_indices().skip(1));
    pairs.filter_map(|(before, (at, here))| {
        let is_gap = before.is_alphanumeric() && !here.is_alphanumeric();
        (is_gap || (before.is_lowercase() && here.is_uppercase())).then_some(at)
    })
}

/// A term is the better the more of this group has it, and the less of any other.
fn best_first<'t, 'g>(
    terms: &'t Terms<'g>,
    totals: &BTreeMap<&str, f32>,
) -> Vec<&'t [Occurrence<'g>]> {
    let score = |term: &str, uses: &[Occurrence]| {
        let is_folder = uses.iter().any(|it| it.origin == Origin::Folder);
        let bonus = if is_folder { FOLDER_BONUS } else { 1.0 };
        bonus * weight(uses) * (weight(uses) / totals[term]).powf(0.8)
    };
    let mut scored: Vec<_> = (terms.iter())
        .map(|(term, uses)| (score(term, uses), term.len(), uses.as_slice()))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    scored.into_iter().map(|it| it.2).collect()
}

fn name(terms: &[&[Occurrence]], taken: &mut BTreeSet<String>) -> Option<String> {
    let (head, title) = terms.iter().find_map(|&uses| {
        let title = with_parent(uses);
        taken.insert(title.clone()).then_some((uses, title))
    })?;
    let (mut details, mut covered) = (Vec::new(), BTreeSet::new());
    for &uses in terms {
        let Some(whole) = uses.iter().find(|it| it.origin != Origin::Prefix) else {
            continue;
        };
        let files: BTreeSet<_> = uses.iter().map(|it| it.file).collect();
        let repeats_head = share(head, |it| files.contains(&it.file)) > NEARLY_ALL;
        if !repeats_head && share(uses, |it| covered.contains(&it.file)) <= 0.5 {
            details.push(whole.written);
            covered.extend(files);
        }
        if details.len() == DETAILS {
            break;
        }
    }
    Some(match details.is_empty() {
        true => title,
        false => format!("{title}: {}", details.join(", ")),
    })
}

/// `db/models`, if nearly all of `models` is in `db`.
fn with_parent(uses: &[Occurrence]) -> String {
    let Occurrence {
        parent, written, ..
    } = *uses.iter().min_by_key(|it| it.origin).unwrap_or(&uses[0]);
    match !parent.is_empty() && share(uses, |it| it.parent == parent) > NEARLY_ALL {
        true => format!("{parent}/{written}"),
        false => written.to_owned(),
    }
}

fn weight(uses: &[Occurrence]) -> f32 {
    uses.iter().map(|it| it.weight).sum()
}

fn share(uses: &[Occurrence], counts: impl Fn(&Occurrence) -> bool) -> f32 {
    let counted = uses.iter().filter(|it| counts(it)).map(|it| it.weight);
    counted.sum::<f32>() / weight(uses)
}
