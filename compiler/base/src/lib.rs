//! What every other crate shares: places in the source, diagnostics, and the signal to stop.

mod aggregate;
mod budget;
mod code;
mod diagnostic;
mod files;
mod key;
mod lock;
mod modality;
pub mod search;
mod source;
mod table;
mod words;

pub use aggregate::Aggregate;
pub use budget::{Budget, Stop};
pub use code::Code;
pub use diagnostic::{Diagnostic, Fix, Label, Outside};
pub use files::{Files, Readable};
pub use key::{Key, KeyMaker};
pub use lock::lock;
pub use modality::Path;
pub use source::{FileId, Source, Sources, Span, TextRange};
pub use words::{likely_spelling, listed, named, system_words};
