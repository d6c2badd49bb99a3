//! The table of generative kinds, from which every list of them is made.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cases::Cases;
use super::encoding::Encoding;
use super::process::Process;
use crate::{Progress, Result};

/// A [`Process`] that can be learned and stored.
pub(crate) trait Kind: Process + Sized {
    type Options;
    /// Its part of a model file.
    type Saved: Serialize + DeserializeOwned;

    fn learn(cases: &Cases, options: &Self::Options, seed: u64, progress: &dyn Progress) -> Result<Self>;
    fn save(&self) -> Self::Saved;
    /// None if `saved` is damaged.
    fn load(saved: Self::Saved, encoding: &Encoding) -> Option<Self>;
}

/// The first token must be `$`, which the inner macro needs and cannot otherwise be written.
macro_rules! kinds {
    ($d:tt $($(#[$doc:meta])* $variant:ident($options:ty) = $name:literal => $kind:ty,)+) => {
        /// A kind of model, with the options that are its own.
        #[derive(Clone, Debug)]
        pub enum Learner {
            $($(#[$doc])* $variant($options),)+
        }

        #[derive(Clone, Debug)]
        pub(crate) enum Fitted {
            $($variant($kind),)+
        }

        /// What a model file holds.
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub(super) enum Saved {
            $(#[serde(rename = $name)] $variant(Box<<$kind as Kind>::Saved>),)+
            Acceptor(Vec<super::automaton::State>),
            Labeller(Box<super::label::SavedLabeller>),
        }

        impl Learner {
            pub(crate) fn fit(&self, cases: &Cases, seed: u64, progress: &dyn Progress) -> Result<Fitted> {
                match self {
                    $(Self::$variant(options) => <$kind>::learn(cases, options, seed, progress).map(Fitted::$variant),)+
                }
            }
        }

        impl Fitted {
            pub(super) fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)+
                }
            }

            pub(super) fn save(&self) -> Saved {
                match self {
                    $(Self::$variant(fitted) => Saved::$variant(fitted.save().into()),)+
                }
            }

            /// None if `saved` is damaged, or is not generative.
            pub(super) fn load(saved: Saved, encoding: &Encoding) -> Option<Self> {
                match saved {
                    $(Saved::$variant(saved) => <$kind>::load(*saved, encoding).map(Self::$variant),)+
                    Saved::Acceptor(_) | Saved::Labeller(_) => None,
                }
            }
        }

        /// Evaluates `body` with `process` bound to the [`Process`] in a [`Fitted`], compiled apart for each kind.
        macro_rules! with_process {
            ($d fitted:expr, $d process:ident => $d body:expr) => {
                match $d fitted {
                    $($crate::models::kinds::Fitted::$variant($d process) => $d body,)+
                }
            };
        }
        pub(crate) use with_process;
    };
}

kinds! { $
    /// A timed automaton.
    Automaton(super::AutomatonOptions) = "automaton" => super::automaton::Automaton,
    /// A Markov chain.
    Markov(super::MarkovOptions) = "markov" => super::markov::Chain,
    /// A hidden Markov model.
    Hmm(super::HmmOptions) = "hmm" => super::hmm::Hmm,
    /// A recurrent network.
    Lstm(super::LstmOptions) = "lstm" => super::lstm::Lstm,
}
