//! The names that need no declaration.

pub(crate) struct Description {
    pub name: &'static str,
    pub builtin: Builtin,
    pub usage: Usage,
    pub parameters: &'static [&'static str],
    pub more: More,
    pub doc: &'static str,
}

/// What may follow the arguments that it needs.
pub(crate) enum More {
    Nothing,
    Optional(&'static str),
    AnyNumber,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Type,
    Value,
    Arithmetic,
    Past,
    /// A function that no agent may decide by.
    World,
    /// A function that only questions may use.
    Logic,
    /// It speaks of an agent.
    Predicate,
}

impl Description {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|description| description.name == name)
    }

    pub fn is_callable(&self) -> bool {
        !self.parameters.is_empty()
    }

    pub fn arity(&self) -> std::ops::RangeInclusive<usize> {
        let all = self.parameters.len();
        match self.more {
            More::Nothing => all..=all,
            More::Optional(_) => all..=all + 1,
            More::AnyNumber => all..=usize::MAX,
        }
    }

    /// As its signature lists them.
    pub fn entries(&self) -> Vec<String> {
        let more = match self.more {
            More::Nothing => None,
            More::Optional(last) => Some(format!("{last}?")),
            More::AnyNumber => Some("..".to_owned()),
        };
        self.parameters.iter().map(|&it| it.to_owned()).chain(more).collect()
    }

    pub fn signature(&self) -> String {
        match self.is_callable() {
            true => format!("{}({})", self.name, self.entries().join(", ")),
            false => self.name.to_owned(),
        }
    }
}

macro_rules! builtins {
    (@more) => { More::Nothing };
    (@more $more:expr) => { $more };
    ($($usage:ident $builtin:ident $name:literal ($($parameter:literal),* $(; $more:expr)?) $doc:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
        pub(crate) enum Builtin { $($builtin),* }

        pub(crate) const BUILTINS: &[Description] = &[$(Description {
            name: $name,
            builtin: Builtin::$builtin,
            usage: Usage::$usage,
            parameters: &[$($parameter),*],
            more: builtins!(@more $($more)?),
            doc: $doc,
        }),*];
    };
}

builtins! {
    Type Bool "bool" () "`true` or `false`.";
    Type Int "int" () "Any integer. Only for the parameters of defs and procedures.";
    Type Real "real" () "For a variable, a double. For a parameter of a def or a procedure, any number.";
    Type Time "time" () "All ticks, as the domain of a quantifier.";
    Value Now "now" () "The present tick.";
    Value Nothing "none" () "What an optional holds when it has no value.";
    Arithmetic Abs "abs" ("x") "The absolute value.";
    Arithmetic Min "min" ("x", "y"; More::AnyNumber) "The least of the numbers.";
    Arithmetic Max "max" ("x", "y"; More::AnyNumber) "The greatest of the numbers.";
    Arithmetic Floor "floor" ("x") "The greatest integer that is at most `x`.";
    Arithmetic Ceil "ceil" ("x") "The least integer that is at least `x`.";
    Arithmetic Round "round" ("x") "The nearest integer; halves go away from zero.";
    Arithmetic Pow "pow" ("base", "exponent") "A power, rounded to a double if the exponent is fractional.";
    Arithmetic Exp "exp" ("x") "e to the power `x`, with the precision of a double.";
    Arithmetic Ln "ln" ("x") "The natural logarithm of a positive number, as a double.";
    Arithmetic Sqrt "sqrt" ("x") "The square root, as a double.";
    Arithmetic Logistic "logistic" ("x") "`1 / (1 + exp(-x))`, as a double.";
    World Enabled "enabled" ("event") "The event's guard.";
    Logic Happens "happens" ("event") "The event was the one in this tick's `act`. Without arguments, any of its instances.";
    World Before "before" ("e") "The value in the tick just ended. In a question or a measure it is `none` at tick 0.";
    Past Previously "previously" ("p"; More::Optional("n")) "`p` held exactly `n` ticks ago; by default one. False before there is such a tick.";
    Past Once "once" ("p"; More::Optional("n")) "`p` holds now or held earlier; with `n`, at most `n` ticks ago.";
    Past Historically "historically" ("p"; More::Optional("n")) "`p` holds now and always has; with `n`, back to `n` ticks ago.";
    Past Times "times" ("p", "n") "The number of ticks so far in which `p` held, capped at `n`.";
    Past Last "last" ("e", "p") "The value of `e` at the latest tick, this one included, at which `p` held; or `none`.";
    Predicate Received "received" ("message") "The agent took this message from its inbox in this tick. Without arguments, any will do.";
    Predicate Sends "sends" ("message") "The agent sends this message in this tick. Without arguments, any will do.";
    Predicate Awake "awake" () "The agent is awake in this tick. Always true unless it is `interleaved`.";
    Predicate Sensed "sensed" ("x") "`x` was perceived in this tick.";
    Predicate Observed "observed" ("e") "All that `e` mentions was perceived, and `e` holds of the perceived values.";
    Predicate Performs "performs" ("action") "The agent performs the action in this tick; its effect shows in the next.";
    Predicate Prepared "prepared" ("action") "The tick ends with an unmet obligation to perform the action.";
    Predicate Believes "believes" ("e") "The agent observes `e`, or a `believes` declaration ascribes it.";
    Predicate Intends "intends" ("e") "An `intends` declaration ascribes `e` to the agent.";
    Predicate Requested "requested" ("goal") "The goal has been requested, and is not yet a desire.";
    Predicate Desires "desires" ("goal") "The goal has been adopted, and is not yet an intention.";
    Predicate Pursues "pursues" ("goal") "The goal is an intention that has not ended.";
    Predicate Succeeded "succeeded" ("goal") "The goal's intention has succeeded, and is not yet removed.";
    Predicate Failed "failed" ("goal") "The goal's intention has failed, and is not yet removed.";
    Predicate Knows "knows" ("p") "`p` holds in every reachable tick that the agent cannot tell from this one.";
    Logic Common "common" ("p", "agent"; More::AnyNumber) "`p` is common knowledge among the agents.";
    Logic Distributed "distributed" ("p", "agent"; More::AnyNumber) "`p` follows from what the agents know together.";
    Logic Au "AU" ("p", "q") "On every fair run, `p` holds until `q` does.";
    Logic Eu "EU" ("p", "q") "On some fair run, `p` holds until `q` does.";
    Logic Always "always" ("p") "`p` holds now and in every later tick.";
    Logic Eventually "eventually" ("p"; More::Optional("n")) "`p` holds now or later; with `n`, within `n` ticks.";
    Logic Next "next" ("p") "`p` holds in the next tick.";
    Logic Pmin "Pmin" ("path") "The least probability, over all nondeterminism.";
    Logic Pmax "Pmax" ("path") "The greatest probability, over all nondeterminism.";
    Logic Emin "Emin" ("reward", "end") "The least expected sum of the reward, from tick 1 to the first at which `end` holds, or to tick `end`.";
    Logic Emax "Emax" ("reward", "end") "The greatest expected sum of the reward, from tick 1 to the first at which `end` holds, or to tick `end`.";
    Logic Can "can" ("path", "agent"; More::AnyNumber) "The agents can together force the path, seeing the whole state.";
    Logic KnowsHow "knows_how" ("path", "agent"; More::AnyNumber) "The agents can together force the path, each by what it perceives and remembers.";
    Logic Original "original" ("x") "In an intention's `near`: the value in the recorded trace.";
}
