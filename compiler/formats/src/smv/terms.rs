//! Terms in SMV's syntax, with a definition for each that is used several times.

use agentc_rules::{Domain, Evaluator, Expr, ExprId, Exprs, Sort, Unary, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::system::{Kind, Symbol, System};
use crate::enums::{Enums, Names, shared};
use crate::names::Identifiers;
use crate::width::reach;

/// A smaller term is repeated and not defined.
const SMALLEST_DEFINED: u32 = 8;
/// A deeper term is defined, to keep lines readable and parsers' stacks small.
const DEEPEST: u32 = 24;
const LARGEST_TABLE: u64 = 1 << 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Bool,
    Int,
    Enum(Names),
}

impl From<&Domain> for Type {
    fn from(domain: &Domain) -> Self {
        match domain {
            Domain::Bool => Type::Bool,
            Domain::Range { .. } | Domain::Records(_) | Domain::Optional(_) | Domain::Real => {
                Type::Int
            }
            Domain::Enum(names) => Type::Enum(names.clone()),
        }
    }
}

/// Whether a term is about one tick, or about a step, where `Var(x)` is `next(x)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum About {
    Tick,
    Step,
}

#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    LargeNumber,
    Fractions,
}

pub(super) struct Terms<'s> {
    system: &'s System,
    exprs: &'s Exprs,
    pub identifiers: Identifiers,
    pub variables: Vec<String>,
    enums: Enums,
    shared: Vec<bool>,
    definitions: IndexMap<(ExprId, Type, About), String>,
    about: About,
    depth: u32,
    pub obstacle: Option<Obstacle>,
}

fn case(arms: impl IntoIterator<Item = (String, String)>) -> String {
    let mut arms: Vec<(String, String)> = arms.into_iter().collect();
    arms.last_mut().into_iter().for_each(|last| last.0 = "TRUE".to_owned());
    format!(
        "case {}esac",
        arms.iter()
            .map(|(condition, value)| format!("{condition} : {value}; "))
            .collect::<String>()
    )
}

fn either(condition: String, a: String, b: String) -> String {
    case([(condition, a), (String::new(), b)])
}

impl<'s> Terms<'s> {
    pub fn new(system: &'s System, roots: Vec<ExprId>) -> Self {
        let (exprs, mut identifiers) = (&system.exprs, Identifiers::smv());
        let name = |it: &Symbol| match it.kind {
            Kind::Passing => String::new(),
            _ => identifiers.fresh(&it.name),
        };
        let variables = system.symbols.iter().map(name).collect();
        let shared = shared(exprs, roots, 2, SMALLEST_DEFINED);
        let enums = Enums::of(exprs, |var| &system.symbols[var.index()].domain);
        let (definitions, about) = (IndexMap::new(), About::Tick);
        Self {
            system,
            exprs,
            identifiers,
            variables,
            enums,
            shared,
            definitions,
            about,
            depth: 0,
            obstacle: None,
        }
    }

    pub fn show(&mut self, expr: ExprId, ty: &Type, about: About) -> String {
        self.about = about;
        self.term(expr, ty)
    }

    /// The shared terms that have been mentioned, and those that they mention.
    pub fn definitions(&mut self) -> Vec<(String, String)> {
        let mut all = Vec::new();
        while let Some(((expr, ty, about), name)) =
            self.definitions.get_index(all.len()).map(|(key, name)| (key.clone(), name.clone()))
        {
            self.about = about;
            all.push((name, self.converted(expr, &ty)));
        }
        all
    }

    pub fn constant(&mut self, value: i64, ty: &Type) -> String {
        match ty {
            Type::Bool => if value == 0 { "FALSE" } else { "TRUE" }.to_owned(),
            Type::Enum(names) => {
                self.identifiers.constant(&names[(value as usize).min(names.len() - 1)])
            }
            Type::Int => {
                if i32::try_from(value).is_err() {
                    self.obstacle = Some(Obstacle::LargeNumber);
                }
                value.to_string()
            }
        }
    }

    fn defined(&mut self, expr: ExprId, ty: &Type) -> String {
        let (identifiers, number) = (&mut self.identifiers, self.definitions.len() + 1);
        self.definitions
            .entry((expr, ty.clone(), self.about))
            .or_insert_with(|| identifiers.fresh(&format!("t{number}")))
            .clone()
    }

    fn is_leaf(&self, expr: ExprId) -> bool {
        self.exprs.is_constant(expr) || matches!(self.exprs[expr], Expr::Var(_) | Expr::Before(_))
    }

    fn term(&mut self, expr: ExprId, ty: &Type) -> String {
        if self.shared[expr.0 as usize] || self.depth >= DEEPEST && !self.is_leaf(expr) {
            return self.defined(expr, ty);
        }
        self.depth += 1;
        let text = self.converted(expr, ty);
        self.depth -= 1;
        text
    }

    /// A short text for a term that is about to be repeated.
    fn handle(&mut self, expr: ExprId, ty: &Type) -> String {
        if self.is_leaf(expr) { self.converted(expr, ty) } else { self.defined(expr, ty) }
    }

    fn own_type(&self, expr: ExprId) -> Type {
        match self.enums.get(expr) {
            Some(names) => Type::Enum(names.clone()),
            None if self.exprs.sort(expr) == Sort::Bool => Type::Bool,
            None => Type::Int,
        }
    }

    /// The conditions that a term has each of its values, in order.
    fn values(&mut self, expr: ExprId) -> Vec<(i64, String)> {
        let (ty, (min, max)) =
            (self.own_type(expr), self.exprs.sort(expr).bounds().unwrap_or((0, 0)));
        let subject = self.handle(expr, &ty);
        (min..=max)
            .map(|value| (value, format!("{subject} = {}", self.constant(value, &ty))))
            .collect()
    }

    fn converted(&mut self, expr: ExprId, ty: &Type) -> String {
        let (exprs, own) = (self.exprs, self.own_type(expr));
        if let Some((min, max)) = exprs.sort(expr).bounds() {
            [min, max].into_iter().for_each(|bound| drop(self.constant(bound, &Type::Int)));
        }
        match &exprs[expr] {
            Expr::Bool(_) | Expr::Int(_) => self.constant(exprs.as_int(expr).unwrap_or(0), ty),
            Expr::If(..) => self.conditional(expr, ty),
            Expr::Select(position, entries) => {
                let entry = |value: i64| entries.get(value as usize).copied().unwrap_or(entries[0]);
                let arms: Vec<_> = self
                    .values(*position)
                    .into_iter()
                    .map(|(value, test)| (test, self.term(entry(value), ty)))
                    .collect();
                case(arms)
            }
            _ if own == *ty => self.spelled(expr),
            _ if own == Type::Bool && *ty == Type::Int => format!("toint({})", self.spelled(expr)),
            _ => {
                let arms: Vec<_> = self
                    .values(expr)
                    .into_iter()
                    .map(|(value, test)| (test, self.constant(value, ty)))
                    .collect();
                case(arms)
            }
        }
    }

    fn conditional(&mut self, mut expr: ExprId, ty: &Type) -> String {
        let mut arms = Vec::new();
        while let Expr::If(condition, then, otherwise) = self.exprs[expr]
            && (arms.is_empty() || !self.shared[expr.0 as usize])
        {
            arms.push((self.term(condition, &Type::Bool), self.term(then, ty)));
            expr = otherwise;
        }
        arms.push((String::new(), self.term(expr, ty)));
        case(arms)
    }

    fn joined(&mut self, all: &[ExprId], operator: &str, ty: &Type) -> String {
        format!(
            "({})",
            all.iter().map(|&each| self.term(each, ty)).collect::<Vec<_>>().join(operator)
        )
    }

    fn variable(&self, var: VarId, is_next: bool) -> String {
        let name = &self.variables[var.index()];
        if is_next && !matches!(self.system.symbols[var.index()].kind, Kind::Frozen) {
            format!("next({name})")
        } else {
            name.clone()
        }
    }

    fn spelled(&mut self, expr: ExprId) -> String {
        let (exprs, int) = (self.exprs, &Type::Int);
        if exprs.involves_fractions(expr) {
            return self.table(expr);
        }
        match exprs[expr] {
            Expr::Var(var) => self.variable(var, self.about == About::Step),
            Expr::Before(var) => self.variable(var, false),
            Expr::Not(a) => format!("!{}", self.term(a, &Type::Bool)),
            Expr::And(ref all) => self.joined(all, " & ", &Type::Bool),
            Expr::Or(ref all) => self.joined(all, " | ", &Type::Bool),
            Expr::Sum(ref all) => self.joined(all, " + ", int),
            Expr::Equal(a, b) => {
                let fits = |it: ExprId, size: usize| {
                    exprs.sort(it).bounds().is_some_and(|(min, max)| min >= 0 && max < size as i64)
                };
                let ty = match (self.own_type(a), self.own_type(b)) {
                    (Type::Bool, Type::Bool) => Type::Bool,
                    (Type::Enum(names), _) | (_, Type::Enum(names))
                        if fits(a, names.len()) && fits(b, names.len()) =>
                    {
                        Type::Enum(names)
                    }
                    _ => Type::Int,
                };
                self.joined(&[a, b], " = ", &ty)
            }
            Expr::Less(a, b) => self.joined(&[a, b], " < ", int),
            Expr::Multiply(a, b) => self.joined(&[a, b], " * ", int),
            Expr::Div(a, b) | Expr::Mod(a, b) => {
                self.division(a, b, matches!(exprs[expr], Expr::Div(..)))
            }
            Expr::Min(a, b) | Expr::Max(a, b) => {
                let (a, b) = (self.handle(a, int), self.handle(b, int));
                either(
                    format!(
                        "{a} {} {b}",
                        if matches!(exprs[expr], Expr::Min(..)) { '<' } else { '>' }
                    ),
                    a,
                    b,
                )
            }
            Expr::Unary(Unary::Negate, a) => format!("(0 - {})", self.term(a, int)),
            Expr::Unary(Unary::Abs, a) => {
                let a = self.handle(a, int);
                either(format!("{a} < 0"), format!("0 - {a}"), a)
            }
            Expr::Unary(Unary::Clamp { min, max }, a) => {
                let ((low, high), a) =
                    (exprs.sort(a).bounds().unwrap_or((min, max)), self.handle(a, int));
                let below = (low < min).then(|| (format!("{a} < {min}"), min.to_string()));
                let above = (high > max).then(|| (format!("{a} > {max}"), max.to_string()));
                case(below.into_iter().chain(above).chain([(String::new(), a)]))
            }
            Expr::Unary(Unary::Floor | Unary::Ceil | Unary::Round, a) => self.term(a, int),
            Expr::Bool(_) | Expr::Int(_) | Expr::If(..) | Expr::Select(..) => {
                self.converted(expr, &self.own_type(expr))
            }
            Expr::Real(_)
            | Expr::Local(_)
            | Expr::Divide(..)
            | Expr::Pow(..)
            | Expr::Unary(Unary::Elementary(_), _) => self.table(expr),
        }
    }

    /// SMV rounds towards zero, and refuses a divisor that can be zero even where it is guarded.
    fn division(&mut self, a: ExprId, b: ExprId, is_quotient: bool) -> String {
        let least = |it| self.exprs.sort(it).bounds().map_or(-1, |(min, _)| min);
        if least(a) >= 0 && least(b) > 0 {
            return self.joined(&[a, b], if is_quotient { " / " } else { " mod " }, &Type::Int);
        }
        let is_positive = least(b) > 0;
        let (a, b) = (self.handle(a, &Type::Int), self.handle(b, &Type::Int));
        let size = if is_positive {
            b.clone()
        } else {
            case([
                (format!("{b} < 0"), format!("0 - {b}")),
                (format!("{b} > 0"), b.clone()),
                (String::new(), "1".into()),
            ])
        };
        // Only a negative remainder is corrected, so that no step passes 32 bits.
        let corrected = |truncated: String, correction: &str| {
            either(format!("{a} mod {size} < 0"), format!("{truncated} {correction}"), truncated)
        };
        let remainder = corrected(format!("{a} mod {size}"), &format!("+ {size}"));
        let quotient = corrected(format!("{a} / {size}"), "- 1");
        match (is_quotient, is_positive) {
            (false, _) => remainder,
            (true, true) => quotient,
            (true, false) => case([
                (format!("{b} < 0"), format!("0 - {quotient}")),
                (format!("{b} > 0"), quotient),
                (String::new(), "0".into()),
            ]),
        }
    }

    /// SMV has no fractions, so a term with some is listed for each value of its whole parts.
    fn table(&mut self, expr: ExprId) -> String {
        let (exprs, mut parts, mut fractions, mut waiting) =
            (self.exprs, IndexSet::new(), IndexSet::new(), vec![expr]);
        while let Some(id) = waiting.pop() {
            if id != expr && exprs.sort(id) != Sort::Real && !exprs.is_constant(id) {
                parts.insert(id);
            } else if fractions.insert(id) {
                exprs[id].for_each_operand(|operand| waiting.push(operand));
            }
        }
        let size = |&part: &ExprId| {
            exprs.sort(part).bounds().map_or(u64::MAX, |(min, max)| max.abs_diff(min) + 1)
        };
        if exprs.sort(expr) == Sort::Real
            || parts.iter().map(size).fold(1, u64::saturating_mul) > LARGEST_TABLE
        {
            let is_huge = fractions.iter().any(|&id| reach(exprs, id) > Sort::LARGEST as u128);
            self.obstacle = Some(if is_huge { Obstacle::LargeNumber } else { Obstacle::Fractions });
            return String::new();
        }
        self.rows(expr, &Vec::from_iter(parts), &mut FxHashMap::default())
    }

    fn rows(
        &mut self,
        expr: ExprId,
        parts: &[ExprId],
        known: &mut FxHashMap<ExprId, i64>,
    ) -> String {
        let Some((&part, rest)) = parts.split_first() else {
            let value = Evaluator::supposing(self.exprs, known.clone()).int(expr);
            return self.constant(value, &self.own_type(expr));
        };
        let mut arms = Vec::new();
        for (value, test) in self.values(part) {
            known.insert(part, value);
            arms.push((test, self.rows(expr, rest, known)));
        }
        if arms.iter().all(|arm| arm.1 == arms[0].1) { arms.swap_remove(0).1 } else { case(arms) }
    }
}
