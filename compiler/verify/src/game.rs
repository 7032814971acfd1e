//! `knows_how`, and the policies of games, on the graph of a case.
//!
//! The search solves the game as if the agents saw everything, and follows the winning choices. Where two
//! of those look the same and differ, it tries each option for that look in turn.

use agentc_base::search::{Limit, Result};
use agentc_base::{Budget, Diagnostic};
use agentc_engine::Group;
use agentc_markov::{Attractor, GOAL};
use agentc_report::{CaseAnswer, Policies, Policy, Verdict};
use agentc_rules::{AgentId, Aim, Body, ExprId, Formula, Game, Model, Question, QuestionKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::checks::Session;
use crate::policy::graph::{Graph, Plan, ROOT};
use crate::policy::{self, MOST_VERTICES};
use crate::{Context, probability};

/// How many vertices the search may visit in all.
const MOST_WORK: usize = 1 << 31;
/// Of one group, how many cases get a policy.
const MOST_POLICIES: usize = 64;

/// One answer for each of these cases, in order.
pub(crate) fn knows_how(
    context: &Context<'_>,
    question: &Question,
    cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    let Body::KnowsHow(game) = &question.body else { return Default::default() };
    let answer = |case: &Vec<i64>| {
        let answer = |verdict| probability::plain_answer(context.model, case, verdict);
        let Context { model, budget, .. } = *context;
        match solve(model, (&game.agents, true), game.aim, case, MOST_VERTICES, budget) {
            Ok(found) => {
                let holds = found.is_some() != (question.kind == QuestionKind::Refute);
                let mut answer = answer(if holds { Verdict::Holds } else { Verdict::Fails });
                found.iter().for_each(|found| {
                    policy::add(context, &mut answer, |most| {
                        table(context, found, game.aim, case, most)
                    })
                });
                answer
            }
            Err(why) => answer(Verdict::Unknown(why.to_string())),
        }
    };
    (
        cases.par_iter().map(answer).collect(),
        probability::ignored_fairness(context.model, question).into_iter().collect(),
    )
}

/// The game, if the question is one `can` over plain conditions, and policies are asked for.
pub(crate) fn wanting_a_policy(session: &Session<'_, '_>, question: &Question) -> Option<Game> {
    let Body::Branching(formula) = &question.body else { return None };
    let Formula::Can(coalition, path) = formula.unlabelled() else { return None };
    let is_wanted =
        session.context.options.policies != Policies::Unwanted && !question.kind.wants_a_run();
    Some(Game {
        agents: session.model.coalitions[*coalition].agents.clone(),
        aim: Aim::of(path).filter(|_| is_wanted)?,
    })
}

/// For a group in which the question holds.
pub(crate) fn add_policies(
    session: &Session<'_, '_>,
    question: &Question,
    group: &Group,
    answer: &mut CaseAnswer,
) {
    let (context, Some(Game { agents, aim })) =
        (session.context, wanting_a_policy(session, question))
    else {
        return;
    };
    let is_small = session.cases.count(&session.cases.members(group)) <= MOST_POLICIES.into();
    for case in
        if is_small { group.cases(session.model) } else { vec![session.cases.first_of(group)] }
    {
        policy::add(context, answer, |most| {
            let found = solve(context.model, (&agents, false), aim, &case, most, context.budget)
                .map_err(|why| why.to_string())?;
            table(context, &found.ok_or("none was found")?, aim, &case, most)
        });
    }
}

/// A graph, and the option taken at each vertex that a winning run can come to.
type Strategy = (Graph, FxHashMap<u32, u32>);

/// It is fed back before it is given out.
fn table(
    context: &Context<'_>,
    (graph, taken): &Strategy,
    aim: Aim,
    case: &[i64],
    most: usize,
) -> std::result::Result<Policy, String> {
    let policy = policy::tabulate(graph, case, &|vertex| taken.get(&vertex).copied());
    let narrowed = policy::narrowed(context.model, &policy)?;
    let unaided = solve(&narrowed, (&[], false), aim, case, most, context.budget);
    unaided
        .map_err(|why| why.to_string())?
        .map(|_| policy)
        .ok_or("the table that was found does not win".to_owned())
}

fn solve(
    model: &Model,
    coalition: (&[AgentId], bool),
    aim: Aim,
    case: &[i64],
    most: usize,
    budget: &Budget,
) -> Result<Option<Strategy>> {
    let mut model = model.clone();
    let (stay, goal) = match aim {
        Aim::Until(p, q) => (p, q),
        Aim::Always(p) => (ExprId::TRUE, model.exprs.not(p)),
        Aim::Next(p) => {
            let (clock, exprs) = (policy::clock(&mut model, 1), &mut model.exprs);
            let is_next = exprs.equals(clock, 1);
            (exprs.not(is_next), exprs.and([is_next, p]))
        }
    };
    let plan = Plan { stay, goal, reward: None, coalition: Some(coalition), most };
    let graph = Graph::new(model, case, plan, budget)?;
    let (attractor, avoids) = (Attractor::new(&graph.vertices), matches!(aim, Aim::Always(_)));
    let taken =
        Search { graph: &graph, attractor, avoids, fixed: FxHashMap::default(), work: 0, budget }
            .run()?;
    Ok(taken.map(|taken| (graph, taken)))
}

struct Search<'g> {
    graph: &'g Graph,
    attractor: Attractor<'g>,
    /// Whether the goal is to be avoided.
    avoids: bool,
    /// The option for each look that has one so far.
    fixed: FxHashMap<usize, u32>,
    work: usize,
    budget: &'g Budget,
}

impl Search<'_> {
    fn run(&mut self) -> Result<Option<FxHashMap<u32, u32>>> {
        // Each look that is being tried, with its number of options.
        let mut trail: Vec<(usize, u32)> = Vec::new();
        loop {
            match self.attempt()? {
                Some(Ok(taken)) => return Ok(Some(taken)),
                Some(Err(clash)) => {
                    self.fixed.insert(clash.0, 0);
                    trail.push(clash);
                }
                None => {
                    while let Some((look, _)) =
                        trail.pop_if(|(look, count)| self.fixed[look] + 1 == *count)
                    {
                        self.fixed.remove(&look);
                    }
                    let Some((look, _)) = trail.last() else { return Ok(None) };
                    self.fixed.entry(*look).and_modify(|option| *option += 1);
                }
            }
        }
    }

    /// `None` if the agents lose even where they see everything. The error is a look at which they would differ.
    fn attempt(&mut self) -> Result<Option<Attempt>> {
        let (Graph { vertices, choices, .. }, avoids) = (self.graph, self.avoids);
        self.budget.check()?;
        self.work += vertices.len();
        if self.work > MOST_WORK {
            return Err(Limit::Strategies.into());
        }
        let look = |at: u32| choices[at as usize].as_ref()?.look;
        let is_allowed = |at, option| {
            look(at).and_then(|it| self.fixed.get(&it)).is_none_or(|&fixed| fixed == option)
        };
        self.attractor.grow(vec![GOAL], |at| choices[at as usize].is_some() == avoids, is_allowed);
        let ranks = &self.attractor.ranks;
        if self.attractor.has(ROOT) == avoids {
            return Ok(None);
        }
        let (mut tried, mut taken, mut seen, mut pending) =
            (self.fixed.clone(), FxHashMap::default(), vec![false; vertices.len()], vec![ROOT]);
        while let Some(at) = pending.pop() {
            let successors = &vertices[at as usize].successors;
            if std::mem::replace(&mut seen[at as usize], true) {
                continue;
            } else if choices[at as usize].is_none() {
                pending.extend(successors);
                continue;
            }
            let wins = |&option: &u32| match ranks[successors[option as usize] as usize] {
                0 => avoids,
                rank => !avoids && rank < ranks[at as usize],
            };
            let first = (0..successors.len() as u32).find(wins).unwrap_or(0);
            let option = look(at).map_or(first, |look| *tried.entry(look).or_insert(first));
            if let Some(look) = look(at).filter(|_| !wins(&option)) {
                return Ok(Some(Err((look, successors.len() as u32))));
            }
            taken.insert(at, option);
            pending.push(successors[option as usize]);
        }
        Ok(Some(Ok(taken)))
    }
}

/// The option for each vertex, or an agent and one of its looks.
type Attempt = std::result::Result<FxHashMap<u32, u32>, (usize, u32)>;
