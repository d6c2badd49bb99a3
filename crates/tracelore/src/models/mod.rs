//! Generative models of cases, behind one interface: [`Model`].
//!
//! A log is first put in a model's terms, the same for every kind: an alphabet, bins for delays, and which cases are
//! open at an end. Each kind then has its options, its learner and its fitted form in a folder of its own.

mod any;
mod auto;
pub(crate) mod automaton;
mod background;
pub(crate) mod cases;
mod decode;
mod encode;
pub(crate) mod encoding;
mod file;
mod graph;
pub(crate) mod hmm;
pub(crate) mod kinds;
mod label;
pub(crate) mod lstm;
pub(crate) mod markov;
mod model;
mod options;
pub(crate) mod process;
mod run;
mod sample;
pub(crate) mod step_delays;
pub(crate) mod timing;
pub(crate) mod training;

pub use any::AnyModel;
pub use auto::{Comparison, Entry};
pub use automaton::{Acceptor, AcceptorOptions, AutomatonOptions, Method, RandomAutomaton};
pub use decode::DecodeOptions;
pub use graph::{Edge, Graph, Node};
#[doc(hidden)]
pub use hmm::{BaumWelch, Observations, TextbookHmm};
pub use hmm::{Curve, History, HmmOptions, Matrices, StateRange, Trial};
pub use kinds::Learner;
pub use label::{LabelMethod, LabelOptions, Labeller, Labelling, MethodComparison, MethodTrial, Templates};
pub use lstm::LstmOptions;
pub use markov::MarkovOptions;
pub use model::Model;
pub use options::{BinChoice, Endings, LearnOptions};
pub use process::Terms;
pub(crate) use run::case_table;
pub use run::{Prediction, Run};
pub use sample::SampleOptions;
