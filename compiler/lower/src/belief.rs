//! `believes` and `intends`.
//!
//! A statement is a piece of syntax, not a set of worlds: `a and b` and `b and a` are different
//! beliefs (Alechina and Logan). So each is spelled out as a key, with defs expanded and values in
//! place of consts and bound names. An index that the agent's own variables decide leaves a hole in
//! the key, and the statement then stands for one key for each of the hole's values.

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Domain, ExprId};
use agentc_semantics::{Builtin, Target};
use agentc_syntax::ast::{self, Binder, ExprKind, MemberKind};
use indexmap::IndexMap;

use super::call::Reference;
use super::guard::Guard;
use super::scope::{Binding, Context, Reader, Scope};
use super::symbols::{Declared, Home};
use super::traits::Traits;
use super::{Fallible, Lowerer, error};

const MOST_LISTED: usize = 12;

#[derive(Default)]
pub(super) struct Ascriptions<'p>(IndexMap<(Builtin, String), Vec<Ascribed<'p>>>);

/// Its condition is lowered where it is asked for, since it may itself ask what is believed.
#[derive(Clone)]
struct Ascribed<'p> {
    selected: ExprId,
    declaration: &'p ast::Ascription,
    scope: Scope<'p>,
}

#[derive(Default)]
struct Spelling {
    /// The text after the last hole.
    text: String,
    /// Each with the text before it.
    holes: Vec<(String, ExprId, Option<Domain>)>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn ascribe(
        &mut self,
        agent: AgentId,
        member: &'p ast::Member,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let (attitude, declaration) = match &member.kind {
            MemberKind::Believes(declaration) => (Builtin::Believes, declaration),
            MemberKind::Intends(declaration) => (Builtin::Intends, declaration),
            _ => return Ok(()),
        };
        for instance in self.instances(&declaration.parameters, scope, scope.span(member.loc))? {
            for (selected, key) in self.keys(declaration.statement, &instance.scope)? {
                let ascribed = Ascribed { selected, declaration, scope: instance.scope.clone() };
                self.minds[agent.index()]
                    .ascriptions
                    .0
                    .entry((attitude, key))
                    .or_default()
                    .push(ascribed);
            }
        }
        Ok(())
    }

    /// Finds the mistakes in a condition that nothing may ask for.
    pub(super) fn try_ascription(
        &mut self,
        agent: AgentId,
        declaration: &'p ast::Ascription,
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<()> {
        for instance in self.instances(&declaration.parameters, scope, span)? {
            self.when(declaration.when, &instance.scope, Reader::Ascription(agent))?;
        }
        self.pending.clear();
        self.tick_checks.clear();
        Ok(())
    }

    pub(super) fn attitude(
        &mut self,
        agent: AgentId,
        attitude: Builtin,
        statement: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let (span, mut grounds) = (scope.span_of(statement), Vec::new());
        for (asked, key) in self.keys(statement, scope)? {
            let found = self.minds[agent.index()].ascriptions.0.get(&(attitude, key)).cloned();
            for Ascribed { selected, declaration, scope } in found.unwrap_or_default() {
                self.refuse_mind_in_behaviour(context, span)?;
                let (applies, from) = (self.model.exprs.and([asked, selected]), self.pending.len());
                let when = |lowerer: &mut Self| {
                    lowerer.when(declaration.when, &scope, Reader::Ascription(agent))
                };
                let holds = self.nested(span, |lowerer| lowerer.as_ended(context, when))?;
                self.protect(from, &mut Guard::of(applies));
                grounds.push(self.model.exprs.and([applies, holds]));
            }
        }
        if attitude == Builtin::Believes {
            let from = self.pending.len();
            match self.perception(agent, statement, scope, context) {
                Ok((sensed, holds)) if sensed != ExprId::FALSE || !self.fixed.is_empty() => {
                    grounds.push(self.model.exprs.and([sensed, holds]));
                }
                Err(problem)
                    if ![Code::Misplaced, Code::UnknowableRead, Code::MixedLogics]
                        .contains(&problem.code) =>
                {
                    return Err(problem);
                }
                Ok(_) | Err(_) => self.pending.truncate(from),
            }
        }
        if grounds.is_empty() {
            return self.unmatched(agent, attitude, statement, scope);
        }
        Ok(self.model.exprs.or(grounds))
    }

    fn unmatched<T>(
        &mut self,
        agent: AgentId,
        attitude: Builtin,
        statement: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<T> {
        let (verb, word) = if attitude == Builtin::Believes {
            ("believe", "believes")
        } else {
            ("intend", "intends")
        };
        let declared = self.minds[agent.index()]
            .ascriptions
            .0
            .iter()
            .filter(|((kind, _), _)| *kind == attitude);
        let declared: Vec<Ascribed<'p>> =
            declared.filter_map(|(_, all)| all.first().cloned()).take(MOST_LISTED).collect();
        let listed: Vec<String> = declared
            .iter()
            .map(|it| format!("`{}`", self.words(it.declaration.statement, &it.scope)))
            .collect();
        let (name, asked) = (self.model[agent].name.clone(), self.words(statement, scope));
        let sees = if attitude == Builtin::Believes {
            ", or a `sees` for all that it mentions"
        } else {
            ""
        };
        let help = match listed.is_empty() {
            true => format!("add `{word} {asked} when ..;` to the agent{sees}"),
            false => format!(
                "statements match as written, and it can {verb} {}; ask for one of these, or add a `{word}`{sees}",
                listed.join(", ")
            ),
        };
        error(
            Code::NeverMatches,
            format!("`{name}` can never {verb} `{asked}`"),
            scope.span_of(statement),
            "this matches nothing",
            help,
        )
    }

    /// Each key that a statement can stand for, with the condition under which it does.
    fn keys(
        &mut self,
        statement: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<Vec<(ExprId, String)>> {
        let (mut spelling, from) = (Spelling::default(), self.pending.len());
        self.spell(statement, scope, &mut spelling)?;
        self.pending.truncate(from);
        let holes: Vec<ExprId> = spelling.holes.iter().map(|(_, value, _)| *value).collect();
        let fill = |lowerer: &Self, values: Vec<ExprId>| -> String {
            let pieces = spelling.holes.iter().zip(values);
            let filled = pieces.map(|((before, _, domain), value)| {
                format!("{before}{}", lowerer.show(value, domain.as_ref()))
            });
            filled.chain([spelling.text.clone()]).collect()
        };
        let valuations = self.valuations(&holes, scope.span_of(statement))?;
        Ok(valuations
            .into_iter()
            .map(|(selected, values)| (selected, fill(self, values)))
            .collect())
    }

    fn show(&self, constant: ExprId, domain: Option<&Domain>) -> String {
        match domain.zip(self.model.exprs.as_int(constant)) {
            Some((domain, value)) => domain.show(value),
            None => self.number_of(constant).to_string(),
        }
    }

    fn spell(&mut self, expr: ast::ExprId, scope: &Scope<'p>, out: &mut Spelling) -> Fallible<()> {
        let (kind, span) = (scope.kind(expr), scope.span_of(expr));
        self.spend(1, span)?;
        let label = match kind {
            ExprKind::Name(_)
            | ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::Call { .. } => {
                return self.spell_reference(expr, scope, out);
            }
            ExprKind::Bool(_) | ExprKind::Integer(_) | ExprKind::Decimal(_) => {
                return self.spell_value(expr, scope, out);
            }
            &ExprKind::Negate(inner)
                if matches!(scope.kind(inner), ExprKind::Integer(_) | ExprKind::Decimal(_)) =>
            {
                return self.spell_value(expr, scope, out);
            }
            ExprKind::Quantified { quantifier, name, binder: Binder::In(domain), body }
                if !super::timed::is_time(domain, scope) =>
            {
                out.text += &format!("({quantifier:?}");
                for element in self.elements(domain, scope, Reader::Constant.into(), span)? {
                    out.text.push(' ');
                    self.spell(
                        *body,
                        &scope.bind(name, Binding::Value(element.value, element.domain)),
                        out,
                    )?;
                }
                out.text.push(')');
                return Ok(());
            }
            ExprKind::Quantified { quantifier, name, binder, .. } => match binder {
                Binder::Compared(comparison, _) => {
                    format!("{quantifier:?} {} {comparison:?}", name.text)
                }
                Binder::In(_) => format!("{quantifier:?} {}", name.text),
            },
            ExprKind::Arithmetic { rest, .. } => {
                format!("{:?}", rest.iter().map(|(operator, _)| operator).collect::<Vec<_>>())
            }
            ExprKind::Compare(_, comparison, _) => format!("{comparison:?}"),
            ExprKind::In(_, ast::Domain::Named(name)) => format!("in {}", name.text),
            ExprKind::In(_, ast::Domain::Range(..)) => "in a range".to_owned(),
            ExprKind::Ctl(operator, _) => format!("{operator:?}"),
            ExprKind::Necessarily(path, _) => format!("[{path:?}]"),
            ExprKind::Possibly(path, _) => format!("<{path:?}>"),
            other => format!("{:?}", std::mem::discriminant(other)),
        };
        let mut operands = Vec::new();
        kind.for_each_child(|operand| operands.push(operand));
        out.text += &format!("({label}");
        for operand in operands {
            out.text.push(' ');
            self.spell(operand, scope, out)?;
        }
        out.text.push(')');
        Ok(())
    }

    fn spell_value(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        out: &mut Spelling,
    ) -> Fallible<()> {
        let value = self.expr(expr, scope, Reader::Tick.into())?;
        self.leave_hole(value, expr, scope, out);
        Ok(())
    }

    fn leave_hole(&self, value: ExprId, expr: ast::ExprId, scope: &Scope<'p>, out: &mut Spelling) {
        out.holes.push((std::mem::take(&mut out.text), value, self.domain_of(scope.ty(expr))));
    }

    fn spell_reference(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        out: &mut Spelling,
    ) -> Fallible<()> {
        let (reference, context) = (Reference::of(expr, scope)?, Context::from(Reader::Tick));
        let target = scope.target(reference.name);
        let declared = if let Some(Target::Declared(symbol)) = target {
            self.symbols.get(symbol).map(|it| (symbol, it))
        } else {
            None
        };
        let mut quoted = false;
        match (target, declared) {
            (Some(Target::Value { .. }), _) | (_, Some((_, Declared::Const(..)))) => {
                return self.spell_value(expr, scope, out);
            }
            (Some(Target::Bound(binder)), _) => match scope.binding(binder) {
                Some(Binding::Value(..)) => return self.spell_value(expr, scope, out),
                Some(Binding::Argument(argument, caller)) => {
                    return self.spell(*argument, caller, out);
                }
                Some(Binding::Time(_) | Binding::Agent(_)) | None => {}
            },
            (_, Some((_, Declared::Param(..)))) => return mentions_param(reference.span),
            (_, Some((symbol, Declared::Def(def, home)))) => {
                let agent = (def.receiver.is_some() || home == Home::Agent)
                    .then(|| self.owners(reference, scope, context))
                    .transpose()?;
                let agent = match agent.as_ref().map(|agents| &agents.entries[..]) {
                    Some(&[agent]) => Some(AgentId(agent)),
                    Some(_) => return self.not_constant(reference.span),
                    None => None,
                };
                let inner = self.def_scope(symbol, def, home, agent, reference.arguments, scope);
                return self.nested(reference.span, |lowerer| lowerer.spell(def.body, &inner, out));
            }
            (Some(Target::Builtin(_)), _) => quoted = true,
            _ => {}
        }
        let of_agent =
            matches!(declared, Some((_, Declared::AgentVar))) || reference.owner.is_some();
        if of_agent || target.is_some_and(is_predicate) {
            match self.owners(reference, scope, context)?.entries[..] {
                [agent] => out.text += &format!("{}.", self.model[AgentId(agent)].name),
                _ => return self.not_constant(reference.span),
            }
        }
        out.text += &format!("{}[", reference.name.text);
        for &argument in reference.arguments {
            if quoted {
                self.spell(argument, scope, out)?
            } else {
                self.spell_index(argument, scope, out)?
            }
            out.text.push(',');
        }
        out.text.push(']');
        Ok(())
    }

    /// An index that the world decides stays as written: the agent need not know its value.
    fn spell_index(
        &mut self,
        index: ast::ExprId,
        scope: &Scope<'p>,
        out: &mut Spelling,
    ) -> Fallible<()> {
        let value = self.expr(index, scope, Reader::Tick.into())?;
        let traits = self.traits(value);
        if traits.any(Traits::PARAM) {
            return mentions_param(scope.span_of(index));
        }
        if !traits.only(Traits::MIND | Traits::LET) {
            return self.spell(index, scope, out);
        }
        self.leave_hole(value, index, scope, out);
        Ok(())
    }
}

fn is_predicate(target: Target) -> bool {
    use Builtin::*;
    matches!(
        target,
        Target::Builtin(
            Awake
                | Sensed
                | Observed
                | Performs
                | Prepared
                | Believes
                | Intends
                | Requested
                | Desires
                | Pursues
                | Succeeded
                | Failed
                | Knows
        )
    )
}

fn mentions_param<T>(span: Span) -> Fallible<T> {
    let help = "put the param in the `when` of the declaration, or outside the predicate";
    error(
        Code::NeverMatches,
        "what is believed or intended cannot mention a param",
        span,
        "a param",
        help,
    )
}
