//! Which integers to interleave bit by bit.
//!
//! With one integer above another, a diagram of `x == y` carries all the bits of `x` down to `y`.
//! Interleaved, it carries about one bit for each integer in the group. So a few wide integers, or
//! integers that all meet each other, are interleaved, and a long chain of narrow ones is not.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::positions;

/// The order with each group at the place of its first member.
pub(super) fn groups<Cell: PartialEq>(
    order: &[usize],
    sums: &[Vec<usize>],
    bits: &[usize],
    cells: &[Option<Cell>],
) -> Vec<Vec<usize>> {
    let position = positions(order, bits.len());
    let mut links = Vec::new();
    for sum in sums {
        let mut places: Vec<usize> = sum.iter().map(|&at| position[at]).collect();
        places.sort_unstable();
        links.extend(places.windows(2).map(|pair| (pair[0], pair[1])));
    }
    let bits: Vec<usize> = order.iter().map(|&at| bits[at]).collect();
    let mut leaders: Vec<usize> = (0..order.len()).collect();
    let local: Vec<_> =
        links.iter().copied().filter(|&(a, b)| cells[order[a]] == cells[order[b]]).collect();
    // A whole component that is worth it overrides its parts within cells.
    for links in [local, links] {
        for group in worth_interleaving(&links, &bits) {
            group.iter().for_each(|&place| leaders[place] = group[0]);
        }
    }
    let mut groups = vec![Vec::new(); order.len()];
    leaders.into_iter().zip(order).for_each(|(leader, &at)| groups[leader].push(at));
    groups.retain(|group| !group.is_empty());
    groups
}

/// Each link goes from a place in the order to a later one.
fn worth_interleaving(links: &[(usize, usize)], bits: &[usize]) -> Vec<Vec<usize>> {
    let mut components = UnionFind::new(bits.len());
    let mut reach: Vec<usize> = (0..bits.len()).collect();
    for &(a, b) in links {
        components.union(a, b);
        reach[a] = reach[a].max(b);
    }
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..bits.len())
        .for_each(|place| groups.entry(components.find_mut(place)).or_default().push(place));
    let mut released = vec![0; bits.len()];
    let worth_it = |group: &Vec<usize>| {
        let (mut carried, mut most) = (0, 0);
        for &place in group {
            carried += bits[place];
            released[reach[place]] += bits[place];
            carried -= released[place];
            most = most.max(carried);
        }
        group.len() > 1 && group.len() <= most
    };
    groups.into_values().filter(worth_it).collect()
}
