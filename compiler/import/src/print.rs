//! Expressions in our language, with their types checked on the way.

use std::cell::RefCell;

use agentc_base::Diagnostic;
use rustc_hash::FxHashSet;

use crate::ast::{Expr, Kind, Type};
use crate::mistakes::{Construct, Fallible, Mistake};
use crate::model::{Meaning, Model};

const ROUNDED_TO: &str = "pow(10, 14)";

/// How tightly our operators bind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Iff,
    Implies,
    Or,
    And,
    Not,
    Compare,
    Sum,
    Product,
    Negate,
    Atom,
}

#[derive(Clone)]
pub struct Text {
    text: String,
    level: Level,
    pub ty: Type,
}

/// The positions of some variables among the symbols.
pub type Variables = FxHashSet<usize>;

pub struct Printer<'m> {
    pub model: &'m Model,
    /// For each symbol that has been checked: its type, and the variables that it reads.
    known: Vec<Option<(Type, Variables)>>,
    /// The first constant without a value that has been printed.
    pub unset: RefCell<Option<Diagnostic>>,
}

impl Text {
    pub fn atom(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), level: Level::Atom, ty }
    }

    pub fn equality(name: &str, number: usize) -> Self {
        Self { text: format!("{name} == {number}"), level: Level::Compare, ty: Type::Bool }
    }

    pub fn before(&self) -> Self {
        Self::atom(format!("before({self})"), self.ty)
    }

    /// In brackets, unless it binds at least so tightly.
    pub fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn not(&self) -> Self {
        Self { text: format!("not {}", self.at(Level::Negate)), level: Level::Not, ty: Type::Bool }
    }

    /// Their conjunction, disjunction, sum or product.
    pub fn join(level: Level, all: impl IntoIterator<Item = Self>) -> Self {
        let (operator, unit, ty) = match level {
            Level::And => (" and ", "true", Type::Bool),
            Level::Or => (" or ", "false", Type::Bool),
            Level::Sum => (" + ", "0", Type::Int),
            _ => (" * ", "1", Type::Int),
        };
        let mut all = Vec::from_iter(all.into_iter().filter(|it| it.text != unit));
        if all.len() <= 1 {
            return all.pop().unwrap_or(Self::atom(unit, ty));
        }
        let inner = if level == Level::Product { Level::Negate } else { level };
        let text = Vec::from_iter(all.iter().map(|it| it.at(inner))).join(operator);
        Self { text, level, ty: all.iter().map(|it| it.ty).fold(ty, Ord::max) }
    }

    pub fn binary(&self, operator: &str, level: Level, other: &Self, ty: Type) -> Self {
        let tighter = if level == Level::Compare { Level::Sum } else { Level::Negate };
        let text = format!("{} {operator} {}", self.at(level.max(Level::Sum)), other.at(tighter));
        Self { text, level, ty }
    }

    /// It where the condition holds, and otherwise 0.
    pub fn only_if(self, condition: &Self) -> Self {
        if condition.text == "true" {
            self
        } else {
            Self::atom(format!("if {condition} {{ {self} }} else {{ 0 }}"), self.ty)
        }
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'m> Printer<'m> {
    pub fn new(model: &'m Model) -> Fallible<Self> {
        let mut printer =
            Self { model, known: vec![None; model.symbols.len()], unset: RefCell::default() };
        for &at in &model.order {
            printer.known[at] = Some(match &model.symbols[at].meaning {
                Meaning::Const(ty, _) => (*ty, Variables::default()),
                Meaning::Variable(it, _) => (it.ty(), Variables::from_iter([at])),
                Meaning::Formula(body) => {
                    (printer.any(body, &Variables::default())?.ty, printer.reads(body))
                }
            });
        }
        Ok(printer)
    }

    pub fn reads(&self, expr: &Expr) -> Variables {
        let mut all = Variables::default();
        expr.for_each_name(&mut |name| {
            let at = name.key().and_then(|key| self.model.symbols.get_index_of(&key));
            all.extend(at.iter().flat_map(|&at| &self.known[at]).flat_map(|(_, reads)| reads));
        });
        all
    }

    pub fn now(&self, expr: &Expr, wanted: Type) -> Fallible<Text> {
        self.typed(expr, wanted, &Variables::default())
    }

    pub fn constant(&self, expr: &Expr, wanted: Type) -> Fallible<Text> {
        if self.reads(expr).is_empty() {
            self.now(expr, wanted)
        } else {
            Mistake::NotConstant.fail(expr.span)
        }
    }

    /// A name that reads one of the variables that have been `written` gets its value from before the step.
    pub fn typed(&self, expr: &Expr, wanted: Type, written: &Variables) -> Fallible<Text> {
        let text = self.any(expr, written)?;
        match (text.ty, wanted) {
            (Type::Int, Type::Double) => Ok(text),
            (found, _) if found == wanted => Ok(text),
            (_, Type::Bool) => Mistake::NoTruthValue.fail(expr.span),
            (Type::Bool, _) => Mistake::NoNumber.fail(expr.span),
            _ => Mistake::NoInt.fail(expr.span),
        }
    }

    /// The same for an expression of whatever type.
    pub fn any(&self, expr: &Expr, written: &Variables) -> Fallible<Text> {
        Ok(match &*expr.kind {
            Kind::Number(text) => decimal(text),
            Kind::Truth(truth) => Text::atom(truth.to_string(), Type::Bool),
            Kind::Name(_) | Kind::Label(_) => self.name(expr, written)?,
            Kind::Not(a) => self.typed(a, Type::Bool, written)?.not(),
            Kind::Negate(a) => {
                let inner = self.typed(a, Type::Double, written)?;
                Text { text: format!("-{}", inner.at(Level::Atom)), level: Level::Negate, ..inner }
            }
            Kind::Chain(first, rest) => self.chain(first, rest, written)?,
            Kind::If(arms, otherwise) => {
                let (last, mut text) = (self.any(otherwise, written)?, String::new());
                let mut ty = last.ty;
                for (condition, value) in arms.iter().rev() {
                    let value = self.typed(value, ty.widest(), written)?;
                    let condition = self.typed(condition, Type::Bool, written)?;
                    text += &format!("if {condition} {{ {value} }} else ");
                    ty = ty.max(value.ty);
                }
                Text { text: format!("{text}{{ {last} }}"), level: Level::Iff, ty }
            }
            Kind::Call(name, all) => {
                match all.split_first().and_then(|(first, rest)| first.key().zip(Some(rest))) {
                    Some((function, rest)) if name == "func" => {
                        self.call(&function, rest, expr, written)?
                    }
                    _ => self.call(name, all, expr, written)?,
                }
            }
        })
    }

    fn name(&self, expr: &Expr, written: &Variables) -> Fallible<Text> {
        let key = expr.key().unwrap_or_default();
        let found = self.model.symbols.get_full(&key);
        let found = found.and_then(|(at, _, symbol)| Some((symbol, self.known[at].as_ref()?)));
        let Some((symbol, (ty, reads))) = found else {
            return match &*expr.kind {
                Kind::Label(name) if ["init", "deadlock"].contains(&&**name) => {
                    Construct::Label(name).refuse(expr.span)
                }
                _ => Mistake::Undeclared { name: &key }.fail(expr.span),
            };
        };
        if let Meaning::Const(_, None) = symbol.meaning {
            self.unset.borrow_mut().get_or_insert(Mistake::Unset { name: &key }.at(symbol.span));
        }
        let text = Text::atom(&symbol.name, *ty);
        Ok(if reads.is_disjoint(written) { text } else { text.before() })
    }

    fn chain(&self, first: &Expr, rest: &[(&str, Expr)], written: &Variables) -> Fallible<Text> {
        let wanted = match rest[0].0 {
            "&" | "|" | "=>" | "<=>" => Type::Bool,
            "=" | "!=" if self.any(&rest[0].1, written)?.ty == Type::Bool => Type::Bool,
            _ => Type::Double,
        };
        if let ("=>" | "^", [_, (_, third), ..]) = (rest[0].0, rest) {
            return Construct::Chain(rest[0].0).refuse(third.span);
        }
        let mut so_far = self.typed(first, wanted, written)?;
        for (operator, operand) in rest {
            let next = self.typed(operand, so_far.ty.widest(), written)?;
            let (ours, level, tighter, ty) = match *operator {
                "^" => {
                    so_far = Text::atom(format!("pow({so_far}, {next})"), so_far.ty.max(next.ty));
                    continue;
                }
                "&" => ("and", Level::And, Level::And, Type::Bool),
                "|" => ("or", Level::Or, Level::Or, Type::Bool),
                "=>" => ("->", Level::Implies, Level::Or, Type::Bool),
                "<=>" => ("<->", Level::Iff, Level::Implies, Type::Bool),
                "+" | "-" => (*operator, Level::Sum, Level::Product, so_far.ty.max(next.ty)),
                "*" => ("*", Level::Product, Level::Negate, so_far.ty.max(next.ty)),
                "/" => ("/", Level::Product, Level::Negate, Type::Double),
                "<" | "<=" | ">" | ">=" if so_far.ty == Type::Bool => {
                    return Mistake::OrderedTruths.fail(operand.span);
                }
                "=" => ("==", Level::Compare, Level::Sum, Type::Bool),
                _ => (*operator, Level::Compare, Level::Sum, Type::Bool),
            };
            let left = if matches!(level, Level::Sum | Level::Product) { level } else { tighter };
            let mut text = if so_far.level < left { so_far.at(left) } else { so_far.text };
            text += &format!(" {ours} {}", next.at(tighter));
            so_far = Text { text, level, ty };
        }
        Ok(so_far)
    }

    fn call(&self, name: &str, all: &[Expr], whole: &Expr, written: &Variables) -> Fallible<Text> {
        let wanted = if name == "mod" { Type::Int } else { Type::Double };
        let arguments =
            all.iter().map(|it| self.typed(it, wanted, written)).collect::<Fallible<Vec<_>>>()?;
        let listed = Vec::from_iter(arguments.iter().map(Text::to_string)).join(", ");
        let ty = arguments.iter().map(|it| it.ty).fold(Type::Int, Ord::max);
        Ok(match (name, &arguments[..]) {
            ("min" | "max", [_, _, ..]) | ("pow", [_, _]) => {
                Text::atom(format!("{name}({listed})"), ty)
            }
            ("floor" | "ceil", [_]) => Text::atom(format!("{name}({listed})"), Type::Int),
            // PRISM rounds a half upwards.
            ("round", [only]) => {
                Text::atom(format!("floor({} + 0.5)", only.at(Level::Sum)), Type::Int)
            }
            ("mod", [a, b]) => a.binary("mod", Level::Product, b, Type::Int),
            // Rounded, so that a whole logarithm is whole.
            ("log", [x, base]) if self.reads(whole).is_empty() => Text::atom(
                format!("(round(ln({x}) / ln({base}) * {ROUNDED_TO}) / {ROUNDED_TO})"),
                Type::Double,
            ),
            ("log", [_, _]) => return Construct::VariableLog.refuse(whole.span),
            _ => return Mistake::NoFunction { name, arity: all.len() }.fail(whole.span),
        })
    }

    /// The value of plain arithmetic on constants.
    pub fn double(&self, expr: &Expr, depth: u32) -> Option<f64> {
        match &*expr.kind {
            _ if depth > 16 => None,
            Kind::Number(text) => text.parse().ok(),
            Kind::Name(name) => match &self.model.symbols.get(name)?.meaning {
                Meaning::Const(_, Some(value)) | Meaning::Formula(value) => {
                    self.double(value, depth + 4)
                }
                _ => None,
            },
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(self.double(first, depth + 1)?, |a, (operator, b)| {
                    let b = self.double(b, depth + 1)?;
                    let results = [("+", a + b), ("-", a - b), ("*", a * b), ("/", a / b)];
                    results.into_iter().find(|it| it.0 == *operator).map(|it| it.1)
                })
            }
            _ => None,
        }
    }
}

/// Without an exponent, and with a digit before the point.
fn decimal(text: &str) -> Text {
    if text.bytes().all(|it| it.is_ascii_digit()) {
        return Text::atom(text, Type::Int);
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse().unwrap_or(0_isize);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let padding = "0".repeat(exponent.unsigned_abs() + 1);
    let all = format!("{padding}{whole}{fraction}{padding}");
    let (whole, fraction) =
        all.split_at((padding.len() + whole.len()).saturating_add_signed(exponent));
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    Text::atom(format!("{whole:0>1}.{fraction:0<1}"), Type::Double)
}
