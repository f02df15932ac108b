//! What git knows of notes and code as they were.

pub mod answers;
pub mod old_files;
pub mod origins;
pub mod past;
pub mod renames;
