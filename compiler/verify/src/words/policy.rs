//! What can be wrong with a table of actions or of choices.

use agentc_base::{Diagnostic, diagnostics};
use agentc_rules::{Real, show_number};

diagnostics! {
    pub(crate) enum PolicyMistake<'a>: fn worded() -> Diagnostic;
    NoActions { actor: &'a str } => MalformedPolicy("the policy has no column of actions")
        .help("add a column `{actor}` or `action`");
    AnotherAgent { agent: &'a str } =>
        MalformedPolicy("the policy cannot depend on what `{agent}` does")
        .help("agents decide at the same time; remove the column");
    NoChance { line: usize, cell: &'a str } =>
        MalformedPolicy("row {line}: `{cell}` is not a probability")
        .help("write a number from 0 to 1");
    TwoActions { first: usize, line: usize } =>
        MalformedPolicy("rows {first} and {line} give different actions for the same state")
        .help("remove one, or add a column `probability`");
    NoValue { line: usize, column: &'a str, cause: String } =>
        MalformedPolicy("row {line}, column `{column}`: {cause}")
        .help("write a value, or `?` for any");
    NoAction { line: usize } => MalformedPolicy("row {line} does not name one action")
        .help("write one action, or leave the cell empty for doing nothing");
    WrongSum { line: usize, total: &'a Real } =>
        MalformedPolicy("the probabilities for the state of row {line} sum to {}, not 1", show_number(total))
        .help("give a row for each action of that state");

    Stranger { title: Option<String> } => MalformedPolicy("{}", title.map_or(
            "this column has no name of its own".to_owned(),
            |title| format!("the column {title} is not in the specification")))
        .help("the rows would mean something else without it")
        .help("a column about the past exists only while `--only` keeps the question that has it");
    NoOwner => MalformedPolicy("the policy does not say whose choices it makes")
        .help("add the columns `choice` and `option`, or one with an agent's name for its actions");
    ActionsInGame => MalformedPolicy("`can` does not take a table of actions")
        .help("use the columns `choice` and `option`, or leave the question out with `--only`");
    Row { cause: String } => MalformedPolicy("{cause}")
        .help("`check --policies DIR` writes tables for this specification");
}
