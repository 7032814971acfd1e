//! Rewards as PRISM has them: functions of one state, earned as it is left.

use std::borrow::Cow;

use agentc_rules::{Body, Domain, ExprId, Model, Reward, Role, Variable};
use rustc_hash::FxHashMap;

/// The model with a latch for each value that a reward reads `before`. A reward is then 0 in tick 0, and
/// its goal holds one tick later.
pub fn with_latches(original: &Model) -> Cow<'_, Model> {
    if super::terms(original).all(|(_, term)| term.reward.is_none()) {
        return Cow::Borrowed(original);
    }
    let (mut model, mut latches) = (original.clone(), FxHashMap::default());
    let mut delayed = |model: &mut Model, name: &str, domain: Domain, next: ExprId| {
        *latches.entry(next).or_insert_with(|| {
            let (var, read) = model.add_variable(
                format!("was {name} {}", model.variables.len()),
                domain,
                Role::Monitor,
                Default::default(),
            );
            model.variables[var.index()].next = Some(next);
            read
        })
    };
    let mut questions = std::mem::take(&mut model.questions);
    let bodies = questions.iter_mut().filter_map(|it| {
        if let Body::Probability { terms, .. } = &mut it.body { Some(terms) } else { None }
    });
    for term in bodies.flatten() {
        let Some(Reward { value, .. }) = term.reward else { continue };
        let mut earlier = FxHashMap::default();
        for var in original.exprs.read_before([value]) {
            let (Variable { name, domain, .. }, now) = (&original[var], model.read(var));
            let before = model.exprs.before(var, domain.sort());
            earlier.insert(before, delayed(&mut model, name, domain.clone(), now));
        }
        let (has_begun, zero) =
            (delayed(&mut model, "begun", Domain::Bool, ExprId::TRUE), model.exprs.int(0));
        let value = model.exprs.rewrite(value, |_, leaf| earlier.get(&leaf).copied());
        term.reward =
            Some(Reward { value: model.exprs.if_else(has_begun, value, zero), checks: Vec::new() });
        term.goal = delayed(&mut model, "goal", Domain::Bool, term.goal);
    }
    Cow::Owned(Model { questions, ..model })
}
