//! The library, tested from outside. One binary, since each would link the whole library again.

mod automata;
mod bad_input;
mod chains;
mod contract;
mod detection;
mod edges;
mod model_file;
mod pages;
mod reading;
mod round_trips;
mod support;
