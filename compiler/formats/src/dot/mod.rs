//! The graph of reachable ticks, for Graphviz.

use agentc_base::Diagnostic;
use agentc_rules::{
    Domain, Halt, Happening, Machine, Model, Options, Phase, Role, State, VarId, Variable,
};
use indexmap::{IndexMap, IndexSet};

use crate::mistakes::Mistake;

pub(crate) const MOST_STATES: usize = 2000;
/// Many ways through a tick can end in few states, so these have a limit of their own.
pub(crate) const MOST_OUTCOMES: usize = 500_000;

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Tick(State),
    Fault(String),
}

#[derive(Default)]
struct Graph {
    nodes: IndexSet<Node>,
    /// From the start or from a node, with the events that can lead there.
    edges: IndexMap<(Option<usize>, usize), IndexSet<String>>,
    outcomes: usize,
}

pub fn dot(model: &Model) -> (Option<String>, Vec<Diagnostic>) {
    match explore(model) {
        Some(graph) => (Some(draw(model, &graph)), Vec::new()),
        None => (None, vec![Mistake::LargeGraph.worded()]),
    }
}

fn explore(model: &Model) -> Option<Graph> {
    let (mut graph, mut machine) = (Graph::default(), Machine::new(model, &[]));
    machine.happenings = Some(Vec::new());
    let params: Vec<VarId> = model.params().collect();
    loop {
        graph.expand(&mut machine, None, &Phase::FIRST_TICK)?;
        if !model.next_case(&params, &mut machine.state) {
            break;
        }
    }
    let mut next = 0;
    while let Some(node) = graph.nodes.get_index(next) {
        if let Node::Tick(state) = node {
            machine.state.clone_from(state);
            graph.expand(&mut machine, Some(next), &Phase::LATER_TICK)?;
        }
        next += 1;
    }
    Some(graph)
}

impl Graph {
    fn is_small(&self) -> bool {
        self.nodes.len() <= MOST_STATES && self.outcomes <= MOST_OUTCOMES
    }

    fn expand(
        &mut self,
        machine: &mut Machine<'_>,
        from: Option<usize>,
        phases: &[Phase],
    ) -> Option<()> {
        self.outcomes += 1;
        machine.for_each_outcome(phases, |machine, outcome| {
            let variables = machine.state.iter().zip(&machine.model.variables);
            let node =
                match outcome {
                    Err(Halt::Fault { message, .. }) => Node::Fault(message),
                    // What only questions remember would tell equal ticks apart.
                    _ => Node::Tick(
                        variables
                            .map(|(&value, it)| {
                                if it.role == Role::Monitor { it.domain.bounds().0 } else { value }
                            })
                            .collect(),
                    ),
                };
            let event = machine.happenings.iter().flatten().find_map(|happening| match happening {
                Happening::Chose { options: Options::Event(events), position } => {
                    events[*position as usize]
                }
                _ => None,
            });
            let to = self.nodes.insert_full(node).0;
            self.edges
                .entry((from, to))
                .or_default()
                .extend(event.map(|event| machine.model[event].name.clone()));
            self.outcomes += 1;
            self.is_small()
        });
        self.is_small().then_some(())
    }
}

/// A quoted label of left-aligned lines. Graphviz also reads entities in one, so `&` is escaped too.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escape = |line: String| {
        line.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.into_iter().map(|line| escape(line) + "\\l").collect::<String>())
}

/// A truth value is shown only while it is true.
fn describe(model: &Model, state: &[i64]) -> Vec<String> {
    let line = |(variable, &value): (&Variable, &i64)| match variable.role {
        Role::Monitor => None,
        Role::Param { .. } => Some(variable.with_value(value)),
        _ if variable.domain == Domain::Bool => (value != 0).then(|| variable.name.clone()),
        _ => Some(variable.with_value(value)),
    };
    model.variables.iter().zip(state).filter_map(line).collect()
}

fn draw(model: &Model, graph: &Graph) -> String {
    let mut text = "digraph ticks {\n  node [shape=box, fontname=\"sans-serif\"];\n  edge [fontname=\"sans-serif\"];\n  start [shape=point];\n".to_owned();
    for (number, node) in graph.nodes.iter().enumerate() {
        text += &match node {
            Node::Tick(state) => {
                format!("  n{number} [label={}];\n", label(describe(model, state)))
            }
            Node::Fault(message) => format!(
                "  n{number} [shape=octagon, label={}];\n",
                label([format!("fault: {message}")])
            ),
        };
    }
    for ((from, to), events) in &graph.edges {
        let from = from.map_or("start".to_owned(), |from| format!("n{from}"));
        let attributes = if events.is_empty() {
            String::new()
        } else {
            format!(" [label={}]", label(events.iter().cloned()))
        };
        text += &format!("  {from} -> n{to}{attributes};\n");
    }
    text + "}\n"
}
