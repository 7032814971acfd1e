//! The columns of logs.

use agentc_syntax::ast::{ExprId, ExprKind, LogColumn};

use super::Checker;
use crate::mistakes::Mistake;
use crate::outline::Kind;
use crate::types::Type;

impl<'db> Checker<'db, '_> {
    /// The word that an expression is, unless the user has given that name a meaning.
    fn word(&self, id: ExprId, words: &[&'static str]) -> Option<&'static str> {
        let ExprKind::Name(name) = &self.tree[id].kind else { return None };
        let kind = self.value_named(&name.text).map(|entity| entity.kind(self.db));
        let free = !matches!(kind, Some(Kind::Variable | Kind::Param | Kind::Agent));
        words.iter().copied().find(|word| *word == name.text && free)
    }

    pub(super) fn log_column(&mut self, column: &'db LogColumn) {
        let (db, target) = (self.db, column.target);
        let word = match (&column.kept, &self.tree[target].kind) {
            (Some(_), ExprKind::Name(name)) if name.text == "keep" => Some("keep"),
            _ => self.word(target, &["run", "tick", "keep", "ignore"]),
        };
        if column.kept.is_some() != (word == Some("keep")) {
            self.report(column.loc, Mistake::WrongKeep);
        }
        column.from.iter().chain(&column.after).for_each(|&it| self.expect(it, Type::Int));
        if let Some(extra) =
            column.headers.get(1).filter(|_| !matches!(word, Some("run" | "ignore")))
        {
            self.report(extra.loc, Mistake::SecondHeader);
        }
        if let Some(word) = word {
            if let Some((code, _)) = column.codes.first() {
                self.report(code.loc, Mistake::StrayCode { word });
            }
            return;
        }
        let codes = column.codes.iter().map(|&(_, meaning)| meaning);
        let named = self.head_name(target).and_then(|name| self.value_named(&name.text));
        if named.is_some_and(|entity| entity.kind(db) == Kind::Agent) {
            let subject = self.subject(target);
            for code in codes {
                let is_action = |word| {
                    named.and_then(|it| it.member(db, Kind::Action.namespace(), word)).is_some()
                };
                if self.word(code, &["nothing", "unknown"]).is_none_or(is_action) {
                    self.mention(Kind::Action, subject, code);
                }
            }
            return;
        }
        let mut ty = self.expr(target, Type::Open);
        if ty != Type::Error
            && !matches!(self.kind_named_by(target), Some(Kind::Variable | Kind::Param))
        {
            ty = self.report(self.tree[target].loc, Mistake::WrongColumn);
        }
        for code in codes {
            let is_value =
                |word| matches!(ty.plain(), Type::Enum(of) if of.position(db, word).is_some());
            if self.word(code, &["unknown"]).is_none_or(is_value) {
                self.expect(code, ty);
            }
        }
    }
}
