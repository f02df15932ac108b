//! How a finding is known again after lines have moved.

use rustc_hash::FxHashMap;
use serde_json::json;

use crate::govern::Finding;

pub(crate) type Identity = blake3::Hash;

/// The same for findings that are alike but for their lines.
pub(crate) fn identity(finding: &Finding) -> Identity {
    let Finding {
        code,
        note,
        path,
        symbol,
        matched,
        ..
    } = finding;
    blake3::hash(
        json!([code, note, path, symbol, matched])
            .to_string()
            .as_bytes(),
    )
}

/// Tells apart the findings of one report: a code host shows only one for each fingerprint.
#[derive(Default)]
pub(super) struct Fingerprints(FxHashMap<Identity, u32>);

impl Fingerprints {
    pub(super) fn next(&mut self, finding: &Finding) -> String {
        let identity = identity(finding);
        let count = self.0.entry(identity).or_default();
        *count += 1;
        format!("{}:{count}", &identity.to_hex()[..16])
    }
}
