//! The errors of a model as a whole, and the warnings about its questions and its parts.

use std::collections::BTreeSet;

use agentc_base::search::Error;
use agentc_base::{Diagnostic, Span, TextRange, diagnostics, listed, named};
use agentc_report::trace::Trace;
use agentc_rules::{
    ActionId, Agent, Event, Model, Phase, Premise, Probability, Role, State, VarId,
};
use indexmap::IndexSet;
use num_bigint::BigUint;

use super::{for_case, values};
use crate::simulate::MOST_DRAWS;

const MOST_LABELS: usize = 8;
const MOST_EVENTS: usize = 3;
/// Of the way to a state, only the last steps are told.
const MOST_STEPS: usize = 8;

const URGENT: &str = "to make something happen whenever it can, write `urgent event`";

diagnostics! {
    pub(crate) enum Mistake<'a>: fn worded() -> Diagnostic;
    /// With the first such case, how many there are, and how many cases in all.
    NoInitialState { model: &'a Model, case: &'a [i64], counts: [BigUint; 2] } =>
        NoInitialState("there is no initial state{}", for_case(model, case))
        .labels(together(model.init_spans.iter().copied(), "no initial values satisfy this"))
        .helps(how_many(counts))
        .help("weaken `init`, or give the variables that it narrows the initial value `any`");
    NoFairRun { model: &'a Model, state: &'a [i64], counts: [BigUint; 2] } =>
        NoFairRun("an initial state has no fair run{}", for_case(model, state))
        .labels(unkept_fairness(model)).helps(in_that_state(model, state)).helps(how_many(counts))
        .help("every question would be true of no runs at all: weaken `fairness`, or rule the state out with `init`");
    /// With the last state of a run to it, and that run as it is shown.
    Trap { model: &'a Model, state: Option<&'a [i64]>, way: Option<Trace> } =>
        UnfairTrap("a reachable state has no fair continuation{}",
            state.map_or(String::new(), |it| for_case(model, it)))
        .labels(unkept_fairness(model)).helps(way.as_ref().map(reached_by))
        .helps(state.and_then(|it| in_that_state(model, it)))
        .help("questions overlook that state, so `AG` holds even of what is false there: weaken `fairness`, or give the model a way on");

    NoStart { model: &'a Model } =>
        NoStart("no initial values satisfy `init`").labels(narrowing(model))
        .help("loosen it, or give a variable more initial values with `= any`");
    NoStartDrawn { model: &'a Model, real: VarId } =>
        NoStart("none of {MOST_DRAWS} draws satisfies `init`, and no search covers {}",
            model.real_in_words(real))
        .labels(narrowing(model));
    NoStartFound { model: &'a Model, cause: Error } =>
        NoStart("no initial values were found: {cause}")
        .labels(narrowing(model));

    NoCircuit { cause: Error } => NoCircuit("there is no circuit: {cause}");
    NoSelfFits { log: &'a std::path::Path } => NoSelfFits("no case fits all the judge's own runs")
        .help("`agentc monitor` with `{}` tells which row rules out each case", log.display());

    /// With the state before, the variables that matter in it, and an outcome of each order.
    OrderMatters {
        model: &'a Model, actions: [ActionId; 2], tick: usize, before: (&'a [i64], BTreeSet<VarId>),
        outcomes: [&'a State; 2], has_choices: bool
    } =>
        OrderMatters("the order of {} and {} changes the outcome",
            action(model, actions[0]), action(model, actions[1]))
        .labels(in_order(model, actions))
        .help("both can be performed in tick {tick}{}, where {}",
            for_case(model, before.0), values(model, before.0, before.1.into_iter(), 8))
        .help(differences(model, outcomes, has_choices))
        .help("only the order of declaration is checked: {}", other_orders(model, actions));
}

diagnostics! {
    pub(crate) enum Warning<'a>: fn at(span: Span) -> Diagnostic;
    NotInCircuit { question: &'a str } => QuestionLeftOut("`{question}` is left out of the circuit")
        .label("a circuit asks only whether some run, fair or not, comes to a condition")
        .help("`agentc check` answers it");
    TickZeroOnly { question: &'a str } => TickZeroOnly("`{question}` looks at tick 0 only")
        .label("this has no operator about later ticks")
        .help("write `AG (..)` around it to ask about every tick");
    IdleModality { question: &'a str, next: &'a [Phase] } =>
        IdleModality("a modality in `{question}` can never step")
        .label("the next phase here is {}", named(next.iter().map(|it| it.name()), "or", 3))
        .help("the phases come in the order `act; obs; inf`, and a tick is followed by `act`");
    UnsearchedFaults { model: &'a Model, real: VarId } =>
        UnsearchedFaults("no fault is searched for that depends on {}", model.real_in_words(real))
        .label("the first such check")
        .help("`simulate`, `monitor` and `fit` report a fault where they meet it");
    /// Without a premise, it is a plain condition.
    NeverTrue { question: &'a str, premise: Option<&'a Premise> } =>
        VacuousPremise("the left side of an implication in `{question}` is never true")
        .label("{}", premise.map_or("false at every reachable tick", where_false))
        .help("so the implication holds whatever its right side is: correct this side, or the model");
    RestatedFairness { question: &'a str, lines: Vec<Span> } =>
        RestatedFairness("`{question}` follows from the fairness alone")
        .label("this would hold whatever the world and the agents did")
        .labels(together(lines, "this assumes it"))
        .help("assume fairness of a cause, such as a `fair event`, and ask about its effect");
    Starvation { question: &'a str, starved: &'a Starved } =>
        Starvation("the counterexample to `{question}` starves {}", named(&starved.names, "and", 3))
        .label("nothing makes this take its turn")
        .help("if it cannot be put off for ever, write `fair {}`", starved.keywords())
        .fix("Make it `fair`", starved.before_keywords(), "fair ");
    Asleep { question: &'a str, agent: &'a Agent } =>
        SleepingKnowledge("the verdict of `{question}` comes from what `{}` misses in its sleep", agent.name)
        .label("this asks what it knows, asleep or awake")
        .label(agent.span, "an `interleaved` agent perceives nothing while asleep")
        .help("ask about waking ticks only, with `{}.awake`, or let it keep what it sees in a `var`",
            agent.name);
    Peeking { question: &'a str, agent: &'a str, choice: Span, hidden: &'a str } =>
        Peeking("in `{question}`, a choice of `{agent}` may use what it does not see")
        .label("this ranges over ways of choosing that know the whole state")
        .label(choice, "it chooses here without seeing `{hidden}`")
        .help("so the number is only a bound on what the agent can do; for a real agent's chance, settle the choice with `if` or `random`");
    /// With one instance of each declaration.
    IdleEvents { question: &'a str, term: &'a Probability, events: &'a [&'a Event] } =>
        IdleEvent("{} because {} need never happen",
            extreme_value(question, term), named(events.iter().map(|it| &it.name), "and", MOST_EVENTS))
        .label("this includes the runs in which no event is chosen")
        .labels(events.iter().take(MOST_EVENTS).map(|it| (it.span, "this may stay idle for ever")))
        .help(URGENT);
    UnfairOpponent { question: &'a str, fairness: Span } =>
        FairnessIgnored("a strategy in `{question}` ignores fairness")
        .label("the opponent may be unfair").label(fairness, "this does not bind it").help(URGENT);
    UnfairChoices { question: &'a str, fairness: Span } =>
        FairnessIgnored("`{question}` ignores fairness")
        .label("its probabilities range over unfair choices too")
        .label(fairness, "this does not narrow them")
        .help("to make something happen sooner or later, give it a chance with `random`");

    IdleAction { name: &'a str } => NeverFires("the action `{name}` is never performed")
        .label("no reachable tick has it")
        .help("an agent acts only when a behaviour, its program or a plan says `do`, and a plan's `do` fails while the action's guard is false");
    IdleEvent { name: &'a str } => NeverFires("the event `{name}` never happens")
        .label("its guard is false at every turn").help("correct its guard, or remove it");
    IdleBehaviour { name: &'a str } => NeverFires("the behaviour `{name}` never fires")
        .label("its condition is false at every reachable tick")
        .help("see whether the agent can perceive what the condition mentions");
    IdlePlan { name: &'a str } => NeverFires("a plan for `{name}` is never chosen")
        .label("no run chooses this plan").help("its goal is never pursued while its context holds");
}

/// A declaration, with the instances of it that a loop starves.
pub(crate) struct Starved {
    pub part: Part,
    pub names: Vec<String>,
    pub declaration: Span,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Event,
    Agent,
}

impl Starved {
    pub fn note(&self) -> String {
        let fact = match (self.part, self.names.len()) {
            (Part::Event, 1) => "stays enabled in the loop and never happens",
            (Part::Event, _) => "stay enabled in the loop and never happen",
            (Part::Agent, 1) => "never wakes in the loop",
            (Part::Agent, _) => "never wake in the loop",
        };
        let names = named(&self.names, "and", 3);
        format!("{names} {fact}; `fair {}` would rule the loop out", self.keywords())
    }

    fn keywords(&self) -> &'static str {
        match self.part {
            Part::Event => "event",
            Part::Agent => "interleaved agent",
        }
    }

    fn before_keywords(&self) -> Span {
        let start = self.declaration.range.start;
        Span { range: TextRange { start, end: start }, ..self.declaration }
    }
}

/// Only the first has words.
fn together(spans: impl IntoIterator<Item = Span>, text: &str) -> Vec<(Span, String)> {
    let spans = IndexSet::<Span>::from_iter(spans);
    let others = if spans.len() > 1 { ", together with the others" } else { "" };
    let texts = [format!("{text}{others}")].into_iter().chain(std::iter::repeat(String::new()));
    spans.into_iter().take(MOST_LABELS).zip(texts).collect()
}

fn unkept_fairness(model: &Model) -> Vec<(Span, String)> {
    together(model.declared_fairness().map(|it| it.span), "no run from there keeps to this")
}

fn narrowing(model: &Model) -> impl Iterator<Item = (Span, &str)> {
    model.init_spans.iter().map(|&span| (span, "this narrows the start"))
}

fn how_many([some, all]: [BigUint; 2]) -> Option<String> {
    (some > 1_u8.into()).then(|| format!("this is so in {some} of the {all} cases"))
}

fn in_that_state(model: &Model, state: &[i64]) -> Option<String> {
    let shown =
        || model.var_ids().filter(|&it| matches!(model[it].role, Role::World | Role::Agent));
    shown().next().map(|_| format!("in that state {}", values(model, state, shown(), 12)))
}

/// `it is reached at tick 2, by event warm at tick 1 and event blow at tick 2`
fn reached_by(trace: &Trace) -> String {
    let mut steps = Vec::new();
    for (number, tick) in trace.ticks.iter().enumerate() {
        steps.extend(tick.event.iter().map(|it| format!("event {} at tick {number}", it.text)));
        for activity in &tick.agents {
            let (agent, actions) = (&trace.agents[activity.agent], activity.actions.iter());
            steps.extend(actions.map(|it| format!("{agent} doing {} at tick {number}", it.text)));
        }
    }
    let earlier = steps.len().saturating_sub(MOST_STEPS);
    let by = match listed(&steps[earlier..], "and", MOST_STEPS) {
        _ if steps.is_empty() => String::new(),
        last if earlier == 0 => format!(", by {last}"),
        last => format!(", by {earlier} earlier steps, {last}"),
    };
    format!("it is reached at tick {}{by}", trace.ticks.len() - 1)
}

fn action(model: &Model, id: ActionId) -> String {
    format!("`{}.{}`", model[model[id].agent].name, model[id].name)
}

fn in_order(model: &Model, [a, b]: [ActionId; 2]) -> Vec<(Span, String)> {
    let (first, second) = (model[a].span, model[b].span);
    if first == second {
        return vec![(first, format!("{} takes effect first", action(model, a)))];
    }
    vec![(first, "this takes effect first".into()), (second, "and this after it".into())]
}

fn differences(model: &Model, [a, b]: [&State; 2], has_choices: bool) -> String {
    let differing = || model.var_ids().filter(|var| a[var.index()] != b[var.index()]);
    let [one, other] = [a, b].map(|state| values(model, state, differing(), 8));
    let gives = if has_choices { "can give" } else { "gives" };
    format!("the order of declaration {gives} {one}; the other order {gives} {other}")
}

fn other_orders(model: &Model, [a, b]: [ActionId; 2]) -> &'static str {
    if model[a].agent == model[b].agent {
        "have the agent do one of them at a time"
    } else {
        "`interleaved` agents explore every order"
    }
}

fn where_false(premise: &Premise) -> &'static str {
    match (premise.formula.has_linear_time(), premise.at_start) {
        (true, true) => "no fair run satisfies this",
        (true, false) => "no fair run satisfies this from any of its ticks",
        (false, true) => "this is read at tick 0 only, and is false in every initial state",
        (false, false) => "false at every tick of every fair run",
    }
}

fn extreme_value(question: &str, term: &Probability) -> String {
    match term.reward {
        Some(_) => format!("an expected sum in `{question}` is infinite"),
        None => format!("a probability in `{question}` is {}", u8::from(term.negated)),
    }
}
