//! Divides sets of cases into groups, each of which gives some params a value and leaves the rest free.
//!
//! A set holds only values within the domains, so its BDD mentions a param of `0..2` even if every
//! value is alike. Once the codes past a domain mean what its greatest value does, a BDD mentions just
//! the params that matter, and a group costs a few passes over what is left of it.

use std::ops::ControlFlow;

use agentc_kernel::variable;
use agentc_rules::{Role, VarId};
use biodivine_lib_bdd::Bdd;

use super::{CaseSet, Cases};
use crate::Result;

/// The cases that are still to be divided under one choice of values.
struct Part {
    /// Each set that has a member here, with its position.
    classes: Vec<(usize, Bdd)>,
    /// How many params have their values.
    depth: usize,
    /// The param whose bits are being chosen, the most significant first.
    choice: Option<Choice>,
}

#[derive(Clone, Copy)]
struct Choice {
    param: VarId,
    /// The least value that has the bits chosen so far.
    value: i64,
    bits_left: usize,
}

impl Cases<'_> {
    /// Visits in order the groups of disjoint sets of cases, each with the position of its set. It
    /// splits on the params in order of declaration, and only where they matter.
    pub(super) fn for_each_group(
        &self,
        classes: &[CaseSet],
        mut visit: impl FnMut(&[(VarId, i64)], usize) -> ControlFlow<()>,
    ) -> Result<()> {
        let classes = classes.iter().enumerate().filter(|(_, set)| !set.is_empty());
        let classes = classes.map(|(class, set)| Ok((class, self.without_domains(set)?)));
        let mut waiting =
            vec![Part { classes: classes.collect::<Result<_>>()?, depth: 0, choice: None }];
        let mut path = Vec::new();
        while let Some(mut part) = waiting.pop() {
            self.budget.check()?;
            path.truncate(part.depth);
            if let Some(chosen) = part.choice.take_if(|choice| choice.bits_left == 0) {
                path.push((chosen.param, chosen.value));
            }
            match part.choice.or_else(|| self.first_that_matters(&part.classes)) {
                Some(choice) => {
                    let halves = [true, false].map(|bit| self.half(&part.classes, choice, bit));
                    waiting.extend(halves.into_iter().flatten().map(|(classes, choice)| Part {
                        classes,
                        depth: path.len(),
                        choice: Some(choice),
                    }));
                }
                None if part.classes.iter().any(|(class, _)| visit(&path, *class).is_break()) => {
                    break;
                }
                None => {}
            }
        }
        Ok(())
    }

    fn without_domains(&self, set: &CaseSet) -> Result<Bdd> {
        let (model, layout) = (self.model, &self.layout);
        let mut bdd = Bdd::clone(&set.0.0);
        for param in model.params() {
            self.budget.check()?;
            let fixed = if let Role::Param { fixed } = model[param].role { fixed } else { None };
            if fixed.is_none() && model[param].domain.size().is_power_of_two() {
                continue;
            }
            let greatest = fixed.unwrap_or(model[param].domain.bounds().1);
            let bits: Vec<_> = layout.literals(param, greatest).collect();
            let literals: Vec<_> = bits.iter().map(|&(at, bit)| (variable(at), bit)).collect();
            let at_greatest = bdd.restrict(&literals);
            bdd = if fixed.is_some() {
                at_greatest
            } else {
                let beyond = bits.iter().fold(layout.constant(false), |lower, &(level, bit)| {
                    let is_set = layout.cube(vec![(level, true)]);
                    if bit { is_set.and(&lower) } else { is_set.or(&lower) }
                });
                bdd.or(&beyond.and(&at_greatest))
            };
        }
        Ok(bdd)
    }

    fn first_that_matters(&self, classes: &[(usize, Bdd)]) -> Option<Choice> {
        let layout = &self.layout;
        let levels = classes.iter().flat_map(|(_, bdd)| {
            bdd.pointers().skip(2).map(|node| bdd.var_of(node).to_index() as u32)
        });
        let param = levels.filter_map(|level| layout.owner(level)).min()?;
        let (value, _) = self.model[param].domain.bounds();
        Some(Choice { param, value, bits_left: layout.bits(param).len() })
    }

    /// What is left once the next bit has this value, unless that is nothing.
    fn half(
        &self,
        classes: &[(usize, Bdd)],
        choice: Choice,
        bit: bool,
    ) -> Option<(Vec<(usize, Bdd)>, Choice)> {
        let (param, bits_left) = (choice.param, choice.bits_left - 1);
        let value = (choice.value.checked_add_unsigned(u64::from(bit) << bits_left))
            .filter(|value| self.model[param].domain.values().contains(value))?;
        let level = variable(self.layout.bits(param)[bits_left]);
        let left = classes.iter().map(|(class, bdd)| (*class, bdd.var_restrict(level, bit)));
        let left: Vec<_> = left.filter(|(_, bdd)| !bdd.is_false()).collect();
        (!left.is_empty()).then_some((left, Choice { param, value, bits_left }))
    }
}
