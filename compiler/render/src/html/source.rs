//! Links to the specification, quotations from it, and its listing.

use std::hash::BuildHasher;

use agentc_base::{Source, Sources, Span};
use rustc_hash::FxBuildHasher;

use super::markup::{element, folded, paragraph};
use crate::style::escape_markup;

/// In bytes. A larger file is likely to be generated, and is not listed.
const LARGEST_LISTED: usize = 200_000;
const LONGEST_QUOTED: usize = 1500;

pub fn link(span: Span, sources: &Sources) -> String {
    let Some(source) = sources.get(span.file) else { return String::new() };
    let (path, line) = (escape_markup(&source.path), sources.line(span));
    let target = match source.text.len() {
        ..=LARGEST_LISTED => format!(" href=\"#{}\"", anchor(source, line)),
        _ => String::new(),
    };
    let text = escape_markup(&sources.place(span));
    format!("<a class=\"source\"{target} data-path=\"{path}\" data-line=\"{line}\">{text}</a>")
}

pub fn listing(source: &Source) -> String {
    if source.text.len() > LARGEST_LISTED {
        return String::new();
    }
    let lines = source.text.lines().enumerate().map(|(at, text)| {
        format!("<span id=\"{}\">{}</span>\n", anchor(source, at + 1), escape_markup(text))
    });
    folded(&source.path, &format!("<pre class=\"listing\">{}</pre>", lines.collect::<String>()))
}

fn anchor(source: &Source, line: usize) -> String {
    format!("s{:x}-{line}", FxBuildHasher.hash_one(&source.path) as u32)
}

/// The `///` comment and the text of the question whose name has this span.
pub fn declaration(name: Span, sources: &Sources) -> String {
    let halves =
        sources.get(name.file).and_then(|s| s.text.split_at_checked(name.range.start as usize));
    let Some((before, rest)) = halves else { return String::new() };
    let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let keyword = line.trim_end().rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    let mut comment: Vec<_> = above
        .lines()
        .rev()
        .map_while(|line| Some(line.trim().strip_prefix("///")?.trim()))
        .collect();
    comment.reverse();
    let rest = &rest[..rest.floor_char_boundary(LONGEST_QUOTED)];
    let text = match end_of_declaration(rest) {
        Some(end) => format!("{keyword} {}", &rest[..end]),
        None => format!("{keyword} {rest} …"),
    };
    let comment = if comment.is_empty() { String::new() } else { paragraph(&comment.join(" ")) };
    comment + &element("pre", &text.replace('\r', "")) + "\n"
}

/// `name: ..;` ends at its semicolon, and `name { .. }` at its brace.
fn end_of_declaration(text: &str) -> Option<usize> {
    let (mut depth, mut has_colon, mut in_comment) = (0, false, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '\n' => in_comment = false,
            _ if in_comment => {}
            '/' => in_comment = text[at..].starts_with("//"),
            '{' | '(' | '[' => depth += 1,
            '}' if depth == 1 && !has_colon => return Some(at + 1),
            '}' | ')' | ']' => depth -= 1,
            ':' if depth == 0 => has_colon = true,
            // The steps of `<act; obs>` are joined by semicolons too.
            ';' if depth == 0 && !continues_a_path(&text[at + 1..]) => return Some(at + 1),
            _ => {}
        }
    }
    None
}

fn continues_a_path(text: &str) -> bool {
    let word = text.trim_start().split(|c: char| !c.is_alphanumeric()).next();
    text.trim_start().starts_with('(') || matches!(word, Some("obs" | "inf" | "act" | "any"))
}
