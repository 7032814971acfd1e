//! Whether two guards can never hold together, by their form alone. It does not look at the values of
//! constants, so a translation stays right when `--set` changes them.

use rustc_hash::FxHashMap;

use crate::ast::{Expr, Kind};
use crate::print::{Printer, Variables};

/// How many parts of a guard are looked at.
const MOST_PARTS: usize = 400;

pub enum Shape {
    All(Vec<Shape>),
    Any(Vec<Shape>),
    /// A subject, what it is compared with, and whether it may be less, equal and greater.
    Test(usize, Object, [bool; 3]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    Whole(i64),
    Other(usize),
}

/// Numbers the texts of the operands.
#[derive(Default)]
pub struct Shapes(FxHashMap<String, usize>);

impl Shapes {
    pub fn of(&mut self, printer: &Printer<'_>, guard: &Expr) -> Shape {
        self.shape(printer, guard, true, &mut MOST_PARTS.clone())
    }

    fn shape(
        &mut self,
        printer: &Printer<'_>,
        expr: &Expr,
        truth: bool,
        left: &mut usize,
    ) -> Shape {
        let Some(rest) = left.checked_sub(1) else { return Shape::All(Vec::new()) };
        *left = rest;
        match &*expr.kind {
            _ if let Some(body) = printer.model.formula(expr) => {
                self.shape(printer, body, truth, left)
            }
            Kind::Truth(own) if *own == truth => Shape::All(Vec::new()),
            Kind::Truth(_) => Shape::Any(Vec::new()),
            Kind::Not(inner) => self.shape(printer, inner, !truth, left),
            Kind::Chain(_, rest) if let operator @ ("&" | "|") = rest[0].0 => {
                let operands = expr.kind.operands().into_iter();
                let parts = operands.map(|it| self.shape(printer, it, truth, left)).collect();
                if (operator == "&") == truth { Shape::All(parts) } else { Shape::Any(parts) }
            }
            Kind::Chain(a, rest)
                if let [(operator @ ("=" | "!=" | "<" | "<=" | ">" | ">="), b)] = &rest[..] =>
            {
                let holds = [
                    operator.contains(['<', '!']),
                    *operator != "!=" && operator.contains('='),
                    operator.contains(['>', '!']),
                ];
                let whole =
                    if let Kind::Number(text) = &*b.kind { text.parse().ok() } else { None };
                let object =
                    whole.map_or_else(|| Object::Other(self.number(printer, b)), Object::Whole);
                Shape::Test(self.number(printer, a), object, holds.map(|it| it == truth))
            }
            _ => Shape::Test(self.number(printer, expr), Object::Whole(0), [false, !truth, truth]),
        }
    }

    fn number(&mut self, printer: &Printer<'_>, expr: &Expr) -> usize {
        let (text, fresh) = (printer.any(expr, &Variables::default()), self.0.len());
        let key = text.map_or_else(|_| format!("#{fresh}"), |it| it.to_string());
        *self.0.entry(key).or_insert(fresh)
    }
}

impl Shape {
    pub fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Shape::Any(all), one) | (one, Shape::Any(all)) => {
                all.iter().all(|it| it.excludes(one))
            }
            (Shape::All(all), one) | (one, Shape::All(all)) => {
                all.iter().any(|it| it.excludes(one))
            }
            (Shape::Test(subject, a, first), Shape::Test(other, b, second)) if subject == other => {
                // Where a value can lie, as its side of each of the two objects.
                let sides: &[[usize; 2]] = match (a, b) {
                    _ if a == b => &[[0, 0], [1, 1], [2, 2]],
                    (Object::Whole(a), Object::Whole(b)) if a < b => {
                        &[[0, 0], [1, 0], [2, 0], [2, 1], [2, 2]]
                    }
                    (Object::Whole(_), Object::Whole(_)) => {
                        &[[0, 0], [0, 1], [0, 2], [1, 2], [2, 2]]
                    }
                    _ => return false,
                };
                !sides.iter().any(|&[a, b]| first[a] && second[b])
            }
            _ => false,
        }
    }
}
