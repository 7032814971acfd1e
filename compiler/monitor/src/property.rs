//! Behaviours and questions as linear-time formulas whose negations stand only before conditions.

use agentc_rules::{Behaviour, ExprId, Formula, Model, Question, Temporal, VarId};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct NodeId(u32);

pub(super) enum Node {
    /// The condition has this value.
    Literal(ExprId, bool),
    /// An action's variable is true.
    Performs(VarId),
    And(Vec<NodeId>),
    Or(Vec<NodeId>),
    /// Says in words what is wanted.
    Named(String, NodeId),
    /// Exactly this many ticks later.
    After(u32, NodeId),
    /// In some, or in all, of the ticks `now..now + n`.
    Within(u32, NodeId),
    Throughout(u32, NodeId),
    /// Without a first operand, `eventually`.
    Until(Option<NodeId>, NodeId),
    /// The second holds until the first does too, or for ever. Without a first operand, `always`.
    Release(Option<NodeId>, NodeId),
}

/// The last node is the whole.
#[derive(Default)]
pub(super) struct Property {
    nodes: Vec<Node>,
}

impl std::ops::Index<NodeId> for Property {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Property {
    /// Each tick that creates an obligation is followed by the action, within its window.
    pub fn of_behaviours(model: &Model, instances: &[&Behaviour]) -> Self {
        let mut property = Self::default();
        let mut all = Vec::new();
        for behaviour in instances {
            for response in behaviour.responses.iter().filter(|it| it.arises != ExprId::FALSE) {
                let action = &model[response.action];
                let done = property.add(Node::Performs(action.performs));
                let (earliest, latest) = (response.earliest, response.latest);
                let window = property.add(match latest {
                    Some(latest) => Node::Within(latest - earliest, done),
                    None => Node::Until(None, done),
                });
                let delayed = property.add(Node::After(earliest, window));
                let delay = if latest == Some(0) {
                    String::new()
                } else {
                    format!(" after {}", response.delay())
                };
                let words = format!("{} calls for {}{delay}", behaviour.name, action.name);
                let called = property.add(Node::Named(words, delayed));
                let spared = property.add(Node::Literal(response.arises, false));
                all.push(property.add(Node::Or(vec![spared, called])));
            }
        }
        let all = property.add(Node::And(all));
        property.add(Node::Release(None, all));
        property
    }

    /// `None` unless a single run can refute the question. Besides linear time, that is CTL in which
    /// every path quantifier is universal: such a formula implies itself without them, on every run.
    pub fn of_question(question: &Question) -> Option<Self> {
        let formula = question.formula().filter(|_| !question.kind.wants_a_run())?;
        Self::of_formula(question, formula, |property, check| {
            property.add(Node::Release(None, check))
        })
    }

    /// For a question of the form `always(p)` or `AG p`, what it asks of each tick.
    pub fn of_each_tick(question: &Question) -> Option<Self> {
        let formula = question.formula()?.unlabelled();
        let (Formula::Linear(operator) | Formula::Forall(operator)) = formula else { return None };
        let Temporal::Always(p) = &**operator else { return None };
        Self::of_formula(question, p, |_, check| check)
    }

    /// `when` says in which ticks the question must have no fault.
    fn of_formula(
        question: &Question,
        formula: &Formula,
        when: fn(&mut Self, NodeId) -> NodeId,
    ) -> Option<Self> {
        let mut builder = Builder { property: Self::default(), known: FxHashMap::default() };
        let mut all = vec![builder.signed(formula, true)?];
        let mut property = builder.property;
        for check in &question.checks {
            let holds = property.add(Node::Literal(check.holds, true));
            let fault = check.fault.describe(|_| "a value".to_owned());
            let named = property.add(Node::Named(format!("it has a fault: {fault}"), holds));
            all.insert(0, when(&mut property, named));
        }
        property.add(Node::And(all));
        Some(property)
    }

    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn conditions(&self) -> Vec<ExprId> {
        let condition =
            |node: &Node| if let Node::Literal(id, _) = node { Some(*id) } else { None };
        self.nodes.iter().filter_map(condition).collect()
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.root()
    }
}

struct Builder {
    property: Property,
    /// Both signs of each side of `<->` are needed, and nesting would double them again and again.
    known: FxHashMap<(*const Formula, bool), NodeId>,
}

impl Builder {
    /// The formula, or its negation.
    fn signed(&mut self, formula: &Formula, sign: bool) -> Option<NodeId> {
        if let Some(&known) = self.known.get(&(formula, sign)) {
            return Some(known);
        }
        let node = match formula {
            Formula::State { conjuncts, .. } if sign && !conjuncts.is_empty() => {
                let named = conjuncts.iter().map(|part| {
                    let holds = self.property.add(Node::Literal(part.expr, true));
                    self.property.add(Node::Named(wanted(&part.text), holds))
                });
                Node::And(named.collect())
            }
            Formula::State { expr, .. } => Node::Literal(*expr, sign),
            Formula::Labelled { text, formula, .. } if sign && !text.is_empty() => {
                Node::Named(wanted(text), self.signed(formula, sign)?)
            }
            Formula::Labelled { formula, .. } => return self.signed(formula, sign),
            Formula::Not(a) => return self.signed(a, !sign),
            Formula::And(all) | Formula::Or(all) => {
                let all = all.iter().map(|a| self.signed(a, sign)).collect::<Option<_>>()?;
                if matches!(formula, Formula::And(_)) == sign {
                    Node::And(all)
                } else {
                    Node::Or(all)
                }
            }
            Formula::Iff(a, b) => {
                let mut both = |first: bool| {
                    let pair = vec![self.signed(a, first)?, self.signed(b, first == sign)?];
                    Some(self.property.add(Node::And(pair)))
                };
                Node::Or(vec![both(true)?, both(false)?])
            }
            Formula::Within(ticks, a) if sign => Node::Within(*ticks, self.signed(a, sign)?),
            Formula::Within(ticks, a) => Node::Throughout(*ticks, self.signed(a, sign)?),
            Formula::Linear(operator) => self.temporal(operator, sign)?,
            Formula::Forall(operator) if sign => self.temporal(operator, sign)?,
            Formula::Exists(operator) if !sign => self.temporal(operator, sign)?,
            Formula::Forall(_)
            | Formula::Exists(_)
            | Formula::Necessarily(..)
            | Formula::Possibly(..)
            | Formula::Distributed(..)
            | Formula::Common(..)
            | Formula::Can(..)
            | Formula::KnowsHow(_) => return None,
        };
        let id = self.property.add(node);
        self.known.insert((formula, sign), id);
        Some(id)
    }

    fn temporal(&mut self, operator: &Temporal, sign: bool) -> Option<Node> {
        let (is_until, first, second) = match operator {
            Temporal::Next(a) => {
                let a = self.signed(a, sign)?;
                return Some(match self.property[a] {
                    Node::After(ticks, inner) => Node::After(ticks + 1, inner),
                    _ => Node::After(1, a),
                });
            }
            Temporal::Eventually(a) => (true, None, a),
            Temporal::Always(a) => (false, None, a),
            Temporal::Until(a, b) => (true, Some(self.signed(a, sign)?), b),
        };
        let second = self.signed(second, sign)?;
        Some(if is_until == sign {
            Node::Until(first, second)
        } else {
            Node::Release(first, second)
        })
    }
}

fn wanted(text: &str) -> String {
    format!("`{text}` is required")
}
