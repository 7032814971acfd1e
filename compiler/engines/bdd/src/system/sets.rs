//! Making, projecting, counting and picking from sets.

use agentc_engine::bits::Gates as _;
use agentc_kernel::swap_levels;
use agentc_rules::{Expr, ExprId, State, VarId};
use biodivine_lib_bdd::Bdd;
use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::System;
use crate::{Result, Set};
use agentc_kernel::Direction;
use agentc_kernel::Piece;
use agentc_kernel::{Level, variable};

impl System<'_> {
    pub fn none(&self) -> Set {
        self.space.layout.constant(false).into()
    }

    /// Every valuation within the domains, reachable or not. A param that `--set` fixed has that value only.
    pub fn all(&self) -> Set {
        self.shared.all.clone()
    }

    pub fn not(&self, set: &Set) -> Set {
        self.shared.all.minus(set)
    }

    /// Where a condition over this system's variables holds.
    pub fn condition(&self, condition: ExprId) -> Result<Set> {
        Ok(Set(self.encoder().condition(condition)?).and(&self.shared.all))
    }

    /// Where a variable has a value.
    pub fn value(&self, var: VarId, value: i64) -> Set {
        if !self.space.model[var].domain.values().contains(&value) {
            return self.none();
        }
        self.cube(self.space.layout.literals(var, value).collect())
    }

    /// Where these variables, which are distinct, have these values within their domains.
    pub fn values(&self, values: &[(VarId, i64)]) -> Set {
        let layout = &self.space.layout;
        self.cube(values.iter().flat_map(|&(var, value)| layout.literals(var, value)).collect())
    }

    /// The states that agree with this one on the system's variables. Spares are free.
    pub fn singleton(&self, state: &[i64]) -> Set {
        let layout = &self.space.layout;
        let literals =
            self.variables.iter().flat_map(|&var| layout.literals(var, state[var.index()]));
        layout.cube(literals.collect()).into()
    }

    /// Whether the state is in the set, for some values of the spares.
    pub fn contains(&self, set: &Set, state: &[i64]) -> bool {
        self.space.layout.admits(&set.0, state)
    }

    /// The least member: the first case in order of declaration, then the least in the order of the bits.
    /// Variables outside the system have their least values.
    pub fn pick(&self, set: &Set) -> Option<State> {
        let (model, layout) = (self.space.model, &self.space.layout);
        let mut set = Some(set.clone()).filter(|set| !set.is_empty())?;
        for &level in model.params().flat_map(|var| layout.bits(var).iter().rev()) {
            let lower = set.0.var_select(variable(level), false);
            set = if lower.is_false() { set } else { lower.into() };
        }
        let mut ones = vec![false; layout.levels().into()];
        let mut at = set.0.root_pointer();
        while !at.is_one() {
            let must_rise = set.0.low_link_of(at).is_zero();
            ones[set.0.var_of(at).to_index()] = must_rise;
            at = if must_rise { set.0.high_link_of(at) } else { set.0.low_link_of(at) };
        }
        let value =
            |var| layout.decode(var, |level| self.members.contains(var) && ones[level as usize]);
        Some(model.var_ids().map(value).collect())
    }

    /// Frees the spares, and every variable but those kept.
    pub fn project(&self, set: &Set, keep: impl Fn(VarId) -> bool) -> Result<Set> {
        Ok(self.free(set, keep)?.and(&self.shared.all))
    }

    /// Every state of each case that has a member: the projection on the params.
    pub fn cases(&self, set: &Set) -> Result<Set> {
        match self.space.model.params().count() {
            _ if set.is_empty() => Ok(set.clone()),
            0 => Ok(self.all()),
            params => self.project(set, |var| var.index() < params),
        }
    }

    /// A set of another system of the space, projected on this one's variables.
    pub fn adopt(&self, set: &Set) -> Result<Set> {
        self.project(set, |var| self.members.contains(var))
    }

    /// The number of distinct valuations of those of the system's variables that are counted.
    pub fn count(&self, set: &Set, counted: impl Fn(VarId) -> bool) -> Result<BigUint> {
        let layout = &self.space.layout;
        let counted = |var| self.members.contains(var) && counted(var);
        let bits = layout.bits_of_all(self.variables.iter().copied().filter(|&var| counted(var)));
        let valuations = self.free(set, counted)?.0.exact_cardinality();
        Ok(valuations >> (usize::from(layout.levels()) - bits.len()))
    }

    /// The states that agree with some member on the params and on the value of each expression of `view`.
    pub fn alike(&self, set: &Set, view: &[ExprId]) -> Result<Set> {
        let (model, layout) = (self.space.model, &self.space.layout);
        let mut seen: FxHashSet<VarId> = model.params().collect();
        let mut derived = Vec::new();
        for &id in view {
            if let Expr::Var(var) = model.exprs[id] {
                seen.insert(var);
            } else {
                derived.push(id);
            }
        }
        let mut glimpsed = model.exprs.variables(derived.iter().copied());
        glimpsed.retain(|var| !seen.contains(var));
        let set =
            self.free(set, |var| seen.contains(&var) || glimpsed.binary_search(&var).is_ok())?;
        let link = self.installed.views.get(view.to_vec(), || {
            let changing = layout.bits_of_all(glimpsed);
            let mut encoder = self.encoder();
            let next =
                |bit: &Bdd| swap_levels(bit.clone(), |at| changing.binary_search(&at).is_ok());
            let same = derived.iter().map(|&id| encoder.unchanged(id, next));
            let same = self.space.gates().all(same.collect::<Result<_>>()?);
            self.space.gates().check()?;
            Ok(self.link(Piece { bdd: same.into(), written: changing }))
        })?;
        self.follow(&link, Direction::Forward, &set, Some(&self.shared.all))
    }

    /// What `init` starts from: any case, with every other variable at its least value.
    pub fn origin(&self) -> Set {
        let others = self.variables.iter().skip(self.space.model.params().count());
        let levels = others.flat_map(|&var| self.space.layout.bits(var));
        self.cube(levels.map(|&level| (level, false)).collect())
    }

    /// Where a spare is true. Steps and closures leave the spares unchanged.
    pub fn spare(&self, index: usize) -> Set {
        self.cube(vec![(2 * index as Level, true)])
    }

    /// Where a spare's next value is true. Only for building the `relation` of [`System::spare_image`].
    pub fn next_spare(&self, index: usize) -> Set {
        self.cube(vec![(2 * index as Level + 1, true)])
    }

    /// Changes only the spares, by a relation over the state, the spares and their next values.
    /// A spare whose next value it does not mention becomes free, so `all()` frees them all.
    pub fn spare_image(&self, relation: &Set, set: &Set) -> Result<Set> {
        self.change_spares(relation, Direction::Forward, set)
    }

    pub fn spare_preimage(&self, relation: &Set, set: &Set) -> Result<Set> {
        self.change_spares(relation, Direction::Backward, set)
    }

    fn change_spares(&self, relation: &Set, direction: Direction, set: &Set) -> Result<Set> {
        let link = self.installed.tableaux.get(relation.clone(), || {
            let spares = self.space.layout.spare_bits().collect();
            Ok(self.link(Piece { bdd: relation.0.clone(), written: spares }))
        })?;
        self.follow(&link, direction, set, None)
    }

    fn cube(&self, literals: Vec<(Level, bool)>) -> Set {
        self.shared.all.and(&self.space.layout.cube(literals).into())
    }

    /// As [`System::project`], but what is freed may also leave its domain.
    pub(crate) fn free(&self, set: &Set, keep: impl Fn(VarId) -> bool) -> Result<Set> {
        let layout = &self.space.layout;
        let freed = layout.support(&set.0).into_iter().filter(|&var| !keep(var));
        let top = set.0.var_of(set.0.root_pointer()).to_index() as Level;
        let spares = layout.spare_bits().filter(|&level| level >= top);
        let levels: Vec<Level> = spares.chain(layout.bits_of_all(freed)).collect();
        if levels.is_empty() {
            return Ok(set.clone());
        }
        let link = self.link(Piece { bdd: layout.constant(true).into(), written: levels });
        self.follow(&link, Direction::Forward, set, None)
    }
}
