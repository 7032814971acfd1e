//! Values that are worked out once, by whichever thread asks first.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use agentc_base::lock;
use rustc_hash::FxHashMap;

use crate::Result;

type Slot<V> = Arc<Mutex<Option<Arc<V>>>>;

pub(crate) struct Memo<K, V>(Mutex<FxHashMap<K, Slot<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// Only those who want the same key wait for `make`. An error is not remembered.
    pub fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let slot = lock(&self.0).entry(key).or_default().clone();
        let mut value = lock(&slot);
        match &*value {
            Some(known) => Ok(known.clone()),
            None => Ok(value.insert(Arc::new(make()?)).clone()),
        }
    }
}
