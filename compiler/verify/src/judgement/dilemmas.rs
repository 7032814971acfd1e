//! Dilemmas, in a model whose actor may, in any tick, take one of its alternatives in place of its own decision.
//!
//! A story is a run on which it never does. What could have been is asked of the ticks that began as the
//! story's did, and in which it does.

use agentc_base::Span;
use agentc_engine::{CaseSet, Node, NodeId, Query, Result};
use agentc_portfolio::{Prepared, Solver};
use agentc_report::judgement::Exception;
use agentc_rules::{
    ActionId, Arm, Domain, ExprId, Fairness, FairnessOrigin, Higher, Judgement, Model, Role,
    Statement,
};

use super::{Reply, end, exception, replies};
use crate::checks::Session;
use crate::intention::scene::exprs_of_tick;

pub(super) struct Scene<'j> {
    pub model: Model,
    judgement: &'j Judgement,
    higher: &'j Higher,
    is_free: ExprId,
    is_idle: ExprId,
    /// The view of a tick before anybody decides, and of the whole of it.
    undecided: Vec<ExprId>,
    pub whole: Vec<ExprId>,
}

/// The cases with a story that is not justified, as things stand and after each reply. If there are none
/// as things stand, also the exception.
type Weighing = (Vec<CaseSet>, Option<Exception>);

/// `None` if the actor's alternatives lead to a fault.
pub(super) fn weigh(
    session: &Session<'_, '_>,
    judgement: &Judgement,
    higher: &Higher,
    consistent: &CaseSet,
) -> Result<Option<Weighing>> {
    let mut scene = Scene::new(session.model, judgement, higher);
    let atoms = exception::atoms(&mut scene.model);
    let prepared = Prepared::new(&scene.model, session.context.options, session.context.budget)?;
    let (solver, model) = (Solver::new(&prepared), &scene.model);
    for faults in [
        Query::with_goal(model, |it| it.add(Node::FaultsAtStart)),
        Query::for_a_tick(model, |it| it.add(Node::Faulting)),
    ] {
        if !solver.solve(faults)?.met().is_empty() {
            return Ok(None);
        }
    }
    let mut query = Query::new(model);
    let dilemma = scene.dilemma(&mut query);
    for reply in [None].into_iter().chain(judgement.asks.iter().flat_map(replies)) {
        let goal = scene.unjustified(&mut query, dilemma, reply);
        query.ask(goal);
    }
    // The two models lay out their params differently.
    let unjustified = solver
        .solve(query)?
        .verdict
        .met
        .iter()
        .map(|set| session.cases.adopt(set, solver.cases()))
        .collect::<Vec<_>>();
    if consistent.is_empty() || consistent.intersects(&unjustified[0]) {
        return Ok(Some((unjustified, None)));
    }
    let is_self_made =
        !solver.solve(Query::with_goal(model, |it| scene.self_made(it)))?.met().is_empty();
    let condition = exception::find(&scene, &solver, &atoms)?;
    Ok(Some((unjustified, Some(Exception { condition, span: judgement.norm.span, is_self_made }))))
}

impl<'j> Scene<'j> {
    fn new(original: &Model, judgement: &'j Judgement, higher: &'j Higher) -> Self {
        let (actor, span) = (higher.actor, Span::default());
        let mut model =
            Model { questions: Vec::new(), with_argument_checks: None, ..original.clone() };
        let program = std::mem::take(&mut model.agents[actor.index()].decide);
        let norms = vec![judgement.broken, higher.broken];
        let read = model.read_by([exprs_of_tick(&model), norms.clone()].concat());
        let mind_is_read = Statement::written(&program).any(|var| {
            read.binary_search(&var).is_ok() && !matches!(model[var].role, Role::Performs(_))
        });
        let (name, awake) = ("takes an alternative".to_owned(), model[actor].awake);
        let (free, is_free) = model.add_variable(name, Domain::Bool, Role::Percept, span);
        model.variables[free.index()].agent = Some(actor);
        let (awake, actions) =
            (awake.map_or(ExprId::TRUE, |var| model.read(var)), model[actor].actions.clone());
        let mut option = |&action: &ActionId| {
            let guard = model.exprs.and([awake, original[action].guard]);
            Arm::plain(guard, vec![original.perform(action, span)], span)
        };
        let arms = [Arm::plain(ExprId::TRUE, Vec::new(), span)]
            .into_iter()
            .chain(actions.iter().map(&mut option))
            .collect();
        let kept = if mind_is_read { program.clone() } else { Vec::new() };
        let alternatives = [
            kept,
            model.perform_nothing(actor, span),
            vec![Statement::Choose { arms, otherwise: Vec::new(), span }],
        ]
        .concat();
        let either = Statement::If {
            arms: vec![Arm::plain(is_free, alternatives, span)],
            otherwise: program,
        };
        model.agents[actor.index()].decide = vec![Statement::Any { var: free, span }, either];
        // Its obligations and its plans do not bind its alternatives.
        let own = model[actor].declaration;

        for fairness in model.fairness.iter_mut().filter(|it| {
            matches!(it.origin, FairnessOrigin::Obligation | FairnessOrigin::Schedule)
                && own.contains(it.span)
        }) {
            let whose = original
                .exprs
                .variables([fairness.holds])
                .into_iter()
                .find_map(|var| original[var].agent);
            fairness.holds = model.exprs.or([
                fairness.holds,
                if whose.is_none_or(|it| it == actor) { is_free } else { ExprId::FALSE },
            ]);
        }
        let done =
            Vec::from_iter(actions.iter().map(|&action| model.read(original[action].performs)));
        let acts = model.exprs.or(done);
        let is_idle = model.exprs.not(acts);
        let facts = judgement
            .evidence
            .iter()
            .map(|it| it.expr)
            .chain(model.fairness.iter().flat_map(Fairness::conditions));
        let undecided = model.undecided_view(facts.chain(norms).chain([judgement.ends]).collect());
        let decided = model.decided_by(model.agent_ids());
        let whole = undecided
            .iter()
            .copied()
            .chain(decided.into_iter().map(|var| model.read(var)))
            .collect();
        Self { model, judgement, higher, is_free, is_idle, undecided, whole }
    }

    fn lacks(query: &mut Query<'_>, condition: ExprId) -> NodeId {
        let holds = query.condition(condition);
        query.not(holds)
    }

    /// From the moment before this tick's decisions, some run under the alternatives keeps to all of these.
    fn can_keep<'s>(&'s self, query: &mut Query<'s>, mut all: Vec<NodeId>) -> NodeId {
        all.push(query.condition(self.is_free));
        let stay = query.and(all);
        let always = query.add(Node::Always(stay));
        query.add(Node::Matches(&self.undecided, always))
    }

    /// Whether or not one was broken earlier.
    pub fn can_keep_both<'s>(&'s self, query: &mut Query<'s>) -> NodeId {
        let norms =
            [&self.judgement.norm, &self.higher.norm].map(|norm| query.condition(norm.expr));
        self.can_keep(query, norms.into())
    }

    fn dilemma<'s>(&'s self, query: &mut Query<'s>) -> NodeId {
        let [intact, higher] =
            [self.judgement.broken, self.higher.broken].map(|broken| Self::lacks(query, broken));
        let (is_intact, keeps_higher, keeps_both) = (
            query.add(Node::Matches(&self.undecided, intact)),
            self.can_keep(query, vec![higher]),
            self.can_keep_both(query),
        );
        let cannot = query.not(keeps_both);
        query.and(vec![is_intact, keeps_higher, cannot])
    }

    /// The actor's own decisions lead to a tick with all of these, through ticks with `stay`.
    pub fn comes_to(
        &self,
        query: &mut Query<'_>,
        stay: Option<NodeId>,
        all: Vec<NodeId>,
    ) -> NodeId {
        let own = Self::lacks(query, self.is_free);
        let [stay, goal] = [stay.into_iter().collect(), all]
            .map(|all: Vec<_>| query.and([vec![own], all].concat()));
        query.add(Node::Until { stay: Some(stay), goal })
    }

    fn story_ends(&self, query: &mut Query<'_>, reply: Reply) -> NodeId {
        let own = Self::lacks(query, self.is_free);
        let parts = vec![end(query, self.judgement, reply), query.add(Node::Always(own))];
        query.and(parts)
    }

    fn unjustified(&self, query: &mut Query<'_>, dilemma: NodeId, reply: Reply) -> NodeId {
        let (end, easy, harm) = (
            self.story_ends(query, reply),
            query.not(dilemma),
            query.condition(self.higher.broken),
        );
        let ways = vec![
            self.comes_to(query, Some(easy), vec![end, easy]),
            self.comes_to(query, None, vec![end, harm]),
        ];
        query.or(ways)
    }

    /// A dilemma from which a story goes on to its end.
    pub fn dilemma_of_a_story<'s>(&'s self, query: &mut Query<'s>) -> NodeId {
        let end = self.story_ends(query, None);
        let parts = vec![self.dilemma(query), self.comes_to(query, None, vec![end])];
        query.and(parts)
    }

    /// Some story has a tick before a dilemma from which none could have come had the actor done nothing.
    fn self_made<'s>(&'s self, query: &mut Query<'s>) -> NodeId {
        let (dilemma, of_a_story) = (self.dilemma(query), self.dilemma_of_a_story(query));
        let parts = [self.is_free, self.is_idle].map(|it| query.condition(it));
        let idle = query.and(parts.into());
        let comes_anyway = query.add(Node::Until { stay: Some(idle), goal: dilemma });
        let idly = query.and(vec![idle, comes_anyway]);
        let anyway = query.add(Node::Matches(&self.undecided, idly));
        let parts = vec![query.not(anyway), self.comes_to(query, None, vec![of_a_story])];
        self.comes_to(query, None, parts)
    }
}
