//! The language server.
//!
//! One thread owns the salsa database and answers from it, which takes milliseconds. Whatever needs
//! the model lowered, and so may take any time or memory, is done by a child process.

// The protocol's URIs hold a `Cell`, on which their hashes do not depend.
#![allow(clippy::mutable_key_type)]

mod client;
mod diagnostics;
mod documents;
mod features;
mod fixes;
mod following;
mod lines;
mod parent;
mod paths;
mod places;
mod progress;
mod project;
mod publishing;
mod requests;
mod scratch;
mod server;
mod settings;
mod spellings;
mod transport;
mod verdicts;
mod watching;

pub use server::{Ending, serve};
