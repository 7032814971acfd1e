//! Expressions and names as PRISM writes them. Fractions become doubles there, and so do integers
//! beyond its 32 bits.

use std::f64::consts::E;

use agentc_rules::{Elementary, Expr, ExprId, Exprs, Real, Sort, Unary, VarId, show_number};
use rustc_hash::FxHashMap;

use super::slots::Rules;
use crate::names::Identifiers;
use crate::width::{LARGEST_INT, is_wide, reach, size};

/// A text becomes a `formula` if it is used twice and longer than the first, or longer than the second.
const LONGEST_REPEATED: usize = 40;
const LONGEST: usize = 400;

pub struct Printer<'a> {
    exprs: &'a Exprs,
    names: Vec<String>,
    texts: FxHashMap<ExprId, String>,
    pub formulas: Vec<String>,
    /// The slots that the expressions read.
    pub read: Vec<VarId>,
}

impl<'a> Printer<'a> {
    /// For these expressions only.
    pub fn new(rules: &'a Rules, roots: Vec<ExprId>) -> Self {
        let (exprs, mut names) = (&rules.exprs, Identifiers::prism());
        let mut printer = Self {
            exprs,
            names: rules.slots.iter().map(|(name, _)| names.fresh(name)).collect(),
            texts: FxHashMap::default(),
            formulas: Vec::new(),
            read: exprs.variables(roots.iter().copied()),
        };
        let (all, mut uses) =
            (exprs.closure(roots.iter().copied()), FxHashMap::<ExprId, usize>::default());
        roots.iter().for_each(|&root| *uses.entry(root).or_default() += 1);
        for &id in &all {
            let repeats = matches!(
                exprs[id],
                Expr::Select(..)
                    | Expr::Div(..)
                    | Expr::Mod(..)
                    | Expr::Divide(..)
                    | Expr::Unary(Unary::Abs | Unary::Round, _)
            );
            exprs[id].for_each_operand(|operand| {
                *uses.entry(operand).or_default() += 1 + usize::from(repeats)
            });
        }
        for id in all {
            let mut text = printer.compose(id);
            if text.len() > if uses[&id] > 1 { LONGEST_REPEATED } else { LONGEST }
                && !matches!(exprs[id], Expr::Var(_))
            {
                let name = names.fresh(&format!("f{}", printer.formulas.len() + 1));
                printer.formulas.push(format!("formula {name} = {text};"));
                text = name;
            }
            printer.texts.insert(id, text);
        }
        printer
    }

    pub fn name(&self, slot: VarId) -> &str {
        &self.names[slot.index()]
    }

    pub fn truth(&self, id: ExprId) -> String {
        let text = &self.texts[&id];
        if self.exprs.sort(id) == Sort::Bool { text.clone() } else { format!("({text} != 0)") }
    }

    pub fn number(&self, id: ExprId) -> String {
        let text = &self.texts[&id];
        if self.exprs.sort(id) == Sort::Bool { format!("({text} ? 1 : 0)") } else { text.clone() }
    }

    /// A number with the type of a variable.
    pub fn integer(&self, id: ExprId) -> String {
        let text = self.number(id);
        if is_wide(self.exprs.sort(id)) { format!("floor({text})") } else { text }
    }

    fn compose(&self, id: ExprId) -> String {
        let (sort, number, truth) =
            (self.exprs.sort(id), |a: &ExprId| self.number(*a), |a: &ExprId| self.truth(*a));
        let same = |a: &ExprId| if sort == Sort::Bool { truth(a) } else { number(a) };
        let joined = |all: &[ExprId], each: &dyn Fn(&ExprId) -> String, operator: &str| {
            format!("({})", all.iter().map(each).collect::<Vec<_>>().join(operator))
        };
        let is_double = |sort: Sort| sort == Sort::Real || is_wide(sort);
        // The typed result of an operator that PRISM computes in doubles.
        let whole = |text: String| if is_double(sort) { text } else { format!("floor({text})") };
        let overflows = reach(self.exprs, id) > LARGEST_INT;
        let mut has_double = overflows;
        self.exprs[id].for_each_operand(|a| has_double |= is_double(self.exprs.sort(a)));
        // That of one which it computes in doubles only if an operand is one.
        let typed = |text: String| if has_double { whole(text) } else { text };
        let widening = |is_needed: bool| if is_needed { "1.0 * " } else { "" };
        let arithmetic = |all: &[ExprId], operator: &str| {
            let operands: Vec<String> = all.iter().map(number).collect();
            typed(format!("({}{})", widening(overflows), operands.join(operator)))
        };
        let unless_zero = |b: &ExprId, text: String| match self.exprs.is_constant(*b) {
            true => text,
            false => format!("({} = 0 ? 0 : {text})", number(b)),
        };
        let quotient = |a: &ExprId, b: &ExprId| {
            let ratio = format!("(1.0 * {} / {})", number(a), number(b));
            let divisor = self.exprs.sort(*b).bounds();
            let least = divisor.map_or(1, |(min, max)| min.max(-max).max(1).unsigned_abs());
            let is_wide = size(self.exprs.sort(*a))
                .is_some_and(|size| size.div_ceil(least.into()) > LARGEST_INT);
            let [floor, ceil] = ["floor", "ceil"].map(|way| rounded(way, &ratio, is_wide));
            let text = match divisor {
                Some((0.., _)) => floor,
                _ => format!("({} < 0 ? {ceil} : {floor})", number(b)),
            };
            if is_wide && matches!(self.exprs[id], Expr::Div(..)) { whole(text) } else { text }
        };
        match &self.exprs[id] {
            Expr::Bool(value) => value.to_string(),
            Expr::Int(value @ 0..) => literal(*value),
            Expr::Int(value) => format!("({})", literal(*value)),
            Expr::Real(value) => fraction(value),
            Expr::Var(slot) => self.name(*slot).to_owned(),
            // These have become slots.
            Expr::Before(_) | Expr::Local(_) => String::new(),
            Expr::Not(a) => format!("(!{})", truth(a)),
            Expr::And(all) => joined(all, &truth, " & "),
            Expr::Or(all) => joined(all, &truth, " | "),
            Expr::Sum(all) => arithmetic(all, " + "),
            Expr::Equal(a, b) if [a, b].map(|id| self.exprs.sort(*id)) == [Sort::Bool; 2] => {
                joined(&[*a, *b], &truth, " = ")
            }
            Expr::Equal(a, b) => joined(&[*a, *b], &number, " = "),
            Expr::Less(a, b) => joined(&[*a, *b], &number, " < "),
            Expr::Multiply(a, b) => arithmetic(&[*a, *b], " * "),
            Expr::If(condition, a, b) => {
                format!("({} ? {} : {})", truth(condition), same(a), same(b))
            }
            Expr::Select(position, entries) => {
                select(&number(position), 0, &entries.iter().map(same).collect::<Vec<_>>())
            }
            Expr::Divide(a, b) => {
                unless_zero(b, whole(format!("(1.0 * {} / {})", number(a), number(b))))
            }
            Expr::Div(a, b) => unless_zero(b, quotient(a, b)),
            Expr::Mod(a, b) => {
                let multiple =
                    format!("{}{} * {}", widening(has_double), number(b), quotient(a, b));
                unless_zero(b, whole(format!("({} - {multiple})", number(a))))
            }
            Expr::Min(a, b) => typed(format!("min({}, {})", number(a), number(b))),
            Expr::Max(a, b) => typed(format!("max({}, {})", number(a), number(b))),
            Expr::Pow(a, b) if sort == Sort::Real => {
                format!("pow(1.0 * {}, {})", number(a), number(b))
            }
            Expr::Pow(a, b) => format!("floor(pow(1.0 * {}, {}) + 0.5)", number(a), number(b)),
            Expr::Unary(operator, a) => {
                let (a, round) = (number(a), |way, text: &str| rounded(way, text, is_wide(sort)));
                let bracketed = format!("({a})");
                match *operator {
                    Unary::Elementary(Elementary::Exp) => format!("pow({E}, {a})"),
                    Unary::Elementary(Elementary::Ln) => format!("log({a}, {E})"),
                    Unary::Elementary(Elementary::Sqrt) => format!("pow(1.0 * {a}, 0.5)"),
                    Unary::Elementary(Elementary::Logistic) => {
                        format!("(1 / (1 + pow({E}, -{bracketed})))")
                    }
                    Unary::Floor => round("floor", &bracketed),
                    Unary::Ceil => round("ceil", &bracketed),
                    Unary::Round => format!(
                        "({a} < 0 ? {} : {})",
                        round("ceil", &format!("({a} - 0.5)")),
                        round("floor", &format!("({a} + 0.5)"))
                    ),
                    Unary::Negate => typed(format!("(-{a})")),
                    Unary::Abs => typed(format!("max({a}, -{a})")),
                    Unary::Clamp { min, max } => {
                        typed(format!("min({}, max({}, {a}))", literal(max), literal(min)))
                    }
                }
            }
        }
    }
}

fn literal(value: i64) -> String {
    let fits = u128::from(value.unsigned_abs()) <= LARGEST_INT;
    if fits { value.to_string() } else { format!("{value}.0") }
}

/// `floor` or `ceil` of a text in brackets. PRISM's give 32 bits, so a wide number is rounded in two
/// parts: the nearest multiple of 2^23, and the rest. Neither step loses a digit.
fn rounded(way: &str, text: &str, is_wide: bool) -> String {
    if !is_wide {
        return format!("{way}{text}");
    }
    let high = format!("8388608.0 * floor({text} / 8388608.0 + 0.5)");
    format!("({high} + {way}({text} - {high}))")
}

/// The entry at `position - first`, by halving, so that the text is not deep.
fn select(position: &str, first: usize, entries: &[String]) -> String {
    if entries.len() < 2 {
        return entries.concat();
    }
    let (below, above) = entries.split_at(entries.len() / 2);
    let middle = first + below.len();
    format!(
        "({position} < {middle} ? {} : {})",
        select(position, first, below),
        select(position, middle, above)
    )
}

fn fraction(value: &Real) -> String {
    match show_number(value) {
        text if text.contains('.') && !text.starts_with('-') => text,
        _ => format!("({}.0 / {}.0)", value.numer(), value.denom()),
    }
}
