//! The ticks of a system, alone or in step with a tableau, and their fair cycles.

use agentc_rules::EventId;

use super::tableau::Tableau;
use crate::{Result, Set, Step, System};

#[derive(Clone, Copy)]
pub(super) struct Graph<'a, 's> {
    pub system: &'a System<'s>,
    pub tableau: Option<&'a Tableau>,
}

/// What a fair run does infinitely often.
pub(super) struct Demands {
    pub justice: Vec<Set>,
    /// If it visits the first set infinitely often, then also the second.
    pub compassion: Vec<(Set, Set)>,
    pub events: Vec<EventId>,
}

impl Graph<'_, '_> {
    pub fn image(&self, step: Step, set: &Set) -> Result<Set> {
        let moved = self.system.image(step, set)?;
        match self.tableau {
            Some(tableau) => self.system.spare_image(&tableau.relation, &moved),
            None => Ok(moved),
        }
    }

    pub fn preimage(&self, step: Step, set: &Set, within: &Set) -> Result<Set> {
        let guessed = self.tableau.map(|it| self.system.spare_preimage(&it.relation, set));
        self.system.preimage_within(step, guessed.transpose()?.as_ref().unwrap_or(set), within)
    }

    /// `E[within U target]`, without fairness. Saturation covers the ticks that keep a tableau's guesses.
    pub fn backward(&self, target: &Set, within: &Set) -> Result<Set> {
        let Some(tableau) = self.tableau else { return self.system.backward(target, within) };
        let steady = within.and(&tableau.unchanged);
        let (mut found, mut fresh) = (target.clone(), target.clone());
        while !fresh.is_empty() {
            fresh = fresh.or(&self.system.backward(&fresh.and(&tableau.unchanged), &steady)?);
            found = found.or(&fresh);
            fresh = self.preimage(Step::Tick, &fresh, within)?.minus(&found);
            found = found.or(&fresh);
        }
        Ok(found)
    }

    pub fn demands(&self) -> Result<Demands> {
        let model = self.system.space.model;
        let mut demands = Demands {
            justice: self.tableau.map_or_else(Vec::new, |tableau| tableau.justice.clone()),
            compassion: Vec::new(),
            events: (0..model.events.len() as u32)
                .map(EventId)
                .filter(|&e| model[e].fair)
                .collect(),
        };
        for fairness in &model.fairness {
            let holds = self.system.condition(fairness.holds)?;
            match fairness.when {
                Some(when) => demands.compassion.push((self.system.condition(when)?, holds)),
                None => demands.justice.push(holds),
            }
        }
        Ok(demands)
    }

    /// `EG within` over fair runs.
    pub fn always(&self, within: &Set) -> Result<Set> {
        let demands = self.demands()?;
        let hull = self.hull(within, &demands)?;
        // Only compassion removes states that lead to a fair cycle.
        if demands.compassion.is_empty() { Ok(hull) } else { self.backward(&hull, within) }
    }

    /// A part of `within` that holds all its fair cycles, and from each state of which a fair run
    /// stays in that part: Emerson and Lei's fixpoint, with compassion as in Kesten, Pnueli and Raviv.
    pub fn hull(&self, within: &Set, demands: &Demands) -> Result<Set> {
        let mut hull = self.lasting(within)?;
        loop {
            let before = hull.clone();
            for goal in &demands.justice {
                hull = self.leading_to(&hull.and(goal), &hull)?;
            }
            for &event in &demands.events {
                let served = self.preimage(Step::Serving(event), &hull, &hull)?;
                hull = self.leading_to(&served, &hull)?;
            }
            for (trigger, response) in &demands.compassion {
                if hull.intersects(trigger) {
                    hull = hull.minus(trigger).or(&self.leading_to(&hull.and(response), &hull)?);
                }
            }
            if hull == before || hull.is_empty() {
                return Ok(hull);
            }
            hull = self.lasting(&hull)?;
        }
    }

    /// One state of a set, with a value for each of the tableau's spares.
    pub fn point(&self, set: &Set) -> Option<Set> {
        let mut point = self.system.singleton(&self.system.pick(set)?);
        if let Some(tableau) = self.tableau {
            point = point.and(set);
            for spare in (0..tableau.spares).map(|index| self.system.spare(index)) {
                let lowered = point.minus(&spare);
                point = if lowered.is_empty() { point } else { lowered };
            }
        }
        Some(point)
    }

    fn leading_to(&self, part: &Set, whole: &Set) -> Result<Set> {
        if part.is_empty() || part == whole { Ok(part.clone()) } else { self.backward(part, whole) }
    }

    fn lasting(&self, within: &Set) -> Result<Set> {
        if self.tableau.is_none() {
            return self.system.lasting(within);
        }
        let mut lasting = within.clone();
        loop {
            let kept = self.preimage(Step::Tick, &lasting, &lasting)?;
            if kept == lasting {
                return Ok(kept);
            }
            lasting = kept;
        }
    }
}
