//! The length of a tick, and lengths of time as people say them.

use serde::{Deserialize, Serialize};

use super::decimal::{Decimal, MAX_DECIMALS, power_of_ten};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;
/// Plain numbers are taken as times since 1970 if they lie between 1990 and 2100.
pub(crate) const EPOCH_SECONDS: std::ops::Range<i64> = 631_152_000..4_102_444_800;

/// What one tick of a log's time stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// A tick is 10^-`decimals` of the log's own unit.
    pub decimals: u8,
    /// Whether that unit is known to be the second. Plain numbers could be anything.
    pub seconds: bool,
}

/// Reads a length of time such as `90`, `1.5 min`, `20ms` or `1:30:00`, as seconds or as the log's own unit.
pub(crate) fn parse_duration(text: &str) -> Option<Decimal> {
    // As in a spreadsheet, `1:30` is hours and minutes, and `1:30.5` minutes and seconds.
    if let Some((hours, rest)) = text.split_once(':') {
        let (hours, (minutes, seconds)) = match rest.split_once(':') {
            None if rest.contains('.') => ("0", (hours, rest)),
            parts => (hours, parts.unwrap_or((rest, "0"))),
        };
        let (hours, minutes) =
            (hours.parse::<u32>().ok()?, minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?);
        let seconds = Decimal::parse(seconds).filter(|seconds| (0..MINUTE).contains(&seconds.ticks_at_most(0)))?;
        let whole =
            (HOUR * i64::from(hours) + MINUTE * i64::from(minutes)).checked_mul(power_of_ten(seconds.decimals))?;
        return Some(Decimal::new(whole.checked_add(seconds.digits)?, seconds.decimals));
    }
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = Decimal::parse(number.trim()).filter(|number| number.digits >= 0)?;
    let (factor, decimals) = match unit.trim() {
        "ms" => (1, 3),
        "" | "s" => (1, 0),
        "min" => (MINUTE, 0),
        "h" => (HOUR, 0),
        "d" => (DAY, 0),
        _ => return None,
    };
    Some(Decimal::new(number.digits.checked_mul(factor)?, number.decimals + decimals))
        .filter(|length| length.decimals <= MAX_DECIMALS)
}

impl Unit {
    /// The ticks in so many seconds, or so many of the log's own unit. None if that is no number, or too large.
    pub fn ticks(self, amount: f64) -> Option<i64> {
        Decimal::parse(&amount.to_string()).map(|amount| amount.ticks_at_most(self.decimals))
    }

    /// The same for a moment, which like one in a file may count milli-, micro- or nanoseconds since 1970.
    pub fn moment(self, number: f64) -> Option<i64> {
        let is_epoch = |seconds: &f64| self.seconds && EPOCH_SECONDS.contains(&(*seconds as i64));
        self.ticks([1e3, 1e6, 1e9].into_iter().map(|finer| number / finer).find(is_epoch).unwrap_or(number))
    }

    /// Whether a unit from a file is one that a log can have.
    pub(crate) fn is_sound(self) -> bool {
        self.decimals <= MAX_DECIMALS
    }

    /// `ticks` as an exact decimal number of seconds, or of the log's own unit.
    pub fn number(self, ticks: i64) -> String {
        Decimal::new(ticks, self.decimals).to_string()
    }

    /// [`Unit::number`] as a float.
    pub(crate) fn as_float(self, ticks: i64) -> f64 {
        ticks as f64 / power_of_ten(self.decimals) as f64
    }

    /// `ticks` in words such as "2 min 40 s". Parts below the two largest are cut off.
    pub fn phrase(self, ticks: i64) -> String {
        let whole = ticks / power_of_ten(self.decimals);
        let pair = |large: i64, large_name: &str, small: i64, small_name: &str| match whole % large / small {
            0 => format!("{} {large_name}", whole / large),
            rest => format!("{} {large_name} {rest} {small_name}", whole / large),
        };
        match whole {
            _ if !self.seconds => self.number(ticks),
            DAY.. => pair(DAY, "d", HOUR, "h"),
            HOUR.. => pair(HOUR, "h", MINUTE, "min"),
            MINUTE.. => pair(MINUTE, "min", 1, "s"),
            0 if ticks > 0 => format!("{} ms", self.number(ticks * 1000)),
            _ => format!("{} s", self.number(ticks)),
        }
    }

    /// [`Unit::phrase`] for a round number near `ticks`.
    pub(crate) fn rough_phrase(self, ticks: i64) -> String {
        self.phrase(self.roundest(ticks - ticks / 10, ticks.saturating_add(ticks / 10)))
    }

    /// The same, but within 2%.
    pub(crate) fn near_phrase(self, ticks: i64) -> String {
        self.phrase(self.roundest(ticks - ticks / 50, ticks.saturating_add(ticks / 50)))
    }

    /// `ticks` without the parts that [`Unit::phrase`] cuts off.
    pub(crate) fn as_phrased(self, ticks: i64) -> i64 {
        let one = power_of_ten(self.decimals);
        let smallest = [(DAY, HOUR), (HOUR, MINUTE), (MINUTE, 1)].into_iter().find(|(large, _)| ticks / one >= *large);
        smallest.filter(|_| self.seconds).map_or(ticks, |(_, small)| ticks - ticks % (small * one))
    }

    /// The roundest number of ticks from `low` to `high`, and of those the nearest to the middle.
    pub(crate) fn roundest(self, low: i64, high: i64) -> i64 {
        const CLOCK_STEPS: [i64; 15] = [
            100 * DAY,
            30 * DAY,
            10 * DAY,
            5 * DAY,
            DAY,
            12 * HOUR,
            6 * HOUR,
            HOUR,
            30 * MINUTE,
            10 * MINUTE,
            5 * MINUTE,
            MINUTE,
            30,
            10,
            5,
        ];
        let one = power_of_ten(self.decimals);
        let clock = CLOCK_STEPS.iter().filter(|_| self.seconds).map(|step| step * one);
        let tens = (0..=if self.seconds { self.decimals } else { 18 }).rev().map(power_of_ten);
        let middle = low.midpoint(high);
        (clock.chain(tens.flat_map(|ten| [ten, ten / 2])).filter(|&step| step > 0))
            .find_map(|step| {
                let below = middle - middle % step;
                let inside = [below, below.saturating_add(step)].into_iter().filter(|at| (low..=high).contains(at));
                inside.min_by_key(|at| at.abs_diff(middle))
            })
            .unwrap_or(middle)
    }

    /// A delay of `ticks` in this unit as a clock with the ticks of `other` would have shown it.
    #[inline]
    pub(crate) fn convert(self, ticks: i64, other: Self) -> i64 {
        match other.decimals.checked_sub(self.decimals) {
            Some(finer) => ticks.saturating_mul(power_of_ten(finer)),
            None => ticks / power_of_ten(self.decimals - other.decimals),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Unit = Unit { decimals: 3, seconds: true };

    #[test]
    fn delays_are_said_in_peoples_units() {
        let said = [0, 250, 2_500, 120_000, 160_000, 5_400_000, 90_000_000].map(|ticks| MILLISECOND.phrase(ticks));
        assert_eq!(said, ["0 s", "250 ms", "2.5 s", "2 min", "2 min 40 s", "1 h 30 min", "1 d 1 h"]);
        assert_eq!(Unit { decimals: 1, seconds: false }.phrase(1605), "160.5");
    }

    #[test]
    fn round_numbers_follow_the_clock() {
        assert_eq!(MILLISECOND.roundest(97_000, 131_000), 120_000);
        assert_eq!(MILLISECOND.roundest(1_234, 1_234), 1_234);
        assert_eq!(Unit { decimals: 0, seconds: false }.roundest(97, 131), 100);
    }
}
