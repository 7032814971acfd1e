//! The benchmark families at small sizes: exact counts and verdicts, on both engines.

use crate::support::{check, run};

const HOLDS: &str = "holds";
const FAILS: &str = "fails";

/// `states` is left unchecked where no formula for it is known, but the engines must agree on it.
fn family(name: &str, sizes: &str, states: Option<u128>, verdicts: &[&str]) {
    let counts = ["auto", "plain"].map(|engine| measure(name, sizes, engine, verdicts));
    assert_eq!(counts[0], counts[1], "{name} {sizes}");
    if let Some(states) = states {
        assert_eq!(counts[0], states.to_string(), "{name} {sizes}");
    }
}

/// Checks the verdicts and gives the count of states.
fn measure(name: &str, sizes: &str, engine: &str, verdicts: &[&str]) -> String {
    let path = format!("tests/bench/models/{name}.agent");
    let mut arguments =
        vec!["check", &path, "--stats", "--no-traces", "--format", "json", "--engine", engine];
    arguments.extend(sizes.split(' ').flat_map(|size| ["--set", size]));
    let file = run(&arguments).file();
    let results = file["results"].as_array().into_iter().flatten();
    let found: Vec<_> = results.map(|result| result["cases"][0]["verdict"].clone()).collect();
    assert_eq!(found, verdicts, "{name} {sizes} {engine}: {file:#}");
    file["states"].as_str().unwrap_or_default().to_owned()
}

fn seatings(philosophers: u32) -> u128 {
    (0..philosophers).fold((2, 3), |(a, b), _| (b, 3 * b + 2 * a)).0
}

#[test]
fn robots_can_stand_on_any_distinct_cells() {
    for (n, g) in [(2, 2), (3, 3), (2, 5)] {
        let placements = (0..n).map(|taken| g * g - taken).product();
        family("robots", &format!("N={n} G={g}"), Some(placements), &[HOLDS, HOLDS, FAILS]);
    }
}

#[test]
fn philosophers_follow_their_recurrence_as_events_and_as_agents() {
    let verdicts = [HOLDS, HOLDS, FAILS, FAILS];
    for name in ["philosophers", "philosopher_agents"] {
        for n in [3, 5] {
            family(name, &format!("N={n}"), Some(seatings(n)), &verdicts);
        }
        assert_eq!(measure(name, "N=40", "auto", &verdicts), seatings(40).to_string());
    }
}

#[test]
fn token_ring() {
    for n in [3, 6] {
        family(
            "token_ring",
            &format!("N={n}"),
            Some((3 * n) << (n - 1)),
            &[HOLDS, HOLDS, HOLDS, FAILS],
        );
    }
}

#[test]
fn gossip() {
    for (n, states) in [(3, 11), (4, 189)] {
        family("gossip", &format!("N={n}"), Some(states), &[HOLDS, FAILS, FAILS]);
    }
    assert_eq!(measure("gossip", "N=5", "auto", &[HOLDS, FAILS, FAILS]), "9152");
}

#[test]
fn forager() {
    for n in [3, 5] {
        let states = 2 * 3_u128.pow(n) + (u128::from(n + 2) << n) - 2;
        family("forager", &format!("N={n}"), Some(states), &[HOLDS, HOLDS, HOLDS, FAILS]);
    }
}

#[test]
fn holes() {
    for n in [3, 5] {
        family(
            "holes",
            &format!("N={n}"),
            Some((n * (n + 6)) << (n - 1)),
            &[HOLDS, HOLDS, HOLDS, FAILS],
        );
    }
}

#[test]
fn the_families_of_agents() {
    family("mouse_maze", "N=3", None, &[HOLDS, HOLDS, HOLDS, FAILS]);
    family("convoy", "N=3 L=5", None, &[HOLDS, HOLDS, HOLDS, FAILS]);
    family("relay", "N=4", None, &[HOLDS, HOLDS, HOLDS, FAILS]);
}

#[test]
fn a_wide_counter_is_not_counted_through() {
    let outcome = check(
        "world {
           var x: 0..1000000000000 = 0;
           event up when x < 1000000000000 { x := x + 1; }
         }
         query top: AG EF x == 1000000000000;",
        &["--stats", "--no-traces"],
    );
    assert_eq!(outcome.verdicts("top"), [HOLDS]);
    assert_eq!(outcome.file()["states"], "1000000000001");
}

#[test]
fn related_delays_are_not_multiplied_out() {
    let outcome = check(
        "world { var p: bool = false; var q: bool = false; every tick { q := p; p := any; } }
         agent m { sees p; action a {} behaviour b when p do a after 60; }
         check shifted: AG (previously(q, 60) -> previously(p, 61));
         check caused: AG (m.performs(a) <-> previously(p, 60));",
        &["--stats"],
    );
    assert_eq!([outcome.verdicts("shifted"), outcome.verdicts("caused")], [[HOLDS]; 2]);
}
