//! The evidence for an intention in one case: its figures, and the two charts.

use agentc_base::Sources;
use agentc_report::intention::{Figures, Finding, IntentionReport, Summary};

use super::charts;
use super::markup::{aside, element, folded, paragraph, plain_table};
use crate::style::{counted, escape_markup};

pub fn intention(report: &IntentionReport, sources: &Sources) -> String {
    let actor = &report.actor;
    let mut html = paragraph(&conclusion(report)) + &figures(report);
    if report.filter_decides() {
        html += &paragraph("The finding depends on keeping only the draws of high agency.");
    }
    html.extend(report.departure.iter().map(|departure| {
        let (tick, text) = (departure.tick, &departure.text);
        aside(&format!(
            "{actor} could not have produced the recorded trace: at tick {tick}, {text}."
        ))
    }));
    let band = format!(
        "Along the recorded trace. The band runs from the least to the greatest probability that \
         {actor} could have chosen, and its height is the agency. The thick line is what {actor} \
         does; the quotient says how near the top it runs."
    );
    html += "<div class=\"figures\">\n";
    html.extend(charts::band(&report.rows).map(|svg| figure(&svg, &escape_markup(&band))));
    html.extend(charts::scatter(report).map(|svg| figure(&svg, &legend(report))));
    html + "</div>\n"
        + &folded("All the figures", &element("pre", &crate::intention::text(report, sources)))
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

fn figures(report: &IntentionReport) -> String {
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
    plain_table(["scenarios", "quotient", "agency", "finding"], rows.into_iter())
}

fn legend(report: &IntentionReport) -> String {
    let several = report.kept.scenarios > 1;
    let keys = [
        (true, "", "▲", "the recorded trace"),
        (several, "blue", "●", "a counterfactual"),
        (report.unfiltered.scenarios > report.kept.scenarios, "blue", "○", "one that was not kept"),
        (several, "flag", "✖", "their mean"),
    ];
    let keys = keys.into_iter().filter(|(shown, ..)| *shown);
    let keys: Vec<_> = keys
        .map(|(_, class, sign, meaning)| {
            format!("<span class=\"{class}\">{sign}</span>&nbsp;{meaning}")
        })
        .collect();
    let what = if several { "the mean" } else { "it" };
    format!("{}. The finding is undecided unless {what} lies in a shaded corner.", keys.join(", "))
}

fn figure(svg: &str, caption: &str) -> String {
    format!("<figure>{svg}<figcaption>{caption}</figcaption></figure>\n")
}
