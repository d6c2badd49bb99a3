//! The library, tested from outside. One binary, since each would link the whole library again.

mod acceptors;
mod automata;
mod bad_input;
mod box_plot;
mod causes;
mod chains;
mod changes;
mod choice;
mod contract;
mod delays;
mod detection;
mod edges;
mod everyday;
mod fuzz;
mod hmms;
mod labelling;
mod limits;
mod long_memory;
mod model_file;
mod monitor;
mod pages;
mod raw_text;
mod reading;
mod refinement;
mod replay_oracle;
mod round_trips;
mod rule_files;
mod rule_packs;
mod secrets;
#[path = "../../examples/exercise/simulator.rs"]
mod simulator;
mod spreadsheets;
mod support;
mod traces;
mod untidy;
mod workshop;
