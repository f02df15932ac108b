//! Judges whether a command line would destroy something that cannot be brought back.
//!
//! The line is parsed and never run, so words in a string, a comment or a commit message are not
//! commands. This is a seat belt against accidents, not a sandbox: a script file, an alias or a
//! command built from variables is not looked into.

mod rules;
mod script;

use anyhow::{Result, ensure};

use script::Command;

/// The longest command line that is judged, in bytes.
const MAX_BYTES: usize = 1 << 20;
/// How deep `bash -c`, `eval` and `ssh` are followed.
const MAX_NESTING: usize = 8;

const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash", "ksh", "fish", "su"];

/// A program that runs another one, named among its arguments.
struct Wrapper {
    /// The program, then any subcommands.
    words: &'static [&'static str],
    /// The options that take the next word as their value.
    valued: &'static [&'static str],
    /// How many operands stand before the command.
    operands: usize,
}

const fn wrapper(
    words: &'static [&'static str],
    valued: &'static [&'static str],
    operands: usize,
) -> Wrapper {
    Wrapper {
        words,
        valued,
        operands,
    }
}

const CONTAINER_OPTIONS: &[&str] = &[
    "-e",
    "--env",
    "-u",
    "--user",
    "-w",
    "--workdir",
    "-f",
    "--file",
    "-p",
];

const WRAPPERS: &[Wrapper] = &[
    wrapper(
        &["sudo"],
        &["-u", "--user", "-g", "--group", "-C", "-D", "-h", "-p"],
        0,
    ),
    wrapper(&["doas"], &["-u"], 0),
    wrapper(&["env"], &["-u", "--unset", "-C", "--chdir"], 0),
    wrapper(&["command"], &[], 0),
    wrapper(&["exec"], &["-a"], 0),
    wrapper(&["time"], &["-f", "-o"], 0),
    wrapper(&["nohup"], &[], 0),
    wrapper(&["nice"], &["-n"], 0),
    wrapper(&["stdbuf"], &["-i", "-o", "-e"], 0),
    wrapper(&["timeout"], &["-k", "-s"], 1),
    wrapper(&["xargs"], &["-I", "-n", "-P", "-L", "-d", "-a"], 0),
    wrapper(
        &["ssh"],
        &["-i", "-p", "-l", "-o", "-F", "-J", "-L", "-R"],
        1,
    ),
    wrapper(&["docker", "exec"], CONTAINER_OPTIONS, 1),
    wrapper(&["docker", "compose", "exec"], CONTAINER_OPTIONS, 1),
    wrapper(&["docker-compose", "exec"], CONTAINER_OPTIONS, 1),
    wrapper(&["podman", "exec"], CONTAINER_OPTIONS, 1),
    wrapper(
        &["kubectl", "exec"],
        &["-n", "--namespace", "-c", "--container", "--context"],
        1,
    ),
];

/// What the command line would destroy, worded to follow "it".
pub(crate) fn judge(line: &str) -> Result<Option<&'static str>> {
    ensure!(
        line.len() <= MAX_BYTES,
        "the command is longer than the limit of 1 MiB"
    );
    judge_nested(line, "", 0)
}

fn judge_nested(line: &str, input: &str, depth: usize) -> Result<Option<&'static str>> {
    ensure!(
        depth <= MAX_NESTING,
        "the command nests shells deeper than the limit of {MAX_NESTING}"
    );
    for (index, mut command) in script::commands(line)?.into_iter().enumerate() {
        if index == 0 {
            command.input.push_str(input);
        }
        if let Some(harm) = judge_command(&command, depth)? {
            return Ok(Some(harm));
        }
    }
    Ok(None)
}

fn judge_command(command: &Command, depth: usize) -> Result<Option<&'static str>> {
    if let Some(harm) = command
        .targets
        .iter()
        .find_map(|target| rules::write_to(target))
    {
        return Ok(Some(harm));
    }
    let nested = |line: &str| judge_nested(line, &command.input, depth + 1);
    let mut words = command.words.as_slice();
    while let Some(inner) = WRAPPERS.iter().find_map(|wrapper| wrapper.inner(words)) {
        if program(&words[0]) == "ssh" {
            return nested(
                if inner.is_empty() {
                    "sh".to_owned()
                } else {
                    inner.join(" ")
                }
                .as_str(),
            );
        }
        // `command -v` only looks a program up.
        if words[0] == "command" && words.get(1).is_some_and(|it| it.eq_ignore_ascii_case("-v")) {
            return Ok(None);
        }
        words = inner;
    }
    let Some((first, arguments)) = words.split_first() else {
        return Ok(None);
    };
    match program(first) {
        "eval" => nested(&arguments.join(" ")),
        shell if SHELLS.contains(&shell) => match inline_script(arguments) {
            Some(script) => nested(script),
            None => judge_nested(&command.input, "", depth + 1),
        },
        program => Ok(rules::judge(program, arguments, &command.input)),
    }
}

impl Wrapper {
    /// The words of the command that is run, if `words` start this wrapper.
    fn inner<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        let (first, mut rest) = words.split_first()?;
        if program(first) != self.words[0] {
            return None;
        }
        for subcommand in &self.words[1..] {
            rest = skip_options(rest, self.valued)
                .split_first()
                .filter(|(word, _)| word == subcommand)?
                .1;
        }
        rest = skip_options(rest, self.valued).get(self.operands..)?;
        rest = skip_options(rest, self.valued);
        let is_assignment = |word: &&String| {
            word.split_once('=')
                .is_some_and(|(name, _)| !name.contains(' '))
        };
        Some(&rest[rest.iter().take_while(is_assignment).count()..])
    }
}

/// The words from the first one that is neither an option nor an option's value.
fn skip_options<'a>(mut words: &'a [String], valued: &[&str]) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        let length = if valued.contains(&option.as_str()) {
            2
        } else {
            1
        };
        words = words.get(length..).unwrap_or_default();
    }
    words
}

/// The script after `-c`, which may end a cluster such as `-lc`.
fn inline_script(arguments: &[String]) -> Option<&str> {
    let is_flag =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let after = &arguments[arguments.iter().position(is_flag)? + 1..];
    skip_options(after, &[]).first().map(String::as_str)
}

fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}
