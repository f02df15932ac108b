//! The user's switches, one for each surface. Whatever is not turned off is on.

use serde_json::Value;

use crate::api::editor::LensKinds;
use crate::govern::Code;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Settings(pub Value);

impl Settings {
    pub(crate) fn hover(&self) -> bool {
        self.is_on(&["hover"])
    }

    pub(crate) fn code_actions(&self) -> bool {
        self.is_on(&["codeActions"])
    }

    pub(crate) fn note_completion(&self) -> bool {
        self.is_on(&["noteCompletion"])
    }

    pub(crate) fn note_navigation(&self) -> bool {
        self.is_on(&["noteNavigation"])
    }

    pub(crate) fn lenses(&self) -> LensKinds {
        let [callers, tests, notes] =
            ["callers", "tests", "notes"].map(|kind| self.is_on(&["lenses", kind]));
        LensKinds {
            callers,
            tests,
            notes,
        }
    }

    pub(crate) fn shows(&self, code: Code) -> bool {
        let switch = match code {
            Code::Violation | Code::Undetermined | Code::Unchecked => "violations",
            Code::NeedsReview | Code::Unconfirmed => "drift",
            Code::Invariant => "invariants",
            Code::BlastRadius => "blastRadius",
            _ => "lint",
        };
        self.is_on(&["diagnostics", switch])
    }

    /// `false` in place of a group turns off every switch in it.
    fn is_on(&self, path: &[&str]) -> bool {
        let mut value = &self.0;
        path.iter().all(|key| {
            value = &value[key];
            *value != false
        })
    }
}
