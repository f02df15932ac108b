//! Reads one call of an agent's tool: the command that it runs, or the edits that it makes.
//!
//! Clients rename their tools and keys, and some send every tool to every hook. So an edit is also
//! known by its shape, and one that cannot be read is an error, never "no edit".

use anyhow::{Context, Result};
use serde_json::Value;

use super::edit::{FileEdit, Operation, Replacement};
use super::patch;

/// Tools that write files. Names are compared by [`plain`].
const EDIT_TOOLS: &[&str] = &[
    "afterfileedit",
    "applypatch",
    "create",
    "createfile",
    "edit",
    "multiedit",
    "multireplacestringinfile",
    "patch",
    "postwritecode",
    "prewritecode",
    "replace",
    "replacestringinfile",
    "strreplace",
    "strreplacebasededittool",
    "strreplaceeditor",
    "write",
    "writefile",
];
const DELETE_TOOLS: &[&str] = &["delete", "deletefile"];
/// Tools whose result only the client knows.
const OPAQUE_TOOLS: &[&str] = &["editnotebookfile", "inserteditintofile", "notebookedit"];
const SHELL_TOOLS: &[&str] = &[
    "bash",
    "beforeshellexecution",
    "exec",
    "powershell",
    "preruncommand",
    "runinterminal",
    "runshellcommand",
    "shell",
];
/// A tool that names a file, and has one of these in its name, is taken to edit that file.
const EDIT_VERBS: &[&str] = &["edit", "insert", "patch", "replace", "write"];

const PATH: &[&str] = &["filepath", "path", "notebookpath", "targetfile"];
const OLD_TEXT: &[&str] = &["oldstring", "oldstr", "oldtext"];
const NEW_TEXT: &[&str] = &["newstring", "newstr", "newtext", "inserttext"];
const WHOLE_TEXT: &[&str] = &["content", "contents", "filetext"];
const PATCH: &[&str] = &["command", "input", "patchtext", "patch"];
const STEPS: &[&str] = &["edits", "replacements"];

pub(crate) struct ToolCall<'a> {
    name: &'a str,
    input: Value,
}

impl<'a> ToolCall<'a> {
    /// Copilot may send the input as JSON inside a string.
    pub(crate) fn new(name: &'a str, input: &Value) -> Self {
        let inner = input.as_str().and_then(|it| serde_json::from_str(it).ok());
        let input = inner
            .filter(Value::is_object)
            .unwrap_or_else(|| input.clone());
        Self { name, input }
    }

    /// The command line, if the tool runs one.
    pub(crate) fn command(&self) -> Result<Option<String>> {
        if !self.is(SHELL_TOOLS) {
            return Ok(None);
        }
        let line = match field(&self.input, &["command", "commandline", "cmd"]) {
            Some(Value::Array(words)) => {
                shlex::try_join(words.iter().filter_map(Value::as_str)).ok()
            }
            line => line.unwrap_or(&self.input).as_str().map(str::to_owned),
        };
        line.map(Some).with_context(|| self.not_understood())
    }

    /// The folder that the command starts in, if the tool is given one.
    pub(crate) fn folder(&self) -> Option<&str> {
        text(
            &self.input,
            &["cwd", "workdir", "dirpath", "workingdirectory"],
        )
    }

    /// What the tool does to files, in order; nothing if it does not edit.
    pub(crate) fn edits(&self) -> Result<Vec<FileEdit>> {
        if self.is(SHELL_TOOLS) {
            let command = self.command().ok().flatten();
            return patch::parse_command(&command.unwrap_or_default());
        }
        if !self.is_edit() {
            return Ok(Vec::new());
        }
        self.read_edits().with_context(|| self.not_understood())
    }

    fn is_edit(&self) -> bool {
        let (input, sounds_so) = (&self.input, self.is_named_with(EDIT_VERBS));
        let looks_so = [NEW_TEXT, STEPS, &["filetext"]]
            .iter()
            .any(|keys| field(input, keys).is_some());
        // One tool both shows and edits files.
        let only_views = text(input, &["command"]) == Some("view");
        let is_listed = [EDIT_TOOLS, DELETE_TOOLS, OPAQUE_TOOLS]
            .iter()
            .any(|it| self.is(it));
        !only_views && (is_listed || field(input, PATH).is_some() && (sounds_so || looks_so))
    }

    fn read_edits(&self) -> Result<Vec<FileEdit>> {
        let input = &self.input;
        let patch = input.as_str().or_else(|| text(input, PATCH));
        if let Some(patch) = patch.filter(|it| it.contains('\n') || path(input).is_err()) {
            return patch::parse(patch);
        }
        if self.is(DELETE_TOOLS) {
            return Ok(vec![FileEdit::new(path(input)?, Operation::Delete)]);
        }
        let steps = match field(input, STEPS) {
            Some(Value::Array(steps)) if !steps.is_empty() => steps,
            _ => std::slice::from_ref(input),
        };
        let edit = |step| {
            let path = path(step).or_else(|_| path(input))?;
            Ok(FileEdit::new(path, self.operation(step)))
        };
        steps.iter().map(edit).collect()
    }

    fn operation(&self, step: &Value) -> Operation {
        let (old, new) = (text(step, OLD_TEXT), text(step, NEW_TEXT));
        let after_line = field(step, &["insertline"]).and_then(Value::as_u64);
        let everywhere = field(step, &["replaceall", "allowmultiple"])
            .is_some_and(|flag| flag == true || flag == "true")
            || step["expected_replacements"].as_u64() > Some(1);
        // Copilot leaves the new text out to remove the old.
        let new = new.or(step.get("old_str").and(Some("")));
        match (old, new, after_line, text(step, WHOLE_TEXT)) {
            _ if self.is(OPAQUE_TOOLS) => Operation::Opaque,
            (Some(old), Some(new), ..) => Operation::Replace(Replacement {
                old: old.to_owned(),
                new: new.to_owned(),
                everywhere,
            }),
            (None, Some(text), Some(line), _) => Operation::Insert {
                after_line: line as usize,
                text: text.to_owned(),
            },
            (None, None, None, Some(text)) if self.writes_whole_files() => {
                Operation::Write(text.to_owned())
            }
            _ => Operation::NotUnderstood(self.not_understood()),
        }
    }

    /// The `content` of an unknown tool may as well be a few lines to put in.
    fn writes_whole_files(&self) -> bool {
        self.is(EDIT_TOOLS) || self.is_named_with(&["create", "write"])
    }

    /// Whether one of `verbs` is a word of the name, as in `edit_file` or `fastEdit`.
    fn is_named_with(&self, verbs: &[&str]) -> bool {
        let gap = |it: char| it.is_uppercase().then_some('_');
        let letters = self
            .name
            .chars()
            .flat_map(|it| gap(it).into_iter().chain([it]));
        let name = letters.collect::<String>().to_lowercase();
        name.split(|it: char| !it.is_alphabetic())
            .any(|word| verbs.contains(&word))
    }

    fn is(&self, tools: &[&str]) -> bool {
        tools.contains(&plain(self.name).as_str())
    }

    fn not_understood(&self) -> String {
        let keys = self.input.as_object().into_iter().flat_map(|it| it.keys());
        let keys: Vec<_> = keys.take(8).map(|key| format!("{key:.40}")).collect();
        format!(
            "the call of `{:.80}` with [{}] is not understood",
            self.name,
            keys.join(", ")
        )
    }
}

fn path(input: &Value) -> Result<&str> {
    let path = text(input, PATH).filter(|it| !it.is_empty());
    path.context("it names no file")
}

/// The value of the first of `keys` that is given, however the client spells it.
fn field<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let entries = object.as_object()?;
    keys.iter().find_map(|wanted| {
        let mut given = entries.iter().filter(|(_, value)| !value.is_null());
        Some(given.find(|(key, _)| plain(key) == *wanted)?.1)
    })
}

fn text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    field(object, keys)?.as_str()
}

/// `file_path`, `filePath` and `FilePath` are all `filepath`.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}
