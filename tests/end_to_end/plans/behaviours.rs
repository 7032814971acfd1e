//! Generated behaviours, in both forms and with every kind of delay.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::graph::Graph;
use super::past::{FREE_WORLD, Past};
use super::{compiled, reaches, seeds};
use crate::support::check;

#[derive(Clone, Copy, Debug)]
struct Window {
    earliest: usize,
    latest: Option<usize>,
}

impl Window {
    fn generate(random: &mut ChaCha8Rng) -> Self {
        let earliest = random.gen_range(0..3);
        Window {
            earliest,
            latest: [Some(earliest), Some(earliest + 1), Some(earliest + 2), None]
                [random.gen_range(0..4)],
        }
    }

    fn delay(self) -> String {
        match self.latest {
            Some(latest) if latest == self.earliest => latest.to_string(),
            Some(latest) => format!("{}..{latest}", self.earliest),
            None => format!("{}..", self.earliest),
        }
    }

    /// That `performs` holds in this window after `time`.
    fn formula(self, performs: &str, time: &str) -> String {
        match (self.earliest, self.latest) {
            (first, Some(last)) if first == last => format!("{performs} @ ({time} + {first})"),
            (first, Some(last)) => {
                format!("exists u in {time} + {first}..{time} + {last} {{ {performs} @ u }}")
            }
            (0, None) => format!("exists u >= {time} {{ {performs} @ u }}"),
            (first, None) => format!("exists u > {time} + {} {{ {performs} @ u }}", first - 1),
        }
    }
}

struct Behaviour {
    past: String,
    /// For the form with two times.
    interval: Option<String>,
    is_short: bool,
    responses: Vec<(&'static str, Window)>,
}

impl Behaviour {
    fn generate(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let past = Past::generate(&mut random, 1 + seed as u32 % 4, 0).show(0);
        let [during, at_last] = [(); 2].map(|()| Past::generate(&mut random, 1, 0).show(0));
        let interval = (seed % 3 == 2)
            .then(|| format!("{at_last} and forall v in start + 1..end {{ {during} @ v }}"));
        let count = random.gen_range(1..=2);
        let response = |_| (["wave", "nod"][random.gen_range(0..2)], Window::generate(&mut random));
        Behaviour {
            past,
            interval,
            is_short: seed.is_multiple_of(3),
            responses: (0..count).map(response).collect(),
        }
    }

    /// `owner` goes before each `performs`.
    fn sentence(&self, owner: &str, responses: &[(&str, Window)]) -> String {
        let actions = |time| {
            let each = responses.iter().map(|(action, window)| {
                window.formula(&format!("{owner}performs({action})"), time)
            });
            each.collect::<Vec<_>>().join(" and ")
        };
        let rest = match &self.interval {
            Some(interval) => format!("forall end > start {{ {interval} -> {} }}", actions("end")),
            None => actions("start"),
        };
        format!("forall start in time {{ {} -> {rest} }}", self.past)
    }

    fn declaration(&self) -> String {
        if !self.is_short {
            return format!("behaviour b: {};", self.sentence("", &self.responses));
        }
        let responses = self
            .responses
            .iter()
            .map(|(action, window)| format!("{action} after {}", window.delay()));
        format!("behaviour b when {} do {};", self.past, responses.collect::<Vec<_>>().join(", "))
    }
}

#[test]
fn the_compiled_agent_satisfies_its_behaviour_as_a_question() {
    let (mut broken, mut tried) = (0, 0);
    for seed in seeds(0..60) {
        let behaviour = Behaviour::generate(seed);
        let (action, window) = behaviour.responses[0];
        let other = Window { earliest: window.earliest + 3, latest: Some(window.earliest + 3) };
        let source = format!(
            "{FREE_WORLD}agent a {{ sees p, q, r; action wave {{}} action nod {{}}\n{}\n}}\n\
             check own: {};\nquery other: {};",
            behaviour.declaration(),
            behaviour.sentence("a.", &behaviour.responses),
            behaviour.sentence("a.", &[(action, other)]),
        );
        let outcome = check(&source, &["--jobs", "1"]);
        assert_eq!(
            outcome.status, 0,
            "seed {seed}: {source}\n{}{}",
            outcome.stdout, outcome.stderr
        );
        assert_eq!(outcome.verdicts("own"), ["holds"]);
        broken += usize::from(outcome.verdicts("other") == ["fails"]);
        tried += 1;
    }
    assert!(
        2 * broken > tried,
        "only {broken} of {tried} agents fail a question with another delay"
    );
}

/// `p`, `q`, whether the action is performed, and each unmet obligation's behaviour and age.
type Obligations = (bool, bool, bool, BTreeSet<(usize, usize)>);

/// The definition: it must act when a window closes, may act while one is open, and does not otherwise.
fn obliged(windows: &[Window; 2], last: Option<&Obligations>) -> Vec<Obligations> {
    let older = |&(of, age): &(usize, usize)| match windows[of].latest {
        Some(_) => (of, age + 1),
        None => (of, windows[of].earliest.min(age + 1)),
    };
    let mut states = Vec::new();
    for (p, q) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut unmet: BTreeSet<_> = last.iter().flat_map(|last| &last.3).map(older).collect();
        unmet.extend(p.then_some((0, 0)).into_iter().chain(q.then_some((1, 0))));
        let unopened: BTreeSet<_> =
            unmet.iter().copied().filter(|&(of, age)| age < windows[of].earliest).collect();
        if unopened != unmet {
            states.push((p, q, true, unopened));
        }
        if unmet.iter().all(|&(of, age)| Some(age) != windows[of].latest) {
            states.push((p, q, false, unmet));
        }
    }
    states
}

#[test]
fn an_agent_has_exactly_the_choices_that_its_obligations_leave() {
    for seed in seeds(0..30) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let windows = [(); 2].map(|()| Window::generate(&mut random));
        let source = format!(
            "world {{ var p: bool = any; var q: bool = any; every tick {{ p := any; q := any; }} }}\n\
             agent a {{ sees p, q; action wave {{}}\n\
             behaviour short when p do wave after {};\n\
             behaviour long: forall t in time {{ q @ t -> {} }}; }}\n{}",
            windows[0].delay(),
            windows[1].formula("performs(wave)", "t"),
            reaches(&["p", "q", "a.performs(wave)", "a.prepared(wave)"].map(String::from)),
        );
        let label = |state: &Obligations| vec![state.0, state.1, state.2, !state.3.is_empty()];
        let expected = Graph::explore(5000, |last| obliged(&windows, last), label).unwrap();
        assert!(
            Graph::of(&compiled(&source), 5000).unwrap().is_bisimilar_to(&expected),
            "{source}"
        );
    }
}
