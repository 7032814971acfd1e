//! The relation of each step, built on first use.
//!
//! A tick has a narrow point, the *cut* between `act` and `obs`, where percepts and decisions have had
//! their effect and are about to be replaced. Sets there leave those variables out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use agentc_flat::{Branch, Op, Takes, VarSet, confine, prune};
use agentc_rules::{EventId, ExprId, Phase};

use super::moves::split_into_moves;
use super::{Step, System};
use crate::encode::relation;
use crate::memo::Memo;
use crate::{Operators, Result, Set};
use agentc_kernel::Level;
use agentc_kernel::{Blueprint, Clusterer, Clusters, Direction, Grain, Schedule};
use agentc_kernel::{Piece, Relation};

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

/// What all the systems with the same variables have in common. Building it costs them no effort,
/// so their counts of operations do not depend on which came first.
pub(crate) struct Shared {
    pub(super) all: Set,
    cut: OnceLock<VarSet>,
    /// What matters before and after the turn of the events.
    turn: OnceLock<[VarSet; 2]>,
    pieces: Memo<Leg, Relation>,
    legs: Memo<Leg, Blueprint>,
    rounds: Memo<Grain, Blueprint>,
}

impl Shared {
    pub(super) fn new(all: Set) -> Self {
        let (cut, turn, pieces, legs, rounds) = Default::default();
        Self { all, cut, turn, pieces, legs, rounds }
    }
}

/// The relations in one system's table.
#[derive(Default)]
pub(super) struct Installed {
    legs: Memo<Leg, Clusters>,
    steps: Memo<Step, Link>,
    rounds: Memo<Grain, Schedule>,
    pub views: Memo<Vec<ExprId>, Link>,
    pub tableaux: Memo<Set, Link>,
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
        self.follow(&*self.route(step)?, direction, set, within)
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

    pub(super) fn link(&self, piece: Piece) -> Link {
        match self.space.operators {
            Operators::Plain => Link::Plain(Relation::Atom(piece)),
            Operators::Tuned => Link::Tuned(self.table.borrow_mut().install_piece(&piece)),
        }
    }

    pub(super) fn route(&self, step: Step) -> Result<Arc<Link>> {
        let leg = Relation::Atom;
        let legs = Relation::Sequence(match step {
            Step::First => vec![leg(Leg::Start), leg(Leg::Decide)],
            Step::Tick => vec![leg(Leg::Act), leg(Leg::Decide)],
            Step::Phase(phase) => vec![leg(Leg::Phase(phase))],
            Step::Serving(event) => {
                let others = Relation::Sequence(vec![leg(Leg::Disabled(event)), leg(Leg::Turn)]);
                let turn = Relation::Choice(vec![leg(Leg::Happens(event)), others]);
                vec![leg(Leg::BeforeTurn), turn, leg(Leg::AfterTurn), leg(Leg::Decide)]
            }
        });
        self.installed.steps.get(step, || {
            Ok(match self.space.operators {
                Operators::Plain => Link::Plain(legs.expand(&|&leg| self.pieces(leg))?),
                Operators::Tuned => {
                    Link::Tuned(legs.expand(&|&leg| self.clusters(leg))?.tightened())
                }
            })
        })
    }

    pub(super) fn pieces(&self, leg: Leg) -> Result<Relation> {
        let encode = || {
            let (ops, _) = self.ops(leg);
            relation(&mut self.encoder(), &ops)
        };
        self.shared.pieces.get(leg, encode).map(Arc::unwrap_or_clone)
    }

    pub(super) fn clusters(&self, leg: Leg) -> Result<Clusters> {
        let build = || {
            let (ops, visible) = self.ops(leg);
            let mut clusterer = Clusterer::new(&self.space.budget);
            let clusters = self.cluster(&mut clusterer, &ops, &visible, Grain::CLUSTERED)?;
            Ok(clusterer.finish(&[clusters]))
        };
        let install = || {
            let blueprint = self.shared.legs.get(leg, build)?;
            Ok(self.table.borrow_mut().install(&blueprint).swap_remove(0))
        };
        self.installed.legs.get(leg, install).map(Arc::unwrap_or_clone)
    }

    /// The moves from cut to cut.
    pub(super) fn rounds(&self, grain: Grain) -> Result<Arc<Schedule>> {
        let (program, budget) = (&self.space.program, &self.space.budget);
        let build = || {
            let (cut, whole) = (self.cut(), program.phases(&[Phase::Obs, Phase::Inf, Phase::Act]));
            let round = confine(&mut self.encoder().terms, &whole, cut, cut);
            let split = split_into_moves(
                &mut self.encoder().terms,
                &round,
                cut,
                program.slots.len(),
                budget,
            )?;
            let (mut clusterer, mut moves) = (Clusterer::new(budget), Vec::new());
            for ops in split.map_or_else(|| vec![round], |moves| self.by_what_they_write(moves)) {
                let clusters = self.cluster(&mut clusterer, &ops, cut, grain)?;
                moves.extend(clusters.into_moves());
            }
            Ok(clusterer.finish(&moves))
        };
        self.installed.rounds.get(grain, || {
            let blueprint = self.shared.rounds.get(grain, build)?;
            let mut table = self.table.borrow_mut();
            let moves = table.install(&blueprint);
            Ok(table.schedule(moves))
        })
    }

    /// Moves that write the same variables become one, so the order of their declarations cannot matter.
    /// Those that write the lowest bits come first, as in saturation.
    fn by_what_they_write(&self, moves: Vec<Vec<Op>>) -> Vec<Vec<Op>> {
        let mut groups: BTreeMap<Vec<Level>, Vec<(ExprId, Vec<Op>)>> = BTreeMap::new();
        for ops in moves {
            let mut written = BTreeSet::new();
            ops.iter().for_each(|op| op.for_each_written(|var| _ = written.insert(var)));
            groups
                .entry(self.space.layout.bits_of_all(written))
                .or_default()
                .push((ExprId::TRUE, ops));
        }
        let choice = |arms| Op::Branch(Branch::new(Takes::Any, arms));
        groups.into_values().rev().map(|arms| vec![choice(arms)]).collect()
    }

    /// `visible` has every variable on which sets depend before or after it.
    fn cluster(
        &self,
        clusterer: &mut Clusterer<'_>,
        ops: &[Op],
        visible: &VarSet,
        grain: Grain,
    ) -> Result<Clusters> {
        let hidden =
            |level| self.space.layout.owner(level).is_some_and(|var| !visible.contains(var));
        clusterer.cluster(&relation(&mut self.encoder(), ops)?, grain, &hidden)
    }

    /// The variables that matter at the cut.
    pub(super) fn cut(&self) -> &VarSet {
        self.shared.cut.get_or_init(|| {
            let live =
                self.live(&self.space.program.phases(&[Phase::Obs, Phase::Inf]), &self.members);
            live.minus(&live.minus(&self.members))
        })
    }

    fn around_turn(&self) -> &[VarSet; 2] {
        self.shared.turn.get_or_init(|| {
            let program = &self.space.program;
            let after = self.live(&Vec::from_iter(&program.after_turn), self.cut());
            let mut before = self.live(&Vec::from_iter(&program.turn), &after);
            let guards = program.events().into_iter().flat_map(|events| &events.arms);
            before.extend(program.exprs.variables(guards.map(|(guard, _)| *guard)));
            [before, after]
        })
    }

    fn live(&self, ops: &[&Op], wanted: &VarSet) -> VarSet {
        prune(&mut self.encoder().terms, ops, wanted).live
    }

    /// The leg's program, and the variables on which sets depend before or after it.
    fn ops(&self, leg: Leg) -> (Vec<Op>, VarSet) {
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
                assumption = Op::Assume(self.encoder().terms.exprs.not(guard(id)));
                (vec![&assumption], before(), before())
            }
        };
        let mut visible = given.clone();
        visible.add_all(wanted);
        (confine(&mut self.encoder().terms, &ops, given, wanted), visible)
    }
}
