//! What an agent should not leave behind unseen: a blocking note that is broken, unreviewed or
//! weakened, and any new waiver.

use anyhow::Result;

use crate::files::CommitId;
use crate::govern::{Code, Finding, Relaxation, RelaxationKind, Severity};
use crate::hooks::reminders;
use crate::workspace::{Comparison, Snapshot};

pub(super) struct Concern {
    pub kind: Kind,
    /// What it is known by, wherever its line moves.
    pub identity: String,
    /// For drift, a hash of the file: code that had drifted and changes again needs a new look.
    version: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Finding,
    Relaxation,
}

impl Concern {
    pub(super) fn of_relaxation(relaxation: &Relaxation) -> Option<Self> {
        let Relaxation {
            path,
            line,
            message,
            ..
        } = relaxation;
        let counts = match relaxation.kind {
            RelaxationKind::Waiver => true,
            RelaxationKind::WeakenedNote => relaxation.blocking,
            // To confirm a note is what the agent is asked to do.
            RelaxationKind::Confirmation => false,
        };
        counts.then(|| Self {
            kind: Kind::Relaxation,
            identity: format!("{path} {message}"),
            version: String::new(),
            text: format!("{path}:{line}: {message}"),
        })
    }

    pub(super) fn left_out(path: &str) -> Self {
        let text =
            format!("{path}: this file of a blocking note, or of its code, is no longer read");
        Self {
            kind: Kind::Relaxation,
            identity: text.clone(),
            version: String::new(),
            text,
        }
    }

    /// What stays the same for as long as nobody works on it.
    pub(super) fn state(&self) -> String {
        format!("{} {}", self.identity, self.version)
    }

    pub(super) fn on_branch(self, branch: &str) -> Self {
        Self {
            text: format!("on the branch {branch}, {}", self.text),
            ..self
        }
    }

    fn of_finding(finding: &Finding, snapshot: &Snapshot) -> Option<Self> {
        let note = snapshot.notes().get(finding.note_key.as_deref()?)?;
        let is_open = match finding.code {
            Code::Violation => finding.severity == Severity::Error,
            // Drift under a glob keeps no baseline, so no review could clear it.
            Code::NeedsReview => finding.anchor.is_some() && finding.severity > Severity::Hint,
            Code::BrokenAnchor | Code::Unchecked | Code::InvalidNote => {
                finding.severity > Severity::Info
            }
            _ => false,
        };
        (is_open && note.is_blocking()).then(|| Self {
            kind: Kind::Finding,
            identity: reminders::identity(finding),
            version: drifted_code(finding, snapshot),
            text: reminders::finding(finding),
        })
    }
}

fn drifted_code(finding: &Finding, snapshot: &Snapshot) -> String {
    let read = || snapshot.source().read(&finding.path).unwrap_or_default();
    let hash = (finding.code == Code::NeedsReview).then(|| blake3::hash(read().as_bytes()));
    hash.map(|it| it.to_string()).unwrap_or_default()
}

/// Every concern, for a workspace with no commit to compare with.
pub(super) fn all(snapshot: &Snapshot) -> Vec<Concern> {
    let governance = snapshot.governance();
    let findings = governance.findings().iter();
    (findings.filter_map(|it| Concern::of_finding(it, snapshot)))
        .chain(
            governance
                .waivers()
                .iter()
                .filter_map(Concern::of_relaxation),
        )
        .collect()
}

/// The concerns of `new` that none of `bases` brought along.
pub(super) fn since(
    bases: &[CommitId],
    work_tree: &Snapshot,
    new: &Snapshot,
) -> Result<Vec<Concern>> {
    let (mut findings, mut relaxations) = (None::<Vec<Finding>>, Vec::new());
    for base in bases {
        let comparison = Comparison::since(Some(base), work_tree, new);
        let mut added = comparison.findings()?;
        added.retain(|it| {
            findings
                .as_ref()
                .is_none_or(|others| others.iter().any(|other| it.is_same(other)))
        });
        findings = Some(added);

        let mut relaxed = relaxed(&comparison)?;
        for other in bases.iter().filter(|it| *it != base) {
            if !relaxed.is_empty() {
                let theirs = relaxed_by(other, base, work_tree)?;
                relaxed.retain(|it| theirs.iter().all(|other| other.identity != it.identity));
            }
        }
        relaxations.extend(relaxed);
    }
    let findings = findings.iter().flatten();
    let findings = findings.filter_map(|it| Concern::of_finding(it, new));
    Ok(findings.chain(relaxations).collect())
}

fn relaxed(comparison: &Comparison) -> Result<Vec<Concern>> {
    let relaxations = comparison.relaxations()?;
    Ok(relaxations
        .iter()
        .filter_map(Concern::of_relaxation)
        .collect())
}

/// What the history of `commit` has relaxed since it parted from that of `other`.
fn relaxed_by(commit: &CommitId, other: &CommitId, work_tree: &Snapshot) -> Result<Vec<Concern>> {
    let Some(fork) = work_tree.require_git()?.fork_point(commit, other)? else {
        return Ok(Vec::new());
    };
    let there = work_tree.at_commit(commit)?;
    relaxed(&Comparison::since(Some(&fork), work_tree, &there))
}
