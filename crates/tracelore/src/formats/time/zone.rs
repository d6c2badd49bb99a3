//! Time zones: their short names in logs, and the zone of times that lack one.

use std::str::FromStr;

use jiff::SignedDuration;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::log::decimal::power_of_ten;
use crate::log::times::{EPOCH, Times, offset_minutes};
use crate::words::quoted;
use crate::{Error, Result};

/// In minutes ahead of UTC. A name with several uses has that of RFC 2822, and BST is British.
#[rustfmt::skip]
pub(super) const ZONES: [(&str, i16); 34] = [
    ("Z", 0), ("UT", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("WEST", 60), ("BST", 60), ("CET", 60), ("CEST", 120),
    ("EET", 120), ("EEST", 180), ("SAST", 120), ("MSK", 180), ("HKT", 480), ("SGT", 480), ("AWST", 480), ("JST", 540),
    ("KST", 540), ("ACST", 570), ("ACDT", 630), ("AEST", 600), ("AEDT", 660), ("NZST", 720), ("NZDT", 780),
    ("EST", -300), ("EDT", -240), ("CST", -360), ("CDT", -300), ("MST", -420), ("MDT", -360), ("PST", -480),
    ("PDT", -420), ("AKST", -540), ("AKDT", -480),
];
/// The last letter of every name, which rules most other words out.
pub(super) const ZONE_ENDINGS: [char; 4] = ['T', 'C', 'K', 'Z'];
/// These are passed over, and leave the time a local one.
pub(super) const AMBIGUOUS_ZONES: [&str; 5] = ["IST", "IDT", "AST", "ADT", "GST"];

/// A line may be this far out of order without the clock having gone back.
const LATE_SECONDS: i64 = 60;

/// A time zone. It parses from a name such as `Europe/Paris`, or an offset such as `+02:00`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let rules = DateTimeParser::new().parse_time_zone(name).map_err(|_| {
            Error::Usage(format!("{} is no time zone; give one such as Europe/Paris, UTC or +02:00", quoted(name)))
        })?;
        Ok(Self { name: name.to_owned(), rules })
    }
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name
    }
}

impl Zone {
    pub(super) fn fixed(minutes: i16) -> Self {
        let offset = Offset::from_seconds(60 * i32::from(minutes)).unwrap_or(Offset::UTC);
        Self { name: if minutes == 0 { "UTC".to_owned() } else { offset.to_string() }, rules: TimeZone::fixed(offset) }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Takes local `times` to be in this zone. The hour that comes twice in autumn is the second one once the clock
    /// has gone back within it.
    pub(super) fn localise(&self, times: &mut Times) {
        let one = power_of_ten(times.unit.decimals);
        let mut in_fold: Option<(i64, bool)> = None;
        for ticks in &mut times.ticks {
            let seconds = ticks.div_euclid(one);
            let local = EPOCH.saturating_add(SignedDuration::from_secs(seconds));
            let earlier = in_fold.take();
            let offset = match self.rules.to_ambiguous_timestamp(local).offset() {
                AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => offset,
                AmbiguousOffset::Fold { before, after } => {
                    let is_second =
                        earlier.is_some_and(|(latest, is_second)| is_second || seconds + LATE_SECONDS < latest);
                    in_fold = Some((seconds, is_second));
                    if is_second { after } else { before }
                }
            };
            let minutes = offset_minutes(Some(offset));
            *ticks = ticks.saturating_sub(60 * i64::from(minutes) * one);
            times.offsets.push(minutes);
        }
    }
}
