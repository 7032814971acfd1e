//! The fields of intentions, judgements and experiments.

use agentc_base::Code;
use agentc_syntax::ast::{Comparison, Domain, ExprId, ExprKind, Field, Name};
use rustc_hash::FxHashMap;

use super::declarations::Sizes;
use super::{Checker, Meaning};
use crate::access::Role;
use crate::outline::Kind;
use crate::problem::listed;
use crate::types::Type;

pub(crate) struct Rule {
    pub name: &'static str,
    pub form: Form,
    /// How many values it takes; `None` for any number.
    values: Option<usize>,
    presence: Presence,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Agent,
    Param,
    /// An expression of any type.
    Value,
    Formula,
    /// A formula that may use `original`.
    Nearness,
    Path,
    Number,
    Integer,
    Word(&'static [&'static str]),
    /// A path, or `const == value`.
    Counterfactual,
    /// `const in domain`
    Variation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Required,
    Optional,
    Repeatable,
}

const fn rule(name: &'static str, form: Form, values: Option<usize>, presence: Presence) -> Rule {
    Rule { name, form, values, presence }
}

const FINDINGS: &[&str] = &["intentional", "unintentional", "undecided"];
const VERDICTS: &[&str] = &["excused", "culpable", "open", "unexplained", "justified"];

pub(crate) const INTENTION: &[Rule] = &[
    rule("actor", Form::Agent, Some(1), Presence::Required),
    rule("outcome", Form::Formula, Some(1), Presence::Required),
    rule("trace", Form::Path, Some(1), Presence::Required),
    rule("score", Form::Formula, Some(1), Presence::Optional),
    rule("allowed", Form::Formula, Some(1), Presence::Optional),
    rule("policy", Form::Path, Some(1), Presence::Optional),
    rule("thresholds", Form::Number, Some(3), Presence::Optional),
    rule("agency", Form::Word(&["all", "positive"]), Some(1), Presence::Optional),
    rule("what_if", Form::Counterfactual, None, Presence::Repeatable),
    rule("vary", Form::Variation, None, Presence::Optional),
    rule("near", Form::Nearness, Some(1), Presence::Optional),
    rule("sampling", Form::Word(&["uniform", "high_agency"]), Some(1), Presence::Optional),
    rule("batch", Form::Integer, Some(1), Presence::Optional),
    rule("limit", Form::Integer, Some(1), Presence::Optional),
    rule("expect", Form::Word(FINDINGS), Some(1), Presence::Optional),
];

pub(crate) const JUDGEMENT: &[Rule] = &[
    rule("norm", Form::Formula, Some(1), Presence::Required),
    rule("assume", Form::Formula, None, Presence::Optional),
    rule("blame", Form::Formula, Some(1), Presence::Required),
    rule("ends", Form::Formula, Some(1), Presence::Optional),
    rule("evidence", Form::Formula, None, Presence::Repeatable),
    rule("ask", Form::Formula, None, Presence::Optional),
    rule("self", Form::Path, Some(1), Presence::Optional),
    rule("actor", Form::Agent, Some(1), Presence::Optional),
    rule("higher", Form::Formula, Some(1), Presence::Optional),
    rule("expect", Form::Word(VERDICTS), Some(1), Presence::Optional),
];

pub(crate) const EXPERIMENT: &[Rule] = &[
    rule("between", Form::Param, Some(1), Presence::Required),
    rule("observe", Form::Value, None, Presence::Required),
    rule("expect", Form::Word(&["separable", "inseparable"]), Some(1), Presence::Optional),
];

impl<'db> Checker<'db, '_> {
    pub(super) fn experiment(&mut self, name: &Name, fields: &'db [Field]) {
        self.fields("an experiment", EXPERIMENT, name, fields);
    }

    pub(super) fn intention(&mut self, name: &Name, fields: &'db [Field]) {
        self.fields("an intention", INTENTION, name, fields);
    }

    pub(super) fn judgement(&mut self, name: &Name, fields: &'db [Field]) {
        self.fields("a judgement", JUDGEMENT, name, fields);
        let named = |name| fields.iter().find(|field| field.name.text == name);
        for (one, other) in [("actor", "higher"), ("higher", "actor")] {
            if let (Some(field), None) = (named(one), named(other)) {
                let problem = self.problem(
                    Code::WrongField,
                    format!("`{one}` needs `{other}`"),
                    field.loc,
                    "alone",
                );
                self.report(problem.help("`higher` is a norm that outranks `norm`, and `actor` the agent whose alternatives count"));
            }
        }
    }

    fn fields(&mut self, what: &str, rules: &[Rule], name: &Name, fields: &'db [Field]) {
        let names = || rules.iter().map(|rule| rule.name);
        let mut given = FxHashMap::default();
        for field in fields {
            let (text, loc) = (field.name.text.as_str(), field.name.loc);
            let Some(rule) = rules.iter().find(|rule| rule.name == text) else {
                // The field that was meant is not also missing.
                given.extend(agentc_base::likely_spelling(text, names()).map(|it| (it, None)));
                let problem = self
                    .problem(
                        Code::WrongField,
                        format!("{what} has no field `{text}`"),
                        loc,
                        "unknown field",
                    )
                    .spelling(self.at(loc), text, names())
                    .help(format!("the fields are {}", listed(names(), "and")));
                self.report(problem);
                continue;
            };
            if let Some(Some(first)) = given.insert(rule.name, Some(loc))
                && rule.presence != Presence::Repeatable
            {
                let help = match rule.values {
                    None => "list the values in one field, with commas between them",
                    Some(_) => "remove one of them",
                };
                let problem = self.problem(
                    Code::WrongField,
                    format!("`{text}` is given twice"),
                    loc,
                    "again",
                );
                self.report(problem.label(self.at(first), "first given here").help(help));
            }
            self.field(rule, field);
        }
        let required = rules.iter().filter(|rule| rule.presence == Presence::Required);
        let lacking: Vec<_> =
            required.map(|it| it.name).filter(|it| !given.contains_key(it)).collect();
        if let Some(first) = lacking.first() {
            let message = format!("{what} needs {}", listed(lacking.iter().copied(), "and"));
            let problem =
                self.problem(Code::WrongField, message, name.loc, "incomplete").missing(first);
            self.report(problem.help(format!("add a line such as `{first}: ..;`")));
        }
    }

    fn field(&mut self, rule: &Rule, field: &'db Field) {
        let has_text =
            field.values.iter().any(|&it| matches!(self.tree[it].kind, ExprKind::Text(_)));
        let wanted = match rule.form {
            Form::Counterfactual if has_text => Some(1),
            _ => rule.values,
        };
        let intact = field.values.iter().all(|&it| self.tree[it].kind != ExprKind::Error);
        if let Some(wanted) = wanted.filter(|&wanted| wanted != field.values.len() && intact) {
            let values =
                if wanted == 1 { "one value".to_owned() } else { format!("{wanted} values") };
            let help = match rule.form {
                Form::Formula | Form::Nearness => "join conditions with `and`",
                Form::Number => "give the lower and upper quotient, then the agency",
                Form::Counterfactual => "give each trace a `what_if` of its own",
                _ => "remove the others",
            };
            let label = format!("given {}", field.values.len());
            let message = format!("`{}` takes {values}", rule.name);
            self.report(self.problem(Code::WrongField, message, field.loc, label).help(help));
        }
        self.begin(if matches!(rule.form, Form::Nearness) { Role::Near } else { Role::Free });
        field.values.iter().for_each(|&value| self.field_value(rule, value));
    }

    fn field_value(&mut self, rule: &Rule, value: ExprId) {
        let (kind, loc) = (&self.tree[value].kind, self.tree[value].loc);
        let wanted = match (rule.form, kind) {
            (_, ExprKind::Error) | (Form::Path | Form::Counterfactual, ExprKind::Text(_)) => return,
            (Form::Agent, _) => {
                self.subject(value);
                return;
            }
            (Form::Formula | Form::Nearness, _) => return self.expect(value, Type::Bool),
            (Form::Value, _) => {
                self.expr(value, Type::Open);
                return;
            }
            (Form::Param, _) => match self.expr(value, Type::Open) {
                Type::Error => return,
                ty if ty != Type::Real && self.kind_named_by(value) == Some(Kind::Param) => return,
                _ => "the name of a param with finitely many values".to_owned(),
            },
            (Form::Number, _) => return self.expect(value, Type::Real),
            (Form::Integer, _) => return self.expect(value, Type::Int),
            (Form::Word(words), ExprKind::Name(word)) if words.contains(&&*word.text) => return,
            (Form::Counterfactual, &ExprKind::Compare(name, Comparison::Equal, new)) => {
                self.record(value, Type::Bool);
                let ty = self.changed_const(name);
                return self.new_value(new, ty);
            }
            (Form::Variation, ExprKind::In(name, domain)) => {
                self.record(value, Type::Bool);
                return self.variation(*name, domain);
            }
            (Form::Word(words), _) => listed(words.iter().copied(), "or"),
            (Form::Path, _) => "a file's name in quotes".to_owned(),
            (Form::Counterfactual, _) => "`const == value`, or a file's name in quotes".to_owned(),
            (Form::Variation, _) => "`const in 1..5` or `const in {a, b}`".to_owned(),
        };
        let mut problem = self.problem(
            Code::WrongField,
            format!("`{}` takes {wanted}", rule.name),
            loc,
            "not allowed here",
        );
        if let (Form::Word(words), ExprKind::Name(word)) = (rule.form, kind) {
            problem = problem.spelling(self.at(loc), &word.text, words.iter().copied());
        }
        self.report(problem.help(format!("write {wanted}")));
    }

    fn variation(&mut self, name: ExprId, domain: &'db Domain) {
        let ty = self.changed_const(name);
        match domain {
            Domain::Named(named) => {
                let found = self.type_name(named, Sizes::Finite);
                self.demand_at(named.loc, found, ty);
            }
            Domain::Range(low, high) => {
                let reported = self.out.problems.len();
                if self.demand(name, ty, Type::Real) {
                    self.new_value(*low, ty);
                    let first_is_wrong = self.out.problems.len() > reported;
                    self.new_value(*high, if first_is_wrong { Type::Error } else { ty });
                }
            }
            Domain::Set(values) => values.iter().for_each(|&value| self.new_value(value, ty)),
        }
    }

    fn new_value(&mut self, value: ExprId, expected: Type<'db>) {
        let found = self.expr(value, expected);
        if !self.demand(value, found, expected)
            && (found, expected) == (Type::Real, Type::Int)
            && let Some(problem) = self.out.problems.last_mut()
        {
            problem.help = vec!["to make the const a real, declare it with a point: `2.0`".into()];
        }
    }

    /// The type of the const that a counterfactual changes.
    fn changed_const(&mut self, id: ExprId) -> Type<'db> {
        let ty = self.expr(id, Type::Open);
        let is_const =
            self.kind_named_by(id) == Some(Kind::Const) && self.split_index(id).1.is_empty();
        if ty == Type::Error || is_const {
            return ty;
        }
        let message = "a counterfactual can change only consts";
        let problem = self.problem(Code::WrongField, message, self.tree[id].loc, "not a const");
        self.report(problem.help("declare a `const`, and use it where the value matters"))
    }

    /// What `x`, `x[..]` or `agent.x` has been found to name.
    pub(super) fn kind_named_by(&self, id: ExprId) -> Option<Kind> {
        let (ExprKind::Name(name) | ExprKind::Member { name, .. }) =
            &self.tree[self.split_index(id).0].kind
        else {
            return None;
        };
        let Meaning::Declared(entity) = self.out.meanings.get(&name.loc)? else { return None };
        Some(entity.kind(self.db))
    }
}
