//! Git's binary patch, for a file whose text a unified diff in UTF-8 cannot hold.

use std::ops::Range;

use anyhow::Result;
use sha2::Digest;

use super::{Git, fields, hexadecimal};
use crate::files::paths;

const BASE85: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_PER_LINE: usize = 52;
const LONGEST_INSERTION: usize = 0x7f;

impl Git {
    /// Whether git converts the file to UTF-8 before it compares or patches it.
    pub(crate) fn reencodes(&self, path: &str) -> Result<bool> {
        let answer = self.run(["check-attr", "-z", "working-tree-encoding", "--", path])?;
        Ok(fields(&answer)
            .nth(2)
            .is_some_and(|it| it != "unspecified" && it != "unset"))
    }
}

/// A patch that replaces some ranges of `before`, given in order. The file must be under 16 MiB.
pub(crate) fn binary_patch(
    git: Option<&Git>,
    path: &str,
    before: &[u8],
    edits: &[(Range<usize>, Vec<u8>)],
) -> String {
    let (mut after, mut steps, mut copied) = (Vec::<u8>::new(), Vec::<u8>::new(), 0);
    for (range, bytes) in edits
        .iter()
        .chain([&(before.len()..before.len(), Vec::new())])
    {
        if range.start > copied {
            steps.push(0xff);
            steps.extend((copied as u32).to_le_bytes());
            steps.extend(&((range.start - copied) as u32).to_le_bytes()[..3]);
        }
        for part in bytes.chunks(LONGEST_INSERTION) {
            steps.push(part.len() as u8);
            steps.extend(part);
        }
        after.extend(before[copied..range.start].iter().chain(bytes));
        copied = range.end;
    }
    let delta = [varint(before.len()), varint(after.len()), steps].concat();
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&delta, 6);
    let lines: String = deflated.chunks(BYTES_PER_LINE).map(encoded_line).collect();

    let is_sha256 = git
        .and_then(Git::head)
        .is_some_and(|it| it.as_str().len() == 64);
    let [old, new] = [before, &after].map(|bytes| {
        let object = [format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat();
        match is_sha256 {
            true => hexadecimal(&sha2::Sha256::digest(object)),
            false => sha1_smol::Sha1::from(object).digest().to_string(),
        }
    });
    // Unlike those of a plain diff, these paths start at the top of the repository.
    let path = paths::child(git.map_or("", |it| &it.prefix), path);
    format!(
        "diff --git a/{path} b/{path}\nindex {old}..{new}\nGIT binary patch\ndelta {}\n{lines}\n",
        delta.len()
    )
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// A letter for the number of bytes, and five digits for each four of them.
fn encoded_line(bytes: &[u8]) -> String {
    // `A` to `Z` and `a` to `z` follow the ten digits.
    let mut line = String::from(char::from(BASE85[9 + bytes.len()]));
    for group in bytes.chunks(4) {
        let number = (0..4).fold(0, |sum, at| {
            sum << 8 | u32::from(*group.get(at).unwrap_or(&0))
        });
        let digit = |place: u32| char::from(BASE85[(number / 85_u32.pow(place) % 85) as usize]);
        line.extend((0..5).rev().map(digit));
    }
    line + "\n"
}
