//! What keeps a log from being judged, as facts, and the words for each.

use agentc_base::{Diagnostic, Span, diagnostics, named};
use agentc_rules::{Model, VarId, Variable};

use crate::courses::Choice;
use crate::theory::MOST_WAYS;

diagnostics! {
    pub(crate) enum Mistake<'a>: fn worded() -> Diagnostic;
    Unlabelled { title: &'a str } =>
        RowsFormNoRuns("this row's `{title}` is empty, so its run is in no group")
        .help("fill the cell in, or leave the row out with `keep`");
    Relabelled { title: &'a str, first: &'a str, cell: &'a str } =>
        RowsFormNoRuns("`{title}` changes from `{first}` to `{cell}` within a run")
        .help("add that column to the `run` line of a `log` declaration");
    Contradiction { param: &'a Variable, value: i64, known: i64 } =>
        LogContradictsSet("the log has {}, but `--set` gives it {}",
            param.with_value(value), param.domain.show(known))
        .help("leave out that `--set`");
    OpenParams { first: &'a Variable, all: Vec<&'a str> } =>
        OpenContinuous("`monitor` needs a value for {}", named(all, "and", 8))
        .label(first.span, "a continuous param")
        .help("give each one, as in `--set {}=0.5`, or have `agentc fit` estimate them", first.name);
    Fault { span: Span, tick: u64, fault: String } =>
        LogMeetsFault("the specification has a fault at tick {tick}: {fault}")
        .label(span, "the fault").help("a case that meets it gets no likelihood, and is not ruled out")
        .help("`agentc check` shows a shortest run to a fault");

    ChoiceInRecovery { span: Span } =>
        ChoiceInRecovery("a simulated study cannot make this open choice")
        .label(span, "it has no probabilities")
        .help("draw it with `random`, as in `random s in Side {{ active := s; }}`");
    MissingParam { param: &'a Variable } =>
        UnsettledChoice("other runs give the param `{}`, but this one does not", param.name)
        .label(param.span, "").help("fill its column in, or leave the column out");
    TooManyWays { span: Span, tick: u64 } =>
        UnsettledChoice("by tick {tick}, what the log leaves unknown can have gone in over {MOST_WAYS} ways")
        .label(span, "").help("log more of it, or leave out the rows with unknown cells by `keep`");
    MissingReal { model: &'a Model, real: VarId, tick: u64 } =>
        UnsettledChoice("at tick {tick} the likelihood depends on {}, but the log gives it no value",
            model.real_in_words(real))
        .label(model[real].span, "").help("add its column, or leave out the row with `keep`");
    /// With the columns for what the choices write: those that the log has, and those that it lacks.
    OpenChoices { choices: &'a [Choice], columns: [Vec<&'a str>; 2] } =>
        UnsettledChoice("the log does not settle an open choice on which the likelihood depends")
        .labels(choices.iter().map(|it| (it.span, format!("open at tick {}", it.tick))))
        .help(how_to_settle(columns));
}

fn how_to_settle(columns: [Vec<&str>; 2]) -> String {
    let [logged, missing] = columns.map(|all| (!all.is_empty()).then(|| named(all, "or", 4)));
    match (missing, logged) {
        (Some(missing), _) => format!("add a column for {missing}, or draw it with `random`"),
        (None, Some(logged)) => format!(
            "fill in the unknown cells of {logged}, leave their rows out with `keep`, or draw it with `random`"
        ),
        (None, None) => "draw it with `random`, or add a column that shows its outcome".to_owned(),
    }
}
