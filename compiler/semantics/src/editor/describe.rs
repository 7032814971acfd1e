//! Signatures, which quote the source so that they show ranges and types as they were written.

use std::ops::Range;

use agentc_base::TextRange;

use super::{Description, Referent};
use crate::Analysis;
use crate::builtins::More;
use crate::outline::{Entity, Kind};
use crate::types::Type;

/// A longer value, type or body is left out.
const MOST_BYTES: usize = 240;

impl<'db> Analysis<'db> {
    pub(super) fn describe(self, referent: Referent<'db>) -> Description {
        let db = self.db;
        let plain = |signature| Description { signature, ..Description::default() };
        match referent {
            Referent::Declared(entity) => self.describe_entity(entity),
            Referent::Value(of, index) => {
                plain(format!("{}: {}", of.values(db).names[index], Type::Enum(of).show(db)))
            }
            Referent::Bound(item, loc) => {
                let mut bindings = self.checked(item).bindings.iter();
                let binding = bindings.find(|binding| binding.name.loc == loc);
                plain(binding.map_or(String::new(), |it| it.name.text.clone() + &self.typed(it.ty)))
            }
            Referent::Field(of, index) => {
                let record = self.describe_entity(of);
                let written =
                    record.parameters.get(index).and_then(|it| record.signature.get(it.clone()));
                plain(format!("{}.{}", of.name(db), written.unwrap_or_default()))
            }
            Referent::Builtin(builtin) => {
                let mut start = builtin.name.len() + "(".len();
                let range = |entry: &String| {
                    let range = start..start + entry.len();
                    start = range.end + ", ".len();
                    range
                };
                Description {
                    signature: builtin.signature(),
                    parameters: builtin.entries().iter().map(range).collect(),
                    last_repeats: matches!(builtin.more, More::AnyNumber),
                    doc: Some(builtin.doc.to_owned()),
                }
            }
        }
    }

    fn describe_entity(self, entity: Entity<'db>) -> Description {
        let (db, item, kind) = (self.db, entity.item, entity.kind(self.db));
        let (whole, doc) = match entity.as_member(db) {
            Some(member) => (member.loc, &member.doc),
            None => (item.tree(db).loc, &item.tree(db).doc),
        };
        let (whole, name) = (item.span(db, whole).range, item.span(db, entity.loc(db)).range);
        let text = whole.of(self.text(item.file(db)));
        if !entity.fields(db).is_empty() {
            let signature = on_one_line(text.strip_suffix(';').unwrap_or(text));
            let (parameters, _) = parameters(&signature, signature.find('{').unwrap_or(0), kind);
            return Description { signature, parameters, last_repeats: false, doc: doc.clone() };
        }
        let named = whole.to(name).of(self.text(item.file(db))).len();
        let (_, end) = parameters(text, named, kind);
        let (head, rest) = text.split_at_checked(end).unwrap_or((text, ""));

        let mut signature = on_one_line(head);
        let named = on_one_line(TextRange { start: 0, end: named as u32 }.of(text)).len();
        let (mut parameters, _) = parameters(&signature, named, kind);
        if entity.declared(db).takes_self && !parameters.is_empty() {
            parameters.remove(0);
        }

        if matches!(kind, Kind::Const | Kind::Def) {
            signature += &self.typed(self.type_of(entity));
        }
        let shows_rest =
            matches!(kind, Kind::Const | Kind::Def | Kind::Type | Kind::Param | Kind::Variable);
        if shows_rest && rest.len() <= MOST_BYTES {
            signature += rest.strip_suffix(';').unwrap_or(rest);
        } else if matches!(kind, Kind::Param | Kind::Variable) {
            signature += &self.typed(self.type_of(entity));
        }
        Description { signature, parameters, last_repeats: false, doc: doc.clone() }
    }

    fn typed(self, ty: Type<'db>) -> String {
        if ty.is_unknown() { String::new() } else { format!(": {}", ty.show(self.db)) }
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The entries of the brackets that follow `start`, and where those brackets end.
fn parameters(text: &str, start: usize, of: Kind) -> (Vec<Range<usize>>, usize) {
    let rest = text.get(start..).unwrap_or("").trim_start();
    let has_fields = of == Kind::Type && text.get(start..).is_some_and(|it| it.starts_with('{'));
    if !has_fields && !rest.starts_with(['(', '[']) {
        return (Vec::new(), start);
    }
    let opening = text.len() - rest.len();
    let (mut found, mut first, mut depth) = (Vec::new(), opening + 1, 0);
    for (at, byte) in (opening..).zip(rest.bytes()) {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        if depth == 0 || depth == 1 && byte == b',' {
            let entry = text[first..at].trim_start();
            let begin = at - entry.len();
            found.extend((!entry.is_empty()).then(|| begin..begin + entry.trim_end().len()));
            first = at + 1;
        }
        if depth == 0 {
            return (found, at + 1);
        }
    }
    (Vec::new(), start)
}
