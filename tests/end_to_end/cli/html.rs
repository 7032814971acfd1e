//! The content of the HTML report. `tests/browser/run` shows it to a browser.

use super::{BROKEN, EVERY_KIND, assert_contains, assert_status, read};
use crate::support::{Folder, repository};

fn report(folder: &Folder, arguments: &[&str], status: i32) -> String {
    assert_status(&folder.run(&[arguments, &["--report", "report.html"]].concat()), status);
    let html = read(folder, "report.html");
    assert!(html.starts_with("<!DOCTYPE html>"));
    for outside in ["<script", "<link", "<img", "url(", "href=\"http"] {
        assert!(!html.contains(outside), "{outside}");
    }
    html
}

fn of_example(command: &str, paths: &[&str], status: i32) -> String {
    let paths: Vec<_> = paths.iter().map(|path| repository().join(path)).collect();
    let paths = paths.iter().map(|path| path.to_str().unwrap());
    report(&Folder::with(&[]), &[command].into_iter().chain(paths).collect::<Vec<_>>(), status)
}

/// The words of the page, with one space between them.
fn words(html: &str) -> String {
    let texts = html.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_mouse_has_its_table_and_a_timeline_with_a_loop() {
    let text = words(&of_example("check", &["examples/mouse.agent"], 0));
    let table = "swap = false swap = true mind = delayed_response ✓ holds ✗ fails \
                 mind = motivated ✓ holds ✓ holds";
    assert_contains(&text, table);
    for part in ["percepts", "memory", "preparations", "actions"] {
        assert_contains(&text, &format!("mouse: {part}"));
    }
    for words in ["↻ repeats", "mouse does goto(p1)", "return_to_food", "The paper&#39;s Table 2"]
    {
        assert_contains(&text, words);
    }
}

#[test]
fn an_intention_has_both_charts_for_each_case() {
    let html = of_example("check", &[EVERY_KIND], 1);
    assert_eq!(html.matches("<svg").count(), 4);
    // From ticks 0 and 1 the jar can be broken with probabilities 0.75 and 0.5, or spared for certain.
    assert_contains(&words(&html), "the recorded trace 0.000 0.625 unintentional");
    assert_contains(&words(&html), "the recorded trace 1.000 0.625 intentional");
}

#[test]
fn a_judgement_has_its_explanations_and_the_next_question() {
    let text = words(&of_example("check", &["examples/vase.agent"], 0));
    assert_contains(&text, "Explanation 4");
    assert_contains(&text, "Ask next: apologised");
}

#[test]
fn simulate_and_monitor_write_it_too() {
    assert_contains(
        &words(&of_example("simulate", &["examples/mouse.agent"], 0)),
        "mouse: percepts",
    );
    let folder = super::folder_of(super::FAILING);
    folder.write("run.csv", "lit\ntrue\nfalse\n");
    assert_contains(
        &words(&report(&folder, &["monitor", "main.agent", "run.csv"], 1)),
        "✗ violated",
    );
}

#[cfg(unix)]
#[test]
fn paths_and_comments_stay_text() {
    let source = "world { var lit: bool = true; event blow { lit := false; } } // </pre><script>
        /// <img src=x> `<script>` &amp;\ncheck stays_lit: AG /* <link> */ lit;";
    let folder = Folder::with(&[("\"><script>.agent", source), ("<img>.agent", BROKEN)]);
    let html = report(&folder, &["check", "."], 2);
    assert_contains(&html, "&lt;img src=x&gt;");
    assert_contains(&html, "&amp;amp;");
    assert_contains(&html, "error[E");
}
