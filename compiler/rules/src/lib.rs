//! Executable rules: their form, the lowering to them and their interpreter.
//!
//! The rules are the waist of the compiler. Every engine and exporter reads a [`Model`] and nothing
//! before it, so a new way to write agents is a new lowering and no engine changes.

mod budget;
mod evaluate;
mod expr;
mod fraction;
mod interpret;
mod lower;
mod model;
mod question;
mod simplify;

pub use budget::{Budget, Stop};
pub use evaluate::{Evaluator, Number, apply_binary, apply_unary, show_number};
pub use expr::{Expr, ExprId, Exprs, Real, Sort, Unary};
pub use interpret::{Chooser, Decision, Halt, Happening, Machine, Options, Phase, State};
pub use lower::{Settings, lower};
pub use model::*;
pub use question::*;
