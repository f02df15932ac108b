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

pub use anchors::anchor::{Anchor, AnchorKind, Governing, Resolution, Review, Target};
pub use anchors::citations::Citation;
pub use anchors::governing::FileNotes;
pub use changes::files::{ChangeKind, FileChange, OldSymbol, SymbolChange};
pub use changes::relaxations::{Relaxation, RelaxationKind};
pub use changes::verdict::Verdict;
pub use changes::weakening::weakened;
pub use drift::confirm::Confirmed;
pub use drift::record::{RECORDS_FOLDER, record_path};
pub use drift::since::SinceReview;
pub use finding::{Code, Finding, Fix, Place, Severity};
pub use governance::{Governance, Host, Inputs};
pub use memo::Memo;
