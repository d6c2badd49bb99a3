//! Counts smoothed by a Dirichlet prior, given as a mean and a weight in pseudo-counts.

/// `ln(x (x + 1) … (x + n − 1))`, of which a Dirichlet's marginal likelihood is a sum.
#[inline]
pub(crate) fn ln_rising(x: f64, n: u32) -> f64 {
    match n {
        0 => 0.0,
        1..=12 => (0..n).map(|k| x + f64::from(k)).product::<f64>().ln(),
        _ => ln_gamma(x + f64::from(n)) - ln_gamma(x),
    }
}

/// Stirling's series, good to 1e-9 and several times quicker than a correctly rounded function.
#[inline]
fn ln_gamma(x: f64) -> f64 {
    const HALF_LN_TWO_PI: f64 = 0.918_938_533_204_672_8;
    let stirling = |x: f64| {
        let inverse = 1.0 / x;
        let square = inverse * inverse;
        (x - 0.5) * x.ln() - x + HALF_LN_TWO_PI + inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square / 1260.0))
    };
    if x >= 8.0 { stirling(x) } else { stirling(x + 8.0) - ln_rising(x, 8) }
}

/// Each outcome's probability once `counts` have been seen.
pub(crate) fn posterior<'a>(counts: &'a [u32], mean: &'a [f64], weight: f64) -> impl Iterator<Item = f64> + 'a {
    let total = counts.iter().map(|&count| f64::from(count)).sum::<f64>() + weight;
    counts.iter().zip(mean).map(move |(&count, mean)| (f64::from(count) + weight * mean) / total)
}

/// The prior weight, among powers of two from 1/64 to 1,024, at which `evidence` peaks, climbing from `start`.
pub(crate) fn best_weight(start: f64, evidence: impl Fn(f64) -> f64) -> f64 {
    let (mut weight, mut best) = (start, evidence(start));
    for factor in [2.0, 0.5] {
        while (1.0 / 64.0..=1024.0).contains(&(weight * factor)) {
            let found = evidence(weight * factor);
            if found <= best + 1e-6 {
                break;
            }
            (weight, best) = (weight * factor, found);
        }
        if weight != start {
            break;
        }
    }
    weight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rising_factorials_agree_with_their_definition() {
        for x in [1e-7, 0.3, 1.0, 7.9, 8.0, 1500.0] {
            for n in [0, 1, 12, 13, 5000] {
                let wanted: f64 = (0..n).map(|k| (x + f64::from(k)).ln()).sum();
                assert!((ln_rising(x, n) - wanted).abs() < 1e-7, "{x} {n}");
            }
        }
    }

    #[test]
    fn the_climb_goes_either_way() {
        for peak in [0.125_f64, 1.0, 64.0] {
            assert_eq!(best_weight(1.0, |weight| -(weight / peak).ln().abs()), peak);
        }
    }
}
