//! Decimal numbers read and written without floats.

/// Digits beyond this many decimal places are rounded away.
pub(crate) const MAX_DECIMALS: u8 = 9;

/// The number `digits` / 10^`decimals`, with no trailing zeros after the point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub digits: i64,
    pub decimals: u8,
}

impl Decimal {
    /// Reads forms such as `12`, `-0.50` and `1.5e-3`. None for anything else, or a number too large.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(|digits| Self { digits, decimals: 0 }).or_else(|| Self::parse_fractional(text))
    }

    fn parse_fractional(text: &str) -> Option<Self> {
        let (mut digits, mut places, mut any_digit, mut after_point) = (0_i128, 0_i32, false, false);
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        for (at, byte) in unsigned.bytes().enumerate() {
            match byte {
                b'0'..=b'9' if digits < 10_i128.pow(36) => {
                    digits = digits * 10 + i128::from(byte - b'0');
                    places += i32::from(after_point);
                    any_digit = true;
                }
                b'0'..=b'9' if after_point => {}
                b'.' if !after_point => after_point = true,
                b'e' | b'E' => {
                    places -= i32::from(unsigned[at + 1..].parse::<i16>().ok()?);
                    break;
                }
                _ => return None,
            }
        }
        let kept = places.clamp(0, MAX_DECIMALS.into());
        if places != kept {
            let factor = 10_i128.checked_pow(places.abs_diff(kept));
            digits =
                if places < 0 { digits.checked_mul(factor?)? } else { factor.map_or(0, |by| (digits + by / 2) / by) };
        }
        let mut decimals = kept as u8;
        while i64::try_from(digits).is_err() && decimals > 0 && digits % 10 == 0 {
            (digits, decimals) = (digits / 10, decimals - 1);
        }
        let digits = i64::try_from(if text.starts_with('-') { -digits } else { digits }).ok()?;
        any_digit.then(|| Self::new(digits, decimals))
    }

    #[inline]
    pub fn new(mut digits: i64, mut decimals: u8) -> Self {
        while decimals > 0 && digits % 10 == 0 {
            (digits, decimals) = (digits / 10, decimals - 1);
        }
        Self { digits, decimals }
    }

    /// The number in billionths, for comparing.
    pub fn nanos(self) -> i128 {
        i128::from(self.digits) * i128::from(power_of_ten(MAX_DECIMALS - self.decimals))
    }

    /// The greatest count of 10^-`decimals` that is not above this number.
    pub fn ticks_at_most(self, decimals: u8) -> i64 {
        Self { digits: -self.digits, ..self }.ticks_at_least(decimals).saturating_neg()
    }

    /// The least count of 10^-`decimals` that is not below this number.
    pub fn ticks_at_least(self, decimals: u8) -> i64 {
        match decimals.checked_sub(self.decimals) {
            Some(finer) => self.digits.saturating_mul(power_of_ten(finer)),
            None => -(-self.digits).div_euclid(power_of_ten(self.decimals - decimals)),
        }
    }
}

#[inline]
pub(crate) fn power_of_ten(exponent: u8) -> i64 {
    10_i64.pow(exponent.into())
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.decimals == 0 {
            return write!(out, "{}", self.digits);
        }
        let (size, one) = (self.digits.unsigned_abs(), power_of_ten(self.decimals) as u64);
        let sign = if self.digits < 0 { "-" } else { "" };
        write!(out, "{sign}{}.{:0width$}", size / one, size % one, width = self.decimals.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_kept_exactly() {
        for (text, wanted) in [
            ("12", "12"),
            ("+3.0", "3"),
            ("-0.050", "-0.05"),
            (".5", "0.5"),
            ("1.5e-3", "0.0015"),
            ("1.7E9", "1700000000"),
            ("0.30000000000000004", "0.3"),
            ("1700000000.123456789", "1700000000.123456789"),
            ("1700000000000.000000000", "1700000000000"),
            ("1e-300", "0"),
        ] {
            assert_eq!(Decimal::parse(text).unwrap().to_string(), wanted);
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "-", ".", "e5", "1e", "1.2.3", "1,5", "NaN", "inf", "1e30", "2024-01-05", "--1"] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }
}
