//! Writing a log as XES. Attributes keep their text, and so are all strings.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::{CASE_PREFIX, NAME, TIME};
use crate::formats::infer::{DELAY, OWN_LABEL};
use crate::log::{Clock, Log, Value};

const OPENING: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xmlns="http://www.xes-standard.org/">
	<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
	<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
"#;

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    // An attribute must not take the key of the name or the time.
    let is_taken = |name: &str| [NAME, TIME, "time", DELAY].contains(&name.trim_start_matches(CASE_PREFIX));
    let names: Vec<String> =
        log.attribute_names().map(|name| name.to_owned() + if is_taken(name) { "_2" } else { "" }).collect();
    out.write_all(OPENING.as_bytes())?;
    for (case, events) in log.cases().enumerate() {
        writeln!(out, "\t<trace>")?;
        attribute(out, 2, "string", NAME, log.case_name(case))?;
        log.label(case).map_or(Ok(()), |label| attribute(out, 2, "string", OWN_LABEL, label))?;
        let mut shared: Vec<(usize, Value)> = events.clone().take(1).flat_map(|event| log.attributes(event)).collect();
        shared.retain(|field| {
            names[field.0].starts_with(CASE_PREFIX)
                && events.clone().all(|event| log.attributes(event).any(|other| other == *field))
        });
        for &(index, value) in &shared {
            attribute(out, 2, "string", &names[index][CASE_PREFIX.len()..], &value.text())?;
        }
        for event in events {
            writeln!(out, "\t\t<event>")?;
            attribute(out, 3, "string", NAME, log.event_name(event))?;
            match (log.clock(), log.time(event).or_else(|| log.delay_text(case, event))) {
                (Some((Clock::Calendar, _)), Some(time)) => attribute(out, 3, "date", TIME, &time)?,
                (Some((Clock::Number, _)), Some(time)) => attribute(out, 3, "float", "time", &time)?,
                (_, Some(delay)) => attribute(out, 3, "float", DELAY, &delay)?,
                (_, None) => {}
            }
            for (index, value) in log.attributes(event).filter(|field| !shared.contains(field)) {
                attribute(out, 3, "string", &names[index], &value.text())?;
            }
            writeln!(out, "\t\t</event>")?;
        }
        writeln!(out, "\t</trace>")?;
    }
    writeln!(out, "</log>")
}

fn attribute(out: &mut dyn Write, depth: usize, kind: &str, key: &str, value: &str) -> io::Result<()> {
    writeln!(out, r#"{}<{kind} key="{}" value="{}"/>"#, &"\t\t\t"[..depth], escaped(key)?, escaped(value)?)
}

fn escaped(text: &str) -> io::Result<std::borrow::Cow<'_, str>> {
    let is_control = |c: char| c < ' ' || matches!(c, '\u{fffe}' | '\u{ffff}');
    if !text.contains(is_control) {
        return Ok(escape(text));
    }
    // A parser would turn these three into spaces, and XML has no way to write the others.
    let text = escape(text).replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;");
    match text.contains(is_control) {
        true => {
            Err(io::Error::other(format!("XES cannot hold the control character in {text:?}; write CSV or JSON Lines")))
        }
        false => Ok(text.into()),
    }
}
