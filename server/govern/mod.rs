//! Joins notes to code: anchors, drift and rules.
//!
//! [`Governance`] is the one way in; each file adds the methods for one job. Nothing writes,
//! except `confirm` and `pin`.

mod anchors;
mod changes;
mod check;
mod drift;
mod finding;
mod governance;
mod history;
mod memo;
mod print;
mod rules;

pub(crate) use anchors::anchor::{Anchor, AnchorKind, Governing, Resolution, Review, Target};
pub(crate) use anchors::citations::Citation;
pub(crate) use changes::files::{ChangeKind, FileChange, OldSymbol, SymbolChange};
pub(crate) use changes::relaxations::{Relaxation, RelaxationKind};
pub(crate) use drift::confirm::Confirmed;
pub(crate) use drift::record::{RECORDS_FOLDER, record_path};
pub(crate) use drift::since::SinceReview;
pub(crate) use finding::{Code, Finding, Fix, Place, Severity};
pub(crate) use governance::{Governance, Host, Inputs};
pub(crate) use memo::Memo;
