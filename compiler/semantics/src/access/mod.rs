//! Who may read and write what.
//!
//! A def or a procedure is not right or wrong in itself: `def close = gap < 2` is fine in an event,
//! and wrong in an agent that does not see `gap`. So each body is a list of uses, and is judged
//! from the place that calls it. A def's arguments are not evaluated at the call, so in
//! `remembers(food[p])` the argument is read in whatever way the def reads its parameter, which
//! here is only inside `observed`.
//!
//! This works on names. Whether the very cell of an array is seen depends on the values of consts,
//! and is left to the lowering.

mod report;

use std::rc::Rc;

use agentc_syntax::ast::{ExprId, ExprKind, ItemKind, Loc, MemberKind, Reliability};
use rustc_hash::FxHashMap;

use crate::Analysis;
use crate::check::Meaning;
use crate::database::{Db, Item};
use crate::outline::{Entity, Kind, members_of, outline};
use crate::problem::Problem;

/// Deeper calls are not followed. The lowering refuses them long before.
const MOST_DEPTH: usize = 512;
/// How many offences are reported for one call.
const MOST_OFFENCES: usize = 16;

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Body<'db> {
    pub role: Role,
    pub uses: Vec<Use<'db>>,
    /// A frame comes after its parent.
    pub frames: Vec<Frame<'db>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// A def or a procedure.
    Definition,
    /// What an agent decides by.
    Mind,
    /// `sees`, `init` and an action's guard, which read only the world.
    Guard,
    /// The body of an event, an action or `every tick`.
    Effect,
    /// It may read anything.
    Free,
    /// It may also read the recorded trace.
    Near,
}

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Use<'db> {
    pub loc: Loc,
    pub frame: usize,
    pub kind: UseKind<'db>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum UseKind<'db> {
    /// Of a world variable.
    Read(Entity<'db>),
    Write(Entity<'db>),
    Call(Entity<'db>),
    /// Of the def's own parameter at this position.
    Parameter(usize),
    /// A variable or a predicate of an agent; `None` for the agent at hand.
    Agent(Option<Entity<'db>>),
    Enabled(Entity<'db>),
    Original,
    Do,
    /// Also a `request`.
    Send,
}

/// What an expression stands inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Frame<'db> {
    Top,
    Observed {
        parent: usize,
    },
    /// Spoken of and not read, as in `believes(..)`.
    Quoted,
    Argument {
        def: Entity<'db>,
        position: usize,
        parent: usize,
    },
}

/// The ways in which something is read.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Ways {
    bare: bool,
    observed: bool,
}

impl Ways {
    const BARE: Self = Self { bare: true, observed: false };
    const OBSERVED: Self = Self { bare: false, observed: true };

    fn any(self) -> bool {
        self.bare || self.observed
    }

    /// The ways of a part that is read like this, of a whole that is read like `outer`.
    fn within(self, outer: Self) -> Self {
        let observed = self.bare && outer.observed || self.observed && outer.any();
        Self { bare: self.bare && outer.bare, observed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sight {
    Sometimes,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Offence<'db> {
    kind: UseKind<'db>,
    item: Item<'db>,
    loc: Loc,
}

impl<'db> Analysis<'db> {
    /// Every read or write that the item's bodies have no right to.
    pub(crate) fn trespasses(self, item: Item<'db>) -> Vec<Problem<'db>> {
        let mut judge = Judge::new(self, item);
        let mut problems = Vec::new();
        if outline(self.db, item).is_agent() && judge.agent_name().is_empty() {
            // Every message names the agent, whose name has not been typed yet.
            return problems;
        }
        let bodies = self.checked(item).bodies.iter();
        for body in bodies.filter(|body| body.role != Role::Definition && !body.uses.is_empty()) {
            let frames = judge.frames(&body.frames, body.role, Ways::BARE);
            for used in &body.uses {
                let offences = judge.judge(item, used, body.role, frames[used.frame]);
                problems.extend(offences.iter().map(|it| judge.describe(body.role, used, it)));
            }
        }
        problems
    }
}

pub(crate) struct Judge<'db> {
    db: &'db dyn Db,
    analysis: Analysis<'db>,
    item: Item<'db>,
    /// How well the agent sees each variable and def, with the `sees` that says so.
    pub sights: FxHashMap<Entity<'db>, (Sight, Loc)>,
    summaries: FxHashMap<(Entity<'db>, Role, Ways), Rc<Summary<'db>>>,
    depth: usize,
}

#[derive(Default)]
struct Summary<'db> {
    offences: Vec<Offence<'db>>,
    parameters: FxHashMap<usize, Ways>,
}

impl<'db> Judge<'db> {
    pub fn new(analysis: Analysis<'db>, item: Item<'db>) -> Self {
        let (db, (sights, summaries)) = (analysis.db, Default::default());
        let mut judge = Self { db, analysis, item, sights, summaries, depth: 0 };
        let meanings = &analysis.checked(item).meanings;
        for member in members_of(item.tree(db)) {
            let MemberKind::Sees { targets, reliability, when } = &member.kind else { continue };
            let certain = *reliability == Reliability::Reliable
                && when.is_none_or(|condition| judge.may_always_be(true, item, condition, &mut 16));
            let sight = if certain { Sight::Always } else { Sight::Sometimes };
            for seen in targets {
                if let Some(&Meaning::Declared(entity)) = meanings.get(&seen.name.loc) {
                    let best = judge.sights.entry(entity).or_insert((sight, member.loc));
                    *best = (*best).max((sight, member.loc));
                }
            }
        }
        judge
    }

    /// Whether a condition, like that of `sees x[j: Id] when j == i or lit`, may have this value for
    /// some cell whatever the state. In doubt it may, and the lowering decides. `fuel` is the number
    /// of defs that may still be looked into.
    fn may_always_be(&self, value: bool, item: Item<'db>, id: ExprId, fuel: &mut usize) -> bool {
        let (db, tree) = (self.db, item.tree(self.db));
        let mut may = |value, &part: &ExprId| self.may_always_be(value, item, part, fuel);
        match &tree[id].kind {
            ExprKind::Brackets(inner) | ExprKind::In(inner, _) => may(value, inner),
            ExprKind::Index { array: head, .. } | ExprKind::Call { callee: head, .. } => {
                may(value, head)
            }
            ExprKind::Not(inner) => may(!value, inner),
            ExprKind::Compare(left, _, right) => {
                [left, right].iter().all(|side| may(true, side) || may(false, side))
            }
            ExprKind::And(parts) if value => parts.iter().all(|part| may(value, part)),
            ExprKind::Or(parts) if !value => parts.iter().all(|part| may(value, part)),
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().any(|part| may(value, part)),
            ExprKind::Name(name) => match self.analysis.checked(item).meanings.get(&name.loc) {
                Some(Meaning::Declared(it)) => match &it.item.tree(db).kind {
                    ItemKind::Def(def) if *fuel > 0 => {
                        *fuel -= 1;
                        self.may_always_be(value, it.item, def.body, fuel)
                    }
                    _ => !matches!(it.kind(db), Kind::Variable | Kind::Param),
                },
                _ => true,
            },
            _ => true,
        }
    }

    /// Whether a use is allowed inside the last of these frames.
    pub fn permits(&mut self, role: Role, frames: &[Frame<'db>], kind: UseKind<'db>) -> bool {
        let ways = self.frames(frames, role, Ways::BARE).pop().unwrap_or(Ways::BARE);
        self.judge(self.item, &Use { loc: Loc::default(), frame: 0, kind }, role, ways).is_empty()
    }

    fn sight(&self, entity: Entity<'db>) -> Option<Sight> {
        self.sights.get(&entity).map(|&(sight, _)| sight)
    }

    fn is_seen(&self, entity: Entity<'db>, ways: Ways) -> bool {
        self.sight(entity) >= Some(if ways.bare { Sight::Always } else { Sight::Sometimes })
    }

    fn frames(&mut self, written: &[Frame<'db>], role: Role, top: Ways) -> Vec<Ways> {
        let mut frames: Vec<Ways> = Vec::with_capacity(written.len());
        for frame in written {
            frames.push(match *frame {
                Frame::Top => top,
                Frame::Quoted => Ways::default(),
                Frame::Observed { parent } => Ways::OBSERVED.within(frames[parent]),
                Frame::Argument { def, parent, .. } if self.sight(def).is_some() => frames[parent],
                Frame::Argument { def, position, parent } => {
                    let summary = self.summary(def, role, Ways::BARE);
                    let ways = summary.parameters.get(&position).copied();
                    ways.unwrap_or_default().within(frames[parent])
                }
            });
        }
        frames
    }

    fn summary(&mut self, entity: Entity<'db>, role: Role, ways: Ways) -> Rc<Summary<'db>> {
        let key = (entity, role, ways);
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        }
        let checked = self.analysis.checked(entity.item);
        let body = checked.definitions.get(&entity.index).and_then(|&it| checked.bodies.get(it));
        let Some(body) = body.filter(|_| self.depth < MOST_DEPTH) else { return Rc::default() };
        // A recursive call, which is reported elsewhere, finds this.
        self.summaries.insert(key, Rc::default());
        self.depth += 1;
        let frames = self.frames(&body.frames, role, ways);
        let mut summary = Summary::default();
        for used in &body.uses {
            let ways = frames[used.frame];
            if let UseKind::Parameter(position) = used.kind {
                let all = summary.parameters.entry(position).or_default();
                all.bare |= ways.bare;
                all.observed |= ways.observed;
            }
            for offence in self.judge(entity.item, used, role, ways) {
                let known = &mut summary.offences;
                if known.len() < MOST_OFFENCES && known.iter().all(|it| it.kind != offence.kind) {
                    known.push(offence);
                }
            }
        }
        self.depth -= 1;
        let summary = Rc::new(summary);
        self.summaries.insert(key, summary.clone());
        summary
    }

    fn judge(
        &mut self,
        item: Item<'db>,
        used: &Use<'db>,
        role: Role,
        ways: Ways,
    ) -> Vec<Offence<'db>> {
        let db = self.db;
        let in_mind = role == Role::Mind;
        let allowed = match used.kind {
            _ if !ways.any() => true,
            UseKind::Parameter(_) => true,
            UseKind::Read(variable) => !in_mind || self.is_seen(variable, ways),
            UseKind::Write(variable) => variable.owner(db).is_some() == in_mind,
            UseKind::Do | UseKind::Send => in_mind,
            UseKind::Original => role == Role::Near,
            UseKind::Agent(_) if role == Role::Guard => false,
            UseKind::Agent(None) => true,
            UseKind::Agent(Some(agent)) => {
                !in_mind || agent.item == self.item && agent.declared(db).parameters.is_empty()
            }
            UseKind::Enabled(_) if in_mind => false,
            UseKind::Enabled(event) if role == Role::Guard => {
                return self.summary(event, role, ways).offences.clone();
            }
            UseKind::Enabled(_) => true,
            UseKind::Call(def) if in_mind && self.is_seen(def, ways) => true,
            UseKind::Call(def) => {
                let summary = self.summary(def, role, ways);
                if !in_mind || self.sight(def).is_none() {
                    return summary.offences.clone();
                }
                summary.offences.is_empty()
            }
        };
        if allowed { Vec::new() } else { vec![Offence { kind: used.kind, item, loc: used.loc }] }
    }

    fn agent_name(&self) -> &'db str {
        outline(self.db, self.item).declared.first().map_or("", |agent| &agent.name)
    }
}
