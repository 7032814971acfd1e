//! A policy as a short table: only the columns that matter, and `?` wherever a value does not.

use agentc_report::Policy;
use agentc_rules::Role;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::{Graph, ROOT};
use super::sites::{Column, Source};
use crate::probability::plain_answer;

pub const CHOICE: &str = "choice";
pub const OPTION: &str = "option";
pub const ANY: &str = "?";

/// The values of a site's keys, and the option taken there.
type Sample<'g> = (&'g [i64], u64);
/// Some keys' values, and the option.
type Rule = (Vec<(usize, i64)>, u64);

/// `taken` gives the position of the successor that is picked at a vertex, or `None` if any will do.
/// The table may do otherwise where no column tells two vertices apart, so it must be checked.
pub fn tabulate(graph: &Graph, case: &[i64], taken: &dyn Fn(u32) -> Option<u32>) -> Policy {
    let mut rules = Vec::new();
    for (site, mut samples) in
        samples(graph, taken).into_iter().enumerate().filter(|(_, all)| !all.is_empty())
    {
        let mut keys = Vec::from_iter(0..graph.keys[site].len());
        agree(&mut samples);
        for at in (0..keys.len()).rev() {
            let key = keys.remove(at);
            if !decides(&samples, &keys) {
                keys.insert(at, key);
            }
        }
        let mut own = Vec::new();
        split(&samples, &keys, &mut Vec::new(), &mut own);
        let named = |cells: Vec<(usize, i64)>| {
            Vec::from_iter(
                cells
                    .into_iter()
                    .map(|(key, value)| (&graph.columns[graph.keys[site][key]], value)),
            )
        };
        rules.extend(
            own.into_iter().map(|(cells, option)| (&graph.sites[site], named(cells), option)),
        );
    }
    let model = &graph.model;
    let params = graph.columns.iter().filter_map(|column| match column.source {
        Source::Now(var) if model[var].role == (Role::Param { fixed: None }) => {
            Some((column, case[var.index()]))
        }
        _ => None,
    });
    let used: FxHashSet<&str> = rules
        .iter()
        .flat_map(|(_, cells, _)| cells.iter().copied())
        .chain(params.clone())
        .map(|(it, _)| it.name.as_str())
        .collect();
    let names: indexmap::IndexSet<&str> = graph
        .columns
        .iter()
        .map(|it| it.name.as_str())
        .filter(|name| used.contains(name))
        .collect();
    let rows = rules.iter().map(|(site, cells, option)| {
        let cell = |name: &&str| {
            cells
                .iter()
                .copied()
                .chain(params.clone())
                .find(|(it, _)| it.name == *name)
                .map_or(ANY.to_owned(), show)
        };
        [site.name.clone()]
            .into_iter()
            .chain(names.iter().map(cell))
            .chain([site.options.show(*option)])
            .collect()
    });
    let header = [CHOICE.to_owned()]
        .into_iter()
        .chain(names.iter().map(|name| title(name)))
        .chain([OPTION.to_owned()])
        .collect();
    Policy {
        case: plain_answer(model, case, agentc_report::Verdict::Holds).params,
        header,
        rows: rows.collect(),
    }
}

/// A column's header, which is not that of one of a table's or a log's own.
pub fn title(name: &str) -> String {
    if [CHOICE, OPTION, "tick", "run"].iter().any(|own| own.eq_ignore_ascii_case(name)) {
        format!("model.{name}")
    } else {
        name.to_owned()
    }
}

fn show((column, value): (&Column, i64)) -> String {
    if value < column.domain.bounds().0 {
        column.unseen().to_owned()
    } else {
        column.domain.show(value)
    }
}

/// For each site, the choices that a run under the policy can come to.
fn samples<'g>(graph: &'g Graph, taken: &dyn Fn(u32) -> Option<u32>) -> Vec<Vec<Sample<'g>>> {
    let (mut samples, mut seen, mut pending) =
        (vec![Vec::new(); graph.sites.len()], vec![false; graph.vertices.len()], vec![ROOT]);
    while let Some(at) = pending.pop() {
        let successors = &graph.vertices[at as usize].successors;
        match graph.choices[at as usize].as_ref().zip(taken(at)) {
            _ if std::mem::replace(&mut seen[at as usize], true) => {}
            Some((choice, option)) if successors.iter().any(|it| *it != successors[0]) => {
                samples[choice.site].push((&choice.values[..], choice.options[option as usize]));
                pending.push(successors[option as usize]);
            }
            _ => pending.extend(successors),
        }
    }
    samples
}

/// Samples that no key tells apart mostly differ by a tie, so they all get the commonest option.
fn agree(samples: &mut [Sample<'_>]) {
    let mut options = FxHashMap::<&[i64], Vec<u64>>::default();
    samples.iter().for_each(|&(values, option)| options.entry(values).or_default().push(option));
    let usual = |(values, all): (_, Vec<u64>)| (values, commonest(all.into_iter()).0);
    let usual = FxHashMap::from_iter(options.into_iter().map(usual));
    samples.iter_mut().for_each(|(values, option)| *option = usual[values]);
}

/// Whether samples that agree on these keys have the same option.
fn decides(samples: &[Sample<'_>], keys: &[usize]) -> bool {
    let mut options = FxHashMap::default();
    samples.iter().all(|(values, option)| {
        options.entry(Vec::from_iter(keys.iter().map(|&key| values[key]))).or_insert(option)
            == &option
    })
}

/// Adds rules for these samples, of which the last fits all that has the cells so far.
fn split(
    samples: &[Sample<'_>],
    keys: &[usize],
    cells: &mut Vec<(usize, i64)>,
    rules: &mut Vec<Rule>,
) {
    let parts = |key: usize| {
        let mut parts = IndexMap::<i64, Vec<Sample<'_>>, FxBuildHasher>::default();
        samples.iter().for_each(|sample| parts.entry(sample.0[key]).or_default().push(*sample));
        parts.sort_keys();
        parts
    };
    let strays = |part: &Vec<Sample<'_>>| part.len() - commonest(part.iter().map(|it| it.1)).1;
    let useful = keys
        .iter()
        .filter(|_| samples.iter().any(|it| it.1 != samples[0].1))
        .map(|&key| (key, parts(key)))
        .filter(|(_, all)| all.len() > 1);
    let Some((key, parts)) =
        useful.min_by_key(|(_, all)| (all.values().map(strays).sum::<usize>(), all.len()))
    else {
        return rules.push((cells.clone(), samples[0].1));
    };
    let mut each = Vec::from_iter(parts.into_iter().map(|(value, part)| {
        let mut own = Vec::new();
        cells.push((key, value));
        split(&part, keys, cells, &mut own);
        cells.pop();
        own
    }));
    // The parts have no sample in common, so the commonest of their last rules can wait for the end.
    let (usual, _) = commonest(each.iter().filter_map(|own| own.last()).map(|(_, option)| *option));
    each.iter_mut().for_each(|own| _ = own.pop_if(|(_, option)| *option == usual));
    rules.extend(each.into_iter().flatten().chain([(cells.clone(), usual)]));
}

/// With its count.
fn commonest(options: impl Iterator<Item = u64>) -> (u64, usize) {
    let mut counts = std::collections::BTreeMap::new();
    options.for_each(|option| *counts.entry(option).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default()
}
