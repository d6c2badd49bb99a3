//! The library, tested from outside. One binary, since each would link the whole library again.

mod acceptors;
mod automata;
mod bad_input;
mod chains;
mod choice;
mod contract;
mod detection;
mod edges;
mod hmms;
mod model_file;
mod pages;
mod reading;
mod refinement;
mod round_trips;
mod support;
