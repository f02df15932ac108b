//! Programs that run another command: `sudo`, `bash -c`, `ssh`, `docker exec` and their like.

use super::arguments::skip_options;
use super::infrastructure::KUBECTL_OPTIONS;
use super::place::Place;
use super::{git, program};
use crate::text::is_in;

/// What a wrapper runs.
pub(super) enum Inner<'a> {
    Words(&'a [String]),
    /// Text that a shell parses again.
    Line(String),
    /// Whatever its standard input says.
    Input,
}

struct Wrapper {
    /// The names of the program.
    programs: &'static str,
    /// For each subcommand in turn, its names.
    subcommands: &'static [&'static str],
    /// The options that take the next word as their value.
    valued: &'static str,
    /// How many operands stand before the command.
    operands: usize,
}

const fn wrapper(
    programs: &'static str,
    subcommands: &'static [&'static str],
    valued: &'static str,
    operands: usize,
) -> Wrapper {
    Wrapper {
        programs,
        subcommands,
        valued,
        operands,
    }
}

const SHELLS: &str = "bash sh zsh dash ksh fish su";
/// Those whose command runs on another machine, or in a container.
const REMOTE: &str = "ssh docker docker-compose podman kubectl oc";
/// Those that join their words, and give them to a shell.
const JOINING: &str = "ssh eval watch git";
const CONTAINER_OPTIONS: &str = "-e --env --env-file -u --user -w --workdir -f --file -p -v \
    --volume --name --network --platform --project-name --profile --context -H";

#[rustfmt::skip] // A table.
const WRAPPERS: &[Wrapper] = &[
    wrapper("sudo doas", &[], "-u --user -g --group -C -D -h -p", 0),
    wrapper("env", &[], "-u --unset -C --chdir", 0),
    wrapper("command builtin eval nohup setsid busybox caffeinate cross-env", &[], "", 0),
    wrapper("exec", &[], "-a", 0),
    wrapper("time", &[], "-f -o", 0),
    wrapper("nice ionice watch", &[], "-n -c", 0),
    wrapper("stdbuf", &[], "-i -o -e", 0),
    wrapper("timeout gtimeout", &[], "-k -s", 1),
    wrapper("flock", &[], "-w", 1),
    wrapper("xargs", &[], "-I -n -P -L -d -a", 0),
    wrapper("ssh", &[], "-i -p -l -o -F -J -L -R", 1),
    wrapper("wsl", &[], "-d -u", 0),
    wrapper("bun", &["x run"], "", 0),
    wrapper("npx bunx dotenv", &[], "-p --package -e", 0),
    wrapper("npm pnpm yarn bundle", &["exec dlx"], "-C --filter", 0),
    wrapper("pnpm yarn bun python python3 php", &[], "-C --filter -c", 0),
    wrapper("uv poetry pipenv pdm doppler op", &["run"], "--with --project -c", 0),
    wrapper("aws-vault direnv", &["exec"], "", 1),
    wrapper("git", &["submodule", "foreach"], git::GLOBAL_OPTIONS, 0),
    wrapper("docker docker-compose podman", &["exec run"], CONTAINER_OPTIONS, 1),
    wrapper("docker podman", &["compose container", "exec run"], CONTAINER_OPTIONS, 1),
    wrapper("kubectl oc", &["exec"], KUBECTL_OPTIONS, 1),
];

/// What `words` run in turn, if anything. `place` becomes where that runs.
pub(super) fn inner<'a>(words: &'a [String], input: &str, place: &mut Place) -> Option<Inner<'a>> {
    let (first, rest) = words.split_first()?;
    let program = &*program(first);
    let after = |flags| {
        let at = rest
            .iter()
            .position(|it| is_in(flags, &it.to_lowercase()))?;
        Some(&rest[at + 1..])
    };
    match program {
        // This only looks a program up.
        "command" if rest.first()?.eq_ignore_ascii_case("-v") => return None,
        "find" => return after("-exec -execdir").map(Inner::Words),
        "cmd" | "powershell" | "pwsh" => {
            return Some(Inner::Line(after("/c //c -c -command")?.join(" ")));
        }
        _ if is_in(SHELLS, program) => return shell(program, rest),
        _ => {}
    }
    let mut wrappers = WRAPPERS.iter().filter(|it| is_in(it.programs, program));
    let inner = wrappers.find_map(|it| it.command(rest))?;
    if is_in(REMOTE, program) {
        *place = Place::elsewhere();
    }
    Some(match inner {
        [] if program == "ssh" => Inner::Input,
        _ if program == "xargs"
            && !input.is_empty()
            && !inner.is_empty()
            && !rest.iter().any(|it| it.starts_with("-I")) =>
        {
            let words = inner
                .iter()
                .map(String::as_str)
                .chain(input.split_whitespace());
            Inner::Line(shlex::try_join(words).ok()?)
        }
        _ if is_in(JOINING, program) => Inner::Line(inner.join(" ")),
        _ => Inner::Words(inner),
    })
}

fn shell<'a>(program: &str, words: &[String]) -> Option<Inner<'a>> {
    let has = |word: &String, letter| {
        word.starts_with('-') && !word.starts_with("--") && word.contains(letter)
    };
    // `-n` only checks the syntax.
    if words.first().is_some_and(|it| it == "-n") {
        return None;
    }
    if let Some(at) = words.iter().position(|it| has(it, 'c')) {
        return Some(Inner::Line(
            skip_options(&words[at + 1..], "").first()?.clone(),
        ));
    }
    let runs_a_file = program != "su"
        && !words.iter().any(|it| has(it, 's'))
        && !skip_options(words, "-o").is_empty();
    (!runs_a_file).then_some(Inner::Input)
}

impl Wrapper {
    /// The command among the program's arguments, if they have its subcommands.
    fn command<'a>(&self, mut words: &'a [String]) -> Option<&'a [String]> {
        for names in self.subcommands {
            let (word, rest) = skip_options(words, self.valued).split_first()?;
            words = is_in(names, word).then_some(rest)?;
        }
        words = skip_options(words, self.valued).get(self.operands..)?;
        words = skip_options(words, self.valued);
        let is_assignment = |word: &&String| {
            word.split_once('=')
                .is_some_and(|(name, _)| !name.contains(' '))
        };
        Some(&words[words.iter().take_while(is_assignment).count()..])
    }
}
