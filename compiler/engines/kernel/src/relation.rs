//! Relations between states that mention only what they change.

use std::sync::Arc;

use agentc_base::search::Result;
use biodivine_lib_bdd::Bdd;

use crate::Level;

/// A relation with the shape of its program. The empty sequence changes nothing.
#[derive(Clone, Debug)]
pub enum Relation<A = Piece> {
    Atom(A),
    Sequence(Vec<Relation<A>>),
    Choice(Vec<Relation<A>>),
}

/// A BDD over present values and the next values of the written bits. Every other bit keeps its value.
#[derive(Clone, Debug)]
pub struct Piece {
    pub bdd: Arc<Bdd>,
    /// Present levels, ascending.
    pub written: Vec<Level>,
}

impl Relation {
    pub fn change(bdd: impl Into<Arc<Bdd>>, written: Vec<Level>) -> Self {
        Relation::Atom(Piece { bdd: bdd.into(), written })
    }

    pub fn guard(bdd: impl Into<Arc<Bdd>>) -> Self {
        Self::change(bdd, Vec::new())
    }
}

impl<A> Relation<A> {
    /// The same shape with a relation in place of each atom.
    pub fn expand<B>(&self, replace: &impl Fn(&A) -> Result<Relation<B>>) -> Result<Relation<B>> {
        let each =
            |parts: &[Self]| parts.iter().map(|part| part.expand(replace)).collect::<Result<_>>();
        match self {
            Relation::Atom(atom) => replace(atom),
            Relation::Sequence(parts) => each(parts).map(Relation::Sequence),
            Relation::Choice(parts) => each(parts).map(Relation::Choice),
        }
    }

    pub fn map<B>(&self, change: &mut impl FnMut(&A) -> B) -> Relation<B> {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.map(change)).collect();
        match self {
            Relation::Atom(atom) => Relation::Atom(change(atom)),
            Relation::Sequence(parts) => Relation::Sequence(each(parts)),
            Relation::Choice(parts) => Relation::Choice(each(parts)),
        }
    }

    pub fn for_each_atom(&self, visit: &mut impl FnMut(&A)) {
        match self {
            Relation::Atom(atom) => visit(atom),
            Relation::Sequence(parts) | Relation::Choice(parts) => {
                parts.iter().for_each(|part| part.for_each_atom(visit));
            }
        }
    }
}
