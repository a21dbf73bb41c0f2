//! A sentence vector, quantised to one byte for each dimension.

/// A unit vector: each of [`values`](Self::values) times a scale.
///
/// Each vector has its own scale, which puts its largest value at ±127. With one shared scale, a typical value of a
/// 384-dimensional vector would have only about six levels.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    values: Box<[i8]>,
    /// One over the length of `values`.
    scale: f32,
}

impl Vector {
    /// Rebuilds a vector from its [`values`](Self::values). `None` if they are all zero.
    pub fn from_values(values: Box<[i8]>) -> Option<Self> {
        let square = dot(&values, &values);
        (square > 0).then(|| Self { values, scale: (square as f32).sqrt().recip() })
    }

    /// `None` if the values are all zero. They must be finite.
    pub(crate) fn quantise(values: &[f32]) -> Option<Self> {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self::from_values(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    /// One value for each dimension.
    pub fn values(&self) -> &[i8] {
        &self.values
    }

    /// The cosine between two vectors of one model.
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }
}

fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).map(|(&left, &right)| i32::from(left) * i32::from(right)).sum()
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn cosines_survive_quantising_at_any_length() {
        let left = Vector::quantise(&[3e-6, -4e-6]).unwrap();
        let right = Vector::quantise(&[500.0, 1200.0]).unwrap();
        assert_eq!(left.values(), [95, -127]);
        assert!((left.cosine(&right) - -33.0 / 65.0).abs() < 0.005);
        assert_eq!(Vector::quantise(&[0.0, 0.0]), None);
    }
}
