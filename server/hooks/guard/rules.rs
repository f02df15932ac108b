//! Which programs, with which arguments, destroy what.

use std::sync::LazyLock;

use regex::Regex;

use super::skip_options;

const FORMATS_A_DISK: &str = "erases a disk";
const DROPS_DATA: &str = "drops or empties tables or a database";
const DISCARDS_WORK: &str = "discards uncommitted work";

const SQL_CLIENTS: &[&str] = &[
    "psql",
    "pgcli",
    "mysql",
    "mariadb",
    "sqlite3",
    "sqlite",
    "duckdb",
    "sqlcmd",
    "sqlplus",
    "clickhouse",
    "clickhouse-client",
    "cockroach",
    "cqlsh",
    "snowsql",
    "bq",
];
const DISK_PREFIXES: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "mapper/",
];
/// Without a final `/` or `/*`, so the root is the empty string.
const PRECIOUS_FOLDERS: &[&str] = &[
    "", "~", "$HOME", "${HOME}", ".git", "./.git", "/bin", "/boot", "/etc", "/home", "/lib",
    "/opt", "/root", "/usr", "/var", "/Users", "/System",
];

/// What this program would destroy, worded to follow "it".
pub(crate) fn judge(program: &str, arguments: &[String], input: &str) -> Option<&'static str> {
    let arguments = Arguments(arguments);
    if arguments.has("--help") {
        return None;
    }
    match program {
        "git" => git(arguments),
        "rm" => removes_everything(arguments)
            .then_some("deletes a home folder, the system or a repository's history"),
        "dd" => arguments
            .iter()
            .find_map(|word| write_to(word.strip_prefix("of=")?)),
        "shred" | "blkdiscard" | "tee" => arguments.iter().find_map(write_to),
        "wipefs" => (arguments.flag('a', "--all") && !arguments.flag('n', "--no-act"))
            .then_some(FORMATS_A_DISK),
        "diskpart" | "Format-Volume" | "Clear-Disk" => Some(FORMATS_A_DISK),
        "diskutil" => {
            (arguments.iter().any(|word| word.starts_with("erase"))).then_some(FORMATS_A_DISK)
        }
        "format" | "format.com" => arguments.iter().any(is_drive).then_some(FORMATS_A_DISK),
        _ if program.starts_with("mkfs") || matches!(program, "mke2fs" | "mkswap") => {
            let is_device = |word: &str| word.starts_with("/dev/") || word.starts_with('$');
            arguments.iter().any(is_device).then_some(FORMATS_A_DISK)
        }
        "dropdb" => Some(DROPS_DATA),
        "mysqladmin" => arguments.has("drop").then_some(DROPS_DATA),
        "redis-cli" => (arguments.iter().map(str::to_lowercase))
            .any(|word| word == "flushall" || word == "flushdb")
            .then_some(DROPS_DATA),
        "mongo" | "mongosh" => (arguments.iter().chain([input]))
            .any(|code| code.contains(".dropDatabase(") || code.contains(".drop("))
            .then_some(DROPS_DATA),
        _ if SQL_CLIENTS.contains(&program) => (arguments.iter().map(option_value).chain([input]))
            .any(drops_data)
            .then_some(DROPS_DATA),
        "terraform" | "tofu" | "terragrunt" | "pulumi" => {
            let (action, rest) = arguments.subcommand(&["-C", "-s", "--stack"])?;
            (action == "destroy" || action == "apply" && rest.has("-destroy"))
                .then_some("destroys infrastructure")
        }
        "kubectl" => deletes_from_cluster(arguments)?
            .then_some("deletes a namespace or production resources"),
        _ => None,
    }
}

/// What writing to this path would destroy.
pub(crate) fn write_to(path: &str) -> Option<&'static str> {
    let device = path.strip_prefix("/dev/")?;
    (DISK_PREFIXES
        .iter()
        .any(|prefix| device.starts_with(prefix)))
    .then_some(FORMATS_A_DISK)
}

fn git(arguments: Arguments<'_>) -> Option<&'static str> {
    let (action, rest) =
        arguments.subcommand(&["-C", "-c", "--git-dir", "--work-tree", "--namespace"])?;
    let is_forced = rest.flag('f', "--force");
    let is_real = !rest.flag('n', "--dry-run");
    let is_everything = rest.has(".") || rest.has(":/");
    let discards = match action {
        "push" => {
            let rewrites =
                |word: &str| word.starts_with('+') || word.starts_with("--force-with-lease");
            let deletes_trunk = |word: &str| {
                let deleted = word
                    .strip_prefix(':')
                    .or(rest.flag('d', "--delete").then_some(word));
                deleted.is_some_and(|it| {
                    matches!(it.trim_start_matches("refs/heads/"), "main" | "master")
                })
            };
            let is_forced = is_forced
                || rest.has("--mirror")
                || rest
                    .iter()
                    .any(|word| rewrites(word) || deletes_trunk(word));
            return (is_forced && is_real).then_some("overwrites history on the remote");
        }
        "reset" => rest.has("--hard"),
        "clean" => is_forced && is_real,
        "checkout" => {
            (is_everything || is_forced)
                && !rest.flag('p', "--patch")
                && !rest.has("--ours")
                && !rest.has("--theirs")
        }
        "switch" => is_forced || rest.has("--discard-changes"),
        "restore" => is_everything && (rest.flag('W', "--worktree") || !rest.flag('S', "--staged")),
        "stash" => rest.iter().next() == Some("clear"),
        _ => false,
    };
    discards.then_some(DISCARDS_WORK)
}

fn removes_everything(arguments: Arguments<'_>) -> bool {
    let is_precious = |path: &str| {
        let folder = path
            .strip_suffix("/*")
            .unwrap_or(path)
            .trim_end_matches('/');
        !path.is_empty() && PRECIOUS_FOLDERS.contains(&folder)
    };
    (arguments.flag('r', "--recursive") || arguments.flag('R', "--recursive"))
        && arguments.iter().any(is_precious)
}

fn deletes_from_cluster(arguments: Arguments<'_>) -> Option<bool> {
    let (action, rest) =
        arguments.subcommand(&["-n", "--namespace", "--context", "--kubeconfig"])?;
    let is_production = |word: &str| {
        let mut parts = word.split(|it: char| !it.is_ascii_alphabetic());
        parts.any(|part| matches!(part, "prod" | "production"))
    };
    let is_wide = matches!(rest.iter().next(), Some("namespace" | "namespaces" | "ns"))
        || rest.flag('A', "--all-namespaces");
    let is_rehearsal = rest
        .iter()
        .any(|word| word.starts_with("--dry-run") && !word.ends_with("=none"));
    Some(action == "delete" && !is_rehearsal && (is_wide || arguments.iter().any(is_production)))
}

/// Whether a statement, outside strings and comments, drops or truncates.
fn drops_data(sql: &str) -> bool {
    static PROSE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)'[^']*'|--[^\n]*|/\*.*?\*/").unwrap());
    PROSE
        .replace_all(sql, " ")
        .to_lowercase()
        .split(';')
        .any(|statement| {
            let words: Vec<&str> = statement.split_whitespace().take(2).collect();
            matches!(
                words[..],
                ["drop", "table" | "database" | "schema" | "keyspace"] | ["truncate", _]
            )
        })
}

/// The value in `--command=SQL` or `-eSQL`; any other word as it is.
fn option_value(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(option) => option.split_once('=').map_or(word, |(_, value)| value),
        None => word
            .strip_prefix('-')
            .and_then(|option| option.get(1..))
            .unwrap_or(word),
    }
}

fn is_drive(word: &str) -> bool {
    matches!(word.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

#[derive(Clone, Copy)]
struct Arguments<'a>(&'a [String]);

impl<'a> Arguments<'a> {
    fn iter(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(String::as_str)
    }

    fn has(self, wanted: &str) -> bool {
        self.iter().any(|word| word == wanted)
    }

    /// Whether an option is given, long or in a cluster of short ones.
    fn flag(self, short: char, long: &str) -> bool {
        self.iter()
            .take_while(|&word| word != "--")
            .any(|word| match word.strip_prefix('-') {
                Some(cluster) if cluster.chars().all(|it| it.is_ascii_alphanumeric()) => {
                    cluster.contains(short)
                }
                _ => word == long,
            })
    }

    /// The first operand and what follows it. `valued` are the options that take a value.
    fn subcommand(self, valued: &[&str]) -> Option<(&'a str, Self)> {
        let (action, rest) = skip_options(self.0, valued).split_first()?;
        Some((action, Self(rest)))
    }
}
