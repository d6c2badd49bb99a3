//! The value of one field.

use std::borrow::Cow;
use std::fmt::Write;

/// An `i64` holds any number with this many digits.
const MOST_DIGITS: usize = 18;

/// A value of an attribute. Whatever its type, it can be spelled just as the log had it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// Anything that is not plainly a number.
    Text(&'a str),
    /// The number `digits` / 10^`decimals`. `1.50` has two decimals.
    Decimal {
        /// The number without its point.
        digits: i64,
        /// The digits after the point.
        decimals: u8,
    },
    /// A number from a format that stores floats.
    Float(f64),
}

impl<'a> Value<'a> {
    /// `text` as a decimal, if that would be spelled the same again. `007` and `1e3` stay text.
    #[inline]
    pub(crate) fn parse(text: &'a str) -> Self {
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let (mut digits, mut point) = (0_i64, None);
        if !matches!(unsigned, [b'0'..=b'9'] | [b'1'..=b'9', .., b'0'..=b'9'] | [b'0', b'.', .., b'0'..=b'9'])
            || unsigned.len() > MOST_DIGITS
        {
            return Self::Text(text);
        }
        for (at, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
                b'.' if point.is_none() => point = Some(at + 1),
                _ => return Self::Text(text),
            }
        }
        let decimals = point.map_or(0, |start| unsigned.len() - start) as u8;
        match unsigned.len() < text.len() {
            true if digits == 0 => Self::Text(text),
            is_negative => Self::Decimal { digits: if is_negative { -digits } else { digits }, decimals },
        }
    }

    pub(crate) fn whole(number: i64) -> Self {
        Self::Decimal { digits: number, decimals: 0 }
    }

    /// The value as a finite number, if it is one.
    pub fn number(self) -> Option<f64> {
        let number = match self {
            Self::Text(text) => text.parse().ok()?,
            Self::Decimal { digits, decimals } => digits as f64 / 10_f64.powi(decimals.into()),
            Self::Float(number) => number,
        };
        number.is_finite().then_some(number)
    }

    /// The value as the log spells it.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if let Self::Text(text) = self {
            return text.into();
        }
        let mut text = String::new();
        self.append_to(&mut text);
        text.into()
    }

    /// Adds [`Value::text`] to `out`.
    #[inline]
    pub(crate) fn append_to(self, out: &mut String) {
        match self {
            Self::Text(text) => out.push_str(text),
            Self::Float(number) => _ = write!(out, "{number}"),
            Self::Decimal { digits, decimals: 0 } => out.push_str(itoa::Buffer::new().format(digits)),
            Self::Decimal { digits, decimals } => {
                let mut buffer = itoa::Buffer::new();
                let size = buffer.format(digits.unsigned_abs());
                let (whole, fraction) = size.split_at(size.len().saturating_sub(decimals.into()));
                out.extend([if digits < 0 { "-" } else { "" }, if whole.is_empty() { "0" } else { whole }, "."]);
                out.extend(std::iter::repeat_n("0", usize::from(decimals) - fraction.len()).chain([fraction]));
            }
        }
    }
}

impl PartialEq<&str> for Value<'_> {
    fn eq(&self, text: &&str) -> bool {
        self.text() == *text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_text_is_spelled_again_as_it_was() {
        let letters = ["", "-", "0", "1", "5", ".", "e"];
        for mut code in 0..letters.len().pow(6) {
            let mut next = || {
                letters[{
                    let last = code % letters.len();
                    code /= letters.len();
                    last
                }]
            };
            let text: String = (0..6).map(|_| next()).collect();
            let value = Value::parse(&text);
            assert_eq!((value.text(), value.number()), (text.as_str().into(), Value::Text(&text).number()));
        }
        assert_eq!(Value::parse("-1.50"), Value::Decimal { digits: -150, decimals: 2 });
    }
}
