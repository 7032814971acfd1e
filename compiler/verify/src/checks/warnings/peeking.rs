//! Probabilities that let an agent choose by what it cannot see.
//!
//! `Pmin` and `Pmax` range over ways of choosing that know the whole state. The proof that this is
//! more than an agent knows is two moments of choice that look the same to it, but differ in an
//! outcome of chance that still matters to the question. Random runs look for such a pair.

use agentc_base::Span;
use agentc_engine::{Problem, Result};
use agentc_markov::Program;
use agentc_rules::{
    AgentId, Arm, Decision, Evaluator, Extreme, Model, Options, Probability, Question,
    QuestionKind, Role, State, Statement, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::checks::Session;
use crate::probability;
use crate::words::Warning;

/// The most choices of agents that are compared.
const MOST_MOMENTS: usize = 4_000;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let (problem, model) = (session.solver.problem(), session.model);
    let mut asked = model.questions.iter().flat_map(terms).peekable();
    if asked.peek().is_none() {
        return Ok(());
    }
    let (drawn, moments) = (model.drawn(), moments(session));
    let mut warned = FxHashSet::default();
    for (question, term) in asked.filter(|_| !drawn.is_empty() && !moments.is_empty()) {
        session.context.budget.check()?;
        if !warned.contains(&question.span)
            && let Some((moment, hidden)) = find_peek(problem, term, &moments, &drawn)
        {
            warned.insert(question.span);
            let (agent, hidden) = (&model[moment.agent].name, &model[hidden].name);
            let warning =
                Warning::Peeking { question: &question.name, agent, choice: moment.span, hidden };
            session.warn(warning.at(question.span));
        }
    }
    Ok(())
}

/// A `check` of a `Pmin` asks for a guarantee, which holds all the more of an agent that knows less.
fn terms(question: &Question) -> impl Iterator<Item = (&Question, &Probability)> {
    let is_number = question.kind == QuestionKind::Query;
    let terms = question
        .terms()
        .iter()
        .filter(move |term| is_number || (term.extreme == Extreme::Max) == term.reward.is_none());
    terms.map(move |term| (question, term))
}

/// An agent about to choose.
struct Moment {
    agent: AgentId,
    span: Span,
    /// The variables that the choice can write.
    writes: Vec<VarId>,
    state: State,
    /// The case, what the agent perceives, and all its own variables.
    view: Vec<i64>,
}

fn moments(session: &Session<'_, '_>) -> Vec<Moment> {
    let model = session.model;
    let mut choosers: FxHashMap<*const Arm, AgentId> = FxHashMap::default();
    let mut has_choice = false;
    for (id, agent) in (0..).zip(&model.agents) {
        for statement in Statement::all(&agent.decide) {
            has_choice |= statement.is_choice();
            choosers
                .extend(statement.branches().0.iter().map(|arm| (&raw const *arm, AgentId(id))));
        }
    }
    let mut moments = Vec::new();
    let record = |decision: &Decision<'_, '_>| {
        let (agent, writes) = match &decision.options {
            Options::Any(var) if model[*var].role == Role::Agent => (model[*var].agent, vec![*var]),
            Options::Choose(arms) => (
                choosers.get(&&raw const *arms[0]).copied(),
                arms.iter().flat_map(|arm| Statement::written(&arm.body)).collect(),
            ),
            Options::Any(_) | Options::Real(_) | Options::Random(_) | Options::Event(_) => return,
        };
        let Some(agent) = agent.filter(|_| moments.len() < MOST_MOMENTS) else { return };
        let (state, span) = (decision.state, decision.span);
        let mut evaluator = Evaluator::new(&model.exprs, state);
        let is_own = |&var: &VarId| model[var].agent == Some(agent);
        let own =
            model.params().chain(model.var_ids().filter(is_own)).map(|var| state[var.index()]);
        let view = own.chain(model[agent].view.iter().map(|&part| evaluator.int(part))).collect();
        moments.push(Moment { agent, span, writes, state: state.to_vec(), view });
    };
    if has_choice {
        walk::explore(model, session.context.budget, record, |_, _, _| true);
    }
    moments
}

/// A moment of choice, and a variable in which it differs from another that looks the same.
fn find_peek<'a>(
    problem: &Problem<'_>,
    term: &Probability,
    moments: &'a [Moment],
    drawn: &FxHashSet<VarId>,
) -> Option<(&'a Moment, VarId)> {
    let model = problem.model;
    let cone = problem.cone(model.exprs.variables(term.conditions()));
    let is_open = |moment: &&Moment| {
        let mut evaluator = Evaluator::new(&model.exprs, &moment.state);
        evaluator.holds(term.stay) && !evaluator.holds(term.goal)
    };
    let matters =
        |moment: &&Moment| moment.writes.iter().any(|var| cone.binary_search(var).is_ok());
    let mut first_alike = FxHashMap::default();
    let mut by_chance: FxHashMap<VarId, bool> = FxHashMap::default();
    let mut live_in: FxHashMap<&[i64], FxHashSet<VarId>> = FxHashMap::default();
    for moment in moments.iter().filter(matters).filter(is_open) {
        let other = *first_alike.entry((moment.agent, moment.span, &moment.view)).or_insert(moment);
        for &var in cone.iter().filter(|var| moment.state[var.index()] != other.state[var.index()])
        {
            let comes_of_chance = || problem.cone([var]).iter().any(|cause| drawn.contains(cause));
            if !*by_chance.entry(var).or_insert_with(comes_of_chance) {
                continue;
            }
            let case = &moment.state[..model.params().count()];
            let has_decided = model[var].agent.is_some_and(|owner| owner < moment.agent);
            let live = live_in.entry(case).or_insert_with(|| live(model, term, case));
            if has_decided || live.contains(&var) {
                return Some((moment, var));
            }
        }
    }
    None
}

/// The variables whose values before the agents decide can still matter.
fn live(model: &Model, term: &Probability, case: &[i64]) -> FxHashSet<VarId> {
    Program::new(&probability::task(model, case, term)).state_variables().collect()
}
