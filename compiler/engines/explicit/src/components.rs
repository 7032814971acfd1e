//! Strongly connected components, by Tarjan's algorithm without recursion.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// Visits each component after all those that it leads to. It stops at the first error.
///
/// The members come in the order in which the search left them, so only an edge that closes a cycle leads to a later one.
pub fn for_each_component<I: Iterator<Item = u32>, E>(
    count: usize,
    successors: impl Fn(u32) -> I,
    mut visit: impl FnMut(&[u32]) -> Result<(), E>,
) -> Result<(), E> {
    // A node's index is the number of nodes that were entered before it and are in no component yet.
    let mut indices = vec![UNSEEN; count];
    let mut left: Vec<u32> = Vec::new();
    let mut calls: Vec<(u32, u32, I)> = Vec::new();
    for root in 0..count as u32 {
        let mut entering = (indices[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                indices[node as usize] = (left.len() + calls.len()) as u32;
                calls.push((node, indices[node as usize], successors(node)));
            }
            let Some((node, low, rest)) = calls.last_mut() else { break };
            entering = rest.find(|&next| {
                *low = indices[next as usize].min(*low);
                indices[next as usize] == UNSEEN
            });
            if entering.is_some() {
                continue;
            }
            let (node, low) = (*node, *low);
            calls.pop();
            left.push(node);
            if low == indices[node as usize] {
                let first = low as usize - calls.len();
                left[first..].iter().for_each(|&node| indices[node as usize] = DONE);
                visit(&left[first..])?;
                left.truncate(first);
            } else if let Some((_, caller, _)) = calls.last_mut() {
                *caller = low.min(*caller);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use petgraph::graph::DiGraph;
    use rand::{Rng, SeedableRng};

    #[test]
    fn agrees_with_petgraph_and_visits_successors_first() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let count = random.gen_range(1..25u32);
            let mut node = || random.gen_range(0..count);
            let edges: Vec<_> = (0..count * 3 / 2).map(|_| (node(), node())).collect();
            let loops = (0..count).map(|node| (node, node));
            let graph = DiGraph::<(), ()>::from_edges(edges.iter().copied().chain(loops));
            let mut found: Vec<Vec<u32>> = Vec::new();
            let after = |node| edges.iter().filter(move |edge| edge.0 == node).map(|edge| edge.1);
            super::for_each_component(count as usize, after, |nodes| {
                found.push(nodes.to_vec());
                Ok::<_, ()>(())
            })
            .unwrap();
            let position = |node| found.iter().position(|all| all.contains(&node)).unwrap();
            assert!(edges.iter().all(|&(from, to)| position(to) <= position(from)));
            let expected = petgraph::algo::kosaraju_scc(&graph);
            assert_eq!(found.len(), expected.len());
            for nodes in expected {
                let first = position(nodes[0].index() as u32);
                assert!(nodes.iter().all(|node| position(node.index() as u32) == first));
            }
        }
    }
}
