//! The answer to one question.

use std::mem::discriminant;

use agentc_base::{Diagnostic, Span};
use agentc_rules::{Domain, Question, QuestionKind};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::experiment::ExperimentReport;
use crate::intention::IntentionReport;
use crate::judgement::JudgementReport;
use crate::trace::Trace;

/// Sent as soon as it is known, so that a run that is stopped keeps what it found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Update {
    /// What is being worked on, in words.
    Progress(String),
    Diagnostic(Diagnostic),
    /// The cases with a reachable fault. It comes before any answer, and only if there is one.
    Faults(Answer),
    /// For the question at this position in the model. It replaces an earlier one, which may have lacked traces.
    Answer(usize, Answer),
    Statistics(Statistics),
    /// Some question is left to the merge of the shards.
    Pooled,
    /// For the question at this position.
    Certificate(usize, Certificate),
}

/// Two AIGER files that prove an invariant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    pub circuit: Vec<u8>,
    pub invariant: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub name: String,
    /// `None` for faults.
    pub kind: Option<QuestionKind>,
    pub span: Span,
    /// Disjoint, and split by the params in order of declaration. They cover all but the unlisted cases.
    pub cases: Vec<CaseAnswer>,
    pub unlisted: Unlisted,
    /// The one that found the verdicts, unless they are probabilities or unknown.
    pub engine: Option<Engine>,
}

/// Where there are too many groups to list, how many of the other cases have each verdict. Some listed
/// group has each of these verdicts too.
pub type Unlisted = Vec<(Verdict, BigUint)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseAnswer {
    /// A param that is left out has any value.
    pub params: Case,
    pub verdict: Verdict,
    /// Sentences for the reader, such as that a check holds from some initial states only.
    pub remarks: Vec<String>,
    pub trace: Option<Trace>,
    pub detail: Option<Detail>,
    pub policies: Vec<Policy>,
}

/// How to choose. The first row that fits applies, and `?` fits any value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub case: Case,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub type Case = Vec<(String, Value)>;

/// `mind = motivated, swap = true`
pub fn case_name(case: &Case) -> String {
    case.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// `text`, followed by the case if there are params.
pub fn for_case(text: &str, case: &Case) -> String {
    if case.is_empty() { text.to_owned() } else { format!("{text}, for {}", case_name(case)) }
}

pub fn value_of<'c>(case: &'c Case, param: &str) -> Option<&'c Value> {
    case.iter().find(|(name, _)| name == param).map(|(_, value)| value)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// A double, by its bits.
    Real(u64),
    Name(String),
    None,
    /// Also a message. It has the name of its type, and of each field.
    Record(String, Vec<(String, Value)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Holds,
    Fails,
    /// The question's own formula has a fault. It is shown as `fails`, and fails the run even for a `query`.
    Faulty(String),
    Unknown(String),
    Skipped(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Detail {
    Probability {
        value: f64,
        lower: f64,
        upper: f64,
    },
    /// An expected sum.
    Infinite,
    Intention(Box<IntentionReport>),
    Judgement(Box<JudgementReport>),
    Experiment(ExperimentReport),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    /// In decimal digits, as is the count with compiled memory.
    pub states: Option<String>,
    pub states_with_memory: Option<String>,
    pub state_bits: u32,
    pub stages: Vec<Stage>,
}

/// Where time and nodes went.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    pub seconds: f64,
    pub nodes: u64,
    pub engine: Option<Engine>,
}

impl Answer {
    pub fn to(question: &Question, cases: Vec<CaseAnswer>) -> Self {
        let (name, kind, span) = (question.name.clone(), Some(question.kind), question.span);
        Answer { name, kind, span, cases, unlisted: Vec::new(), engine: None }
    }

    /// How many of the cases in no listed group have a verdict like this one.
    pub fn count_unlisted(&self, verdict: &Verdict) -> BigUint {
        self.unlisted.iter().filter(|(it, _)| it.is_like(verdict)).map(|(_, count)| count).sum()
    }
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Verdict::Holds | Verdict::Fails => None,
            Verdict::Faulty(why) | Verdict::Unknown(why) | Verdict::Skipped(why) => Some(why),
        }
    }

    /// Whether the two differ in their reasons at most.
    pub fn is_like(&self, other: &Verdict) -> bool {
        let fails = |it: &Verdict| matches!(it, Verdict::Fails | Verdict::Faulty(_));
        discriminant(self) == discriminant(other) || fails(self) && fails(other)
    }
}

impl CaseAnswer {
    pub fn of(params: Case, verdict: Verdict) -> Self {
        Self { params, verdict, remarks: vec![], trace: None, detail: None, policies: vec![] }
    }
}

impl Value {
    pub fn of(domain: &Domain, value: i64) -> Self {
        match domain {
            Domain::Bool => Value::Bool(value != 0),
            Domain::Range { .. } => Value::Int(value),
            Domain::Real => Value::Real(value.cast_unsigned()),
            Domain::Enum(_) => Value::Name(domain.show(value)),
            Domain::Optional(plain) if domain.none() != Some(value) => Value::of(plain, value),
            Domain::Optional(_) | Domain::Records(_) => {
                domain.record_of(value).map_or(Value::None, |(record, number)| {
                    let field = |(name, domain, value): (&str, _, _)| {
                        (name.to_owned(), Value::of(domain, value))
                    };
                    Value::Record(record.name.clone(), record.split(number).map(field).collect())
                })
            }
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(f),
            Value::Int(value) => value.fmt(f),
            Value::Real(bits) => agentc_rules::show_double(f64::from_bits(*bits)).fmt(f),
            Value::Name(name) => name.fmt(f),
            Value::None => "none".fmt(f),
            Value::Record(name, fields) if fields.is_empty() => name.fmt(f),
            Value::Record(name, fields) => {
                let fields = Vec::from_iter(fields.iter().map(|(_, value)| value.to_string()));
                format!("{name}({})", fields.join(", ")).fmt(f)
            }
        }
    }
}
