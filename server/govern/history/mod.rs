//! What git knows of notes and code as they were.

pub(crate) mod answers;
pub(crate) mod old_files;
pub(crate) mod origins;
pub(crate) mod past;
pub(crate) mod renames;
