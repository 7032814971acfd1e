//! Which engines take part, in which order, and what share of a turn each gets.

use agentc_bdd::{Bdds, Coarse, Space};
use agentc_engine::{Cases, Engine};
use agentc_explicit::Explicit;
use agentc_report::{Engine as Choice, Options};
use agentc_rules::{Expr, ExprId, Model, Role, Sort, Statement, VarId};
use agentc_sat::Sat;

/// With other engines at hand, the explicit one gives up on a graph of more bytes than this.
const MOST_BYTES: usize = 600 << 20;

/// With more states than this, it has no chance.
const MOST_STATES: u64 = 1 << 25;
/// A query that is still open at this effort is not easy for BDDs.
const HARD: u64 = 1 << 18;
/// The bits of a wide number.
const WIDE: u32 = 8;

pub(crate) struct Entry<'s> {
    pub name: Choice,
    pub engine: Box<dyn Engine<'s> + 's>,
    pub share: Share,
    /// The user chose another.
    pub only_stands_in: bool,
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub effort: u64,
    /// The queries that take it.
    pub open: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Share {
    Whole,
    /// For BDDs without the wide products. That they give up is no reason to tell anyone.
    Refuting,
    /// For BDDs with them, beside those and SAT.
    Hopeless,
    /// For listing beside BDDs.
    Listing {
        is_tangled: bool,
    },
    /// For SAT beside the others.
    Solving {
        has_wide_numbers: bool,
    },
}

impl Share {
    /// Of a turn's effort, unless the engine sits the turn out. At least so many states are reachable.
    pub fn of(self, Turn { effort, open }: Turn, states: u64) -> Option<u64> {
        match self {
            Share::Whole | Share::Refuting => Some(effort),
            Share::Hopeless => Some(effort / 4),
            Share::Listing { is_tangled } => {
                // By the end of a turn BDDs have spent about this much, on the reachable states and
                // on each query, whereas all the queries list the states together.
                let even = effort.saturating_mul(4 + 3 * open as u64);
                let share = if is_tangled { even.saturating_mul(2) } else { even / 4 };
                let is_hopeless = states > MOST_STATES || states.saturating_mul(8) > share;
                (!is_hopeless).then_some(share)
            }
            Share::Solving { has_wide_numbers: true } => {
                (effort >= HARD).then_some(effort.saturating_mul(8))
            }
            Share::Solving { has_wide_numbers: false } => {
                (effort >= 8 * HARD).then_some(effort / 8)
            }
        }
    }
}

pub(crate) fn engines<'s>(
    space: &'s Space<'s>,
    cases: &'s Cases<'s>,
    options: &Options,
) -> Vec<Entry<'s>> {
    let (choice, model) = (options.engine, space.model);
    let most_bytes = match choice {
        Choice::Auto => {
            options.memory.map_or(MOST_BYTES, |limit| MOST_BYTES.min(limit as usize / 4))
        }
        _ => usize::MAX,
    };
    let entry = |name, share| {
        let engine: Box<dyn Engine<'s>> = match name {
            Choice::Explicit => {
                Box::new(Explicit::new(space, cases, rayon::current_num_threads(), most_bytes))
            }
            Choice::Sat => Box::new(Sat::new(space, cases)),
            Choice::Auto | Choice::Bdd | Choice::Plain => Box::new(Bdds::new(space)),
        };
        Entry { name, engine, share, only_stands_in: ![Choice::Auto, name].contains(&choice) }
    };
    let coarse = Coarse::new(space)
        .map(|it| Entry { engine: Box::new(it), ..entry(Choice::Bdd, Share::Refuting) });
    let exact = if coarse.is_some() { Share::Hopeless } else { Share::Whole };
    match choice {
        Choice::Plain => vec![entry(choice, Share::Whole)],
        Choice::Bdd => coarse.into_iter().chain([entry(choice, Share::Whole)]).collect(),
        Choice::Explicit | Choice::Sat => {
            vec![entry(choice, Share::Whole), entry(Choice::Bdd, Share::Whole)]
        }
        Choice::Auto => {
            let mut numbers = model.variables.iter().filter(|it| it.role != Role::Control);
            let has_wide_numbers = numbers.any(|it| it.domain.bits() >= WIDE);
            let has_plans = model.variables.iter().any(|it| it.role == Role::Control);
            let is_tangled = !has_wide_numbers && (has_plans || moves_values(model));
            let mut all = [
                entry(Choice::Bdd, exact),
                entry(Choice::Explicit, Share::Listing { is_tangled }),
                entry(Choice::Sat, Share::Solving { has_wide_numbers }),
            ];
            // Merely to encode plans, inboxes or fractions as BDDs can cost more than listing the states.
            let checks = model.questions.iter().flat_map(|it| &it.checks).map(|it| it.holds);
            let has_fractions = model
                .exprs
                .closure(checks)
                .into_iter()
                .any(|id| model.exprs.sort(id) == Sort::Real);
            if is_tangled && (has_plans || !model.delivery.is_empty()) || has_fractions {
                all.swap(0, 1);
            }
            coarse.into_iter().chain(all).collect()
        }
    }
}

/// Whether numbers or names are moved between cells, as in a queue or a permutation. Like plans, that
/// makes BDDs large.
fn moves_values(model: &Model) -> bool {
    let exprs = &model.exprs;
    let is_cell = |var: VarId| {
        let variable = &model[var];
        variable.is_declared() && !variable.indices.is_empty() && variable.domain.size() > 2
    };
    let reads_a_cell = |&id: &ExprId| matches!(exprs[id], Expr::Var(var) if is_cell(var));
    let is_move = |statement: &&Statement| match **statement {
        Statement::Assign { var, value, .. } if is_cell(var) => match &exprs[value] {
            Expr::Select(_, all) => all.iter().any(reads_a_cell),
            _ => reads_a_cell(&value),
        },
        _ => false,
    };
    model.statements().filter(is_move).count() > 1 || !model.delivery.is_empty()
}
