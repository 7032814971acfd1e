//! The README and the manual are true.
//!
//! An `agent` block compiles. If its info string has `file=NAME` it is saved under that name, as is
//! any other such block. A `console` block is run beside those files and the examples, and must
//! print its other lines, where `...` stands for any lines.

use std::path::PathBuf;

use crate::cli::{assert_status, files_below, shell};
use crate::support::{Folder, blocks, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = files_below(&repository().join("docs"));
    paths.retain(|path| path.extension().is_some_and(|end| end == "md"));
    paths.push(repository().join("README.md"));
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected.split_first() {
        None => printed.iter().all(|line| line.is_empty()),
        Some((&"...", rest)) => (0..=printed.len()).any(|from| matches(rest, &printed[from..])),
        Some((line, rest)) => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

#[cfg(unix)]
#[test]
fn every_example_compiles_and_every_transcript_is_real() {
    let mut mistakes = Vec::new();
    for (path, page) in pages() {
        let folder = Folder::with(&[]);
        std::os::unix::fs::symlink(repository().join("examples"), folder.path().join("examples"))
            .unwrap();
        for (info, text) in blocks(&page) {
            let name = info.split_once("file=").map_or("block.agent", |(_, name)| name);
            if info.starts_with("agent") || info.contains("file=") {
                folder.write(name, &text);
            }
            if info.starts_with("agent") {
                assert_status(&folder.run(&["compile", name]), 0);
            }
            for transcript in
                format!("\n{text}").split("\n$ ").skip(1).filter(|_| info == "console")
            {
                let lines: Vec<_> = transcript.lines().collect();
                let command = lines[0].replace("cargo run --release --", "agentc");
                let printed = shell(&folder, &format!("{{ {command}; }} 2>&1")).stdout;
                if !matches(&lines[1..], &printed.lines().map(str::trim_end).collect::<Vec<_>>()) {
                    mistakes.push(format!("in {}, `{command}` prints:\n{printed}", path.display()));
                }
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let pages = pages();
    let (_, readme) = pages.last().unwrap();
    for (path, page) in &pages {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("(docs/{name})")),
            "{name} is not listed"
        );
        let prose: String = page.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name} links to {link}");
            let text = std::fs::read_to_string(target).unwrap_or_default().to_lowercase();
            let mut headings = text.lines().filter_map(|line| line.strip_prefix('#'));
            let is_it = |heading: &str| {
                heading.trim_start_matches(['#', ' ']).replace(['\'', '`'], "").replace(' ', "-")
                    == anchor
            };
            assert!(anchor.is_empty() || headings.any(is_it), "{name} links to {link}");
        }
    }
}
