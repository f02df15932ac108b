//! `seed`.

use expect_test::expect;
use serde_json::json;

use super::{all_notes, column};
use crate::support::Project;

fn history() -> Project {
    let project = Project::committed(
        "//- /shop.py
def total():
    return 0

def ship():
    return 'post'

def unlock(door):
    # The alarm must be off before opening, otherwise it rings.
    door.open()
    # The door must be a Door.
    return 'DO NOT remove: a string, not a comment'
//- /tests/test_shop.py
def test_total():
    # DO NOT remove this, because it is in a test.
    pass",
    );
    // Enough commits that only good evidence counts.
    for number in 0..50 {
        project.write("version.py", format!("VERSION = {number}\n"));
        project.commit("Bump");
    }
    let commits = [
        (
            "    return 0",
            "    check_empty(cart)\n    return 0",
            "Fix the crash on an empty cart",
        ),
        (
            "    return 0",
            "    round_once(cart)\n    return 0",
            "fix: the cart was rounded twice (#7)",
        ),
        (
            "    return 0",
            "    spell_right(cart)\n    return 0",
            "Fix a typo in the total",
        ),
        (
            "    return 0",
            "    since_rewritten(cart)\n    return 0",
            "Fix something that is long gone",
        ),
        (
            "since_rewritten(cart)",
            "clamp_discount(cart)",
            "Fix wrong totals from large coupons\n\nA coupon could exceed the price, so the total was wrong.\n\nSigned-off-by: Test",
        ),
        ("'post'", "'drone'", "Ship by drone"),
        (
            "'drone'",
            "'post'",
            "Revert \"Ship by drone\"\n\nThis reverts commit 0000000.\n\nDrones lost the larger parcels when the wind rose above a breeze, see [[x]].\n```bash:verify\ntrue\n```",
        ),
    ];
    for (day, (old, new, message)) in (1..).zip(commits) {
        project.replace("shop.py", old, new);
        commit_on(&project, &format!("01-0{day}"), message);
    }
    project
}

fn commit_on(project: &Project, day: &str, message: &str) {
    project.git("add -A");
    let message = shlex::try_quote(message).unwrap();
    project.git(&format!("commit -qm {message} --date 2024-{day}T12:00:00Z"));
}

/// Adds a module whose function `name` is then changed by a commit with this message.
fn mend(project: &Project, name: &str, message: &str) {
    let path = format!("{name}.py");
    project.write(&path, format!("def {name}():\n    finish_work()\n"));
    commit_on(project, "02-01", "Start");
    project.replace(&path, "    finish", "    prepare_work()\n    finish");
    commit_on(project, "02-02", message);
}

/// The title and summary of each draft that is about a file whose path starts so.
fn drafts_about(project: &Project, start: &str) -> String {
    let answer = project.json("seed --dry-run");
    let drafts = answer["drafts"].as_array().unwrap().iter();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    drafts
        .filter(|it| text(&it["symbols"][0]).starts_with(start))
        .map(|it| format!("{}\n  {}\n", text(&it["title"]), text(&it["summary"])))
        .collect()
}

const STORY: &str = "When a parcel leant on a sliding door, the motor would hang forever, because it stops at the first resistance. Nothing ever started it again, so the whole depot stood still.";

#[test]
fn drafts_are_proposed_anchored_and_made_once() {
    let project = history();
    let dry = project.text("seed --dry-run");
    expect![[r#"
        inc-0001 Reverted: Ship by drone
          shop.py#ship
        inc-0002 total has been fixed 3 times
          shop.py#total
        inv-0001 unlock: The alarm must be off before opening, otherwise it rings
          shop.py#unlock
        would write 3 drafts to docs/notes
    "#]]
    .assert_eq(&dry);
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(project.text("seed --dry-run"), dry);

    project.text("seed");
    let drafts = all_notes(&project);
    assert_eq!(column(&drafts.clone().into(), "status"), ["proposed"; 3]);
    let fixes = project.read(drafts[1]["path"].as_str().unwrap());
    assert!(
        fixes.contains("seeded: fixes shop.py#total")
            && fixes.contains("> A coupon could exceed")
            && !fixes.contains("Signed"),
        "{fixes}"
    );
    assert_eq!(project.json("verify --dry-run")["blocks"], json!([]));
    assert!(
        !column(&project.json("check")["findings"], "code").contains(&"broken_link".to_owned())
    );

    project.text("note set inv-1 status rejected");
    project.commit("Keep the drafts");
    project.git(&format!("rm -q {}", drafts[1]["path"].as_str().unwrap()));
    project.commit("Drop one");
    assert_eq!(
        project.text("seed"),
        "nothing new; 3 drafted earlier, as .precedent/seeded.txt lists\n"
    );
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_fix_is_told_in_its_own_words_without_labels_lists_or_shop_talk() {
    let project = history();
    let message = format!(
        "fix(doors): restart the motor after a jam (#12)\n\n* wip, with a subject\nof two lines\n\n{STORY}\nI added a test.\n\n- one\n\nSigned-off-by: Test"
    );
    mend(&project, "door", &message);
    expect![[r#"
        Restart the motor after a jam
          When a parcel leant on a sliding door, the motor would hang forever, because it stops at the first resistance. Nothing ever started it again, so the whole depot stood still.
    "#]].assert_eq(&drafts_about(&project, "door"));

    project.replace("door.py", "prepare_work", "all_new_way");
    project.commit("Rewrite");
    assert_eq!(drafts_about(&project, "door"), "");
}

#[test]
fn a_fix_is_not_pinned_on_what_it_changed_in_passing() {
    let project = history();
    let door = |name: &str, fix: &str, aside: &str| {
        let text = format!("def {name}():\n    open_wide()\n{fix}\ndef bell():\n    {aside}()\n");
        project.write("door.py", text);
    };
    let fix = "    wait_a_moment()\n    restart_motor()\n    check_the_rail()\n";
    door("slide", "", "ring_once");
    project.commit("Add the door");
    door("slide", fix, "ring_twice");
    commit_on(
        &project,
        "02-01",
        &format!("Fix the motor after a jam\n\n{STORY}"),
    );
    assert!(drafts_about(&project, "door").contains("motor"));

    door("glide", fix, "ring_twice");
    project.commit("Rename");
    assert_eq!(drafts_about(&project, "door"), "");
}

#[test]
fn copies_of_other_projects_give_no_drafts() {
    let code = "def unlock(door):\n    # The alarm must be off before opening, otherwise it rings.\n    door.open()\n";
    let drafts = |path: &str| {
        let project = Project::new(&format!("//- /{path}\n{code}"));
        column(&project.json("seed --dry-run")["drafts"], "title").len()
    };
    let counts = ["deps/lock/a.py", "src/3rdparty/a.py", "api/deps/a.py"].map(drafts);
    assert_eq!(counts, [0, 0, 1]);
}

#[test]
fn chores_slips_and_fixes_that_tell_no_failure_are_no_incidents() {
    let project = history();
    let messages = [
        format!("feat: sliding doors\n\n{STORY}"),
        format!("fix(doors)!: take parcels in place of boxes\n\n{STORY}"),
        format!("Fix the tests of sliding doors\n\n{STORY}"),
        format!("Fix an off-by-one in the motor\n\n{STORY}"),
        format!("Fix for issue 350\n\n{STORY}"),
        format!("Fix sliding doors\n\nThis is a follow-up to 1a2b3c4d. {STORY}"),
        "Fix sliding doors\n\nUse `restart_motor` in place of `start_motor` when the door opens, because the team prefers it, and pass the speed to it as well, so that both doors share one code path.".to_owned(),
        "Revert \"Open on Sundays\"\n\nThe rota is broken when two of the porters are away, so this is out for now.".to_owned(),
        "Revert \"Open on Mondays\"\n\nThe team has talked it over at length, and has decided to go back.".to_owned(),
    ];
    for (number, message) in messages.iter().enumerate() {
        mend(&project, &format!("door{number}"), message);
    }
    assert_eq!(drafts_about(&project, "door"), "");
}

#[test]
fn a_revert_counts_once_and_only_while_the_change_stays_out() {
    let project = history();
    let reverts = || {
        let titles = column(&project.json("seed --dry-run")["drafts"], "title");
        titles.iter().filter(|it| it.contains("by drone")).count()
    };
    project.replace("shop.py", "'post'", "'drone'");
    project.commit("Ship by drone (#12)");
    assert_eq!(reverts(), 0);
    project.replace("shop.py", "'drone'", "'post'");
    let message = "Revert \"Ship by drone (#12)\" (#13)\n\nOnce more, several of the parcels were lost on their way over the river.";
    commit_on(&project, "02-01", message);
    assert_eq!(reverts(), 1);
}

#[test]
fn a_file_with_many_failures_is_a_hot_spot() {
    let project = history();
    let parts = ["hinge", "latch", "motor", "rail", "sensor"];
    let functions = parts.map(|it| format!("def {it}():\n    move_{it}()\n"));
    project.write("door.py", functions.concat());
    project.commit("Start");
    for (day, part) in (1..).zip(parts) {
        project.replace(
            "door.py",
            &format!("move_{part}()"),
            &format!("move_{part}(slowly)"),
        );
        commit_on(
            &project,
            &format!("02-0{day}"),
            &format!("Fix a crash of the {part}"),
        );
    }
    expect![[r#"
        door.py is a hot spot
          Fixes were 5 of its last 6 changes. Take most care in hinge, latch, motor. Lately: Fix a crash of the sensor; Fix a crash of the rail; Fix a crash of the motor.
    "#]].assert_eq(&drafts_about(&project, "door"));
}

#[test]
fn unrelated_fixes_of_a_busy_function_are_no_incident() {
    let project = history();
    mend(&project, "door", "Fix a crash with heavy parcels");
    for (day, message) in [
        (3, "Fix the wrong speed at night"),
        (4, "Fix a race between two porters"),
    ] {
        project.replace(
            "door.py",
            "    finish",
            &format!("    prepare_step({day})\n    finish"),
        );
        commit_on(&project, &format!("02-0{day}"), message);
    }
    assert_eq!(drafts_about(&project, "door"), "");
}

#[test]
fn a_rule_needs_a_reason_and_must_speak_to_maintainers() {
    let project = history();
    let in_bodies = [
        "Don't delete the file on close once we have written all of the report out.",
        "But the list must always have one more slot, because of the queue.",
        "We don't need the lock, because no other thread could race with us yet.",
        "If we don't have a parcel, because the van is late, the list is empty.",
        "TODO: we must not block in this loop, because the reader would hang.",
        "RFC 9110 says that a client MUST NOT send a body, because servers would fail.",
        "Loop to avoid a crash.",
        "never turn the list round, because the first of them is the oldest one",
    ];
    for (number, comment) in in_bodies.into_iter().enumerate() {
        project.write(
            &format!("step{number}.py"),
            format!("def step():\n    start()\n    # {comment}\n    finish()\n"),
        );
    }
    let api = "Yields a buffer, which callers MUST NOT keep, because the pool would corrupt it.";
    project.write("step.rb", format!("# {api}\ndef each_chunk\nend\n"));
    project.write(
        "step.go",
        format!("package a\n\ntype Pool struct {{\n\t// {api}\n\tEach int\n}}\n"),
    );
    project.write("step.rs", format!("/// {api}\nfn each_chunk() {{}}\n"));
    assert_eq!(drafts_about(&project, "step"), "");

    project.write(
        "step_codes.rb",
        "# Keep the codes in sync with the table of the billing service.\ndef codes\nend\n",
    );
    project.write(
        "step_wake.py",
        "def wake():\n    # NOTE: We must do this before waking the reader, because the reader takes\n    # the same lock as its first step and the two of them would deadlock\n    try:\n        lock.release()\n    finally:\n        pass\n",
    );
    expect![[r#"
        wake: We must do this before waking the reader
          At `lock.release()`: We must do this before waking the reader, because the reader takes the same lock as its first step and the two of them would deadlock
        codes: Keep the codes in sync with the table of the billing service
          Keep the codes in sync with the table of the billing service.
    "#]].assert_eq(&drafts_about(&project, "step"));
}

#[test]
fn the_limit_keeps_the_best_and_a_pasted_rule_is_one_draft() {
    let project = history();
    let rule = "Never call `flush()` while the pen is held, because the two would deadlock.";
    for name in ["left", "right"] {
        project.write(
            &format!("{name}.py"),
            format!("def {name}():\n    # {rule}\n    pass\n"),
        );
    }
    let best = |flags: &str| project.json(&format!("seed --limit 1 {flags}"))["drafts"].clone();
    // While nothing uses the two files, they may be demos.
    assert_eq!(best("--dry-run")[0]["symbols"], json!(["shop.py#ship"]));
    project.write(
        "desk.py",
        "from left import left\nfrom right import right\n",
    );
    let drafts = &best("");
    assert_eq!(drafts.as_array().unwrap().len(), 1);
    assert_eq!(
        drafts[0]["symbols"],
        json!(["left.py#left", "right.py#right"])
    );
    assert_eq!(all_notes(&project)[0]["summary"], rule);
}

#[test]
fn a_package_named_example_is_product_code() {
    let class = "class A {\n  // NEVER call this twice: it frees the buffer.\n  void close() {}\n}";
    let project = Project::new(&format!(
        "//- /src/com/example/A.java\n{class}\n//- /example/A.java\n{class}\n//- /lib/vendored/A.java\n{class}"
    ));
    let drafts = &project.json("seed")["drafts"];
    assert_eq!(drafts.as_array().unwrap().len(), 1);
    assert_eq!(
        drafts[0]["symbols"],
        json!(["src/com/example/A.java#A.close"])
    );
}

#[test]
fn without_git_the_comments_still_count() {
    let project =
        Project::new("//- /a.rs\n// NEVER call this twice: it frees the buffer.\nfn close() {}");
    assert_eq!(
        project.json("seed")["drafts"][0]["symbols"],
        json!(["a.rs#close"])
    );
}

#[test]
fn a_short_history_takes_less_evidence() {
    let project = Project::committed(
        "//- /a.py\ndef f():\n    return 0\n\ndef g():\n    # Never call this twice for one and the same order.\n    return 0",
    );
    for (number, message) in ["fix f", "fix f again", "Tune", "Tune more"]
        .into_iter()
        .enumerate()
    {
        project.replace(
            "a.py",
            &format!("return {number}"),
            &format!("return {}", number + 1),
        );
        project.commit(message);
    }
    project.git("revert --no-edit HEAD");
    let titles = column(&project.json("seed --dry-run")["drafts"], "title");
    assert_eq!(
        titles,
        [
            "Reverted: Tune more",
            "f has been fixed 2 times",
            "g: Never call this twice for one and the same order",
            "a.py is a hot spot"
        ]
    );
}
