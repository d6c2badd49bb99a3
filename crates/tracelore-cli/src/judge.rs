//! The commands that hold a log against normal behaviour.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tracelore::debrief::{DebriefOptions, change_table, debrief};
use tracelore::detect::{self, Baseline, Profile, read_labels};
use tracelore::formats::{self, ReadOptions};
use tracelore::{Error, Log, Progress, Result, check_output, report, write_file};

use crate::arguments::{Detect, Input, Judging, Modelling, Reading, Watch};
use crate::terminal::Terminal;

/// A log and its baseline, read in the same way.
struct Logs {
    log: Log,
    normal: Option<Log>,
    profile: Option<Profile>,
}

impl Logs {
    fn read(input: &Input, judging: &Judging, options: ReadOptions, terminal: &Terminal) -> Result<Self> {
        let skip_attributes = options.skip_attributes && judging.profiling.group_by.is_none();
        let mut options = ReadOptions { needs_cases: true, skip_attributes, ..options };
        let (mut normal, mut profile) = (None, None);
        match &judging.baseline[..] {
            [] => {}
            [path] if Profile::is_at(path) => options = profile.insert(Profile::load(path)?).read_options(options),
            paths => {
                options.like = Some(
                    normal
                        .insert(formats::read(
                            paths,
                            &ReadOptions { infers_links: false, ..options.clone() },
                            terminal,
                        )?)
                        .sources()[0]
                        .reading
                        .clone(),
                )
            }
        }
        Ok(Self { log: formats::read(&input.logs, &options, terminal)?, normal, profile })
    }

    fn baseline(&self) -> Baseline<'_> {
        self.normal
            .as_ref()
            .map(Baseline::Log)
            .or(self.profile.as_ref().map(Baseline::Profile))
            .unwrap_or(Baseline::Itself)
    }
}

pub fn detect(Detect { judging, labels, output, input }: &Detect, terminal: &Terminal) -> Result<()> {
    check_output(&output.path, input.files().chain(&judging.baseline).chain(labels))?;
    let logs = Logs::read(input, judging, input.options()?, terminal)?;
    let labels = labels.as_ref().map(|path| read_labels(path, &logs.log, terminal)).transpose()?;
    let detection = detect::detect(&logs.log, logs.baseline(), &judging.options(), terminal)?;
    terminal.show(detection.table(&logs.log), &output.path)?;
    terminal.say(&detection.to_string());
    labels.iter().for_each(|labels| terminal.remark(&detection.accuracy(labels).to_string()));
    Ok(())
}

pub fn compare(paths: [&PathBuf; 2], output: &Path, reading: &Reading, terminal: &Terminal) -> Result<()> {
    check_output(output, paths.into_iter().chain(&reading.rules))?;
    let options = ReadOptions { needs_cases: true, skip_attributes: true, ..reading.options()? };
    let before = formats::read(&paths[..1], &options, terminal)?;
    let after = formats::read(
        &paths[1..],
        &ReadOptions { like: Some(before.sources()[0].reading.clone()), ..options },
        terminal,
    )?;
    let changes = tracelore::debrief::compare(&before, &after);
    if changes.is_empty() {
        terminal.remark("No transition or delay differs by more than chance.");
    }
    terminal.show(change_table(&changes), output)
}

pub fn watch(arguments: &Watch, terminal: &Terminal) -> Result<()> {
    let (profile, mut out) = (Profile::load(&arguments.profile)?, BufWriter::new(io::stdout().lock()));
    terminal.stop_gently();
    let reading = ReadOptions { skip_attributes: true, ..arguments.reading.options()? };
    let watched = tracelore::watch::watch(&profile, &arguments.log, reading, &arguments.options(), &mut out, terminal)?;
    terminal.remark(&watched.to_string());
    Ok(())
}

pub fn write_debrief(
    output: Option<PathBuf>,
    judging: &Judging,
    modelling: &Modelling,
    input: &Input,
    terminal: &Terminal,
) -> Result<()> {
    let path = output.as_deref().unwrap_or(Path::new("report.html"));
    if output.is_none() && path.exists() && !report::is_page(path) {
        return Err(Error::Unsuitable(
            "report.html is here already and is not Tracelore's; name the page with -o".to_owned(),
        ));
    }
    check_output(path, input.files().chain(&judging.baseline))?;
    let logs = Logs::read(input, judging, input.with_links()?, terminal)?;
    let options = DebriefOptions { learn: modelling.options(), detect: judging.options() };
    let debrief = debrief(&logs.log, logs.baseline(), &options, terminal)?;
    terminal.begin("Drawing", None);
    let page = report::page(
        &debrief,
        &std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
    );
    write_file(path, |out| out.write_all(page.as_bytes()))?;
    if path == Path::new("-") {
        return Ok(());
    }
    terminal.print(format!("{debrief}Wrote {}\n", path.display()))
}
