//! Records in MDX, reStructuredText and AsciiDoc mean what they would in Markdown.

use expect_test::expect;
use precedent::internals::NoteSet;
use serde_json::json;

use super::{all_notes, edges, undated};
use crate::support::Project;

const MDX: &str = "---
date: 2024-01-05
symbols: [drain]
---
import { Note } from './hidden_one'

# 2. Use a queue

## Status

**Accepted**

Amends [the first](0001-first.mdx)

{/* `hidden()`

*/}

## Decision

<Note when={a > b}>
    Work goes through `enqueue()`, in [one place](../../src/jobs.py).
</Note>

```python
`hidden()`
```

:::tip
Mind `Queue.size`.
:::

## Invariants

- No job calls `enqueue()`.
";

const RST: &str = ".. _queue:

##############
2. Use a queue
##############

:date: 2024-01-05
:symbols: ``drain``

Status
******

**Accepted**

Amends :doc:`the first <0001-first>`

.. ``hidden()``

   ``hidden()``

Decision
********

Work goes through ``enqueue()``, in `one place`_.

.. _one place: ../../src/jobs.py

.. code-block:: python
   :linenos:

   ``hidden()``

As in::

    ``hidden()``

.. tip:: Mind :attr:`~Queue.size`.

Invariants
**********

- No job calls ``enqueue()``.
";

const ASCIIDOC: &str = ":date: 2024-01-05
:symbols: drain

= ADR-002 - Use a queue

== Status

*Accepted*

Amends xref:0001-first.adoc[the first]

// `hidden()`
////
`hidden()`
////

[[hidden]]
== Decision

Work goes through `+enqueue()+`, in link:../../src/jobs.py[one place].

[source,python]
----
== `hidden()`
----

[TIP]
====
Mind `Queue.size`.
====

== Invariants

* No job calls `enqueue()`.
";

const MARKUPS: [(&str, &str); 3] = [("mdx", MDX), ("rst", RST), ("adoc", ASCIIDOC)];
const CODE: &str = "//- /src/jobs.py\ndef enqueue(job): ...\ndef drain(): ...\n";

fn with_record(extension: &str, text: &str) -> (Project, String) {
    let (project, path) = (
        Project::new(CODE),
        format!("docs/adr/0002-queue.{extension}"),
    );
    project.write(&format!("docs/adr/0001-first.{extension}"), "");
    project.write(&path, text);
    (project, path)
}

pub(super) fn one_record_in_each() -> Project {
    let project = Project::new(CODE);
    for (extension, text) in MARKUPS {
        project.write(&format!("docs/adr/0002-queue.{extension}"), text);
    }
    project
}

#[test]
fn every_markup_reads_alike() {
    for (extension, text) in MARKUPS {
        for text in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let note = all_notes(&with_record(extension, &text).0).remove(1);
            let read =
                ["title", "status", "date", "summary", "symbols", "mentions"].map(|key| &note[key]);
            assert_eq!(
                json!([read, note["invariants"][0]["rule"], edges(&note["edges"])]),
                json!([
                    [
                        "Use a queue",
                        "accepted",
                        "2024-01-05",
                        "Work goes through `enqueue()`, in one place.",
                        ["drain"],
                        ["enqueue", "src/jobs.py", "Queue.size"]
                    ],
                    "No job calls `enqueue()`.",
                    ["amends 0001-first"]
                ]),
                "{text}"
            );
        }
    }
}

#[test]
fn spans_are_those_of_the_file() {
    for (extension, text) in MARKUPS {
        let note = NoteSet::default()
            .parse(&format!("docs/adr/0002-queue.{extension}"), text)
            .remove(0);
        let located = [
            &note.title,
            &note.symbols[0],
            &note.mentions[0].target,
            &note.mentions[2].target,
        ];
        assert_eq!(
            located.map(|it| note.slice(it.span)),
            ["Use a queue", "drain", "enqueue", "Queue.size"]
        );
        let passage = note.passage_at(note.mentions[0].target.span.start).unwrap();
        assert_eq!(note.heading_of(passage), Some("Decision"));
    }
}

#[test]
fn metadata_may_be_a_table() {
    for (extension, text) in [
        (
            "rst",
            "A\n===\n\n+--------+----------+\n| Status | Rejected |\n+--------+----------+\n",
        ),
        (
            "rst",
            "A\n===\n\n======  ========\nStatus  Rejected\n======  ========\n",
        ),
        (
            "rst",
            "A\n===\n\n.. list-table::\n   :widths: 1 3\n\n   * - Status\n     - Rejected\n",
        ),
        ("adoc", "= A\n\n|===\n|Status |Rejected\n|===\n"),
        (
            "adoc",
            "= A\n\n|===\nh|Status\n|Rejected\n\n|Date\n|2024-01-05\n|===\n",
        ),
        ("adoc", "= A\n\nStatus:: Rejected\n"),
    ] {
        assert_eq!(
            all_notes(&with_record(extension, text).0)[1]["status"],
            "rejected",
            "{text}"
        );
    }
}

#[test]
fn a_rule_can_be_added_in_every_markup() {
    for (extension, text) in MARKUPS {
        let (project, _) = with_record(extension, text);
        project.text("note set ADR-2 applies_to src");
        project.text("note set ADR-2 invariants '{forbid_import: os}' --add");
        project.text("confirm ADR-2");
        assert_eq!(project.run("check").code, 0);
        project.write("src/late.py", "import os\n");
        let checked = project.run("check");
        assert!(
            checked.code == 1 && checked.stdout.contains("Never import `os`"),
            "{extension}: {}",
            checked.stdout
        );
    }
}

/// The record that supersedes the sample, and the sample's lines that this changed.
fn superseded(extension: &str, text: &str) -> String {
    let (project, path) = with_record(extension, text);
    project.text("note new 'Drain at night' --summary 'Call `drain()` once.' --symbol drain --supersedes ADR-2");
    project.text("note set ADR-3 title 'Drain `Queue` every night'");
    project.text("note append ADR-3 '```sh\ndrain\n```' --section Usage");
    let (new, old) = (
        project.read(&format!("docs/adr/0003-drain-at-night.{extension}")),
        project.read(&path),
    );
    assert_eq!(all_notes(&project)[1]["status"], "superseded");
    let changed: Vec<&str> = old.lines().filter(|line| !text.contains(line)).collect();
    undated(&format!("{new}~\n{}\n", changed.join("\n")))
}

#[test]
fn a_new_record_takes_after_the_others() {
    expect![[r#"
        .. precedent:
           symbols: [drain]

        ##############################
        3. Drain ``Queue`` every night
        ##############################

        :date: TODAY

        Status
        ******

        Accepted

        Supersedes :doc:`2. Use a queue <0002-queue>`

        Context
        *******

        .. What forces a choice?

        Decision
        ********

        Call ``drain()`` once.

        Consequences
        ************

        .. What gets easier, and what gets harder?

        Usage
        *****

        .. code-block:: sh

           drain
        ~
        Superseded by :doc:`3. Drain at night <0003-drain-at-night>`
    "#]]
    .assert_eq(&superseded("rst", RST));
    expect![[r#"
        ////
        # precedent
        symbols: [drain]
        ////
        = ADR-003 - Drain `Queue` every night

        :date: TODAY

        == Status

        Accepted

        Supersedes xref:0002-queue.adoc[2. Use a queue]

        == Context

        // What forces a choice?

        == Decision

        Call `drain()` once.

        == Consequences

        // What gets easier, and what gets harder?

        == Usage

        [source,sh]
        ----
        drain
        ----
        ~
        Superseded by xref:0003-drain-at-night.adoc[3. Drain at night]
    "#]]
    .assert_eq(&superseded("adoc", ASCIIDOC));
    expect![[r#"
        ---
        id: adr-0003
        kind: decision
        status: accepted
        date: TODAY
        symbols: [drain]
        edges:
          supersedes: ["0002-queue"]
        ---
        # 3. Drain `Queue` every night

        ## Context

        {/* What forces a choice? */}

        ## Decision

        Call `drain()` once.

        ## Consequences

        {/* What gets easier, and what gets harder? */}

        ## Usage

        ```sh
        drain
        ```
        ~
        Superseded by [3. Drain at night](0003-drain-at-night.mdx)
    "#]]
    .assert_eq(&superseded("mdx", MDX));
}

#[test]
fn the_editor_works_in_every_markup() {
    for (extension, header) in [
        ("rst", ".. precedent:\n   symbols: [dra]\n\n"),
        ("adoc", "////\n# precedent\nsymbols: [dra]\n////\n"),
    ] {
        let (project, path) = with_record(extension, &format!("{header}Call ``enqueue()``.\n"));
        let mut editor = project.editor();
        editor.open(&path);
        assert_eq!(editor.diagnostics(&path)[0]["code"], "broken_anchor");
        let completions = editor.request("textDocument/completion", editor.at(&path, "[dra$0]"));
        assert!(completions.to_string().contains("drain"), "{completions}");
        let places = editor.request("textDocument/definition", editor.at(&path, "enq$0ueue"));
        assert!(places.to_string().contains("src/jobs.py"), "{places}");
    }
}
