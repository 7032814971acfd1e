//! What is wrong wherever it stands.

use agentc_base::{Diagnostic, Span, diagnostics};
use agentc_rules::Sort;
use agentc_semantics::Kind;

diagnostics! {
    #[derive(Debug)]
    pub enum Mistake: fn diagnostic(span: Span) -> Diagnostic;
    TooManyNodes => ModelTooLarge("the model passes the limit of 10 million nodes")
        .label("while expanding this").help("use smaller families, loops or quantifiers");
    TooManyBits => TooManyBits("the model passes the limit of 20,000 bits of state")
        .label("this does not fit").help("use smaller arrays, ranges or delays");
    ExpansionTooDeep =>
        ExpansionTooDeep("defs and procedures pass the limit of 256 levels of nesting")
        .label("this is one level too deep").help("merge some of them");
    ParallelTooDeep => ParallelTooDeep("`parallel` passes the limit of 256 levels of nesting")
        .label("this is one level too deep").help("merge some of the branches");
    RecordTooLarge => ModelTooLarge("this passes the limit of 2^48 values or 256 fields")
        .label("too large for one record or message").help("use smaller ranges, or split it");
    NotConstant => NotAConstant("a constant is needed here").label("this is not constant")
        .help("only numbers, consts and indices may be used here; a param is not a constant");
    FaultInConstant { fault: String } => NotAConstant("{fault}").label("this has no value")
        .help("change the consts that it uses");
    NumberTooLarge => NotAConstant("this number passes the limit of 65,536 bits").label("")
        .help("use a smaller or rounder one");
    NotAnInteger => NotAConstant("this number is too large, or not whole").label("")
        .help("use a whole number within ±{}", Sort::LARGEST);
    NotACount { value: i64 } => NotAConstant("{value} cannot be a count").label("")
        .help("use a whole number from 0 to {}", u32::MAX);
    VaryingLoop => NotAConstant("a `for` in a plan needs constant values and a constant `where`")
        .label("this varies")
        .help("test the condition with an `if` inside the loop, or use `while`");
    ListLength { given: usize, wanted: u64 } =>
        UnfitExpression("this list has {given} entries, where its index has {wanted} values")
        .label("").help("give one entry for each value, in order");
    CapTooLarge { most: u32 } => NotAConstant("this cap is too large").label("")
        .help("over a formula with a time variable, `times` counts up to {most}");
    CodeOutOfRange { variable: String, value: i64, min: i64, max: i64 } =>
        NotAConstant("`{variable}` cannot be {value}").label("")
        .help("use a value in {min}..{max}");
    EmptyEnum => EmptyOrEndlessType("this enum has no values").label("").help("list at least one");
    EmptyRange { min: i64, max: i64 } => EmptyOrEndlessType("the range {min}..{max} is empty")
        .label("this has no values")
        .help("a type needs at least one value; both ends of a range are included");
    EmptyInterval => EmptyOrEndlessType("this range has no width that a double can hold").label("")
        .help("put the lesser end first; for a single value, use a `const`");
    UnboundedParam => EmptyOrEndlessType("a continuous param needs its ends").label("")
        .help("write them as decimals, as in `0.0..1.0`");
    TooManyCounts { most: u64 } => NotAConstant("this count depends on more than {most} cases")
        .label("").help("use a param with fewer values, or a `const`");
    NothingToDraw => EmptyOrEndlessType("there is nothing to draw from").label("this has no values")
        .help("put the lesser end first");
    EndlessType { name: String } => EmptyOrEndlessType("`{name}` has endlessly many values")
        .label("").help("use `bool`, a range such as `0..9`, or an enum");
    EndlessPercept { name: String } =>
        EmptyOrEndlessType("`{name}` has endlessly many values to perceive").label("")
        .help("round it to a whole number, or see it reliably and ask only about whole ticks");
    EndlessValue => EmptyOrEndlessType("a number that need not be whole cannot be kept here")
        .label("").help("round it to a whole number");
    TwoNones => EmptyOrEndlessType("an enum with a value `none` cannot be optional").label("")
        .help("remove the `?`, or rename that value");
    EmptyInbox => EmptyOrEndlessType("an inbox needs room for a message").label("")
        .help("write `inbox 1;` at least");
    EndlessArgument => EmptyOrEndlessType("an argument here has endlessly many values").label("")
        .help("round it to a whole number");
    NotATruthValue => UnfitExpression("a truth value is needed here").label("")
        .help("compare it with something");
    NumberAsQuestion => UnfitExpression("a truth value is needed here").label("this is a number")
        .help("compare it with something");
    Incomparable { variable: String } =>
        UnfitExpression("this cannot be compared with `{variable}`").label("this has another type")
        .help("compare values of one type");
    Miscount { name: String, is_called: bool, wanted: usize } => UnfitExpression(
        "`{name}` needs one {} for each of its own", if is_called { "argument" } else { "index" })
        .label("").help("it takes {wanted}");
    NoSuchMember { agent: String, kind: Kind, name: String } =>
        UnfitExpression("`{agent}` has no {} `{name}`", kind.word()).label("").help(OTHER_AGENTS);
    NoSuchField { name: String } => UnfitExpression("this has no field `{name}`").label("")
        .help(OTHER_AGENTS);
    NoSuchGoal { agent: String, goal: String } =>
        UnfitExpression("`{agent}` has no goal `{goal}` with these arguments").label("")
        .help(OTHER_AGENTS);
    NeverRequested { agent: String, goal: String, has_arguments: bool } =>
        GoalNeverRequested("`{agent}` never requests `{goal}`").label("not a requested goal")
        .help("add `request {goal}{};` or name the requested goal that leads to it; \
               a subgoal has no status of its own", if has_arguments { "(..)" } else { "" });
    PresentActions => DecisionCycle("this depends on the actions of the tick that is being decided")
        .label("this reads `performs` or `sends` in the present tick")
        .help("use `previously(..)` to speak of earlier ticks, \
               as in `previously(once(performs(a)))`");
    PresentVariables =>
        DecisionCycle("a past operator here cannot read the agent's variables in the present tick")
        .label("these are still being decided")
        .help("use `previously(..)` to speak of earlier ticks, \
               as in `previously(once(aim == rest))`");
    NeverBelieves { agent: String, asked: String, known: Vec<String> } =>
        NeverMatches("`{agent}` can never believe `{asked}`").label("this matches nothing")
        .help(ascribe("believe", &asked, &known) + ", or a `sees` for all that it mentions");
    NeverIntends { agent: String, asked: String, known: Vec<String> } =>
        NeverMatches("`{agent}` can never intend `{asked}`").label("this matches nothing")
        .help(ascribe("intend", &asked, &known));
    ParamInAttitude => NeverMatches("what is believed or intended cannot mention a param")
        .label("a param")
        .help("put the param in the `when` of the declaration, or outside the predicate");
    NotADelay { ticks: i64 } => WrongBehaviour("{ticks} cannot be a delay").label("")
        .help("a response follows its condition, by 0 to {} ticks", u32::MAX);
    EmptyWindow { earliest: u32, latest: u32 } =>
        WrongBehaviour("the window {earliest}..{latest} is empty").label("no tick could meet this")
        .help("put the earlier end first");
    NotAllTimes => WrongBehaviour("this is not in the form of a behaviour")
        .label("expected `forall t in time {{ .. }}`").help(FORMS);
    NotALaterTime => WrongBehaviour("this is not in the form of a behaviour")
        .label("expected a time after the one at which the condition is read").help(FORMS);
    NotAWindow => WrongBehaviour("this is not in the form of a behaviour")
        .label("expected `exists t2 > t1 {{ performs(a) @ t2 }}`").help(FORMS);
    NotAnAction => WrongBehaviour("this is not in the form of a behaviour")
        .label("expected `performs(..)`").help(FORMS);
    TalkingActor => WrongIntentionField("an `actor` cannot send or receive messages")
        .label("this agent does")
        .help("its alternatives are actions alone; keep what it says and hears in world variables");
    EmptyBatch => WrongIntentionField("`batch` must be at least 1").label("")
        .help("use a larger number");
    ThresholdOutOfRange => WrongIntentionField("a threshold lies between 0 and 1")
        .label("this does not").help("use a number in 0..1");
    ThresholdsOutOfOrder => WrongIntentionField("the thresholds are out of order")
        .label("the first must be less than the second")
        .help("give the lower quotient, then a greater upper quotient, then the agency, \
               as in `0.25, 0.75, 0.5`");

    // Plans.
    RangesDiffer { goal: String, first: Span } =>
        PlanRangesDiffer("the plans for `{goal}` differ in their ranges")
        .label("this takes other values").label(first, "than this")
        .help("give them the same ranges, and narrow a plan with `when`");
    /// Each goal on the cycle, with its `achieve` of the next.
    Unbounded { cycle: Vec<(String, Span)>, kept: Kept } =>
        UnboundedPlans("plans can nest without bound: {}", chain(&cycle))
        .label("{}", kept.reason()).labels(links(&cycle))
        .help("a loop needs each `achieve` on it to be plain and to end its plan; \
               or repeat a goal from outside it, with `achieve .. until ..`");

    // TTL.
    NoUpperBound => LooksPastNow("{PAST_NOW}").label("a time variable here has no upper bound")
        .help("bound it by `now` or by an earlier time, as in `exists t <= now {{ .. }}`");
    LateBound { by: i64 } => LooksPastNow("{PAST_NOW}")
        .label("a time variable here can be {} after `now`", tick_count(by))
        .help("lower its upper bound until that is at most `now`");
    LateReading { condition: String, by: i64 } => LooksPastNow("{PAST_NOW}")
        .label("`{condition}` can be read {} after `now`", tick_count(by))
        .help("every term after `@` must be at most `now`, whatever values the time variables take");
    TooManyStates => AutomatonTooLarge("this statement about the past needs too large an automaton")
        .label("it passes the limit of 100,000 states").help(SIMPLER);
    TooMuchWork => AutomatonTooLarge("this statement about the past needs too large an automaton")
        .label("building it passes the limit of 20 million steps of work").help(SIMPLER);
    LongDistance { ticks: i64 } => TooManyTicks("this statement reaches over too many ticks")
        .label("an exact distance of {} passes the limit of 20,000 state bits", tick_count(ticks))
        .help("an exact distance costs a bit for each tick, \
               but a window such as `once(p, n)` costs one counter");
    HugeOffset { offset: i64, most: i64 } =>
        TooManyTicks("this statement reaches over too many ticks")
        .label("the offset {offset} passes the limit of {most}")
        .help("leave the bound out if it is meant to cover the whole run");

    // Warnings.
    Unsent { message: String, agent: String } =>
        UnheardMessage("nothing sends `{message}` to `{agent}`")
        .label("this handler never runs").help("add a `send`, or remove the handler");
    Unread { message: String, agent: String } =>
        UnheardMessage("`{agent}` drops every `{message}` unread").label("sent here")
        .help("add `on {message} {{ .. }}` to `{agent}`, \
               or ask about it with `received({message})`");
    SoughtImplication { question: String } =>
        SoughtImplication("`{question}` asks only for a tick at which an implication holds")
        .label("any tick at which this is false will do")
        .help("for a tick with both sides, write `and`; for a response, `AG (p -> AF q)`");
}

const OTHER_AGENTS: &str = "use this def only with agents that have it";
const PAST_NOW: &str = "this statement about the past can look past `now`";
const SIMPLER: &str =
    "shorten its offsets, or write parts of it with `once`, `since` and `previously`";
const FORMS: &str = "the long form is \
    `forall t in time { PAST -> forall t1 > t { INTERVAL -> ACTIONS } }` or \
    `forall t in time { PAST -> ACTIONS }`; the short form is `when PAST do action after 2`";

fn ascribe(verb: &str, asked: &str, known: &[String]) -> String {
    if known.is_empty() {
        return format!("add `{verb}s {asked} when ..;` to the agent");
    }
    let known = known.join("`, `");
    format!(
        "statements match as written, and it can {verb} `{known}`; \
         ask for one of these, or add a `{verb}s`"
    )
}

fn tick_count(count: i64) -> String {
    format!("{count} tick{}", if count == 1 { "" } else { "s" })
}

/// Why a plan must be kept while its `achieve` is under way.
#[derive(Clone, Copy, Debug)]
pub enum Kept {
    ForLaterSteps,
    InParallel,
    InLoop,
    ToRepeat,
}

impl Kept {
    fn reason(self) -> &'static str {
        match self {
            Self::ForLaterSteps => "more steps follow this",
            Self::InParallel => "this is inside `parallel`",
            Self::InLoop => "this is inside a loop",
            Self::ToRepeat => "this has an `until`",
        }
    }
}

fn chain(cycle: &[(String, Span)]) -> String {
    Vec::from_iter(cycle.iter().chain(cycle.first()).map(|it| it.0.as_str())).join(" -> ")
}

/// A label for each link of a cycle but the first.
fn links(cycle: &[(String, Span)]) -> impl Iterator<Item = (Span, String)> {
    let links = cycle.iter().zip(cycle.iter().cycle().skip(1)).skip(1);
    links.map(|((from, span), (to, _))| (*span, format!("`{from}` leads to `{to}` here")))
}
