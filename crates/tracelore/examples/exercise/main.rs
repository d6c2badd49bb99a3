//! Writes the messages of a simulated training exercise to standard output.
//!
//! `cargo run --release --example exercise -- [UNITS [SEED [TRUTH.csv]]]`
//!
//! The truth has a row for each causal edge, and one for each unit that was made to behave oddly.

mod simulator;

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let units = arguments.next().map_or(Ok(283), |units| units.parse())?;
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    let mut out = BufWriter::new(io::stdout().lock());
    let truth = simulator::simulate(units, seed, &mut out)?;
    out.flush()?;
    if let Some(path) = arguments.next() {
        let mut file = BufWriter::new(File::create(path)?);
        writeln!(file, "cause_line,effect_line,odd_unit,oddity")?;
        truth.edges.iter().try_for_each(|(cause, effect)| writeln!(file, "{cause},{effect},,"))?;
        truth.odd_units.iter().try_for_each(|(unit, oddity)| writeln!(file, ",,{unit},{oddity:?}"))?;
        file.flush()?;
    }
    Ok(())
}
