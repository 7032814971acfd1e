//! A system as the checker sees it.

use std::sync::Arc;

use agentc_engine::{Allowance, CaseSet, Invariant, Lasso, Move, Run, Ticks};
use agentc_rules::{ExprId, Model, VarId};

use super::graph::Graph;
use super::route::Router;
use super::tableau::Tableau;
use crate::{Result, Set, Step, System};

#[derive(Clone)]
pub enum Point {
    /// A set with one member.
    Member(Set),
    /// The value of every variable, of which only the system's count.
    Climbed(Arc<[i64]>),
}

impl Ticks for System<'_> {
    type Set = Set;
    type Point = Point;

    fn model(&self) -> &Model {
        self.space.model
    }

    fn variables(&self) -> &[VarId] {
        self.variables()
    }

    fn none(&self) -> Set {
        self.none()
    }

    fn all(&self) -> Set {
        self.all()
    }

    fn condition(&self, condition: ExprId) -> Result<Set> {
        self.condition(condition)
    }

    fn faulting(&self) -> Result<Set> {
        self.faulting(Step::Tick)
    }

    fn alike(&self, set: &Set, view: &[ExprId]) -> Result<Set> {
        self.alike(set, view)
    }

    fn states_of(&self, case: &[i64]) -> Result<Set> {
        Ok(self.values(&Vec::from_iter(self.model().params().zip(case.iter().copied()))))
    }

    fn cases_of(&self, set: &Set) -> Result<CaseSet> {
        let params = self.model().params().count();
        let cases = match params {
            0 => self.space.layout.constant(!set.is_empty()).into(),
            _ => self.free(set, |var| var.index() < params)?,
        };
        Ok(self.space.cases_of(&cases))
    }

    fn cases_faulting_at_start(&self) -> Result<CaseSet> {
        self.cases_of(&self.faulting(Step::First)?)
    }

    fn whole_cases(&self, set: &Set) -> Result<Set> {
        self.cases(set)
    }

    fn image(&self, step: Step, set: &Set) -> Result<Set> {
        self.image(step, set)
    }

    fn preimage(&self, step: Step, set: &Set, within: &Set) -> Result<Set> {
        self.preimage_within(step, set, within)
    }

    fn backward(&self, target: &Set, within: &Set) -> Result<Set> {
        self.backward(target, within)
    }

    fn endless(&self, within: &Set, run: Option<Run<'_, Set>>) -> Result<Set> {
        let tableau = run.map(|run| Tableau::new(self, run)).transpose()?;
        let fair = Graph { system: self, tableau: tableau.as_ref() }.always(within)?;
        tableau.map_or(Ok(fair.clone()), |it| self.project(&fair.and(&it.claims), |_| true))
    }

    fn attempt<T>(&self, effort: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.attempt(effort, work)
    }

    fn point(&self, set: &Set) -> Option<Point> {
        Graph { system: self, tableau: None }.point(set).map(Point::Member)
    }

    fn singleton(&self, point: &Point) -> Set {
        match point {
            Point::Member(set) => set.clone(),
            Point::Climbed(state) => self.singleton(state),
        }
    }

    fn route(
        &self,
        from: &Set,
        within: &Set,
        target: &Set,
        allowance: &Allowance,
    ) -> Result<Option<Vec<Point>>> {
        Router { graph: Graph { system: self, tableau: None }, allowance }
            .walk(from, within, target)
    }

    fn lasso(
        &self,
        from: &Set,
        within: &Set,
        run: Option<Run<'_, Set>>,
        allowance: &Allowance,
    ) -> Result<Lasso<Point>> {
        let tableau = run.map(|run| Tableau::new(self, run)).transpose()?;
        let from = tableau.as_ref().map_or(from.clone(), |tableau| from.and(&tableau.claims));
        let graph = Graph { system: self, tableau: tableau.as_ref() };
        let Lasso { stem, cycle } =
            super::lasso::lasso(&Router { graph, allowance }, &from, within)?;
        let cycle = cycle.into_iter().map(|Move { step, to }| Move { step, to: Point::Member(to) });
        Ok(Lasso { stem: stem.into_iter().map(Point::Member).collect(), cycle: cycle.collect() })
    }

    fn choices(&self, step: Step, from: &[i64], to: Option<&Point>) -> Result<Option<Vec<u64>>> {
        if let (Some(Point::Climbed(to)), Step::Tick) = (to, step)
            && let Some(answers) = self.climber().choices(from, to)
        {
            return Ok(Some(answers));
        }
        match to {
            Some(to) => self.choices(step, from, &Ticks::singleton(self, to)),
            None => self.choices_to_fault(step, from),
        }
    }

    fn describe(&self, set: &Set) -> Invariant {
        Invariant::of_diagram(self.space.layout, set)
    }

    fn is_at(&self, point: &Point, state: &[i64]) -> bool {
        match point {
            Point::Member(set) => self.contains(set, state),
            Point::Climbed(own) => {
                self.variables().iter().all(|var| own[var.index()] == state[var.index()])
            }
        }
    }
}
