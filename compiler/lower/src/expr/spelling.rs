//! What is believed or intended, as a key.
//!
//! A statement is a piece of syntax, not a set of worlds: `a and b` and `b and a` are different
//! beliefs (Alechina and Logan). So each is spelled out as a key, with defs expanded and values in
//! place of consts and bound names. An index that the agent's own variables decide leaves a hole in
//! the key, and the statement then stands for one key for each of the hole's values.

use std::mem::{Discriminant, discriminant, take};

use agentc_base::Span;
use agentc_rules::{AgentId, ExprId};
use agentc_semantics::typed::{
    self, Attitude, Comparison, Connective, Expr, ExprKind, Function, GoalStatus, GroupOperator,
    LogicOperator, Operator, PastOperator, Predicate, Quantifier, Times, Ty, Values,
};

use crate::build::select;
use crate::build::stand_in::Traits;
use crate::expr::{self, call, names, quantifier, types};
use crate::{Binding, Context, Fallible, Mistake, Reader, Scope};

/// A statement in prefix notation.
pub type Key<'p> = Vec<Token<'p>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Token<'p> {
    /// What tells it from others of its kind follows, then its operands, then `Close`.
    Open(Discriminant<ExprKind>),
    Close,
    Name(&'p str),
    /// As the language writes it, since one of `self`'s may be of any enum that has the name.
    Value(String),
    Agent(AgentId),
    Predicate(Discriminant<Predicate>),
    Values(Discriminant<Values>),
    Operator(Operator),
    Comparison(Comparison),
    Connective(Connective),
    Quantifier(Quantifier),
    Function(Function),
    Past(PastOperator),
    Logic(&'p LogicOperator),
    Attitude(Attitude),
    Goal(GoalStatus),
    GroupOperator(GroupOperator),
    Extreme(typed::Extreme),
}

struct Speller<'a, 'p> {
    cx: &'a mut Context<'p>,
    key: Key<'p>,
    /// Each with its position in the key.
    holes: Vec<(usize, ExprId, Ty)>,
}

/// Each key that a statement can stand for, with the condition under which it does.
pub fn keys<'p>(
    cx: &mut Context<'p>,
    statement: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<Vec<(ExprId, Key<'p>)>> {
    let from = cx.checks.mark();
    let mut speller = Speller { cx, key: Vec::new(), holes: Vec::new() };
    speller.spell(statement, &scope.by(Reader::Tick))?;
    let Speller { cx, mut key, holes } = speller;
    cx.checks.pending.truncate(from);
    let values: Vec<ExprId> = holes.iter().map(|&(_, value, _)| value).collect();
    let valuations = select::valuations(cx, &values, statement.span)?;
    let fill = |(selected, values): (ExprId, Vec<ExprId>)| {
        for (&(position, _, ty), value) in holes.iter().zip(values) {
            key[position] =
                Token::Value(match types::of(cx, ty).zip(cx.model.exprs.as_int(value)) {
                    _ if cx.formulas.none == Some(value) => "none".to_owned(),
                    Some((domain, value)) => domain.show(value),
                    None => cx.model.exprs.as_number(value).unwrap_or_default().to_string(),
                });
        }
        (selected, key.clone())
    };
    Ok(valuations.into_iter().map(fill).collect())
}

impl<'p> Speller<'_, 'p> {
    fn spell(&mut self, written: &'p Expr, scope: &Scope<'p>) -> Fallible<()> {
        let (program, kind, span) = (self.cx.program, written.bare(), written.span);
        self.cx.spend(1, span)?;
        let is_value = match kind {
            ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Value(..) | ExprKind::Const(_) => {
                true
            }
            ExprKind::None => true,
            ExprKind::Lookup(..) | ExprKind::Record(..) | ExprKind::Field(..) => {
                self.is_own_value(written, scope)?
            }
            ExprKind::Negate(inner) => matches!(inner.bare(), ExprKind::Number(_)),
            ExprKind::Bound(binder) => match scope.binding(*binder) {
                Some(Binding::Argument(argument, caller)) => {
                    return self.spell(argument, &caller.read_like(scope));
                }
                binding => matches!(binding, Some(Binding::Value(..))),
            },
            ExprKind::Def(it) => {
                let def = &program[it.def];
                let agent =
                    def.has_agent().then(|| names::one_owner(self.cx, &it.owner, scope, span));
                let inner = call::def_scope(self.cx, it, agent.transpose()?, scope);
                let Self { cx, key, holes } = self;
                return cx.nested(span, |cx| {
                    let mut speller = Speller { cx, key: take(key), holes: take(holes) };
                    speller.spell(&def.body, &inner)?;
                    (*key, *holes) = (speller.key, speller.holes);
                    Ok(())
                });
            }
            _ => false,
        };
        if is_value {
            return expr::or_none(self.cx, written, scope)
                .map(|value| self.leave_hole(value, written.ty));
        }
        self.key.push(Token::Open(discriminant(kind)));
        self.parts(kind, scope, span)?;
        self.key.push(Token::Close);
        Ok(())
    }

    /// Whether it depends on nothing but consts and bound values.
    fn is_own_value(&mut self, written: &'p Expr, scope: &Scope<'p>) -> Fallible<bool> {
        let value = expr::or_none(self.cx, written, scope)?;
        Ok(self.cx.traits(value).only(Traits::LET | Traits::NONE))
    }

    fn parts(&mut self, kind: &'p ExprKind, scope: &Scope<'p>, span: Span) -> Fallible<()> {
        let program = self.cx.program;
        let (token, operands): (_, Vec<&Expr>) = match kind {
            ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::Value(..)
            | ExprKind::Const(_)
            | ExprKind::Def(_)
            | ExprKind::None
            | ExprKind::Now => return Ok(()),
            ExprKind::Record(_, all) => (None, all.iter().collect()),
            ExprKind::Field(owner, name) => (Some(Token::Name(name)), vec![owner]),
            ExprKind::Param(_) => return Mistake::ParamInAttitude.at(span),
            ExprKind::Bound(time) => (Some(Token::Name(program.sources.text(*time))), Vec::new()),
            ExprKind::WorldVariable(it) | ExprKind::Lookup(_, it) => {
                return self.mention(&it.name, &it.arguments, scope);
            }
            ExprKind::Enabled(it) | ExprKind::Happens(it) => {
                return self.mention(&program[it.of].rule.name.text, &it.arguments, scope);
            }
            ExprKind::OfAgent(owner, predicate) => {
                self.key.push(Token::Agent(names::one_owner(self.cx, owner, scope, span)?));
                return self.predicate(predicate, scope);
            }
            ExprKind::Brackets(it)
            | ExprKind::Before(it)
            | ExprKind::Original(it)
            | ExprKind::Negate(it)
            | ExprKind::Not(it) => (None, vec![it]),
            ExprKind::Since(both)
            | ExprKind::Last(both)
            | ExprKind::At(both)
            | ExprKind::Within(both) => (None, both.iter().collect()),
            ExprKind::Compare(it, both) | ExprKind::CompareTimes(it, both) => {
                (Some(Token::Comparison(*it)), both.iter().collect())
            }
            ExprKind::Arithmetic(first, rest) => {
                self.key.extend(rest.iter().map(|(operator, _)| Token::Operator(*operator)));
                (None, [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect())
            }
            ExprKind::Function(it, all) => (Some(Token::Function(*it)), all.iter().collect()),
            ExprKind::Chain(it, all) => (Some(Token::Connective(*it)), all.iter().collect()),
            ExprKind::Logic(it, all) => (Some(Token::Logic(it)), all.iter().collect()),
            ExprKind::Expectation(it, both) => (Some(Token::Extreme(*it)), both.iter().collect()),
            ExprKind::Probability(it, path) => (Some(Token::Extreme(*it)), vec![path]),
            ExprKind::Past(it, p, count) => {
                (Some(Token::Past(*it)), [&**p].into_iter().chain(count.as_deref()).collect())
            }
            ExprKind::If(arms, last) => (
                None,
                arms.iter().flat_map(|(test, value)| [test, value]).chain([&**last]).collect(),
            ),
            ExprKind::In(member, values) | ExprKind::TimeIn(member, values) => {
                self.spell(member, scope)?;
                return self.values(values, scope);
            }
            ExprKind::Quantified(it, binders, body) => {
                self.key.push(Token::Quantifier(*it));
                let constant = scope.by(Reader::Constant);
                for each in
                    quantifier::combinations(self.cx, binders, &constant, span, &mut |_, _, _| {
                        Ok(())
                    })?
                {
                    let inner = each.scope.read_like(scope);
                    binders
                        .filter
                        .iter()
                        .chain([&**body])
                        .try_for_each(|part| self.spell(part, &inner))?;
                }
                return Ok(());
            }
            ExprKind::OverTime(it) => {
                self.key.extend([Token::Quantifier(it.quantifier), Token::Name(&it.name.text)]);
                match &it.over {
                    Times::Compared(to, time) => {
                        (Some(Token::Comparison(*to)), vec![time, &it.body])
                    }
                    Times::In(values) => {
                        self.values(values, scope).map(|()| (None, vec![&it.body]))?
                    }
                }
            }
            ExprKind::Group(operator, p, agents) => {
                for agent in agents {
                    match agent {
                        Some(it) => self.mention(&it.name, &it.arguments, scope)?,
                        None => self.mention("self", &[], scope)?,
                    }
                }
                (Some(Token::GroupOperator(*operator)), vec![p])
            }
        };
        self.key.extend(token);
        operands.into_iter().try_for_each(|operand| self.spell(operand, scope))
    }

    fn predicate(&mut self, predicate: &'p Predicate, scope: &Scope<'p>) -> Fallible<()> {
        if !matches!(predicate, Predicate::Variable(_) | Predicate::Awake(_)) {
            self.key.push(Token::Predicate(discriminant(predicate)));
        }
        match predicate {
            Predicate::Awake(_) => self.mention("awake", &[], scope),
            Predicate::Variable(it) | Predicate::Performs(it) | Predicate::Prepared(it) => {
                self.mention(&it.name, &it.arguments, scope)
            }
            Predicate::Received(it) | Predicate::Sends(it) => {
                self.mention(&self.cx.program[it.of].name.text, &it.arguments, scope)
            }
            Predicate::Sensed(p) | Predicate::Observed { p, .. } | Predicate::Knows(p) => {
                self.spell(p, scope)
            }
            Predicate::Attitude(attitude, p) => {
                self.key.push(Token::Attitude(*attitude));
                self.spell(p, scope)
            }
            Predicate::Goal(status, it) => {
                self.key.push(Token::Goal(*status));
                self.mention(&it.name, &it.arguments, scope)
            }
        }
    }

    fn values(&mut self, values: &'p Values, scope: &Scope<'p>) -> Fallible<()> {
        self.key.push(Token::Values(discriminant(values)));
        let (program, mut listed) = (self.cx.program, [].iter());
        match values {
            Values::Type(ty) => self.key.push(Token::Name(program.sources.text(ty.span))),
            Values::Range(ends) => listed = ends.iter(),
            Values::Set(all) => listed = all.iter(),
        }
        listed.try_for_each(|each| self.spell(each, scope))
    }

    /// An index that the world decides stays as written: the agent need not know its value.
    fn mention(&mut self, name: &'p str, indices: &'p [Expr], scope: &Scope<'p>) -> Fallible<()> {
        self.key.push(Token::Name(name));
        for index in indices {
            let value = expr::or_none(self.cx, index, scope)?;
            match self.cx.traits(value) {
                traits if traits.any(Traits::PARAM) => {
                    return Mistake::ParamInAttitude.at(index.span);
                }
                traits if traits.only(Traits::MIND | Traits::LET | Traits::NONE) => {
                    self.leave_hole(value, index.ty)
                }
                _ => self.spell(index, scope)?,
            }
        }
        Ok(())
    }

    fn leave_hole(&mut self, value: ExprId, ty: Ty) {
        self.holes.push((self.key.len(), value, ty));
        self.key.push(Token::Value(String::new()));
    }
}
