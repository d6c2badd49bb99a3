//! Statistics that know nothing of logs.

mod bins;
mod chi_squared;
mod dirichlet;
mod distribution;
mod g_test;
mod lbfgs;
mod quantiles;
mod random;
mod two_samples;
mod witten_bell;

pub(crate) use bins::Bins;
pub(crate) use chi_squared::ln_tail as chi_squared_ln_tail;
pub(crate) use dirichlet::{best_weight, ln_rising, posterior};
pub(crate) use distribution::{Bucket, Distribution, Sketches, common_divisor};
pub(crate) use g_test::{GTest, POOLED_BELOW};
pub(crate) use lbfgs::Lbfgs;
pub(crate) use quantiles::{BoxPlot, rank};
pub use random::DEFAULT_SEED;
pub(crate) use random::{Random, draw, scattered, seeded, thinned};
pub(crate) use two_samples::{discoveries, rank_sum_ln_p, share_evidence};
pub(crate) use witten_bell::WittenBell;
