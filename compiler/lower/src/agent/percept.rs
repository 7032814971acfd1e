//! `sees`: what an agent perceives, and the part of `obs` that decides it.

use agentc_base::Span;
use agentc_rules::{
    AgentId, Block, Domain, Expr as Node, ExprId, Exprs, Index, Percept, Role, Statement, VarId,
    Variable, show_number,
};
use agentc_semantics::typed::{Expr, Reliability, Seen, Sees};
use indexmap::IndexMap;

use crate::build::variables::{self, Naming};
use crate::build::{blocks, checks, optional, select};
use crate::expr::perception::{self, Sense, Subject};
use crate::expr::{self, call, names, types};
use crate::time::settle;
use crate::{Binding, Context, Fallible, Hazard, Mistake, Reader, Scope, Target};

/// All that an agent's `sees` say of one subject.
#[derive(Default)]
struct Sight {
    /// When it is seen reliably, noisily and unreliably.
    when: [Vec<ExprId>; 3],
    /// When it is seen unreliably with a chance, and that chance.
    chances: Vec<(ExprId, ExprId)>,
    /// When it is seen unreliably without one.
    open: Vec<ExprId>,
    span: Span,
}

/// The thing that is seen.
struct Truth {
    name: String,
    array: String,
    indices: Vec<Index>,
    /// `None` for a fraction.
    domain: Option<Domain>,
    /// Its number in that domain.
    value: ExprId,
}

pub fn lower(cx: &mut Context, agent: AgentId, between_phases: bool) -> Fallible<()> {
    let mind = &cx.minds[agent.index()];
    let (family, scope) = (mind.family, mind.scope.by(Reader::Guard));
    let awake = variables::awake(cx, agent);
    let mut sights: IndexMap<Subject, Sight> = IndexMap::new();
    for sees in &family.sees {
        let rank = match sees.reliability {
            Reliability::Reliable => 0,
            Reliability::Noisy => 1,
            Reliability::Unreliable(_) => 2,
        };
        for scope in scopes(cx, sees, &scope)? {
            let (condition, from) = (expr::when(cx, &sees.when, &scope)?, cx.checks.mark());
            let chance = sees.chance.as_ref().map(|it| chance(cx, it, &scope)).transpose()?;
            for seen in &sees.targets {
                let senses = &mut cx.minds[agent.index()].senses;
                let span = match seen {
                    Seen::Variable(variable) => {
                        senses.variables.extend(variable.symbol);
                        variable.span
                    }
                    Seen::Def(id, _, span) => {
                        senses.defs.insert(*id);
                        *span
                    }
                };
                if condition == ExprId::FALSE {
                    continue;
                }
                for (selected, subject) in subjects(cx, agent, seen, &scope)? {
                    let sight = sights.entry(subject).or_insert(Sight { span, ..Sight::default() });
                    let applies = cx.model.exprs.and([condition, selected]);
                    sight.when[rank].push(applies);
                    sight.chances.extend(chance.map(|chance| (applies, chance)));
                    sight.open.extend((rank == 2 && chance.is_none()).then_some(applies));
                }
            }
            checks::only_under(cx, from, condition);
        }
    }
    let (mut obs, mut writes) = (Vec::new(), Vec::new());
    for (subject, sight) in sights {
        if let Some(sense) = sense(cx, agent, &subject, sight, between_phases, &mut writes)? {
            cx.minds[agent.index()].senses.percepts.insert(subject, sense);
        }
    }
    checks::only_under(cx, 0, awake);
    checks::flush(cx, &mut obs);
    cx.model.obs.extend(obs.into_iter().chain(writes));
    Ok(())
}

fn chance<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let (value, exprs) = (expr::value(cx, written, scope)?, &mut cx.model.exprs);
    let [zero, one] = [0, 1].map(|end| exprs.int(end));
    let ends = [exprs.at_most(zero, value), exprs.at_most(value, one)];
    cx.checks.require(exprs.and(ends), Hazard::NotAChance(value), written.span);
    Ok(value)
}

/// Decides whether an unreliable percept comes. Of several chances, the greatest counts.
fn glimpse(exprs: &mut Exprs, sight: &Sight, sense: impl Fn(Option<ExprId>) -> Block) -> Block {
    let (zero, one, span) = (exprs.int(0), exprs.int(1), sight.span);
    let mut chances = Vec::from_iter(
        sight.chances.iter().map(|&(applies, chance)| exprs.if_else(applies, chance, zero)),
    );
    let Some(last) = chances.pop() else { return sense(None) };
    let chance = chances.into_iter().fold(last, |a, b| exprs.binary(Node::Max, a, b));
    let arms = [
        (exprs.subtract(one, chance), ExprId::FALSE, "it is missed"),
        (chance, ExprId::TRUE, "it is seen"),
    ];
    let arms =
        arms.map(|(weight, is_seen, text)| blocks::arm(weight, sense(Some(is_seen)), text, span));
    let open =
        blocks::arm(exprs.or(sight.open.iter().copied()), sense(None), "it has no chance", span);
    blocks::branch(vec![open], vec![Statement::Random { arms: arms.into(), span }])
}

/// A scope for each combination of the names that it binds. A later range may use an earlier name.
fn scopes<'p>(cx: &mut Context<'p>, sees: &'p Sees, scope: &Scope<'p>) -> Fallible<Vec<Scope<'p>>> {
    let mut scopes = vec![scope.clone()];
    for parameter in sees.parameters.chunks(1) {
        for outer in std::mem::take(&mut scopes) {
            let instances = types::instances(cx, parameter, &outer, sees.span)?;
            scopes.extend(instances.into_iter().map(|it| it.scope));
        }
    }
    Ok(scopes)
}

/// What one entry of a `sees` can name, each with the condition under which it does.
fn subjects<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    seen: &'p Seen,
    scope: &Scope<'p>,
) -> Fallible<Vec<(ExprId, Subject)>> {
    let program = cx.program;
    match *seen {
        Seen::Variable(ref variable) => {
            let array = variables::array(cx, None, variable)?;
            let cells = if variable.arguments.is_empty() {
                cx.spend(array.entries().len() as u64, variable.span)?;
                array.entries().map(|cell| (ExprId::TRUE, cell)).collect()
            } else {
                names::evaluated_entries(cx, &array, variable, scope)?
                    .alternatives(&mut cx.model.exprs)
            };
            let subject = |(selected, cell)| (selected, Subject::Cell(VarId(cell)));
            Ok(cells.into_iter().map(subject).collect())
        }
        Seen::Def(id, ref arguments, span) if arguments.is_empty() => {
            let home = call::home(cx, program[id].home, Some(agent), scope);
            let domains = types::domains(cx, &program[id].parameters, &home)?;
            cx.spend(select::combination_count(&domains), span)?;
            let call = |at| {
                let value = |it: Index| optional::constant(cx, &it.domain, it.value);
                let values = select::combination(&domains, at).into_iter().map(value);
                (ExprId::TRUE, Subject::Def(id, values.collect()))
            };
            Ok((0..select::combination_count(&domains)).map(call).collect())
        }
        Seen::Def(id, ref arguments, span) => {
            let values = perception::seen_arguments(cx, id, arguments, scope)?;
            values
                .iter()
                .try_for_each(|&it| settle::plain(cx, it, 0, span, scope.reader).map(drop))?;
            let calls = select::valuations(cx, &values, span)?.into_iter();
            Ok(calls.map(|(selected, values)| (selected, Subject::Def(id, values))).collect())
        }
    }
}

fn truth(cx: &mut Context, agent: AgentId, subject: &Subject) -> Fallible<Truth> {
    let program = cx.program;
    let (def, arguments) = match subject {
        Subject::Cell(var) => {
            let Variable { name, array, indices, domain, .. } = cx.model[*var].clone();
            return Ok(Truth { name, array, indices, domain: Some(domain), value: cx.read(*var) });
        }
        Subject::Def(id, arguments) => (&program[*id], arguments),
    };
    let mut inner = call::home(cx, def.home, Some(agent), &Scope::of(Reader::Guard));
    let (mut shown, mut indices) = (Vec::new(), Vec::new());
    for (parameter, &value) in def.parameters.iter().zip(arguments) {
        let domain = types::finite(cx, &parameter.ty, &inner)?;
        let number = |domain: &Domain| {
            if cx.formulas.none == Some(value) {
                domain.none()
            } else {
                cx.model.exprs.as_int(value)
            }
        };
        match domain.clone().and_then(|domain| Some((number(&domain)?, domain))) {
            Some((value, domain)) => {
                shown.push(domain.show(value));
                indices.push(Index { domain, value });
            }
            None => shown.push(show_number(&cx.model.exprs.as_number(value).unwrap_or_default())),
        }
        inner = inner.bind(&parameter.name, Binding::Value(value, domain));
    }
    let (mut value, span) = (expr::value_or_none(cx, &def.body, &inner)?, def.body.span);
    let domain = types::holding(cx, types::of(cx, def.body.ty), &[value], span)?;
    if optional::is_optional(cx, value) {
        let Some(domain) = &domain else { return Mistake::EndlessValue.at(span) };
        value = checks::narrow(cx, value, domain, span, Target::Room);
    }
    let array = def.name.text.clone();
    let name =
        if shown.is_empty() { array.clone() } else { format!("{array}({})", shown.join(", ")) };
    Ok(Truth { name, array, indices, domain, value })
}

/// Gives a percept its meaning, and variables only where it is not a function of the present world.
fn sense(
    cx: &mut Context,
    agent: AgentId,
    subject: &Subject,
    sight: Sight,
    stale: bool,
    obs: &mut Block,
) -> Fallible<Option<Sense>> {
    let (span, awake, exprs) = (sight.span, variables::awake(cx, agent), &mut cx.model.exprs);
    let mut when = sight.when.clone().map(|conditions| exprs.or(conditions));
    let certain = when[0] == ExprId::TRUE;
    if let Some(always) = when.iter().position(|&condition| condition == ExprId::TRUE) {
        when[always + 1..].fill(ExprId::FALSE);
    }
    let ever = exprs.or(when);
    if ever == ExprId::FALSE {
        return Ok(None);
    }
    let [reliably, noisily, unreliably] = when.map(|condition| exprs.and([awake, condition]));
    let from = cx.checks.mark();
    let truth = truth(cx, agent, subject)?;
    checks::only_under(cx, from, ever);

    let chancy = noisily != ExprId::FALSE || unreliably != ExprId::FALSE;
    let mut variable = |wanted: bool, word: &str, domain: Option<Domain>| match (wanted, domain) {
        (false, _) => Ok(None),
        (true, Some(domain)) => {
            let [name, array] = &[&truth.name, &truth.array].map(|it| format!("{word}({it})"));
            let naming = Naming { name, array, indices: &truth.indices };
            variables::declare(cx, Some(agent), naming, domain, Role::Percept, span).map(Some)
        }
        (true, None) => Mistake::EndlessPercept { name: truth.name.clone() }.at(span),
    };
    let sensed_var =
        variable(chancy || stale && reliably != ExprId::TRUE, "sensed", Some(Domain::Bool))?;
    let value_var = variable(noisily != ExprId::FALSE || stale, "perceived", truth.domain.clone())?;
    let sensed = sensed_var.map_or(reliably, |var| cx.read(var));
    let value = value_var.map_or(truth.value, |var| cx.read(var));
    let sort = cx.model.exprs.sort(value);
    let least = cx.model.exprs.value(sort.bounds().map_or(0, |(min, _)| min), sort);
    let kept = cx.model.exprs.if_else(sensed, truth.value, least);

    // Each writes its variable, if the percept has it. `None` is `any`.
    let sense = |to| Block::from_iter(sensed_var.map(|var| blocks::write(var, to, span)));
    let show = |to| Block::from_iter(value_var.map(|var| blocks::write(var, to, span)));
    let anything = blocks::arm(sensed, show(None), "it is sensed", span);
    let noise = blocks::branch(vec![anything], show(Some(least)));
    let glimpsed = glimpse(&mut cx.model.exprs, &sight, sense);
    let ways = [
        (reliably, [sense(Some(ExprId::TRUE)), show(Some(truth.value))], "it is seen"),
        (noisily, [sense(None), noise], "it is seen noisily"),
        (unreliably, [glimpsed, show(Some(kept))], "it is seen unreliably"),
    ];
    let arms = ways.map(|(guard, writes, text)| blocks::arm(guard, writes.concat(), text, span));
    let unseen = [sense(Some(ExprId::FALSE)), show(Some(least))].concat();
    obs.extend(blocks::branch(arms.into(), unseen));

    let masked = if value_var.is_some() { value } else { kept };
    let (entry, name) = (&mut cx.model.agents[agent.index()], truth.name);
    entry
        .view
        .extend([sensed, masked].into_iter().filter(|&part| !cx.model.exprs.is_constant(part)));
    let percept = |domain| Percept { name, domain, sensed, value, span };
    entry.percepts.extend(truth.domain.clone().map(percept));
    let value = truth.domain.map_or(value, |domain| optional::decode(cx, &domain, value));
    Ok(Some(Sense { sensed, value, certain }))
}
