//! Compiled messages and data against the direct interpreter, on generated agents.

use super::generator::{MESSAGES, Talk, Value, call};
use super::reference::{Message, State, next};
use crate::plans::graph::Graph;
use crate::plans::{compiled, reaches};
use crate::support::{check, seeds};

const MOST_STATES: usize = 1500;

type Probe = (String, Box<dyn Fn(&State) -> bool>);

fn probes() -> Vec<Probe> {
    let [zero, one] = [0, 1].map(Value::Number);
    let mut all: Vec<Probe> = vec![
        ("happens(poke)".to_owned(), Box::new(|state| state.poke.is_some())),
        ("happens(poke(1))".to_owned(), Box::new(|state| state.poke == Some(1))),
    ];
    for value in [Value::None, one] {
        all.push((
            format!("last(hub.n, hub.received(num)) == {value}"),
            Box::new(move |state| state.last() == value),
        ));
    }
    for (at, name) in ["hub", "node[0]", "node[1]"].into_iter().enumerate() {
        all.push((format!("{name}.awake"), Box::new(move |state| state.minds[at].awake)));
        let cells = [(0, true), (1, false), (1, true)].map(|(x, y)| (1, Value::Cell(x, y)));
        for (variable, value) in [(0, one), (2, Value::None), (2, zero)].into_iter().chain(cells) {
            let text = format!("{name}.{} == {value}", ["n", "c", "o"][variable]);
            all.push((text, Box::new(move |state| state.minds[at].variables[variable] == value)));
        }
        let exact = [
            (1, vec![one]),
            (2, vec![Value::Cell(0, false), Value::None]),
            (2, vec![Value::Cell(1, false), zero]),
        ];
        for (message, arguments) in (0..MESSAGES.len()).map(|it| (it, Vec::new())).chain(exact) {
            let pattern = call(message, arguments.iter().map(Value::to_string));
            let fits =
                move |it: &Message| it.0 == message && (arguments.is_empty() || it.1 == arguments);
            let was_sent = fits.clone();
            all.push((
                format!("{name}.received({pattern})"),
                Box::new(move |state| state.minds[at].received.iter().any(&fits)),
            ));
            all.push((
                format!("{name}.sends({pattern})"),
                Box::new(move |state| state.minds[at].sent.iter().any(|it| was_sent(&it.0))),
            ));
        }
    }
    all
}

/// Each source that is small enough, with its graph by the interpreter.
fn subjects(usual: std::ops::Range<u64>) -> impl Iterator<Item = (String, Graph)> {
    let probes = probes();
    let questions = reaches(&Vec::from_iter(probes.iter().map(|(text, _)| text.clone())));
    seeds(usual).filter_map(move |seed| {
        let talk = Talk::new(seed);
        let successors = |state: Option<&Option<State>>| match state {
            Some(None) => Vec::new(),
            _ => next(&talk, state.and_then(Option::as_ref)),
        };
        let label = |state: &Option<State>| {
            state.iter().flat_map(|it| probes.iter().map(move |probe| probe.1(it))).collect()
        };
        Some((
            format!("// seed {seed}\n{}{questions}", talk.text()),
            Graph::explore(MOST_STATES, successors, label)?,
        ))
    })
}

#[test]
fn compiled_messages_are_bisimilar_to_real_queues_and_have_no_more_states() {
    let (mut sound, mut faulty, mut sources) = (0, 0, String::new());
    for (source, expected) in subjects(0..160) {
        let actual = Graph::of(&compiled(&source), MOST_STATES)
            .unwrap_or_else(|| panic!("too many states:\n{source}"));
        assert!(actual.is_bisimilar_to(&expected), "{source}");
        assert_eq!(actual.states(), expected.states(), "{source}");
        *if expected.has_fault() { &mut faulty } else { &mut sound } += 1;
        sources += &source;
    }
    assert!(sound >= 20 && faulty >= 20, "{sound} are sound, and {faulty} have a fault");
    for word in [
        "lossy",
        "unordered",
        "interleaved",
        "min ",
        "max ",
        "table[",
        "for ",
        "choose ",
        "let ",
        ":= any",
        "to node;",
    ] {
        assert!(sources.matches(word).count() >= 10, "few agents have `{word}`");
    }
}

#[test]
fn every_engine_reaches_what_real_queues_reach() {
    let mut sound = 0;
    for (source, expected) in subjects(200..240).filter(|(_, graph)| graph.states() < 300) {
        sound += usize::from(!expected.has_fault());
        // Without optimisation, the symbolic engines take minutes on the larger and the wider ones.
        let counted = check(&source, &["--engine", "explicit", "--no-traces", "--stats"]).file();
        let is_small = expected.states() < 40 && counted["state_bits"].as_u64().unwrap() < 110;
        let engines = if is_small { 3 } else { 1 };
        for engine in ["explicit", "bdd", "sat"].into_iter().take(engines) {
            let outcome = check(&source, &["--engine", engine, "--no-traces"]);
            let results = outcome.file()["results"].as_array().unwrap().clone();
            for (probe, result) in results.iter().filter(|it| it["kind"] == "reach").enumerate() {
                let verdict = if expected.has_fault() {
                    "skipped"
                } else if expected.reaches(probe) {
                    "holds"
                } else {
                    "fails"
                };
                assert_eq!(
                    result["cases"][0]["verdict"], verdict,
                    "probe {probe} by {engine}:\n{source}"
                );
            }
            assert!(results.len() >= probes().len());
        }
    }
    assert!(sound >= 4, "only {sound} have no fault");
}

#[test]
fn formatting_keeps_their_meaning() {
    for seed in seeds(0..60) {
        let (file, text) = (agentc_base::FileId::default(), Talk::new(seed).text());
        let formatted = agentc_syntax::format(file, &text).unwrap();
        let items = |text| {
            Vec::from_iter(
                agentc_syntax::parse(file, text).0.declarations.into_iter().map(|it| it.item),
            )
        };
        assert!(formatted != text && items(&formatted) == items(&text), "{formatted}");
        assert_eq!(agentc_syntax::format(file, &formatted).unwrap(), formatted);
    }
}
