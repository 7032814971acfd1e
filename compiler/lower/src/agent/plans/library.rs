//! An agent's goals, and how they call one another.

use std::collections::VecDeque;

use agentc_base::{Code, Diagnostic, Span};
use agentc_rules::{AgentId, Domain, Index};
use agentc_semantics::typed::{self, Guarded, Loop, Mention, Plan, StepKind, Symbol};
use indexmap::IndexMap;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::build::select;
use crate::expr::types;
use crate::{Context, Fallible};

/// A goal's position in the library.
pub(super) type GoalId = usize;

#[derive(Default)]
pub(super) struct Library<'p> {
    pub goals: IndexMap<Symbol, Goal<'p>>,
    /// Goals that lead back to one another, or one goal. A group calls only itself and later groups.
    pub groups: Vec<Group>,
}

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
    kept: Option<&'static str>,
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
                    let follows =
                        (at + 1 < block.statements.len()).then_some("more steps follow this");
                    match &statement.kind {
                        StepKind::Parallel(all) => blocks
                            .extend(all.iter().map(|it| (it, Some("this is inside `parallel`")))),
                        StepKind::While(_, body) | StepKind::For(Loop { body, .. }) => {
                            blocks.push_back((body, Some("this is inside a loop")));
                        }
                        StepKind::Branch(it) => blocks
                            .extend(it.blocks().into_iter().map(|it| (it, outside.or(follows)))),
                        StepKind::Achieve { goal, until, unless } => {
                            let repeats = (until.is_some() || unless.is_some())
                                .then_some("this has an `until`");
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
    fn form_groups(&mut self, calls: &[Call]) -> Vec<Call> {
        let mut graph: DiGraph<(), (), usize> = DiGraph::default();
        let nodes: Vec<_> = self.goals.iter().map(|_| graph.add_node(())).collect();
        graph.extend_with_edges(calls.iter().map(|call| (nodes[call.from], nodes[call.to])));
        for component in petgraph::algo::kosaraju_scc(&graph).into_iter().rev() {
            let mut goals: Vec<GoalId> = component.iter().map(|node| node.index()).collect();
            goals.sort_unstable();
            goals.iter().for_each(|&goal| self.goals[goal].group = self.groups.len());
            self.groups.push(Group { goals, loops: false });
        }
        let mut unbounded: IndexMap<usize, Call> = IndexMap::new();
        for call in calls {
            let group = self.goals[call.from].group;
            if group == self.goals[call.to].group {
                self.groups[group].loops = true;
                if call.kept.is_some() {
                    unbounded.entry(group).or_insert(*call);
                }
            }
        }
        unbounded.into_values().collect()
    }

    /// Shows a shortest cycle through the call.
    fn recursion(&self, call: Call, calls: &[Call]) -> Diagnostic {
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
        let cycle: Vec<Call> =
            std::iter::successors(Some(call), |last| way_back.get(&last.to).copied()).collect();
        let name = |goal: GoalId| self.goals[goal].name;
        let names: Vec<&str> =
            cycle.iter().map(|it| name(it.from)).chain([name(call.from)]).collect();
        let message = format!("plans can nest without bound: {}", names.join(" -> "));
        let first = Diagnostic::new(Code::UnboundedPlans, message)
            .label(call.span, call.kept.unwrap_or(""));
        let label = |so_far: Diagnostic, it: &Call| {
            so_far.label(it.span, format!("`{}` leads to `{}` here", name(it.from), name(it.to)))
        };
        cycle[1..].iter().fold(first, label).help(
            "a loop needs each `achieve` on it to be plain and to end its plan; \
             or repeat a goal from outside it, with `achieve .. until ..`",
        )
    }
}

/// `None` if the agent's plans have mistakes, which have been reported.
pub(super) fn read<'p>(cx: &mut Context<'p>, agent: AgentId) -> Fallible<Option<Library<'p>>> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let (mut library, mut mistakes) = (Library::default(), Vec::new());
    for Plan { goal: symbol, rule: plan, is_fallback } in &family.goals.plans {
        let (name, domains) = (&plan.name.text, types::domains(cx, &plan.parameters, &scope)?);
        let new = || Goal {
            name,
            domains: domains.clone(),
            plans: Vec::new(),
            fallbacks: Vec::new(),
            group: 0,
        };
        let goal = library.goals.entry(*symbol).or_insert_with(new);
        if goal.domains != domains {
            let message = format!("the plans for `{name}` differ in their ranges");
            mistakes.push(
                Diagnostic::new(Code::PlanRangesDiffer, message)
                    .label(plan.name.span, "this takes other values")
                    .label(goal.plans[0].name.span, "than this")
                    .help("give them the same ranges, and narrow a plan with `when`"),
            );
        }
        goal.plans.push(plan);
        goal.fallbacks.push(*is_fallback);
    }
    let calls = library.calls();
    for call in library.form_groups(&calls) {
        mistakes.push(library.recursion(call, &calls));
    }
    let usable = mistakes.is_empty();
    mistakes.into_iter().for_each(|mistake| cx.report(mistake));
    Ok(usable.then_some(library))
}
