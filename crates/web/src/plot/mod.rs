//! Plots as inline SVG. They use CSS classes instead of colours, so the stylesheet can provide light and dark themes.

mod axis;

use askama::Template;

use self::axis::Axis;
pub use self::axis::Scale;

// The edges of the plotting area within the 380 × 250 image. The margins hold the labels.
const LEFT: f64 = 54.0;
const RIGHT: f64 = 362.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 206.0;

/// The number of series colours in plots.css.
const COLOURS: usize = 9;

/// SVG path commands for a circle, a square, a triangle and a diamond, each centred on the current point.
const MARKERS: [&str; 4] = [
    "m-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0",
    "m-2.2-2.2h4.4v4.4h-4.4z",
    "m0-3l2.9 5.2h-5.8z",
    "m0-3l3 3l-3 3l-3-3z",
];

/// How a series is drawn. Series differ in marker as well as colour, for colour-blind readers.
#[derive(Clone, Copy)]
pub enum SeriesStyle {
    /// Grey and dashed, for the baseline that the other series are compared with.
    Baseline,
    Nth(usize),
}

impl SeriesStyle {
    fn class(self) -> String {
        match self {
            Self::Baseline => "baseline".into(),
            Self::Nth(n) => format!("c{}", n % COLOURS),
        }
    }

    fn marker(self) -> &'static str {
        match self {
            Self::Baseline => MARKERS[0],
            Self::Nth(n) => MARKERS[n % MARKERS.len()],
        }
    }
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Shown on hover.
    pub hint: String,
}

pub struct Series {
    /// The name in the legend. A series with an empty name is left out of the legend.
    pub name: String,
    pub style: SeriesStyle,
    /// Neighbouring points are joined by a line if their x values differ by at most this much.
    pub longest_step: f64,
    pub points: Vec<Point>,
}

impl Series {
    fn lines(&self) -> impl Iterator<Item = &[Point]> {
        self.points.chunk_by(|a, b| b.x - a.x <= self.longest_step).filter(|line| line.len() > 1)
    }
}

/// A line or scatter plot.
#[derive(Template)]
#[template(path = "reports/plot.html")]
pub struct Plot {
    title: String,
    note: String,
    x_label: String,
    y_label: String,
    x_axis: Axis,
    y_axis: Axis,
    series: Vec<Series>,
}

impl Plot {
    /// `x` and `y` are each a label and a scale. `note` goes under the title, and may be empty.
    pub fn new(title: &str, note: &str, x: (&str, Scale), y: (&str, Scale), series: Vec<Series>) -> Self {
        let points = series.iter().flat_map(|series| &series.points);
        Self {
            title: title.into(),
            note: note.into(),
            x_label: x.0.into(),
            y_label: y.0.into(),
            x_axis: Axis::new(x.1, points.clone().map(|point| point.x)),
            y_axis: Axis::new(y.1, points.map(|point| point.y)),
            series,
        }
    }

    fn x(&self, value: &f64) -> String {
        format!("{:.1}", LEFT + self.x_axis.share(*value) * (RIGHT - LEFT))
    }

    fn y(&self, value: &f64) -> String {
        format!("{:.1}", BOTTOM - self.y_axis.share(*value) * (BOTTOM - TOP))
    }
}

pub struct Bar {
    pub name: String,
    pub style: SeriesStyle,
    pub value: f64,
    /// A confidence interval.
    pub interval: Option<(f64, f64)>,
}

impl Bar {
    /// Splits a name such as `ease:lambda=10` at the places where a line may break, so that numbers stay whole.
    fn name_in_parts(&self) -> impl Iterator<Item = &str> {
        self.name.split_inclusive([':', ','])
    }
}

/// A bar chart, sorted by descending value.
#[derive(Template)]
#[template(path = "reports/bars.html")]
pub struct Bars {
    title: String,
    note: String,
    longest: f64,
    bars: Vec<Bar>,
}

impl Bars {
    pub fn new(title: &str, note: &str, mut bars: Vec<Bar>) -> Self {
        bars.sort_by(|a, b| b.value.total_cmp(&a.value));
        let ends = bars.iter().map(|bar| bar.interval.map_or(bar.value, |(_, high)| high.max(bar.value)));
        Self { title: title.into(), note: note.into(), longest: ends.fold(f64::MIN_POSITIVE, f64::max), bars }
    }

    fn percent(&self, value: &f64) -> String {
        format!("{:.1}%", 100.0 * value / self.longest)
    }
}
