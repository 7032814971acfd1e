//! The relation of each step, built on first use.
//!
//! A tick has a narrow point, the *cut* between `act` and `obs`, where percepts and decisions have had
//! their effect and are about to be replaced. Sets there leave those variables out.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::sync::Arc;

use agentc_rules::{EventId, ExprId, Phase};
use rustc_hash::FxHashMap;

use super::closure::Loop;
use super::{Step, System};
use crate::encode::Relation;
use crate::program::{Op, VarSet, confine, prune};
use crate::table::{Clusters, Direction};
use crate::{Engine, Result, Set};

/// A relation in the form that the space's engine runs.
pub(super) enum Link {
    Plain(Relation),
    Tuned(Clusters),
}

/// A stretch of the rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Leg {
    /// `init`, to the cut.
    Start,
    /// From a tick to the cut.
    Act,
    /// From the cut to a tick.
    Decide,
    /// The parts of `Act`.
    BeforeTurn,
    Turn,
    AfterTurn,
    /// The part of `Turn` in which this event happens.
    Happens(EventId),
    /// Changes nothing, but only where the event is disabled.
    Disabled(EventId),
    /// Keeps every variable.
    Phase(Phase),
}

#[derive(Default)]
pub(super) struct Built {
    legs: Memo<Leg, Link>,
    cut: OnceCell<VarSet>,
    /// What matters before and after the turn of the events.
    turn: OnceCell<[VarSet; 2]>,
    pub ticks: Memo<(), Loop>,
    pub views: Memo<Vec<ExprId>, Link>,
    pub tableaux: Memo<Set, Link>,
}

pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Arc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        if let Some(known) = self.0.borrow().get(&key) {
            return Ok(known.clone());
        }
        let made = Arc::new(make()?);
        self.0.borrow_mut().insert(key, made.clone());
        Ok(made)
    }
}

impl System<'_> {
    /// The outcomes of tick 0.
    pub fn initial(&self) -> Result<Set> {
        if let Some(known) = self.initial.get() {
            return Ok(known.clone());
        }
        let initial = self.image(Step::First, &self.origin())?;
        Ok(self.initial.get_or_init(|| initial).clone())
    }

    pub fn image(&self, step: Step, set: &Set) -> Result<Set> {
        self.take(step, Direction::Forward, set, None)
    }

    /// The states with a successor in the set. For `First` and `Phase(Init)` they lie in `origin`.
    pub fn preimage(&self, step: Step, set: &Set) -> Result<Set> {
        self.preimage_within(step, set, &self.sources(step))
    }

    /// The part of the preimage that is `within`, which is cheaper than the whole of it.
    pub fn preimage_within(&self, step: Step, set: &Set, within: &Set) -> Result<Set> {
        self.take(step, Direction::Backward, set, Some(within))
    }

    /// The states from which the step can be taken.
    pub(super) fn sources(&self, step: Step) -> Set {
        match step {
            Step::First | Step::Phase(Phase::Init) => self.origin(),
            Step::Tick | Step::Serving(_) | Step::Phase(_) => self.all(),
        }
    }

    fn take(
        &self,
        step: Step,
        direction: Direction,
        set: &Set,
        within: Option<&Set>,
    ) -> Result<Set> {
        if set.is_empty() {
            return Ok(set.clone());
        }
        self.follow(&self.route(step)?, direction, set, within)
    }

    pub(super) fn follow(
        &self,
        link: &Link,
        direction: Direction,
        set: &Set,
        within: Option<&Set>,
    ) -> Result<Set> {
        let mut table = self.table.borrow_mut();
        let within = within.cloned().unwrap_or_else(|| self.space.layout.constant(true).into());
        match link {
            Link::Plain(relation) => {
                let charge = &mut |size| table.charge(size);
                Ok(within
                    .and(&self.space.gates().image(relation, direction, &set.0, charge)?.into()))
            }
            Link::Tuned(clusters) => table.run([set, &within], |table, [set, within]| {
                table.apply(clusters, direction, set, within)
            }),
        }
    }

    /// `visible`, if given, has every variable on which sets depend before or after it.
    pub(super) fn link(&self, relation: Relation, visible: Option<&VarSet>) -> Result<Link> {
        Ok(match self.space.engine {
            Engine::Plain => Link::Plain(relation),
            Engine::Tuned => Link::Tuned(self.cluster(&relation, visible)?),
        })
    }

    pub(super) fn cluster(
        &self,
        relation: &Relation,
        visible: Option<&VarSet>,
    ) -> Result<Clusters> {
        let owner = |level| self.space.layout.owner(level);
        let hidden = |level| visible.zip(owner(level)).is_some_and(|(all, var)| !all.contains(var));
        self.table.borrow_mut().cluster(relation, &hidden)
    }

    pub(super) fn route(&self, step: Step) -> Result<Link> {
        let leg = Relation::Atom;
        self.assemble(&Relation::Sequence(match step {
            Step::First => vec![leg(Leg::Start), leg(Leg::Decide)],
            Step::Tick => vec![leg(Leg::Act), leg(Leg::Decide)],
            Step::Phase(phase) => vec![leg(Leg::Phase(phase))],
            Step::Serving(event) => {
                let others = Relation::Sequence(vec![leg(Leg::Disabled(event)), leg(Leg::Turn)]);
                let turn = Relation::Choice(vec![leg(Leg::Happens(event)), others]);
                vec![leg(Leg::BeforeTurn), turn, leg(Leg::AfterTurn), leg(Leg::Decide)]
            }
        }))
    }

    /// Puts the legs' own relations in their places.
    pub(super) fn assemble(&self, legs: &Relation<Leg>) -> Result<Link> {
        let build = |leg: Leg| {
            self.built.legs.get(leg, || {
                let (ops, visible) = self.ops(leg);
                let relation = self.encoder.borrow_mut().relation(&ops)?;
                self.link(relation, Some(&visible))
            })
        };
        // A space has one engine, so the other kind of link never occurs.
        Ok(match self.space.engine {
            Engine::Plain => Link::Plain(legs.expand(&|&leg| match &*build(leg)? {
                Link::Plain(relation) => Ok(relation.clone()),
                Link::Tuned(_) => Err(MIXED),
            })?),
            Engine::Tuned => Link::Tuned(
                legs.expand(&|&leg| match &*build(leg)? {
                    Link::Tuned(clusters) => Ok(clusters.clone()),
                    Link::Plain(_) => Err(MIXED),
                })?
                .tightened(),
            ),
        })
    }

    /// The variables that matter at the cut.
    pub(super) fn cut(&self) -> &VarSet {
        self.built.cut.get_or_init(|| {
            let live =
                self.live(&self.space.program.phases(&[Phase::Obs, Phase::Inf]), &self.members);
            live.minus(&live.minus(&self.members))
        })
    }

    fn around_turn(&self) -> &[VarSet; 2] {
        self.built.turn.get_or_init(|| {
            let program = &self.space.program;
            let after = self.live(&Vec::from_iter(&program.after_turn), self.cut());
            let mut before = self.live(&Vec::from_iter(&program.turn), &after);
            let guards = program.events().into_iter().flat_map(|events| &events.arms);
            before.extend(program.exprs.variables(guards.map(|(guard, _)| *guard)));
            [before, after]
        })
    }

    fn live(&self, ops: &[&Op], wanted: &VarSet) -> VarSet {
        prune(&mut self.encoder.borrow_mut().terms, ops, wanted).live
    }

    /// The leg's program, and the variables on which sets depend before or after it.
    pub(super) fn ops(&self, leg: Leg) -> (Vec<Op>, VarSet) {
        let (program, all, cut) = (&self.space.program, &self.members, self.cut());
        let (before, after) = (|| &self.around_turn()[0], || &self.around_turn()[1]);
        let event = |event: EventId| program.events().map(|events| &events.arms[event.index() + 1]);
        let guard = |id| event(id).map_or(ExprId::FALSE, |(guard, _)| *guard);
        let assumption;
        let (ops, given, wanted): (Vec<&Op>, _, _) = match leg {
            Leg::Start => (program.phases(&[Phase::Init]), all, cut),
            Leg::Act => (program.phases(&[Phase::Act]), all, cut),
            Leg::Decide => (program.phases(&[Phase::Obs, Phase::Inf]), cut, all),
            Leg::Phase(phase) => (program.phases(&[phase]), all, all),
            Leg::BeforeTurn => (Vec::from_iter(&program.before_turn), all, before()),
            Leg::Turn => (Vec::from_iter(&program.turn), before(), after()),
            Leg::AfterTurn => (Vec::from_iter(&program.after_turn), after(), cut),
            Leg::Happens(id) => {
                assumption = Op::Assume(guard(id));
                let body = event(id).into_iter().flat_map(|(_, body)| body);
                (std::iter::once(&assumption).chain(body).collect(), before(), after())
            }
            Leg::Disabled(id) => {
                assumption = Op::Assume(self.encoder.borrow_mut().terms.exprs.not(guard(id)));
                (vec![&assumption], before(), before())
            }
        };
        let mut visible = given.clone();
        visible.add_all(wanted);
        (confine(&mut self.encoder.borrow_mut().terms, &ops, given, wanted), visible)
    }
}

const MIXED: crate::Error = crate::Error::TooLarge("a relation belongs to the other engine");
