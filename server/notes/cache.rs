//! Keeps parsed notes in the store, so that a command parses only those whose text has changed.

use super::layout::Layout;
use super::set::Files;
use crate::store::{Key, Store};

pub(super) fn read(store: &Store, layout: &Layout) -> Files {
    store.get(key(layout)).unwrap_or_default()
}

pub(super) fn write(store: &Store, layout: &Layout, files: &Files) {
    store.put(key(layout), files);
}

/// How a note is read depends on its folder's format.
fn key(layout: &Layout) -> Key {
    Key::new("notes", &[format!("{:?}", layout.homes()).as_bytes()])
}

/// The store's format does not describe itself, so it cannot hold a JSON value as such.
pub(super) mod json_text {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use serde_json::Value;

    pub(in crate::notes) fn serialize<S: Serializer>(
        value: &Value,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.collect_str(value)
    }

    pub(in crate::notes) fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Value, D::Error> {
        serde_json::from_str(<&str>::deserialize(input)?).map_err(de::Error::custom)
    }
}
