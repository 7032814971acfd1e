//! Runs a generated specification through the engines, in this process, beside its explicit graph.

use std::collections::BTreeMap;
use std::sync::Mutex;

use agentc_base::{Budget, Diagnostic};
use agentc_driver::{Compilation, MemoryLoader, Request, compile_text};
use agentc_report::{Answer, Case, CaseAnswer, Engine, Options, Update, Value};
use agentc_rules::{Body, ExprId, Formula, Model};

use super::explicit::{Exploration, explore};
use super::specification::Specification;

pub struct Subject {
    pub text: String,
    compilation: Compilation,
    /// The same, with one more question for each atom, which gives its expression.
    reference: Model,
    atoms: Vec<ExprId>,
}

#[derive(Default)]
pub struct Findings {
    pub answers: BTreeMap<String, Answer>,
    pub diagnostics: Vec<Diagnostic>,
    pub states: Option<String>,
}

pub fn compile(text: &str) -> Compilation {
    let compilation = compile_text(text, &Request::default());
    assert!(compilation.model.is_some(), "{text}\n{:#?}", compilation.diagnostics);
    compilation
}

impl Subject {
    pub fn new(specification: &Specification, more: &str) -> Self {
        let text = specification.text() + more;
        let atoms = specification.atoms.iter().enumerate();
        let asked: String = atoms.map(|(at, atom)| format!("query atom_{at}: {atom};\n")).collect();
        let reference = compile(&(text.clone() + &asked)).model.unwrap();
        let asked =
            reference.questions.iter().filter(|question| question.name.starts_with("atom_"));
        let atoms = asked.map(|question| match &question.body {
            Body::Branching(formula) => plain(formula),
            _ => panic!("{} is not a condition", question.name),
        });
        Self { compilation: compile(&text), text, atoms: atoms.collect(), reference }
    }

    /// Each case with its graph, unless one is too large. All the params are boolean.
    pub fn explore(&self) -> Option<Vec<(Vec<i64>, Exploration<'_>)>> {
        let params = self.reference.params().count();
        let case = |number: i64| (0..params).rev().map(|bit| number >> bit & 1).collect::<Vec<_>>();
        let explored = |case: Vec<i64>| match explore(&self.reference, &self.atoms, &case) {
            Exploration::TooLarge => None,
            exploration => Some((case, exploration)),
        };
        (0..1 << params).map(case).map(explored).collect()
    }

    pub fn check(&self, engine: Engine) -> Findings {
        let findings = Mutex::new(Findings::default());
        let options = Options { engine, statistics: true, ..Options::default() };
        self.compilation.check(&MemoryLoader::default(), &options, &Budget::default(), &|update| {
            let mut findings = findings.lock().unwrap();
            match update {
                Update::Answer(_, answer) | Update::Faults(answer) => {
                    findings.answers.insert(answer.name.clone(), answer);
                }
                Update::Diagnostic(diagnostic) => findings.diagnostics.push(diagnostic),
                Update::Statistics(statistics) => findings.states = statistics.states,
                Update::Progress(_) | Update::Certificate(..) | Update::Pooled => {}
            }
        });
        findings.into_inner().unwrap()
    }
}

fn plain(formula: &Formula) -> ExprId {
    match formula {
        Formula::State { expr, .. } => *expr,
        Formula::Labelled { formula, .. } => plain(formula),
        _ => panic!("{formula:?} is not a condition"),
    }
}

impl Findings {
    /// The one group of an answer that has this case.
    pub fn group(&self, name: &str, case: &[i64]) -> &CaseAnswer {
        let groups: Vec<_> =
            self.answers[name].cases.iter().filter(|group| covers(&group.params, case)).collect();
        assert_eq!(groups.len(), 1, "the groups of {name} must be disjoint and cover {case:?}");
        groups[0]
    }

    pub fn has(&self, code: &str) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code.as_str() == code)
    }
}

/// The params are `p0`, `p1` and so on.
pub fn covers(group: &Case, case: &[i64]) -> bool {
    group
        .iter()
        .all(|(name, value)| *value == Value::Bool(case[name[1..].parse::<usize>().unwrap()] == 1))
}
