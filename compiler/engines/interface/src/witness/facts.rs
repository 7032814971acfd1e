//! What a walk claims of its ticks, confirmed by the interpreter and put in the user's words.

use agentc_base::Span;
use agentc_rules::Formula;

use super::replay::Replay;
use crate::{Error, Node, NodeId, Query, Result, Ticks};

pub(super) enum Fact {
    Value(NodeId, bool),
    Said(String, Option<Span>),
}

impl Query<'_> {
    /// The condition or labelled formula that a node affirms or denies, apart from fairness.
    pub(super) fn plain(&self, node: NodeId, truth: bool) -> Option<(NodeId, bool)> {
        match self.node(node) {
            Node::Condition(..) | Node::Labelled(..) => Some((node, truth)),
            Node::Not(inner) => self.plain(*inner, !truth),
            Node::And(all)
                if truth && all.len() == 2 && matches!(self.node(all[1]), Node::Fair) =>
            {
                self.plain(all[0], truth)
            }
            _ => None,
        }
    }

    pub(super) fn words(&self, node: NodeId) -> Option<(String, Span)> {
        match self.node(node) {
            Node::Labelled(Formula::Labelled { text, span, .. }, _) => {
                let words =
                    if text.is_empty() { "what the sentence asks of this tick" } else { text };
                Some((words.to_owned(), *span))
            }
            Node::Condition(_, parts @ [first, ..]) => {
                let texts: Vec<&str> =
                    parts.iter().take(3).map(|part| part.text.as_str()).collect();
                let more = parts.len().saturating_sub(3);
                let rest = if more > 0 { format!(", and {more} more") } else { String::new() };
                Some((texts.join(", and ") + &rest, first.span))
            }
            _ => None,
        }
    }

    /// Checks a fact against the interpreter's state, and gives the remark that it deserves.
    pub(super) fn confirm<T: Ticks>(
        &self,
        fact: &Fact,
        replay: &Replay<'_, T>,
    ) -> Result<Option<(String, Option<Span>)>> {
        let (node, truth) = match fact {
            Fact::Said(text, span) => return Ok(Some((text.clone(), *span))),
            Fact::Value(node, truth) => (*node, *truth),
        };
        let mut words = self.words(node);
        if let Node::Condition(expr, parts) = self.node(node) {
            let mut evaluator = replay.evaluator();
            if evaluator.holds(*expr) != truth {
                return Err(Error::Lost);
            } else if !truth {
                let failed = parts.iter().find(|part| !evaluator.holds(part.expr));
                words = failed.map(|part| (part.text.clone(), part.span));
            }
        }
        let opening = if truth { "true here" } else { "false here" };
        Ok(words.map(|(text, span)| (format!("{opening}: {text}"), Some(span))))
    }
}
