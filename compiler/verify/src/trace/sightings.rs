//! Recognises the conditions that say no more than that one percept is seen to be true, or false.

use agentc_rules::{Agent, Domain, Expr, ExprId, Exprs, Percept};
use rustc_hash::FxHashMap;

/// An agent's true-or-false percepts, by the conditions that give each of their values.
pub(super) struct Sightings<'m> {
    exprs: &'m Exprs,
    percepts: FxHashMap<(ExprId, bool), &'m Percept>,
}

impl<'m> Sightings<'m> {
    pub fn new(exprs: &'m Exprs, agent: &'m Agent) -> Self {
        let truths = agent.percepts.iter().filter(|percept| percept.domain == Domain::Bool);
        Self { exprs, percepts: truths.map(|it| (literal(exprs, it.value), it)).collect() }
    }

    /// The percept and the value, if the condition means `observed(p)` or `observed(not p)`.
    pub fn of(&self, condition: ExprId) -> Option<(&'m Percept, bool)> {
        let all = self.conjuncts(&condition);
        all.iter().find_map(|&part| {
            let (atom, sign) = literal(self.exprs, part);
            let find = |value: bool| Some((*self.percepts.get(&(atom, sign == value))?, value));
            let (percept, value) = find(true).or_else(|| find(false))?;
            let sensed = self.conjuncts(&percept.sensed);
            let fits = all.len() == sensed.len() + 1 && sensed.iter().all(|it| all.contains(it));
            (fits && !sensed.contains(&part)).then_some((percept, value))
        })
    }

    fn conjuncts<'a>(&'a self, id: &'a ExprId) -> &'a [ExprId] {
        match &self.exprs[*id] {
            Expr::And(all) => all,
            Expr::Bool(true) => &[],
            _ => std::slice::from_ref(id),
        }
    }
}

/// The condition without its `not`, and whether it had none.
fn literal(exprs: &Exprs, id: ExprId) -> (ExprId, bool) {
    if let Expr::Not(inner) = exprs[id] { (inner, false) } else { (id, true) }
}
