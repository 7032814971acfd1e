//! What the figures of measures and of a recovery show.

mod plot;

use agentc_report::Value;
use agentc_report::fit::{Prediction, Recovery};
use agentc_report::measure::{Group, MeasureReport};
pub use plot::Figure;
use plot::{Across, Point, Series};

use crate::fit::name;
use crate::measures::by;

const MOST_CATEGORIES: usize = 16;

/// The data beside each theory's prediction; `None` if the measure has no value.
pub fn of_measure(measure: &MeasureReport, predictions: &[Prediction]) -> Option<Figure> {
    let number = |group: &Group| match group.by[..] {
        [Value::Int(value)] => Some(value as f64),
        [Value::Real(bits)] => Some(f64::from_bits(bits)),
        _ => None,
    };
    let is_numeric =
        measure.groups.len() > 2 && measure.groups.iter().all(|group| number(group).is_some());
    let shown = &measure.groups
        [..measure.groups.len().min(if is_numeric { usize::MAX } else { MOST_CATEGORIES })];
    let points = |groups: &[Group], has_intervals: bool| {
        let point = |(at, group): (usize, &Group)| {
            let pooled = groups
                .get(at)
                .filter(|it| it.by == group.by)
                .or_else(|| groups.iter().find(|it| it.by == group.by))?
                .pooled;
            let x = number(group).filter(|_| is_numeric).unwrap_or(at as f64);
            Some(Point { x, y: pooled.value?, interval: pooled.interval.filter(|_| has_intervals) })
        };
        Vec::from_iter(shown.iter().enumerate().filter_map(point))
    };
    let data = Some(points(&measure.groups, true)).filter(|points| !points.is_empty())?;
    let label = if data.iter().any(|point| point.interval.is_some()) {
        "data, with 95% intervals"
    } else {
        "data"
    };
    let mut series = vec![Series { label: label.to_owned(), points: data, is_joined: false }];
    for prediction in predictions {
        let Some(own) = prediction.measures.iter().find(|it| it.name == measure.name) else {
            continue;
        };
        let how = if prediction.is_free { "simulated freely" } else { "predicted one tick ahead" };
        series.push(Series {
            label: format!("{}, {how}", name(&prediction.params)),
            points: points(&own.groups, false),
            is_joined: is_numeric,
        });
    }
    let rest = measure.groups.len() - shown.len();
    Some(Figure {
        name: measure.name.clone(),
        x_label: measure.by.join(", ")
            + &if rest > 0 { format!(" (without the last {rest})") } else { String::new() },
        y_label: format!(
            "{} ({})",
            measure.name,
            if measure.is_share { "share" } else { measure.aggregate.name() }
        ),
        across: if is_numeric {
            Across::Numbers
        } else {
            Across::Categories(shown.iter().map(by).collect())
        },
        is_share: measure.is_share,
        series,
    })
}

/// The picks, then each param's estimates.
pub fn of_recovery(recovery: &Recovery) -> Vec<Figure> {
    let cases = &recovery.cases[..recovery.cases.len().min(MOST_CATEGORIES)];
    let picks = |(picked, case)| {
        let points = (0..cases.len()).map(|truth| Point {
            x: truth as f64,
            y: recovery.share(truth, picked),
            interval: None,
        });
        Series {
            label: format!("picked: {}", name(case)),
            points: points.collect(),
            is_joined: false,
        }
    };
    let confusion = (cases.len() > 1).then(|| Figure {
        name: "confusion".to_owned(),
        x_label: "true case".to_owned(),
        y_label: "share of the repeats".to_owned(),
        across: Across::Categories(cases.iter().map(name).collect()),
        is_share: true,
        series: cases.iter().enumerate().map(picks).collect(),
    });
    let estimates = recovery.series().into_iter().map(|it| Figure {
        name: Vec::from_iter(
            it.case.iter().map(|(_, value)| value.to_string()).chain([it.name.to_owned()]),
        )
        .join("."),
        x_label: format!("true {}", it.name),
        y_label: format!("estimated {}", it.name),
        across: Across::SameAsUp,
        is_share: false,
        series: vec![Series {
            label: format!("a repeat of {}", name(it.case)),
            points: it
                .points
                .iter()
                .map(|(truth, estimate)| Point { x: *truth, y: estimate.value, interval: None })
                .collect(),
            is_joined: false,
        }],
    });
    confusion.into_iter().chain(estimates).collect()
}
