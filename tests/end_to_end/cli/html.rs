//! The content of the HTML report. `tests/browser/run` shows it to a browser.

use super::{
    BROKEN, EVERY_KIND, FAILING, assert_contains, assert_snapshot, assert_status, folder_of, read,
};
use crate::support::{Folder, text_of};

fn report(folder: &Folder, arguments: &[&str], status: i32) -> String {
    assert_status(&folder.run(&[arguments, &["--report", "report.html"]].concat()), status);
    let html = read(folder, "report.html");
    assert!(html.starts_with("<!DOCTYPE html>"));
    for outside in ["<script", "<link", "<img", "url(", "href=\"http"] {
        assert!(!html.contains(outside), "{outside}");
    }
    html
}

/// A line for each block of the page, without what its charts and listings hold.
fn words(html: &str) -> String {
    let (mut text, mut is_hidden) = (String::new(), true);
    for (tag, after) in html.split('<').filter_map(|piece| piece.split_once('>')) {
        match tag.split(' ').next().unwrap() {
            _ if tag == "pre class=\"listing\"" => is_hidden = true,
            "svg" => is_hidden = true,
            "body" | "/svg" | "/pre" => is_hidden = false,
            "p" | "pre" | "li" | "tr" | "dt" | "summary" | "figure" | "nav" | "footer" => {
                text += "\n"
            }
            "h1" | "h2" | "h3" | "h4" => text += "\n# ",
            "/td" | "/th" => text += " | ",
            _ => {}
        }
        if !is_hidden {
            text += &after.replace('\n', " ");
        }
    }
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n");
    lines.collect::<String>().replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

fn every_kind() -> Folder {
    let log = text_of("tests/end_to_end/cli/kinds/jar.csv");
    Folder::with(&[("main.agent", &text_of(EVERY_KIND)), ("jar.csv", &log)])
}

#[test]
fn each_kind_of_question_has_its_evidence() {
    let html = report(&every_kind(), &["check", "main.agent"], 1);
    assert_eq!(html.matches("<svg").count(), 4, "two charts for each case of the intention");
    // From ticks 0 and 1 the jar can be broken with probabilities 0.75 and 0.5, or spared for certain.
    assert_contains(&words(&html), "the recorded trace | 0.000 | 0.625 | unintentional");
    assert_contains(&words(&html), "the recorded trace | 1.000 | 0.625 | intentional");
    assert_snapshot("page_of_check", &words(&html));
}

#[test]
fn simulate_and_monitor_write_it_too() {
    let command = ["simulate", "main.agent", "--ticks=3", "--set=naughty=true", "--why"];
    assert_snapshot("page_of_simulate", &words(&report(&every_kind(), &command, 0)));
    let folder = folder_of(FAILING);
    folder.write("runs.csv", "run,lit\nA,true\nA,true\nB,true\nB,false\n");
    let page = report(&folder, &["monitor", "main.agent", "runs.csv"], 1);
    assert_snapshot("page_of_monitor", &words(&page));
}

#[test]
fn a_command_that_fails_leaves_no_earlier_page() {
    let folder = folder_of(FAILING);
    folder.write("broken.agent", BROKEN);
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    let after_a_good_one = |arguments: &[&str]| {
        report(&folder, &["simulate", "main.agent"], 0);
        words(&report(&folder, arguments, 2))
    };
    assert_snapshot("page_without_a_run", &after_a_good_one(&["simulate", "broken.agent"]));
    assert_snapshot("page_without_a_result", &after_a_good_one(&["check", "empty"]));
}

#[test]
fn an_import_is_never_taken_for_an_earlier_page() {
    let folder = Folder::with(&[("main.agent", "import \"part.html\";"), ("part.html", BROKEN)]);
    assert_status(&folder.run(&["simulate", "main.agent", "--report", "part.html"]), 2);
    assert_eq!(read(&folder, "part.html"), BROKEN);
}

#[test]
fn a_table_that_is_cut_keeps_its_failures_and_its_totals() {
    let folder = folder_of(FAILING);
    let runs: String =
        (1..=1100).map(|run| format!("{run},true\n{run},{}\n", run < 1100)).collect();
    folder.write("runs.csv", format!("run,lit\n{runs}"));
    let text = words(&report(&folder, &["monitor", "main.agent", "runs.csv"], 1));
    assert_contains(&text, "every case |\n1100 | ✗ failed | 0.000 |\n1 | ✓ ok");
    assert_contains(&text, "all runs | | 0.000 |\nThese are 1000 of 1101 rows");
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
