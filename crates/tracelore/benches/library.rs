//! Times the library's calls on given files, without start-up or output.
//!
//! `cargo bench -- read LOG` reads a log, attributes included. `cargo bench -- apply MODEL LOG` scores and decodes it.

use std::hint::black_box;
use std::time::Instant;

use tracelore::formats::{ReadOptions, read};
use tracelore::{Model, Result, Silent};

/// Prints the best of at least three runs of `work`, and of as many as fit in a second.
fn time<T>(name: &str, events: usize, work: impl Fn() -> T) {
    let (begun, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || begun.elapsed().as_secs() < 1 {
        let start = Instant::now();
        let result = black_box(work());
        times.push(start.elapsed().as_secs_f64());
        drop(result);
    }
    let best = times.into_iter().fold(f64::MAX, f64::min);
    println!("{name}: {best:.4} s, {:.1} ns an event", best * 1e9 / events as f64);
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["read", path] => {
            let load = || read(&[path], &ReadOptions::default(), &Silent);
            time("read", load()?.event_count(), load);
        }
        ["apply", model, path] => {
            let model = Model::load(model.as_ref())?;
            let log = read(&[path], &model.read_options(ReadOptions::default()), &Silent)?;
            let run = model.run(&log, &Silent);
            time("encode", log.event_count(), || model.run(&log, &Silent));
            time("score", log.event_count(), || run.log_probabilities());
            time("decode", log.event_count(), || run.states());
        }
        _ => println!("Give `read LOG` or `apply MODEL LOG`, with absolute paths."),
    }
    Ok(())
}
