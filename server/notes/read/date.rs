//! Reads a date in the ways that people write one.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

static NUMERIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([0-9]{1,4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,4})").expect("a valid pattern")
});

const SPELT: &[&str] = &[
    "%B %d, %Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%d %b %Y",
    "%Y-%b-%d",
    "%Y-%B-%d",
    "%d-%b-%Y",
    "%d-%B-%Y",
];

/// `05/03/2026` is day first, as early adr-tools wrote it.
pub(super) fn parse(written: &str) -> Option<Date> {
    let spelt = |format| Date::strptime(format, written.trim()).ok();
    numeric(written)
        .next()
        .or_else(|| SPELT.iter().find_map(spelt))
}

/// The date as it is read and as it may have been meant, if day and month could be swapped.
pub(in crate::notes) fn two_readings(written: &str) -> Option<(Date, Date)> {
    let mut readings = numeric(written);
    // Dots always have the day first.
    (readings.next().zip(readings.next()))
        .filter(|(read, other)| read != other && !written.contains('.'))
}

fn numeric(written: &str) -> impl Iterator<Item = Date> {
    let orders = NUMERIC
        .captures(written)
        .into_iter()
        .flat_map(|found| match found.extract().1 {
            [year, month, day] if year.len() == 4 => vec![[year, month, day]],
            [first, second, year] if year.len() == 4 => {
                vec![[year, second, first], [year, first, second]]
            }
            _ => Vec::new(),
        });
    orders.filter_map(|[year, month, day]| {
        Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
    })
}
