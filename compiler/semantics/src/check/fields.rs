//! The fields of intentions, judgements and experiments.

use agentc_syntax::ast::{Comparison, Domain, ExprId, ExprKind, Field, Inquiry, Name};
use rustc_hash::FxHashMap;

use super::declarations::Sizes;
use super::{Checker, Meaning};
use crate::access::Role;
use crate::mistakes::Mistake;
use crate::outline::Kind;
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

const INTENTION: &[Rule] = &[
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

const JUDGEMENT: &[Rule] = &[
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

const EXPERIMENT: &[Rule] = &[
    rule("between", Form::Param, Some(1), Presence::Required),
    rule("observe", Form::Value, None, Presence::Required),
    rule("expect", Form::Word(&["separable", "inseparable"]), Some(1), Presence::Optional),
];

pub(crate) fn rules(of: Inquiry) -> &'static [Rule] {
    match of {
        Inquiry::Intention => INTENTION,
        Inquiry::Judgement => JUDGEMENT,
        Inquiry::Experiment => EXPERIMENT,
    }
}

impl<'db> Checker<'db, '_> {
    pub(super) fn fields(&mut self, of: Inquiry, name: &Name, fields: &'db [Field]) {
        let rules = rules(of);
        let names = || rules.iter().map(|rule| rule.name);
        let mut given = FxHashMap::default();
        for field in fields {
            let (text, loc) = (field.name.text.as_str(), field.name.loc);
            let Some(rule) = rules.iter().find(|rule| rule.name == text) else {
                // The field that was meant is not also missing.
                given.extend(agentc_base::likely_spelling(text, names()).map(|it| (it, None)));
                let fields = names().collect();
                self.report(loc, Mistake::UnknownField { of, name: text, fields });
                continue;
            };
            if let Some(Some(first)) = given.insert(rule.name, Some(loc))
                && rule.presence != Presence::Repeatable
            {
                let (first, takes_many) = (self.at(first), rule.values.is_none());
                self.report(loc, Mistake::FieldTwice { name: text, first, takes_many });
            }
            self.field(rule, field);
        }
        let required = rules.iter().filter(|rule| rule.presence == Presence::Required);
        let lacking: Vec<_> =
            required.map(|it| it.name).filter(|it| !given.contains_key(it)).collect();
        if !lacking.is_empty() {
            self.report(name.loc, Mistake::MissingFields { of, lacking });
        }
        let named =
            |name| fields.iter().find(|it| of == Inquiry::Judgement && it.name.text == name);
        for (one, other) in [("actor", "higher"), ("higher", "actor")] {
            if let (Some(field), None) = (named(one), named(other)) {
                self.report(field.loc, Mistake::LoneField { name: one, other });
            }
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
            let (name, form, given) = (rule.name, rule.form, field.values.len());
            self.report(field.loc, Mistake::ValueCount { name, form, wanted, given });
        }
        self.begin(if matches!(rule.form, Form::Nearness) { Role::Near } else { Role::Free });
        field.values.iter().for_each(|&value| self.field_value(rule, value));
    }

    fn field_value(&mut self, rule: &Rule, value: ExprId) {
        let (name, form, loc) = (rule.name, rule.form, self.tree[value].loc);
        match (form, &self.tree[value].kind) {
            (_, ExprKind::Error) | (Form::Path | Form::Counterfactual, ExprKind::Text(_)) => {}
            (Form::Agent, _) => _ = self.subject(value),
            (Form::Formula | Form::Nearness, _) => self.expect(value, Type::Bool),
            (Form::Value, _) => _ = self.expr(value, Type::Open),
            (Form::Param, _) => match self.expr(value, Type::Open) {
                Type::Error => {}
                ty if ty != Type::Real && self.kind_named_by(value) == Some(Kind::Param) => {}
                _ => _ = self.report(loc, Mistake::WrongValue { name, form }),
            },
            (Form::Number, _) => self.expect(value, Type::Real),
            (Form::Integer, _) => self.expect(value, Type::Int),
            (Form::Word(words), ExprKind::Name(word)) if words.contains(&&*word.text) => {}
            (Form::Word(words), ExprKind::Name(word)) => {
                self.report(loc, Mistake::WrongWord { name, word: &word.text, words });
            }
            (Form::Counterfactual, &ExprKind::Compare(changed, Comparison::Equal, new)) => {
                self.record(value, Type::Bool);
                let ty = self.changed_const(changed);
                self.new_value(new, ty);
            }
            (Form::Variation, ExprKind::In(varied, domain)) => {
                self.record(value, Type::Bool);
                self.variation(*varied, domain);
            }
            (Form::Word(_) | Form::Path | Form::Counterfactual | Form::Variation, _) => {
                self.report(loc, Mistake::WrongValue { name, form });
            }
        }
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
        match (self.expr(value, expected), expected) {
            (Type::Real, Type::Int) => {
                _ = self.report(self.tree[value].loc, Mistake::RealForWholeConst)
            }
            (found, _) => _ = self.demand(value, found, expected),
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
        self.report(self.tree[id].loc, Mistake::ChangesNoConst)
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
