//! Models of a sharded log. Choices are made on a sample, and counts are taken everywhere.

use super::messages::Question;
use super::{Cluster, ShardedLog};
use crate::log::times::NO_DELAY;
use crate::log::{Censoring, LongPauses};
use crate::models::cases::{Cases, Encoded, Span, Step};
use crate::models::encoding::Encoding;
use crate::models::kinds::{Fitted, with_process};
use crate::models::step_delays::StepDelays;
use crate::models::timing::Timing;
use crate::models::training::{SAMPLED_DELAYS, checked_events, refuse_measurements};
use crate::models::{Endings, HmmOptions, LearnOptions, Learner, automaton, case_table, hmm, markov};
use crate::stats::{Sketches, thinned};
use crate::{Error, Model, Progress, Result, Table};

/// An automaton's structure, and an HMM's size and start, are learned from about this many events.
const SAMPLED_EVENTS: usize = 1_000_000;

impl ShardedLog {
    /// As [`Training`](crate::models::training::Training) would fit it to the whole log.
    fn encoding(&self, options: &LearnOptions, progress: &dyn Progress) -> Result<Encoding> {
        let timing = self.tips.clock().filter(|_| self.longest != NO_DELAY).map(|(_, unit)| {
            let is_sampled = thinned(self.event_count(), SAMPLED_DELAYS);
            let sample =
                self.delays.iter().filter(|sampled| is_sampled(&(sampled.0 as usize))).map(|sampled| sampled.1);
            Timing::fit(unit, sample.chain([self.longest]).collect(), &options.bins, self.first_delays)
        });
        let is_endless = options.endings == Endings::Auto
            && self.censoring(&LongPauses::default()).iter().all(|censoring| censoring.open_end);
        Ok(Encoding {
            events: checked_events(self.tips.event_types(), options.keep_secrets, progress)?,
            timing,
            endings: if is_endless { Endings::None } else { options.endings },
            mean_length: self.event_count() as f64 / self.case_count() as f64,
            reading: self.tips.reading().cloned(),
            others: None,
        })
    }

    /// The censoring of the cases under these `endings`.
    fn judged(&self, endings: Endings) -> Vec<Censoring> {
        if endings == Endings::Auto {
            self.censoring(&LongPauses::default())
        } else {
            vec![endings.unjudged(); self.case_count()]
        }
    }

    /// The events of `spans`, which are of the whole log, fetched from their shards.
    fn fetch(&self, cluster: &dyn Cluster, encoding: &Encoding, spans: &[Span]) -> Result<Encoded> {
        let (mut wanted, mut shards) = (vec![Vec::new(); self.members.len()], Vec::new());
        for events in spans.iter().map(|span| span.events()) {
            let case = self.case_ends.partition_point(|&end| end as usize <= events.start);
            let ((shard, own), first) = (self.homes[case], self.case_events(case).start);
            wanted[shard as usize].push((own, (events.start - first) as u32, (events.end - first) as u32));
            shards.push(shard as usize);
        }
        let answers: Vec<Vec<Vec<Step>>> =
            self.ask(cluster, &[], |shard| Question::Steps(encoding.clone(), wanted[shard].clone()))?;
        let (mut answers, mut encoded): (Vec<_>, _) =
            (answers.into_iter().map(Vec::into_iter).collect(), Encoded::default());
        for (span, shard) in spans.iter().zip(shards) {
            encoded.push(answers[shard].next().unwrap_or_default(), span.censoring, encoding.timing.is_some());
        }
        Ok(encoded)
    }

    /// Learns as [`Model::learn`] does. A Markov chain is the same as from the whole log, and so is an HMM that has a start.
    ///
    /// # Errors
    ///
    /// Those of the `cluster` and of the learner. An LSTM and weights are refused.
    pub fn learn(
        &self,
        cluster: &dyn Cluster,
        learner: &Learner,
        options: &LearnOptions,
        progress: &dyn Progress,
    ) -> Result<Model> {
        refuse_measurements(&self.tips)?;
        let options = LearnOptions { endings: learner.endings(options.endings)?, ..options.clone() };
        let (mut encoding, censoring) = match learner {
            Learner::Hmm(HmmOptions { start: Some(start), .. }) => {
                (start.encoding.clone(), self.judged(start.encoding.endings))
            }
            _ => (self.encoding(&options, progress)?, self.judged(options.endings)),
        };
        learner.adapt(&mut encoding);
        let spans = censoring
            .iter()
            .enumerate()
            .map(|(case, &censoring)| Span::new(self.case_events(case), censoring))
            .collect();
        let unfetched = Encoded { spans, ..Encoded::default() };
        let all = Cases::all(&encoding, &unfetched);
        let sample = |events: usize| self.fetch(cluster, &encoding, &all.sample(events, options.seed).spans);
        let on_sample = || learner.fit(&Cases::all(&encoding, &sample(SAMPLED_EVENTS)?), options.seed, progress);
        let fitted = match learner {
            Learner::Markov(chain) => {
                let order = chain.order_or(|| {
                    markov::choose_order(
                        &Cases::all(&encoding, &sample(markov::SAMPLED_EVENTS)?),
                        options.seed,
                        progress,
                    )
                })?;
                Fitted::Markov(markov::from_counts(
                    self.ask(cluster, &censoring, |_| Question::CountChain(encoding.clone(), order))?,
                    encoding.shape(),
                ))
            }
            Learner::Automaton(_) => match on_sample()? {
                Fitted::Automaton(sampled) if self.event_count() > SAMPLED_EVENTS => {
                    let censoring: Vec<Censoring> =
                        automaton::anchored(&all).spans.iter().map(|span| span.censoring).collect();
                    let tallies = self.ask(cluster, &censoring, |_| {
                        Question::CountAutomaton(encoding.clone(), sampled.structure().to_vec())
                    })?;
                    Fitted::Automaton(sampled.refitted(tallies, &encoding))
                }
                whole => whole,
            },
            Learner::Hmm(HmmOptions { weights: None, start, .. })
                if start.is_none() && self.event_count() <= SAMPLED_EVENTS =>
            {
                on_sample()?
            }
            Learner::Hmm(own @ HmmOptions { weights: None, .. }) => {
                let first = match own.start_parameters()? {
                    Some(given) => given,
                    None => on_sample()?.as_hmm().expect("an HMM was learned").parameters().clone(),
                };
                let prepared = cluster
                    .keep(self.requests(&censoring, |_| Question::PrepareHmm(encoding.clone(), first.clone())))?;
                let expect =
                    |parameters: &hmm::Parameters| self.ask(&*prepared, &[], |_| Question::Expect(parameters.clone()));
                Fitted::Hmm(hmm::distributed::resume(first, &all, own, &expect, progress)?)
            }
            _ => return Err(Self::unlearnable()),
        };
        let mut delays = StepDelays::default();
        if encoding.timing.is_some() {
            let sketches = self.ask(cluster, &censoring, |_| Question::SketchDelays(encoding.clone()))?;
            delays = StepDelays::of_steps(&Sketches::sum(sketches));
        }
        if encoding.timing.is_some() && !matches!(fitted, Fitted::Markov(_)) {
            let sample = sample(SAMPLED_EVENTS)?;
            with_process!(&fitted, process => {
                delays.add_states(process, &Cases::all(&encoding, &sample));
                delays.add_situations(process, &Cases::all(&encoding, &sample), options.seed);
            });
        }
        Ok(Model { encoding, fitted, delays: delays.into() })
    }

    /// The refusal of whatever a cluster cannot learn.
    #[doc(hidden)]
    pub fn unlearnable() -> Error {
        Error::Usage("a cluster learns automata, Markov chains, and HMMs without weights".to_owned())
    }

    /// The table of [`Run::case_table`](crate::models::Run::case_table).
    ///
    /// # Errors
    ///
    /// Those of the `cluster`.
    pub fn score(&self, cluster: &dyn Cluster, model: &Model) -> Result<Table<'_>> {
        let mut json = Vec::new();
        model.write_json(&mut json).map_err(Error::io("the model"))?;
        let scores =
            self.in_order(self.ask(cluster, &self.judged(model.encoding.endings), |_| Question::Score(json.clone()))?);
        Ok(case_table(&self.tips, scores, |case| self.case_events(case).len()))
    }
}
