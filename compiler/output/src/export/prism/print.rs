//! Expressions and names as PRISM writes them. Fractions become doubles there.

use agentc_rules::{Expr, ExprId, Exprs, Real, Sort, Unary, VarId, show_number};
use rustc_hash::FxHashMap;

use super::slots::Rules;
use crate::export::names::Identifiers;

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

    fn compose(&self, id: ExprId) -> String {
        let (sort, number, truth) =
            (self.exprs.sort(id), |a: &ExprId| self.number(*a), |a: &ExprId| self.truth(*a));
        let same = |a: &ExprId| if sort == Sort::Bool { truth(a) } else { number(a) };
        let joined = |all: &[ExprId], each: &dyn Fn(&ExprId) -> String, operator: &str| {
            format!("({})", all.iter().map(each).collect::<Vec<_>>().join(operator))
        };
        // The typed result of an operator that PRISM computes in doubles.
        let whole = |text: String| if sort == Sort::Real { text } else { format!("floor({text})") };
        let unless_zero = |b: &ExprId, text: String| match self.exprs.is_constant(*b) {
            true => text,
            false => format!("({} = 0 ? 0 : {text})", number(b)),
        };
        let quotient = |a: &ExprId, b: &ExprId| {
            let ratio = format!("(1.0 * {} / {})", number(a), number(b));
            match self.exprs.sort(*b).bounds() {
                Some((0.., _)) => format!("floor{ratio}"),
                _ => format!("({} < 0 ? ceil{ratio} : floor{ratio})", number(b)),
            }
        };
        match &self.exprs[id] {
            Expr::Bool(value) => value.to_string(),
            Expr::Int(value @ 0..) => value.to_string(),
            Expr::Int(value) => format!("({value})"),
            Expr::Real(value) => fraction(value),
            Expr::Var(slot) => self.name(*slot).to_owned(),
            // These have become slots.
            Expr::Before(_) | Expr::Local(_) => String::new(),
            Expr::Not(a) => format!("(!{})", truth(a)),
            Expr::And(all) => joined(all, &truth, " & "),
            Expr::Or(all) => joined(all, &truth, " | "),
            Expr::Sum(all) => joined(all, &number, " + "),
            Expr::Equal(a, b) if [a, b].map(|id| self.exprs.sort(*id)) == [Sort::Bool; 2] => {
                joined(&[*a, *b], &truth, " = ")
            }
            Expr::Equal(a, b) => joined(&[*a, *b], &number, " = "),
            Expr::Less(a, b) => joined(&[*a, *b], &number, " < "),
            Expr::Multiply(a, b) => joined(&[*a, *b], &number, " * "),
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
            Expr::Mod(a, b) => unless_zero(
                b,
                whole(format!("({} - {} * {})", number(a), number(b), quotient(a, b))),
            ),
            Expr::Min(a, b) => format!("min({}, {})", number(a), number(b)),
            Expr::Max(a, b) => format!("max({}, {})", number(a), number(b)),
            Expr::Pow(a, b) if sort == Sort::Real => {
                format!("pow(1.0 * {}, {})", number(a), number(b))
            }
            Expr::Pow(a, b) => format!("floor(pow(1.0 * {}, {}) + 0.5)", number(a), number(b)),
            Expr::Unary(operator, a) => {
                let (is_fraction, a) = (self.exprs.sort(*a) == Sort::Real, number(a));
                let text = match operator {
                    Unary::Floor => return format!("floor({a})"),
                    Unary::Ceil => return format!("ceil({a})"),
                    Unary::Round => {
                        return format!("({a} < 0 ? ceil({a} - 0.5) : floor({a} + 0.5))");
                    }
                    Unary::Negate => format!("(-{a})"),
                    Unary::Abs => format!("max({a}, -{a})"),
                    Unary::Clamp { min, max } => format!("min({max}, max({min}, {a}))"),
                };
                if is_fraction { whole(text) } else { text }
            }
        }
    }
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
