//! Choosing a ranker's settings.

use std::str::FromStr;

use tagcube_recommender::Error;

use crate::task::Task;

/// The limit on a grid's size, because each setting needs an evaluation of its own.
const MOST_SETTINGS: usize = 500;

/// `NAME[:key=a/b/c,…]`: a ranker with every combination of those values. It is shown as it was written.
#[derive(Clone, derive_more::Display)]
#[display("{text}")]
pub struct Grid<R> {
    text: String,
    /// Never empty. The last key changes fastest.
    settings: Vec<R>,
}

impl<R: FromStr<Err = Error>> FromStr for Grid<R> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let settings = expanded(text)?.iter().map(|setting| setting.parse()).collect::<Result<_, _>>()?;
        Ok(Self { text: text.into(), settings })
    }
}

impl<R> Grid<R> {
    /// Every combination of the values. There is at least one.
    pub fn settings(&self) -> &[R] {
        &self.settings
    }

    /// The setting with the highest nDCG at `k`. The first one wins a tie. `done` is called once per setting and
    /// case.
    ///
    /// # Errors
    /// Like [`Task::measure`].
    pub fn best(
        &self,
        validation: &impl Task<Ranker = R>,
        k: usize,
        done: impl Fn() + Sync,
    ) -> Result<&R, Error> {
        let mut best = (&self.settings[0], f64::MIN);
        for setting in &self.settings {
            let ndcg = validation.measure(setting, &[k], &done)?.0[0].mean.ndcg;
            if ndcg > best.1 {
                best = (setting, ndcg);
            }
        }
        Ok(best.0)
    }
}

fn expanded(text: &str) -> Result<Vec<String>, Error> {
    let Some((name, settings)) = text.split_once(':').filter(|_| text.contains('/')) else {
        return Ok(vec![text.into()]);
    };
    let mut texts = vec![name.to_owned()];
    for (at, setting) in settings.split(',').enumerate() {
        let (key, values) = setting.split_at(setting.find('=').map_or(0, |equals| equals + 1));
        if texts.len().saturating_mul(values.split('/').count()) > MOST_SETTINGS {
            return Err(Error::Invalid(format!("a grid may have at most {MOST_SETTINGS} settings")));
        }
        let mark = if at == 0 { ':' } else { ',' };
        let with_each =
            |start: String| values.split('/').map(move |value| format!("{start}{mark}{key}{}", value.trim()));
        texts = texts.into_iter().flat_map(with_each).collect();
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    use super::expanded;

    #[test]
    fn a_grid_is_every_combination_in_order() {
        assert_eq!(
            expanded("r:a=1/2,b=x,c=3/ 4").unwrap(),
            ["r:a=1,b=x,c=3", "r:a=1,b=x,c=4", "r:a=2,b=x,c=3", "r:a=2,b=x,c=4"]
        );
        assert_eq!(expanded("r:a=1").unwrap(), ["r:a=1"]);
        assert!(expanded(&format!("r:{}", "a=1/2,".repeat(100))).is_err());
    }
}
