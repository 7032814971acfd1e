//! The values that come from outside the specification.

use agentc_base::{Code, Diagnostic, likely_spelling};
use agentc_rules::{Domain, ExprId, Real};
use agentc_semantics::typed::{self, Input, Param, Symbol, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::expr::{arithmetic, constant, types};
use crate::{Context, Fallible, Scope};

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
    pub(crate) fn keeps(&self, question: &typed::Question) -> bool {
        self.only.is_empty() || self.only.contains(&question.name.text)
    }
}

/// Gives each const its value, and returns those that `--set` gave to params.
pub(crate) fn apply(cx: &mut Context, settings: &Settings) -> FxHashMap<Symbol, i64> {
    let program = cx.program;
    let inputs: IndexMap<&str, &Input> =
        program.inputs.iter().map(|input| (program.name_of(input), input)).collect();
    // A param's range may depend on a const that is set after it.
    let (mut params, mut given, mut fixed) = (Vec::new(), Given::default(), FxHashMap::default());
    for (name, text) in &settings.assignments {
        match inputs.get(name.as_str()) {
            Some(&&Input::Const(id)) => cx.attempt(|cx| {
                let value = parse_const(cx, name, text, program[id].value.ty)?;
                cx.declared.consts.insert(id, value);
                given.note(name, text, cx.model.exprs.as_number(value).unwrap_or_default());
                Ok(())
            }),
            Some(Input::Param(param)) => params.push((param, text)),
            None => cx.report(unknown_name(
                Code::WrongSet,
                "--set",
                "const or param",
                name,
                inputs.keys().copied(),
            )),
        }
    }
    for (name, number) in &settings.counterfactual {
        if let Some(&&Input::Const(id)) = inputs.get(name.as_str()) {
            let value = match program[id].value.ty {
                Ty::Bool => cx.model.exprs.truth(*number != Real::default()),
                _ => cx.model.exprs.number(number.clone()),
            };
            cx.declared.consts.insert(id, value);
        }
    }
    for input in inputs.values() {
        if let &&Input::Const(id) = input {
            cx.attempt(|cx| constant::of_const(cx, id).map(drop));
        }
    }
    for (Param { symbol, name, ty }, text) in params {
        cx.attempt(|cx| {
            let value = parse_value(&name.text, text, &types::domain(cx, ty, &Scope::default())?)?;
            fixed.insert(*symbol, value);
            given.note(&name.text, text, Real::from_integer(value.into()));
            Ok(())
        });
    }
    given.warnings().for_each(|warning| cx.report(warning));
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
    let help = format!("`{name}` takes {expected}");
    Err(Box::new(Diagnostic::new(Code::WrongSet, message).help(help)).into())
}

fn parse_const(cx: &mut Context, name: &str, text: &str, ty: Ty) -> Fallible<ExprId> {
    if let Some(domain) = types::of(cx, ty) {
        return Ok(cx.model.exprs.value(parse_value(name, text, &domain)?, domain.sort()));
    }
    match arithmetic::parse_number(text.trim()) {
        Some(number) if ty == Ty::Real || number.is_integer() => Ok(cx.model.exprs.number(number)),
        _ if ty == Ty::Real => refuse(name, text, "a number, such as 2 or 0.25"),
        _ => refuse(name, text, "a whole number"),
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
pub(crate) fn unknown_name<'a>(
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
