//! The explorer: one HTML page that needs no network. `api/explore` fills it with answers.

mod bundle;
pub(crate) mod dates;
mod layout;
pub(crate) mod parts;
pub(crate) mod shape;

pub(crate) use self::bundle::Bundle;
