//! `sql`: one read-only query over views of the code and the notes.
//!
//! The views are tables of a private database in memory, never the cache. Each is filled when a
//! query of this snapshot first reads it. SQLite's authorizer refuses all but reading.

mod views;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, Page, Question};
use crate::workspace::Snapshot;

const SCHEMA: &str = include_str!("schema.sql");
const MAX_ROWS: usize = 1_000;
const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_VALUE_BYTES: i32 = 4 << 20;
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// Query files, symbols, edges, routes, notes, anchors, invariants and relations
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Sql {
    /// SQLite SELECT; omit to see the columns
    pub query: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Rows {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// Whether the query had more rows than the limit lets through.
    truncated: bool,
}

#[derive(Default)]
struct Database(Mutex<Option<(Connection, BTreeSet<String>)>>);

impl Question for Sql {
    type Answer = Rows;

    fn answer(self, snapshot: &Snapshot) -> Result<Rows> {
        let Some(query) = self.query.filter(|query| !query.trim().is_empty()) else {
            let rows = described()
                .map(|(view, columns)| vec![view.into(), columns.into()])
                .collect();
            return Ok(Rows {
                columns: vec!["view".into(), "columns".into()],
                rows,
                truncated: false,
            });
        };
        let database = snapshot.memo(Database::default);
        let mut guard = database.0.lock();
        let (connection, filled) = match &mut *guard {
            Some(open) => open,
            closed => closed.insert((open()?, BTreeSet::new())),
        };
        let read = guarded(connection, |connection| {
            connection.prepare(&query).map(drop)
        })
        .map_err(explain)?
        .1;
        for view in read
            .into_iter()
            .filter(|view| described().any(|(name, _)| name == view))
        {
            if !filled.contains(&view) {
                views::fill(connection, snapshot, &view)?;
                filled.insert(view);
            }
        }
        let rows = guarded(connection, |connection| run(connection, &query))
            .map_err(explain)?
            .0;
        ensure!(!rows.columns.is_empty(), "the query selects nothing");
        Ok(rows)
    }
}

fn open() -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(SCHEMA)?;
    connection.pragma_update(None, "temp_store", "memory")?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    Ok(connection)
}

/// Each view with the names of its columns.
fn described() -> impl Iterator<Item = (&'static str, String)> {
    SCHEMA.lines().filter_map(|line| {
        let (name, columns) = line.strip_prefix("CREATE TABLE ")?.split_once(" (")?;
        let columns: Vec<&str> = columns
            .split(", ")
            .filter_map(|it| it.split(' ').next())
            .collect();
        Some((name, columns.join(", ")))
    })
}

/// Runs `work` with only reading allowed, and for a limited time. Also gives the tables read.
fn guarded<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<(T, BTreeSet<String>)> {
    let read = Arc::new(Mutex::new(BTreeSet::new()));
    let tables = read.clone();
    connection.authorizer(Some(move |context: AuthContext<'_>| match context.action {
        AuthAction::Read { table_name, .. } => {
            tables.lock().insert(table_name.to_lowercase());
            Authorization::Allow
        }
        AuthAction::Function {
            function_name: "load_extension" | "fts3_tokenizer",
        } => Authorization::Deny,
        AuthAction::Select | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }))?;
    let deadline = Instant::now() + MAX_TIME;
    connection.progress_handler(100, Some(move || Instant::now() > deadline))?;
    let outcome = work(connection);
    connection.progress_handler(0, None::<fn() -> bool>)?;
    connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
    let read = read.lock().clone();
    Ok((outcome?, read))
}

fn run(connection: &Connection, query: &str) -> rusqlite::Result<Rows> {
    let mut statement = connection.prepare(query)?;
    // `VACUUM` asks the authorizer for nothing until it runs.
    if !statement.readonly() {
        return Err(rusqlite::Error::InvalidQuery);
    }
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let (mut rows, mut bytes, mut found) = (Vec::new(), 0, statement.raw_query());
    while let Some(row) = found.next()? {
        let cells = (0..columns.len())
            .map(|at| row.get_ref(at))
            .collect::<rusqlite::Result<Vec<_>>>()?;
        bytes += cells
            .iter()
            .map(|cell| cell.as_bytes().map_or(8, <[u8]>::len))
            .sum::<usize>();
        if rows.len() == MAX_ROWS || bytes > MAX_ANSWER_BYTES {
            return Ok(Rows {
                columns,
                rows,
                truncated: true,
            });
        }
        rows.push(cells.into_iter().map(json).collect());
    }
    Ok(Rows {
        columns,
        rows,
        truncated: false,
    })
}

fn json(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

fn explain(error: rusqlite::Error) -> anyhow::Error {
    let views = || {
        described()
            .map(|(name, columns)| format!("\n    {name}({columns})"))
            .collect::<String>()
    };
    match (&error, error.sqlite_error_code()) {
        (_, Some(ErrorCode::OperationInterrupted)) => {
            anyhow!("the query ran past the limit of {} s", MAX_TIME.as_secs())
        }
        (_, Some(ErrorCode::TooBig)) => anyhow!(
            "a value is larger than the limit of {} MiB",
            MAX_VALUE_BYTES >> 20
        ),
        (rusqlite::Error::InvalidQuery, _)
        | (_, Some(ErrorCode::AuthorizationForStatementDenied)) => {
            anyhow!("the views are read-only: only SELECT is allowed")
        }
        (rusqlite::Error::MultipleStatement, _) => anyhow!("only one statement is allowed"),
        _ => anyhow!("{error}\n  help: the views are{}", views()),
    }
}

impl Answer for Rows {
    fn render(&self, page: &mut Page) {
        let cell = |value: &Value| {
            value.as_str().map_or_else(
                || value.to_string(),
                |text| text.replace('\n', "\\n").replace('\t', " "),
            )
        };
        page.line(self.columns.join("\t"));
        page.items(
            self.rows
                .iter()
                .map(|row| row.iter().map(cell).collect::<Vec<_>>().join("\t")),
        );
        if self.truncated {
            page.line(format!(
                "only the first {} rows; use LIMIT and OFFSET for more",
                self.rows.len()
            ));
        }
    }
}
