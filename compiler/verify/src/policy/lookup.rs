//! The rows of a table as a decision tree, so that a look-up takes logarithmic time.

use std::collections::BTreeMap;

use agentc_rules::{ExprId, Exprs};
use rustc_hash::FxHashMap;

/// For each key its value, or `None` for any.
pub type Pattern = Vec<Option<i64>>;

/// The result of the first rule that fits the keys, as a decision tree.
pub fn lookup(
    exprs: &mut Exprs,
    keys: &[ExprId],
    rules: &[(&Pattern, i64)],
    otherwise: i64,
) -> ExprId {
    Tree { rules, otherwise, exprs, keys, known: FxHashMap::default() }
        .lookup(0, (0..rules.len()).collect())
}

struct Tree<'a> {
    rules: &'a [(&'a Pattern, i64)],
    otherwise: i64,
    exprs: &'a mut Exprs,
    keys: &'a [ExprId],
    known: FxHashMap<(usize, Vec<usize>), ExprId>,
}

impl Tree<'_> {
    /// Among these rules, for the keys from this one on.
    fn lookup(&mut self, key: usize, mut rules: Vec<usize>) -> ExprId {
        let all = self.rules;
        let cells = |rule: usize| &all[rule].0[key..];
        match rules.iter().position(|&rule| cells(rule).iter().all(Option::is_none)) {
            _ if rules.is_empty() => return self.exprs.int(self.otherwise),
            Some(0) => return self.exprs.int(all[rules[0]].1),
            Some(last) => rules.truncate(last + 1),
            None => {}
        }
        let question = (key, rules);
        if let Some(&known) = self.known.get(&question) {
            return known;
        }
        let mut by_value: BTreeMap<Option<i64>, Vec<usize>> = BTreeMap::new();
        question.1.iter().for_each(|&rule| by_value.entry(cells(rule)[0]).or_default().push(rule));
        let any = by_value.remove(&None).unwrap_or_default();
        let otherwise = self.lookup(key + 1, any.clone());
        // Each piece holds from its value up to the next piece's.
        let mut pieces = vec![(i64::MIN, otherwise)];
        for (value, mut rules) in by_value {
            rules.extend(&any);
            rules.sort_unstable();
            let value = value.unwrap_or_default();
            pieces.pop_if(|last| last.0 == value);
            pieces.extend([(value, self.lookup(key + 1, rules)), (value + 1, otherwise)]);
        }
        pieces.dedup_by_key(|piece| piece.1);
        let found = self.search(self.keys[key], &pieces);
        self.known.insert(question, found);
        found
    }

    fn search(&mut self, key: ExprId, pieces: &[(i64, ExprId)]) -> ExprId {
        if let [(_, only)] = pieces {
            return *only;
        }
        let (below, above) = pieces.split_at(pieces.len() / 2);
        let bound = self.exprs.int(above[0].0);
        let is_below = self.exprs.less(key, bound);
        let (below, above) = (self.search(key, below), self.search(key, above));
        self.exprs.if_else(is_below, below, above)
    }
}
