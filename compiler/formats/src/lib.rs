//! The rules in other languages. Each function gives the text, unless one of its diagnostics is an error.

mod dot;
mod enums;
mod mistakes;
mod names;
mod prism;
mod rules;
mod smv;
mod width;

pub use dot::dot;
pub use prism::prism;
pub use rules::{behaviour_rules, rules};
pub use smv::smv;
