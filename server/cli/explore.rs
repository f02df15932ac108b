//! `explore`: writes the explorer page and opens it.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::entry::{print, with_snapshot};
use crate::api::explore::{self, Disclosure};
use crate::store::page_path;
use crate::workspace::Reading;

/// Write the decision log and a map of the code as one HTML file that works offline
#[derive(clap::Args)]
pub(super) struct Explore {
    /// Write the page here, without the notes of your own vault, and do not open it [default: in the cache folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out source code and diffs
    #[arg(long)]
    no_source: bool,
    /// Include every source file, however large the page gets
    #[arg(long, conflicts_with = "no_source")]
    all_source: bool,
}

pub(super) fn run(request: Explore, start: &Path) -> Result<ExitCode> {
    let disclosure = match (request.no_source, request.all_source) {
        (true, _) => Disclosure::NoSource,
        (_, true) => Disclosure::AllSource,
        _ => Disclosure::Budgeted,
    };
    let (page, in_cache) = with_snapshot(start, Reading::Keep, false, |snapshot| {
        let public = request
            .output
            .as_ref()
            .and_then(|_| snapshot.for_publishing());
        Ok((
            explore::page(public.as_ref().unwrap_or(snapshot), disclosure)?,
            page_path(snapshot.root()),
        ))
    })?;
    let named = request.output.as_ref().map(|output| start.join(output));
    let location = path::absolute(named.unwrap_or(in_cache))?;
    let folder = location.parent().unwrap_or(start);
    (fs::create_dir_all(folder).and_then(|()| fs::write(&location, page)))
        .with_context(|| format!("cannot write {}", location.display()))?;
    print(&format!("{}\n", location.display()))?;
    if request.output.is_none()
        && io::stdout().is_terminal()
        && open::that_detached(&location).is_err()
    {
        anstream::eprintln!("note: no browser could be started; open the file by hand");
    }
    Ok(ExitCode::SUCCESS)
}
