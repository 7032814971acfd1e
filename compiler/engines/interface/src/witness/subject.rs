//! What a query is about, for whoever tells one of its runs.

use agentc_rules::{AgentId, ExprId};
use rustc_hash::FxHashSet;

use crate::{Node, Query};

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
            let node = query.node(id);
            if let Node::Condition(expr, _) = node {
                subject.conditions.push(*expr);
            } else if let Node::Alike(agents, _) | Node::Chained(agents, _) = node {
                subject.knowers.extend(*agents);
            }
            pending.extend(node.operands());
        }
        subject
    }
}
