//! A graph as the checker sees it. Its sets have a bit for each node, and only ticks as members.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use agentc_engine::{
    Allowance, CaseSet, Cases, Error, Invariant, LONGEST, Lasso, Limit, Move, Problem, Result, Run,
    Set, Step, Ticks,
};
use agentc_rules::{ExprId, Model, Sort, VarId};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::code::{Kind, Memory, Terms};
use crate::cycles::{Cycles, Demands};
use crate::edges::{Edges, Node, Point, Router};
use crate::graph::Graph;
use crate::product::{Automaton, Product};
use crate::{Store, steer};

/// How many edges a search passes in one unit of effort.
const EDGES_PER_EFFORT: usize = 8;

#[derive(Clone, PartialEq)]
pub(crate) struct States(pub Arc<FixedBitSet>);

pub(crate) struct System<'a> {
    problem: &'a Problem<'a>,
    cases: &'a Cases<'a>,
    graph: &'a Graph,
    all: States,
    /// The nodes that are no ticks.
    between: FixedBitSet,
    /// For each view, a number for each node. It is the same for ticks that look alike.
    views: RefCell<FxHashMap<Vec<ExprId>, Arc<[u32]>>>,
    effort_left: Cell<u64>,
    /// For a graph that was not explored, what takes the place of a search for the choices.
    steering: Option<&'a Steering<'a>>,
}

type Steering<'a> = dyn Fn(Step, &[i64], Option<&Point>) -> Option<Vec<u64>> + 'a;

/// Where fair cycles are sought: the graph, or its product with an automaton.
struct Arena<'a> {
    product: Option<Product>,
    demands: Demands<'a>,
    starts: FixedBitSet,
    within: FixedBitSet,
}

impl From<FixedBitSet> for States {
    fn from(bits: FixedBitSet) -> Self {
        Self(Arc::new(bits))
    }
}

impl States {
    fn changed(&self, change: impl FnOnce(&mut FixedBitSet)) -> Self {
        let mut bits = FixedBitSet::clone(&self.0);
        change(&mut bits);
        bits.into()
    }
}

impl Set for States {
    fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    fn and(&self, other: &Self) -> Self {
        self.changed(|bits| bits.intersect_with(&other.0))
    }

    fn or(&self, other: &Self) -> Self {
        self.changed(|bits| bits.union_with(&other.0))
    }

    fn minus(&self, other: &Self) -> Self {
        self.changed(|bits| bits.difference_with(&other.0))
    }

    fn intersects(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }
}

impl<'a> System<'a> {
    pub fn new(problem: &'a Problem<'a>, cases: &'a Cases<'a>, graph: &'a Graph) -> Self {
        let (all, mut between) = (graph.ticks.clone().into(), graph.ticks.clone());
        between.toggle_range(..);
        Self {
            problem,
            cases,
            graph,
            all,
            between,
            views: RefCell::default(),
            effort_left: u64::MAX.into(),
            steering: None,
        }
    }

    pub fn steered_by(self, steering: &'a Steering<'a>) -> Self {
        Self { steering: Some(steering), ..self }
    }

    pub fn initial(&self) -> Result<States> {
        self.image(Step::First, &self.set(0..self.graph.origins))
    }

    /// The origins of the cases that have a member.
    pub fn origins(&self, set: &States) -> States {
        let (graph, mut scratch) = (self.graph, Vec::new());
        let nodes = set.0.ones().take(if graph.origins == 1 { 1 } else { usize::MAX });
        let origins = nodes
            .filter_map(|node| graph.origin_of(graph.states.state(node as Node), &mut scratch));
        self.set(origins.map(|origin| origin as usize))
    }

    fn set(&self, nodes: impl IntoIterator<Item = usize>) -> States {
        let mut bits = FixedBitSet::with_capacity(self.graph.nodes());
        bits.extend(nodes);
        bits.into()
    }

    /// Counts a pass over so many edges or nodes.
    fn charge(&self, edges: usize) -> Result<()> {
        self.problem.budget.check()?;
        let left = self.effort_left.get().checked_sub(edges.div_ceil(EDGES_PER_EFFORT) as u64);
        self.effort_left.set(left.unwrap_or(0));
        left.map(drop).ok_or(Error::OutOfEffort)
    }

    fn terms(&self, roots: &[ExprId]) -> Terms {
        let rules = &self.graph.rules;
        Terms::new(&rules.sliced.exprs, &rules.sliced, &rules.packing, roots)
    }

    /// What the first edge of a tick into the set leads to.
    fn halfway_to(&self, set: &FixedBitSet) -> FixedBitSet {
        let cuts = self.graph.rules.has_cuts.then(|| self.graph.edges.preimage(set, &self.between));
        cuts.unwrap_or_else(|| set.clone())
    }

    /// The nodes of these from which the next tick can fault.
    fn faulting_among(&self, nodes: &States) -> States {
        let faulting = self.set(self.graph.faulting.iter().map(|&node| node as usize));
        let cuts = faulting.minus(&self.all);
        faulting.or(&self.graph.edges.preimage(&cuts.0, &nodes.0).into()).and(nodes)
    }

    fn classes(&self, view: &[ExprId]) -> Result<Arc<[u32]>> {
        if let Some(known) = self.views.borrow().get(view) {
            return Ok(known.clone());
        } else if view.iter().any(|&part| self.model().exprs.sort(part) == Sort::Real) {
            return Err(Limit::NumberBits.into());
        }
        self.charge(self.graph.nodes() * (EDGES_PER_EFFORT + view.len()))?;
        let (terms, packing) = (self.terms(view), &self.graph.rules.packing);
        let (parts, mut memory) =
            (Vec::from_iter(view.iter().map(|&it| terms.id(it))), Memory::new(&terms));
        let (mut seen, mut key) = (Store::new(packing.stored + view.len()), Vec::new());
        let class = |node: usize| {
            let state = self.graph.states.state(node as Node);
            memory.forget();
            key.clear();
            packing.project(state, Kind::Origin, &mut key);
            key.extend(parts.iter().map(|&part| terms.value(part, state, &mut memory) as u64));
            seen.add(&key)
        };
        let classes: Arc<[u32]> = (0..self.graph.nodes()).map(class).collect();
        self.views.borrow_mut().insert(view.to_vec(), classes.clone());
        Ok(classes)
    }

    fn arena(
        &self,
        starts: &States,
        within: &States,
        run: Option<Run<'_, States>>,
    ) -> Result<Arena<'a>> {
        let graph = self.graph;
        let (mut starts, mut within) = (FixedBitSet::clone(&starts.0), &*within.0 | &self.between);
        let (mut product, mut justice, mut compassion) = (None, Vec::new(), Vec::new());
        if let Some(Run { formula, value }) = run {
            let mut automaton = Automaton::new(&formula.formula);
            let conditions = automaton.conditions.iter().map(|&node| Ok(value(node)?.0));
            let conditions = conditions.collect::<Result<Vec<_>>>()?;
            let charge = |work| self.charge(EDGES_PER_EFFORT * work);
            let pairs = Product::new(graph, &mut automaton, &conditions, &starts, charge)?;
            justice.extend(pairs.acceptance(&automaton));
            let count = starts.count_ones(..);
            (starts, within) = (FixedBitSet::with_capacity(pairs.nodes()), pairs.lift(&within));
            starts.insert_range(..count);
            product = Some(pairs);
        }
        let lifted = |condition| {
            let set = self.condition(condition)?.0;
            Ok::<_, Error>(
                product.as_ref().map_or_else(|| FixedBitSet::clone(&set), |it| it.lift(&set)),
            )
        };
        for fairness in &self.model().fairness {
            match fairness.when {
                Some(when) => compassion.push([lifted(when)?, lifted(fairness.holds)?]),
                None => justice.push(lifted(fairness.holds)?),
            }
        }
        let demands = Demands { justice, compassion, labels: &graph.labels };
        let arena = Arena { product, demands, starts, within };
        self.charge(4 * arena.edges(graph).count())?;
        Ok(arena)
    }

    /// The ticks of a way, each with the label of the edge that left the tick before.
    fn ticks_of(&self, way: impl IntoIterator<Item = Point>) -> Result<Vec<Point>> {
        let (mut ticks, mut label) = (Vec::new(), 0);
        for point in way {
            label = label.max(point.label);
            if self.graph.ticks[point.node as usize] {
                ticks.push(Point { label: std::mem::take(&mut label), ..point });
            }
        }
        if ticks.len() > LONGEST { Err(Limit::RunLength.into()) } else { Ok(ticks) }
    }
}

impl Arena<'_> {
    fn edges<'e>(&'e self, graph: &'e Graph) -> &'e Edges {
        self.product.as_ref().map_or(&graph.edges, |product| &product.edges)
    }

    /// In the graph.
    fn node(&self, node: Node) -> Node {
        self.product.as_ref().map_or(node, |product| product.node(node))
    }
}

impl Ticks for System<'_> {
    type Set = States;
    type Point = Point;

    fn model(&self) -> &Model {
        self.problem.model
    }

    fn variables(&self) -> &[VarId] {
        &self.graph.rules.sliced.variables
    }

    fn none(&self) -> States {
        self.set([])
    }

    fn all(&self) -> States {
        self.all.clone()
    }

    fn condition(&self, condition: ExprId) -> Result<States> {
        let terms = self.terms(&[condition]);
        let (term, mut memory) = (terms.id(condition), Memory::new(&terms));
        let set = self.set(self.graph.ticks.ones().filter(|&node| {
            memory.forget();
            terms.value(term, self.graph.states.state(node as Node), &mut memory) != 0
        }));
        self.charge(self.graph.nodes() / 2).map(|()| set)
    }

    fn faulting(&self) -> Result<States> {
        Ok(self.faulting_among(&self.all))
    }

    fn alike(&self, set: &States, view: &[ExprId]) -> Result<States> {
        let classes = self.classes(view)?;
        self.charge(self.graph.nodes())?;
        let seen = self.set(set.0.ones().map(|node| classes[node] as usize));
        Ok(self.set(self.graph.ticks.ones().filter(|&node| seen.0[classes[node] as usize])))
    }

    fn states_of(&self, case: &[i64]) -> Result<States> {
        let origin = self.graph.origin_of(&self.graph.rules.packing.pack(case), &mut Vec::new());
        self.whole_cases(&self.set([origin.ok_or(Error::Lost)? as usize]))
    }

    fn cases_of(&self, set: &States) -> Result<CaseSet> {
        let (graph, origins) = (self.graph, self.origins(set));
        let case = |origin: usize| {
            let value =
                |param| graph.rules.packing.field(param).read(graph.states.state(origin as Node));
            self.model().params().map(value).collect()
        };
        Ok(self.cases.of_all(origins.0.ones().map(case)))
    }

    fn cases_faulting_at_start(&self) -> Result<CaseSet> {
        self.cases_of(&self.faulting_among(&self.set(0..self.graph.origins)))
    }

    fn whole_cases(&self, set: &States) -> Result<States> {
        if self.graph.origins == 1 {
            return Ok(if set.is_empty() { self.none() } else { self.all() });
        }
        self.charge(self.graph.edges.count())?;
        let everything = &*self.all.0 | &self.between;
        Ok(self.origins(set).changed(|set| self.graph.edges.close(set, &everything)).and(&self.all))
    }

    fn image(&self, _: Step, set: &States) -> Result<States> {
        let next = self.graph.edges.image(&set.0);
        Ok(if self.graph.rules.has_cuts { self.graph.edges.image(&next) } else { next }.into())
    }

    fn preimage(&self, _: Step, set: &States, within: &States) -> Result<States> {
        self.charge(self.graph.edges.count())?;
        Ok(self.graph.edges.preimage(&self.halfway_to(&set.0), &within.0).into())
    }

    fn backward(&self, target: &States, within: &States) -> Result<States> {
        self.charge(2 * self.graph.edges.count())?;
        let within = &*within.0 | &self.between;
        Ok(target.changed(|set| self.graph.reversed().close(set, &within)).and(&self.all))
    }

    fn endless(&self, within: &States, run: Option<Run<'_, States>>) -> Result<States> {
        let arena = self.arena(within, within, run)?;
        let edges = arena.edges(self.graph);
        let mut endless =
            Cycles::new(edges, &arena.demands, &arena.within, &self.problem.budget)?.members;
        if !endless.is_clear() {
            match &arena.product {
                Some(product) => edges.reversed(product.nodes()).close(&mut endless, &arena.within),
                None => self.graph.reversed().close(&mut endless, &arena.within),
            }
        }
        Ok(self.set(
            endless.intersection(&arena.starts).map(|start| arena.node(start as Node) as usize),
        ))
    }

    fn attempt<T>(&self, effort: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.effort_left.get();
        let kept = outer.saturating_sub(effort);
        self.effort_left.set(outer - kept);
        let result = work();
        self.effort_left.set(kept + self.effort_left.get());
        match result {
            Err(Error::OutOfEffort) if kept > 0 => Ok(None),
            other => other.map(Some),
        }
    }

    fn point(&self, set: &States) -> Option<Point> {
        set.0.minimum().map(|node| Point::at(node as Node))
    }

    fn singleton(&self, point: &Point) -> States {
        self.set([point.node as usize])
    }

    fn route(
        &self,
        from: &States,
        within: &States,
        target: &States,
        _: &Allowance,
    ) -> Result<Option<Vec<Point>>> {
        let mut router = Router::new(&self.graph.edges, self.graph.nodes());
        let way = router.route(&from.0, &(&*within.0 | &self.between), &target.0);
        way.map(|way| self.ticks_of(way.into_iter().map(|it| Point::at(it.node)))).transpose()
    }

    fn lasso(
        &self,
        from: &States,
        within: &States,
        run: Option<Run<'_, States>>,
        _: &Allowance,
    ) -> Result<Lasso<Point>> {
        let arena = self.arena(from, within, run)?;
        let edges = arena.edges(self.graph);
        let cycles = Cycles::new(edges, &arena.demands, &arena.within, &self.problem.budget)?;
        let mut anchors = cycles.members.clone();
        cycles
            .members
            .ones()
            .for_each(|it| anchors.set(it, self.graph.ticks[arena.node(it as Node) as usize]));
        let mut router = Router::new(edges, arena.within.len());
        let stem = router.route(&arena.starts, &arena.within, &anchors).ok_or(Error::Lost)?;
        let tour = cycles.tour(stem[stem.len() - 1].node, &mut router)?;
        let in_graph = |way: Vec<Point>| {
            self.ticks_of(way.into_iter().map(|it| Point { node: arena.node(it.node), ..it }))
        };
        let cycle = in_graph(tour)?.into_iter().map(|to| Move { step: Step::Tick, to }).collect();
        Ok(Lasso { stem: in_graph(stem)?, cycle })
    }

    fn choices(&self, step: Step, from: &[i64], to: Option<&Point>) -> Result<Option<Vec<u64>>> {
        match self.steering {
            Some(steering) => Ok(steering(step, from, to)),
            None => steer::choices(self.graph, step, from, to, &self.problem.budget),
        }
    }

    fn describe(&self, set: &States) -> Invariant {
        crate::describe::describe(self.graph, &set.0)
    }

    fn is_at(&self, point: &Point, state: &[i64]) -> bool {
        let packing = &self.graph.rules.packing;
        packing.projected(&packing.pack(state), Kind::Tick) == self.graph.states.state(point.node)
    }
}
