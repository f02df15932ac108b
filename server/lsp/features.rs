//! The protocol's standard requests, each translated to and from `api::editor`.

use std::time::{Duration, Instant};

use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::protocol::{UnresolvedLens, command};
use super::view::ClientView;
use crate::api::editor::{self, Completion, CompletionKind, Count, Shows, Style, Trigger};
use crate::syntax::Kind;

/// A lens is blank until it has its count, so those that are quick to count are sent with it.
const EAGER_COUNTING: Duration = Duration::from_millis(10);

pub(super) fn hover(
    view: &ClientView,
    path: &str,
    position: Position,
    shows_drift: bool,
) -> Option<Hover> {
    let offset = view
        .offset(path, position)
        .filter(|_| view.settings.hover())?;
    let linker = |text: &str, path: &str, line| match view.abilities.wants_hover_links() {
        true => view.link(text, path, view.snapshot.graph().file(path).map(|_| line)),
        false => text.to_owned(),
    };
    let hover = editor::hover(
        &view.snapshot,
        path,
        offset,
        Style {
            linker: &linker,
            shows_drift,
        },
    )?;
    let (kind, value) = match view.abilities.prefers_markdown() {
        true => (MarkupKind::Markdown, hover.markdown),
        false => (MarkupKind::PlainText, editor::plain_text(&hover.markdown)),
    };
    let contents = HoverContents::Markup(MarkupContent { kind, value });
    Some(Hover {
        contents,
        range: Some(view.range(path, hover.span)),
    })
}

pub(super) fn lenses(view: &ClientView, path: &str, version: Option<i32>) -> Option<Vec<CodeLens>> {
    let lenses = editor::lenses(&view.snapshot, path, view.settings.lenses());
    let (uri, deadline) = (view.uri(path), Instant::now() + EAGER_COUNTING);
    let mut counted = editor::counted_offers(&view.snapshot, path);
    let translate = |lens: editor::Lens| {
        let (command, data) = match lens.shows {
            Shows::Offer(offer) => (Some(view.command(path, offer)?), None),
            Shows::Count(count) if Instant::now() < deadline => (
                Some(view.command(path, counted(count, lens.span.start)?)?),
                None,
            ),
            Shows::Count(count) => (
                None,
                Some(json!(UnresolvedLens {
                    uri: uri.clone(),
                    version,
                    offset: lens.span.start,
                    count
                })),
            ),
        };
        Some(CodeLens {
            range: view.range(path, lens.span),
            command,
            data,
        })
    };
    let mut lenses: Vec<_> = lenses.into_iter().filter_map(translate).collect();
    // Neovim shuffles the lenses that start in the same column.
    for row in lenses.chunk_by_mut(|a, b| a.range.start == b.range.start) {
        for (lens, place) in row.iter_mut().zip(0..) {
            lens.range.start.character += place;
            lens.range.end = lens.range.end.max(lens.range.start);
        }
    }
    Some(lenses)
}

pub(super) fn count(view: &ClientView, path: &str, count: Count, offset: u32) -> Option<Command> {
    view.command(
        path,
        editor::counted_offers(&view.snapshot, path)(count, offset)?,
    )
}

pub(super) fn completion(
    view: &ClientView,
    path: &str,
    position: Position,
    context: Option<CompletionContext>,
) -> Option<CompletionResponse> {
    let offset = view
        .offset(path, position)
        .filter(|_| view.settings.note_completion())?;
    let trigger = match context.and_then(|it| it.trigger_character).as_deref() {
        Some(" ") => Trigger::Space,
        _ => Trigger::Other,
    };
    let found = editor::complete(&view.snapshot, path, offset, trigger)?;
    let has_label_details = view.abilities.takes_label_details();
    let suggest_again = (view.abilities.has_command(command::TRIGGER_SUGGEST))
        .then(|| Command::new("Suggest".into(), command::TRIGGER_SUGGEST.into(), None));
    let item = |(rank, item): (usize, Completion)| CompletionItem {
        kind: Some(completion_kind(item.kind)),
        detail: Some(item.detail.clone()).filter(|it| !it.is_empty()),
        label_details: has_label_details.then_some(CompletionItemLabelDetails {
            detail: None,
            description: Some(item.detail),
        }),
        // The items are already matched and ranked, so the editor is to keep them all, in order.
        filter_text: Some(found.typed.clone()),
        sort_text: Some(format!("{rank:03}")),
        text_edit: Some(TextEdit::new(view.range(path, item.span), item.text).into()),
        command: suggest_again.clone().filter(|_| item.leads_on),
        label: item.label,
        ..CompletionItem::default()
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    Some(
        CompletionList {
            is_incomplete: true,
            items,
        }
        .into(),
    )
}

fn completion_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Note => CompletionItemKind::REFERENCE,
        CompletionKind::File => CompletionItemKind::FILE,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
        CompletionKind::Symbol(Kind::Function | Kind::Macro) => CompletionItemKind::FUNCTION,
        CompletionKind::Symbol(Kind::Module) => CompletionItemKind::MODULE,
        CompletionKind::Symbol(kind) if kind.is_function() => CompletionItemKind::METHOD,
        CompletionKind::Symbol(kind) if kind.is_type() => CompletionItemKind::CLASS,
        CompletionKind::Symbol(_) => CompletionItemKind::VARIABLE,
    }
}

pub(super) fn definition(
    view: &ClientView,
    path: &str,
    position: Position,
) -> Option<GotoDefinitionResponse> {
    let offset = view
        .offset(path, position)
        .filter(|_| view.settings.note_navigation())?;
    let (span, places) = editor::definition(&view.snapshot, path, offset)?;
    let locations = view.locations(&places);
    if !view.abilities.takes_links() {
        return Some(locations.into());
    }
    let origin_selection_range = Some(view.range(path, span));
    let link = |Location { uri, range }| LocationLink {
        origin_selection_range,
        target_uri: uri,
        target_range: range,
        target_selection_range: range,
    };
    Some(locations.into_iter().map(link).collect::<Vec<_>>().into())
}

pub(super) fn references(
    view: &ClientView,
    path: &str,
    position: Position,
) -> Option<Vec<Location>> {
    let offset = view
        .offset(path, position)
        .filter(|_| view.settings.note_navigation())?;
    Some(view.locations(&editor::references(&view.snapshot, path, offset)?))
}
