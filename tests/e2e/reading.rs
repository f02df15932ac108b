//! `read` on files and symbols.

use expect_test::expect;
use precedent::internals::tokens;

use crate::support::Project;

const STORE: &str = r#"
//- /store.py
# Copyright 2020 The Store authors.
# Licensed under the MIT licence.

import os
from typing import (
    Any,
)

LIMIT = 3


class Store:
    """Keeps values.

    More words about it.
    """

    # ----------
    @staticmethod
    def open(path,
             mode="r"):
        i = 0
        # Relative paths are the caller's.
        return os.open(path, i)

    def close(self):
        pass
//- /other.py
def close():
    pass
//- /services.conf
services: {}
//- /.gitignore
.env
//- /.env
SECRET=1
//- /docs/decisions/0001-open.md
---
symbols: [Store.open]
---
# Open lazily

## Decision

Files open on first use.
"#;

#[test]
fn each_mode_numbers_its_lines_and_marks_what_it_omits() {
    let project = Project::committed(STORE);
    let modes = ["signatures", "map", "entropy"]
        .map(|mode| project.text(&format!("read store.py --mode {mode}")));
    expect![[r#"
        governed by ADR-0001
        store.py:1-27 (of 27 lines, signatures: … marks omitted lines)
        …
        9	LIMIT = 3
        12	class Store:
        13	    """Keeps values. …
        19	    @staticmethod
        20	    def open(path,
        21	             mode="r"): …
        26	    def close(self): …

        governed by ADR-0001
        store.py:1-27 (of 27 lines, map: read PATH:FIRST-LAST for any part)
        9-9 variable LIMIT
        12-27 class Store
          18-24 method open
          26-27 method close

        governed by ADR-0001
        store.py:1-27 (of 27 lines, entropy: … marks dropped imports and comments)
        …
        9	LIMIT = 3
        12	class Store:
        13	    """Keeps values. …
        19	    @staticmethod
        20	    def open(path,
        21	             mode="r"):
        22	        i = 0
        23	        # Relative paths are the caller's.
        24	        return os.open(path, i)
        26	    def close(self):
        27	        pass
    "#]]
    .assert_eq(&modes.join("\n"));
}

#[test]
fn a_symbol_a_line_and_a_range_name_the_same_text() {
    let project = Project::committed(STORE);
    expect![[r#"
        governed by ADR-0001
        store.py:18-24 Store.open (of 27 lines)
        18	    # ----------
        19	    @staticmethod
        20	    def open(path,
        21	             mode="r"):
        22	        i = 0
        23	        # Relative paths are the caller's.
        24	        return os.open(path, i)
    "#]]
    .assert_eq(&project.text("read Store.open"));
    let lines = |target: &str| project.json(&format!("read {target}"))["lines"].clone();
    assert_eq!(lines("store.py:23"), lines("Store.open"));
    assert_eq!(lines("./store.py:18-24"), lines("Store.open"));
}

#[test]
fn entropy_keeps_short_logic_directives_and_imports_that_run_code() {
    let project = Project::new(
        r#"
//- /a.ts
import "./polyfill";
import { b } from "./b";
import { c } from "./c"; run();
let i = 0;
i++;
//- /b.go
package b

import "fmt"
import _ "embed"

// Page is the page.
// It is long.
//go:embed page.html
var Page string
//- /c.rs
use std::fs;
pub use std::io;
fn f() {
    g();
}
"#,
    );
    let files =
        ["a.ts", "b.go", "c.rs"].map(|path| project.text(&format!("read {path} --mode entropy")));
    expect![[r#"
        a.ts:1-5 (of 5 lines, entropy: … marks dropped imports and comments)
        1	import "./polyfill"; …
        3	import { c } from "./c"; run();
        4	let i = 0;
        5	i++;

        b.go:1-9 (of 9 lines, entropy: … marks dropped imports and comments)
        1	package b …
        4	import _ "embed"
        6	// Page is the page. …
        8	//go:embed page.html
        9	var Page string

        c.rs:1-5 (of 5 lines, entropy: … marks dropped imports and comments)
        …
        2	pub use std::io;
        3	fn f() {
        4	    g();
        5	}
    "#]]
    .assert_eq(&files.join("\n"));
}

fn long_file() -> Project {
    let function = |n| {
        format!(
            "def step_{n}(value):\n    \"\"\"Steps.\n\n    At some length, and then at more length.\n    \"\"\"\n    value = advance(value, {n}) + retreat(value, {n})\n    return clamp(value, low, high)\n\n"
        )
    };
    Project::new(&format!(
        "//- /long.py\n{}",
        (0..60).map(function).collect::<String>()
    ))
}

#[test]
fn auto_gives_the_fullest_mode_that_fits() {
    let project = long_file();
    let mut seen = Vec::new();
    for budget in (200..8000).step_by(400) {
        let text = project.text(&format!("read long.py --budget {budget}"));
        assert!(tokens(&text) <= budget, "{budget}: {text}");
        let heading = text.lines().next().unwrap().to_owned();
        seen.push(
            ["map", "signatures", "entropy"]
                .into_iter()
                .find(|mode| heading.contains(mode))
                .unwrap_or("full"),
        );
    }
    seen.dedup();
    assert_eq!(seen, ["map", "signatures", "entropy", "full"]);
}

#[test]
fn following_the_cut_notices_reads_every_line_once() {
    let project = long_file();
    let (mut target, mut read) = (Some("long.py".to_owned()), String::new());
    while let Some(next) = target {
        let text = project.text(&format!("read {next} --mode full --budget 900"));
        read.extend(
            text.lines()
                .filter_map(|row| Some(format!("{}\n", row.split_once('\t')?.1))),
        );
        target = text
            .split_once("[cut to fit; read ")
            .map(|(_, rest)| rest.split(',').next().unwrap().to_owned());
    }
    assert_eq!(read, project.read("long.py"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let project = Project::new(STORE);
    let read = || {
        ["full", "signatures", "map", "entropy"]
            .map(|mode| project.text(&format!("read store.py --mode {mode}")))
    };
    let clean = read();
    project.write(
        "store.py",
        format!("\u{feff}{}", project.read("store.py").replace('\n', "\r\n")),
    );
    assert_eq!(read(), clean);
}

#[test]
fn one_enormous_line_is_cut_and_says_so() {
    let project = Project::new("");
    project.write("data.txt", "é".repeat(100_000));
    let text = project.text("read data.txt --budget 500");
    assert!(
        tokens(&text) <= 500 && text.contains(" characters]"),
        "{text}"
    );
}

#[test]
fn notes_and_plain_files_are_read_too() {
    let project = Project::new(STORE);
    assert!(
        project
            .text("read services.conf")
            .contains("1\tservices: {}")
    );
    assert!(
        project
            .text("read ADR-1 --section Decision")
            .contains("Files open on first use.")
    );
    assert!(
        project
            .text("read docs/decisions/0001-open.md")
            .contains("## Decision")
    );
}

#[test]
fn a_wrong_target_says_what_would_be_right() {
    let project = Project::new(STORE);
    let lines = [
        "close",
        "Store.opne",
        "stor.py",
        "docs",
        ".env",
        "../x.py",
        "store.py:90-99",
        "store.py --section A",
        "services.conf --mode map",
    ];
    let errors = lines.map(|line| project.error(&format!("read {line}")));
    expect![[r#"
        error: `close` matches 2 symbols; write one of other.py#close, store.py#Store.close
        error: no symbol is named `Store.opne`; the nearest are store.py#Store.open
        error: stor.py: no such file, or it is ignored; the nearest are store.py
        error: docs is a folder; map it, or read one of its files
        error: .env: no such file, or it is ignored
        error: ../x.py: leads outside the workspace's files
        error: store.py: that range has no lines; the file has lines 1-27
        error: store.py is not a note, so it has no sections or contract; mode map outlines code
        error: services.conf is not indexed source code, so it can only be read in full
    "#]]
    .assert_eq(&errors.concat());
}
