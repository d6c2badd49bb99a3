//! Detection in a sharded log: shards score their cases, the driver judges all together, and shards give the reasons.

use super::messages::Question;
use super::{Cluster, ShardedLog};
use crate::detect::{Baseline, DetectOptions, Detection, Profile, Reason, sharded};
use crate::log::Log;
use crate::{Error, Result};

impl ShardedLog {
    /// Judges the cases as [`detect`](crate::detect::detect) does against a profile.
    ///
    /// Also gives the log that the verdicts are about, which has just one event of each case: its oddest.
    ///
    /// # Errors
    ///
    /// Those of the `cluster`, and `Error::Usage` if the options do not suit the profile.
    pub fn detect(
        &self,
        cluster: &dyn Cluster,
        profile: &Profile,
        options: &DetectOptions,
    ) -> Result<(Detection, Log)> {
        options.check(Baseline::Profile(profile))?;
        let (mut json, censoring) = (Vec::new(), self.censoring(&sharded::long_pauses(&self.tips, profile)));
        profile.write_json(&mut json).map_err(Error::io("the profile"))?;
        let scores = self.in_order(self.ask(cluster, &censoring, |_| Question::Detect(json.clone()))?);
        let decisions = sharded::decide(&scores, profile, options);
        let wanted = |shard: usize| {
            (0..).zip(&self.members[shard]).filter_map(|(own, &case)| Some((own, decisions[case].scorer?))).collect()
        };
        let reasons: Vec<Vec<(Reason, u32)>> =
            self.ask(cluster, &censoring, |shard| Question::Explain(json.clone(), wanted(shard)))?;
        let mut reasons: Vec<_> = reasons.into_iter().map(Vec::into_iter).collect();
        let cases = 0..self.case_count() as u32;
        let mut log = Log {
            case_ends: cases.map(|case| case + 1).collect(),
            lines: vec![0; self.case_count()],
            times: None,
            ..self.tips.clone()
        };
        let ruled = decisions.iter().zip(&self.homes).enumerate().map(|(case, (&decision, &(shard, _)))| {
            let reason = decision.scorer.and_then(|_| reasons[shard as usize].next()).map(|(reason, line)| {
                log.lines[case] = line;
                Box::new(Reason { steps: vec![case], ..reason })
            });
            (case, decision, reason)
        });
        Ok((Detection::of(self.case_count(), ruled, profile.group_by()), log))
    }
}
