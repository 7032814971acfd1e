//! Consts, and the values that come from outside the specification.

use agentc_base::{Code, Diagnostic, likely_spelling};
use agentc_rules::{Domain, ExprId, Real, Sort};
use agentc_semantics::{Symbol, Ty};
use agentc_syntax::ast::{self, ItemKind};
use indexmap::IndexMap;

use super::arithmetic::parse_number;
use super::scope::{Reader, Scope};
use super::symbols::Declared;
use super::{Fallible, Lowerer, error};

/// What may differ between two lowerings of one program.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `--set`: the name of a const or param, and the text of its value.
    pub assignments: Vec<(String, String)>,
    /// A counterfactual's values for consts, which override `assignments`.
    pub counterfactual: Vec<(String, Real)>,
    /// The questions to keep; all, if empty.
    pub only: Vec<String>,
}

impl Settings {
    pub(super) fn keeps(&self, question: &ast::Name) -> bool {
        self.only.is_empty() || self.only.contains(&question.text)
    }
}

/// The values that `--set` gave each name, in order, each with its text.
#[derive(Default)]
struct Given<'a>(IndexMap<&'a str, Vec<(&'a str, Real)>>);

impl<'a> Given<'a> {
    fn note(&mut self, name: &'a str, text: &'a str, value: Real) {
        let values = self.0.entry(name).or_default();
        values.retain(|(_, earlier)| *earlier != value);
        values.push((text, value));
    }

    /// One for each name that was given different values.
    fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().filter_map(|(name, values)| {
            let options: Vec<_> =
                values.iter().map(|(text, _)| format!("`--set {name}={text}`")).collect();
            let (last, earlier) = options.split_last().filter(|_| options.len() > 1)?;
            let message = format!("{last} overrides {}", earlier.join(" and "));
            let help = "only the last value counts; to try several, run the command once for each";
            Some(Diagnostic::new(Code::SetTwice, message).help(help))
        })
    }
}

fn refuse<T>(name: &str, text: &str, expected: &str) -> Fallible<T> {
    let message = format!("`--set {name}={text}` does not fit `{name}`");
    Err(Box::new(
        Diagnostic::new(Code::WrongSet, message).help(format!("`{name}` takes {expected}")),
    ))
}

impl<'p> Lowerer<'p> {
    pub(super) fn apply(&mut self, settings: &Settings) {
        let mut settable: IndexMap<&str, Symbol> = IndexMap::new();
        for (kind, scope) in self.items() {
            if let ItemKind::Const { name, .. } | ItemKind::Param { name, .. } = kind {
                settable.insert(&name.text, scope.symbol(name));
            }
        }
        // A param's range may depend on a const that is set after it.
        let mut params = Vec::new();
        let mut given = Given::default();
        for (name, text) in &settings.assignments {
            match settable.get(name.as_str()).map(|&symbol| (symbol, self.symbols.get(symbol))) {
                Some((symbol, Some(Declared::Const(value)))) => self.attempt(|lowerer| {
                    let value = lowerer.parse_const(
                        name,
                        text,
                        Scope::of(lowerer.program, symbol.item).ty(value),
                    )?;
                    lowerer.consts.insert(symbol, value);
                    given.note(name, text, lowerer.number_of(value));
                    Ok(())
                }),
                Some((symbol, Some(Declared::Param(name, ty)))) => {
                    params.push((symbol, name, ty, text))
                }
                _ => self.report(unknown_name(
                    Code::WrongSet,
                    "--set",
                    "const or param",
                    name,
                    settable.keys().copied(),
                )),
            }
        }
        for (name, number) in &settings.counterfactual {
            let Some(&symbol) = settable.get(name.as_str()) else { continue };
            if let Some(Declared::Const(written)) = self.symbols.get(symbol) {
                let value = match Scope::of(self.program, symbol.item).ty(written) {
                    Ty::Bool => self.model.exprs.truth(*number != Real::default()),
                    _ => self.model.exprs.number(number.clone()),
                };
                self.consts.insert(symbol, value);
            }
        }
        for &symbol in settable.values() {
            if let Some(Declared::Const(value)) = self.symbols.get(symbol) {
                self.attempt(|lowerer| lowerer.const_value(symbol, value).map(drop));
            }
        }
        for (symbol, name, ty, text) in params {
            self.attempt(|lowerer| {
                let domain = lowerer.domain(ty, &Scope::of(lowerer.program, symbol.item))?;
                let value = parse_value(&name.text, text, &domain)?;
                lowerer.fixed.insert(symbol, value);
                given.note(&name.text, text, Real::from_integer(value.into()));
                Ok(())
            });
        }
        given.warnings().for_each(|warning| self.report(warning));
    }

    fn parse_const(&mut self, name: &str, text: &str, ty: Ty) -> Fallible<ExprId> {
        if let Some(domain) = self.domain_of(ty) {
            return Ok(self.model.exprs.value(parse_value(name, text, &domain)?, domain.sort()));
        }
        match parse_number(text.trim()) {
            Some(number) if ty == Ty::Real || number.is_integer() => {
                Ok(self.model.exprs.number(number))
            }
            _ if ty == Ty::Real => refuse(name, text, "a number, such as 2 or 0.25"),
            _ => refuse(name, text, "a whole number"),
        }
    }

    pub(super) fn const_value(&mut self, symbol: Symbol, written: ast::ExprId) -> Fallible<ExprId> {
        if let Some(&value) = self.consts.get(&symbol) {
            return Ok(value);
        }
        let value = self.constant(written, &Scope::of(self.program, symbol.item))?;
        self.consts.insert(symbol, value);
        Ok(value)
    }

    /// An expression that must be known before any run.
    pub(super) fn constant(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<ExprId> {
        let from = self.pending.len();
        let value = self.expr(expr, scope, Reader::Constant.into())?;
        if !self.model.exprs.is_constant(value) {
            return self.not_constant(scope.span_of(expr));
        }
        self.refuse_faults(from).map(|()| value)
    }

    /// A fault among constants is an error.
    pub(super) fn refuse_faults(&mut self, from: usize) -> Fallible<()> {
        let checks = self.pending.split_off(from);
        let Some(failed) = checks.iter().find(|pending| pending.check.holds == ExprId::FALSE)
        else {
            return Ok(());
        };
        let fault = &failed.check.fault;
        let message = agentc_rules::Evaluator::new(&self.model.exprs, &[]).describe(fault);
        error(
            Code::NotAConstant,
            message,
            fault.span,
            "this has no value",
            "change the consts that it uses",
        )
    }

    pub(super) fn not_constant<T>(&self, span: agentc_base::Span) -> Fallible<T> {
        let help = "only numbers, consts and indices may be used here; a param is not a constant";
        error(Code::NotAConstant, "a constant is needed here", span, "this is not constant", help)
    }

    pub(super) fn constant_int(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<i64> {
        let value = self.constant(expr, scope)?;
        match self.model.exprs.as_int(value) {
            Some(value) => Ok(value),
            None => {
                let help = format!("use a whole number within ±{}", Sort::LARGEST);
                error(
                    Code::NotAConstant,
                    "this number is too large, or not whole",
                    scope.span_of(expr),
                    "",
                    help,
                )
            }
        }
    }

    /// A number of ticks or of repetitions.
    pub(super) fn constant_count(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<u32> {
        let value = self.constant_int(expr, scope)?;
        u32::try_from(value).or_else(|_| {
            let help = format!("use a whole number from 0 to {}", u32::MAX);
            error(
                Code::NotAConstant,
                format!("{value} cannot be a count"),
                scope.span_of(expr),
                "",
                help,
            )
        })
    }
}

fn parse_value(name: &str, text: &str, domain: &Domain) -> Fallible<i64> {
    let word = text.trim();
    let (found, expected) = match domain {
        Domain::Bool => (word.parse::<bool>().ok().map(i64::from), "`true` or `false`".to_owned()),
        Domain::Range { min, max } => {
            (word.parse().ok(), format!("a whole number in {min}..{max}"))
        }
        Domain::Enum(values) => {
            let position =
                values.iter().position(|value| Some(value.as_str()) == word.rsplit('.').next());
            (position.map(|at| at as i64), format!("one of {}", values.join(", ")))
        }
    };
    found
        .filter(|value| domain.values().contains(value))
        .map_or_else(|| refuse(name, text, &expected), Ok)
}

/// For a name on the command line that the specification lacks.
pub(super) fn unknown_name<'a>(
    code: Code,
    option: &str,
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let listed: Vec<&str> = known.clone().take(20).collect();
    let help = match likely_spelling(name, known) {
        Some(spelling) => format!("did you mean `{spelling}`?"),
        None if listed.is_empty() => format!("the specification has no {kind}"),
        None => format!("the specification has {}", listed.join(", ")),
    };
    Diagnostic::new(code, format!("`{option}` names `{name}`, which is not a {kind}")).help(help)
}
