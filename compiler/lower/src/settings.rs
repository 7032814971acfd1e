//! The values that come from outside the specification.

use agentc_rules::{Domain, ExprId, Real, exactly};
use agentc_semantics::typed::{self, Input, Param, Symbol, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::expr::{arithmetic, constant, data, types};
use crate::mistakes::{BadOption, Failure, Takes};
use crate::{Context, Fallible, Scope, continuous};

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
    /// Whether it keeps the question, or one of its instances.
    pub(crate) fn keeps(&self, question: &typed::Question) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| names_question(name, question))
    }

    pub(crate) fn keeps_instance(&self, question: &typed::Question, name: &str) -> bool {
        self.only.is_empty()
            || self.only.iter().any(|it| *it == question.name.text || is_same_name(it, name))
    }
}

/// Whether a name from `--only` is that of the question, perhaps with indices.
pub fn names_question(name: &str, question: &typed::Question) -> bool {
    let rest = name.strip_prefix(&question.name.text);
    rest.is_some_and(|rest| {
        rest.is_empty() || rest.starts_with('[') && !question.indices.is_empty()
    })
}

pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a.split_whitespace().flat_map(str::chars).eq(b.split_whitespace().flat_map(str::chars))
}

/// Gives each const its value, and returns those that `--set` gave to params.
pub(crate) fn apply(cx: &mut Context, settings: &Settings) -> FxHashMap<Symbol, i64> {
    let program = cx.program;
    let inputs: IndexMap<&str, &Input> =
        program.inputs.iter().map(|input| (program.name_of(input), input)).collect();
    // A param's range may depend on a const that is set after it.
    let (mut params, mut given, mut fixed) = (Vec::new(), Given::default(), FxHashMap::default());
    // So may a record's fields.
    let mut assignments = Vec::from_iter(&settings.assignments);
    let is_record = |input: &&Input| matches!(input, Input::Const(id) if matches!(program[*id].ty, Ty::Record(_)));
    assignments.sort_by_key(|(name, _)| inputs.get(name.as_str()).is_some_and(is_record));
    for (name, text) in assignments {
        match inputs.get(name.as_str()) {
            Some(&&Input::Const(id)) => cx.attempt(|cx| {
                let value = parse_const(cx, text, &program[id])?;
                cx.declared.consts.insert(id, value);
                given.note(name, text, cx.model.exprs.as_number(value).unwrap_or_default());
                Ok(())
            }),
            Some(Input::Param(param)) => params.push((param, text)),
            None => {
                let known = inputs.keys().map(|&it| it.to_owned()).collect();
                cx.report(BadOption::NoSuchInput { name: name.clone(), known }.diagnostic());
            }
        }
    }
    for (name, number) in &settings.counterfactual {
        if let Some(&&Input::Const(id)) = inputs.get(name.as_str()) {
            let value = match program[id].ty {
                Ty::Bool => cx.model.exprs.truth(*number != Real::default()),
                _ => cx.model.exprs.number(number.clone()),
            };
            cx.declared.consts.insert(id, value);
        }
    }
    for input in inputs.values() {
        if let &&Input::Const(id) = input {
            cx.attempt(|cx| match program[id].indices[..] {
                [] => constant::of_const(cx, id).map(drop),
                _ => data::table(cx, id).map(drop),
            });
        }
    }
    for (Param { symbol, name, ty }, text) in params {
        cx.attempt(|cx| {
            if let Some([least, most]) = continuous::bounds(cx, ty)? {
                let number = arithmetic::parse_number(text.trim()).or_else(|| {
                    text.trim().parse().ok().filter(|it: &f64| it.is_finite()).map(exactly)
                });
                let Some(value) = number.filter(|it| least <= *it && *it <= most) else {
                    return refuse(&name.text, text, Takes::Between([least, most]));
                };
                given.note(&name.text, text, value.clone());
                cx.declared.continuous.insert(*symbol, Some(value));
                return Ok(());
            }
            let value = parse_value(&name.text, text, &types::domain(cx, ty, &Scope::default())?)?;
            fixed.insert(*symbol, value);
            given.note(&name.text, text, Real::from_integer(value.into()));
            Ok(())
        });
    }
    given.overridden().for_each(|warning| cx.report(warning.diagnostic()));
    fixed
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
    fn overridden(self) -> impl Iterator<Item = BadOption> {
        self.0.into_iter().filter_map(|(name, values)| {
            let mut earlier = Vec::from_iter(values.iter().map(|it| it.0.to_owned()));
            let last = earlier.pop().filter(|_| !earlier.is_empty())?;
            Some(BadOption::SetTwice { name: name.to_owned(), last, earlier })
        })
    }
}

fn refuse<T>(name: &str, text: &str, takes: Takes) -> Fallible<T> {
    let (name, text) = (name.to_owned(), text.to_owned());
    Err(Box::new(Failure::BadOption(BadOption::Unfit { name, text, takes })))
}

fn parse_const(cx: &mut Context, text: &str, declared: &typed::Const) -> Fallible<ExprId> {
    let (name, ty) = (declared.name.text.as_str(), declared.ty);
    if !declared.indices.is_empty() {
        return refuse(name, text, Takes::Nothing);
    } else if let Ty::Record(id) = ty {
        types::alias(cx, id)?;
    }
    if let Some(domain) = types::of(cx, ty) {
        return Ok(cx.model.exprs.value(parse_value(name, text, &domain)?, domain.sort()));
    }
    match arithmetic::parse_number(text.trim()) {
        Some(number) if ty == Ty::Real || number.is_integer() => Ok(cx.model.exprs.number(number)),
        _ if ty == Ty::Real => refuse(name, text, Takes::Number),
        _ => refuse(name, text, Takes::Integer),
    }
}

fn parse_value(name: &str, text: &str, domain: &Domain) -> Fallible<i64> {
    let scalar = |domain: &Domain, word: &str| {
        let found = match domain {
            Domain::Bool => word.parse::<bool>().ok().map(i64::from),
            Domain::Enum(values) => (0..)
                .zip(values.iter())
                .find(|it| Some(it.1.as_str()) == word.rsplit('.').next())
                .map(|it| it.0),
            _ => word.parse().ok(),
        };
        found.filter(|value| domain.values().contains(value)).ok_or_else(String::new)
    };
    domain.parse(text, &scalar).or_else(|_| refuse(name, text, Takes::Among(domain.clone())))
}
