//! A linear scale from values to pixels, with round numbers to mark on it.

pub(super) struct Axis {
    least: f64,
    most: f64,
    /// Where `least` and `most` are drawn.
    pixels: [f64; 2],
}

impl Axis {
    /// An axis that holds all `values`, with a little room at each end.
    pub fn over(values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let (least, most) =
            values.into_iter().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        let (least, most) = if least <= most { (least, most) } else { (0.0, 0.0) };
        let room = (0.03 * (most - least)).max(1e-3);
        Self { least: least - room, most: most + room, pixels }
    }

    pub fn at(&self, value: f64) -> f64 {
        let share = (value - self.least) / (self.most - self.least);
        (10.0 * (self.pixels[0] + share * (self.pixels[1] - self.pixels[0]))).round() / 10.0
    }

    /// At most about `count` marks, no closer than `least_step`, each with its place and its text.
    pub fn ticks(&self, count: usize, least_step: f64) -> impl Iterator<Item = (f64, String)> {
        let rough = ((self.most - self.least) / count as f64).max(least_step);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * power);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let values = ((self.least / step).ceil() as i64..=(self.most / step).floor() as i64)
            .map(move |index| index as f64 * step);
        values.take(2 * count).map(move |value| (self.at(value), format!("{value:.decimals$}")))
    }
}
