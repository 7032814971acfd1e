//! Executable rules: their form and their interpreter.
//!
//! The rules are the waist of the compiler. Every engine and exporter reads a [`Model`] and nothing
//! before it, so a new way to write agents is a new lowering and no engine changes.

mod coding;
mod dependence;
mod domain;
mod evaluate;
mod expr;
mod finite;
mod fraction;
mod game;
mod interpret;
mod log;
mod model;
mod notes;
mod question;
mod reals;
mod simplify;
mod statement;
mod survey;
mod values;

pub use coding::{Coding, Layer};
pub use dependence::Dependents;
pub use domain::{Domain, Record};
pub use evaluate::{Evaluator, NUMBER_BITS, Number, apply_binary, apply_unary, show_number};
pub use expr::{Expr, ExprId, Exprs, Real, Sort, Unary};
pub use game::{Aim, Coalition, Game};
pub use interpret::{
    Chooser, Decision, EveryWay, Halt, Happening, Machine, Options, Phase, Stage, State,
};
pub use log::*;
pub use model::*;
pub use notes::*;
pub use question::*;
pub use reals::{
    Continuous, Elementary, exactly, nearest_double, parse_decimal, show_double, show_roughly,
};
pub use statement::*;
pub use values::{Evaluate, Memo};
