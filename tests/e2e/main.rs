//! End-to-end tests, which drive the built binary.

mod agents;
mod cache;
mod cli;
mod context;
mod data;
mod discovery;
mod explore;
mod git;
mod govern;
mod incremental;
mod languages;
mod links;
mod lsp;
mod mangled;
mod mcp;
mod notes;
mod reading;
mod review;
mod routes;
mod sidecar;
pub mod support;
mod topology;
mod unread;
mod untrusted;
mod usages;
