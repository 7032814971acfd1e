//! The pipeline that the command line and the language server share.

mod compile;
mod outline;
mod read;

pub use compile::{Compilation, Loader, MemoryLoader, Request, compile, compile_text};
pub use outline::outline;
pub use read::read_source;
