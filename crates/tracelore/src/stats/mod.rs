//! Statistics that know nothing of logs.

mod bins;
mod chi_squared;
mod dirichlet;
mod g_test;
mod quantiles;
mod random;

pub(crate) use bins::Bins;
pub(crate) use dirichlet::{best_weight, ln_rising, posterior};
pub(crate) use g_test::{GTest, POOLED_BELOW};
pub use quantiles::BoxPlot;
pub(crate) use quantiles::rank;
pub use random::DEFAULT_SEED;
pub(crate) use random::{Random, draw, seeded, thinned};
