//! Connects agent clients to a workspace.
//!
//! Only `init` and `disconnect` write, and only inside the repository.

mod clients;
mod connect;
mod doctor;
mod git_hooks;
mod installation;
mod merge;
mod parts;
mod receipt;
mod report;
mod texts;

pub(crate) use connect::{Disconnect, Init};
pub(crate) use doctor::Doctor;
