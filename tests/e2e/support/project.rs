//! A project in a temporary folder, with a cache and a home of its own.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
    root: PathBuf,
    /// More variables for every program that is started.
    pub env: Vec<(&'static str, OsString)>,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A folder with no git. In `fixture`, a line `//- /path` starts each file.
    pub fn new(fixture: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("project");
        fs::create_dir(&root).unwrap();
        fs::create_dir(folder.path().join("home")).unwrap();
        let project = Self {
            folder,
            root,
            env: Vec::new(),
        };
        project.write_all(fixture);
        project
    }

    /// A repository on the branch `main`, with `fixture` committed.
    pub fn committed(fixture: &str) -> Self {
        let project = Self::new(fixture);
        project.git("init -q -b main");
        project.commit("Start");
        project
    }

    /// A clone of this repository, made as over a network, with more options for `git clone`.
    pub fn cloned(&self, options: &str) -> Self {
        self.git("config uploadpack.allowFilter true");
        let clone = Self::new("");
        clone.git(&format!(
            "clone -q {options} 'file://{}' .",
            self.root.display()
        ));
        clone
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// A path beside the project, outside it. `cache` and `home` are taken.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn write_all(&self, fixture: &str) {
        for file in format!("\n{fixture}").split("\n//- /").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            let line_end = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            self.write(path.trim(), format!("{text}{line_end}"));
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, text.replacen(old, new, 1));
    }

    #[track_caller]
    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Runs git, which must succeed, with `line` split as a shell would. Returns its stdout.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        Output::of(self.program("git").args(words(line)), "").success()
    }

    /// Commits everything.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git("add -A");
        Output::of(
            self.program("git")
                .args(["commit", "-q", "--allow-empty", "-m", message]),
            "",
        )
        .success();
    }

    /// `precedent` with `line` split as a shell would, ready to start in the root.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_precedent"));
        command.args(words(line));
        command
    }

    /// Any program, started in the root and cut off from the user's settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| {
            ["PATH", "SYSTEMROOT", "RUST_BACKTRACE"]
                .iter()
                .any(|kept| name == kept)
        }));
        command
            .env("HOME", self.outside("home"))
            .env("PRECEDENT_CACHE_DIR", self.outside("cache"));
        command
            .env("XDG_RUNTIME_DIR", self.folder.path())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.run_with_input(line, "")
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Output {
        Output::of(&mut self.command(line), input)
    }

    /// The stdout of a command that must exit 0.
    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        self.run(line).success()
    }

    /// The answer to `line --json`, which must exit 0 or 1.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        assert!(output.code < 2, "{output:#?}");
        serde_json::from_str(&output.stdout).unwrap()
    }

    /// The stderr of a command that must exit 2.
    #[track_caller]
    pub fn error(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.code, 2, "{output:#?}");
        output.stderr
    }
}

impl Output {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(128),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The stdout, given that the status is 0.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }
}

fn words(line: &str) -> Vec<String> {
    shlex::split(line).expect("quotes are balanced")
}
