//! The `tracelore` command, which the Python package also runs. It only translates arguments and results: defaults and
//! checks are the library's.

mod arguments;
mod causes;
mod commands;
mod judge;
mod learn;
mod terminal;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::Parser;
use tracelore::Error;

use arguments::Arguments;
use terminal::Terminal;

/// Runs the command with these `words`, and returns its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let arguments = Arguments::parse_from(["tracelore".into()].into_iter().chain(words.iter().cloned()));
    // Without a handler an interrupted run still leaves earlier files whole, but a temporary one beside them.
    let _ = ctrlc::set_handler(terminal::interrupt);
    let terminal = Terminal::default();
    let done = start_threads(&arguments).and_then(|()| commands::run(arguments.command, &words, &terminal));
    terminal.clear();
    match done {
        Ok(()) => 0,
        // Whoever was reading, such as `head`, has had enough.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            let advice = if matches!(error, Error::NoCauses) { "; `tracelore rules` lists the packs" } else { "" };
            terminal.say(&format!("error: {}{advice}", terminal::with_flags(&error.to_string())));
            if matches!(error, Error::Usage(_)) { 2 } else { 1 }
        }
    }
}

fn start_threads(arguments: &Arguments) -> tracelore::Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().map_err(|error| Error::Usage(format!("the threads would not start ({error}); lower --threads")))
}
