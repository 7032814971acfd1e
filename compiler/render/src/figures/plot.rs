//! Draws a figure as SVG, on white whatever the theme, as a paper would have it.
//!
//! The colours are Okabe and Ito's. Each series also has its own mark and dashes, for grey print.

use maud::{Markup, html};
use plotters::coord::ranged1d::{BoldPoints, Ranged};
use plotters::coord::types::RangedCoordf64;
use unicode_width::UnicodeWidthStr;

use crate::style::printable;

pub struct Figure {
    pub name: String,
    pub(super) x_label: String,
    pub(super) y_label: String,
    pub(super) across: Across,
    /// Then it runs from 0 to 1.
    pub(super) is_share: bool,
    pub(super) series: Vec<Series>,
}

pub(super) enum Across {
    Numbers,
    /// With the line on which the two are equal.
    SameAsUp,
    /// At 0, 1 and so on.
    Categories(Vec<String>),
}

pub(super) struct Series {
    pub label: String,
    pub points: Vec<Point>,
    pub is_joined: bool,
}

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

/// The colour, the outline of the mark, and the dashes.
const STYLES: [[&str; 3]; 7] = [
    ["#000000", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "none"],
    ["#0072b2", "m-4.5-4.5h9v9h-9z", "none"],
    ["#d55e00", "m0-6l5.5 10h-11z", "7 4"],
    ["#009e73", "m0-6l6 6l-6 6l-6-6z", "2 3"],
    ["#cc79a7", "m0 6l5.5-10h-11z", "9 3 2 3"],
    ["#e69f00", "m-5-5l10 10m0-10l-10 10", "12 4"],
    ["#56b4e9", "m-6 0h12m-6-6v12", "4 4"],
];

const WIDTH: f64 = 560.0;
const LEFT: f64 = 76.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 290.0;
const LINE: f64 = 20.0;
/// About how wide a letter is.
const LETTER: f64 = 7.6;

/// From values to places on the page.
struct Axis {
    values: [f64; 2],
    places: [f64; 2],
}

impl Axis {
    fn around(values: impl Iterator<Item = f64>, places: [f64; 2]) -> Self {
        let [least, most] = values
            .fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)]);
        let margin = if most - least > 1e-9 * most.abs() {
            (most - least) * 0.04
        } else {
            most.abs().max(1.0) * 0.1
        };
        Self { values: [least - margin, most + margin], places }
    }

    fn at(&self, value: f64) -> f64 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        ((self.places[0] + share * (self.places[1] - self.places[0])) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let is_sound =
            (self.values[1] - self.values[0]).is_normal() && self.values[0] < self.values[1];
        let all = if is_sound {
            RangedCoordf64::from(self.values[0]..self.values[1]).key_points(BoldPoints(8))
        } else {
            Vec::new()
        };
        let step = all.get(1).map_or(1.0, |second| second - all[0]);
        let label = |value: f64| match -(step * 1.01).log10().floor() {
            _ if value.abs() < step / 2.0 => "0".to_owned(),
            digits @ -5.0..6.0 => format!("{value:.*}", digits.max(0.0) as usize),
            _ => format!("{value:.1e}"),
        };
        all.iter().map(|&value| (self.at(value), label(value))).collect()
    }
}

impl Figure {
    /// As a file of its own.
    pub fn svg(&self) -> String {
        printable(&self.drawing(Some("http://www.w3.org/2000/svg")).into_string()).into_owned()
            + "\n"
    }

    /// Within a page it needs no namespace.
    pub(crate) fn drawing(&self, namespace: Option<&str>) -> Markup {
        let series = &self.series[..self.series.len().min(STYLES.len())];
        let (across, up) = self.axes(series);
        let (ticks, slant) = self.ticks_across(&across);
        let below =
            BOTTOM + slant.unwrap_or(0.0) + if self.x_label.is_empty() { 8.0 } else { 44.0 };
        let rest = self.series.len() - series.len();
        let height = below + LINE * (series.len() + 1 + usize::from(rest > 0)) as f64;
        let longest = series.iter().map(|it| it.label.width()).max().unwrap_or(0);
        let width = WIDTH.max(LEFT + 44.0 + LETTER * longest as f64).round();
        // Within a category, the series stand side by side.
        let step =
            if let Across::Categories(_) = self.across { 0.6 / series.len() as f64 } else { 0.0 };
        html! {
            svg xmlns=[namespace] role="img" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } font-family="Helvetica, Arial, sans-serif" font-size="14" {
                title { (self.y_label) @if !self.x_label.is_empty() { " by " (self.x_label) } }
                rect width=(width) height=(height) fill="white" {}
                @for (y, label) in up.ticks() {
                    path d={ "M" (LEFT) " " (y) "H" (RIGHT) } stroke="#e6e6e6" {}
                    text x=(LEFT - 8.0) y=(y + 5.0) text-anchor="end" { (label) }
                }
                @for (x, label) in ticks.iter().filter(|(_, label)| !label.is_empty()) {
                    path d={ "M" (x) " " (BOTTOM) "v5" } stroke="black" {}
                    @if slant.is_some() { text transform={ "translate(" (x + 4.0) " " (BOTTOM + 14.0) ") rotate(-60)" } text-anchor="end" { (label) } }
                    @else { text x=(x) y=(BOTTOM + 21.0) text-anchor="middle" { (label) } }
                }
                path d={ "M" (LEFT) " " (TOP) "V" (BOTTOM) "H" (RIGHT) } stroke="black" fill="none" {}
                text x=(LEFT.midpoint(RIGHT)) y=(below) text-anchor="middle" { (self.x_label) }
                text transform={ "translate(18 " (TOP.midpoint(BOTTOM)) ") rotate(-90)" } text-anchor="middle" { (self.y_label) }
                @if let Across::SameAsUp = self.across {
                    path d={ "M" (LEFT) " " (BOTTOM) "L" (RIGHT) " " (TOP) } stroke="#999999" stroke-dasharray="4 4" {}
                }
                @for (number, one) in series.iter().enumerate().rev() {
                    @let shift = step * (number as f64 - (series.len() - 1) as f64 / 2.0);
                    (one.draw(number, |x| across.at(x + shift), &up, below + LINE * (number + 1) as f64))
                }
                @if rest > 0 { text x=(LEFT + 36.0) y=(height - LINE + 5.0) { "and " (rest) " more, not drawn" } }
            }
        }
    }

    fn axes(&self, series: &[Series]) -> (Axis, Axis) {
        let points = || series.iter().flat_map(|one| &one.points);
        let heights =
            || points().flat_map(|point| point.interval.into_iter().flatten().chain([point.y]));
        let (xs, sideways, upwards) =
            (|| points().map(|point| point.x), [LEFT, RIGHT], [BOTTOM, TOP]);
        let whole = [0.0, 1.0].into_iter().filter(|_| self.is_share);
        let up = Axis::around(heights().chain(whole), upwards);
        match &self.across {
            Across::Numbers => (Axis::around(xs(), sideways), up),
            Across::Categories(names) => {
                (Axis { values: [-0.5, names.len() as f64 - 0.5], places: sideways }, up)
            }
            Across::SameAsUp => {
                [sideways, upwards].map(|places| Axis::around(xs().chain(heights()), places)).into()
            }
        }
    }

    /// With the room that the labels need, if they must slant.
    fn ticks_across(&self, axis: &Axis) -> (Vec<(f64, String)>, Option<f64>) {
        let Across::Categories(names) = &self.across else { return (axis.ticks(), None) };
        let longest = names.iter().map(|name| name.width()).max().unwrap_or(0) as f64 * LETTER;
        let ticks = names.iter().enumerate().map(|(at, name)| (axis.at(at as f64), name.clone()));
        let is_crowded = longest * names.len() as f64 > RIGHT - LEFT;
        (ticks.collect(), is_crowded.then_some((longest * 0.87).round()))
    }
}

impl Series {
    /// Neither joined nor with intervals.
    pub fn of_points(label: String, points: impl Iterator<Item = (f64, f64)>) -> Self {
        let points = points.map(|(x, y)| Point { x, y, interval: None }).collect();
        Self { label, points, is_joined: false }
    }

    /// With its line of the legend.
    fn draw(&self, number: usize, across: impl Fn(f64) -> f64, up: &Axis, legend: f64) -> Markup {
        let [colour, mark, dashes] = STYLES[number];
        let place = |point: &Point| format!("{} {}", across(point.x), up.at(point.y));
        let places = Vec::from_iter(self.points.iter().map(place));
        html! {
            g stroke=(colour) stroke-width="1.6" fill=(if number == 0 { colour } else { "white" }) {
                @if self.is_joined && !places.is_empty() {
                    path d={ "M" (places.join("L")) "M" (LEFT) " " (legend) "h28" } fill="none" stroke-dasharray=(dashes) {}
                }
                @for (point, place) in self.points.iter().zip(&places) {
                    @if let Some([lower, upper]) = point.interval {
                        path d={ "M" (across(point.x)) " " (up.at(lower)) "m-4 0h8m-4 0V" (up.at(upper)) "m-4 0h8" } fill="none" {}
                    }
                    path d={ "M" (place) (mark) } {}
                }
                path d={ "M" (LEFT + 14.0) " " (legend) (mark) } {}
            }
            text x=(LEFT + 36.0) y=(legend + 5.0) { (self.label) }
        }
    }
}
