//! How answers give a test, and a place that is not certain.

use serde::Serialize;

use crate::graph::reach::ReachingTest;
pub(crate) use crate::graph::site::Site;
use crate::graph::{Confidence, Graph};

/// A test that reaches some code.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct TestSite {
    #[serde(flatten)]
    pub site: Site,
    pub confidence: Confidence,
    /// The number of steps from the test to the code.
    pub distance: u32,
    /// What the test uses on the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
}

impl TestSite {
    pub(crate) fn new(graph: &Graph, test: &ReachingTest) -> Self {
        let through = test.through.map(|it| graph.symbol(it).qualified_name());
        Self {
            site: Site::of_symbol(graph.symbol(test.symbol)),
            confidence: test.confidence,
            distance: test.distance,
            through: through.filter(|name| !name.is_empty()),
        }
    }

    /// How the test gets to the code, to follow its site.
    pub(crate) fn remark(&self) -> String {
        let through = self
            .through
            .as_ref()
            .map(|name| format!(" through `{name}`"));
        through.unwrap_or_default() + doubt(self.confidence)
    }
}

/// What to put after anything that rests on an uncertain edge.
pub(crate) fn doubt(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Exact => "",
        Confidence::Likely => " (likely)",
    }
}
