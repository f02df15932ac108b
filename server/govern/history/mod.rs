//! What git knows of notes and code as they were.

pub mod answers;
pub mod origins;
pub mod past;
