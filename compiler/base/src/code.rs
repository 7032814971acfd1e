//! The stable codes of diagnostics. Each has a page for `agentc explain`, in `cli/explanations`.

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($code:ident $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $($name,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            /// As the user sees it: `E102`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$name => stringify!($code),)*
                }
            }
        }
    };
}

// The errors come first, and those of syntax first among them.
codes! {
    E001 UnexpectedText,
    E002 MissingText,
    E003 UnmatchedBracket,
    E004 OtherSpelling,
    E005 NeverClosed,
    E006 MalformedNumber,
    E007 ChainedOperators,
    E008 AtNeedsBrackets,
    E009 NotAPhase,
    E010 NestedTooDeeply,
    E011 NotASourceFile,
    E012 ReservedWord,

    E100 UnreadableSource,
    E101 ImportCycle,
    E102 Undeclared,
    E103 DeclaredTwice,
    E104 WrongKindOfName,
    E105 WrongArity,
    E106 WrongType,
    E107 AmbiguousValue,
    E108 SelfReference,
    E109 WrongBlock,
    E110 UnseenRead,
    E111 NotWritable,
    E112 WrongField,
    E113 WorldReadsAgent,
    E114 EmptySpecification,
    E115 NoInbox,

    E201 WrongSet,
    E202 EmptyOrEndlessType,
    E203 WrongOnly,
    E204 ModelTooLarge,
    E205 TooManyBits,
    E206 ExpansionTooDeep,
    E207 NotAConstant,
    E208 UnfitExpression,
    E210 Misplaced,
    E211 UnknowableRead,
    E212 DecisionCycle,
    E213 NeverMatches,
    E214 WrongIntentionField,
    E215 WrongBehaviour,
    E220 MixedLogics,

    E300 LooksPastNow,
    E301 AutomatonTooLarge,
    E302 TooManyTicks,
    E310 UnboundedPlans,
    E311 GoalNeverRequested,
    E312 PlanRangesDiffer,
    E313 ParallelTooDeep,

    E400 UnreadableLog,
    E401 NothingToJudge,
    E402 AmbiguousHeader,
    E403 UnreadableCell,
    E404 RowsFormNoRuns,
    E405 LogContradictsSet,
    E406 FormulaNeeded,
    E407 OpenContinuous,
    E410 NoStart,
    E420 UnsettledChoice,
    E421 NothingFits,
    E422 ChoiceInRecovery,

    E501 ImpossibleTrace,
    E502 OpenValue,
    E503 OutcomeNeverReached,
    E504 NoScoredRow,
    E505 MalformedPolicy,
    E506 PolicyHole,
    E507 NotAnAlternative,
    E508 ChoiceWithoutChances,
    E509 FaultOnWeighedRun,
    E510 NoAlternative,
    E511 LogIsNoTrace,
    E512 TooManyNearStarts,
    E513 TooManyOptionsForPrism,
    E520 NoSelfFits,

    E600 NoInitialState,
    E601 NoFairRun,

    E701 NoSmvForm,
    E702 GraphTooLarge,
    E703 NoCircuit,
    E704 RealsInExport,

    E800 MalformedPrism,
    E801 UntranslatablePrism,

    E900 WrongCommand,
    E901 UnreadableFile,
    E902 UnwritableOutput,
    E903 NoSpecification,
    E904 WouldOverwrite,
    E905 WrongShard,

    W001 TickZeroOnly,
    W002 VacuousPremise,
    W003 IdleModality,
    W004 NeverFires,
    W005 OrderMatters,
    W006 UnfairTrap,
    W007 RestatedFairness,
    W008 Starvation,
    W009 SleepingKnowledge,
    W010 ArgumentOutOfRange,
    W011 UnheardMessage,
    W012 UnsearchedFaults,
    W013 SoughtImplication,
    W400 IgnoredColumn,
    W401 DoubtfulRow,
    W402 NearlyApplies,
    W403 FormulaWithoutValue,
    W404 HiddenSheet,
    W405 LogMeetsFault,
    W406 DoubtfulComment,
    W407 LogNamedTwice,
    W420 NotConverged,
    W421 AtBound,
    W422 Unidentified,
    W423 DoubtfulFit,
    W500 FairnessIgnored,
    W501 WhatIfDiscarded,
    W502 FaultyDraw,
    W503 IdleEvent,
    W504 Peeking,
    W700 QuestionLeftOut,
    W701 TooLargeForPrism,
    W800 PropertyLeftOut,
    W900 StoppedEarly,
    W901 WorkerDied,
    W902 SetTwice,
    W903 MemoryUnmeasured,
}

impl Code {
    pub fn is_error(self) -> bool {
        self < Code::TickZeroOnly
    }

    pub fn is_about_syntax(self) -> bool {
        self < Code::UnreadableSource
    }

    /// Whether plain `--deny-warnings` denies this warning. The list is closed, so that a pipeline
    /// which passes goes on passing when agentc learns to warn of more.
    pub(crate) fn is_basic(self) -> bool {
        use Code::*;
        matches!(
            self,
            TickZeroOnly
                | VacuousPremise
                | IdleModality
                | NeverFires
                | OrderMatters
                | IgnoredColumn
                | DoubtfulRow
                | FairnessIgnored
                | WhatIfDiscarded
                | FaultyDraw
                | QuestionLeftOut
                | StoppedEarly
                | WorkerDied
        )
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}
