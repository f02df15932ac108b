//! Whatever happens to the cache or to a process, nothing is lost and the next answer is right.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use crate::support::{Output, Project};

/// Enough files that a command does not keep them all in memory.
fn shop() -> Project {
    let callers = (0..40).map(|n| {
        format!("//- /shop{n}.py\nfrom pay import charge\ndef order{n}():\n    charge()\n")
    });
    let project = Project::committed(&format!(
        "//- /pay.py\ndef charge():\n    return 1\n//- /docs/decisions/once.md\n---\nsymbols: [charge]\n---\n# Charge once\n{}",
        callers.collect::<String>()
    ));
    project.replace("pay.py", "1", "2");
    std::thread::sleep(Duration::from_millis(40));
    project
}

fn answers(project: &Project) -> (String, Value, Value) {
    (
        project.text("export calls"),
        project.json("check"),
        project.json("notes"),
    )
}

fn database(project: &Project) -> PathBuf {
    project.json("status")["cache"]["path"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn deleting_the_cache_loses_no_note_anchor_or_review() {
    let project = shop();
    project.text("confirm once --reason 'still once'");
    let before = answers(&project);
    assert_eq!(before.1["findings"], json!([]));
    fs::remove_dir_all(project.outside("cache")).unwrap();
    assert_eq!(answers(&project), before);
}

#[test]
fn a_damaged_cache_changes_no_answer_and_is_mended() {
    let project = shop();
    let (expected, path) = (answers(&project), database(&project));
    let sound = fs::read(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    let mut damaged = vec![
        Vec::new(),
        b"not a database".repeat(99),
        sound[..sound.len() / 2].to_vec(),
        sound[..100].to_vec(),
    ];
    damaged.extend([3, 30, 300].map(|flips| {
        let mut bytes = sound.clone();
        (0..flips).for_each(|_| bytes[random.usize(..sound.len())] ^= 1 << random.u8(..8));
        bytes
    }));
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        assert_eq!(answers(&project), expected);
        assert_eq!(project.json("status")["cache"]["problem"], Value::Null);
    }
}

#[test]
fn a_locked_cache_changes_no_answer() {
    let project = shop();
    let calls = project.text("export calls");
    let holder = rusqlite::Connection::open(database(&project)).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let output = project.run("export calls");
    assert_eq!((output.stdout, output.stderr), (calls, String::new()));
}

#[test]
fn a_cache_that_cannot_be_made_changes_no_answer() {
    let project = shop();
    let expected = answers(&project);
    fs::remove_dir_all(project.outside("cache")).unwrap();
    fs::write(project.outside("cache"), "a file in its place").unwrap();
    assert_eq!(answers(&project), expected);
    assert!(project.text("status").contains("(not in use: "));
}

#[test]
fn a_server_outlives_its_cache() {
    let project = shop();
    project.text("index");
    let mut agent = project.mcp();
    agent.call("status", json!({}));
    fs::write(database(&project), "overwritten").unwrap();
    assert_eq!(
        agent.call("symbol", json!({"symbol": "charge"})),
        project.text("symbol charge")
    );
}

/// Runs `line` where no file can grow, as on a full disk.
#[cfg(unix)]
fn on_a_full_disk(project: &Project, line: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}");
    Output::of(
        project
            .program("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_precedent")]),
        "",
    )
}

#[cfg(unix)]
#[test]
fn on_a_full_disk_reads_are_right_and_writes_fail_whole() {
    let project = shop();
    let (calls, changed) = (
        on_a_full_disk(&project, "export calls").success(),
        project.git("status --porcelain"),
    );
    assert_eq!(calls, project.text("export calls"));
    for line in ["confirm once", "note append once More"] {
        let output = on_a_full_disk(&project, line);
        assert!(
            output.code == 2 && output.stderr.contains("cannot write"),
            "{output:#?}"
        );
    }
    assert_eq!(project.git("status --porcelain"), changed);
}

#[test]
fn kills_at_random_moments_lose_nothing() {
    let project = shop();
    let started = Instant::now();
    let calls = project.text("export calls");
    let (run_time, mut random) = (started.elapsed(), fastrand::Rng::with_seed(11));
    for round in 0..12 {
        let note = project.read("docs/decisions/once.md");
        let line = ["index --force", "confirm once", "note append once More."][round % 3];
        let mut process = project.command(line).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(run_time.mul_f64(random.f64()));
        process.kill().unwrap();
        process.wait().unwrap();
        assert!(project.read("docs/decisions/once.md").starts_with(&note));
        assert_eq!(project.text("export calls"), calls);
    }
    project.text("confirm once");
    assert_eq!(project.json("check")["findings"], json!([]));
}

#[test]
fn caches_unused_for_a_month_are_removed_and_nothing_else() {
    let project = Project::new("//- /a.py\n");
    fs::create_dir(project.outside("cache")).unwrap();
    let aged = |name: &str, days: u64| {
        let path = project.outside("cache").join(name);
        fs::File::create(&path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(days * 86_400))
            .unwrap();
        path
    };
    let files = [
        aged("old.precedent.sqlite", 31),
        aged("new.precedent.sqlite", 29),
        aged("other.sqlite", 99),
        aged("explorer-1.precedent.html", 31),
    ];
    project.text("index");
    assert_eq!(files.map(|path| path.exists()), [false, true, true, false]);
}

#[test]
fn old_facts_are_pruned() {
    let project = Project::new("//- /a.py\ndef f(): f()\n");
    let cache = rusqlite::Connection::open(database(&project)).unwrap();
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9000)
        INSERT INTO entries SELECT randomblob(16), zeroblob(8) FROM n";
    cache.execute(fill, []).unwrap();
    project.write("b.py", "def g(): g()\n");
    assert_eq!(project.text("export calls").lines().count(), 2);
    let kept: u32 = cache
        .query_row("SELECT count(*) FROM entries", [], |row| row.get(0))
        .unwrap();
    assert!((2_000..2_100).contains(&kept), "{kept}");
}
