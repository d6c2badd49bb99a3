//! Which fields hold the case, the event and the time.

use std::borrow::Cow;

use crate::formats::ReadOptions;
use crate::log::Columns;
use crate::log::record::Problem;
use crate::words::{plain, quoted};

/// The first fields of a log that Tracelore wrote. `delay` follows them if the log has delays in place of times.
pub const OWN_FIELDS: [&str; 4] = ["case", "event", "time", "line"];
pub const DELAY: &str = "delay";
pub const DURATION: &str = "duration";
pub const LABEL: &str = "label";
/// What Tracelore calls the labels that it writes. A plain `label` in a log must not make its cases negative.
pub const OWN_LABEL: &str = "tracelore:label";
/// Stands for the case where FlexFringe would join several columns that are named `id:…`.
pub const JOINED_IDS: &str = "id:…";
pub const LIFECYCLE: &str = "lifecycle:transition";

/// Usual names, in their [`plain`] form and in ranks. The best rank present decides, and a tie in it is an error.
type Ranks = &'static [&'static str];

const MESSAGE_RANK: &str = "message";
const CASE_NAMES: Ranks = &[
    "caseconceptname",
    "case caseid casename casekey",
    "trace traceid session sessionid sequenceid seqid processinstanceid correlationid blockid",
    "run runid episode episodeid unit unitid instanceid transactionid",
    "requestid orderid ticket ticketid job jobid incidentid issueid claimid applicationid patient patientid",
    "machine machineid device deviceid user userid customerid entity entityid",
    "invoiceid batchid lotid serialid flightid missionid shipmentid",
    "id",
];
/// What a number names a case of. A sequence number names none.
const NUMBERED_THINGS: &str = "case run unit request order ticket job incident issue claim application patient invoice \
    batch lot serial flight mission shipment machine customer";
const SURE_EVENT_RANKS: usize = 2;
const EVENT_NAMES: Ranks = &[
    "conceptname",
    "event activity eventname activityname symb symbol",
    "eventtype activitytype action actionname eventaction",
    "eventtemplate eventcode task taskname operation operationname spanname",
    "eventid activityid type step",
    MESSAGE_RANK,
    "name state status",
    "content logline",
];
const TIME_NAMES: Ranks = &[
    "timetimestamp",
    "time timestamp datetime ts eventtime eventtimestamp",
    "completetimestamp completetime endtimestamp endtime timestamps timeutc timestamputc",
    "starttimestamp starttime createdat occurredat loggedat date eventdate when t",
    "times timesec timeseconds seconds timems timestampms epoch unixtime tick ticks",
];
/// Free text, from which event types are mined.
const MESSAGE_NAMES: [&str; 7] = ["msg", "content", "text", "log", "logline", "body", "description"];
const LABEL_NAMES: Ranks = &["tracelorelabel casetracelorelabel", "label caselabel", "accept accepted positive class"];
const DELAY_NAMES: Ranks = &["delay delta dt timedelta deltatime interarrival"];

/// What FlexFringe's header syntax, such as `symb:name` or `attr/dsf:time`, makes of a column, as a usual name.
fn usual_name(name: &str) -> String {
    match name.split_once(':') {
        Some((role @ ("id" | "symb"), _)) => role.to_owned(),
        Some((role, name)) if role.starts_with("attr") && ["time", DELAY].contains(&&*plain(name)) => DELAY.to_owned(),
        _ if plain(name).ends_with(MESSAGE_RANK) || plain(name) == MESSAGE_NAMES[0] => MESSAGE_RANK.to_owned(),
        _ => as_id(plain(name)),
    }
}

/// Whether `name` is one of `names`, which are apart by spaces.
pub(super) fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|other| other == name)
}

/// "Ticket no." is as good as "ticket id".
fn as_id(plain: String) -> String {
    let thing = ["number", "no", "nr", "num", "ref"].iter().find_map(|end| plain.strip_suffix(end));
    thing.filter(|thing| is_in(NUMBERED_THINGS, thing)).map(|thing| format!("{thing}id")).unwrap_or(plain)
}

/// Whether the field `name` holds free text.
pub fn is_message(name: &str) -> bool {
    usual_name(name) == MESSAGE_RANK || MESSAGE_NAMES.contains(&&*plain(name))
}

/// Whether `name` has the word "date" in it, which "update" does not.
pub fn names_dates(name: &str) -> bool {
    name.split(|c: char| !c.is_alphabetic())
        .any(|word| word.to_lowercase().starts_with("date") || word.contains("Date"))
}

/// A table's header is looked for in this many rows, which allows for a title above it.
pub const HEADER_ROWS: usize = 20;

/// The index of the header among the first `rows` of a table.
pub fn header_row<'a>(mut rows: impl Iterator<Item = &'a [String]>, options: &ReadOptions) -> usize {
    let filled = |row: &[String]| row.iter().filter(|name| !name.is_empty()).count();
    let is_header = |row: &[String]| Header(row).names_events(options);
    let Some(title) = rows.next().filter(|first| filled(first) == 1 || !is_header(first)) else { return 0 };
    // A row of data could pass for a header, but it would be no wider than the first.
    rows.position(|row| filled(row) > filled(title).max(1) && is_header(row)).map_or(0, |at| at + 1)
}

/// A name for each column of a header. One that has none, or that of an earlier column, gets its number.
pub fn distinct_names(names: &[String]) -> impl Iterator<Item = Cow<'_, str>> {
    let mut seen = foldhash::HashSet::default();
    names.iter().zip(1..).map(move |(name, number)| match name.is_empty() || !seen.insert(name) {
        true => format!("{name} (column {number})").trim_start().to_owned().into(),
        false => name.into(),
    })
}

/// The field names of one file.
pub struct Header<'a>(pub &'a [String]);

impl Header<'_> {
    /// Whether these could be the names of a log's columns, and not a title or a row of data.
    pub fn names_events(&self, options: &ReadOptions) -> bool {
        let mut given = options.columns.event.iter().chain(options.like.iter().flat_map(|like| &like.columns.event));
        given.any(|name| self.find(name).is_some()) || !self.best(EVENT_NAMES).is_empty() || self.producer().is_some()
    }

    pub fn names_cases_or_times(&self) -> bool {
        [CASE_NAMES, TIME_NAMES, DELAY_NAMES].into_iter().any(|ranks| !self.best(ranks).is_empty())
    }

    /// The other fields with a usual name for the event, the likeliest first, unless `event` leaves no doubt.
    pub fn rival_events(&self, event: &str) -> impl Iterator<Item = String> {
        let is_sure = EVENT_NAMES[..SURE_EVENT_RANKS].iter().any(|rank| is_in(rank, &usual_name(event)));
        let ranks = if is_sure { 0..0 } else { 0..EVENT_NAMES.len() };
        ranks
            .flat_map(|rank| self.best(&EVENT_NAMES[rank..=rank]))
            .filter(move |other| other != event && !is_message(other))
    }

    /// The likeliest of the fields with a usual name for the time.
    pub fn time(&self) -> Option<String> {
        self.best(TIME_NAMES).into_iter().next()
    }

    /// Whether the fields start as those that Tracelore writes.
    pub fn is_own(&self) -> bool {
        self.0.iter().take(OWN_FIELDS.len()).eq(OWN_FIELDS)
    }

    /// Gives each role to the field that `options` name, or that an earlier log used, or that has a usual name.
    pub fn choose(&self, options: &ReadOptions, needs_case: bool) -> Result<Columns, Problem> {
        let (given, like) = (&options.columns, options.like.as_ref().map(|like| &like.columns));
        let earlier = |name: Option<&Option<String>>| self.find(name?.as_ref()?);
        let case = match (&given.case, earlier(like.map(|like| &like.case))) {
            _ if !needs_case => None,
            (Some(name), _) => Some(self.require(name, "⟨case⟩")?),
            (None, None) if self.0.iter().filter(|name| name.starts_with("id:")).count() > 1 => {
                Some(JOINED_IDS.to_owned())
            }
            (None, None) => self.usual(CASE_NAMES, "case")?,
            (None, earlier) => earlier,
        };
        let (time, delay) = match (&given.time, &given.delay) {
            _ if options.no_time => (None, None),
            (Some(name), _) => (Some(self.require(name, "⟨time⟩")?), None),
            (_, Some(name)) => (None, Some(self.require(name, "⟨delay⟩")?)),
            _ if self.is_own() && self.0.get(OWN_FIELDS.len()).is_some_and(|name| name == DELAY) => {
                (None, self.find(DELAY))
            }
            _ => match (earlier(like.map(|like| &like.time)), earlier(like.map(|like| &like.delay))) {
                (None, None) => match self.usual(TIME_NAMES, "time")? {
                    None => (None, self.usual(DELAY_NAMES, DELAY)?),
                    time => (time, None),
                },
                earlier => earlier,
            },
        };
        let date = earlier(like.filter(|like| like.time == time).map(|like| &like.date)).or_else(|| self.find("date"));
        let date = date.filter(|date| !self.is_own() && time.as_ref().is_some_and(|time| time != date));
        let columns = Columns { case, event: self.choose_event(options)?, time, delay, date };
        let twice = columns.used().find(|name| self.0.iter().filter(|other| other == name).count() > 1).cloned();
        match twice {
            Some(name) => Err(format!("two columns are called {}; rename one", quoted(&name))),
            None => Ok(columns),
        }
    }

    /// The field that labels cases: the one asked for, FlexFringe's `type`, or the one that Tracelore wrote.
    pub fn label(&self, options: &ReadOptions) -> Result<Option<String>, Problem> {
        match &options.label {
            _ if options.labels_events => Ok(None),
            Some(name) => self.require(name, "⟨label⟩").map(Some),
            None if self.0.iter().any(|name| usual_name(name) == "symb") => {
                Ok(self.0.iter().find(|name| name.split(':').next() == Some("type")).cloned())
            }
            None if options.finds_label => self.usual(LABEL_NAMES, LABEL),
            None => Ok(self.0.iter().find(|name| name.ends_with(OWN_LABEL)).cloned()),
        }
    }

    fn choose_event(&self, options: &ReadOptions) -> Result<Vec<String>, Problem> {
        let earlier: Option<Vec<String>> = (options.like.as_ref().filter(|like| !like.columns.event.is_empty()))
            .and_then(|like| like.columns.event.iter().map(|name| self.find(name)).collect());
        let mut event = match earlier {
            _ if !options.columns.event.is_empty() => {
                options.columns.event.iter().map(|name| self.require(name, "⟨event⟩")).collect::<Result<_, _>>()?
            }
            Some(earlier) => earlier,
            None => match self.best(EVENT_NAMES) {
                parts if !parts.is_empty() && parts.iter().all(|name| name.starts_with("symb:")) => parts,
                // Rows of measurements can be labelled, and have no type.
                none if none.is_empty() && options.labels_events => none,
                _ => vec![self.usual(EVENT_NAMES, "event")?.ok_or_else(|| {
                    format!("no column has a usual name for the event; a log has a row for each event, and ⟨event⟩ chooses the column that names it, from {}", self.list())
                })?],
            },
        };
        if options.lifecycle && !event.iter().any(|name| name == LIFECYCLE) {
            event.push(self.find("lifecycle").map_or_else(|| self.require(LIFECYCLE, "⟨lifecycle⟩"), Ok)?);
        }
        Ok(event)
    }

    /// The field called `name`, exactly or but for case, spaces and punctuation.
    pub fn find(&self, name: &str) -> Option<String> {
        let loosely = || self.0.iter().find(|other| !plain(name).is_empty() && plain(other) == plain(name));
        self.0.iter().find(|other| *other == name).or_else(loosely).cloned()
    }

    fn require(&self, name: &str, option: &str) -> Result<String, Problem> {
        self.find(name)
            .ok_or_else(|| format!("there is no column {} for {option}; the columns are {}", quoted(name), self.list()))
    }

    fn best(&self, ranks: Ranks) -> Vec<String> {
        let usual: Vec<String> = self.0.iter().map(|name| usual_name(name)).collect();
        let in_rank = |rank: &&str| -> Vec<String> {
            let named = self.0.iter().zip(&usual).filter(|(_, usual)| is_in(rank, usual));
            named.map(|(name, _)| name.clone()).collect()
        };
        ranks.iter().map(in_rank).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn usual(&self, ranks: Ranks, role: &str) -> Result<Option<String>, Problem> {
        if self.is_own() {
            return Ok(self.find(role));
        }
        match &self.best(ranks)[..] {
            [first, second, ..] if first != second => {
                Err(format!("both {} and {} could be the {role}; choose with ⟨{role}⟩", quoted(first), quoted(second)))
            }
            found => Ok(found.first().cloned()),
        }
    }

    pub fn list(&self) -> String {
        let shown: Vec<String> = self.0.iter().take(30).map(|name| quoted(name)).collect();
        shown.join(", ") + if self.0.len() > shown.len() { " and more" } else { "" }
    }
}
