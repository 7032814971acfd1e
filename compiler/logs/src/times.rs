//! Cells that hold a measurement or a time. An error is the cause, in words.

use chrono::format::{ParseErrorKind, Parsed, StrftimeItems, parse};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use super::cells::{SPACERS, grouped};
use super::mistakes::BadCell;

/// How a workbook's dates and times are read.
const OF_WORKBOOKS: [&str; 4] = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d", "%H:%M:%S"];

/// With a decimal point or comma, and with its thousands marked in some other way.
pub(super) fn number(text: &str) -> Result<f64, String> {
    let plain = text.replace('\u{2212}', "-");
    let in_groups = || {
        let mark = decimal_mark(&plain);
        let (whole, fraction) = mark.and_then(|it| plain.split_once(it)).unwrap_or((&plain, "0"));
        let whole = [&[','][..], &['.'], &SPACERS].iter().find_map(|it| grouped(whole, it))?;
        format!("{whole}.{fraction}").parse().ok()
    };
    let number = plain.replacen(',', ".", 1).parse::<f64>().ok().or_else(in_groups);
    number.filter(|it| it.is_finite()).ok_or_else(|| BadCell::NoNumber { text }.into())
}

/// The last point or comma, unless there are several of it.
pub(super) fn decimal_mark(text: &str) -> Option<char> {
    text.chars().rfind(|it| matches!(it, '.' | ',')).filter(|&it| text.matches(it).count() == 1)
}

/// A time without a date lies on the first day of 1970.
pub(super) fn moment(text: &str, format: Option<&str>) -> Result<NaiveDateTime, String> {
    let mut readings = format.into_iter().chain(OF_WORKBOOKS).map(|format| read(text, format));
    let first = readings.next().unwrap_or(Err(ParseErrorKind::Invalid));
    first.or_else(|cause| readings.find_map(Result::ok).ok_or(cause)).map_err(|cause| {
        String::from(match (format, cause) {
            (Some(format), ParseErrorKind::BadFormat | ParseErrorKind::NotEnough) => {
                BadCell::BadFormat { format }
            }
            (Some(format), _) => BadCell::NoTime { text, format },
            (None, _) => BadCell::NoNumberOrTime { text },
        })
    })
}

/// Seconds may have a fraction.
fn read(text: &str, format: &str) -> Result<NaiveDateTime, ParseErrorKind> {
    let format = if format.ends_with("%S") { format!("{format}%.f") } else { format.to_owned() };
    let mut parts = Parsed::new();
    parse(&mut parts, text, StrftimeItems::new(&format)).map_err(|error| error.kind())?;
    let has_date = parts.day().is_some() || parts.ordinal().is_some();
    let has_time = parts.hour_mod_12().is_some() || parts.minute().is_some();
    let whole = match (has_date, has_time) {
        (true, false) => parts.to_naive_date().map(|date| date.and_time(NaiveTime::MIN)),
        (false, true) => parts.to_naive_time().map(|time| NaiveDate::default().and_time(time)),
        _ => parts.to_naive_datetime_with_offset(parts.offset().unwrap_or(0)),
    };
    let offset = chrono::TimeDelta::seconds(parts.offset().unwrap_or(0).into());
    whole
        .map_err(|error| error.kind())?
        .checked_sub_signed(offset)
        .ok_or(ParseErrorKind::OutOfRange)
}

/// For the first time of a run in a column with no stated format. Without a date it may be a duration,
/// which would read differently unless it is zero. The error is for one that most likely is.
pub(super) fn may_be_duration(
    text: &str,
    first: NaiveDateTime,
    opens_column: bool,
) -> Result<bool, String> {
    let may = first.date() == NaiveDate::default() && first.time() != NaiveTime::MIN;
    if may && opens_column && first.hour() == 0 {
        return Err(BadCell::DurationOrTime { text }.into());
    }
    Ok(may)
}
