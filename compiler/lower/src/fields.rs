//! The fields of intentions and judgements.

use agentc_base::{Code, Span};
use agentc_rules::{
    AgentId, Body, Check, Domain, Draw, ExprId, FileName, Intention, Judgement, Part, Real,
    Variation, WhatIf,
};
use agentc_semantics::Ty;
use agentc_syntax::ast::{self, ExprKind, Field};
use num_traits::{One, Signed};

use super::call::Reference;
use super::guard::Pending;
use super::memory::{Origin, Worded, bracketed};
use super::scope::{Reader, Scope};
use super::{Fallible, Lowerer, error, misplaced};

struct Fields<'a, 'p> {
    all: &'p [Field],
    scope: &'a Scope<'p>,
}

impl<'p> Fields<'_, 'p> {
    fn named(&self, name: &'static str) -> impl Iterator<Item = &'p Field> + use<'p> {
        self.all.iter().filter(move |field| field.name.text == name)
    }

    fn values(&self, name: &'static str) -> impl Iterator<Item = ast::ExprId> + use<'p> {
        self.named(name).flat_map(|field| field.values.iter().copied())
    }

    fn value(&self, name: &'static str) -> Option<ast::ExprId> {
        self.values(name).next()
    }

    fn word(&self, name: &'static str) -> Option<&'p str> {
        if let ExprKind::Name(word) = self.scope.kind(self.value(name)?) {
            Some(&word.text)
        } else {
            None
        }
    }

    fn file(&self, value: ast::ExprId) -> Option<FileName> {
        let ExprKind::Text(path) = self.scope.kind(value) else { return None };
        Some(FileName { path: path.clone(), span: self.scope.span_of(value) })
    }
}

fn required<T>(value: Option<T>, name: &str, span: Span) -> Fallible<T> {
    value.map_or_else(
        || {
            error(
                Code::WrongIntentionField,
                format!("`{name}` is missing"),
                span,
                "",
                format!("add `{name}: ..;`"),
            )
        },
        Ok,
    )
}

impl<'p> Lowerer<'p> {
    fn parts(
        &mut self,
        fields: &Fields<'_, 'p>,
        name: &'static str,
        reader: Reader,
    ) -> Fallible<Vec<Part>> {
        let scope = fields.scope;
        fields
            .values(name)
            .map(|expr| {
                self.condition(expr, scope, reader).map(|value| self.part(value, expr, scope))
            })
            .collect()
    }

    fn field(
        &mut self,
        fields: &Fields<'_, 'p>,
        name: &'static str,
        reader: Reader,
    ) -> Fallible<Option<Part>> {
        Ok(self.parts(fields, name, reader)?.pop())
    }

    /// The one agent that an expression names.
    pub(super) fn one_agent(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<AgentId> {
        let from = self.pending.len();
        let agents = self.agents(expr, scope, Reader::Constant.into())?;
        self.refuse_faults(from)?;
        Ok(AgentId(agents.entries[0]))
    }

    pub(super) fn intention(
        &mut self,
        all: &'p [Field],
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<Body> {
        let fields = Fields { all, scope };
        let mut count = |name, default, least| match fields.value(name) {
            None => Ok(default),
            Some(expr) => match self.constant_count(expr, scope)? {
                count if count >= least => Ok(count),
                _ => error(
                    Code::WrongIntentionField,
                    format!("`{name}` must be at least {least}"),
                    scope.span_of(expr),
                    "",
                    "use a larger number",
                ),
            },
        };
        let (batch, limit) = (count("batch", 5, 1)?, count("limit", 100, 0)?);
        let from = self.pending.len();
        let near = self.field(&fields, "near", Reader::Near)?;
        // `near` compares two traces, so no single tick can be checked for a fault in it.
        let near = near.map(|near| {
            let checks: Vec<ExprId> =
                self.pending.drain(from..).map(|pending| pending.check.holds).collect();
            Part { expr: self.model.exprs.and(checks.into_iter().chain([near.expr])), ..near }
        });
        Ok(Body::Intention(Box::new(Intention {
            actor: self.one_agent(required(fields.value("actor"), "actor", span)?, scope)?,
            outcome: required(self.field(&fields, "outcome", Reader::Tick)?, "outcome", span)?.expr,
            trace: required(
                fields.value("trace").and_then(|value| fields.file(value)),
                "trace",
                span,
            )?,
            score: self.when(fields.value("score"), scope, Reader::Tick)?,
            allowed: self.field(&fields, "allowed", Reader::Tick)?,
            policy: fields.value("policy").and_then(|value| fields.file(value)),
            thresholds: self.thresholds(&fields)?,
            positive_agency: fields.word("agency") == Some("positive"),
            what_if: fields
                .named("what_if")
                .map(|field| self.what_if(field, &fields))
                .collect::<Fallible<_>>()?,
            vary: fields
                .values("vary")
                .map(|value| self.variation(value, scope))
                .collect::<Fallible<_>>()?,
            near,
            high_agency: fields.word("sampling") == Some("high_agency"),
            batch,
            limit,
            expect: fields.word("expect").map(str::to_owned),
        })))
    }

    fn constant_number(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<Real> {
        self.constant(expr, scope).map(|value| self.number_of(value))
    }

    fn thresholds(&mut self, fields: &Fields<'_, 'p>) -> Fallible<[Real; 3]> {
        let mut thresholds = [1, 3, 2].map(|quarters| Real::new(quarters.into(), 4.into()));
        let Some(field) = fields.named("thresholds").next() else { return Ok(thresholds) };
        for (threshold, &expr) in thresholds.iter_mut().zip(&field.values) {
            *threshold = self.constant_number(expr, fields.scope)?;
            if threshold.is_negative() || *threshold > Real::one() {
                return error(
                    Code::WrongIntentionField,
                    "a threshold lies between 0 and 1",
                    fields.scope.span_of(expr),
                    "this does not",
                    "use a number in 0..1",
                );
            }
        }
        if thresholds[0] >= thresholds[1] {
            let help = "give the lower quotient, then a greater upper quotient, then the agency, as in `0.25, 0.75, 0.5`";
            return error(
                Code::WrongIntentionField,
                "the thresholds are out of order",
                fields.scope.span(field.loc),
                "the first must be less than the second",
                help,
            );
        }
        Ok(thresholds)
    }

    fn what_if(&mut self, field: &'p Field, fields: &Fields<'_, 'p>) -> Fallible<WhatIf> {
        let scope = fields.scope;
        let text = field
            .values
            .iter()
            .map(|&value| self.words(value, scope))
            .collect::<Vec<_>>()
            .join(", ");
        let mut what_if =
            WhatIf { consts: Vec::new(), trace: None, text, span: scope.span(field.loc) };
        for &value in &field.values {
            match *scope.kind(value) {
                ExprKind::Compare(name, _, new) => {
                    what_if.consts.push((
                        Reference::of(name, scope)?.name.text.clone(),
                        self.constant_number(new, scope)?,
                    ));
                }
                _ => what_if.trace = fields.file(value),
            }
        }
        Ok(what_if)
    }

    fn variation(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<Variation> {
        let span = scope.span_of(expr);
        let ExprKind::In(name, domain) = scope.kind(expr) else {
            return misplaced(span, "this", "write `const in 1..5`");
        };
        let values = match domain {
            ast::Domain::Range(from, to)
                if scope.ty(*from) == Ty::Real || scope.ty(*to) == Ty::Real =>
            {
                Draw::Continuous(
                    self.constant_number(*from, scope)?,
                    self.constant_number(*to, scope)?,
                )
            }
            ast::Domain::Range(from, to) => {
                Draw::Integers(self.constant_int(*from, scope)?, self.constant_int(*to, scope)?)
            }
            ast::Domain::Named(name) => match self.named_domain(name, scope)? {
                Domain::Range { min, max } => Draw::Integers(min, max),
                domain => Draw::OneOf(
                    domain
                        .values()
                        .map(|value| (Real::from_integer(value.into()), domain.show(value)))
                        .collect(),
                ),
            },
            ast::Domain::Set(all) => {
                let option =
                    |&each| Ok((self.constant_number(each, scope)?, self.words(each, scope)));
                Draw::OneOf(all.iter().map(option).collect::<Fallible<_>>()?)
            }
        };
        let empty = match &values {
            Draw::Integers(min, max) => min > max,
            Draw::Continuous(min, max) => min > max,
            Draw::OneOf(all) => all.is_empty(),
        };
        if empty {
            return error(
                Code::EmptyOrEndlessType,
                "there is nothing to draw from",
                span,
                "this has no values",
                "put the lesser end first",
            );
        }
        Ok(Variation { name: Reference::of(*name, scope)?.name.text.clone(), values, span })
    }

    pub(super) fn judgement(
        &mut self,
        all: &'p [Field],
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<Body> {
        let fields = Fields { all, scope };
        let norm = required(self.field(&fields, "norm", Reader::Tick)?, "norm", span)?;
        let breach = Worded {
            expr: self.model.exprs.not(norm.expr),
            text: format!("not {}", bracketed(&norm.text)),
            sight: None,
        };
        let broken = self.memory.once(
            &mut self.model,
            &breach,
            &Origin { agent: None, indices: Vec::new(), span: norm.span },
        );
        let mut evidence = self.parts(&fields, "evidence", Reader::Tick)?;
        for extra in self.model.extras.iter().filter(|extra| extra.names == Some(Domain::Bool)) {
            evidence.push(extra.part.clone());
            let pending = |check: &Check| Pending { check: check.clone(), other_ticks: true };
            self.pending.extend(extra.checks.iter().map(pending));
        }
        Ok(Body::Judgement(Box::new(Judgement {
            broken,
            norm,
            assumptions: self.parts(&fields, "assume", Reader::Case)?,
            blame: required(self.field(&fields, "blame", Reader::Case)?, "blame", span)?,
            ends: self.when(fields.value("ends"), scope, Reader::Tick)?,
            evidence,
            asks: self.parts(&fields, "ask", Reader::Tick)?,
            expect: fields.word("expect").map(str::to_owned),
        })))
    }
}
