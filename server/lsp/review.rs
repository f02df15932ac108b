//! `precedent/review`: the report, and the places in it as a list to step through.

use std::future::pending;

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Location, Position, Range};
use tracing::instrument;

use super::errors::failure;
use super::protocol::{Place, Review, ReviewParams, ReviewedPlace};
use super::server::Server;
use super::view::ClientView;
use crate::api::review::{self, ReviewAnswer};
use crate::api::site::Site;
use crate::api::{self, Question, editor};

/// A person can scroll, so the text may be longer than an agent would get.
const REVIEW_TOKENS: usize = 10_000;

impl Server {
    #[instrument(level = "debug", skip_all)]
    pub(super) async fn review(&self, params: ReviewParams) -> Result<Review> {
        let at = self.require(params.uri.as_ref())?;
        self.catch_up(&at).await?;
        let mut request = review::Review::default();
        (request.targets, request.base) = (params.targets.unwrap_or_default(), params.base);
        let review = |view: &ClientView| -> anyhow::Result<Review> {
            let answer = request.answer(&view.snapshot)?;
            let linker = |text: &str, path: &str, line| view.link(text, path, Some(line));
            Ok(Review {
                markdown: editor::linked_report(&view.snapshot, &answer, linker),
                text: api::render(&answer, &[], REVIEW_TOKENS),
                locations: places(view, &answer),
            })
        };
        // An editor that keeps a report current asks while the user types.
        let answer = self.ask_in_background(at, pending(), review).await?;
        answer.map_err(failure)
    }
}

fn places(view: &ClientView, answer: &ReviewAnswer) -> Vec<ReviewedPlace> {
    let place = |role, location, label| ReviewedPlace {
        place: Place { location, label },
        role,
    };
    let notes = answer.notes.iter().filter(|it| it.strong).map(|brief| {
        let mut in_file = view.snapshot.notes().in_file(&brief.path).iter();
        let title = in_file.find(|it| it.id == brief.id).map(|it| it.title.span);
        let location = view.location(&brief.path, title.unwrap_or_default());
        place(
            "note",
            location,
            format!("{}: {}", brief.label, brief.title),
        )
    });
    let findings = answer.findings.iter().map(|it| {
        let label = format!("{}[{}]: {}", it.severity, it.code, it.message);
        place(
            it.severity.as_str(),
            view.location(&it.path, it.span),
            label,
        )
    });
    let symbol = |role, site: &Site| {
        let start = Position::new(site.line.saturating_sub(1), 0);
        let location = Location::new(view.uri(&site.path), Range::new(start, start));
        place(role, location, format!("{role}: {}", site.symbol))
    };
    let changed = (answer.changed.iter())
        .map(|it| symbol(it.change.map_or("reviewed", |_| "changed"), &it.site));
    let impacted = (answer.impacted.iter()).map(|it| symbol("impacted", &it.site));
    let tests = answer.tests.iter().map(|it| symbol("test", &it.site));
    notes
        .chain(findings)
        .chain(changed)
        .chain(impacted)
        .chain(tests)
        .collect()
}
