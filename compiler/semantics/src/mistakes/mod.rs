//! The mistakes that this crate finds, as facts, and the words for each.

mod advice;
mod files;
mod item;
mod trespass;

pub(crate) use advice::{Lead, Namesake, Reach, Sought};
pub(crate) use files::{BadImport, Unusable};
pub(crate) use item::Mistake;
pub(crate) use trespass::Trespass;

pub(crate) const MOST_LISTED: usize = 16;

/// "`a`, `b` and `c`", cut short if it is long.
fn listed(words: impl IntoIterator<Item = impl std::fmt::Display>, joint: &str) -> String {
    let mut words: Vec<String> =
        words.into_iter().take(MOST_LISTED + 1).map(|word| format!("`{word}`")).collect();
    if let Some(excess) = words.get_mut(MOST_LISTED) {
        "others".clone_into(excess);
    }
    agentc_base::listed(&words, joint, usize::MAX)
}
