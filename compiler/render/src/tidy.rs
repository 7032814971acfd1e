//! Numbers for readers, and tables for a spreadsheet or a data frame.

use agentc_rules::show_double;

/// Four significant digits, or all those before the point.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if !(1e-4..1e12).contains(&size) => format!("{value:.3e}"),
        _ if value.fract() == 0.0 => format!("{value}"),
        size => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
    }
}

pub fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), show_double)
}

/// A spreadsheet would run a cell that starts like a formula, so such text gets a quote in front.
pub fn text(cell: &str) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    format!("{}{cell}", if is_formula || cell.starts_with(['\t', '\r']) { "'" } else { "" })
}

pub fn csv<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let is_written = rows.into_iter().try_for_each(|row| writer.write_record(row)).is_ok();
    let bytes = writer.into_inner().ok().filter(|_| is_written).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
