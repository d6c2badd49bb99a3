//! Deciding how to read one file: its layout, its rules and its columns.

use std::sync::Arc;

use super::columns::{DELAY, Header, LABEL, LIFECYCLE, is_message, names_dates};
use super::glance::Glance;
use super::layout::Layout;
use super::line_patterns::LinePatterns;
use super::parser::Parser;
use super::recognise::recognises;
use super::reconsider::reconsider;
use super::text::{Block, Fault, Text, after_last_line};
use super::times::{OrderHints, TimeHints};
use super::xes::{Classifiers, TRACE_NAME};
use super::{ReadOptions, RuleChoice, tacview};
use crate::causes::{Rules, TimeStyle, packs};
use crate::log::{Columns, Format, Reading, TextReading};
use crate::{Error, Progress, stored};

/// What becomes of the fields of one file.
#[derive(Default)]
pub(super) struct Plan {
    pub columns: Columns,
    pub label: Option<String>,
    pub keep_attributes: bool,
    /// Whether the format's own cases are used, in place of the values of a column.
    pub whole_cases: bool,
    /// The number of lines in the files before this one.
    pub lines_before: u32,
    /// With rules, the fields that they declare are kept, and records that they say nothing of are only counted.
    pub rules: Option<Arc<Rules>>,
    pub time_style: TimeStyle,
    /// Whether the event is a message, whose values are to be masked.
    pub masks: bool,
    /// Whether lines with no id are only counted.
    pub skips_no_case: bool,
}

/// A file that is ready to be parsed.
pub(super) struct Opened {
    pub layout: Layout,
    pub reading: Reading,
    pub plan: Plan,
    pub notes: Vec<String>,
    /// Guesses that the user should hear of at once.
    pub warnings: Vec<String>,
    pub time_hints: TimeHints,
    /// If events are messages, the templates that an earlier log had.
    pub templates: Option<Vec<String>>,
    /// A column of dates that was passed over for the time.
    pub unused_date: Option<String>,
}

/// Looks at the start of `text`, and leaves it to be read.
pub(super) fn open(
    name: &str,
    text: &mut Text,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Opened, Fault> {
    let options = settle_rules(options).map_err(Fault::Other)?;
    // XML and JSON may be all on one line.
    let opener = |bytes: &[u8]| match bytes.trim_ascii_start().first() {
        Some(b'<') => Some(b'<'),
        Some(b'[') => Some(b'}'),
        _ => None,
    };
    let head = text.peek(|bytes| {
        after_last_line(bytes).or_else(|| opener(bytes).and_then(|opener| memchr::memrchr(opener, bytes)))
    })?;
    if stored::is_stored(head.decode()?.text) {
        return Err(Fault::in_file(
            "this is a model or a profile, and a log is needed; a baseline can be a log, or what `learn profile` makes",
        ));
    }
    let layout = Layout::of(name, head.decode()?, &options)?;
    let first = text.peek(|bytes| layout.boundary(bytes))?;
    Opened::new(name, layout, first.decode()?, options, progress)
}

/// `options`, with the rules of an earlier log made explicit, and with the columns that the rules name.
pub(super) fn settle_rules(options: &ReadOptions) -> crate::Result<ReadOptions> {
    let mut options = options.clone();
    let names_events = options.columns.case.is_some()
        || !options.columns.event.is_empty()
        || options.classifier.is_some()
        || options.text != TextReading::default();
    match (&options.rules, &options.like) {
        (RuleChoice::Given(_), _)
            if options.columns.case.is_some() || (options.label.is_some() && !options.labels_events) =>
        {
            return Err(Error::Usage("rules make the cases; drop --case and --label, or pass --rules none".to_owned()));
        }
        (RuleChoice::Recognised, Some(Reading { rules: Some(rules), .. })) if options.columns.case.is_none() => {
            options.rules = RuleChoice::Given(Arc::new(Rules::parse(&rules.name, &rules.text)?));
        }
        (RuleChoice::Recognised, like)
            if like.is_some() || names_events || options.finds_label || options.label.is_some() =>
        {
            options.rules = RuleChoice::None;
        }
        _ => {}
    }
    if let RuleChoice::Given(rules) = options.rules.clone() {
        follow(&mut options, &rules);
    }
    Ok(options)
}

/// Fills in the columns that `rules` name and `options` do not.
fn follow(options: &mut ReadOptions, rules: &Rules) {
    let columns = &mut options.columns;
    if rules.reads_lines() {
        columns.event = vec![LinePatterns::TYPE.to_owned()];
    } else if columns.event.is_empty() {
        columns.event.extend(rules.type_field.clone());
    }
    columns.time = columns.time.take().or(rules.time_field.clone());
}

impl Opened {
    /// Decides how to read a file whose `first` block has this `layout`.
    pub fn new(
        name: &str,
        layout: Layout,
        first: Block,
        mut options: ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Fault> {
        let newest_first = options.like.as_ref().is_some_and(|like| like.newest_first);
        let reading = Reading { newest_first, ..Reading::of(layout.format()) };
        let plan = Plan { keep_attributes: !options.skip_attributes, ..Plan::default() };
        let earlier = options.like.as_ref().and_then(|like| like.date_order);
        let order = OrderHints { told: options.date_order, earlier, is_journal: reading.format == Format::Text };
        let mut opened = Self {
            layout,
            reading,
            plan,
            notes: Vec::new(),
            warnings: Vec::new(),
            time_hints: TimeHints { order, ..TimeHints::default() },
            templates: None,
            unused_date: None,
        };
        if !opened.reading.format.has_columns() {
            return opened.with_own_cases(&options);
        }
        let names = opened.layout.field_names(first)?;
        opened.plan.rules = match &options.rules {
            RuleChoice::Given(rules) => Some(rules.clone()),
            RuleChoice::None => None,
            RuleChoice::Recognised => opened.recognised(first, &Header(&names)).inspect(|rules| {
                progress
                    .remark(&format!("{name}: read with the {} rules. `--rules none` reads it without.", rules.name()));
                follow(&mut options, rules);
            }),
        };
        opened.plan.keep_attributes |= options.infers_links && opened.plan.rules.is_none();
        let warnings = opened.choose_columns(first, &names, options.clone()).map_err(Fault::in_file)?;
        opened.settle_messages(&options);
        opened.warnings.extend(warnings);
        Ok(opened)
    }

    /// Has event types mined if the event is free text, and keeps what a later log needs to be read alike.
    fn settle_messages(&mut self, options: &ReadOptions) {
        let earlier = options.like.as_ref().map(|like| &like.text);
        self.plan.masks =
            self.plan.rules.is_none() && matches!(&self.plan.columns.event[..], [only] if is_message(only));
        self.templates =
            self.plan.masks.then(|| earlier.and_then(|earlier| earlier.templates.clone()).unwrap_or_default());
        if let Layout::Raw(raw) = &self.layout {
            self.plan.skips_no_case = !options.keeps_all;
            self.reading.text = TextReading {
                pattern: options.text.pattern.clone().or_else(|| earlier?.pattern.clone()),
                case_pattern: raw.case_pattern.as_ref().map(ToString::to_string),
                header_fields: raw.header_fields(),
                templates: None,
            };
            self.notes.extend(raw.notes.clone());
            self.warnings.extend(raw.remark.clone());
        }
    }

    fn recognised(&self, first: Block, header: &Header) -> Option<Arc<Rules>> {
        if let Layout::Patterns(patterns) = &self.layout {
            return Some(patterns.0.clone());
        }
        let fits = |rules: &&Rules| {
            let has = |field: &Option<String>| header.find(field.as_ref()?);
            has(&rules.time_field)
                .and(has(&rules.type_field))
                .is_some_and(|field| recognises(rules, &self.layout, first, &field))
        };
        packs(false).find(fits).cloned().map(Arc::new)
    }

    /// For a format that fixes its own cases, events and delays.
    fn with_own_cases(mut self, options: &ReadOptions) -> Result<Self, Fault> {
        let has_rules = matches!(options.rules, RuleChoice::Given(_));
        if options.columns != Columns::default() || options.classifier.is_some() || options.lifecycle || has_rules {
            let (format, wanted) =
                (self.reading.format, if has_rules { "fields for rules" } else { "columns to choose" });
            return Err(Fault::in_file(format!(
                "this is read as {format}, which has no {wanted}; drop the flag, or pass --format"
            )));
        }
        let has_delays = matches!(&self.layout, Layout::Strings(strings) if strings.has_delays());
        let delay = (has_delays && !options.no_time).then(|| DELAY.to_owned());
        let columns = Columns { event: vec!["event".to_owned()], delay, ..Columns::default() };
        self.plan = Plan { columns, label: Some(LABEL.to_owned()), whole_cases: true, ..self.plan };
        Ok(self)
    }

    /// For a format whose fields have `names`. Returns the guesses that the user should hear of at once.
    fn choose_columns(
        &mut self,
        first: Block,
        names: &[String],
        mut options: ReadOptions,
    ) -> Result<Vec<String>, String> {
        let (header, format, plan) = (Header(names), self.reading.format, &mut self.plan);
        let classifiers = (format == Format::Xes).then(|| Classifiers::declared_in(first.text));
        if let Some(name) = &options.classifier {
            options.columns.event =
                classifiers.as_ref().ok_or("only XES has classifiers; use --event")?.keys(name, names)?;
        }
        if names.iter().all(|name| name == TRACE_NAME) {
            return Err("there are no events; check that this is the right file".to_owned());
        }
        // Labels often have a name, such as `activity`, that would otherwise make them the event.
        let label = options.label.as_ref().filter(|_| options.labels_events).and_then(|label| header.find(label));
        let others: Vec<String> = names.iter().filter(|name| Some(*name) != label.as_ref()).cloned().collect();
        let mut columns = Header(&others).choose(&options, plan.rules.is_none())?;
        let mut warnings = Vec::new();
        if let Some(rules) = &plan.rules {
            (self.reading.rules, plan.time_style) = (Some(rules.source.clone()), rules.time_style.clone());
        } else {
            // Traces are the cases, unless another field was asked for.
            let asked = options.columns.case.is_some()
                || options.like.as_ref().is_some_and(|like| like.format == format && like.columns.case == columns.case);
            match format {
                Format::Xes if !asked => columns.case = Some(TRACE_NAME.to_owned()),
                Format::Tacview if !asked => columns.case = Some(tacview::SUBJECT.to_owned()),
                _ => {}
            }
            plan.time_style = if format == Format::Tacview { TimeStyle::Seconds } else { TimeStyle::Usual };
            plan.whole_cases = format == Format::Xes && columns.case.as_deref() == Some(TRACE_NAME);
            plan.label = header.label(&options)?;
            if columns.case.is_none() && format != Format::Text {
                warnings.push(format!(
                    "No column has a usual name for the case. Choose one with --case, from {}.",
                    header.list()
                ));
            }
            if !matches!(format, Format::Xes | Format::Tacview | Format::Text) && !header.is_own() {
                let glance = Glance::at(&self.layout, first, columns.case.as_deref());
                warnings.extend(reconsider(&mut columns, &Header(&others), &glance, &options)?);
            }
        }
        if columns.time.is_none()
            && columns.delay.is_none()
            && !options.no_time
            && names.len() > 2
            && format != Format::Text
        {
            warnings.push(
                "No column has a usual name for the time, so events are taken in file order. Choose one with --time."
                    .to_owned(),
            );
        }
        if names.iter().any(|name| name == LIFECYCLE) && !columns.event.iter().any(|name| name == LIFECYCLE) {
            self.notes.push("Events have a lifecycle transition, which --lifecycle adds to their names.".to_owned());
        }
        let list = classifiers.and_then(|classifiers| classifiers.list()).filter(|_| options.classifier.is_none());
        self.notes.extend(list.map(|list| format!("--classifier can name events by {list}.")));
        self.time_hints.has_dates = columns.time.as_deref().is_some_and(names_dates)
            || options.like.is_some_and(|like| like.has_dates && like.columns.time == columns.time);
        self.unused_date = columns.date.clone().filter(|_| options.columns.time.is_none());
        (plan.columns, self.reading.columns) = (columns.clone(), columns);
        Ok(warnings)
    }
}
