//! Lists the simple commands of a shell script, wherever they stand in it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::arguments::skip_options;
use super::files::WINDOWS_DELETERS;
use super::program;
use crate::text::is_in;

const PARSE_LIMIT: Duration = Duration::from_secs(5);
/// Each level of `"$(...)"` is read again as a word of the level around it.
const MAX_SUBSTITUTIONS: usize = 32;
/// A substitution up to this length stays as written, so that `$(pwd)` can be known.
const SHORT_SUBSTITUTION: usize = 40;

#[derive(Default)]
pub(crate) struct Command {
    /// The program and its arguments, unquoted. A variable stays as written: `$HOME`.
    pub words: Vec<String>,
    /// What the script spells out for its standard input: a here-document, or a piped `echo`.
    /// A piped list of all files is given as a pattern for them.
    pub input: String,
    /// The files that its output is redirected to.
    pub targets: Vec<String>,
    /// The variables that are set for it alone: `RAILS_ENV=test`.
    pub assignments: Vec<String>,
    /// Its offset in the script.
    pub start: usize,
    /// The offset at which the shell or subshell that runs it ends.
    pub shell_end: usize,
    /// What follows it runs even if it fails.
    pub may_fail_unheeded: bool,
}

pub(crate) struct Script {
    /// In source order.
    pub commands: Vec<Command>,
    /// The grammar fails on some here-documents, and then loses the commands after them. Other
    /// errors are mostly PowerShell, whose commands are still found.
    pub has_unread_document: bool,
}

pub(crate) fn read(script: &str) -> Result<Script> {
    let tree = parse(script)?;
    let mut reader = Reader {
        script,
        commands: Vec::new(),
        index: FxHashMap::default(),
    };
    let nodes = descendants(&tree)?;
    for &(node, shell_end) in nodes.iter().filter(|it| it.0.kind() == "command") {
        reader.read_command(node, shell_end);
    }
    for &(node, _) in &nodes {
        if matches!(node.kind(), "command" | "redirected_statement") {
            reader.read_redirects(node);
        }
    }
    for &(node, _) in &nodes {
        reader.read_pipes(node);
    }
    Ok(Script {
        commands: reader.commands,
        has_unread_document: tree.root_node().has_error() && script.contains("<<"),
    })
}

fn parse(script: &str) -> Result<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into())?;
    let started = Instant::now();
    let mut watch = |_: &ParseState| {
        if started.elapsed() > PARSE_LIMIT {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut read = |offset: usize, _| script.as_bytes().get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut watch);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.context("parsing the command took longer than the limit of 5 s")
}

/// Each node, with the offset at which its shell ends.
fn descendants(tree: &Tree) -> Result<Vec<(Node<'_>, usize)>> {
    let (mut found, mut pending) = (Vec::new(), vec![(tree.root_node(), 0, usize::MAX)]);
    while let Some((node, depth, mut shell_end)) = pending.pop() {
        ensure!(
            depth <= MAX_SUBSTITUTIONS,
            "the command nests substitutions deeper than the limit of {MAX_SUBSTITUTIONS}"
        );
        found.push((node, shell_end));
        if is_substitution(node) || node.kind() == "subshell" {
            shell_end = node.end_byte();
        }
        let depth = depth + usize::from(is_substitution(node));
        pending.extend(
            children(node)
                .into_iter()
                .rev()
                .map(|child| (child, depth, shell_end)),
        );
    }
    Ok(found)
}

fn is_substitution(node: Node<'_>) -> bool {
    node.kind().ends_with("_substitution")
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

struct Reader<'a> {
    script: &'a str,
    commands: Vec<Command>,
    /// Positions in `commands`, by node id.
    index: FxHashMap<usize, usize>,
}

impl Reader<'_> {
    fn read_command(&mut self, node: Node<'_>, shell_end: usize) {
        let mut cursor = node.walk();
        let arguments = node.children_by_field_name("argument", &mut cursor);
        let name = node.child_by_field_name("name");
        let name = name.and_then(|name| name.named_child(0));
        let mut words: Vec<_> = name.map(|it| self.unquoted(it)).into_iter().collect();
        if words.iter().any(|it| is_in(WINDOWS_DELETERS, &program(it))) {
            let split = |word| shlex::split(&self.text(word).replace('\\', "/"));
            words.extend(arguments.filter_map(split).flatten());
        } else {
            words.extend(arguments.map(|word| self.unquoted(word)));
        }
        let assignments = children(node).into_iter();
        let assignments = assignments.filter(|it| it.kind() == "variable_assignment");
        let rest = self.script[node.end_byte()..].trim_start_matches(' ');
        let command = Command {
            words,
            may_fail_unheeded: rest.starts_with([';', '\n']) || rest.starts_with("|| true"),
            assignments: assignments.map(|it| self.unquoted(it)).collect(),
            start: node.start_byte(),
            shell_end,
            ..Command::default()
        };
        self.index.insert(node.id(), self.commands.len());
        self.commands.push(command);
    }

    fn read_redirects(&mut self, statement: Node<'_>) {
        let Some(position) = self.last_command(statement) else {
            return;
        };
        for redirect in children(statement) {
            let parts = children(redirect)
                .into_iter()
                .filter(|part| part.kind() != "file_descriptor");
            match redirect.kind() {
                "file_redirect" => {
                    let mut words: Vec<String> = parts.map(|part| self.unquoted(part)).collect();
                    let writes = self.text(redirect).contains('>');
                    let command = &mut self.commands[position];
                    // The grammar takes the arguments that follow a redirection for more targets.
                    command.words.extend(words.drain(words.len().min(1)..));
                    command.targets.extend(words.into_iter().filter(|_| writes));
                }
                "herestring_redirect" => {
                    let text: String = parts.map(|part| self.unquoted(part)).collect();
                    self.commands[position].input += &text;
                }
                "heredoc_redirect" => {
                    let bodies = parts.filter(|part| part.kind() == "heredoc_body");
                    let text: String = bodies.map(|body| self.text(body)).collect();
                    self.commands[position].input += &text;
                }
                _ => {}
            }
        }
    }

    fn read_pipes(&mut self, node: Node<'_>) {
        let stages = match node.kind() {
            "pipeline" => children(node),
            // In `cat <<EOF | psql` the grammar puts the rest of the pipe inside the redirection.
            "redirected_statement" => {
                let inside = children(node)
                    .into_iter()
                    .filter(|it| it.kind() == "heredoc_redirect");
                let pipes = inside
                    .flat_map(children)
                    .filter(|it| it.kind() == "pipeline");
                std::iter::once(node)
                    .chain(pipes.filter_map(|pipe| pipe.named_child(0)))
                    .collect()
            }
            _ => return,
        };
        let stages: Vec<usize> = stages
            .into_iter()
            .filter_map(|stage| self.last_command(stage))
            .collect();
        for pair in stages.windows(2) {
            let source = &mut self.commands[pair[0]];
            let output = match source.words.first().map(String::as_str) {
                Some("echo" | "printf") => skip_options(&source.words[1..], "").join(" "),
                Some("ls") if skip_options(&source.words[1..], "").is_empty() => "*".to_owned(),
                Some("git") if source.words[1..] == ["diff", "--name-only"] => ":/".to_owned(),
                Some("cat" | "tee") => std::mem::take(&mut source.input),
                _ => continue,
            };
            self.commands[pair[1]].input += &output.replace("\\n", "\n");
        }
    }

    /// The command that a redirection or a pipe after this statement applies to.
    fn last_command(&self, mut node: Node<'_>) -> Option<usize> {
        loop {
            node = match node.kind() {
                "redirected_statement" => node.child_by_field_name("body")?,
                "list" | "pipeline" => children(node).pop()?,
                _ => return self.index.get(&node.id()).copied(),
            };
        }
    }

    fn unquoted(&self, word: Node<'_>) -> String {
        // A substitution's value is unknown, and its own commands are listed apart.
        let text = self.text(word);
        if is_substitution(word) {
            let is_short = text.len() <= SHORT_SUBSTITUTION;
            return if is_short { text } else { "$()" }.to_owned();
        }
        let text = if word.kind() == "ansi_c_string" {
            text.trim_start_matches('$')
        } else {
            text
        };
        shlex::split(text).map_or_else(|| text.to_owned(), |parts| parts.join(" "))
    }

    fn text(&self, node: Node<'_>) -> &str {
        self.script.get(node.byte_range()).unwrap_or_default()
    }
}
