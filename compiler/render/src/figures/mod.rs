//! What the figures of measures and of a recovery show.

mod plot;

use agentc_report::Value;
use agentc_report::fit::{Prediction, Recovery};
use agentc_report::measure::{Group, MeasureReport};
pub use plot::Figure;
use plot::{Across, Point, Series};

use crate::measures::by;
use crate::report::theory_name;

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
    let most = if is_numeric { usize::MAX } else { MOST_CATEGORIES };
    let shown = &measure.groups[..measure.groups.len().min(most)];
    let points = |groups: &[Group], has_intervals: bool| {
        let point = |(at, group): (usize, &Group)| {
            let pooled =
                groups.get(at).into_iter().chain(groups).find(|it| it.by == group.by)?.pooled;
            let x = number(group).filter(|_| is_numeric).unwrap_or(at as f64);
            Some(Point { x, y: pooled.value?, interval: pooled.interval.filter(|_| has_intervals) })
        };
        Vec::from_iter(shown.iter().enumerate().filter_map(point))
    };
    let data = Some(points(&measure.groups, true)).filter(|points| !points.is_empty())?;
    let has_intervals = data.iter().any(|point| point.interval.is_some());
    let label = if has_intervals { "data, with 95% intervals" } else { "data" };
    let mut series = vec![Series { label: label.to_owned(), points: data, is_joined: false }];
    for prediction in predictions {
        let Some(own) = prediction.measures.iter().find(|it| it.name == measure.name) else {
            continue;
        };
        let how = if prediction.is_free { "simulated freely" } else { "predicted one tick ahead" };
        let label = format!("{}, {how}", theory_name(&prediction.params));
        series.push(Series { label, points: points(&own.groups, false), is_joined: is_numeric });
    }
    let rest = measure.groups.len() - shown.len();
    let cut = if rest > 0 { format!(" (without the last {rest})") } else { String::new() };
    let unit = if measure.is_share { "share" } else { measure.aggregate.name() };
    let categories = || Across::Categories(shown.iter().map(by).collect());
    Some(Figure {
        name: measure.name.clone(),
        x_label: measure.by.join(", ") + &cut,
        y_label: format!("{} ({unit})", measure.name),
        across: if is_numeric { Across::Numbers } else { categories() },
        is_share: measure.is_share,
        series,
    })
}

/// The picks, then each param's estimates.
pub fn of_recovery(recovery: &Recovery) -> Vec<Figure> {
    let cases = &recovery.cases[..recovery.cases.len().min(MOST_CATEGORIES)];
    let picks = |(picked, case)| {
        let points = (0..cases.len()).map(|truth| (truth as f64, recovery.share(truth, picked)));
        Series::of_points(format!("picked: {}", theory_name(case)), points)
    };
    let confusion = (cases.len() > 1).then(|| Figure {
        name: "confusion".to_owned(),
        x_label: "true case".to_owned(),
        y_label: "share of the repeats".to_owned(),
        across: Across::Categories(cases.iter().map(theory_name).collect()),
        is_share: true,
        series: cases.iter().enumerate().map(picks).collect(),
    });
    let estimates = recovery.series().into_iter().map(|it| {
        let values = String::from_iter(it.case.iter().map(|(_, value)| format!("{value}.")));
        let points = it.points.iter().map(|(truth, estimate)| (*truth, estimate.value));
        Figure {
            name: values + it.name,
            x_label: format!("true {}", it.name),
            y_label: format!("estimated {}", it.name),
            across: Across::SameAsUp,
            is_share: false,
            series: vec![Series::of_points(
                format!("a repeat of {}", theory_name(it.case)),
                points,
            )],
        }
    });
    confusion.into_iter().chain(estimates).collect()
}
