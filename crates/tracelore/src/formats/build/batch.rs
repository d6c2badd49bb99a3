//! The records of one block, sorted into columns.

use super::details::DetailColumns;
use crate::causes::Rules;
use crate::formats::codecs::text::NO_CASE;
use crate::formats::infer::{Detail, JOINED_IDS, Plan};
use crate::formats::mining::{mask, request_type};
use crate::formats::time::{Stamp, TimeColumn, date_alone};
use crate::log::attributes::BlockBuilder;
use crate::log::decimal::Decimal;
use crate::log::names::{Names, Strings};
use crate::log::record::{Key, Problem, RecordSink, Typed};
use crate::log::{Severity, Value};
use crate::words::quoted;

/// The numbers of lines that are no event.
#[derive(Clone, Copy, Default)]
pub struct Skipped {
    pub before_first: usize,
    pub without_id: usize,
    /// Those that only carry a record on.
    pub carried_on: usize,
}

impl std::ops::AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.before_first += other.before_first;
        self.without_id += other.without_id;
        self.carried_on += other.carried_on;
    }
}

#[derive(Clone, Copy)]
struct Roles {
    case: bool,
    event_part: Option<u8>,
    time: bool,
    delay: bool,
    label: bool,
    date: bool,
    detail: Option<Detail>,
    /// Whether it is one of several columns that make the case.
    case_part: bool,
    attribute: bool,
    used: bool,
}

impl Roles {
    /// Whether the field's value is needed as a time or a delay, and as nothing else.
    fn is_only_time(self) -> bool {
        (self.time || self.delay)
            && self.detail.is_none()
            && !(self.case || self.label || self.attribute || self.event_part.is_some())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Message {
    Request,
    Other,
}

/// Numbers for cases, event types and keys hold within the batch only.
pub struct Batch<'a> {
    plan: &'a Plan,
    pub keys: Names,
    roles: Vec<Roles>,
    /// The cases that were named by a column.
    pub named_cases: Names,
    /// The cases that the format began, with an empty name for those that have none.
    pub whole_cases: Strings,
    pub event_types: Names,
    /// Whether those are masked messages.
    pub has_messages: bool,
    pub cases: Vec<u32>,
    pub events: Vec<u32>,
    pub lines: Vec<u32>,
    pub times: TimeColumn,
    pub details: DetailColumns,
    pub labels: Vec<(u32, String)>,
    pub attributes: BlockBuilder,
    /// For each event type that no rule is about, the number of its records.
    pub unheeded: Vec<Option<usize>>,
    pub skipped: Skipped,
    has_no_case: bool,
    /// The current record's date and time of day, if they are apart.
    halves: [String; 2],
    masked: String,
    /// What `masked` is, if the current record has a message.
    message: Option<Message>,
    /// A typed value that is needed as text.
    spelled: String,
    case: Option<u32>,
    event: Option<u32>,
    event_parts: Vec<String>,
    label: String,
    case_parts: String,
}

impl<'a> Batch<'a> {
    /// The batch of the records that `parse` gives it.
    pub fn filled<E>(plan: &'a Plan, parse: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<Self, E> {
        let mut batch = Self::new(plan);
        parse(&mut batch).map(|()| batch)
    }

    fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            keys: Names::default(),
            roles: Vec::new(),
            named_cases: Names::default(),
            whole_cases: Strings::default(),
            event_types: Names::default(),
            has_messages: plan.masks,
            cases: Vec::new(),
            events: Vec::new(),
            lines: Vec::new(),
            times: TimeColumn::new(&plan.time_style),
            details: DetailColumns::default(),
            case_parts: String::new(),
            labels: Vec::new(),
            attributes: BlockBuilder::default(),
            unheeded: Vec::new(),
            skipped: Skipped::default(),
            has_no_case: false,
            halves: Default::default(),
            masked: String::new(),
            message: None,
            spelled: String::new(),
            case: None,
            event: None,
            event_parts: vec![String::new(); plan.columns.event.len()],
            label: String::new(),
        }
    }

    fn add_label(&mut self, case: u32, label: &str) {
        if self.labels.last().is_none_or(|last| last.0 != case || last.1 != label) {
            self.labels.push((case, label.to_owned()));
        }
    }

    /// Takes back the current record if no rule is about its type.
    fn leaves_out(&mut self, event: usize, rules: &Rules) -> bool {
        for new in self.unheeded.len()..=event {
            self.unheeded.push((!rules.heeds(self.event_types.strings().get(new))).then_some(0));
        }
        let Some(count) = &mut self.unheeded[event] else { return false };
        *count += 1;
        self.take_back();
        true
    }

    fn take_back(&mut self) {
        (self.event, self.message) = (None, None);
        self.times.truncate(self.events.len());
        self.details.truncate(self.events.len());
        self.attributes.discard(self.events.len());
    }

    /// Lines of different severity are never of one type. A request has its status for that.
    fn message_type(&mut self, message: Message) -> u32 {
        let severity = self.details.severity(self.events.len()).filter(|&severity| severity >= Severity::Warning);
        if let Some(severity) = severity.filter(|_| self.plan.names_severity && message == Message::Other)
            && Severity::at_start(&self.masked) != Some(severity)
        {
            self.masked.insert_str(0, &(severity.to_string().to_uppercase() + " "));
        }
        self.event_types.intern(&self.masked)
    }

    #[cold]
    fn joined_event(&mut self) -> Result<u32, Problem> {
        let parts: Vec<&str> = self.event_parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() {
            let column = self.plan.columns.event.first();
            return column.map_or_else(|| Ok(self.event_types.intern("row")), |column| Err(lacks("event", column)));
        }
        let name = match &self.event_parts[..] {
            [method, target, status] if self.plan.is_request => request_type(method, target, status),
            _ => parts.join("+"),
        };
        let event = self.event_types.intern(&name);
        self.event_parts.iter_mut().for_each(String::clear);
        Ok(event)
    }
}

fn lacks(role: &str, column: &str) -> Problem {
    format!(
        "this record has no {role} in {}; fill it in, remove the record if it is a total or a note, or choose another column with ⟨{role}⟩",
        quoted(column)
    )
}

#[inline]
fn trimmed(value: &str) -> &str {
    // Nearly every value starts and ends with a visible ASCII character, which is far quicker to check.
    match value.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => value,
        _ => value.trim(),
    }
}

impl RecordSink for Batch<'_> {
    #[inline]
    fn key(&mut self, name: &str) -> Key {
        let key = self.keys.intern(name);
        if key as usize == self.roles.len() {
            let Plan { columns, label, .. } = self.plan;
            let [case, time, delay, label] =
                [&columns.case, &columns.time, &columns.delay, label].map(|column| column.as_deref() == Some(name));
            let event_part = columns.event.iter().position(|part| part == name).map(|part| part as u8);
            let used = case || time || delay || label || event_part.is_some();
            let is_declared = self.plan.rules.as_ref().is_some_and(|rules| rules.slot_of(name).is_some());
            let date = self.plan.columns.date.as_deref() == Some(name);
            let attribute = is_declared
                || (self.plan.keep_attributes
                    && (!used || ((self.plan.masks || self.plan.is_request) && event_part.is_some())));
            let detail = self.plan.details.iter().find(|(field, _)| field == name).map(|&(_, detail)| detail);
            let case_part = columns.case.as_deref() == Some(JOINED_IDS) && name.starts_with("id:");
            let used = used || date || detail.is_some() || case_part;
            self.roles.push(Roles {
                case: case && !self.plan.whole_cases,
                event_part,
                time,
                delay,
                label,
                date,
                detail,
                case_part,
                attribute,
                used,
            });
        }
        Key(key)
    }

    fn begin_case(&mut self, name: Option<&str>) {
        if self.plan.whole_cases {
            self.case = Some(self.whole_cases.len() as u32);
            self.whole_cases.push(name.map_or("", trimmed));
        }
    }

    #[inline]
    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem> {
        let (roles, value, record) = (self.roles[key.0 as usize], trimmed(value), self.events.len());
        if value.is_empty() {
            return Ok(());
        }
        if roles.attribute {
            self.attributes.push(record, key, Value::Text(value));
        }
        if !roles.used {
            return Ok(());
        }
        if let Some(detail) = roles.detail {
            self.details.take(detail, record, value);
        }
        if roles.case_part {
            self.case_parts.extend([if self.case_parts.is_empty() { "" } else { "+" }, value]);
        }
        if roles.date {
            value.clone_into(&mut self.halves[0]);
        }
        if roles.case && self.plan.skips_no_case && value == NO_CASE {
            self.has_no_case = true;
        } else if roles.case {
            let same = self.cases.last().filter(|&&case| self.named_cases.strings().get(case as usize) == value);
            self.case = Some(same.copied().unwrap_or_else(|| self.named_cases.intern(value)));
        }
        match roles.event_part {
            Some(_) if self.plan.masks => {
                self.details.raise(record, Severity::at_start(value));
                let status = mask(value, &mut self.masked);
                self.details.raise(record, status.and_then(Severity::of_status));
                self.message = Some(if status.is_some() { Message::Request } else { Message::Other });
            }
            Some(_) if self.event_parts.len() == 1 => self.event = Some(self.event_types.intern(value)),
            Some(part) => value.clone_into(&mut self.event_parts[usize::from(part)]),
            None => {}
        }
        if roles.time || roles.delay {
            if self.times.len() > record {
                return Err("this record has two times; remove one".to_owned());
            }
            match () {
                () if roles.delay => self.times.push_delay(value)?,
                () if self.plan.columns.date.is_some() && Stamp::is_time_of_day(value) => {
                    value.clone_into(&mut self.halves[1])
                }
                () => self.times.push_time(value)?,
            }
        }
        match self.case {
            // An empty case has a label too, but no record to carry it.
            Some(case) if roles.label && self.plan.whole_cases => self.add_label(case, value),
            _ if roles.label => value.clone_into(&mut self.label),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn typed(&mut self, key: Key, value: Typed) -> Result<(), Problem> {
        let (roles, record) = (self.roles[key.0 as usize], self.events.len());
        let is_time = roles.is_only_time() && self.times.len() == record;
        match value {
            Typed::Moment { ticks, decimals, offset } if is_time && roles.time => {
                self.times.push_moment(ticks, decimals, offset)?
            }
            Typed::Seconds(length) if is_time && self.times.push_number(length, roles.delay)? => {
                self.times.count_seconds()
            }
            Typed::Whole(number)
                if is_time
                    && self.plan.columns.date.is_none()
                    && self.times.push_number(Decimal::new(number, 0), roles.delay)? => {}
            _ if !self.heeds(key) => {}
            Typed::Whole(number) if !roles.used => self.attributes.push(record, key, Value::whole(number)),
            Typed::Float(number) if !roles.used => self.attributes.push(record, key, Value::Float(number)),
            _ => {
                let mut text = std::mem::take(&mut self.spelled);
                text.clear();
                value.append_to(&mut text);
                self.field(key, &text)?;
                self.spelled = text;
            }
        }
        Ok(())
    }

    #[inline]
    fn heeds(&self, key: Key) -> bool {
        self.roles[key.0 as usize].used || self.roles[key.0 as usize].attribute
    }

    fn other_lines(&mut self, count: usize, carry_on: bool) {
        *if carry_on { &mut self.skipped.carried_on } else { &mut self.skipped.before_first } += count;
    }

    #[inline]
    fn end_record(&mut self, line: u64) -> Result<(), Problem> {
        for (name, value) in &self.plan.partition {
            let key = self.key(name);
            self.field(key, value)?;
        }
        if let Some(column) = &self.plan.columns.date {
            match self.halves.each_mut().map(std::mem::take) {
                [_, time] if time.is_empty() => {}
                [date, _] if date.is_empty() => {
                    return Err(format!("this record has no date in {}; fill it in", quoted(column)));
                }
                [date, time] => self.times.push_time(&format!("{} {time}", date_alone(&date)))?,
            }
        }
        if !self.case_parts.is_empty() {
            self.case = Some(self.named_cases.intern(&self.case_parts));
            self.case_parts.clear();
        }
        if std::mem::take(&mut self.has_no_case) {
            self.skipped.without_id += 1;
            self.take_back();
            return Ok(());
        }
        let case = match (if self.plan.whole_cases { self.case } else { self.case.take() }, &self.plan.columns.case) {
            (Some(case), _) => case,
            (None, None) => 0,
            (None, Some(column)) => return Err(lacks("case", column)),
        };
        if let Some(message) = self.message.take() {
            self.event = Some(self.message_type(message));
        }
        let event = self.event.take().map_or_else(|| self.joined_event(), Ok)?;
        if self.plan.rules.as_ref().is_some_and(|rules| self.leaves_out(event as usize, rules)) {
            return Ok(());
        }
        let line = u32::try_from(line + u64::from(self.plan.lines_before))
            .map_err(|_| "the log is past the limit of 4 billion lines; split it".to_owned())?;
        if self.times.len() == self.events.len()
            && (self.plan.columns.time.is_some() || self.plan.columns.delay.is_some())
        {
            self.times.push_missing();
        }
        if !self.label.is_empty() {
            let label = std::mem::take(&mut self.label);
            self.add_label(case, &label);
        }
        self.cases.push(case);
        self.events.push(event);
        self.lines.push(line);
        Ok(())
    }
}
