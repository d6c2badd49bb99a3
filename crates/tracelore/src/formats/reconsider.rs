//! Second thoughts on the columns that were chosen by name, going by what is in them.

use super::ReadOptions;
use super::columns::Header;
use super::glance::Glance;
use crate::log::Columns;
use crate::log::record::Problem;
use crate::words::{plain, quoted};

/// Words in the name of a column of lengths of time, which look like times of day.
const LENGTH_WORDS: [&str; 10] =
    ["duration", "elapsed", "spent", "taken", "wait", "total", "lead", "cycle", "response", "downtime"];

/// Mends the choice of `columns`, and says how. What the user or an earlier log chose stands.
pub(super) fn reconsider(
    columns: &mut Columns,
    header: &Header,
    glance: &Glance,
    options: &ReadOptions,
) -> Result<Vec<String>, Problem> {
    let mut remarks = Vec::new();
    let earlier = options.like.as_ref().map(|like| &like.columns);
    if let [event] = &columns.event.clone()[..]
        && options.columns.event.is_empty()
        && columns.case.is_some()
        && earlier.is_none_or(|earlier| earlier.event != columns.event)
        && glance.is_steady(event)
        && let Some(other) = header.rival_events(event).find(|other| !glance.is_steady(other))
    {
        remarks.push(format!("The event is {}, since {} never changes within a case.", quoted(&other), quoted(event)));
        columns.event = vec![other];
    }
    if options.no_time || columns.delay.is_some() {
        return Ok(remarks);
    }
    let only = |columns: &Columns, test: &dyn Fn(&str) -> bool| {
        let mut found = header.0.iter().filter(|name| !columns.has_role(name) && test(name));
        found.next().filter(|_| found.next().is_none()).cloned()
    };
    if columns.time.is_none() {
        columns.time = only(columns, &|name| glance.has_dates(name) && !glance.is_steady(name));
        remarks
            .extend(columns.time.iter().map(|time| format!("The time is {}, the only column of dates.", quoted(time))));
    }
    let Some(time) = columns.time.clone().filter(|_| columns.date.is_none()) else { return Ok(remarks) };
    let halves = if glance.has_times_of_day(&time) {
        only(columns, &|name| glance.has_bare_dates(name) && !glance.is_steady(name))
            .or_else(|| only(columns, &|name| glance.has_bare_dates(name)))
            .map(|date| (date, time.clone()))
    } else {
        let is_clock = |name: &str| {
            let says = |word: &&str| plain(name).contains(word);
            glance.has_times_of_day(name)
                && !LENGTH_WORDS.iter().any(says)
                && (says(&"time") || !glance.is_disordered(name, Some(&time)))
        };
        only(columns, &is_clock).filter(|_| glance.has_bare_dates(&time)).map(|clock| (time.clone(), clock))
    };
    match halves {
        Some((date, clock)) => {
            remarks.push(format!("Dates from {} are joined with times from {}.", quoted(&date), quoted(&clock)));
            (columns.date, columns.time) = (Some(date), Some(clock));
        }
        None if options.columns.time.is_none()
            && glance.has_times_of_day(&time)
            && glance.is_disordered(&time, None) =>
        {
            return Err(format!(
                "the times in {} have no date and often run backwards within a case; name the column with --delay if they are lengths of time, or with --time if they are all of one day",
                quoted(&time)
            ));
        }
        None => {}
    }
    Ok(remarks)
}
