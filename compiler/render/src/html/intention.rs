//! The evidence for an intention in one case: its figures, and the two charts.

use agentc_report::intention::{Figures, Finding, IntentionReport, Summary};
use maud::{Markup, html};

use super::charts;
use super::markup::{folded, list, prose};
use super::table::table;
use crate::intention::{Part, parts};
use crate::style::{Grid, counted};

pub fn intention(report: &IntentionReport) -> Markup {
    let actor = &report.actor;
    html! {
        p { (conclusion(report)) }
        (table(&figures(report)))
        @if report.filter_decides() {
            p { "The finding depends on keeping only the draws of high agency." }
        }
        @if let Some(departure) = &report.departure {
            p.aside {
                (actor) " could not have produced the recorded trace: at tick " (departure.tick)
                ", " (prose(&departure.text)) "."
            }
        }
        div.figures {
            @if let Some(band) = charts::band(&report.rows) {
                figure { (band) figcaption {
                    "Along the recorded trace. The band runs from the least to the greatest "
                    "probability that " (actor) " could have chosen, and its height is the agency. "
                    "The thick line is what " (actor) " does; the quotient says how near the top "
                    "it runs."
                } } "\n"
            }
            @if let Some(scatter) = charts::scatter(report) {
                figure { (scatter) figcaption { (legend(report)) } } "\n"
            }
        }
        (folded("All the figures", all_figures(report)))
    }
}

fn all_figures(report: &IntentionReport) -> Markup {
    html! {
        @for part in parts(report) {
            @match part {
                Part::Paragraph(text, items) => {
                    p { (prose(&text)) }
                    (list(items.iter().map(|it| prose(it))))
                }
                Part::Table(grid) => { (table(&grid)) }
            }
        }
    }
}

fn conclusion(report: &IntentionReport) -> String {
    let actor = &report.actor;
    match (report.kept.finding, report.kept.enough_agency) {
        (Finding::Intentional, _) => format!(
            "Intentional: {actor} had a real choice, and made the outcome nearly as likely as it could."
        ),
        (Finding::Unintentional, _) => format!(
            "Unintentional: {actor} had a real choice, and made the outcome nearly as unlikely as it could."
        ),
        (Finding::Undecided, true) => format!(
            "Undecided: {actor} had a real choice, and neither sought nor avoided the outcome clearly."
        ),
        (Finding::Undecided, false) => format!(
            "Undecided: {actor} had too little influence on the outcome for its choices to show an intention."
        ),
    }
}

fn figures(report: &IntentionReport) -> Grid {
    let row = |name: String, summary: &Summary| {
        let Figures { quotient, agency, .. } = summary.figures;
        let quotient = quotient.map_or("none".to_owned(), |value| format!("{value:.3}"));
        [name, quotient, format!("{agency:.3}"), summary.finding.name().to_owned()]
    };
    let mut rows = Vec::new();
    let (kept, all) = (report.kept.scenarios, report.unfiltered.scenarios);
    rows.extend(report.batches.first().map(|first| row("the recorded trace".to_owned(), first)));
    if kept > 1 {
        rows.push(row(format!("with {}", counted(kept - 1, "counterfactual")), &report.kept));
    }
    if all > kept {
        rows.push(row(format!("with all {}, kept or not", all - 1), &report.unfiltered));
    }
    Grid::plain(["scenarios", "quotient", "agency", "finding"], rows)
}

fn legend(report: &IntentionReport) -> Markup {
    let several = report.kept.scenarios > 1;
    let has_filter = report.unfiltered.scenarios > report.kept.scenarios;
    let keys = [
        (true, "", "▲", "the recorded trace"),
        (several, "blue", "●", "a counterfactual that was kept"),
        (several, "flag", "✖", "the mean of the recorded trace and those kept"),
        (has_filter, "blue", "○", "a counterfactual that was not kept, and is no part of the mean"),
    ];
    html! {
        @for (at, (_, class, sign, meaning)) in keys.iter().filter(|key| key.0).enumerate() {
            @if at > 0 { "; " }
            span.(class) { (sign) } "\u{a0}" (meaning)
        }
        ". The finding is undecided unless " (if several { "the mean" } else { "the recorded trace" })
        " lies in a shaded corner."
    }
}
