//! The prompts and templates that ship in the binary, each written once for all clients.

/// A named file of `texts/`.
pub(crate) struct Text {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! texts {
    ($folder:literal: $($name:literal),+) => {
        &[$(Text { name: $name, text: include_str!(concat!("texts/", $folder, "/", $name, ".md")) }),+]
    };
}

pub(crate) const RULES: &str = include_str!("texts/rules.md");
pub(crate) const CORE_SKILLS: &[Text] = texts!("skills": "checkpoint", "compile", "debug", "lint", "map", "refactor", "remember", "review", "status");
pub(crate) const WORKFLOW_SKILLS: &[Text] = texts!("skills": "design", "document", "implement", "plan", "quick-plan", "specify", "tasks", "verify");
/// Each is a description, an empty line and the instructions.
pub(crate) const SPECIALISTS: &[Text] =
    texts!("roles": "backend", "database", "deployment", "frontend", "git", "security", "testing");
/// How every specialist works, after what it looks for.
pub(crate) const SPECIALIST_METHOD: &str = include_str!("texts/roles/method.md");
pub(crate) const RUNNER: Text = Text {
    name: "runner",
    text: include_str!("texts/roles/runner.md"),
};
pub(crate) const GIT_HOOKS: [(&str, &str); 3] = [
    ("pre-commit", include_str!("texts/git-check.sh.in")),
    ("post-checkout", include_str!("texts/git-index.sh.in")),
    ("post-merge", include_str!("texts/git-index.sh.in")),
];
