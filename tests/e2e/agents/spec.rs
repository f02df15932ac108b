//! The spec workflow.

use super::SHOP;
use crate::support::Project;

const SPEC: &str = "specs/001-rotate-keys/spec.md";
const PLAN: &str = "specs/001-rotate-keys/plan.md";
const TASKS: &str = "specs/001-rotate-keys/tasks.md";

fn specified() -> Project {
    let project = Project::committed(SHOP);
    assert!(project.text("spec create Rotate keys").contains(SPEC));
    project.write(
        SPEC,
        "# Rotate keys\n\n- R1: Old keys expire.\n- **R2**: Nobody is logged out.\n",
    );
    project
}

fn problems(project: &Project, options: &str) -> String {
    let output = project.run(&format!("spec check {options}"));
    assert_eq!(output.code, 1, "{output:#?}");
    output.stdout
}

#[test]
fn a_plan_lists_the_notes_that_govern_the_code_it_will_touch() {
    let project = specified();
    project.text("spec plan --touch src/greet.py");
    assert!(project.read(PLAN).contains("No note governs it."));
    project.replace(
        PLAN,
        "## Approach\n",
        "## Approach\n\nChange `validate()`.\n",
    );
    assert!(problems(&project, "").contains("ADR-0007 governs this plan's code but is not listed"));

    project.text("spec plan");
    let plan = project.read(PLAN);
    for part in [
        "Change `validate()`.",
        "`src/greet.py`",
        "[ADR-0007](<../../docs/decisions/0007-tokens.md>)",
        "blocking: HS256 is never accepted.",
    ] {
        assert!(plan.contains(part), "{plan}");
    }
    assert_eq!(project.json("spec plan")["written"], serde_json::json!([]));
    assert!(
        project
            .error("spec plan --touch nothing")
            .contains("`nothing` is no file")
    );
}

#[test]
fn a_name_that_fits_several_symbols_hides_no_note() {
    let project = specified();
    project.write("src/forms.py", "def validate(form):\n    pass\n");
    project.write(PLAN, "# Plan\n\nChange `validate()`.\n");
    project.text("spec plan");
    let doubt = "names several symbols, and ADR-0007 governs src/auth.py#validate";
    assert!(project.read(PLAN).contains(doubt) && problems(&project, "").contains(doubt));
    project.replace(PLAN, "`validate()`", "`src/forms.py#validate`");
    project.text("spec plan");
    assert!(!project.read(PLAN).contains("ADR-0007"));
    project.text("spec check");
}

#[test]
fn a_plans_decisions_become_anchored_notes_once() {
    let project = specified();
    project.text("spec plan --touch validate");
    let decisions = "### Greet in English\n\n`greet()` has no locale.\n\n### Keep two keys\n\nSo that old tokens still work.\n\n## Risks";
    project.replace(PLAN, "## Risks", decisions);
    assert_eq!(problems(&project, "").matches("not a note yet").count(), 2);

    project.text("spec plan --record");
    project.text("spec plan --record");
    let notes = project.json("notes");
    let symbols = |title: &str| {
        let all = notes["notes"].as_array().unwrap();
        assert_eq!(all.len(), 3);
        all.iter().find(|it| it["title"] == title).unwrap()["symbols"].to_string()
    };
    assert_eq!(symbols("Greet in English"), r#"["src/greet.py#greet"]"#);
    assert!(symbols("Keep two keys").contains("src/auth.py#validate"));
    assert!(!problems(&project, "").contains("precedent spec plan"));
}

#[test]
fn the_check_follows_a_spec_from_blank_to_done() {
    let project = specified();
    assert!(project.error("spec tasks").contains("precedent spec plan"));
    project.write(
        PLAN,
        "# Plan\n\n[NEEDS CLARIFICATION: how often?] <!-- [FILL IN: not this] -->\n",
    );
    project.text("spec tasks");
    let found = problems(&project, "");
    assert!(
        found.contains("plan.md:3: [NEEDS CLARIFICATION: how often?]")
            && found.contains("tasks.md:5: [FILL IN"),
        "{found}"
    );
    assert!(
        found.contains("spec.md:4: no task names R2") && !found.contains("not this"),
        "{found}"
    );

    project.write(PLAN, "# Plan\n");
    project.write(
        TASKS,
        "- [x] T1 Expire (R1)\r\n- [ ] T2 Overlap (R2, R9)\r\n",
    );
    assert!(problems(&project, "").contains("tasks.md:2: the spec has no R9"));
    project.replace(TASKS, ", R9", "");
    project.text("spec check");
    assert_eq!(
        project.json("spec tasks")["open_tasks"],
        serde_json::json!(["T2 Overlap (R2)"])
    );
    assert!(problems(&project, "--done").contains("tasks.md:2: not done"));
    for path in [TASKS, "specs/001-rotate-keys/checklist.md"] {
        project.write(path, project.read(path).replace("[ ]", "[x]"));
    }
    project.text("spec check --done");
}

#[test]
fn a_spec_is_chosen_by_name_by_branch_or_as_the_newest() {
    let project = specified();
    project.text("spec create 'Log out'");
    assert!(
        project
            .error("spec create log out")
            .contains("exists already")
    );
    assert_eq!(project.json("spec check")["spec"], "specs/002-log-out");
    for name in ["1", "rotate-keys", SPEC] {
        assert_eq!(
            project.json(&format!("spec check {name}"))["spec"],
            "specs/001-rotate-keys"
        );
    }
    project.git("checkout -qb feature/001-rotate-keys");
    assert_eq!(project.json("spec check")["spec"], "specs/001-rotate-keys");
    assert!(project.error("spec check ../..").contains("no spec"));
}

#[test]
fn a_project_can_override_a_template() {
    let project = Project::new(
        "//- /.precedent/templates/spec.md\n# {{title}} ({{ name }}) {{unknown}}\n//- /.precedent/templates/AGENTS.md\nOurs",
    );
    project.text("spec create 'Keep {{date}}'");
    assert_eq!(
        project.read("specs/001-keep-date/spec.md"),
        "# Keep {{date}} (001-keep-date) {{unknown}}\n"
    );
    assert_eq!(project.text("spec template AGENTS.md"), "Ours\n");
    assert!(project.error("spec template ../x").contains("no template"));
}
