//! Deciding how to read one file: its rules and its columns.

use std::sync::Arc;

use super::Preview;
use super::column_sample::ColumnSample;
use super::details::{Detail, find_details};
use super::header::{DELAY, Header, LABEL, LIFECYCLE, is_message, names_dates};
use super::producers::Producer;
use super::roles::infer_roles;
use crate::causes::{Rules, TimeStyle, packs};
use crate::formats::codecs::text::LinePatterns;
use crate::formats::source::Fault;
use crate::formats::time::{OrderHints, TimeHints};
use crate::formats::{ReadOptions, RuleChoice};
use crate::log::{Columns, Format, Reading, TextReading};
use crate::{Error, Progress};

/// What becomes of the fields of one file.
#[derive(Default)]
pub struct Plan {
    pub columns: Columns,
    pub label: Option<String>,
    pub details: Vec<(String, Detail)>,
    /// Whether the parts of the event are a request's method, path and status.
    pub is_request: bool,
    pub keep_attributes: bool,
    /// Whether the format's own cases are used, in place of the values of a column.
    pub whole_cases: bool,
    /// The number of lines in the files before this one.
    pub lines_before: u32,
    /// Fields that every record has, by the names of its folders.
    pub partition: Vec<(String, String)>,
    /// With rules, the fields that they declare are kept, and records that they say nothing of are only counted.
    pub rules: Option<Arc<Rules>>,
    pub time_style: TimeStyle,
    /// Whether the event is a message, whose values are to be masked.
    pub masks: bool,
    /// Whether the type of a warning or an error starts with that word.
    pub names_severity: bool,
    /// Whether lines with no id are only counted.
    pub skips_no_case: bool,
}

/// How one file is to be read.
pub struct Inferred {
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

/// `options`, with the rules of an earlier log made explicit, and with the columns that the rules name.
pub fn settle_rules(options: &ReadOptions) -> crate::Result<ReadOptions> {
    options.check()?;
    let mut options = options.clone();
    let names_events = options.columns.case.is_some()
        || !options.columns.event.is_empty()
        || options.classifier.is_some()
        || options.text != TextReading::default();
    match (&options.rules, &options.like) {
        (RuleChoice::Given(_), _)
            if options.columns.case.is_some() || (options.label.is_some() && !options.labels_events) =>
        {
            return Err(Error::Usage("rules make the cases; drop ⟨case⟩ and ⟨label⟩, or pass ⟨rules=none⟩".to_owned()));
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

/// Fills in the columns that a `producer` has, unless they were given or an earlier log's are here. False if there is
/// then no case.
fn follow_producer(options: &mut ReadOptions, producer: &Producer, header: &Header) -> bool {
    let earlier = options.like.as_ref().map(|like| &like.columns);
    let has_earlier =
        earlier.is_some_and(|earlier| !earlier.event.is_empty() && earlier.used().all(|name| header.has(name)));
    let columns = &mut options.columns;
    if has_earlier {
        return columns.case.is_some() || earlier.is_some_and(|earlier| earlier.case.is_some());
    }
    let found = |name: &str| header.has(name).then(|| name.to_owned());
    if columns.event.is_empty() {
        columns.event = producer.event.iter().filter_map(|name| found(name)).collect();
    }
    if columns.time.is_none() && columns.delay.is_none() && !options.no_time {
        columns.time = found(producer.time);
    }
    columns.case = columns.case.take().or_else(|| found(producer.case?));
    columns.case.is_some()
}

/// The pack that the file's first records are as declared in, if there is one.
fn recognised_rules(preview: &Preview) -> Option<Arc<Rules>> {
    let header = Header(&preview.names);
    let fits = |rules: &&Rules| {
        let has = |field: &Option<String>| header.find(field.as_ref()?);
        has(&rules.time_field).and(has(&rules.type_field)).is_some_and(|field| preview.sample().fits(rules, &field))
    };
    preview.conventions.rules.clone().or_else(|| packs(false).find(fits).cloned().map(Arc::new))
}

impl Inferred {
    /// Decides how to read the file `name`. `roles` are those of an earlier file with the same fields.
    pub fn new(
        name: &str,
        preview: &Preview,
        roles: Option<&Columns>,
        mut options: ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Fault> {
        let newest_first = options.like.as_ref().is_some_and(|like| like.newest_first);
        let zone = options.zone.clone().or_else(|| options.like.as_ref()?.zone.clone());
        let reading = Reading { newest_first, zone: zone.clone(), ..Reading::of(preview.format) };
        let plan = Plan { keep_attributes: !options.skip_attributes, ..Plan::default() };
        let earlier = options.like.as_ref().and_then(|like| like.date_order);
        let order = OrderHints { told: options.date_order, earlier, is_journal: reading.format == Format::Text };
        let mut inferred = Self {
            reading,
            plan,
            notes: preview.conventions.notes.clone(),
            warnings: preview.conventions.warnings.clone(),
            time_hints: TimeHints { order, zone, ..TimeHints::default() },
            templates: None,
            unused_date: None,
        };
        if !inferred.reading.format.has_columns() {
            return inferred.with_own_cases(preview, &options);
        }

        inferred.plan.rules = match &options.rules {
            RuleChoice::Given(rules) => Some(rules.clone()),
            RuleChoice::None => None,
            RuleChoice::Recognised => recognised_rules(preview).inspect(|rules| {
                progress
                    .remark(&format!("{name}: read with the {} rules. ⟨rules=none⟩ reads it without.", rules.name()));
                follow(&mut options, rules);
            }),
        };
        inferred.plan.keep_attributes |= options.infers_links && inferred.plan.rules.is_none();
        inferred.choose_columns(preview, roles, options.clone()).map_err(Fault::in_file)?;
        inferred.settle_messages(preview, &options);
        Ok(inferred)
    }

    /// Has event types mined if the event is free text, and keeps what a later log needs to be read alike.
    fn settle_messages(&mut self, preview: &Preview, options: &ReadOptions) {
        let earlier = options.like.as_ref().map(|like| &like.text);
        self.plan.masks =
            self.plan.rules.is_none() && matches!(&self.plan.columns.event[..], [only] if is_message(only));
        self.templates =
            self.plan.masks.then(|| earlier.and_then(|earlier| earlier.templates.clone()).unwrap_or_default());
        if let Some(text) = &preview.conventions.text {
            (self.plan.skips_no_case, self.reading.text) = (!options.keeps_all, text.clone());
        }
        self.plan.names_severity =
            self.plan.masks && earlier.is_none_or(|earlier| earlier.templates.is_none() || earlier.names_severity);
        self.reading.text.names_severity = self.plan.names_severity;
    }

    /// For a format that fixes its own cases, events and delays.
    fn with_own_cases(mut self, preview: &Preview, options: &ReadOptions) -> Result<Self, Fault> {
        let has_rules = matches!(options.rules, RuleChoice::Given(_));
        if options.columns != Columns::default() || options.classifier.is_some() || options.lifecycle || has_rules {
            let (format, wanted) =
                (self.reading.format, if has_rules { "fields for rules" } else { "columns to choose" });
            return Err(Fault::in_file(format!(
                "this is read as {format}, which has no {wanted}; drop that option, or pass ⟨format⟩"
            )));
        }

        let delay = (preview.conventions.has_delays && !options.no_time).then(|| DELAY.to_owned());
        let columns = Columns { event: vec!["event".to_owned()], delay, ..Columns::default() };
        self.plan = Plan { columns, label: Some(LABEL.to_owned()), whole_cases: true, ..self.plan };
        Ok(self)
    }

    /// For a format whose fields have names.
    fn choose_columns(
        &mut self,
        preview: &Preview,
        roles: Option<&Columns>,
        mut options: ReadOptions,
    ) -> Result<(), String> {
        let Preview { format, ref names, ref conventions, .. } = *preview;
        let (header, plan, warnings) = (Header(names), &mut self.plan, &mut self.warnings);
        let classifiers = conventions.classifiers.as_ref();
        if let Some(name) = &options.classifier {
            options.columns.event = classifiers.ok_or("only XES has classifiers; use ⟨event⟩")?.keys(name, names)?;
        }
        if names.iter().all(|name| Some(&**name) == conventions.case) {
            return Err("there are no events; check that this is the right file".to_owned());
        }
        // Labels often have a name, such as `activity`, that would otherwise make them the event.
        let label = options.label.as_ref().filter(|_| options.labels_events).and_then(|label| header.find(label));
        let others: Vec<String> = names.iter().filter(|name| Some(*name) != label.as_ref()).cloned().collect();
        if options.columns.event.is_empty() && plan.rules.is_none() {
            options.columns.event.extend(conventions.event.map(str::to_owned));
        }
        let producer = header.producer().filter(|_| plan.rules.is_none());
        let needs_case =
            plan.rules.is_none() && producer.is_none_or(|producer| follow_producer(&mut options, producer, &header));
        let mut columns = Header(&others).choose(&options, needs_case)?;
        plan.is_request = producer.is_some_and(|producer| producer.is_request && columns.event == producer.event);

        if let Some(rules) = &plan.rules {
            (self.reading.rules, plan.time_style) = (Some(rules.source.clone()), rules.time_style.clone());
        } else {
            // The format's own cases are used, unless another field was asked for.
            let asked = options.columns.case.is_some()
                || options.like.as_ref().is_some_and(|like| like.format == format && like.columns.case == columns.case);
            columns.case = conventions.case.filter(|_| !asked).map(str::to_owned).or(columns.case);
            plan.time_style = conventions.time_style.clone();
            plan.whole_cases = conventions.begins_cases && columns.case.as_deref() == conventions.case;
            plan.label = header.label(&options)?;
            if columns.case.is_none() && !format.is_text_log() && producer.is_none() {
                warnings.push(format!(
                    "No column has a usual name for the case. Choose one with ⟨case⟩, from {}.",
                    header.list()
                ));
            }
            if let Some(roles) = roles {
                columns = roles.clone();
            } else if !conventions.has_standard_names && !header.is_own() && producer.is_none() {
                let sample = ColumnSample::new(preview.sample(), columns.case.as_deref());
                warnings.extend(infer_roles(&mut columns, &Header(&others), &sample, &options)?);
            }
        }
        let is_time_open = plan.rules.is_none()
            && !header.is_own()
            && !options.no_time
            && options.columns.time.is_none()
            && options
                .like
                .as_ref()
                .is_none_or(|like| like.columns.time.is_none() || like.columns.time != columns.time);
        plan.details = find_details(preview, &mut columns, is_time_open);
        if columns.time.is_none()
            && columns.delay.is_none()
            && !options.no_time
            && names.len() > 2
            && format != Format::Text
        {
            warnings.push(
                "No column has a usual name for the time, so events are taken in file order. Choose one with ⟨time⟩."
                    .to_owned(),
            );
        }
        if names.iter().any(|name| name == LIFECYCLE) && !columns.event.iter().any(|name| name == LIFECYCLE) {
            self.notes.push("Events have a lifecycle transition, which ⟨lifecycle⟩ adds to their names.".to_owned());
        }
        let list = classifiers.and_then(|classifiers| classifiers.list()).filter(|_| options.classifier.is_none());
        self.notes.extend(list.map(|list| format!("⟨classifier⟩ can name events by {list}.")));
        self.time_hints.has_dates = columns.time.as_deref().is_some_and(names_dates)
            || options.like.is_some_and(|like| like.has_dates && like.columns.time == columns.time);
        self.unused_date = columns.date.clone().filter(|_| options.columns.time.is_none());
        (plan.columns, self.reading.columns) = (columns.clone(), columns);
        Ok(())
    }
}
