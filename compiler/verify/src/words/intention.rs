//! What can be wrong with a question of intention, or with its trace.

use std::collections::BTreeSet;
use std::fmt;

use agentc_base::{Diagnostic, Span, diagnostics};
use agentc_rules::{Action, ActorFault, Agent, Model, VarId, Variable};

use crate::intention::{MOST_ROWS, MOST_TRIES};

/// A row of a trace, which has no line if it fills a gap.
#[derive(Clone, Copy)]
pub(crate) struct Tick {
    pub number: usize,
    pub line: Option<usize>,
}

/// The values with which a tick of a model began.
type Start<'a> = (&'a Model, &'a [(VarId, i64)]);

diagnostics! {
    pub(crate) enum TraceMistake<'a>: fn worded() -> Diagnostic;
    SecondRun => LogIsNoTrace("a trace is one run, but a second one starts here")
        .help("give each run its own file; `what_if` takes further traces");
    TooLong => LogIsNoTrace("the trace passes the limit of {MOST_ROWS} ticks")
        .help("keep the part that leads to the outcome");
    NoCase => ImpossibleTrace("the trace's params fit no case that is left")
        .help("correct its columns of params, or leave out the `--set` that contradicts them");
    NoStart { row: Tick } => ImpossibleTrace("no initial values fit {row}")
        .help("with the row's values, `init` leaves none for the other variables; add their columns");
    /// With a cell that is to blame, and the values that it could have.
    NoStep { row: Tick, actor: &'a str, cell: Option<(&'a Variable, i64, BTreeSet<i64>)> } =>
        ImpossibleTrace("{row} cannot follow from the tick before it").helps(cell.map(misfit))
        .help("every alternative of `{actor}` that fits the trace was tried");
    OtherValue { row: Tick, variable: &'a Variable, found: i64 } =>
        ImpossibleTrace("{row} is impossible: the rules make `{}` {} there",
            variable.name, variable.domain.show(found))
        .help(ROWS_SHOW);
    OtherAction { row: Tick, actor: &'a str } =>
        ImpossibleTrace("what `{actor}` does in {row} is not among its alternatives").help(ROWS_SHOW);
    Open { row: Tick, variable: &'a Variable, values: BTreeSet<i64>, column: &'a str, has_column: bool } =>
        OpenValue("the trace does not settle `{}` at {row}: it could be {}",
            variable.name, one_of(variable, values))
        .help(match row.line {
            _ if !has_column => format!("add a column `{column}`"),
            None => format!("add a row for tick {}", row.number),
            Some(_) => format!("fill in the unknown cells of the column `{column}`"),
        });
    NoOutcome { row: Tick } =>
        OutcomeNeverReached("the trace ends at {row} without reaching the outcome")
        .help("the method asks about an outcome that happened: extend the trace to it, or correct `outcome`");
}

const ROWS_SHOW: &str =
    "a row shows what each agent has just decided; the effects show in the next row";

diagnostics! {
    pub(crate) enum IntentionMistake<'a>: fn at(span: Span) -> Diagnostic;
    NoScoredRow =>
        NoScoredRow("`score` holds in no row of the trace").label("this question has nothing to score")
        .help("correct `score`, or leave it out to count every row");
    TooManyStarts => TooManyNearStarts("`near` leaves too many values to try for the first row")
        .label("more than {MOST_TRIES}")
        .help("bound each variable by itself, and join the bounds with `and`");
    OpenChoice { question: Span, start: Start<'a> } =>
        ChoiceWithoutChances("a question of intention needs a chance for each choice")
        .label("this is left open")
        .label(question, "for this question").help("it has several options {}", during(start))
        .help("say how likely each is with `random`; a world does so in `every tick`");
    NoAlternative { actor: &'a str, start: Start<'a> } =>
        NoAlternative("`{actor}` has no alternative {}", during(start))
        .label("this rules out doing nothing, and every action whose guard holds")
        .help("narrow the alternatives only where there is a decision: `deciding -> ..`");
    NotAnAlternative { actor: &'a Agent, done: &'a [&'a Action], fault: ActorFault, start: Start<'a> } =>
        NotAnAlternative("`{}` does {}, which is not among its alternatives", actor.name, actions_done(done))
        .label("{}", match fault {
            ActorFault::SeveralActions => "the alternatives have at most one action in a tick",
            ActorFault::GuardIsFalse => "the action's guard is false there",
            _ => "`allowed` is false there",
        })
        .help("it does so {}", during(start))
        .help("its probability is compared with the alternatives', so it must keep to them");
    Fault { fault: &'a str, question: Span, actor: &'a str, start: Start<'a> } =>
        FaultOnWeighedRun("{fault}")
        .label("a fault")
        .label(question, "on a run that this question weighs").help("it happens {}", during(start))
        .help("the runs start from the trace's rows, and `{actor}` may take any alternative");
    /// With each column's name and value.
    Hole { path: &'a str, cells: Vec<(&'a str, Option<String>)> } =>
        PolicyHole("`{path}` has no row for {}", row(cells))
        .label("a run from the trace comes to that state")
        .help("add a row for it; a last row with `?` for each value covers all that are left");
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "row {line} (tick {})", self.number),
            None => write!(f, "tick {}", self.number),
        }
    }
}

/// `x = 3, lit = true`
pub(crate) fn show_values(model: &Model, values: impl IntoIterator<Item = (VarId, i64)>) -> String {
    let all = values.into_iter().map(|(var, value)| model[var].with_value(value));
    shortened(all.collect(), 24).join(", ")
}

/// `a, b or c`
pub(crate) fn either(options: Vec<String>) -> String {
    agentc_base::listed(shortened(options, 6), "or", usize::MAX)
}

fn one_of(variable: &Variable, values: BTreeSet<i64>) -> String {
    either(values.into_iter().map(|value| variable.domain.show(value)).collect())
}

fn shortened(mut all: Vec<String>, most: usize) -> Vec<String> {
    if all.len() > most + 1 {
        let rest = all.split_off(most).len();
        all.push(format!("{rest} more"));
    }
    all
}

fn misfit((variable, value, possible): (&Variable, i64, BTreeSet<i64>)) -> String {
    let (name, shown) = (&variable.name, variable.domain.show(value));
    if possible.contains(&value) {
        format!("`{name}` can be {shown}, but not together with the row's other values")
    } else {
        format!("`{name}` is {shown}, but can only be {}", one_of(variable, possible))
    }
}

fn during((model, cells): Start<'_>) -> String {
    let is_declared = |cell: &(VarId, i64)| {
        model.variables.get(cell.0.index()).is_some_and(Variable::is_declared)
    };
    match show_values(model, cells.iter().copied().filter(is_declared)) {
        values if values.is_empty() => "in some tick".to_owned(),
        values => format!("in a tick with {values}"),
    }
}

fn actions_done(done: &[&Action]) -> String {
    let names = Vec::from_iter(done.iter().map(|it| format!("`{}`", it.name)));
    if done.is_empty() { "nothing".to_owned() } else { names.join(" and ") }
}

fn row(cells: Vec<(&str, Option<String>)>) -> String {
    let cell = |(name, value): (_, Option<String>)| {
        format!("{name} = {}", value.as_deref().unwrap_or("?"))
    };
    Vec::from_iter(cells.into_iter().map(cell)).join(", ")
}
