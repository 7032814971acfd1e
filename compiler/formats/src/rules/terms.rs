//! Expressions of the rules, in the syntax of the language.

use agentc_rules::{AgentId, Expr, ExprId, Model, Sort, Unary, VarId, show_number};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::enums::{Enums, Names, shared};

/// A term that is larger than this and has several users is written once, under a number.
const LARGEST_REPEATED: u32 = 40;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

pub(super) struct Terms<'m> {
    model: &'m Model,
    enums: Enums,
    repeated: Vec<bool>,
    /// The repeated terms that have been mentioned.
    pub numbered: IndexSet<ExprId>,
    agent: Option<AgentId>,
    /// What that agent calls the conditions that it perceives.
    phrases: FxHashMap<ExprId, &'m str>,
}

impl<'m> Terms<'m> {
    pub fn new(model: &'m Model) -> Self {
        let exprs = &model.exprs;
        let repeated = shared(exprs, exprs.ids().collect(), 3, LARGEST_REPEATED + 1);
        let enums = Enums::of(exprs, |var| &model[var].domain);
        Self {
            model,
            enums,
            repeated,
            numbered: IndexSet::new(),
            agent: None,
            phrases: FxHashMap::default(),
        }
    }

    /// Speaks in this agent's own words from here on.
    pub fn speak_for(&mut self, agent: Option<AgentId>) {
        if std::mem::replace(&mut self.agent, agent) == agent {
            return;
        }
        let model = self.model;
        let phrases = agent.iter().flat_map(|&agent| &model[agent].phrases);
        let of_the_present =
            |expr| model.exprs.variables([expr]).iter().all(|&var| model[var].next.is_none());
        self.phrases = phrases
            .filter(|phrase| of_the_present(phrase.expr))
            .map(|phrase| (phrase.expr, phrase.text.as_str()))
            .collect();
    }

    /// A name of several words stands in square brackets.
    pub fn variable(&self, var: VarId) -> String {
        let variable = &self.model[var];
        let own = variable.agent.filter(|&agent| Some(agent) == self.agent);
        let name = own.and_then(|agent| {
            variable.name.strip_prefix(&self.model[agent].name)?.strip_prefix('.')
        });
        let name = name.unwrap_or(&variable.name);
        if variable.next.is_some() { format!("[{name}]") } else { name.to_owned() }
    }

    pub fn show(&mut self, expr: ExprId, names: Option<&Names>) -> String {
        let mut text = String::new();
        self.spell(expr, Level::Or, names, &mut text);
        text
    }

    fn write(&mut self, expr: ExprId, least: Level, names: Option<&Names>, out: &mut String) {
        if self.repeated[expr.0 as usize] && !self.phrases.contains_key(&expr) {
            *out += &format!("${}", self.numbered.insert_full(expr).0 + 1);
        } else {
            self.spell(expr, least, names, out);
        }
    }

    fn list(
        &mut self,
        all: &[ExprId],
        separator: &str,
        least: Level,
        names: Option<&Names>,
        out: &mut String,
    ) {
        for (position, &each) in all.iter().enumerate() {
            *out += if position == 0 { "" } else { separator };
            self.write(each, least, names, out);
        }
    }

    fn call(&mut self, function: &str, arguments: &[ExprId], out: &mut String) {
        *out += &format!("{function}(");
        self.list(arguments, ", ", Level::Or, None, out);
        out.push(')');
    }

    fn level(&self, expr: ExprId) -> Level {
        let exprs = &self.model.exprs;
        match &exprs[expr] {
            Expr::Or(_) => Level::Or,
            Expr::And(_) => Level::And,
            Expr::Not(_) => Level::Not,
            Expr::Equal(..) | Expr::Less(..) => Level::Comparison,
            Expr::Sum(_) => Level::Sum,
            Expr::Multiply(..)
            | Expr::Divide(..)
            | Expr::Div(..)
            | Expr::Mod(..)
            | Expr::Real(_) => Level::Product,
            _ => Level::Atom,
        }
    }

    fn spell(&mut self, expr: ExprId, least: Level, names: Option<&Names>, out: &mut String) {
        let model = self.model;
        if let Some(phrase) = self.phrases.get(&expr) {
            return *out += phrase;
        }
        if self.level(expr) < least {
            out.push('(');
            self.spell(expr, Level::Or, names, out);
            return out.push(')');
        }
        let mut product = |a, operator, b| {
            self.write(a, Level::Product, None, out);
            *out += operator;
            self.write(b, Level::Atom, None, out);
        };
        match &model.exprs[expr] {
            &Expr::Multiply(a, b) => product(a, " * ", b),
            &Expr::Divide(a, b) => product(a, " / ", b),
            &Expr::Div(a, b) => product(a, " div ", b),
            &Expr::Mod(a, b) => product(a, " mod ", b),
            Expr::Bool(value) => *out += &value.to_string(),
            Expr::Int(value) => {
                *out += &names
                    .and_then(|it| it.get(*value as usize).cloned())
                    .unwrap_or(value.to_string())
            }
            Expr::Real(value) => *out += &show_number(value),
            Expr::Var(var) => *out += &self.variable(*var),
            Expr::Before(var) => *out += &format!("before({})", self.variable(*var)),
            Expr::Local(local) => *out += &model[*local].name,
            Expr::Not(inner) => match model.exprs[*inner] {
                Expr::Equal(a, b) if !self.phrases.contains_key(inner) => {
                    self.compare(a, " != ", b, out)
                }
                Expr::Less(a, b) if !self.phrases.contains_key(inner) => {
                    self.compare(a, " >= ", b, out)
                }
                _ => {
                    *out += "not ";
                    self.write(*inner, Level::Not, None, out);
                }
            },
            Expr::And(all) => self.list(all, " and ", Level::And, None, out),
            Expr::Or(all) => self.list(all, " or ", Level::Or, None, out),
            &Expr::Equal(a, b) => self.compare(a, " == ", b, out),
            &Expr::Less(a, b) => self.compare(a, " < ", b, out),
            Expr::If(..) => self.conditional(expr, names, out),
            Expr::Select(position, entries) => {
                out.push('{');
                self.list(entries, ", ", Level::Or, names, out);
                *out += "}[";
                self.write(*position, Level::Or, None, out);
                out.push(']');
            }
            Expr::Sum(all) => self.sum(all, out),
            &Expr::Min(a, b) => self.call("min", &[a, b], out),
            &Expr::Max(a, b) => self.call("max", &[a, b], out),
            &Expr::Pow(a, b) => self.call("pow", &[a, b], out),
            &Expr::Unary(operator, a) => match operator {
                Unary::Negate => self.call("-", &[a], out),
                Unary::Abs => self.call("abs", &[a], out),
                Unary::Floor => self.call("floor", &[a], out),
                Unary::Ceil => self.call("ceil", &[a], out),
                Unary::Round => self.call("round", &[a], out),
                Unary::Elementary(function) => self.call(function.name(), &[a], out),
                // The `require` before it has shown that it changes nothing.
                Unary::Clamp { .. } => self.write(a, least, names, out),
            },
        }
    }

    fn compare(&mut self, a: ExprId, operator: &str, b: ExprId, out: &mut String) {
        let names = self.enums.get(a).or(self.enums.get(b)).cloned();
        self.list(&[a, b], operator, Level::Sum, names.as_ref(), out);
    }

    fn conditional(&mut self, mut expr: ExprId, names: Option<&Names>, out: &mut String) {
        while let Expr::If(condition, then, otherwise) = self.model.exprs[expr] {
            *out += "if ";
            self.write(condition, Level::Or, None, out);
            *out += " { ";
            self.write(then, Level::Or, names, out);
            *out += " } else ";
            expr = otherwise;
            if self.repeated[expr.0 as usize] {
                break;
            }
        }
        *out += "{ ";
        self.write(expr, Level::Or, names, out);
        *out += " }";
    }

    fn sum(&mut self, all: &[ExprId], out: &mut String) {
        for (position, &term) in all.iter().enumerate() {
            let plus = if position == 0 { "" } else { " + " };
            match self.model.exprs[term] {
                Expr::Int(value) if value < 0 && position > 0 => *out += &format!(" - {}", -value),
                Expr::Unary(Unary::Negate, inner) if position > 0 => {
                    *out += " - ";
                    self.write(inner, Level::Product, None, out);
                }
                _ if self.model.exprs.sort(term) == Sort::Bool => {
                    self.call(&format!("{plus}count"), &[term], out)
                }
                _ => {
                    *out += plus;
                    self.write(term, Level::Sum, None, out);
                }
            }
        }
    }
}
