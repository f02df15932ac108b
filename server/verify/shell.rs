//! Runs a note's block in bash, with limits on its time and output. This is no sandbox.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

const MAX_OUTPUT_BYTES: usize = 64 << 10;
/// How long a process that has left the group may keep the output open.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(crate) struct Run {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    /// Both streams, as they came, up to the cap.
    pub output: String,
    pub is_cut: bool,
}

/// Runs a script in bash, stopping at its first failing command. Whatever it started is ended too.
pub(crate) fn run(script: &str, folder: &Path, limit: Duration) -> Result<Run> {
    let (reader, writer) = std::io::pipe()?;
    let mut command = Command::new(bash()?);
    command.args([
        "--noprofile",
        "--norc",
        "-e",
        "-o",
        "pipefail",
        "-c",
        script,
    ]);
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().context("cannot run bash")?;
    // It holds the pipe's other end, without which the output would never close.
    drop(command);
    let output = Arc::new(Mutex::new(Vec::new()));
    let collector = std::thread::spawn({
        let output = output.clone();
        move || collect(reader, &output)
    });
    let finished = wait(limit, || !matches!(child.try_wait(), Ok(None)));
    end_group(&mut child);
    let status = child.wait()?;
    wait(GRACE, || collector.is_finished());
    let output = output.lock();
    Ok(Run {
        exit_code: finished.then(|| status.code().unwrap_or(128)),
        output: String::from_utf8_lossy(&output[..output.len().min(MAX_OUTPUT_BYTES)]).into_owned(),
        is_cut: output.len() > MAX_OUTPUT_BYTES,
    })
}

/// Windows looks in its system folder before the PATH, and the bash there starts WSL, which has
/// neither the user's tools nor their paths.
fn bash() -> Result<PathBuf> {
    if !cfg!(windows) {
        return Ok("bash".into());
    }
    let programs = Command::new("git").arg("--exec-path").output().ok();
    let programs = programs.and_then(|it| String::from_utf8(it.stdout).ok());
    bash_of_git(Path::new(programs.unwrap_or_default().trim()))
        .context("cannot find Git's bash; install Git for Windows, and put `git` on the PATH")
}

/// `programs` is a folder such as `Git/mingw64/libexec/git-core`.
fn bash_of_git(programs: &Path) -> Option<PathBuf> {
    let folders = programs.ancestors().filter(|it| it.is_absolute());
    folders
        .map(|it| it.join("bin/bash.exe"))
        .find(|it| it.is_file())
}

/// Reads to the end, so that the script never blocks, and keeps only the start.
fn collect(mut reader: impl Read, output: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = reader.read(&mut buffer) {
        let mut output = output.lock();
        if output.len() <= MAX_OUTPUT_BYTES {
            output.extend(&buffer[..count]);
        }
    }
}

fn wait(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}

#[cfg(unix)]
fn end_group(child: &mut Child) {
    // SAFETY: `killpg` takes no pointers, and the group is the one that we made for the child.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn end_group(child: &mut Child) {
    let mut tree = Command::new("taskkill");
    tree.args(["/F", "/T", "/PID", &child.id().to_string()])
        .output()
        .ok();
}

#[cfg(test)]
mod tests {
    #[test]
    fn gits_bash_is_found_from_its_programs() {
        let git = tempfile::tempdir().unwrap();
        let (programs, bash) = (
            git.path().join("mingw64/libexec/git-core"),
            git.path().join("bin/bash.exe"),
        );
        assert_eq!(super::bash_of_git(&programs), None);
        std::fs::create_dir(git.path().join("bin")).unwrap();
        std::fs::write(&bash, "").unwrap();
        assert_eq!(super::bash_of_git(&programs), Some(bash));
    }
}
