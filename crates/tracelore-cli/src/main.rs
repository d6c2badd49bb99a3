//! The `tracelore` command. It only translates arguments and results: defaults and checks are the library's.

mod arguments;
mod causes;
mod commands;
mod judge;
mod learn;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use tracelore::Error;

use arguments::Arguments;
use terminal::Terminal;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // Without a handler an interrupted run still leaves earlier files whole, but a temporary one beside them.
    let _ = ctrlc::set_handler(terminal::interrupt);
    let terminal = Terminal::default();
    let done = start_threads(&arguments).and_then(|()| commands::run(arguments.command, &terminal));
    terminal.clear();
    match done {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has had enough.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            terminal.say(&format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}

fn start_threads(arguments: &Arguments) -> tracelore::Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().map_err(|error| Error::Usage(format!("the threads would not start ({error}); lower --threads")))
}
