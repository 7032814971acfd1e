//! The two figures of Cano Córdoba et al., as SVG.
//!
//! They are drawn in the colours of the light theme, which the style sheet replaces by name.

use std::ops::Range;

use agentc_report::intention::{Figures, IntentionReport, Origin, ScoredRow, Thresholds};
use maud::{Markup, PreEscaped, html};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

const INK: RGBColor = RGBColor(0x1b, 0x1f, 0x24);
const BLUE: RGBColor = RGBColor(0x00, 0x5a, 0x9e);
const ORANGE: RGBColor = RGBColor(0xa6, 0x3c, 0x00);
const SIZE: (u32, u32) = (480, 320);
const FONT: (&str, u32) = ("sans-serif", 17);
/// With more rows than this, dots on the actor's line would merge.
const MOST_DOTS: usize = 60;
/// Keeps a mark at 0 or 1 clear of the axes.
const UNIT: Range<f64> = -0.03..1.03;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Their Figure 3: the band from Pmin to Pmax along the trace, with the actor's line.
pub fn band(rows: &[ScoredRow]) -> Option<Markup> {
    let (first, last) = (rows.first()?.tick as f64, rows.last()?.tick as f64);
    let margin = ((last - first) / 40.0).max(0.3);
    let label = "The least, the greatest and the actor's probability of the outcome, by tick";
    chart(label, first - margin..last + margin, ["tick", "probability of the outcome"], |chart| {
        let line =
            |of: fn(&ScoredRow) -> f64| rows.iter().map(move |row| (row.tick as f64, of(row)));
        let (least, most): (Vec<_>, Vec<_>) = match rows {
            [only] => [first - 0.1, first + 0.1]
                .map(|x| ((x, only.min), (x, only.max)))
                .into_iter()
                .unzip(),
            _ => (line(|row| row.min).collect(), line(|row| row.max).collect()),
        };
        let outline: Vec<_> = most.iter().chain(least.iter().rev()).copied().collect();
        chart.draw_series([Polygon::new(outline, BLUE.mix(0.22))])?;
        chart.draw_series([least, most].map(|edge| PathElement::new(edge, BLUE)))?;
        chart.draw_series(LineSeries::new(line(|row| row.actor), ORANGE.stroke_width(2)))?;
        let dots = line(|row| row.actor).filter(|_| rows.len() <= MOST_DOTS);
        chart.draw_series(dots.map(|at| Circle::new(at, 3, ORANGE.filled()))).map(drop)
    })
}

/// Their Figure 5: each scenario's quotient against its agency, over the regions of the findings.
pub fn scatter(report: &IntentionReport) -> Option<Markup> {
    let place = |figures: &Figures| Some((figures.agency, figures.quotient?));
    let mean = place(&report.kept.figures);
    report.scenarios.iter().find_map(|scenario| place(&scenario.figures))?;
    let label = "The intention quotient of each scenario, against its agency";
    chart(label, UNIT, ["agency", "intention quotient"], |chart| {
        regions(chart, report.thresholds)?;
        for scenario in report.scenarios.iter().rev() {
            let Some(at) = place(&scenario.figures) else { continue };
            let mark = match (scenario.origin, scenario.kept) {
                (Origin::Recorded, _) => TriangleMarker::new(at, 9, INK.filled()).into_dyn(),
                (_, true) => Circle::new(at, 4, BLUE.mix(0.8).filled()).into_dyn(),
                (_, false) => Circle::new(at, 3, BLUE.mix(0.6)).into_dyn(),
            };
            chart.draw_series([mark])?;
        }
        let mean = mean.filter(|_| report.kept.scenarios > 1);
        chart.draw_series(mean.map(|at| Cross::new(at, 7, ORANGE.stroke_width(4)))).map(drop)
    })
}

fn regions(chart: &mut Chart<'_, '_>, Thresholds { lower, upper, agency }: Thresholds) -> Drawn {
    use plotters::style::text_anchor::{HPos, Pos, VPos};
    let regions = [
        ("intentional", upper, UNIT.end, HPos::Right, VPos::Top),
        ("unintentional", lower, UNIT.start, HPos::Right, VPos::Bottom),
    ];
    for (name, inner, outer, across, down) in regions {
        let corners = [(agency, inner), (UNIT.end, outer)];
        let styles = [INK.mix(0.08).filled(), INK.mix(0.4).into()];
        chart.draw_series(styles.map(|style| Rectangle::new(corners, style)))?;
        let style = FONT.into_font().color(&INK).pos(Pos::new(across, down));
        chart.draw_series([Text::new(name, (1.015, outer.clamp(-0.015, 1.005)), style)])?;
    }
    Ok(())
}

fn chart(
    label: &str,
    across: Range<f64>,
    [x, y]: [&str; 2],
    draw: impl FnOnce(&mut Chart<'_, '_>) -> Drawn,
) -> Option<Markup> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let is_unit = across == UNIT;
        let mut builder = ChartBuilder::on(&area);
        builder.margin(8).x_label_area_size(42).y_label_area_size(52);
        let mut chart = builder.build_cartesian_2d(across, UNIT).ok()?;
        let number = |value: &f64| format!("{:.1}", value.abs());
        let tick = |value: &f64| match (value - value.round()).abs() < 1e-6 {
            true => format!("{:.0}", value.abs()),
            false => String::new(),
        };
        (chart.configure_mesh())
            .x_desc(x)
            .y_desc(y)
            .x_labels(8)
            .y_labels(6)
            .x_label_formatter(if is_unit { &number } else { &tick })
            .y_label_formatter(&number)
            .label_style(FONT.into_font().color(&INK))
            .axis_style(INK)
            .bold_line_style(INK.mix(0.1))
            .max_light_lines(0)
            .light_line_style(TRANSPARENT)
            .draw()
            .ok()?;
        draw(&mut chart).ok()?;
        area.present().ok()?;
    }
    // The page gives the size, and HTML needs no namespace.
    let content = PreEscaped(svg.split_once('>')?.1.trim_end().strip_suffix("</svg>")?);
    Some(html! {
        svg role="img" aria-label=(label) viewBox={ "0 0 " (SIZE.0) " " (SIZE.1) } { (content) }
    })
}
