//! Imports, names, types and who may read what.

mod program;

pub use program::{Builtin, CheckedItem, ItemId, Program, Symbol, Target, Ty};
