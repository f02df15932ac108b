//! Walks history, newest first, and stops as soon as the caller has what it needs.

use std::io::BufRead;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Change, CommitId, Git, ObjectId};

#[derive(Clone, Debug)]
pub(crate) struct Commit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    /// The author's date, in seconds since 1970.
    pub time: i64,
    /// The subject and the body.
    pub message: String,
    /// What it changed under the paths asked for; nothing for a merge.
    pub changes: Vec<Change>,
}

/// Starts each commit's header; no status letter begins with it.
const HEADER: char = '\u{1}';
const FORMAT: &str = "--format=%x01%H %P%n%at%n%B";

impl Git {
    /// Visits the commits reachable from `from` that touch `paths` (files or folders; none means
    /// the whole workspace). A rename is seen when both its ends are under `paths`.
    pub(crate) fn log(
        &self,
        from: &CommitId,
        paths: &[&str],
        visit: impl FnMut(Commit) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut process = self.spawn([
            "log",
            "--stdin",
            "-z",
            "--name-status",
            "-M",
            "--relative",
            "--no-ext-diff",
            "--no-textconv",
            FORMAT,
        ])?;
        let paths = paths.iter().filter(|path| !path.contains('\n'));
        let paths: String = paths.map(|path| format!("./{path}\n")).collect();
        let request = format!(
            "{from}\n--\n{}",
            if paths.is_empty() { ".\n" } else { &paths }
        );
        process.send(request.as_bytes());
        if read_commits(&mut process.output, visit).is_break() {
            return Ok(());
        }
        (process.finish()).with_context(|| format!("cannot read the history of {}", from.short()))
    }

    /// The newest commits that have exactly one parent, and so changes of their own.
    pub(crate) fn ordinary_commits(&self, from: &CommitId, limit: usize) -> Result<Vec<CommitId>> {
        let limit = format!("--max-count={limit}");
        let ids = self.run([
            "rev-list",
            "--min-parents=1",
            "--max-parents=1",
            &limit,
            from.as_str(),
        ])?;
        Ok(String::from_utf8_lossy(&ids)
            .lines()
            .filter_map(ObjectId::parse)
            .collect())
    }

    /// Each of some commits, with what it changed under `paths`. A moved file is removed and added.
    pub(crate) fn commits(&self, ids: &[&CommitId], paths: &[&str]) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        if ids.is_empty() {
            return Ok(commits);
        }
        let options = "diff-tree --stdin --always -r -z --name-status --no-renames --relative";
        let paths: Vec<_> = paths.iter().map(|path| format!("./{path}")).collect();
        let args = options.split(' ').chain([FORMAT, "--"]);
        let input: String = ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect();
        let output = self.run_with_input(
            args.chain(paths.iter().map(String::as_str)),
            input.as_bytes(),
        )?;
        let _: ControlFlow<()> = read_commits(output.as_slice(), |commit| {
            commits.push(commit);
            ControlFlow::Continue(())
        });
        Ok(commits)
    }
}

fn read_commits(
    output: impl BufRead,
    mut visit: impl FnMut(Commit) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let fields = output.split(0).map_while(Result::ok);
    let mut fields = fields
        .map(|field| String::from_utf8_lossy(&field).into_owned())
        .peekable();
    while let Some(mut commit) = fields.next().and_then(|header| parse_header(&header)) {
        while let Some(status) = fields.next_if(|field| !field.starts_with(HEADER)) {
            let change = Change::parse(status.trim_start(), || fields.next().map(Arc::from));
            commit.changes.extend(change);
        }
        visit(commit)?;
    }
    ControlFlow::Continue(())
}

fn parse_header(header: &str) -> Option<Commit> {
    let mut lines = header.strip_prefix(HEADER)?.splitn(3, '\n');
    let mut ids = lines.next()?.split(' ').filter_map(ObjectId::parse);
    Some(Commit {
        id: ids.next()?,
        parents: ids.collect(),
        time: lines.next()?.parse().unwrap_or_default(),
        message: lines.next().unwrap_or_default().trim_end().to_owned(),
        changes: Vec::new(),
    })
}
