//! What messages about unknown names look up, so that a mistake costs the same however many names
//! there are. It is made only once there is a mistake.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::database::{Db, Specification};
use crate::imports::layout;
use crate::mistakes::MOST_LISTED;
use crate::outline::{Entity, Kind, Namespace, entities, enums};

/// With more names than this, only those about one keystroke away are tried as spellings.
const MOST_TRIED: usize = 500;

/// Longer words are not worth correcting.
const MOST_BYTES: usize = 256;

#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Directory<'db> {
    /// All that an expression or a statement can name, in any scope. The user's names come first.
    names: Vec<String>,
    /// The [`keys`] of each name with its position, sorted. Empty if the names are few.
    keys: Vec<(u64, usize)>,
    /// The first few of each kind, within an agent or outside them all.
    first: FxHashMap<(Option<Entity<'db>>, Kind), Vec<Entity<'db>>>,
    /// For a name, the first variable, def or procedure that has it inside an agent.
    members: FxHashMap<String, Entity<'db>>,
}

#[salsa::tracked]
pub(crate) fn directory<'db>(db: &'db dyn Db, specification: Specification) -> Directory<'db> {
    let mut items = layout(db, specification).items.clone();
    items.sort_by_key(|item| item.in_library(db));
    let (mut directory, mut names) = (Directory::default(), IndexSet::<&str>::new());
    for item in items {
        for entity in entities(db, item) {
            let (name, kind, owner) = (entity.name(db), entity.kind(db), entity.owner(db));
            if matches!(kind, Kind::Question | Kind::Log | Kind::Behaviour) {
                continue;
            }
            names.insert(name);
            let first = directory.first.entry((owner, kind)).or_default();
            if first.len() <= MOST_LISTED && first.iter().all(|other| other.name(db) != name) {
                first.push(entity);
            }
            if owner.is_some() && kind.namespace() == Namespace::General {
                directory.members.entry(name.to_owned()).or_insert(entity);
            }
        }
        names.extend(enums(db, item).flat_map(|of| &of.values(db).names).map(String::as_str));
    }
    if names.len() > MOST_TRIED {
        for (position, name) in names.iter().enumerate() {
            directory.keys.extend(keys(name).into_iter().map(|key| (key, position)));
        }
        directory.keys.sort_unstable();
    }
    directory.names = names.into_iter().map(str::to_owned).collect();
    directory
}

impl<'db> Directory<'db> {
    /// The names that are worth trying as spellings of a word, in order of declaration.
    pub fn near(&self, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        let mut positions = Vec::new();
        if self.names.len() <= MOST_TRIED {
            positions.extend(0..self.names.len());
        } else {
            for key in keys(word) {
                let from = self.keys.partition_point(|&(other, _)| other < key);
                let sharing = self.keys[from..].iter().take_while(|&&(other, _)| other == key);
                positions.extend(sharing.take(MOST_TRIED).map(|&(_, position)| position));
            }
            positions.sort_unstable();
            positions.dedup();
        }
        positions.into_iter().map(|position| self.names[position].as_str())
    }

    /// As many as a message lists, and one more.
    pub fn first(&self, owner: Option<Entity<'db>>, kind: Kind) -> &[Entity<'db>] {
        self.first.get(&(owner, kind)).map_or(&[], Vec::as_slice)
    }

    pub fn member_named(&self, name: &str) -> Option<Entity<'db>> {
        self.members.get(name).copied()
    }
}

/// The hashes of a word in lower case, whole and without each of its letters. Two words share one if
/// they differ by a letter that is missing, added, changed or swapped with the next (Mor and Fraenkel,
/// "A hash code method for detecting and correcting spelling errors", 1982).
fn keys(word: &str) -> Vec<u64> {
    if word.len() > MOST_BYTES {
        return Vec::new();
    }
    let word = word.to_lowercase();
    let without = |(at, letter): (usize, char)| {
        FxBuildHasher.hash_one([&word[..at], &word[at + letter.len_utf8()..]].concat())
    };
    word.char_indices().map(without).chain([FxBuildHasher.hash_one(&word)]).collect()
}
