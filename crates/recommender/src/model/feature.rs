//! The one way to declare features: a [`features!`] table with a line for each.

use bytemuck::Pod;

/// Declares a struct with an `f32` field for each feature, and a `measure` function that computes them all.
///
/// Each line is `name: Scale = expression;` or `name: Scale, Evidence = expression;`. The expression reads the input
/// that the header names. Trained and fitted weights are tied to a feature's name, so rename a feature when its
/// meaning changes.
macro_rules! features {
    ($(#[$doc:meta])* $table:ident from $input:ident: $type:ty {
        $($(#[$field_doc:meta])* $name:ident: $scale:ident $(, $evidence:ident)? = $value:expr;)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $table {
            $($(#[$field_doc])* pub $name: f32,)+
        }

        impl $crate::model::Features for $table {
            const NAME: &str = stringify!($table);
            const ALL: &[$crate::model::Feature] = &[$($crate::model::Feature {
                name: stringify!($name),
                scale: $crate::model::Scale::$scale,
                evidence: [$(Some($crate::model::Evidence::$evidence),)? None][0],
            }),+];
        }

        impl $table {
            /// Computes every feature of one candidate.
            #[inline]
            pub fn measure($input: $type) -> Self {
                Self { $($name: $crate::model::Scale::$scale.apply($value)),+ }
            }
        }
    };
}
pub(crate) use features;

/// One line of a [`features!`] table.
pub(crate) struct Feature {
    pub name: &'static str,
    pub scale: Scale,
    pub evidence: Option<Evidence>,
}

/// How a feature's value is transformed before a model sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// Unchanged.
    Raw,
    /// The square root, so that small shares still count.
    Root,
    /// The square root of its ratio to the largest value among the candidates, so that it means the same for every
    /// profile. [`Features::normalise`] applies this once all candidates are measured.
    Relative,
}

impl Scale {
    #[inline]
    pub fn apply(self, value: f32) -> f32 {
        if self == Self::Root { value.sqrt() } else { value }
    }
}

/// The kind of evidence that a feature measures. A link's reason names the kinds that its score depends on most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// The link's savers have links in common with the person.
    SharedLinks,
    /// The link's savers use the same tags as the person.
    SharedTags,
    /// The link's own tags.
    Tags,
    /// The link's site.
    Site,
    /// The words of the link's title and address.
    Words,
    /// The sentence model's vector of the link's title.
    Meaning,
}

/// A struct declared by [`features!`]. It holds either one candidate's values or a weight for each feature.
pub(crate) trait Features: Pod + Send + Sync {
    const NAME: &str;
    /// In the order of the fields.
    const ALL: &[Feature];

    #[inline]
    fn values(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline]
    fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline]
    fn dot(&self, weights: &Self) -> f32 {
        self.values().iter().zip(weights.values()).map(|(value, weight)| value * weight).sum()
    }

    /// A copy in which the features of one kind of evidence are 0.
    #[inline]
    fn without(mut self, evidence: Evidence) -> Self {
        let features = Self::ALL.iter().zip(self.values_mut());
        features
            .filter(|(feature, _)| feature.evidence == Some(evidence))
            .for_each(|(_, value)| *value = 0.0);
        self
    }

    /// Applies [`Scale::Relative`] across all the candidates of one list.
    fn normalise(rows: &mut [Self]) {
        for at in (0..Self::ALL.len()).filter(|&at| Self::ALL[at].scale == Scale::Relative) {
            let largest = rows.iter().map(|row| row.values()[at].abs()).fold(f32::MIN_POSITIVE, f32::max);
            for value in rows.iter_mut().map(|row| &mut row.values_mut()[at]) {
                *value = (*value / largest).abs().sqrt().copysign(*value);
            }
        }
    }
}
