//! Mistakes in `--set` and `--only`.

use agentc_base::{Diagnostic, diagnostics, likely_spelling};
use agentc_rules::{Domain, Real, show_number};

diagnostics! {
    #[derive(Debug)]
    pub enum BadOption: fn diagnostic() -> Diagnostic;
    NoSuchInput { name: String, known: Vec<String> } =>
        WrongSet("`--set` names `{name}`, which is not a const or param")
        .help(instead(&name, "const or param", &known));
    NoSuchQuestion { name: String, known: Vec<String> } =>
        WrongOnly("`--only` names `{name}`, which is not a question")
        .help(instead(&name, "question", &known));
    Unfit { name: String, text: String, takes: Takes } =>
        WrongSet("`--set {name}={text}` does not fit `{name}`")
        .help("`{name}` takes {}", match takes {
            Takes::Among(domain) => values(&domain),
            Takes::Between([least, most]) =>
                format!("a number from {} to {}", show_number(&least), show_number(&most)),
            Takes::Number => "a number, such as 2 or 0.25".to_owned(),
            Takes::Integer => "a whole number".to_owned(),
            Takes::Nothing => "no value from outside, as it is a table; \
                               make its cells read other consts".to_owned(),
        });
    SetTwice { name: String, last: String, earlier: Vec<String> } => SetTwice(
        "`--set {name}={last}` overrides {}",
        Vec::from_iter(earlier.iter().map(|text| format!("`--set {name}={text}`"))).join(" and "))
        .help("only the last value counts; to try several, run the command once for each");
}

/// The values that `--set` can give a name.
#[derive(Debug)]
pub enum Takes {
    Among(Domain),
    Between([Real; 2]),
    Number,
    Integer,
    Nothing,
}

fn values(domain: &Domain) -> String {
    match domain {
        Domain::Bool => "`true` or `false`".to_owned(),
        Domain::Real => "a number".to_owned(),
        Domain::Range { min, max } => format!("a whole number in {min}..{max}"),
        Domain::Enum(values) => format!("one of {}", values.join(", ")),
        Domain::Records(_) => {
            format!("a record, from `{}` to `{}`", domain.show(0), domain.show(domain.bounds().1))
        }
        Domain::Optional(plain) => format!("`none`, or {}", values(plain)),
    }
}

fn instead(name: &str, kind: &str, known: &[String]) -> String {
    match likely_spelling(name, known.iter().map(String::as_str)) {
        Some(spelling) => format!("did you mean `{spelling}`?"),
        None if known.is_empty() => format!("the specification has no {kind}"),
        None => format!("the specification has {}", known[..known.len().min(20)].join(", ")),
    }
}
