//! Progress and remarks on standard error, and tables on standard output.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tracelore::formats::write_table;
use tracelore::{Progress, Result, Table, printable, spell_options, write_file};

static STOPS_GENTLY: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Answers Ctrl-C: at once, unless the command wants to finish by itself and this is the first time.
pub fn interrupt() {
    if IS_INTERRUPTED.swap(true, Ordering::Relaxed) || !STOPS_GENTLY.load(Ordering::Relaxed) {
        tracelore::abandon(130);
    }
}

/// Shows one bar at a time, and none unless standard error is a terminal.
#[derive(Default)]
pub struct Terminal {
    bar: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    fn bar(&self) -> std::sync::MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Has Ctrl-C only cancel the work.
    pub fn stop_gently(&self) {
        STOPS_GENTLY.store(true, Ordering::Relaxed);
    }

    /// Takes the bar away, as must be done before printing results.
    pub fn clear(&self) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
    }

    /// Writes a line to standard error.
    pub fn say(&self, text: &str) {
        // With nowhere to report a failure to report, it is ignored.
        let say = || text.lines().for_each(|line| _ = writeln!(io::stderr(), "{}", printable(line)));
        match &*self.bar() {
            Some(bar) => bar.suspend(say),
            None => say(),
        }
    }

    /// Writes `text` to standard output.
    pub fn print(&self, text: impl std::fmt::Display) -> Result<()> {
        self.clear();
        write_file(Path::new("-"), |out| write!(out, "{text}"))
    }

    /// Writes `table` to `path`, in aligned columns if that is a terminal.
    pub fn show(&self, table: Table, path: &Path) -> Result<()> {
        // Rows are made as they are written, but whatever reads a pipe may be using the screen.
        if path == Path::new("-") {
            self.clear()
        } else {
            self.begin("Writing", None)
        }
        if is_screen(path) { write_file(path, |out| table.write_aligned(out)) } else { write_table(table, path) }
    }
}

/// One of the library's messages, with its options as flags that can be pasted into a shell.
pub fn with_flags(message: &str) -> String {
    let is_bare = |value: &str| value.chars().all(|letter| letter.is_ascii_alphanumeric() || "-.".contains(letter));
    spell_options(message, |name, value| {
        let value = value.map(|value| if is_bare(value) { format!(" {value}") } else { format!(" '{value}'") });
        format!("--{}{}", name.replace('_', "-"), value.unwrap_or_default())
    })
}

/// Whether `path` stands for standard output, and that is a terminal.
pub fn is_screen(path: &Path) -> bool {
    path == Path::new("-") && io::stdout().is_terminal()
}

impl Progress for Terminal {
    fn begin(&self, task: &str, total: Option<u64>) {
        self.clear();
        if !io::stderr().is_terminal() {
            return;
        }
        let (bar, template) = match total {
            Some(total) => (ProgressBar::new(total), "{msg} {bar:30} {percent}% {elapsed}"),
            None => (ProgressBar::new_spinner(), "{msg} {spinner} {elapsed}"),
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_message(task.to_owned());
        bar.enable_steady_tick(Duration::from_millis(120));
        *self.bar() = Some(bar);
    }

    fn advance(&self, steps: u64) {
        self.bar().iter().for_each(|bar| bar.inc(steps));
    }

    fn cancelled(&self) -> bool {
        IS_INTERRUPTED.load(Ordering::Relaxed)
    }

    fn remark(&self, text: &str) {
        self.say(&printable(&with_flags(text)));
    }
}
