//! Results that outlast a process: for a later run, or for the merge of some shards.

use agentc_base::Key;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Answer;

/// Holds JSON. It may lose whatever it is given.
pub trait Shelf: Sync {
    fn get(&self, key: &Key) -> Option<String>;
    fn put(&self, key: &Key, value: String);
}

/// Without a shelf it keeps nothing, and no key is worked out.
#[derive(Clone, Copy, Default)]
pub struct Store<'a>(pub Option<&'a dyn Shelf>);

/// The place of one result.
pub struct Entry<'a>(Option<(&'a dyn Shelf, Key)>);

impl<'a> Store<'a> {
    /// The key must cover all that the result depends on.
    pub fn entry(self, key: impl FnOnce() -> Option<Key>) -> Entry<'a> {
        Entry(self.0.and_then(|shelf| Some((shelf, key()?))))
    }
}

impl Entry<'_> {
    pub fn has_a_place(&self) -> bool {
        self.0.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let (shelf, key) = self.0.as_ref()?;
        serde_json::from_str(&shelf.get(key)?).ok()
    }

    /// An answer's reader is long, so it is compiled once, here, and not in each crate that needs it.
    pub fn answer(&self) -> Option<Answer> {
        self.get()
    }

    /// The same for one that was stored in another form, which `mend` undoes.
    pub fn mended_answer(&self, mend: &dyn Fn(&mut Value) -> Option<()>) -> Option<Answer> {
        let mut value = self.get()?;
        mend(&mut value)?;
        serde_json::from_str(&value.to_string()).ok()
    }

    pub fn put(&self, value: &impl Serialize) {
        if let Some((shelf, key)) = &self.0
            && let Ok(json) = serde_json::to_string(value)
        {
            shelf.put(key, json);
        }
    }

    pub fn get_or<T: Serialize + DeserializeOwned, E>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.get().map_or_else(|| work().inspect(|value| self.put(value)), Ok)
    }
}

/// One of some processes that divide numbered pieces of work among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub fn has(self, piece: usize) -> bool {
        piece % self.count == self.index
    }

    /// Its place among the shards that work on this one of so many files, if it is one of them.
    pub fn of_file(self, file: usize, files: usize) -> Option<Self> {
        if files >= self.count {
            return self.has(file).then_some(Self { index: 0, count: 1 });
        }
        (self.index % files == file)
            .then(|| Self { index: self.index / files, count: (self.count - file).div_ceil(files) })
    }
}

/// What a process does of the work on one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Share {
    #[default]
    Whole,
    /// Its own questions, and its pieces of the pooled ones, which it only stores.
    Part(Shard),
    /// The pooled questions, from the pieces. It works out any piece that is missing.
    Rest,
}

impl Share {
    pub fn has(self, piece: usize) -> bool {
        if let Self::Part(shard) = self { shard.has(piece) } else { true }
    }

    pub fn is_part(self) -> bool {
        matches!(self, Self::Part(_))
    }
}

#[cfg(test)]
mod tests {
    use super::Shard;

    #[test]
    fn each_file_has_a_whole_team_and_no_shard_is_idle() {
        for (files, count) in (1..20).flat_map(|files| (1..20).map(move |count| (files, count))) {
            let shards = || (0..count).map(|index| Shard { index, count });
            for file in 0..files {
                let team = Vec::from_iter(shards().filter_map(|it| it.of_file(file, files)));
                assert!(!team.is_empty());
                assert!(
                    team.iter()
                        .copied()
                        .eq((0..team.len()).map(|index| Shard { index, count: team.len() }))
                );
            }
            assert!(shards().all(|it| (0..files).any(|file| it.of_file(file, files).is_some())));
        }
    }
}
