//! The order of the variables, which decides the size of every diagram.
//!
//! A diagram must carry across each level what the variables above it mean for those below. So an
//! order is judged by its *width*: summed over the levels, the bits above that are tied to something
//! below. Variables that concern many others go first. The rest are grouped by array index, or by
//! their ties where that is much narrower. Last, related delay lines are interleaved, and so are
//! integers that meet in arithmetic.
//!
//! Names settle every draw, so the order of declarations has no effect.

mod delays;
mod interleave;
mod ties;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use agentc_flat::{Program, Terms};
use agentc_rules::{Domain, Index, Model, Role, VarId};

use ties::Ties;

/// A variable that is tied to more cells than this belongs to none.
const MOST_CELLS: usize = 2;
/// The most arrays for which each index is tried on its own.
const MOST_TRIALS: usize = 12;
/// Messages of at most this many bits are not interleaved. What one is says much about the next.
const NARROW_MESSAGE: u32 = 8;

/// The slots from the top down. The bits of each group are to be interleaved.
pub(crate) fn arrange(model: &Model, program: &Program, terms: &mut Terms) -> Vec<Vec<VarId>> {
    let graph = Graph::new(model, program, Ties::new(program, terms));
    let (by_index, cells) = graph.best_by_index();
    let by_ties = graph.by_ties();
    let has_arrays = cells.iter().any(Option::is_some);
    let ties_win = !has_arrays || 2 * graph.width(&by_ties) < graph.width(&by_index);
    let order = if ties_win { by_ties } else { by_index };
    let order = delays::side_by_side(model, order, &graph.ties.neighbours);
    let order = with_whole_inboxes(model, order, program.slots.len());
    let mut copies = vec![Vec::new(); program.slots.len()];
    for (at, slot) in program.slots.iter().enumerate() {
        copies[slot.copy_of.map_or(at, VarId::index)].push(VarId(at as u32));
    }
    let is_queued = |&at: &usize| {
        model
            .variables
            .get(at)
            .is_some_and(|it| it.role == Role::Inbox && it.domain.bits() <= NARROW_MESSAGE)
    };
    let sums =
        Vec::from_iter(graph.ties.sums.iter().filter(|sum| !sum.iter().any(is_queued)).cloned());
    let groups = interleave::groups(&order, &sums, &graph.bits, &cells);
    let slots = |group: Vec<usize>| group.into_iter().flat_map(|at| &copies[at]).copied().collect();
    groups.into_iter().map(slots).collect()
}

/// Moves each inbox, from the taken message to the newest, to where the first of them stands.
fn with_whole_inboxes(model: &Model, mut order: Vec<usize>, slots: usize) -> Vec<usize> {
    let position = positions(&order, slots);
    let owner = |at: usize| {
        let variable = model.variables.get(at)?;
        variable.agent.filter(|_| matches!(variable.role, Role::Received | Role::Inbox))
    };
    let mut first = BTreeMap::new();
    order.iter().for_each(|&at| _ = owner(at).map(|it| *first.entry(it).or_insert(position[at])));
    order.sort_by_cached_key(|&at| (owner(at).map_or(position[at], |it| first[&it]), at));
    order
}

/// An index's domain and value.
type Cell<'m> = (DomainKey<'m>, i64);
type DomainKey<'m> = ((i64, i64), &'m [String]);

fn cell(index: &Index) -> Cell<'_> {
    let names = if let Domain::Enum(names) = &index.domain { &names[..] } else { &[] };
    ((index.domain.bounds(), names), index.value)
}

struct Graph<'m> {
    model: &'m Model,
    ties: Ties,
    bits: Vec<usize>,
    /// Every slot but the copies: the most tied first, then by name.
    vertices: Vec<usize>,
    /// The position of each in `vertices`.
    rank: Vec<usize>,
}

impl<'m> Graph<'m> {
    fn new(model: &'m Model, program: &Program, mut ties: Ties) -> Self {
        let slots = &program.slots;
        let mut vertices: Vec<usize> =
            (0..slots.len()).filter(|&at| slots[at].copy_of.is_none()).collect();
        vertices.sort_by_cached_key(|&at| {
            let name = model.variables.get(at).map(|variable| {
                let indices: Vec<i64> = variable.indices.iter().map(|index| index.value).collect();
                (indices, variable.name.len(), &variable.name)
            });
            (Reverse(ties.neighbours[at].len()), name)
        });
        let rank = positions(&vertices, slots.len());
        ties.neighbours.iter_mut().for_each(|all| all.sort_unstable_by_key(|&at| rank[at]));
        let bits = slots.iter().map(|slot| slot.domain.bits() as usize).collect();
        Self { model, ties, bits, vertices, rank }
    }

    fn indices(&self, at: usize) -> &'m [Index] {
        self.model.variables.get(at).map_or(&[], |variable| &variable.indices)
    }

    fn width(&self, order: &[usize]) -> usize {
        let position = positions(order, self.bits.len());
        let reach = |at: usize| self.ties.neighbours[at].iter().map(|&other| position[other]).max();
        let span = |at: usize| reach(at).unwrap_or(0).saturating_sub(position[at]);
        order.iter().map(|&at| self.bits[at] * span(at)).sum()
    }

    /// Tries grouping the arrays of several dimensions by each of their indices.
    fn best_by_index(&self) -> (Vec<usize>, Vec<Option<Cell<'m>>>) {
        let wide = self.model.variables.iter().filter(|variable| variable.indices.len() > 1);
        let dimensions: BTreeMap<&str, usize> =
            wide.map(|variable| (&variable.array[..], variable.indices.len())).collect();
        let judge = |leading: BTreeMap<&'m str, usize>| {
            let cells = self.cells(&leading);
            let order = self.by_cells(&cells);
            (self.width(&order), leading, order, cells)
        };
        let mut best = judge(BTreeMap::new());
        let last = dimensions.iter().map(|(&array, count)| (array, count - 1)).collect();
        let mut trials: Vec<BTreeMap<&str, usize>> =
            if dimensions.is_empty() { Vec::new() } else { vec![last] };
        for (&array, &count) in dimensions.iter().take(MOST_TRIALS) {
            trials.extend((0..count).map(|index| BTreeMap::from([(array, index)])));
        }
        for trial in trials {
            if trial.iter().any(|(array, index)| best.1.get(array).unwrap_or(&0) != index) {
                let other = judge(best.1.clone().into_iter().chain(trial).collect());
                best = if other.0 < best.0 { other } else { best };
            }
        }
        (best.2, best.3)
    }

    /// A variable without an index, such as a memory of one cell, joins the cell that it is tied to.
    fn cells(&self, leading: &BTreeMap<&str, usize>) -> Vec<Option<Cell<'m>>> {
        let own = |at: usize| {
            let index = leading.get(&self.model.variables.get(at)?.array[..]);
            self.indices(at).get(index.copied().unwrap_or(0)).map(cell)
        };
        let mut cells: Vec<Option<Cell<'m>>> = (0..self.bits.len()).map(own).collect();
        let nearest = |at: usize, cells: &[Option<Cell<'m>>]| {
            let mut near: Vec<_> =
                self.ties.neighbours[at].iter().filter_map(|&other| cells[other]).collect();
            near.sort_unstable();
            near.dedup();
            near.first().copied().filter(|_| near.len() <= MOST_CELLS)
        };
        let mut met: Vec<bool> = cells.iter().map(Option::is_some).collect();
        let mut pending: VecDeque<usize> =
            self.vertices.iter().copied().filter(|&at| met[at]).collect();
        let mut joined = Vec::new();
        while let Some(at) = pending.pop_front() {
            for &other in &self.ties.neighbours[at] {
                if !std::mem::replace(&mut met[other], true) {
                    cells[other] = nearest(other, &cells);
                    pending.extend(cells[other].map(|_| other));
                    joined.push(other);
                }
            }
        }
        joined.sort_unstable_by_key(|&at| self.rank[at]);
        for at in joined {
            cells[at] = nearest(at, &cells).and(cells[at]);
        }
        cells
    }

    /// What has no cell comes first, then the cells of each domain, the most tied domain first.
    fn by_cells(&self, cells: &[Option<Cell<'m>>]) -> Vec<usize> {
        let mut loads: BTreeMap<DomainKey<'m>, (usize, usize)> = BTreeMap::new();
        let mut blocks: BTreeMap<Option<Cell<'m>>, Vec<usize>> = BTreeMap::new();
        for &at in &self.vertices {
            blocks.entry(cells[at]).or_default().push(at);
            if let Some((domain, _)) = cells[at] {
                let foreign = |other: &&usize| cells[**other].is_some_and(|cell| cell.0 != domain);
                let count = self.ties.neighbours[at].iter().filter(foreign).count();
                let (ties, bits) = loads.entry(domain).or_default();
                (*ties, *bits) = (*ties + count, *bits + if count > 0 { self.bits[at] } else { 0 });
            }
        }
        let mut blocks: Vec<_> = blocks.into_iter().collect();
        let load = |(ties, bits): (usize, usize)| Reverse(16 * ties / bits.max(1));
        blocks.sort_by_key(|(cell, _)| cell.map(|(domain, _)| load(loads[&domain])));
        self.follow_ties(blocks.into_iter().map(|(_, block)| block))
    }

    /// Tries a few numbers of the most tied variables at the top.
    fn by_ties(&self) -> Vec<usize> {
        let degree = |at: usize| self.ties.neighbours[at].len();
        let median = self.vertices.get(self.vertices.len() / 2).map_or(0, |&at| degree(at));
        let mut splits = [2, 4, usize::MAX]
            .map(|times| {
                self.vertices
                    .partition_point(|&at| degree(at) > median.max(1).saturating_mul(times))
            })
            .to_vec();
        splits.dedup();
        let orders = splits.into_iter().map(|hubs| {
            let (hubs, rest) = self.vertices.split_at(hubs);
            self.follow_ties([hubs.to_vec(), rest.to_vec()])
        });
        orders.min_by_key(|order| self.width(order)).unwrap_or_default()
    }

    /// Keeps the blocks in order. Within each, the next variable is the one that those placed pull the
    /// most, and each pulls its neighbours with an equal share of its strength.
    fn follow_ties(&self, blocks: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
        const STRENGTH: usize = 1 << 20;
        let (mut pull, mut waiting) = (vec![0; self.bits.len()], vec![false; self.bits.len()]);
        let mut order = Vec::with_capacity(self.vertices.len());
        for block in blocks {
            block.iter().for_each(|&at| waiting[at] = true);
            let entry =
                |at: usize, pull: usize, time: usize| (pull, time, Reverse(self.rank[at]), at);
            let mut heap: BinaryHeap<_> = block.iter().map(|&at| entry(at, pull[at], 0)).collect();
            while let Some((.., at)) = heap.pop() {
                if !std::mem::take(&mut waiting[at]) {
                    continue;
                }
                order.push(at);
                let neighbours = &self.ties.neighbours[at];
                for &other in neighbours {
                    pull[other] += STRENGTH / neighbours.len();
                    heap.extend(waiting[other].then(|| entry(other, pull[other], order.len())));
                }
            }
        }
        order
    }
}

fn positions(order: &[usize], slots: usize) -> Vec<usize> {
    let mut position = vec![0; slots];
    order.iter().enumerate().for_each(|(place, &at)| position[at] = place);
    position
}
