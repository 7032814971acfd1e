//! What cannot be read where it stands, or by whoever reads it there.

use agentc_base::{Diagnostic, Span, diagnostics};

diagnostics! {
    #[derive(Debug)]
    pub enum OutOfPlace: fn diagnostic(span: Span) -> Diagnostic;
    NotAValue { name: String } => Misplaced("`{name}` cannot stand here").label("not allowed here")
        .help("write a value");
    Now => Misplaced("`now` cannot stand here").label("not allowed here")
        .help("see the language reference for its use");
    Undeclared => Misplaced("this name cannot stand here").label("not allowed here")
        .help("initial values read only consts, params and indices");
    NoOwner { name: String } => Misplaced("a bare `{name}` cannot stand here")
        .label("not allowed here").help("say whose it is, as in `mouse.{name}`");
    VariableInCase => Misplaced("a variable cannot stand here").label("not allowed here")
        .help(CASE_ONLY);
    AgentInCase => Misplaced("an agent's state cannot stand here").label("not allowed here")
        .help(CASE_ONLY);
    AgentInGuard => Misplaced("an agent's state cannot stand here").label("not allowed here")
        .help("this condition reads only the present world");
    Before => Misplaced("`before` cannot stand here").label("not allowed here")
        .help("it belongs in events, `every tick`, action bodies, questions and measures; \
               elsewhere use `previously`");
    Original => Misplaced("`original` cannot stand here").label("not allowed here")
        .help("see the language reference for its use");
    Happens => Misplaced("`happens` cannot stand here").label("not allowed here")
        .help("it belongs in questions and `fairness`; for the rules, \
               have the event set a world variable");
    Prepared => Misplaced("`prepared` cannot stand here").label("not allowed here")
        .help("it speaks of the end of a tick, so it belongs in questions");
    Do => Misplaced("`do` cannot stand here").label("not allowed here")
        .help("only an agent's program or plan performs actions");
    BehaviourAsleep => Misplaced("a behaviour cannot stand here").label("not allowed here")
        .help("an interleaved agent sleeps through ticks; give it a `program` or plans");
    From => Misplaced("`from` cannot stand here").label("not allowed here")
        .help("it gives the number of the first `tick`");
    Format => Misplaced("`as` cannot stand here").label("not allowed here")
        .help("it reads times into a variable of type `real`");
    ContinuousColumn => Misplaced("a continuous param has no column").label("not allowed here")
        .help("`fit` estimates it, and `--set` fixes it; for a value that the log gives, \
               use a `real` variable");
    After => Misplaced("`after` cannot stand here").label("not allowed here")
        .help("it shifts the column of a variable or an agent");
    PastInObserved => Misplaced("a formula about the past cannot stand here")
        .label("not allowed here").help("put `observed` inside it, as in `once(observed(..))`");
    PastInCase => Misplaced("a formula about the past cannot stand here").label("not allowed here")
        .help(CASE_ONLY);
    PastInGuard => Misplaced("a formula about the past cannot stand here").label("not allowed here")
        .help("this condition reads only the present world; keep the fact in a world variable");
    PastAsleep => Misplaced("a formula about the past cannot stand here").label("not allowed here")
        .help("an interleaved agent sleeps through ticks; keep the fact in a `var`");
    FleetingInPast => Misplaced("a formula about the past cannot use a value of this tick alone")
        .label("this uses one")
        .help("a `let`, a procedure's argument and `original` have no value in other ticks; \
               use a `def`, or choose among constants with `for` or `exists`");
    NotATime => Misplaced("this time cannot stand here").label("not allowed here")
        .help("a time is a time variable or `now`, plus or minus a constant");
    TimeBinder => Misplaced("this binder cannot stand here").label("not allowed here")
        .help("time variables range over `time`, a range, or all times before or after one");
    CountOverTime => Misplaced("a count or sum over time cannot stand here")
        .label("not allowed here").help("use `times(p, n)`, which counts up to a cap");
    TimeInIndex => Misplaced("a time variable cannot stand here").label("not allowed here")
        .help("an index or an argument is read in one tick; put `@` around the whole condition");
    Unseen { agent: String, cell: String } => UnknowableRead("`{agent}` does not see `{cell}`")
        .label("read here").help("add `sees {cell};` to the agent");
    NotAlwaysSeen { agent: String, cell: String } =>
        UnknowableRead("`{agent}` does not always see `{cell}`").label("read here")
        .help("ask what it perceived, with `observed(..)`");
    AnotherAgent { agent: String } => UnknowableRead("`{agent}` cannot read another agent")
        .label("").help("let the other agent change a world variable, and add a `sees` for it");
    MindInBehaviour => UnknowableRead("a behaviour cannot read the agent's variables")
        .label("this is internal to the agent")
        .help("a behaviour is what can be seen from outside: percepts, params and actions; \
               use a `program` for the rest");
    LogicInValue => MixedLogics("a formula about the future or about knowledge cannot stand here")
        .label("").help("only conditions on the present and the past can stand here");
    LogicInRules => MixedLogics("a formula about the future or about knowledge cannot stand here")
        .label("not allowed here")
        .help("it belongs in a `check`, a `reach` or a `query`; here, \
               use only conditions on the present and the past");
    LogicInFault =>
        MixedLogics("a divisor or an index cannot depend on a probability or on another logic")
        .label("in this question").help("multiply both sides instead, or ask for each value");
    LinearWith { logic: &'static str } => MixedLogics("linear time does not mix with {logic}")
        .label("this has both")
        .help("LTL and TTL sentences speak of one run at a time. Use one logic throughout: \
               `always(p -> eventually(q))` in LTL, or `AG (p -> AF q)` in CTL; \
               or ask two questions");
    BranchingInTtl => MixedLogics("TTL does not mix with CTL, phases or knowledge")
        .label("this has both")
        .help("TTL speaks of one run; write this with `always`, \
               `eventually` and the past operators, or in CTL alone");
    LinearInReach => MixedLogics("`reach` does not take a linear-time formula")
        .label("this speaks of a whole run")
        .help("`reach` asks for one tick; use CTL, as in `reach r: EG p;`, or `query` the negation");
    BetweenTicks => MixedLogics("only plain conditions can be read between ticks")
        .label("a path can end between ticks here")
        .help("CTL, the past, `prepared` and knowledge speak of whole ticks; \
               end the path with `inf`, as in `[(act; obs; inf)*]`");
    Probability => MixedLogics("a probability cannot stand here").label("not allowed here")
        .help("`Pmin`, `Pmax`, `Emin` and `Emax` stand at the top of a `check` or a `query`, \
               with consts and params only");
    NoExpectation => MixedLogics("this has no expected value that can be worked out").label("")
        .help("the reward and the end read the present and the past only");
    NoAim => MixedLogics("agents cannot be asked to force this").label("")
        .help("write `next(p)`, `eventually(p)`, `always(p)` or `p until q`; in `knows_how`, \
               `p` and `q` read the present and the past only");
    KnowsHow =>
        MixedLogics("`knows_how` stands only at the top of a `check`, a `query` or a `refute`")
        .label("it is a part of this").help("ask for each part by itself, or use `can`");
    DrawsInCoalition =>
        MixedLogics("`can` does not take two agents that each choose after a draw of their own")
        .label("this has such agents").help("choose before drawing, or use `knows_how`");
    NoProbability => MixedLogics("this has no probability that can be worked out").label("")
        .help("write `eventually(p)`, `eventually(p, n)`, `always(p)` or `p until q`, \
               with conditions on the present and the past, and a const for `n`");
}

const CASE_ONLY: &str = "only consts, params and indices can be read here";
