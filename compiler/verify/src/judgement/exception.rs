//! A short condition that is true at the stories' dilemmas, and false wherever both norms can be kept.
//!
//! It is guessed from examples of each kind. An engine then finds a tick at which the guess is wrong,
//! which becomes the next example, until there is none.

use agentc_engine::{Node, NodeId, Query, Result};
use agentc_portfolio::Solver;
use agentc_rules::{Domain, Evaluator, ExprId, Model, Role};

use super::dilemmas::Scene;

const MOST_EXAMPLES: usize = 400;
/// Of one variable.
const MOST_VALUES: u64 = 1024;
const MOST_COMPARED: usize = 32;

/// A test in source form. Those on the world come first, then those on params, then those on agents.
pub(super) struct Atom {
    text: String,
    expr: ExprId,
    rank: u8,
}

pub(super) fn atoms(model: &mut Model) -> Vec<Atom> {
    let (mut all, mut compared) = (Vec::new(), Vec::<(String, Domain, ExprId)>::new());
    for var in model.var_ids() {
        let (variable, read) = (model[var].clone(), model.read(var));
        let Some(rank) = [Role::World, Role::Param { fixed: None }, Role::Agent]
            .iter()
            .position(|role| *role == variable.role)
        else {
            continue;
        };
        let (name, domain, exprs) = (&variable.name, &variable.domain, &mut model.exprs);
        let mut tests = Vec::new();
        if *domain == Domain::Bool {
            tests.push((read, name.clone(), format!("not {name}")));
        } else if domain.size() <= MOST_VALUES {
            for value in domain.values() {
                let (shown, bound) = (domain.show(value), exprs.int(value));
                tests.push((
                    exprs.equals(read, value),
                    format!("{name} == {shown}"),
                    format!("{name} != {shown}"),
                ));
                tests.extend(matches!(domain, Domain::Range { .. }).then(|| {
                    (
                        exprs.at_most(read, bound),
                        format!("{name} <= {shown}"),
                        format!("{name} > {shown}"),
                    )
                }));
            }
        }
        if *domain != Domain::Bool && rank == 0 && compared.len() < MOST_COMPARED {
            let alike = compared.iter().filter(|(_, other, _)| other == domain);
            tests.extend(alike.map(|(other, _, value)| {
                (
                    exprs.equal(*value, read),
                    format!("{other} == {name}"),
                    format!("{other} != {name}"),
                )
            }));
            compared.push((name.clone(), domain.clone(), read));
        }
        for (expr, text, opposite) in tests {
            all.extend([(expr, text), (exprs.not(expr), opposite)].map(|(expr, text)| Atom {
                text,
                expr,
                rank: rank as u8,
            }));
        }
    }
    all.sort_by_key(|atom| atom.rank);
    all
}

pub(super) fn find<'s>(
    scene: &'s Scene<'_>,
    solver: &Solver<'s>,
    atoms: &[Atom],
) -> Result<Option<String>> {
    let (model, mut examples) = (&scene.model, [Vec::new(), Vec::new()]);
    while examples.iter().map(Vec::len).sum::<usize>() < MOST_EXAMPLES {
        let Some(guess) = guess(atoms, &examples) else { break };
        let mut query = Query::new(model);
        let holds = node(&mut query, atoms, &guess);
        for wrong in [
            vec![scene.dilemma_of_a_story(&mut query), query.not(holds)],
            vec![scene.can_keep_both(&mut query), holds],
        ] {
            let wrong = query.and(wrong);
            let here = query.add(Node::Matches(&scene.whole, wrong));
            let goal = scene.comes_to(&mut query, None, vec![here]);
            query.ask(goal);
        }
        let solution = solver.solve(query)?;
        let mut is_right = true;
        for ((met, &goal), examples) in
            solution.verdict.met.iter().zip(solution.query.goals()).zip(&mut examples)
        {
            let Some(case) = solver.cases().first(met) else { continue };
            let state = solution.examine(|paths| paths.witness(goal, true, &case))?.last_state;
            let mut evaluator = Evaluator::new(&model.exprs, &state);
            examples.push(Vec::from_iter(atoms.iter().map(|atom| evaluator.holds(atom.expr))));
            is_right = false;
        }
        if is_right {
            let term = |term: &Vec<usize>| {
                if term.is_empty() {
                    "true".to_owned()
                } else {
                    Vec::from_iter(term.iter().map(|&at| atoms[at].text.as_str())).join(" and ")
                }
            };
            return Ok(Some(Vec::from_iter(guess.iter().map(term)).join(" or ")));
        }
    }
    Ok(None)
}

fn node(query: &mut Query<'_>, atoms: &[Atom], guess: &[Vec<usize>]) -> NodeId {
    let term = |term: &Vec<usize>| {
        let all = term.iter().map(|&at| query.condition(atoms[at].expr)).collect();
        query.and(all)
    };
    let terms = guess.iter().map(term).collect();
    query.or(terms)
}

/// A disjunction of conjunctions of atoms that fits the examples, by greedy covering. Each example tells which atoms hold.
fn guess(atoms: &[Atom], [wanted, unwanted]: &[Vec<Vec<bool>>; 2]) -> Option<Vec<Vec<usize>>> {
    let fits = |term: &[usize], example: &[bool]| term.iter().all(|&at| example[at]);
    let (mut terms, mut left) = (Vec::<Vec<usize>>::new(), Vec::from_iter(wanted));
    while let Some(&seed) = left.first() {
        let (mut term, mut others) = (Vec::new(), Vec::from_iter(unwanted));
        while !others.is_empty() {
            let merit = |at: usize| {
                let (excluded, kept) = (
                    others.iter().filter(|it| !it[at]).count(),
                    left.iter().filter(|it| it[at] && fits(&term, it)).count(),
                );
                (excluded > 0).then_some((
                    atoms[at].rank,
                    std::cmp::Reverse(excluded * kept * kept),
                    at,
                ))
            };
            let (.., best) = (0..atoms.len()).filter(|&at| seed[at]).filter_map(merit).min()?;
            term.push(best);
            others.retain(|it| it[best]);
        }
        for at in (0..term.len()).rev() {
            let atom = term.remove(at);
            if unwanted.iter().any(|it| fits(&term, it)) {
                term.insert(at, atom);
            }
        }
        term.sort_unstable();
        left.retain(|it| !fits(&term, it));
        terms.push(term);
    }
    for at in (0..terms.len()).rev() {
        let term = terms.remove(at);
        if !wanted.iter().all(|it| terms.iter().any(|other| fits(other, it))) {
            terms.insert(at, term);
        }
    }
    Some(terms)
}
