//! The pipeline that the command line and the language server share.

mod compile;

pub use compile::{Compilation, Loader, MemoryLoader, Request, compile, compile_text};
