//! Imports, names, types and who may read what.
//!
//! Each step is a salsa query over one declaration wherever it can be. Other declarations are known
//! only by their outlines, which hold neither bodies nor positions, so an edit inside one agent
//! leaves the checks of every other untouched. Once there is no mistake, `elaborate` makes the
//! [`typed`] tree of what the checks found.

mod access;
mod analysis;
mod builtins;
mod check;
mod database;
mod directory;
mod editor;
mod elaborate;
mod imports;
mod mistakes;
mod outline;
mod pieces;
mod problem;
mod recursion;
mod scope;
#[cfg(test)]
mod tests;
pub mod typed;
mod types;
mod workspace;

pub use analysis::{Analysis, Extra};
pub use editor::{Completion, Description, Heading, Occurrence, QuestionName, Sort};
pub use outline::Kind;
pub use workspace::{Reader, Root, Workspace};
