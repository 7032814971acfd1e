//! The making of parts of the rules from values that are already lowered.

pub mod blocks;
pub mod checks;
pub mod optional;
pub mod record;
pub mod select;
pub mod stand_in;
pub mod variables;
pub mod words;
