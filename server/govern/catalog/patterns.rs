//! Files, folders and globs, as a note writes them.
//!
//! A pattern is first a plain path, so `app/[id]/page.tsx` names that file. `*` stays within one
//! folder, and a glob with no `/` matches a file's name at any depth, as in `.gitignore`.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::files::{Source, paths};
use crate::notes::Note;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug)]
pub(crate) struct PathPattern {
    /// Without a leading or trailing `/`, or a final `/**`.
    text: String,
    is_folder: bool,
    /// The files that only the looser rules of a note's format match, sorted.
    loose: Vec<Arc<str>>,
    /// Compiled on first use, since few of a workspace's globs concern any one file.
    matcher: OnceLock<Option<GlobMatcher>>,
}

/// Patterns that include files, and patterns that take some out again.
#[derive(Debug, Default)]
pub(crate) struct PathSet {
    included: Vec<Arc<PathPattern>>,
    excluded: Vec<Arc<PathPattern>>,
}

impl PathPattern {
    pub(crate) fn new(written: &str) -> Self {
        let is_anchored = written.starts_with("./") || written.starts_with('/');
        let written = written.trim_start_matches("./").trim_start_matches('/');
        let folder = match written {
            "." | "**" | "**/*" => Some(""),
            _ => ["/**/*", "/**", "/"]
                .into_iter()
                .find_map(|end| written.strip_suffix(end)),
        };
        let is_bare_glob = !is_anchored && !written.contains('/') && written.contains('*');
        Self {
            text: match folder {
                Some(folder) => folder.to_owned(),
                None if is_bare_glob => format!("**/{written}"),
                None => written.to_owned(),
            },
            is_folder: folder.is_some(),
            loose: Vec::new(),
            matcher: OnceLock::new(),
        }
    }

    /// The pattern as the tool that wrote `note` would match it against these files.
    pub(crate) fn loose(note: &Note, written: &str, files: &[Arc<str>]) -> Self {
        let pattern = Self::new(written);
        let exact = pattern.select(files).next().map(|path| &**path);
        let mut loose = note.loose_files(written, exact, files);
        loose.retain(|path| !pattern.matches(path));
        let is_named = |path| {
            paths::file_name(path).to_lowercase() == paths::file_name(written).to_lowercase()
        };
        match &loose[..] {
            [file] if exact.is_none() && is_named(file) => Self::new(file),
            _ => Self { loose, ..pattern },
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_glob(&self) -> bool {
        self.text.contains(WILDCARDS)
    }

    /// Whether it may be the path of one file.
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_folder && !self.is_glob() && self.loose.is_empty()
    }

    /// Whether it is this path, and matches no other.
    pub(crate) fn is_only(&self, path: &str) -> bool {
        self.loose.is_empty() && self.text == path
    }

    pub(crate) fn is_one_file(&self, source: &dyn Source) -> bool {
        self.loose.is_empty() && source.contains(&self.text)
    }

    /// The file or folder that holds every match.
    pub(crate) fn base(&self) -> &str {
        if self.loose.is_empty() {
            self.written_base()
        } else {
            ""
        }
    }

    fn written_base(&self) -> &str {
        match self.text.find(WILDCARDS) {
            Some(wildcard) => paths::parent(&self.text[..wildcard]),
            None => &self.text,
        }
    }

    /// Grows with the depth of the base, then with how much else is spelt out.
    pub(crate) fn narrowness(&self) -> u32 {
        let depth = self.written_base().split_terminator('/').count();
        let spelt = self.text[self.written_base().len()..]
            .chars()
            .filter(|it| !"*/".contains(*it));
        (depth * 1000 + spelt.count().min(999)) as u32
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let is_loose = || self.loose.binary_search_by(|it| (**it).cmp(path)).is_ok();
        if paths::is_within(path, &self.text) || is_loose() {
            return true;
        }
        if !self.is_glob() || !paths::is_under(path, self.written_base()) {
            return false;
        }
        // The commonest glob, such as `*.py`, needs no automaton.
        if let Some(ending) = self.text.strip_prefix("**/*.").filter(|_| !self.is_folder)
            && ending.chars().all(char::is_alphanumeric)
        {
            return path
                .strip_suffix(ending)
                .is_some_and(|it| it.ends_with('.'));
        }
        let compile = || Some(self.glob().ok()?.compile_matcher());
        let Some(matcher) = self.matcher.get_or_init(compile) else {
            return false;
        };
        let may_be_folder = self.is_folder || !paths::file_name(&self.text).contains('*');
        (!self.is_folder && matcher.is_match(path))
            || (may_be_folder && paths::folders_above(path).any(|folder| matcher.is_match(folder)))
    }

    /// Whether the first parts of a glob match a folder, so that the rest may match within it.
    fn leads_through(&self, folder: &str) -> bool {
        if !self.is_glob() || !paths::is_under(folder, self.written_base()) {
            return false;
        }
        let parts = self.text.split('/').take(folder.split('/').count());
        let start = Self::new(&format!("/{}/", Vec::from_iter(parts).join("/")));
        // The cut may have split a list in braces.
        self.text.contains("**")
            || start.error().is_some()
            || start.matches(&paths::child(folder, "*"))
    }

    /// The matches among sorted paths.
    pub(crate) fn select<'a>(&self, files: &'a [Arc<str>]) -> impl Iterator<Item = &'a Arc<str>> {
        let base = self.base();
        let start = files.partition_point(|path| &**path < base);
        let count = files[start..].partition_point(|path| path.starts_with(base));
        files[start..start + count]
            .iter()
            .filter(|path| self.matches(path))
    }

    /// Why it is not a glob, if it looks like one.
    pub(crate) fn error(&self) -> Option<String> {
        let error = self.is_glob().then(|| self.glob().err())??;
        Some(error.kind().to_string())
    }

    fn glob(&self) -> Result<Glob, globset::Error> {
        let mut glob = GlobBuilder::new(&self.text);
        glob.literal_separator(true).backslash_escape(true).build()
    }
}

impl PathSet {
    /// A leading `!` excludes. `pattern` lets equal patterns share one compiled glob.
    pub(crate) fn new<'a>(
        written: impl IntoIterator<Item = &'a str>,
        mut pattern: impl FnMut(&'a str) -> Arc<PathPattern>,
    ) -> Self {
        let mut set = Self::default();
        for text in written {
            match text.strip_prefix('!') {
                Some(excluded) => set.excluded.push(pattern(excluded)),
                None => set.included.push(pattern(text)),
            }
        }
        set
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        self.included.iter().any(|it| it.matches(path)) && !self.excludes(path)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.included.is_empty()
    }

    /// Whether it may have files under a folder that is not listed.
    pub(crate) fn reaches_into(&self, folder: &str) -> bool {
        let inside = paths::child(folder, "*");
        let reaches = |it: &Arc<PathPattern>| {
            it.matches(&inside)
                || paths::is_within(it.written_base(), folder)
                || it.leads_through(folder)
        };
        self.included.iter().any(reaches) && !self.excludes(&inside)
    }

    /// The fixed part of the first pattern that has this file.
    pub(crate) fn base_of(&self, path: &str) -> Option<&str> {
        Some(self.included.iter().find(|it| it.matches(path))?.base())
    }

    pub(crate) fn excludes(&self, path: &str) -> bool {
        self.excluded.iter().any(|it| it.matches(path))
    }

    /// The members among sorted paths; one may come more than once.
    pub(crate) fn select<'a>(&self, files: &'a [Arc<str>]) -> impl Iterator<Item = &'a Arc<str>> {
        let included = self.included.iter().flat_map(move |it| it.select(files));
        included.filter(|path| !self.excludes(path))
    }
}
