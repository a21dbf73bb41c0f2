//! Plots as inline SVG. They carry classes and no colours, so that one stylesheet draws them light or dark.

mod axis;

use askama::Template;

use self::axis::Axis;
pub use self::axis::Scale;

// The frame within the 380 × 250 picture. The rest is for labels.
const LEFT: f64 = 54.0;
const RIGHT: f64 = 362.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 206.0;

/// How many colours plots.css has.
const COLOURS: usize = 9;

/// A circle, a square, a triangle and a diamond around the current point.
const MARKERS: [&str; 4] = [
    "m-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0",
    "m-2.2-2.2h4.4v4.4h-4.4z",
    "m0-3l2.9 5.2h-5.8z",
    "m0-3l3 3l-3 3l-3-3z",
];

/// How a series is drawn. Colour and marker both change, for those who cannot tell the colours apart.
#[derive(Clone, Copy)]
pub enum Pen {
    /// Grey and dashed, for what the others are measured against.
    Baseline,
    Nth(usize),
}

impl Pen {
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
    /// For the legend, which a plot has if its series have names.
    pub name: String,
    pub pen: Pen,
    /// A line joins two points that are no further apart than this along x.
    pub longest_step: f64,
    pub points: Vec<Point>,
}

impl Series {
    fn lines(&self) -> impl Iterator<Item = &[Point]> {
        self.points.chunk_by(|a, b| b.x - a.x <= self.longest_step).filter(|line| line.len() > 1)
    }
}

/// Series over two axes.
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
    pub pen: Pen,
    pub value: f64,
    /// A confidence interval.
    pub interval: Option<(f64, f64)>,
}

impl Bar {
    /// Where a line may break in `ease:lambda=10`, which must not be in the number.
    fn name_in_parts(&self) -> impl Iterator<Item = &str> {
        self.name.split_inclusive([':', ','])
    }
}

/// A value for each of several names, greatest first.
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
