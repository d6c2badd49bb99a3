//! The commands that hold a log against normal behaviour.

use std::ffi::OsString;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracelore::debrief::{DebriefOptions, change_table, debrief};
use tracelore::detect::{self, Baseline, Profile, read_labels};
use tracelore::formats::{self, ReadOptions};
use tracelore::{DEFAULT_SEED, Error, Log, Progress, Result, check_output, report, short_paths, write_file};

use crate::arguments::{Detect, Input, Judging, Modelling, Reading, Watch};
use crate::terminal::Terminal;

/// What stands for normal behaviour, held for as long as it is needed.
pub enum Normal {
    Itself,
    Log(Arc<Log>),
    Profile(Arc<Profile>),
}

impl Normal {
    pub fn baseline(&self) -> Baseline<'_> {
        match self {
            Self::Itself => Baseline::Itself,
            Self::Log(log) => Baseline::Log(log),
            Self::Profile(profile) => Baseline::Profile(profile),
        }
    }
}

/// A log and its baseline, read in the same way.
fn read_both(input: &Input, judging: &Judging, options: ReadOptions, terminal: &Terminal) -> Result<(Log, Normal)> {
    let options = judging.options(DEFAULT_SEED).profile.read_options(options);
    let normal = match &judging.baseline[..] {
        [] => Normal::Itself,
        [path] if Profile::is_at(path) => Normal::Profile(Profile::load(path)?.into()),
        paths => {
            Normal::Log(formats::read(paths, &ReadOptions { infers_links: false, ..options.clone() }, terminal)?.into())
        }
    };
    Ok((formats::read(&input.logs, &normal.baseline().read_options(options), terminal)?, normal))
}

pub(crate) fn detect(
    Detect { judging, seed, unusual, labels, output, input }: &Detect,
    terminal: &Terminal,
) -> Result<()> {
    check_output(&output.path, input.files().chain(&judging.baseline).chain(labels))?;
    let (log, normal) = read_both(input, judging, input.options()?, terminal)?;
    let labels = labels.as_ref().map(|path| read_labels(path, &log, terminal)).transpose()?;
    let detection = detect::detect(&log, normal.baseline(), &judging.options(seed.value), terminal)?;
    terminal.show(if *unusual { detection.unusual_table(&log) } else { detection.table(&log) }, &output.path)?;
    terminal.say(&detection.to_string());
    labels.iter().for_each(|labels| terminal.remark(&detection.accuracy(labels).to_string()));
    Ok(())
}

pub(crate) fn compare(paths: [&PathBuf; 2], output: &Path, reading: &Reading, terminal: &Terminal) -> Result<()> {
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

pub(crate) fn watch(arguments: &Watch, terminal: &Terminal) -> Result<()> {
    let (profile, mut out) = (Profile::load(&arguments.profile)?, BufWriter::new(io::stdout().lock()));
    terminal.stop_gently();
    let reading = ReadOptions { skip_attributes: true, ..arguments.reading.options()? };
    let watched = tracelore::watch::watch(&profile, &arguments.log, reading, &arguments.options(), &mut out, terminal)?;
    terminal.remark(&watched.to_string());
    Ok(())
}

pub(crate) fn write_debrief(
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
    let (log, normal) = read_both(input, judging, input.with_links()?, terminal)?;
    let options = DebriefOptions { learn: modelling.options(), detect: judging.options(modelling.options().seed) };
    let debrief = debrief(&log, normal.baseline(), &options, terminal)?;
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
