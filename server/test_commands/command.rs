//! Puts a runner and its tests together, quoted for a POSIX shell.

use std::borrow::Cow;

/// A command, quoted for a POSIX shell, and the folder to run it in.
pub(crate) struct TestRun {
    pub folder: String,
    pub command: String,
}

/// A command without its tests. Tests with equal runners share one command.
#[derive(PartialEq)]
pub(super) struct Runner {
    folder: String,
    command: String,
    selection: Selection,
}

/// The runner of a test, and what names the test to it.
pub(super) type Selected = (Runner, String);

/// How a command takes its tests.
#[derive(PartialEq)]
enum Selection {
    /// Each is an argument, after this option.
    Each(&'static str),
    /// All are one argument: a prefix, a separator and a suffix.
    Joined([&'static str; 3]),
    /// The command already says which.
    Fixed,
}

impl TestRun {
    /// The same as one line that works from the workspace root.
    pub(crate) fn line(&self) -> String {
        match self.folder.as_str() {
            "" => self.command.clone(),
            folder => format!("(cd {} && {})", quoted_path(folder), self.command),
        }
    }
}

impl Runner {
    pub(super) fn each(folder: &str, command: impl Into<String>, option: &'static str) -> Self {
        Self::new(folder, command, Selection::Each(option))
    }

    pub(super) fn joined(
        folder: &str,
        command: impl Into<String>,
        marks: [&'static str; 3],
    ) -> Self {
        Self::new(folder, command, Selection::Joined(marks))
    }

    pub(super) fn fixed(folder: &str, command: String) -> Selected {
        (Self::new(folder, command, Selection::Fixed), String::new())
    }

    fn new(folder: &str, command: impl Into<String>, selection: Selection) -> Self {
        Self {
            folder: folder.to_owned(),
            command: command.into(),
            selection,
        }
    }

    pub(super) fn with(&self, selectors: &[String]) -> TestRun {
        let tests: String = match self.selection {
            Selection::Each(option) => {
                let argument = |it: &String| format!(" {option}{}", quote(it));
                selectors.iter().map(argument).collect()
            }
            Selection::Joined([prefix, separator, suffix]) => {
                let joined = format!("{prefix}{}{suffix}", selectors.join(separator));
                format!(" {}", quote(&joined))
            }
            Selection::Fixed => String::new(),
        };
        TestRun {
            folder: self.folder.clone(),
            command: format!("{}{tests}", self.command),
        }
    }
}

/// `path` from `folder`, which holds it.
pub(super) fn within<'p>(folder: &str, path: &'p str) -> &'p str {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .trim_start_matches('/')
}

/// A path that no program can take for an option.
pub(super) fn argument(path: &str) -> String {
    if path.starts_with('-') {
        format!("./{path}")
    } else {
        path.to_owned()
    }
}

pub(super) fn quote(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}

pub(super) fn quoted_path(path: &str) -> String {
    quote(&argument(path)).into_owned()
}
