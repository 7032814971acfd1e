//! The mistakes that lowering finds, as facts, and the words for each.

use agentc_base::{Code, Diagnostic, Span};
use agentc_rules::Sort;

pub type Fallible<T> = Result<T, Box<Failure>>;

pub enum Failure {
    Mistake(Mistake, Span),
    OutOfPlace(OutOfPlace, Span),
    /// From the command line or the compiler of TTL, which have words of their own.
    Worded(Box<Diagnostic>),
}

impl Failure {
    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Self::Mistake(mistake, span) => mistake.diagnostic(span),
            Self::OutOfPlace(mistake, span) => mistake.diagnostic(span),
            Self::Worded(diagnostic) => *diagnostic,
        }
    }
}

impl From<Box<Diagnostic>> for Box<Failure> {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Box::new(Failure::Worded(diagnostic))
    }
}

/// Each entry is a variant with its facts, then its code, message, label and help.
macro_rules! mistakes {
    ($(#[$doc:meta])* $name:ident: $(
        $variant:ident $({ $($fact:ident: $ty:ty),* })? =>
            $code:ident, $message:literal, $label:literal, $help:expr;
    )*) => {
        $(#[$doc])*
        pub enum $name { $($variant $({ $($fact: $ty),* })?),* }

        impl $name {
            pub fn at<T>(self, span: Span) -> Fallible<T> {
                Err(Box::new(Failure::$name(self, span)))
            }

            fn diagnostic(self, span: Span) -> Diagnostic {
                match self {$(
                    Self::$variant $({ $($fact),* })? => {
                        Diagnostic::new(Code::$code, format!($message))
                            .label(span, $label)
                            .help($help)
                    }
                )*}
            }
        }
    };
}

const CASE_ONLY: &str = "only consts, params and indices can be read here";
const OTHER_AGENTS: &str = "use this def only with agents that have it";

mistakes! {
    /// Wrong wherever it stands.
    Mistake:
    TooManyNodes => ModelTooLarge, "the model passes the limit of 10 million nodes",
        "while expanding this", "use smaller families, loops or quantifiers";
    TooManyBits => TooManyBits, "the model passes the limit of 20,000 bits of state",
        "this does not fit", "use smaller arrays, ranges or delays";
    ExpansionTooDeep => ExpansionTooDeep,
        "defs and procedures pass the limit of 256 levels of nesting",
        "this is one level too deep", "merge some of them";
    ParallelTooDeep => ParallelTooDeep, "`parallel` passes the limit of 256 levels of nesting",
        "this is one level too deep", "merge some of the branches";

    RecordTooLarge => ModelTooLarge, "this passes the limit of 2^48 values or 256 fields",
        "too large for one record or message", "use smaller ranges, or split it";

    NotConstant => NotAConstant, "a constant is needed here", "this is not constant",
        "only numbers, consts and indices may be used here; a param is not a constant";
    FaultInConstant { fault: String } => NotAConstant, "{fault}", "this has no value",
        "change the consts that it uses";
    NumberTooLarge => NotAConstant, "this number passes the limit of 65,536 bits", "",
        "use a smaller or rounder one";
    NotAnInteger => NotAConstant, "this number is too large, or not whole", "",
        format!("use a whole number within ±{}", Sort::LARGEST);
    NotACount { value: i64 } => NotAConstant, "{value} cannot be a count", "",
        format!("use a whole number from 0 to {}", u32::MAX);
    VaryingLoop => NotAConstant, "a `for` in a plan needs constant values and a constant `where`",
        "this varies", "test the condition with an `if` inside the loop, or use `while`";
    ListLength { given: usize, wanted: u64 } => UnfitExpression,
        "this list has {given} entries, where its index has {wanted} values", "",
        "give one entry for each value, in order";
    CapTooLarge { most: u32 } => NotAConstant, "this cap is too large", "",
        format!("over a formula with a time variable, `times` counts up to {most}");
    CodeOutOfRange { variable: String, value: i64, min: i64, max: i64 } => NotAConstant,
        "`{variable}` cannot be {value}", "", format!("use a value in {min}..{max}");

    EmptyEnum => EmptyOrEndlessType, "this enum has no values", "", "list at least one";
    EmptyRange { min: i64, max: i64 } => EmptyOrEndlessType, "the range {min}..{max} is empty",
        "this has no values", "a type needs at least one value; both ends of a range are included";
    EmptyInterval => EmptyOrEndlessType, "this range has no width that a double can hold", "",
        "put the lesser end first; for a single value, use a `const`";
    UnboundedParam => EmptyOrEndlessType, "a continuous param needs its ends", "",
        "write them as decimals, as in `0.0..1.0`";
    TooManyCounts { most: u64 } => NotAConstant, "this count depends on more than {most} cases", "",
        "use a param with fewer values, or a `const`";
    NothingToDraw => EmptyOrEndlessType, "there is nothing to draw from", "this has no values",
        "put the lesser end first";
    EndlessType { name: String } => EmptyOrEndlessType, "`{name}` has endlessly many values", "",
        "use `bool`, a range such as `0..9`, or an enum";
    EndlessPercept { name: String } => EmptyOrEndlessType,
        "`{name}` has endlessly many values to perceive", "",
        "round it to a whole number, or see it reliably and ask only about whole ticks";
    EndlessValue => EmptyOrEndlessType, "a number that need not be whole cannot be kept here", "",
        "round it to a whole number";
    TwoNones => EmptyOrEndlessType, "an enum with a value `none` cannot be optional", "",
        "remove the `?`, or rename that value";
    EmptyInbox => EmptyOrEndlessType, "an inbox needs room for a message", "", "write `inbox 1;` at least";
    EndlessArgument => EmptyOrEndlessType, "an argument here has endlessly many values", "",
        "round it to a whole number";

    NotATruthValue => UnfitExpression, "a truth value is needed here", "",
        "compare it with something";
    NumberAsQuestion => UnfitExpression, "a truth value is needed here", "this is a number",
        "compare it with something";
    Incomparable { variable: String } => UnfitExpression,
        "this cannot be compared with `{variable}`", "this has another type",
        "compare values of one type";
    Miscount { name: String, noun: &'static str, wanted: usize } => UnfitExpression,
        "`{name}` needs one {noun} for each of its own", "", format!("it takes {wanted}");
    NoSuchMember { agent: String, kind: &'static str, name: String } => UnfitExpression,
        "`{agent}` has no {kind} `{name}`", "", OTHER_AGENTS;
    NoSuchField { name: String } => UnfitExpression, "this has no field `{name}`", "", OTHER_AGENTS;
    NoSuchGoal { agent: String, goal: String } => UnfitExpression,
        "`{agent}` has no goal `{goal}` with these arguments", "", OTHER_AGENTS;
    NeverRequested { agent: String, goal: String, has_arguments: bool } => GoalNeverRequested,
        "`{agent}` never requests `{goal}`", "not a requested goal",
        format!(
            "add `request {goal}{};` or name the requested goal that leads to it; \
             a subgoal has no status of its own",
            if has_arguments { "(..)" } else { "" }
        );

    PresentActions => DecisionCycle,
        "this depends on the actions of the tick that is being decided",
        "this reads `performs` or `sends` in the present tick",
        "use `previously(..)` to speak of earlier ticks, as in `previously(once(performs(a)))`";
    PresentVariables => DecisionCycle,
        "a past operator here cannot read the agent's variables in the present tick",
        "these are still being decided",
        "use `previously(..)` to speak of earlier ticks, as in `previously(once(aim == rest))`";

    NeverBelieves { agent: String, asked: String, known: Vec<String> } => NeverMatches,
        "`{agent}` can never believe `{asked}`", "this matches nothing",
        ascribe("believe", &asked, &known) + ", or a `sees` for all that it mentions";
    NeverIntends { agent: String, asked: String, known: Vec<String> } => NeverMatches,
        "`{agent}` can never intend `{asked}`", "this matches nothing",
        ascribe("intend", &asked, &known);
    ParamInAttitude => NeverMatches, "what is believed or intended cannot mention a param",
        "a param", "put the param in the `when` of the declaration, or outside the predicate";

    NotADelay { ticks: i64 } => WrongBehaviour, "{ticks} cannot be a delay", "",
        format!("a response follows its condition, by 0 to {} ticks", u32::MAX);
    EmptyWindow { earliest: u32, latest: u32 } => WrongBehaviour,
        "the window {earliest}..{latest} is empty", "no tick could meet this",
        "put the earlier end first";
    NotAllTimes => WrongBehaviour, "this is not in the form of a behaviour",
        "expected `forall t in time { .. }`", FORMS;
    NotALaterTime => WrongBehaviour, "this is not in the form of a behaviour",
        "expected a time after the one at which the condition is read", FORMS;
    NotAWindow => WrongBehaviour, "this is not in the form of a behaviour",
        "expected `exists t2 > t1 { performs(a) @ t2 }`", FORMS;
    NotAnAction => WrongBehaviour, "this is not in the form of a behaviour",
        "expected `performs(..)`", FORMS;

    TalkingActor => WrongIntentionField, "an `actor` cannot send or receive messages",
        "this agent does", "its alternatives are actions alone; keep what it says and hears in world variables";
    EmptyBatch => WrongIntentionField, "`batch` must be at least 1", "", "use a larger number";
    ThresholdOutOfRange => WrongIntentionField, "a threshold lies between 0 and 1",
        "this does not", "use a number in 0..1";
    ThresholdsOutOfOrder => WrongIntentionField, "the thresholds are out of order",
        "the first must be less than the second",
        "give the lower quotient, then a greater upper quotient, then the agency, \
         as in `0.25, 0.75, 0.5`";
}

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

mistakes! {
    /// It cannot be read where it stands, or by whoever reads it there.
    OutOfPlace:
    NotAValue { name: String } => Misplaced, "`{name}` cannot stand here", "not allowed here",
        "write a value";
    Now => Misplaced, "`now` cannot stand here", "not allowed here",
        "see the language reference for its use";
    Undeclared => Misplaced, "this name cannot stand here", "not allowed here",
        "initial values read only consts, params and indices";
    NoOwner { name: String } => Misplaced, "a bare `{name}` cannot stand here",
        "not allowed here", format!("say whose it is, as in `mouse.{name}`");
    VariableInCase => Misplaced, "a variable cannot stand here", "not allowed here", CASE_ONLY;
    AgentInCase => Misplaced, "an agent's state cannot stand here", "not allowed here", CASE_ONLY;
    AgentInGuard => Misplaced, "an agent's state cannot stand here", "not allowed here",
        "this condition reads only the present world";
    Before => Misplaced, "`before` cannot stand here", "not allowed here",
        "it belongs in events, `every tick`, action bodies, questions and measures; elsewhere use `previously`";
    Original => Misplaced, "`original` cannot stand here", "not allowed here",
        "see the language reference for its use";
    Happens => Misplaced, "`happens` cannot stand here", "not allowed here",
        "it belongs in questions and `fairness`; for the rules, have the event set a world variable";
    Prepared => Misplaced, "`prepared` cannot stand here", "not allowed here",
        "it speaks of the end of a tick, so it belongs in questions";
    Do => Misplaced, "`do` cannot stand here", "not allowed here",
        "only an agent's program or plan performs actions";
    BehaviourAsleep => Misplaced, "a behaviour cannot stand here", "not allowed here",
        "an interleaved agent sleeps through ticks; give it a `program` or plans";
    From => Misplaced, "`from` cannot stand here", "not allowed here",
        "it gives the number of the first `tick`";
    Format => Misplaced, "`as` cannot stand here", "not allowed here",
        "it reads times into a variable of type `real`";
    ContinuousColumn => Misplaced, "a continuous param has no column", "not allowed here",
        "`fit` estimates it, and `--set` fixes it; for a value that the log gives, use a `real` variable";
    After => Misplaced, "`after` cannot stand here", "not allowed here",
        "it shifts the column of a variable or an agent";

    PastInObserved => Misplaced, "a formula about the past cannot stand here", "not allowed here",
        "put `observed` inside it, as in `once(observed(..))`";
    PastInCase => Misplaced, "a formula about the past cannot stand here", "not allowed here",
        CASE_ONLY;
    PastInGuard => Misplaced, "a formula about the past cannot stand here", "not allowed here",
        "this condition reads only the present world; keep the fact in a world variable";
    PastAsleep => Misplaced, "a formula about the past cannot stand here", "not allowed here",
        "an interleaved agent sleeps through ticks; keep the fact in a `var`";
    FleetingInPast => Misplaced, "a formula about the past cannot use a value of this tick alone",
        "this uses one",
        "a `let`, a procedure's argument and `original` have no value in other ticks; \
         use a `def`, or choose among constants with `for` or `exists`";
    NotATime => Misplaced, "this time cannot stand here", "not allowed here",
        "a time is a time variable or `now`, plus or minus a constant";
    TimeBinder => Misplaced, "this binder cannot stand here", "not allowed here",
        "time variables range over `time`, a range, or all times before or after one";
    CountOverTime => Misplaced, "a count or sum over time cannot stand here", "not allowed here",
        "use `times(p, n)`, which counts up to a cap";
    TimeInIndex => Misplaced, "a time variable cannot stand here", "not allowed here",
        "an index or an argument is read in one tick; put `@` around the whole condition";

    Unseen { agent: String, cell: String } => UnknowableRead, "`{agent}` does not see `{cell}`",
        "read here", format!("add `sees {cell};` to the agent");
    NotAlwaysSeen { agent: String, cell: String } => UnknowableRead,
        "`{agent}` does not always see `{cell}`", "read here",
        "ask what it perceived, with `observed(..)`";
    AnotherAgent { agent: String } => UnknowableRead, "`{agent}` cannot read another agent", "",
        "let the other agent change a world variable, and add a `sees` for it";
    MindInBehaviour => UnknowableRead, "a behaviour cannot read the agent's variables",
        "this is internal to the agent",
        "a behaviour is what can be seen from outside: percepts, params and actions; \
         use a `program` for the rest";

    LogicInValue => MixedLogics,
        "a formula about the future or about knowledge cannot stand here", "",
        "only conditions on the present and the past can stand here";
    LogicInRules => MixedLogics,
        "a formula about the future or about knowledge cannot stand here", "not allowed here",
        "it belongs in a `check`, a `reach` or a `query`; \
         here, use only conditions on the present and the past";
    LogicInFault => MixedLogics,
        "a divisor or an index cannot depend on a probability or on another logic",
        "in this question", "multiply both sides instead, or ask for each value";
    LinearWith { logic: &'static str } => MixedLogics, "linear time does not mix with {logic}",
        "this has both",
        "LTL and TTL sentences speak of one run at a time. Use one logic throughout: \
         `always(p -> eventually(q))` in LTL, or `AG (p -> AF q)` in CTL; or ask two questions";
    BranchingInTtl => MixedLogics, "TTL does not mix with CTL, phases or knowledge",
        "this has both",
        "TTL speaks of one run; write this with `always`, `eventually` and the past operators, \
         or in CTL alone";
    LinearInReach => MixedLogics, "`reach` does not take a linear-time formula",
        "this speaks of a whole run",
        "`reach` asks for one tick; use CTL, as in `reach r: EG p;`, or `query` the negation";
    BetweenTicks => MixedLogics, "only plain conditions can be read between ticks",
        "a path can end between ticks here",
        "CTL, the past, `prepared` and knowledge speak of whole ticks; \
         end the path with `inf`, as in `[(act; obs; inf)*]`";
    Probability => MixedLogics, "a probability cannot stand here", "not allowed here",
        "`Pmin`, `Pmax`, `Emin` and `Emax` stand at the top of a `check` or a `query`, with consts and params only";
    NoExpectation => MixedLogics, "this has no expected value that can be worked out", "",
        "the reward and the end read the present and the past only";
    NoAim => MixedLogics, "agents cannot be asked to force this", "",
        "write `next(p)`, `eventually(p)`, `always(p)` or `p until q`; \
         in `knows_how`, `p` and `q` read the present and the past only";
    KnowsHow => MixedLogics, "`knows_how` stands only at the top of a `check`, a `query` or a `refute`",
        "it is a part of this", "ask for each part by itself, or use `can`";
    DrawsInCoalition => MixedLogics, "`can` does not take two agents that each choose after a draw of their own",
        "this has such agents", "choose before drawing, or use `knows_how`";
    NoProbability => MixedLogics, "this has no probability that can be worked out", "",
        "write `eventually(p)`, `eventually(p, n)`, `always(p)` or `p until q`, \
         with conditions on the present and the past, and a const for `n`";
}
