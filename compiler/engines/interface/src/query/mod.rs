//! Questions in the one logic that the checker evaluates: existential operators and negation.

mod linear;
pub(crate) mod modality;

use agentc_rules::{
    AgentId, Body, ExprId, Formula, Model, Part, Path, Premise, Question, QuestionKind, Temporal,
};
pub use linear::{Ltl, RunFormula};
pub use modality::idle_modalities;

/// Some goals, and the formulas that they share.
pub struct Query<'m> {
    pub model: &'m Model,
    nodes: Vec<Node<'m>>,
    goals: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// Only `Fair`, `Always` and `Run` know of fairness; the others get it from a `Fair` in their goal.
pub enum Node<'m> {
    Condition(ExprId, &'m [Part]),
    /// Means the node. The formula is the `Labelled` that gives it words.
    Labelled(&'m Formula, NodeId),
    /// Tick 0 can fault. It stands only as a goal.
    FaultsAtStart,
    /// The next tick can fault.
    Faulting,
    /// Some fair run starts here.
    Fair,
    Not(NodeId),
    And(Vec<NodeId>),
    Or(Vec<NodeId>),
    Next(NodeId),
    /// `E[stay U goal]`, which is `EF goal` without a `stay`.
    Until {
        stay: Option<NodeId>,
        goal: NodeId,
    },
    Always(NodeId),
    /// Some run meets the goal within so many ticks.
    Within(u32, NodeId),
    /// On some run `stay` holds for so many ticks, and then `last`.
    Throughout {
        ticks: u32,
        stay: NodeId,
        last: NodeId,
    },
    /// Some fair run satisfies a linear-time formula.
    Run(RunFormula),
    Possibly(&'m Path, NodeId),
    /// It holds at a reachable tick that these agents together cannot tell from this one.
    Alike(&'m [AgentId], NodeId),
    /// It holds at the end of a chain of ticks, each of which one of the agents cannot tell from the last.
    Chained(&'m [AgentId], NodeId),
    /// It holds at a reachable tick that agrees with this one on the view. No run explains it.
    Matches(&'m [ExprId], NodeId),
    /// A coalition with these [views](agentc_rules::Coalition::views) can force the path.
    Can(&'m [Vec<ExprId>], Forced),
}

#[derive(Clone, Copy)]
pub enum Forced {
    Next(NodeId),
    Always(NodeId),
    Until(NodeId, NodeId),
}

impl Node<'_> {
    pub fn operands(&self) -> Vec<NodeId> {
        match self {
            Node::Condition(..) | Node::FaultsAtStart | Node::Faulting | Node::Fair => Vec::new(),
            Node::Labelled(_, inner)
            | Node::Not(inner)
            | Node::Next(inner)
            | Node::Always(inner)
            | Node::Within(_, inner)
            | Node::Possibly(_, inner)
            | Node::Alike(_, inner)
            | Node::Matches(_, inner)
            | Node::Can(_, Forced::Next(inner) | Forced::Always(inner))
            | Node::Chained(_, inner) => vec![*inner],
            Node::Can(_, Forced::Until(stay, goal)) => vec![*stay, *goal],
            Node::And(all) | Node::Or(all) => all.clone(),
            Node::Until { stay, goal } => stay.iter().chain([goal]).copied().collect(),
            Node::Throughout { stay, last, .. } => vec![*stay, *last],
            Node::Run(run) => {
                let mut ticks = Vec::new();
                linear::add_ticks(&run.formula, &mut ticks);
                ticks
            }
        }
    }

    /// Whether it compares a tick with the other reachable ones.
    pub fn is_knowledge(&self) -> bool {
        matches!(self, Node::Alike(..) | Node::Chained(..) | Node::Matches(..) | Node::Can(..))
    }
}

impl<'m> Query<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, nodes: Vec::new(), goals: Vec::new() }
    }

    pub fn with_goal(model: &'m Model, goal: impl FnOnce(&mut Self) -> NodeId) -> Self {
        let mut query = Self::new(model);
        let goal = goal(&mut query);
        query.ask(goal);
        query
    }

    /// Its one goal is a counterexample, or for a `reach` the run that it asks for.
    pub fn for_question(model: &'m Model, question: &'m Question) -> Option<Self> {
        let formula = question.formula()?;
        Some(Self::with_goal(model, |query| match (question.kind, &question.body) {
            (QuestionKind::Reach, Body::Linear(_)) => {
                let run = query.some_run(formula, true);
                query.reaches_unfairly(run)
            }
            (QuestionKind::Reach, _) => {
                let tick = query.formula(formula);
                query.reaches(tick)
            }
            (_, Body::Linear(_)) => query.some_run(formula, false),
            _ => query.literal(formula, false),
        }))
    }

    /// Its one goal is that the premise is true where its question can read it.
    pub fn for_premise(model: &'m Model, premise: &'m Premise) -> Self {
        Self::with_goal(model, |query| {
            let satisfied = query.some_run(&premise.formula, true);
            if premise.at_start { satisfied } else { query.reaches_unfairly(satisfied) }
        })
    }

    /// Its one goal is that some run, fair or not, comes to a tick that satisfies the node.
    pub fn for_a_tick(model: &'m Model, tick: impl FnOnce(&mut Self) -> NodeId) -> Self {
        Self::with_goal(model, |query| {
            let tick = tick(query);
            query.reaches_unfairly(tick)
        })
    }

    pub fn for_a_condition(model: &'m Model, condition: ExprId) -> Self {
        Self::for_a_tick(model, |query| query.condition(condition))
    }

    /// Adds the goal that some initial state satisfies the node.
    pub fn ask(&mut self, node: NodeId) {
        self.goals.push(node);
    }

    pub fn goals(&self) -> &[NodeId] {
        &self.goals
    }

    pub fn condition(&mut self, expr: ExprId) -> NodeId {
        self.add(Node::Condition(expr, &[]))
    }

    /// No fair run starts here.
    pub fn trapped(&mut self) -> NodeId {
        let fair = self.add(Node::Fair);
        self.not(fair)
    }

    pub fn not(&mut self, node: NodeId) -> NodeId {
        if let Node::Not(inner) = self.nodes[node.0] { inner } else { self.add(Node::Not(node)) }
    }

    pub fn and(&mut self, all: Vec<NodeId>) -> NodeId {
        self.add(Node::And(all))
    }

    pub fn or(&mut self, all: Vec<NodeId>) -> NodeId {
        self.add(Node::Or(all))
    }

    /// Some fair run comes to a tick that satisfies the node.
    pub fn reaches(&mut self, node: NodeId) -> NodeId {
        let goal = self.fair(node);
        self.reaches_unfairly(goal)
    }

    /// Some run does, fair or not.
    pub fn reaches_unfairly(&mut self, goal: NodeId) -> NodeId {
        self.add(Node::Until { stay: None, goal })
    }

    pub fn possibly(&mut self, path: &'m Path, node: NodeId) -> NodeId {
        self.add(Node::Possibly(path, node))
    }

    /// A formula about a tick. A linear-time one is taken to speak of every fair run from it.
    pub fn formula(&mut self, formula: &'m Formula) -> NodeId {
        match formula {
            Formula::State { expr, conjuncts } => self.add(Node::Condition(*expr, conjuncts)),
            Formula::Labelled { formula: inner, .. } => {
                let inner = self.formula(inner);
                self.add(Node::Labelled(formula, inner))
            }
            Formula::Not(inner) => self.literal(inner, false),
            Formula::And(all) => {
                let all = all.iter().map(|each| self.formula(each)).collect();
                self.and(all)
            }
            Formula::Or(all) => {
                let all = all.iter().map(|each| self.formula(each)).collect();
                self.or(all)
            }
            Formula::Iff(a, b) => {
                let (a, b) = (self.formula(a), self.formula(b));
                let (not_a, not_b) = (self.not(a), self.not(b));
                let ways = vec![self.or(vec![not_a, b]), self.or(vec![a, not_b])];
                self.and(ways)
            }
            Formula::Exists(temporal) => self.on_some_run(temporal, true),
            Formula::Forall(temporal) => {
                let violated = self.on_some_run(temporal, false);
                self.not(violated)
            }
            Formula::Linear(_) | Formula::Within(..) => {
                let violated = self.some_run(formula, false);
                self.not(violated)
            }
            Formula::Possibly(path, inner) => {
                let inner = self.formula(inner);
                self.possibly(path, inner)
            }
            Formula::Necessarily(path, inner) => {
                self.dual(inner, |node| Node::Possibly(path, node))
            }
            Formula::Distributed(agents, inner) => {
                self.dual(inner, |node| Node::Alike(agents, node))
            }
            Formula::Common(agents, inner) => self.dual(inner, |node| Node::Chained(agents, node)),
            Formula::Can(coalition, path) => {
                self.can(&self.model.coalitions[*coalition].views, path)
            }
            Formula::KnowsHow(_) => self.or(Vec::new()),
        }
    }

    /// Where it is false, a run that the opponent wins explains that, if one starts there.
    fn can(&mut self, views: &'m [Vec<ExprId>], path: &'m Temporal) -> NodeId {
        let always = self.and(Vec::new());
        let forced = match path {
            Temporal::Next(p) => Forced::Next(self.formula(p)),
            Temporal::Always(p) => Forced::Always(self.formula(p)),
            Temporal::Eventually(q) => Forced::Until(always, self.formula(q)),
            Temporal::Until(p, q) => Forced::Until(self.formula(p), self.formula(q)),
        };
        let can = self.add(Node::Can(views, forced));
        let cannot = self.not(can);
        let mut defeats = match forced {
            Forced::Next(p) => vec![Node::Next(self.not(p))],
            Forced::Always(p) => vec![Node::Until { stay: Some(cannot), goal: self.not(p) }],
            Forced::Until(p, q) => {
                let [left, unmet] = [p, q].map(|it| self.not(it));
                let (stay, goal) = (self.and(vec![unmet, cannot]), self.and(vec![left, unmet]));
                vec![Node::Until { stay: Some(stay), goal }, Node::Always(stay)]
            }
        };
        let defeats = defeats.drain(..).map(|it| self.add(it)).chain([always]).collect();
        let shown = self.or(defeats);
        let lost = self.and(vec![cannot, shown]);
        self.not(lost)
    }

    /// Whether the node says that there is no run of some kind, so that one run can refute it.
    pub fn denies_a_run(&self, node: NodeId) -> bool {
        let Node::Not(mut inner) = self.nodes[node.0] else { return false };
        while let Node::Labelled(_, meant) = self.nodes[inner.0] {
            inner = meant;
        }
        matches!(
            self.nodes[inner.0],
            Node::Next(_) | Node::Until { .. } | Node::Always(_) | Node::Possibly(..)
        )
    }

    /// The expressions that it reads, apart from those of fairness.
    pub(crate) fn roots(&self) -> Vec<ExprId> {
        let mut roots = Vec::new();
        for node in &self.nodes {
            if let Node::Condition(expr, _) = node {
                roots.push(*expr);
            } else if let Node::Matches(view, _) = node {
                roots.extend(*view);
            } else if let Node::Can(views, _) = node {
                roots.extend(views.last().into_iter().flatten());
            } else if let Node::Alike(agents, _) | Node::Chained(agents, _) = node {
                roots.extend(agents.iter().flat_map(|&agent| &self.model[agent].view));
            }
        }
        roots
    }

    pub fn node(&self, id: NodeId) -> &Node<'m> {
        &self.nodes[id.0]
    }

    pub fn has(&self, test: impl Fn(&Node<'m>) -> bool) -> bool {
        self.nodes.iter().any(test)
    }

    /// How many spare variables its largest tableau takes.
    pub fn spares(&self) -> usize {
        let spares = |node: &Node<'_>| if let Node::Run(run) = node { run.spares } else { 0 };
        self.nodes.iter().map(spares).max().unwrap_or(0)
    }

    pub fn add(&mut self, node: Node<'m>) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    /// That the formula has this truth value.
    fn literal(&mut self, formula: &'m Formula, truth: bool) -> NodeId {
        let node = self.formula(formula);
        if truth { node } else { self.not(node) }
    }

    /// The node holds and a fair run starts here.
    fn fair(&mut self, node: NodeId) -> NodeId {
        if !self.model.declares_fairness() {
            return node;
        }
        let fair = self.add(Node::Fair);
        self.and(vec![node, fair])
    }

    /// That on some fair run an operator over formulas about ticks has this truth value.
    fn on_some_run(&mut self, temporal: &'m Temporal, truth: bool) -> NodeId {
        match (temporal, truth) {
            (Temporal::Next(inner), _) => {
                let inner = self.literal(inner, truth);
                let goal = self.fair(inner);
                self.add(Node::Next(goal))
            }
            (Temporal::Eventually(inner), true) | (Temporal::Always(inner), false) => {
                let inner = self.literal(inner, truth);
                self.reaches(inner)
            }
            (Temporal::Eventually(inner), false) | (Temporal::Always(inner), true) => {
                let inner = self.literal(inner, truth);
                self.add(Node::Always(inner))
            }
            (Temporal::Until(stay, goal), true) => {
                let (stay, goal) = (self.formula(stay), self.formula(goal));
                let goal = self.fair(goal);
                self.add(Node::Until { stay: Some(stay), goal })
            }
            (Temporal::Until(stay, goal), false) => {
                let (left, unmet) = (self.literal(stay, false), self.literal(goal, false));
                let both = self.and(vec![left, unmet]);
                let goal = self.fair(both);
                let gives_up = self.add(Node::Until { stay: Some(unmet), goal });
                let never = self.add(Node::Always(unmet));
                self.or(vec![gives_up, never])
            }
        }
    }

    fn dual(&mut self, inner: &'m Formula, wrap: impl FnOnce(NodeId) -> Node<'m>) -> NodeId {
        let inner = self.literal(inner, false);
        let possible = self.add(wrap(inner));
        self.not(possible)
    }
}
