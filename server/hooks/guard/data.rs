//! Commands that drop or empty tables or a database.

use std::sync::LazyLock;

use regex::Regex;

use super::Harm;
use super::arguments::Arguments;
use super::script::Command;
use crate::text::is_in;

const SQL_CLIENTS: &str = "psql pgcli mysql mycli mariadb sqlite3 sqlite litecli duckdb sqlcmd \
    sqlplus clickhouse clickhouse-client cockroach cqlsh snowsql bq usql";

/// A framework's program, and its tasks that drop the database. Words of a task are joined by `+`.
const TASKS: &[(&str, &str)] = &[
    ("rails rake", "db:drop db:reset db:purge db:migrate:reset"),
    ("manage.py django-admin", "flush reset_db"),
    ("artisan", "db:wipe migrate:fresh"),
    ("prisma", "migrate+reset"),
    ("mix", "ecto.drop ecto.reset"),
    ("dotnet", "database+drop"),
];

pub(super) fn judge(program: &str, words: &[String], command: &Command) -> Option<Harm> {
    let texts = || {
        words
            .iter()
            .map(|it| option_value(it))
            .chain([&*command.input])
    };
    let drops = match program {
        "dropdb" => true,
        "mysqladmin" | "mariadb-admin" => words.iter().any(|it| it == "drop"),
        "redis-cli" | "valkey-cli" => {
            let operands = Arguments::read(words, "-h -p -a -n -u -s --user --pass").operands;
            let piped = command.input.lines().filter_map(|it| it.split(' ').next());
            let mut verbs = operands.into_iter().take(1).chain(piped);
            verbs.any(|it| is_in("flushall flushdb", &it.to_lowercase()))
        }
        "mongo" | "mongosh" => {
            let calls = [".dropDatabase(", ".drop(", ".deleteMany({})"];
            texts().any(|code| calls.iter().any(|call| code.contains(call)))
        }
        _ if is_in(SQL_CLIENTS, program) => {
            words.iter().all(|it| it != ":memory:") && texts().any(drops_data)
        }
        _ => runs_dropping_task(program, words, command),
    };
    drops.then_some("drops or empties tables or a database")
}

/// A database for tests is there to be dropped.
fn runs_dropping_task(program: &str, words: &[String], command: &Command) -> bool {
    let Some((_, tasks)) = TASKS.iter().find(|(names, _)| is_in(names, program)) else {
        return false;
    };
    let arguments = Arguments::read(words, "");
    let mut settings = command.assignments.iter().chain(&command.words);
    tasks
        .split(' ')
        .any(|it| arguments.say(&it.replace('+', " ")))
        && !settings.any(|it| it.ends_with("=test") || it.ends_with("=testing"))
}

/// Whether a statement, outside strings and comments, drops a table or takes all its rows.
fn drops_data(sql: &str) -> bool {
    // The last two are a client's own commands, such as `\c shop`, which need no semicolon.
    const NO_SQL: &str = r"(?s:'[^']*'|/\*.*?\*/)|--.*|(?mi:^\s*[\\.][a-z].*|^go$)";
    static PROSE: LazyLock<Regex> = LazyLock::new(|| Regex::new(NO_SQL).expect("valid"));
    let sql = PROSE.replace_all(sql, " ").to_lowercase();
    sql.split(';').any(|statement| {
        let words: Vec<&str> = statement.split_whitespace().take(4).collect();
        matches!(
            words[..],
            [
                "drop",
                "table" | "database" | "schema" | "keyspace" | "owned",
                ..
            ] | ["truncate", _, ..]
                | ["delete", "from", _]
        )
    })
}

/// The value in `--command=SQL` or `-eSQL`; any other word as it is.
fn option_value(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(option) if option.starts_with(char::is_whitespace) => word,
        Some(option) => option.split_once('=').map_or(word, |(_, value)| value),
        None => word
            .strip_prefix('-')
            .and_then(|option| option.get(1..))
            .unwrap_or(word),
    }
}
