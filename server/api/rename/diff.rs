//! The edits to one file, as a diff that `git apply` takes.

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::sites::Edit;
use crate::files::git::binary_patch;
use crate::files::{SOURCE_LIMIT, Text};
use crate::workspace::Snapshot;

pub(super) fn diff(snapshot: &Snapshot, path: &str, edits: &[Edit]) -> Result<String> {
    let bytes = snapshot
        .source()
        .bytes(path, SOURCE_LIMIT)
        .with_context(|| path.to_owned())?;
    let before = Text::decode(&bytes).with_context(|| path.to_owned())?.text;
    let (mut after, mut copied) = (String::new(), 0);
    for edit in edits {
        let kept = before.get(copied..edit.span.start as usize);
        after += kept.with_context(|| format!("{path} changed meanwhile; ask again"))?;
        after += &edit.text;
        copied = edit.span.end as usize;
    }
    after += before.get(copied..).unwrap_or_default();

    let git = snapshot.git().map(|it| &**it);
    let is_reencoded = || git.map_or(Ok(false), |git| git.reencodes(path));
    if str::from_utf8(&bytes).is_err() && !is_reencoded()? {
        return Ok(binary_patch(
            git,
            path,
            &bytes,
            &in_bytes(&bytes, &before, edits),
        ));
    }
    let mark = if bytes.starts_with("\u{feff}".as_bytes()) {
        "\u{feff}"
    } else {
        ""
    };
    let (before, after) = (format!("{mark}{before}"), format!("{mark}{after}"));
    let diff = similar::TextDiff::from_lines(&before, &after);
    // The tab ends a name that holds spaces.
    let end = if path.contains(' ') { "\t" } else { "" };
    Ok(diff
        .unified_diff()
        .context_radius(1)
        .header(&format!("a/{path}{end}"), &format!("b/{path}{end}"))
        .to_string())
}

/// The edits to `text` as edits to the `bytes` that it was decoded from: UTF-16, or UTF-8 with stray bytes.
fn in_bytes(bytes: &[u8], text: &str, edits: &[Edit]) -> Vec<(std::ops::Range<usize>, Vec<u8>)> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let encode = |text: &str| -> Vec<u8> {
        let unit = if encoding == UTF_16BE {
            u16::to_be_bytes
        } else {
            u16::to_le_bytes
        };
        if encoding == UTF_8 {
            text.into()
        } else {
            text.encode_utf16().flat_map(unit).collect()
        }
    };
    // How many bytes each character of `text` came from.
    let widths: Vec<usize> = match encoding == UTF_8 {
        true => {
            let chunks = bytes[mark..].utf8_chunks();
            let widths = chunks.flat_map(|it| {
                it.valid()
                    .chars()
                    .map(char::len_utf8)
                    .chain([it.invalid().len()])
            });
            widths.filter(|&it| it > 0).collect()
        }
        false => text.chars().map(|it| 2 * it.len_utf16()).collect(),
    };
    let (mut characters, mut position) = (text.char_indices().zip(widths).peekable(), mark);
    let mut advance_to = |offset: u32| {
        while let Some((_, width)) = characters.next_if(|it| it.0.0 < offset as usize) {
            position += width;
        }
        position
    };
    let edit = |it: &Edit| {
        (
            advance_to(it.span.start)..advance_to(it.span.end),
            encode(&it.text),
        )
    };
    edits.iter().map(edit).collect()
}
