//! What an export cannot say, as facts, and the words for each.

use agentc_base::{Diagnostic, Span, diagnostics};

use crate::dot::{MOST_OUTCOMES, MOST_STATES};
use crate::prism::MOST_COMMANDS_OF_CHOICE;
use crate::width::Culprit;

diagnostics! {
    pub(crate) enum Mistake<'a>: fn worded() -> Diagnostic;
    LargeGraph =>
        GraphTooLarge("the graph passes the limit of {MOST_STATES} states or {MOST_OUTCOMES} steps")
        .help("draw one case or a smaller instance, with `--set NAME=VALUE`");

    WideChoice { span: Span } =>
        TooManyOptionsForPrism("this choice has too many options for the PRISM language")
        .label(span, "it needs more than {MOST_COMMANDS_OF_CHOICE} commands")
        .help("narrow its range; with an `init` declaration, all the initial values count as one choice");
    WideForPrism { culprit: Culprit, is_variable: bool } =>
        TooLargeForPrism("`{}` may be too large for PRISM", culprit.text)
        .label(culprit.span, if is_variable {
            "PRISM refuses a variable beyond 32 bits, though Storm takes it"
        } else {
            "beyond 53 bits it is rounded, so a probability may be wrong"
        })
        .help("use smaller ranges; `agentc check` is exact at any size");

    NotInSmv { question: &'a str, span: Span, lack: Lack } =>
        QuestionLeftOut("`{question}` is left out of the SMV model")
        .label(span, "{lack}").help("`agentc check` answers it");
    WideForSmv { culprit: Option<Culprit> } =>
        NoSmvForm("SMV has no integers beyond 32 bits, and this model can reach some")
        .labels(culprit.map(|it| (it.span, format!("`{}` can pass 32 bits", it.text))))
        .help("use smaller ranges");
    FractionsInSmv =>
        NoSmvForm("SMV has no fractions, and those of this model have too many values to list")
        .help("use `div` and `mod`, or smaller ranges");
}

/// Why SMV cannot ask a question.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Lack {
    #[error("this TTL sentence has no form in LTL")]
    Sentence,
    #[error("SMV has no {0}")]
    Feature(&'static str),
    #[error("SMV cannot ask that a property fails in every case")]
    Refutation,
    #[error("the SMV model steps through whole ticks, not phases")]
    Phases,
    #[error("this window is too long to spell out in LTL")]
    Window,
    #[error("NuSMV applies `fairness .. when` to LTL only")]
    Compassion,
}
