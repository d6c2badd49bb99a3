//! The upper tail of the chi-squared distribution, as a logarithm.
//!
//! Strong splits have p-values far below the smallest `f64`, and must still be told apart.

const PRECISION: f64 = 1e-14;

/// `ln P(X ≥ statistic)` for `X` chi-squared with `freedom` degrees of freedom.
pub(crate) fn ln_tail(statistic: f64, freedom: u32) -> f64 {
    if freedom == 0 || statistic <= 0.0 {
        return 0.0;
    }
    // The regularised upper incomplete gamma function Q(a, x).
    let (a, x) = (f64::from(freedom) / 2.0, statistic / 2.0);
    let ln_factor = a * x.ln() - x - libm::lgamma(a);
    if x < a + 1.0 { (-(ln_factor.exp() * lower_series(a, x))).ln_1p() } else { ln_factor - upper_fraction(a, x).ln() }
}

/// The sum over n of xⁿ / (a (a + 1) … (a + n)).
fn lower_series(a: f64, x: f64) -> f64 {
    let (mut term, mut sum, mut divisor) = (1.0 / a, 1.0 / a, a);
    while term > sum * PRECISION {
        divisor += 1.0;
        term *= x / divisor;
        sum += term;
    }
    sum
}

/// Legendre's continued fraction, evaluated forwards by the ratios of successive convergents.
fn upper_fraction(a: f64, x: f64) -> f64 {
    let mut value = x + 1.0 - a;
    let (mut numerator_ratio, mut denominator_ratio) = (value, 0.0);
    for n in (1..100_000).map(f64::from) {
        let (above, beside) = (n * (a - n), x + 2.0 * n + 1.0 - a);
        numerator_ratio = beside + above / numerator_ratio;
        denominator_ratio = 1.0 / (beside + above * denominator_ratio);
        let change = numerator_ratio * denominator_ratio;
        value *= change;
        if (change - 1.0).abs() < PRECISION {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_freedom_agrees_with_the_poisson_sum() {
        for freedom in [2, 4, 10, 60, 400] {
            for statistic in [0.1, 3.0, 11.0, 59.0, 402.0, 1500.0, 1e6] {
                let x: f64 = statistic / 2.0;
                let terms: Vec<f64> =
                    (0..freedom / 2).map(f64::from).map(|k| k * x.ln() - x - libm::lgamma(k + 1.0)).collect();
                let top = terms.iter().copied().fold(f64::MIN, f64::max);
                let wanted = top + terms.iter().map(|term| (term - top).exp()).sum::<f64>().ln();
                let found = ln_tail(statistic, freedom);
                assert!(
                    (found - wanted).abs() < 1e-9 * (1.0 + wanted.abs()),
                    "{statistic} {freedom}: {found} {wanted}"
                );
            }
        }
    }

    #[test]
    fn one_degree_agrees_with_the_error_function() {
        for statistic in [0.01_f64, 1.0, 3.841, 30.0, 900.0] {
            assert!((ln_tail(statistic, 1) - libm::erfc((statistic / 2.0).sqrt()).ln()).abs() < 1e-9);
        }
    }
}
