//! Every code has an explanation, and every explanation has an example that raises its code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;

use agentc_base::Code;

use super::{assert_contains, assert_status, files_below, shell};
use crate::support::{Folder, blocks, repository, run};

fn explanations() -> BTreeMap<String, String> {
    let files = files_below(&repository().join("compiler/cli/explanations"));
    let code = |path: &std::path::Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    files.iter().map(|path| (code(path), read_to_string(path).unwrap())).collect()
}

/// What the example prints, if there is one.
fn run_example(markdown: &str) -> Option<String> {
    let blocks = blocks(markdown);
    let first = |kind| blocks.iter().find(|(info, _)| *info == kind).map(|(_, text)| &**text);
    let (source, script) = (first("agent"), first("sh"));
    source.or(script)?;
    let folder = Folder::with(source.map(|text| ("main.agent", text)).as_slice());
    for (info, text) in &blocks {
        if let Some((_, name)) = info.split_once("file=") {
            folder.write(name, text);
        }
    }
    let outcome = shell(&folder, script.unwrap_or("agentc check main.agent"));
    Some(outcome.stderr + &outcome.stdout)
}

#[test]
fn the_codes_are_those_with_explanations() {
    let raised: BTreeSet<_> = Code::ALL.iter().map(Code::to_string).collect();
    let explained = explanations().into_keys().collect();
    let unexplained: Vec<_> = raised.difference(&explained).collect();
    let unused: Vec<_> = explained.difference(&raised).collect();
    assert!(
        unexplained.is_empty() && unused.is_empty(),
        "{unexplained:?} have no explanation, and {unused:?} are never raised"
    );
}

#[cfg(unix)]
#[test]
fn each_example_raises_its_code() {
    let mistake = |(code, markdown): (String, String)| match run_example(&markdown) {
        Some(output) if output.contains(&format!("[{code}]")) => None,
        Some(output) => Some(format!("the example of {code} gives:\n{output}")),
        None if markdown.replace('\n', " ").contains("no example") => None,
        None => Some(format!("{code} needs an example")),
    };
    let mistakes: Vec<_> = explanations().into_iter().filter_map(mistake).collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn explain_lists_every_code_with_its_title() {
    let lines = explanations().into_iter().map(|(code, markdown)| {
        format!("{code}  {}\n", markdown.lines().next().unwrap().strip_prefix("# ").unwrap())
    });
    assert_eq!(run(&["explain"]).stdout, lines.collect::<String>());
}

#[test]
fn explain_shows_the_text_without_its_fences() {
    let outcome = run(&["explain", "e903"]);
    assert_status(&outcome, 0);
    assert!(outcome.stdout.starts_with("E903: No specification was found\n\nA folder"));
    assert_contains(&outcome.stdout, "\n    check stays_lit: AG lit;\n");
    assert!(!outcome.stdout.contains("```"));
}
