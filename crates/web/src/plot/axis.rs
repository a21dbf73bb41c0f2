//! The scales and ticks of plot axes.

/// How values map to positions on an axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Linear, starting at 0.
    Linear,
    /// Logarithmic, for values of at least 1.
    Log,
    /// Linear in months since the year 0.
    Months,
}

pub struct Tick {
    pub value: f64,
    /// Empty for a minor tick.
    pub label: String,
}

pub struct Axis {
    scale: Scale,
    low: f64,
    high: f64,
    pub ticks: Vec<Tick>,
}

/// Maximum number of labels on an axis. More would overlap on a phone.
const MAX_LABELS: f64 = 6.0;

impl Axis {
    /// Chooses a range and ticks that cover all the values.
    pub fn new(scale: Scale, values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().reduce(f64::min).unwrap_or(1.0);
        let most = values.reduce(f64::max).unwrap_or(1.0);
        match scale {
            Scale::Linear => Self::linear(most),
            Scale::Log => Self::log(least, most),
            Scale::Months => Self::months(least, most),
        }
    }

    /// The position of a value along the axis, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Log => (value / self.low).ln() / (self.high / self.low).ln(),
            Scale::Linear | Scale::Months => (value - self.low) / (self.high - self.low),
        }
    }

    fn linear(most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        let decade = (most / MAX_LABELS).log10().floor() as i32;
        let step = round_numbers(decade).find(|step| most / step <= MAX_LABELS).unwrap_or(most);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let steps = (most / step - 1e-9).ceil();
        let tick = |at: u32| {
            let value = f64::from(at) * step;
            Tick { value, label: if at == 0 { "0".into() } else { format!("{value:.decimals$}") } }
        };
        let ticks = (0..=steps as u32).map(tick).collect();
        Self { scale: Scale::Linear, low: 0.0, high: steps * step, ticks }
    }

    fn log(least: f64, most: f64) -> Self {
        let first = least.log10().floor() as i32;
        let low = 10f64.powi(first);
        let high = round_numbers(first).find(|&end| end >= most && end > low).unwrap_or(most);
        let is_short = high / low <= 100.0;
        let tick = |(decade, digit): (i32, u8)| {
            let value = f64::from(digit) * 10f64.powi(decade);
            let is_labelled = digit == 1 || (is_short && matches!(digit, 2 | 5));
            Tick { value, label: if is_labelled { abbreviated(value) } else { String::new() } }
        };
        let marks = (first..).flat_map(|decade| (1..10).map(move |digit| (decade, digit)));
        let ticks = marks.map(tick).take_while(|tick| tick.value <= high).collect();
        Self { scale: Scale::Log, low, high, ticks }
    }

    fn months(first: f64, last: f64) -> Self {
        let (low, high) = (first - 0.5, last + 0.5);
        let years = round_numbers(0).map(|years| 12.0 * years);
        let mut steps = [1.0, 2.0, 3.0, 6.0].into_iter().chain(years);
        // Labels with only a year are shorter than those with a month, so more of them fit.
        let most = |step: f64| if step < 12.0 { MAX_LABELS } else { MAX_LABELS + 2.0 };
        let step = steps.find(|&step| (high - low) / step <= most(step)).unwrap_or(1.0) as usize;
        let tick = |month: usize| {
            let label = match step {
                12.. => (month / 12).to_string(),
                _ => format!("{}-{:02}", month / 12, month % 12 + 1),
            };
            Tick { value: month as f64, label }
        };
        let months = ((first as usize).next_multiple_of(step)..=last as usize).step_by(step);
        Self { scale: Scale::Months, low, high, ticks: months.map(tick).collect() }
    }
}

/// The sequence 1, 2, 5, 10, 20, 50… multiplied by ten to the power of `decade`.
fn round_numbers(decade: i32) -> impl Iterator<Item = f64> {
    (decade..f64::MAX_10_EXP).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(decade)))
}

fn abbreviated(value: f64) -> String {
    match value {
        1e6.. => format!("{}M", value / 1e6),
        1e3.. => format!("{}k", value / 1e3),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: &[f64]) -> String {
        let ticks = Axis::new(scale, values.iter().copied()).ticks;
        let labels: Vec<String> =
            ticks.into_iter().map(|tick| tick.label).filter(|label| !label.is_empty()).collect();
        labels.join(" ")
    }

    #[test]
    fn labels_are_round_numbers() {
        assert_eq!(labels(Scale::Linear, &[0.01, 0.073]), "0 0.02 0.04 0.06 0.08");
        assert_eq!(labels(Scale::Log, &[10.0, 100.0]), "10 20 50 100");
        assert_eq!(labels(Scale::Log, &[3.0, 1.3e6]), "1 10 100 1k 10k 100k 1M");
        assert_eq!(
            labels(Scale::Months, &[2005.0 * 12.0 + 7.0, 2011.0 * 12.0 + 4.0]),
            "2006 2007 2008 2009 2010 2011"
        );
        assert_eq!(labels(Scale::Months, &[2006.0 * 12.0, 2006.0 * 12.0 + 1.0]), "2006-01 2006-02");
    }

    #[test]
    fn a_log_axis_gives_each_decade_the_same_room() {
        assert!((Axis::new(Scale::Log, [1.0, 1000.0].into_iter()).share(10.0) - 1.0 / 3.0).abs() < 1e-12);
    }

    #[test]
    fn one_value_or_none_still_has_a_place() {
        for (scale, value) in [(Scale::Linear, 0.0), (Scale::Log, 1.0), (Scale::Months, 24_000.0)] {
            assert!((0.0..=1.0).contains(&Axis::new(scale, [value].into_iter()).share(value)));
            assert!(Axis::new(scale, [].into_iter()).share(1.0).is_finite());
        }
    }
}
