//! Counts the ticks at which `p` is violated, for a question of the form `always(p)`.
//!
//! A condition in doubt is taken in the question's favour, so each violation that is counted is certain.

use agentc_report::monitor::{Mark, Violations};
use agentc_rules::{Model, Question, VarId};

use super::cases::{Cases, follow_each};
use super::property::Property;
use super::residual::{Progression, Residual};
use super::scene::{Memory, Scene};

pub(super) struct Counter {
    property: Property,
    memory: Memory,
}

/// One group of cases in one run.
#[derive(Clone)]
pub(super) struct Count {
    pub cases: Cases,
    latches: Vec<Option<i64>>,
    /// What earlier ticks still ask, with those ticks.
    pending: Vec<(Residual, Violations)>,
    pub found: Violations,
}

impl Counter {
    pub fn new(model: &Model, question: &Question) -> Option<Self> {
        let property = Property::of_each_tick(question)?;
        Some(Self { memory: Memory::of(model, property.conditions()), property })
    }

    pub fn start(&self, model: &Model) -> Count {
        Count {
            cases: Cases::all(model),
            latches: self.memory.initial(model),
            pending: Vec::new(),
            found: Violations::default(),
        }
    }

    pub fn advance(&self, counts: &mut Vec<Count>, scene: &mut Scene<'_>, now: Mark) {
        follow_each(
            scene.model,
            counts,
            |it| &mut it.cases,
            |it, room| self.follow(it, scene, now, room),
        );
    }

    fn follow(
        &self,
        count: &mut Count,
        scene: &mut Scene<'_>,
        now: Mark,
        room: u64,
    ) -> Result<(), VarId> {
        let model = scene.model;
        self.memory.enter(&count.cases, scene);
        self.memory.load(&count.latches, scene);
        let splits = |var| model.is_param(var) && model[var].domain.size() <= room;
        let mut progression = Progression {
            property: &self.property,
            scene,
            in_doubt: &|var| (!splits(var)).then_some(true),
            now,
        };
        let fresh = progression.after(&Residual::of(&self.property))?;
        let earlier = count
            .pending
            .iter()
            .map(|(residual, _)| progression.after(residual))
            .collect::<Result<Vec<_>, _>>()?;
        let latches = self.memory.next(scene).map(|next| {
            next.map(Some).or_else(|var| if splits(var) { Err(var) } else { Ok(None) })
        });
        count.latches = latches.collect::<Result<_, _>>()?;
        let fresh =
            (fresh != Residual::True).then(|| (fresh, Violations { count: 1, first: vec![now] }));
        let ticks = std::mem::take(&mut count.pending).into_iter().map(|(_, ticks)| ticks);
        for (residual, ticks) in earlier.into_iter().zip(ticks).chain(fresh) {
            match residual {
                Residual::True => {}
                Residual::False(_) => count.found.add(ticks),
                _ => count.pending.push((residual, ticks)),
            }
        }
        if count.pending.len() > 1 {
            count.pending.sort_by(|a, b| a.0.cmp(&b.0));
            count.pending.dedup_by(|later, kept| {
                let is_same = later.0 == kept.0;
                if is_same {
                    kept.1.add(std::mem::take(&mut later.1));
                }
                is_same
            });
        }
        Ok(())
    }
}
