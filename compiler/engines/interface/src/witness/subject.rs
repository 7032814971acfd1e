//! What a query is about, for whoever tells one of its runs.

use agentc_rules::{AgentId, ExprId};
use rustc_hash::FxHashSet;

use crate::{Ltl, Node, NodeId, Query};

#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub conditions: Vec<ExprId>,
    /// The agents whose knowledge it asks about.
    pub knowers: Vec<AgentId>,
}

impl Subject {
    pub(super) fn of(query: &Query<'_>) -> Self {
        let (mut subject, mut seen) = (Self::default(), FxHashSet::default());
        let mut pending = query.goals().to_vec();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            match query.node(id) {
                Node::Condition(expr, _) => subject.conditions.push(*expr),
                Node::FaultsAtStart | Node::Faulting | Node::Fair => {}
                Node::Labelled(_, inner)
                | Node::Not(inner)
                | Node::Next(inner)
                | Node::Always(inner)
                | Node::Within(_, inner)
                | Node::Possibly(_, inner) => pending.push(*inner),
                Node::And(all) | Node::Or(all) => pending.extend(all),
                Node::Until { stay, goal } => pending.extend(stay.iter().chain([goal])),
                Node::Throughout { stay, last, .. } => pending.extend([stay, last]),
                Node::Run(run) => add_ticks(&run.formula, &mut pending),
                Node::Alike(agents, inner) | Node::Chained(agents, inner) => {
                    subject.knowers.extend(*agents);
                    pending.push(*inner);
                }
            }
        }
        subject
    }
}

/// Adds what a linear-time formula asks of single ticks.
fn add_ticks(formula: &Ltl, nodes: &mut Vec<NodeId>) {
    match formula {
        Ltl::Tick(node) => nodes.push(*node),
        Ltl::Not(inner) | Ltl::Next { inner, .. } | Ltl::Within { goal: inner, .. } => {
            add_ticks(inner, nodes)
        }
        Ltl::And(all) => all.iter().for_each(|each| add_ticks(each, nodes)),
        Ltl::Iff(a, b) | Ltl::Until { stay: a, goal: b, .. } => {
            add_ticks(a, nodes);
            add_ticks(b, nodes);
        }
    }
}
