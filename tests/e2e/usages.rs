//! The uses that are no plain calls, and what `rename` makes of them.

use crate::support::{Output, Project};

/// `path:line` for each item of one list of an answer.
fn places(project: &Project, question: &str, list: &str) -> Vec<String> {
    let answer = project.json(question);
    let items = answer[list].as_array().unwrap().iter();
    items
        .map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]))
        .collect()
}

#[test]
fn a_keyword_uses_the_field_that_it_sets() {
    let project = Project::new(
        "
//- /models.py
class Parcel(BaseModel):
    grams: int = 0
class Letter:
    grams: int = 0
    def __init__(self, grams): ...
//- /desk.py
from models import Letter, Parcel
Parcel(grams=5)
Letter(grams=5)
",
    );
    assert_eq!(
        places(&project, "usages Parcel.grams", "usages"),
        ["desk.py:2"]
    );
    assert!(places(&project, "usages Letter.grams", "usages").is_empty());
}

#[test]
fn a_type_alias_has_members() {
    let project = Project::new(
        "
//- /types.ts
export type Parcel = { grams: number } & { to: { grams: string } };
//- /post.ts
import type { Parcel } from './types';
export const stamp = (parcel: Parcel) => parcel.grams;
export const other = (parcel: Parcel) => parcel.to.grams;
",
    );
    assert_eq!(
        places(&project, "usages Parcel.grams", "usages"),
        ["post.ts:2"]
    );
}

#[test]
fn a_lazy_import_uses_the_default_export() {
    let project = Project::new(
        "
//- /Page.tsx
export default function Page() {}
//- /app.tsx
const Later = lazy(() => import('./Page'));
",
    );
    assert_eq!(places(&project, "usages Page", "usages"), ["app.tsx:1"]);
}

#[test]
fn each_constructor_has_its_own_callers() {
    let project = Project::new(
        "
//- /Box.java
class Box {
  Box() {}
  Box(int size) {}
  Box(String name) { this(1); }
}
//- /Use.java
class Use {
  Box a() { return new Box(); }
  Box b() { return new Box(1); }
  Box c() { return new Box(\"c\"); }
}
",
    );
    assert_eq!(
        places(&project, "callers Box.java:2", "callers"),
        ["Use.java:2"]
    );
    assert_eq!(
        places(&project, "callers Box.java:3", "callers"),
        ["Box.java:4", "Use.java:3"]
    );
    assert_eq!(places(&project, "callers Box", "callers").len(), 4);
}

#[test]
fn renamed_code_still_runs() {
    let project = Project::new(
        "
//- /pdf.ts
export function printPdf() {}
export function useHorn() {
  function honk() {}
  return { honk };
}
//- /Menu.vue
<script setup>
import { useHorn } from './pdf';
const { honk } = useHorn();
async function click() {
  const { printPdf } = await import('./pdf');
  printPdf();
}
</script>
<template><a @click=\"click(); honk()\" /></template>
",
    );
    for names in ["printPdf toPdf", "useHorn.honk toot", "click press"] {
        let patch = project.text(&format!("rename {names}"));
        Output::of(project.program("git").arg("apply"), &patch).success();
    }
    assert!(project.read("pdf.ts").contains("return { honk: toot };"));
    let menu = project.read("Menu.vue");
    for line in [
        "const { honk } =",
        "const { toPdf: printPdf } =",
        "  printPdf();",
        "@click=\"press(); honk()\"",
    ] {
        assert!(menu.contains(line), "{line} in {menu}");
    }
}
