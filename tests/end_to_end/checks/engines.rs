//! The choice of an engine. That they all agree with the interpreter is tested in `properties`.

use std::collections::BTreeMap;
use std::sync::Mutex;

use agentc_base::{Budget, Stop};
use agentc_driver::MemoryLoader;
use agentc_report::{Options, Update, Verdict};

use super::harness::compile;
use crate::support::{Folder, check};

const ENGINES: [&str; 4] = ["auto", "bdd", "explicit", "sat"];

/// The code is a prime, so the lock never opens, but no engine can show that.
#[test]
fn a_hopeless_question_leaves_time_for_the_later_ones() {
    let compilation = compile(
        "world {
           var left: 2..268435455 = any;
           var right: 2..268435455 = any;
           var light: {red, green} = red;
           every tick { if light == red { light := green; } else { light := red; } }
         }
         check never_opens: AG left * right != 31415926535897999;
         check keeps_turning: AG AF light == green;
         check stays_red: AG light == red;",
    );
    let (budget, verdicts) = (Budget::default(), Mutex::new(BTreeMap::new()));
    compilation.check(&MemoryLoader::default(), &Options::default(), &budget, &|update| {
        let Update::Answer(position, answer) = update else { return };
        let mut verdicts = verdicts.lock().unwrap();
        verdicts.insert(position, answer.cases[0].verdict.clone());
        if verdicts.len() == 2 {
            budget.stop(Stop::Interrupted);
        }
    });
    let verdicts = Vec::from_iter(verdicts.into_inner().unwrap().into_values());
    assert_eq!(
        verdicts,
        [Verdict::Unknown("interrupted".to_owned()), Verdict::Holds, Verdict::Fails]
    );
}

/// Only 2 times 3 is 6.
#[test]
fn the_sat_engine_solves_a_wide_product() {
    let text = "
        world { var left: 2..16777215 = any; var right: 3..16777215 = any; }
        check shut: AG left * right != 6;";
    let start = &check(text, &["--engine", "sat"]).result("shut")["cases"][0]["trace"]["states"][0];
    assert_eq!([&start["left"]["#bigint"], &start["right"]["#bigint"]], ["2", "3"]);
}

/// Swaps of neighbours give all 5,040 orders, and the reversed one takes 21 of them. Its layers are
/// wide enough to be shared among threads.
#[test]
fn listing_gives_the_same_shortest_run_on_any_number_of_threads() {
    let text = "
        world {
          var card[i: 0..6]: 0..6 = i;
          var back: 0..3 = any;
          event swap(i: 0..5) { let held = card[i]; card[i] := card[i + 1]; card[i + 1] := held; }
        }
        reach reversed: back == 3 and forall i in 0..6 { card[i] == 6 - i };
        check undone: AG EF forall i in 0..6 { card[i] == i };";
    let run = |jobs| check(text, &["--engine", "explicit", "--stats", "--jobs", jobs]);
    let (alone, shared) = (run("1"), run("2"));
    assert_eq!(alone.file()["results"], shared.file()["results"]);
    assert_eq!(shared.file()["states"], "20160");
    assert_eq!(shared.verdicts("undone"), ["holds"]);
    let reversed = shared.result("reversed");
    assert_eq!(reversed["engine"], "explicit");
    assert_eq!(reversed["cases"][0]["trace"]["states"].as_array().unwrap().len(), 22);
}

/// The rules do not show that each lamp has a twin at the far end of the other row. In the order by
/// index, the 2²⁰ patterns take as many nodes.
#[test]
fn bdds_find_a_better_order_when_they_grow() {
    let text = "
        param stuck: 0..2;
        world {
          var at: 0..19 = 0;
          var left[i: 0..19]: bool = false;
          var right[i: 0..19]: bool = false;
          event flip {
            at := any;
            if at >= stuck { left[at] := not left[at]; right[19 - at] := left[at]; }
            at := 0;
          }
        }
        agent watcher { sees left; }
        query mirrored: AG (left[1] -> watcher.knows(right[18]));
        query dark: AG not watcher.knows(right[18] and left[5]);";
    let outcome = check(text, &["--engine", "bdd", "--stats"]);
    assert_eq!(outcome.file()["states"], ((1 << 20) + (1 << 19) + (1 << 18)).to_string());
    assert_eq!(outcome.verdicts("mirrored"), ["holds"]);
    assert_eq!(outcome.verdicts("dark"), ["fails", "fails", "holds"]);
    let stages = outcome.file()["stages"].as_array().unwrap().clone();
    assert!(stages.iter().all(|stage| stage["nodes"].as_u64().unwrap() < 1 << 20), "{stages:?}");
}

#[test]
fn an_engine_names_what_it_cannot_answer() {
    let text = "
        world { var lit: bool = false; fair event flip { lit := not lit; } }
        agent moth { sees lit; }
        query phases: AG [act] true;
        query knows: AG (lit -> moth.knows(lit));
        query returns: AG AF lit;";
    let reason = |engine, name| {
        check(text, &["--engine", engine]).result(name)["cases"][0]["reason"].clone()
    };
    let modality = "only `--engine bdd` answers a question with a phase modality";
    assert_eq!([reason("explicit", "phases"), reason("sat", "phases")], [modality; 2]);
    assert_eq!(
        reason("sat", "knows"),
        "`--engine sat` answers only a question that one run can settle"
    );
    assert_eq!(
        reason("sat", "returns"),
        "no run of up to 64 ticks settles it, and `--engine sat` proves only invariants"
    );
}

#[test]
fn a_fault_counts_even_where_init_would_later_rule_the_start_out() {
    let text = "
        world { var n: 0..2 = any; init 4 div n > 2; }
        check c: AG n == 1;";
    for engine in ENGINES {
        assert_eq!(check(text, &["--engine", engine]).verdicts("fault"), ["fails"], "{engine}");
    }
}

/// Neither sum can overflow, but only because their total is constant.
#[test]
fn one_invariant_serves_as_a_lemma_for_the_faults() {
    let text = "
        world {
          var here: 0..100000 = 100000;
          var there: 0..100000 = 0;
          event go when here >= 7 { here := here - 7; there := there + 7; }
        }
        check conserved: AG here + there == 100000;";
    let outcome = check(text, &["--engine", "sat"]);
    assert_eq!((outcome.status, outcome.verdicts("conserved")), (0, vec!["holds".to_owned()]));
}

#[test]
fn each_invariant_that_holds_gets_a_certificate_from_any_engine() {
    let folder = Folder::with(&[("jugs.agent", include_str!("../../peers/conserved.agent"))]);
    for engine in ENGINES {
        folder.run(&["check", "jugs.agent", "--engine", engine, "--certificates", engine]);
        let files = std::fs::read_dir(folder.path().join(engine)).unwrap();
        let mut names: Vec<_> =
            files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        let both = |name| [format!("jugs.{name}.aig"), format!("jugs.{name}.invariant.aig")];
        assert_eq!(names, ["even", "late", "whole"].map(both).concat(), "{engine}");
    }
}

/// The fee is a wide product. It is moved and never made, whatever its value. But it is at most
/// `amount`, which only the exact product shows.
#[test]
fn a_wide_product_left_open_proves_what_holds_and_refutes_nothing() {
    let text = "
        world {
          var amount: 0..255 = any; var rate: 0..255 = any;
          var kept: 0..511 = 511; var paid: 0..511 = 0;
          event charge when paid == 0 { let fee = amount * rate div 256; kept := 511 - fee; paid := fee; }
        }
        check conserved: AG kept + paid == 511;
        check modest: AG paid <= amount;
        reach dearest: paid == 254;
        query no_dearer: AG paid < 255;";
    for engine in ENGINES {
        let outcome = check(text, &["--engine", engine]);
        let verdicts =
            ["conserved", "modest", "dearest", "no_dearer"].map(|it| outcome.verdicts(it));
        assert_eq!(verdicts, [["holds"]; 4], "{engine}");
    }
}

/// Each philosopher gets hungry and takes a fork, and one event happens in a tick. The trace has
/// been replayed, and at this size its way is climbed and not searched for.
#[test]
fn a_long_way_through_many_loose_parts_is_shown() {
    let text = crate::support::text_of("tests/bench/models/philosophers.agent");
    let outcome = check(&text, &["--engine", "bdd", "--set", "N=300", "--only", "can_deadlock"]);
    let states = &outcome.result("can_deadlock")["cases"][0]["trace"]["states"];
    assert!(states.as_array().unwrap().len() > 2 * 300);
}
