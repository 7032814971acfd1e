//! Which `log` declaration applies to a header, and which was probably meant to.

use agentc_base::likely_spelling;
use agentc_rules::{ColumnTarget, LogMapping, MappedColumn};
use indexmap::IndexSet;

use super::header::key;
use super::mistakes::{Lack, Mistake};

/// A model's declarations, against the header of one file.
pub(super) struct Declarations<'m, 't> {
    pub all: &'m [LogMapping],
    pub titles: &'t [String],
}

impl<'m> Declarations<'m, '_> {
    /// The one that explains most columns, of those that find every column they read.
    pub fn applying(&self) -> Result<Option<&'m LogMapping>, Mistake<'m>> {
        let fits = |it: &&LogMapping| self.lack(it).headers.is_empty() && self.found(it) > 0;
        let mut fitting: Vec<_> = self.all.iter().filter(fits).collect();
        fitting.sort_by_key(|mapping| std::cmp::Reverse(self.found(mapping)));
        match fitting.as_slice() {
            [a, b, ..] if self.found(a) == self.found(b) => {
                Err(Mistake::TwoDeclarations { a: &a.name, b: &b.name })
            }
            _ => Ok(fitting.first().copied()),
        }
    }

    /// Why the one that comes nearest does not apply.
    pub fn nearest(&self) -> Option<Lack<'m>> {
        let begun = self.all.iter().filter(|mapping| self.found(mapping) > 0);
        begun.map(|mapping| self.lack(mapping)).min_by_key(|lack| lack.headers.len())
    }

    /// A warning for each that does not apply, though the file looks like one of its kind.
    /// `is_own` tells the model's own names, which say nothing of the kind.
    pub fn near_misses(
        &self,
        applied: Option<&LogMapping>,
        is_own: &dyn Fn(&str) -> bool,
    ) -> Vec<Mistake<'_>> {
        let warning = |mapping: &'m LogMapping| {
            let lack = self.lack(mapping);
            let missing = &lack.headers;
            let spare = self.spare(mapping, applied);
            let spare = || spare.iter().copied();
            let guesses =
                missing.iter().filter_map(|&it| Some((it, likely_spelling(it, spare())?)));
            let guesses: Vec<_> = guesses.collect();
            let present: Vec<_> = needed(mapping).filter(|it| self.has(it)).collect();
            let is_exact =
                |it: &MappedColumn| self.titles.iter().any(|title| title == it.header.trim());
            let translates = |it: &MappedColumn| !it.codes.is_empty() || it.shift != 0;
            let telling = present.iter().filter(|it| is_exact(it) && !is_own(&it.header)).count();
            let is_near = match applied {
                Some(_) => guesses.len() == missing.len(),
                None => {
                    guesses.iter().any(|(_, title)| !present.is_empty() || !is_own(title))
                        || present.iter().any(|it| is_exact(it) && translates(it))
                        || telling >= missing.len()
                }
            };
            let first = needed(mapping).find(|it| !self.has(it)).filter(|_| is_near)?;
            Some(Mistake::NearlyApplies { lack, span: first.span, guesses })
        };
        self.all.iter().filter_map(warning).collect()
    }

    fn has(&self, column: &MappedColumn) -> bool {
        !places(&column.header, self.titles).is_empty()
    }

    fn found(&self, mapping: &LogMapping) -> usize {
        mapping.columns.iter().filter(|column| self.has(column)).count()
    }

    fn lack<'a>(&self, mapping: &'a LogMapping) -> Lack<'a> {
        let missing = needed(mapping).filter(|it| !self.has(it)).map(|it| it.header.as_str());
        Lack { name: &mapping.name, headers: Vec::from_iter(missing.collect::<IndexSet<_>>()) }
    }

    /// The titles that neither declaration has.
    fn spare(&self, a: &LogMapping, b: Option<&LogMapping>) -> Vec<&str> {
        let columns = std::iter::once(a).chain(b).flat_map(|mapping| &mapping.columns);
        let taken: IndexSet<String> = columns.map(|column| key(&column.header)).collect();
        self.titles
            .iter()
            .map(String::as_str)
            .filter(|title| !taken.contains(&key(title)))
            .collect()
    }
}

fn needed(mapping: &LogMapping) -> impl Iterator<Item = &MappedColumn> {
    mapping.columns.iter().filter(|column| column.target != ColumnTarget::Ignored)
}

/// The columns with a declared header: exactly, or failing that, in another letter case.
pub(super) fn places(header: &str, titles: &[String]) -> Vec<usize> {
    let such = |test: &dyn Fn(&str) -> bool| {
        (0..titles.len()).filter(|&at| test(&titles[at])).collect::<Vec<_>>()
    };
    let (exact, wanted) = (such(&|title| title == header.trim()), key(header));
    if exact.is_empty() { such(&|title| key(title) == wanted) } else { exact }
}
