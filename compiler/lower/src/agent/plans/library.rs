//! An agent's goals, and how they call one another.

use std::collections::VecDeque;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, Index};
use agentc_semantics::typed::{self, Guarded, Loop, Mention, Plan, StepKind, Symbol};
use indexmap::IndexMap;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::build::select;
use crate::expr::types;
use crate::mistakes::Kept;
use crate::{Context, Fallible, Mistake};

/// A goal's position in the library.
pub(super) type GoalId = usize;

#[derive(Default)]
pub(super) struct Library<'p> {
    pub goals: IndexMap<Symbol, Goal<'p>>,
    /// Goals that lead back to one another, or one goal. A group calls only itself and later groups.
    pub groups: Vec<Group>,
}

#[derive(Default)]
pub(super) struct Goal<'p> {
    pub name: &'p str,
    pub domains: Vec<Domain>,
    pub plans: Vec<&'p Guarded<typed::Step>>,
    /// For each plan, whether it is an `else plan`.
    pub fallbacks: Vec<bool>,
    pub group: usize,
}

pub(super) struct Group {
    pub goals: Vec<GoalId>,
    pub loops: bool,
}

/// One `achieve`.
#[derive(Clone, Copy)]
struct Call {
    from: GoalId,
    to: GoalId,
    /// Why the calling plan must be kept meanwhile, if it must.
    kept: Option<Kept>,
    span: Span,
}

impl Goal<'_> {
    pub fn indices(&self, arguments: &[i64]) -> Vec<Index> {
        let index = |(domain, &value): (&Domain, _)| Index { domain: domain.clone(), value };
        self.domains.iter().zip(arguments).map(index).collect()
    }

    /// `deliver(dock)`
    pub fn with(&self, arguments: &[i64]) -> String {
        select::call_name(self.name, &self.indices(arguments))
    }
}

impl Library<'_> {
    /// Names are resolved, so whatever is achieved or requested has a plan.
    pub fn goal_of(&self, goal: &Mention) -> GoalId {
        goal.symbol.and_then(|it| self.goals.get_index_of(&it)).unwrap_or_default()
    }

    fn calls(&self) -> Vec<Call> {
        let mut calls = Vec::new();
        for (from, goal) in self.goals.values().enumerate() {
            let mut blocks: VecDeque<_> = goal.plans.iter().map(|it| (&it.body, None)).collect();
            while let Some((block, outside)) = blocks.pop_front() {
                for (at, statement) in block.statements.iter().enumerate() {
                    let follows = (at + 1 < block.statements.len()).then_some(Kept::ForLaterSteps);
                    match &statement.kind {
                        StepKind::Parallel(all) => {
                            blocks.extend(all.iter().map(|it| (it, Some(Kept::InParallel))))
                        }
                        StepKind::While(_, body) | StepKind::For(Loop { body, .. }) => {
                            blocks.push_back((body, Some(Kept::InLoop)));
                        }
                        StepKind::Branch(it) => blocks
                            .extend(it.blocks().into_iter().map(|it| (it, outside.or(follows)))),
                        StepKind::Achieve { goal, until, unless } => {
                            let repeats =
                                (until.is_some() || unless.is_some()).then_some(Kept::ToRepeat);
                            let (kept, span) = (outside.or(repeats).or(follows), statement.span);
                            calls.push(Call { from, to: self.goal_of(goal), kept, span });
                        }
                        _ => {}
                    }
                }
            }
        }
        calls
    }

    /// Gives, for each group that has one, a call that would nest without bound.
    fn form_groups(&mut self, calls: &[Call]) -> Vec<(Call, Kept)> {
        let mut graph: DiGraph<(), (), usize> = DiGraph::default();
        let nodes: Vec<_> = self.goals.iter().map(|_| graph.add_node(())).collect();
        graph.extend_with_edges(calls.iter().map(|call| (nodes[call.from], nodes[call.to])));
        for component in petgraph::algo::kosaraju_scc(&graph).into_iter().rev() {
            let mut goals: Vec<GoalId> = component.iter().map(|node| node.index()).collect();
            goals.sort_unstable();
            goals.iter().for_each(|&goal| self.goals[goal].group = self.groups.len());
            self.groups.push(Group { goals, loops: false });
        }
        let mut unbounded: IndexMap<usize, _> = IndexMap::new();
        for call in calls {
            let group = self.goals[call.from].group;
            if group == self.goals[call.to].group {
                self.groups[group].loops = true;
                if let Some(kept) = call.kept {
                    unbounded.entry(group).or_insert((*call, kept));
                }
            }
        }
        unbounded.into_values().collect()
    }

    /// A shortest cycle through the call: each goal, with its call of the next.
    fn cycle(&self, call: Call, calls: &[Call]) -> Vec<(String, Span)> {
        let mut into: FxHashMap<GoalId, Vec<Call>> = FxHashMap::default();
        calls.iter().for_each(|call| into.entry(call.to).or_default().push(*call));
        let mut way_back: FxHashMap<GoalId, Call> = FxHashMap::default();
        let mut frontier = VecDeque::from([call.from]);
        while let Some(goal) = frontier.pop_front() {
            for earlier in into.remove(&goal).into_iter().flatten() {
                if earlier.from != call.from {
                    way_back.entry(earlier.from).or_insert(earlier);
                    frontier.push_back(earlier.from);
                }
            }
        }
        let cycle = std::iter::successors(Some(call), |last| way_back.get(&last.to).copied());
        cycle.map(|it| (self.goals[it.from].name.to_owned(), it.span)).collect()
    }
}

/// `None` if the agent's plans have mistakes, which have been reported.
pub(super) fn read<'p>(cx: &mut Context<'p>, agent: AgentId) -> Fallible<Option<Library<'p>>> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let (mut library, mut mistakes) = (Library::default(), Vec::new());
    for Plan { goal: symbol, rule: plan, is_fallback } in &family.goals.plans {
        let (name, domains) = (&plan.name.text, types::domains(cx, &plan.parameters, &scope)?);
        let new = || Goal { name, domains: domains.clone(), ..Goal::default() };
        let goal = library.goals.entry(*symbol).or_insert_with(new);
        if goal.domains != domains {
            let mistake =
                Mistake::RangesDiffer { goal: name.clone(), first: goal.plans[0].name.span };
            mistakes.push(mistake.diagnostic(plan.name.span));
        }
        goal.plans.push(plan);
        goal.fallbacks.push(*is_fallback);
    }
    let calls = library.calls();
    for (call, kept) in library.form_groups(&calls) {
        let cycle = library.cycle(call, &calls);
        mistakes.push(Mistake::Unbounded { cycle, kept }.diagnostic(call.span));
    }
    let usable = mistakes.is_empty();
    mistakes.into_iter().for_each(|mistake| cx.report(mistake));
    Ok(usable.then_some(library))
}
