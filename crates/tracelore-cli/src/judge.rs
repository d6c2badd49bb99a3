//! The commands that hold a log against normal behaviour.

use std::ffi::OsString;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tracelore::debrief::{DebriefOptions, change_table, debrief};
use tracelore::detect::{self, OwnedBaseline, Profile, read_labels};
use tracelore::formats::{self, ReadOptions};
use tracelore::{DEFAULT_SEED, Error, Log, Progress, Result, check_output, report, short_paths, write_file};

use crate::arguments::{Detect, Input, Judging, Modelling, Reading, Watch};
use crate::terminal::Terminal;

/// A log and its baseline, read in the same way.
fn read_both(
    input: &Input,
    judging: &Judging,
    options: ReadOptions,
    terminal: &Terminal,
) -> Result<(Log, OwnedBaseline)> {
    let baseline = |options| {
        Ok(match &judging.baseline[..] {
            [] => OwnedBaseline::Itself,
            [path] if Profile::is_at(path) => OwnedBaseline::Profile(Profile::load(path)?.into()),
            paths => OwnedBaseline::Log(formats::read(paths, &options, terminal)?.into()),
        })
    };
    let log = |options: &ReadOptions| formats::read(&input.logs, options, terminal);
    OwnedBaseline::read_both(options, &judging.options(DEFAULT_SEED).profile, baseline, log)
}

pub fn detect(Detect { judging, seed, unusual, labels, output, input }: &Detect, terminal: &Terminal) -> Result<()> {
    check_output(&output.path, input.files().chain(&judging.baseline).chain(labels))?;
    let (log, baseline) = read_both(input, judging, input.options()?, terminal)?;
    let labels = labels.as_ref().map(|path| read_labels(path, &log, terminal)).transpose()?;
    let detection = detect::detect(&log, baseline.borrowed(), &judging.options(seed.value), terminal)?;
    terminal.show(if *unusual { detection.unusual_table(&log) } else { detection.table(&log) }, &output.path)?;
    terminal.say(&detection.to_string());
    labels.iter().for_each(|labels| terminal.remark(&detection.accuracy(labels).to_string()));
    Ok(())
}

pub fn compare(paths: [&PathBuf; 2], output: &Path, reading: &Reading, terminal: &Terminal) -> Result<()> {
    check_output(output, paths.into_iter().chain(&reading.rules))?;
    let options = ReadOptions { needs_cases: true, skip_attributes: true, ..reading.options()? };
    let before = formats::read(&paths[..1], &options, terminal)?;
    let after = formats::read(&paths[1..], &options.after(&before), terminal)?;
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
    words: &[OsString],
    terminal: &Terminal,
) -> Result<()> {
    let path = output.as_deref().unwrap_or(Path::new("report.html"));
    report::check_notes(path)?;
    if output.is_none() && path.exists() && !report::is_page(path) {
        return Err(Error::Unsuitable(
            "report.html is here already and is not Tracelore's; give the page another name with -o".to_owned(),
        ));
    }
    check_output(path, input.files().chain(&judging.baseline))?;
    let (log, baseline) = read_both(input, judging, input.with_links()?, terminal)?;
    let options = DebriefOptions { learn: modelling.options(), detect: judging.options(modelling.options().seed) };
    let debrief = debrief(&log, baseline.borrowed(), &options, terminal)?;
    terminal.begin("Drawing", None);
    let paths: Vec<&PathBuf> = input.files().chain(&judging.baseline).chain(&output).collect();
    let page = report::page_with_remarks(&debrief, &without_folders(words, &paths), terminal);
    write_file(path, |out| out.write_all(page.as_bytes()))?;
    if path == Path::new("-") {
        return Ok(());
    }
    terminal.print(format!("{debrief}Wrote {}\n", path.display()))
}

/// The `words` of the command, with as few folders as tell its `paths` apart. Pages get passed around.
fn without_folders(words: &[OsString], paths: &[&PathBuf]) -> Vec<String> {
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let short = short_paths(&paths.iter().map(|path| &**path).collect::<Vec<_>>());
    let shorten = |word: &OsString| {
        let word = word.to_string_lossy();
        let cuts = paths.iter().zip(&short).filter_map(|(path, short)| Some((word.strip_suffix(&**path)?, short)));
        cuts.min_by_key(|(flag, _)| flag.len()).map_or_else(
            || word.to_string(),
            |(flag, short)| {
                format!("{flag}{}{short}", if short.len() > 1 && short.starts_with('-') { "./" } else { "" })
            },
        )
    };
    words.iter().map(shorten).collect()
}
