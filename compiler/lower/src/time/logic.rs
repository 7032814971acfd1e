//! The operators of CTL, LTL, phases, knowledge and probability, and which of them mix.

use std::rc::Rc;

use agentc_rules::{AgentId, ExprId, Extreme, Formula, Probability, Sort, Temporal};
use agentc_semantics::typed::{
    self, CtlOperator, Expr, GroupOperator, LinearOperator, LogicOperator, Owner,
};

use crate::build::stand_in::{self, StandIn};
use crate::build::variables;
use crate::expr::{self, names};
use crate::time::{Here, unfold};
use crate::{Context, Fallible, OutOfPlace};

impl<'p> Here<'_, 'p> {
    pub fn logic(&mut self, operator: &LogicOperator, operands: &'p [Expr]) -> Fallible<ExprId> {
        self.admit()?;
        let mut lower = |logic, position: usize| self.branching(logic, &operands[position]);
        let every = |temporal| Formula::Forall(Box::new(temporal));
        let some = |temporal| Formula::Exists(Box::new(temporal));
        let formula = match operator {
            LogicOperator::Ctl(operator) => match (operator, *lower("CTL", 0)?) {
                (CtlOperator::Ag, p) => every(Temporal::Always(p)),
                (CtlOperator::Af, p) => every(Temporal::Eventually(p)),
                (CtlOperator::Ax, p) => every(Temporal::Next(p)),
                (CtlOperator::Eg, p) => some(Temporal::Always(p)),
                (CtlOperator::Ef, p) => some(Temporal::Eventually(p)),
                (CtlOperator::Ex, p) => some(Temporal::Next(p)),
            },
            LogicOperator::Au => every(Temporal::Until(*lower("CTL", 0)?, *lower("CTL", 1)?)),
            LogicOperator::Eu => some(Temporal::Until(*lower("CTL", 0)?, *lower("CTL", 1)?)),
            LogicOperator::Necessarily(path) => {
                Formula::Necessarily(path.clone(), lower("phases", 0)?)
            }
            LogicOperator::Possibly(path) => Formula::Possibly(path.clone(), lower("phases", 0)?),
            LogicOperator::Linear(operator) => return self.linear(*operator, None, operands),
        };
        Ok(self.labelled(formula))
    }

    /// `eventually(p, n)`
    pub fn within(&mut self, parts: &'p [Expr; 2]) -> Fallible<ExprId> {
        self.admit()?;
        self.for_count(&parts[1], |here, ticks| {
            here.linear(LinearOperator::Eventually, Some(ticks), &parts[..1])
        })
    }

    fn linear(
        &mut self,
        operator: LinearOperator,
        within: Option<u32>,
        operands: &'p [Expr],
    ) -> Fallible<ExprId> {
        let values: Vec<_> = operands.iter().map(|p| self.operand(p)).collect::<Fallible<_>>()?;
        if !values.iter().all(|&value| stand_in::is_past(self.cx, value)) {
            let operands = values.iter().map(|&it| unfold::ttl(self.cx, it, self.span));
            let operands: Vec<_> = operands.collect::<Fallible<_>>()?;
            let statement = self.cx.formulas.time_variables.linear(operator, within, &operands);
            return self.timed(statement);
        }
        let mut lower = |position: usize| unfold::formula(self.cx, values[position], self.span);
        let (p, linear) = (lower(0)?, |temporal| Formula::Linear(Box::new(temporal)));
        let formula = match (operator, within) {
            (_, Some(ticks)) => Formula::Within(ticks, Box::new(p)),
            (LinearOperator::Until, _) => linear(Temporal::Until(p, lower(1)?)),
            (LinearOperator::Always, _) => linear(Temporal::Always(p)),
            (LinearOperator::Next, _) => linear(Temporal::Next(p)),
            (LinearOperator::Eventually, _) => linear(Temporal::Eventually(p)),
        };
        Ok(self.labelled(formula))
    }

    pub fn knows(&mut self, owner: &'p Owner, p: &'p Expr) -> Fallible<ExprId> {
        self.admit()?;
        let (scope, span) = (self.scope, self.span);
        let known = |cx: &mut Context<'p>, agent| Here { cx, scope, span }.known_to(agent, p);
        let Some(members) = family(self.cx, owner) else {
            return names::for_owner(self.cx, owner, scope, span, known);
        };
        let each: Vec<ExprId> =
            members.into_iter().map(|it| known(self.cx, it)).collect::<Fallible<_>>()?;
        Ok(self.cx.model.exprs.and(each))
    }

    pub fn known_to(&mut self, agent: AgentId, p: &'p Expr) -> Fallible<ExprId> {
        let p = self.branching("knowledge", p)?;
        Ok(self.labelled(Formula::Distributed(vec![agent], p)))
    }

    pub fn group(
        &mut self,
        operator: GroupOperator,
        p: &'p Expr,
        members: &'p [Owner],
    ) -> Fallible<ExprId> {
        self.admit()?;
        let mut group = Vec::new();
        for member in members {
            let span = member.as_ref().map_or(self.span, |it| it.span);
            match family(self.cx, member) {
                Some(family) => group.extend(family),
                None => group.push(names::one_owner(self.cx, member, self.scope, span)?),
            }
        }
        group.sort_unstable();
        group.dedup();
        let mut known = || self.branching("knowledge", p);
        let formula = match operator {
            GroupOperator::Common => Formula::Common(group, known()?),
            GroupOperator::Distributed => Formula::Distributed(group, known()?),
            GroupOperator::Can => self.can(group, p)?,
            GroupOperator::KnowsHow => self.knows_how(group, p)?,
        };
        Ok(self.labelled(formula))
    }

    pub fn probability(&mut self, extreme: typed::Extreme, path: &'p Expr) -> Fallible<ExprId> {
        self.admit()?;
        let value = self.operand(path)?;
        let plain = Formula::plain;
        let Some(StandIn::Logic(formula)) = stand_in::get(self.cx, value) else {
            return OutOfPlace::NoProbability.at(path.span);
        };
        let (stay, goal, within, negated) = match formula.unlabelled() {
            Formula::Within(ticks, goal) => (Some(ExprId::TRUE), plain(goal), Some(*ticks), false),
            Formula::Linear(temporal) => match &**temporal {
                Temporal::Eventually(goal) => (Some(ExprId::TRUE), plain(goal), None, false),
                Temporal::Until(stay, goal) => (plain(stay), plain(goal), None, false),
                Temporal::Always(p) => {
                    (Some(ExprId::TRUE), plain(p).map(|p| self.cx.model.exprs.not(p)), None, true)
                }
                Temporal::Next(_) => (None, None, None, false),
            },
            _ => (None, None, None, false),
        };
        let Some((stay, goal)) = stay.zip(goal) else {
            return OutOfPlace::NoProbability.at(path.span);
        };
        Ok(self.term(extreme, |term| Probability { negated, stay, goal, within, ..term }))
    }

    /// Adds a term to the question, and gives what stands for it.
    pub(super) fn term(
        &mut self,
        extreme: typed::Extreme,
        complete: impl FnOnce(Probability) -> Probability,
    ) -> ExprId {
        let extreme = match extreme {
            typed::Extreme::Min => Extreme::Min,
            typed::Extreme::Max => Extreme::Max,
        };
        let ((local, value), stay, goal) =
            (self.cx.local("probability", Sort::Real), ExprId::TRUE, ExprId::FALSE);
        self.cx.formulas.stand_ins.insert(local, StandIn::Probability);
        let plain = Probability {
            local,
            extreme,
            negated: false,
            stay,
            goal,
            within: None,
            reward: None,
            span: self.span,
        };
        self.cx.formulas.probabilities.push(complete(plain));
        value
    }

    /// An operand that is true or false of a tick, whichever run leads on from it.
    fn branching(&mut self, logic: &'static str, p: &'p Expr) -> Fallible<Box<Formula>> {
        let value = self.operand(p)?;
        let formula =
            stand_in::is_past(self.cx, value).then(|| unfold::formula(self.cx, value, self.span));
        match formula.transpose()? {
            Some(formula) if !formula.has_linear_time() => Ok(Box::new(formula)),
            _ => OutOfPlace::LinearWith { logic }.at(self.span),
        }
    }

    /// A formula that an operator reads at other ticks than the present one.
    pub(super) fn operand(&mut self, p: &'p Expr) -> Fallible<ExprId> {
        let from = self.cx.checks.mark();
        let value = expr::formula(self.cx, p, self.scope)?;
        self.cx.checks.pending[from..].iter_mut().for_each(|pending| pending.other_ticks = true);
        Ok(value)
    }

    fn labelled(&mut self, formula: Formula) -> ExprId {
        let (text, span, formula) = (self.words(), self.span, Box::new(formula));
        stand_in::add(self.cx, StandIn::Logic(Rc::new(Formula::Labelled { text, span, formula })))
    }

    pub(super) fn admit(&self) -> Fallible<()> {
        if self.scope.is_question() { Ok(()) } else { OutOfPlace::LogicInRules.at(self.span) }
    }
}

pub fn has_ctl_outside_knowledge(formula: &Formula) -> bool {
    match formula {
        Formula::Exists(_) | Formula::Forall(_) => true,
        Formula::Distributed(..) | Formula::Common(..) => false,
        _ => formula.operands().into_iter().any(has_ctl_outside_knowledge),
    }
}

/// The members of the family that a bare name stands for.
fn family(cx: &Context, owner: &Owner) -> Option<Vec<AgentId>> {
    let bare = owner.as_ref().filter(|it| it.arguments.is_empty())?;
    Some(variables::array(cx, None, bare).ok()?.entries().map(AgentId).collect())
}
