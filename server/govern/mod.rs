//! Joins notes to code. Each part owns its cache, and uses only those below it:
//!
//! | part | answers |
//! | --- | --- |
//! | `comparison` | which findings and relaxations a diff adds |
//! | `governance` | every finding of a file, or of a revision |
//! | `drift`, `rules` | whether anchored code has changed; whether it keeps the rules |
//! | `anchors` | what each anchor names, and which notes govern some code |
//! | `baselines` | what anchored code is compared with |
//! | `catalog` | which anchors and rules are written |
//!
//! Nothing writes, except `confirm` and `keep_baselines`.

mod anchor;
mod anchors;
mod baselines;
mod catalog;
mod comparison;
mod drift;
mod finding;
mod governance;
pub(crate) mod packages;
mod rules;

pub(crate) use anchor::{Anchor, AnchorKind, Governing, Resolution, Review, Target};
pub(crate) use anchors::{Citation, NotAnchors, cited_numbers, is_incidental};
pub(crate) use baselines::{RECORDS_FOLDER, record_path};
pub(crate) use catalog::PathPattern;
pub(crate) use comparison::{DiffCheck, Relaxation, RelaxationKind, Verdict};
pub(crate) use drift::{Confirmed, SinceReview};
pub(crate) use finding::{Code, Finding, Fix, Place, Severity};
pub(crate) use governance::{Governance, GovernanceCache};
pub(crate) use rules::workspaces_under_rules;
