//! A file as blocks of text, and the loop that parses them on all threads.

mod fault;
mod parallel;
mod text;

pub use fault::Fault;
pub use parallel::{parse_blocks, parse_in_order};
pub use text::{Block, LineCounter, Text, after_last_line, count_lines, decode};
