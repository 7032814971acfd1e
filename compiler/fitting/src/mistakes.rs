//! Why there is no fit, or a doubtful one, as facts, and the words for each.

use agentc_base::{Diagnostic, Span, diagnostics, named};
use agentc_report::fit::Misfit;
use agentc_report::{Case, for_case};

diagnostics! {
    pub enum Mistake<'a>: fn worded() -> Diagnostic;

    TooManyCases { most: usize, param: Span } =>
        NothingFits("there are more than {most} cases to fit").label(param, "")
        .help("pick some with `--set`, or give a param decimal ends to make it continuous");
    RunEnds { tick: u64, reason: String } =>
        NothingFits("a simulated run ends at tick {tick}: {reason}");
    NoCaseFits { first: &'a Misfit } => NothingFits("no case fits the runs").help(cause(first));
}

diagnostics! {
    pub enum Warning<'a>: fn about(case: &Case) -> Diagnostic;

    NoFit { misfit: &'a Misfit } =>
        DoubtfulFit("there is no fit{}", for_case("", case)).help(cause(misfit));
    AtBound { name: &'a str, span: Span } =>
        AtBound("the estimate of `{name}` is at a bound{}", for_case("", case))
        .label(span, "it has no error").help("widen its range, if the theory allows that");
    AtCorner { name: &'a str, span: Span } =>
        AtBound("the estimate of `{name}` is at a corner of the likelihood{}", for_case("", case))
        .label(span, "it has no error")
        .help("a `min`, `max` or `abs` turns there; `agentc recover` shows how far estimates \
            scatter");
    Unidentified { name: &'a str, span: Span } =>
        Unidentified("the estimate of `{name}` is not identified{}", for_case("", case))
        .label(span, "it has no error")
        .help("other values fit as well; fix it or another param with `--set`");
    Leaps => NotConverged(
        "the likelihood leaps as a param moves, so the fit may have missed its top{}",
        for_case("", case))
        .help("a comparison or a rounding depends on a continuous param; try more `--starts`");
    NotConverged => NotConverged("the fit did not converge{}", for_case("", case))
        .help("try more `--starts`, or narrower ranges");
    FewerObservations =>
        DoubtfulFit("fewer rows count as observations than in another case{}", for_case("", case))
        .help("an open choice costs nothing, so the criteria may favour a case that draws less \
            with `random`");
    NoDraw => DoubtfulFit("the log speaks of no draw{}", for_case("", case))
        .help("is the column of the choices missing, or empty?");
}

/// The help that names the groups of runs which a warning concerns.
pub fn in_groups(groups: &[&str]) -> Option<String> {
    let names = named(groups, "and", 8);
    match groups.len() {
        0 => None,
        1 => Some(format!("in the group {names}")),
        count => Some(format!("in {count} groups: {names}")),
    }
}

fn cause(Misfit { place, reason, .. }: &Misfit) -> String {
    place.as_ref().map_or(reason.clone(), |place| format!("at tick {}, {reason}", place.at.tick))
}
