//! Tables that never hide a column.
//!
//! One that is too wide for paper continues below itself. Where there is still too little room, as on
//! a phone, the style sheet turns each row into a block of values under their own labels. For that it
//! is told how many letters a row needs.

use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use super::markup::{badge, least_width};
use crate::style::{Grid, Phrase, Tone};

const MOST_ROWS: usize = 1000;
/// In letters: the room on A4 and on a laptop, and what lies between columns.
const ROOM: usize = 96;
const GAP: usize = 2;

pub fn table(grid: &Grid) -> Markup {
    linked_table(grid, |_| None)
}

/// `target` gives the id that the heading of a row leads to. Rows count from 0, below the top one.
pub fn linked_table(grid: &Grid, target: impl Fn(usize) -> Option<String>) -> Markup {
    let Some((top, rows)) = grid.rows.split_first().filter(|(_, rows)| !rows.is_empty()) else {
        return html! {};
    };
    let shown = shown_rows(rows);
    let column = |(at, (_, heading)): (usize, &Phrase)| {
        let cells = shown.iter().filter_map(|&row| rows[row].get(at));
        cells.map(width).fold(least_width(heading, 0), usize::max) + GAP
    };
    let widths: Vec<usize> = top.iter().enumerate().map(column).collect();
    let cell = |row: usize, at: usize| {
        let label = &top[at].1;
        html! {
            @match rows[row].get(at).filter(|(_, text)| !text.is_empty()) {
                None => { td {} }
                Some(cell) if at >= grid.keys => { td data-label=(label) { (badge(cell)) } }
                Some((_, text)) => {
                    th scope="row" data-label=(label) {
                        @if let Some(id) = target(row) { a href={ "#" (id) } { (text) } }
                        @else { (text) }
                    }
                }
            }
        }
    };
    html! {
        @for columns in parts(&widths, grid.keys) {
            @let letters = columns.iter().map(|&at| widths[at]).sum::<usize>().clamp(20, 400);
            div.fit style={ "--letters: " (letters) } {
                table.grid {
                    thead { tr {
                        @for (_, text) in columns.iter().map(|&at| &top[at]) {
                            @if text.is_empty() { td {} } @else { th scope="col" { (text) } }
                        }
                    } }
                    tbody {
                        @for &row in &shown { tr { @for &at in &columns { (cell(row, at)) } } }
                    }
                }
            }
        }
        @if shown.len() < rows.len() {
            p.aside {
                "These are " (shown.len()) " of " (rows.len()) " rows, with failures chosen first; "
                "the JSON report has all."
            }
        }
    }
}

/// The columns of each part of a table. Every part has the keys, and two more columns if it can.
fn parts(widths: &[usize], keys: usize) -> Vec<Vec<usize>> {
    let mut parts: Vec<Vec<usize>> = Vec::new();
    for at in keys..widths.len() {
        let fits =
            |part: &[usize]| part.iter().map(|&it| widths[it]).sum::<usize>() + widths[at] <= ROOM;
        match parts.last_mut() {
            Some(part) if part.len() < keys + 2 || fits(part) => part.push(at),
            _ => parts.push((0..keys).chain([at]).collect()),
        }
    }
    parts
}

/// Totals, which have a strong cell, and failures are the last to be left out.
fn shown_rows(rows: &[Vec<Phrase>]) -> Vec<usize> {
    let lacks = |row: usize, tone| rows[row].iter().all(|cell| cell.0 != tone);
    let mut shown: Vec<usize> = (0..rows.len()).collect();
    shown.sort_by_cached_key(|&row| (lacks(row, Tone::Strong), lacks(row, Tone::Bad)));
    shown.truncate(MOST_ROWS);
    shown.sort_unstable();
    shown
}

/// A sentence gets a wider column than a word or two, so that it does not run down the page.
fn width((tone, text): &Phrase) -> usize {
    let badge = match tone {
        Tone::Bad | Tone::Doubtful => 4,
        Tone::Good | Tone::Negative => 2,
        Tone::Normal | Tone::Strong | Tone::Faint => 0,
    };
    least_width(text, (text.width() / 3).clamp(12, 24)) + badge
}
