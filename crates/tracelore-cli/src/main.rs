//! The `tracelore` command.

fn main() -> std::process::ExitCode {
    tracelore_cli::main(std::env::args_os().skip(1).collect()).into()
}
