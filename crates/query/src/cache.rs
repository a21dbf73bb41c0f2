//! A small thread-safe LRU cache.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

/// Visitors choose the keys and each value can take megabytes, so few are kept.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(8).unwrap();

pub struct Cache<T>(Mutex<LruCache<String, Arc<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }
}

impl<T> Cache<T> {
    /// `make` runs outside the lock, so that a slow call blocks no other thread. Two threads may both run it.
    pub fn get_or_make<E>(&self, key: String, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        if let Some(value) = self.0.lock().get(&key) {
            return Ok(Arc::clone(value));
        }
        let value = Arc::new(make()?);
        self.0.lock().put(key, Arc::clone(&value));
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_value_is_evicted() {
        let cache = Cache::default();
        let asked = "abcdefghaiab".chars().enumerate();
        let made_at: Vec<usize> =
            asked.map(|(at, key)| *cache.get_or_make(key.into(), || Ok::<_, ()>(at)).unwrap()).collect();
        assert_eq!(made_at, [0, 1, 2, 3, 4, 5, 6, 7, 0, 9, 0, 11]);
    }
}
