//! Quantiles, and the box plot made from them.

/// The value that has `share` of the `sorted` values before it, of which there must be one at least.
pub(crate) fn rank<T: Copy>(sorted: &[T], share: f64) -> T {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

/// Tukey's summary of a set of numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoxPlot {
    /// The lowest value within the fences.
    pub low_whisker: f64,
    /// The first quartile.
    pub lower_quartile: f64,
    /// The median.
    pub median: f64,
    /// The third quartile.
    pub upper_quartile: f64,
    /// The highest value within the fences.
    pub high_whisker: f64,
    /// One and a half times the box's length below the box. Lower values are outliers.
    pub low_fence: f64,
}

impl BoxPlot {
    /// Summarises `values`, interpolating the quartiles between neighbours. None if there are no values.
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        let last = values.len().checked_sub(1)?;
        values.sort_unstable_by(f64::total_cmp);
        let [lower_quartile, median, upper_quartile] = [0.25, 0.5, 0.75].map(|share| {
            let place = share * last as f64;
            let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
            below + (above - below) * place.fract()
        });
        let reach = 1.5 * (upper_quartile - lower_quartile);
        let low_fence = lower_quartile - reach;
        let low_whisker = *values.iter().find(|&&value| value >= low_fence)?;
        let high_whisker = *values.iter().rfind(|&&value| value <= upper_quartile + reach)?;
        Some(Self { low_whisker, lower_quartile, median, upper_quartile, high_whisker, low_fence })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_plot_worked_by_hand() {
        let plot = BoxPlot::of(vec![4.0, -20.0, 1.0, 2.0, 3.0, 5.0]).unwrap();
        assert_eq!((plot.lower_quartile, plot.median, plot.upper_quartile), (1.25, 2.5, 3.75));
        assert_eq!((plot.low_fence, plot.low_whisker, plot.high_whisker), (-2.5, 1.0, 5.0));
        assert_eq!(BoxPlot::of(Vec::new()), None);
    }
}
