//! Judges whether a command line would destroy something that cannot be brought back.
//!
//! The line is parsed and never run, so words in a string, a comment or a commit message are not
//! commands. This is a seat belt against accidents, not a sandbox: a script file, an alias or a
//! command built from variables is not looked into.

mod arguments;
mod data;
mod disks;
mod files;
mod git;
mod infrastructure;
mod place;
mod script;
mod wrappers;

use anyhow::{Result, bail, ensure};

use super::Call;
use super::reply::Verdict;
use crate::text::is_in;
use arguments::Arguments;
use place::Place;
use script::Command;
use wrappers::Inner;

/// The longest command line that is judged, in bytes.
const MAX_BYTES: usize = 1 << 20;
/// How deep `bash -c`, `eval` and `ssh` are followed.
const MAX_NESTING: usize = 8;
/// How many programs such as `sudo` and `env` may stand before a command.
const MAX_WRAPPERS: usize = 32;

/// What a command would destroy, worded to follow "it".
type Harm = &'static str;

pub(crate) fn check(call: &Call<'_>) -> Result<Verdict> {
    let tool = call.payload.tool_call()?;
    let Some(line) = tool.command()? else {
        return Ok(Verdict::Neutral);
    };
    ensure!(
        line.len() <= MAX_BYTES,
        "the command is longer than the limit of 1 MiB"
    );
    let place = Place::of_agent(call.folder)?.after_cd(tool.folder().unwrap_or("."));
    let advice = include_str!("../texts/guarded.txt").trim_end();
    let deny = |harm| {
        Verdict::Deny(format!(
            "Precedent stopped this command: it {harm}. {advice}"
        ))
    };
    Ok(judge_line(&line, "", &place, 0)?.map_or(Verdict::Neutral, deny))
}

fn judge_line(line: &str, input: &str, start: &Place, depth: usize) -> Result<Option<Harm>> {
    ensure!(
        depth <= MAX_NESTING,
        "the command nests shells deeper than the limit of {MAX_NESTING}"
    );
    // Where each `cd` has led, and the offset at which its shell ends.
    let mut moves: Vec<(Place, usize)> = Vec::new();
    let script = script::read(line)?;
    // Until some other command has run, a folder that is missing stays so.
    let mut is_disk_as_seen = depth == 0;
    for (index, mut command) in script.commands.into_iter().enumerate() {
        if index == 0 {
            command.input.push_str(input);
        }
        while moves.pop_if(|(_, end)| *end <= command.start).is_some() {}
        let place = moves.last().map_or(start, |(place, _)| place);
        if let Some(harm) = judge_command(&command, place, depth)? {
            return Ok(Some(harm));
        }
        let Some((first, rest)) = command.words.split_first() else {
            continue;
        };
        let next = match (&*program(first), Arguments::read(rest, "").operands.first()) {
            ("popd", _) | ("cd", Some(&"-")) => {
                moves.iter().rev().nth(1).map_or(start, |it| &it.0).clone()
            }
            ("cd" | "pushd" | "set-location", folder) => place.after_cd(folder.unwrap_or(&"~")),
            (other, _) => {
                is_disk_as_seen &= is_in("echo ls pwd rm", other);
                continue;
            }
        };
        if !(is_disk_as_seen && command.may_fail_unheeded && next.is_missing()) {
            moves.push((next, command.shell_end));
        }
    }
    ensure!(
        !script.has_unread_document,
        "a here-document in the command was not understood, so it is not guarded"
    );
    Ok(None)
}

fn judge_command(command: &Command, place: &Place, depth: usize) -> Result<Option<Harm>> {
    let (mut words, mut place) = (command.words.as_slice(), place.clone());
    if let Some(harm) = command.targets.iter().find_map(|it| disks::write_to(it)) {
        return Ok(Some(harm));
    }
    for _ in 0..=MAX_WRAPPERS {
        if let Some(harm) = judge_program(words, command, &place) {
            return Ok(Some(harm));
        }
        match wrappers::inner(words, &command.input, &mut place) {
            Some(Inner::Words(inner)) => words = inner,
            Some(Inner::Line(line)) => return judge_line(&line, &command.input, &place, depth + 1),
            Some(Inner::Input) => return judge_line(&command.input, "", &place, depth + 1),
            None => return Ok(None),
        }
    }
    bail!("the command has more wrappers than the limit of {MAX_WRAPPERS}")
}

fn judge_program(words: &[String], command: &Command, place: &Place) -> Option<Harm> {
    let (first, rest) = words.split_first()?;
    let program = &*program(first);
    let harm = git::judge(program, rest, place)
        .or_else(|| files::judge(program, rest, place))
        .or_else(|| disks::judge(program, rest))
        .or_else(|| data::judge(program, rest, command))
        .or_else(|| infrastructure::judge(program, rest))?;
    let asks_for_help = rest.iter().any(|it| it == "--help" || it == "-help");
    (!asks_for_help).then_some(harm)
}

/// The bare name in lower case: macOS and Windows find a program in any case.
fn program(word: &str) -> String {
    let name = word
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(word)
        .to_lowercase();
    // A version may follow, as in `prisma@6` and `python3.12`.
    let name = name.split('@').next().unwrap_or_default();
    match name.trim_end_matches(".exe") {
        python if python.starts_with("python3.") => "python3".to_owned(),
        name => name.to_owned(),
    }
}
