//! Hashes of code that a formatter cannot change.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::{NoExpand, Regex};
use serde::{Deserialize, Serialize};

/// Changes whenever the same code would get another fingerprint.
pub(crate) const FINGERPRINT_SCHEME: u32 = 1;

/// The first 96 bits of a blake3 hash.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Fingerprint([u8; 12]);

impl Fingerprint {
    /// For a file with no grammar, where only line ends are ignored.
    pub(crate) fn of_plain_text(text: &str) -> Self {
        Self::of([without_ident(text).replace("\r\n", "\n").as_bytes()])
    }

    /// One fingerprint for several, such as a function's overloads.
    pub(crate) fn combine(parts: &[Fingerprint]) -> Self {
        match parts {
            [only] => *only,
            _ => Self::of(parts.iter().map(|part| part.0.as_slice())),
        }
    }

    /// The fingerprint of code with this shape and name.
    pub(super) fn named(self, name: &[u8]) -> Self {
        Self::of([&self.0, name])
    }

    pub(super) fn of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(part);
        }
        let hash = hasher.finalize();
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

impl FromStr for Fingerprint {
    type Err = anyhow::Error;

    fn from_str(hex: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(hex.len() == 24, "a fingerprint has 24 hexadecimal digits");
        let bytes = u128::from_str_radix(hex, 16)?.to_be_bytes();
        Ok(Self(std::array::from_fn(|index| bytes[index + 4])))
    }
}

/// Takes out the blob id that git's `ident` attribute writes into `$Id$` at each checkout.
pub(super) fn without_ident(text: &str) -> Cow<'_, str> {
    static EXPANDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$Id: [0-9a-f]{40,64} \$").expect("the pattern is valid"));
    if text.len() > 40 && text.contains("$Id: ") {
        EXPANDED.replace_all(text, NoExpand("$Id$"))
    } else {
        text.into()
    }
}
