//! Random relations over six bits, against sets that are listed in one word.
#![allow(clippy::unwrap_used)]

use agentc_base::Budget;
use agentc_rules::{Coding, Domain, VarId};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::*;

/// Bit `n` tells whether state `n` is a member.
type Listed = u64;

fn members(set: Listed) -> impl Iterator<Item = usize> {
    (0..64).filter(move |state| set >> state & 1 == 1)
}

fn literals(state: usize, bits: usize, shift: Level) -> impl Iterator<Item = (Level, bool)> {
    members(bits as Listed).map(move |bit| (2 * bit as Level + shift, state >> bit & 1 == 1))
}

fn set(layout: &Layout, listed: Listed) -> Set {
    let cubes = members(listed).map(|state| layout.cube(literals(state, 63, 0).collect()));
    cubes.fold(layout.constant(false), |all, cube| all.or(&cube)).into()
}

/// With the successors of each state.
fn relation(layout: &Layout, random: &mut ChaCha8Rng, depth: u32) -> (Relation, Vec<Listed>) {
    if depth > 0 {
        let (a, first) = relation(layout, random, depth - 1);
        let (b, second) = relation(layout, random, depth - 1);
        return if random.gen_bool(0.3) {
            (Relation::Sequence(vec![a, b]), first.iter().map(|&to| image(&second, to)).collect())
        } else {
            (Relation::Choice(vec![a, b]), first.iter().zip(second).map(|(a, b)| a | b).collect())
        };
    }
    let written = random.gen_range(0..64) & random.gen_range(0..64_usize);
    let (mut bdd, mut successors) = (layout.constant(false), vec![0; 64]);
    for _ in 0..3 {
        let [read, from, to] = [(); 3].map(|()| random.gen_range(0..64_usize));
        bdd =
            bdd.or(&layout.cube(literals(from, read, 0).chain(literals(to, written, 1)).collect()));
        for state in (0..64).filter(|state| state & read == from & read) {
            successors[state] |= 1 << (state & !written | to & written);
        }
    }
    let levels = literals(0, written, 0).map(|(level, _)| level).collect();
    (Relation::change(bdd, levels), successors)
}

fn image(successors: &[Listed], set: Listed) -> Listed {
    members(set).fold(0, |all, state| all | successors[state])
}

fn preimage(successors: &[Listed], set: Listed) -> Listed {
    (0..64).filter(|&state| successors[state] & set != 0).fold(0, |all, state| all | 1 << state)
}

fn settled(start: Listed, step: impl Fn(Listed) -> Listed) -> Listed {
    (0..64).fold(start, |set, _| step(set))
}

#[test]
fn images_and_fixpoints_agree_with_listing() {
    let groups: Vec<_> = (0..6).map(|var| vec![VarId(var)]).collect();
    let (layout, budget) = (
        &Layout::new(&Coding::of_slots([&Domain::Bool; 6].into_iter(), 0), &groups, 0).unwrap(),
        Budget::default(),
    );
    for seed in 0..120 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (relation, successors) = relation(layout, random, 3);
        let few = random.r#gen::<Listed>() & random.r#gen::<Listed>() & random.r#gen::<Listed>();
        let most = few | random.r#gen::<Listed>() | random.r#gen::<Listed>();
        let mut clusterer = Clusterer::new(&budget);
        let grain = [Grain::CLUSTERED, Grain::WHOLE][seed as usize % 2];
        let clusters = clusterer.cluster(&relation, grain, &|_| false).unwrap();
        let mut table = Table::new(layout.levels(), Pace::RESTLESS, &budget);
        let tick = table.install(&clusterer.finish(&[clusters])).remove(0);
        let rounds = table.schedule(tick.clone().into_moves());
        let mut expect = |listed, work: &dyn Fn(&mut Table, [Root; 2]) -> Outcome| {
            // What a search keeps when it is cut short must not change the result.
            let sets = [&set(layout, few), &set(layout, most)];
            table.limit = table.operations + 100 + seed;
            let _cut_short = table.run(sets, work);
            table.limit = u64::MAX;
            assert_eq!(table.run(sets, work).unwrap(), set(layout, listed), "seed {seed}");
        };
        for direction in [Direction::Forward, Direction::Backward] {
            let step = if direction == Direction::Forward { image } else { preimage };
            let closure = settled(few, |set| set | step(&successors, set) & most);
            expect(step(&successors, few) & most, &|it, [a, b]| it.apply(&tick, direction, a, b));
            expect(closure, &|it, [a, b]| it.close(&rounds, direction, a, b));
            expect(closure, &|it, [a, b]| it.close_by_ticks(&tick, direction, a, b));
        }
        let lasting = settled(most, |set| set & preimage(&successors, set));
        expect(lasting, &|it, [_, most]| it.persist(&tick, most));
    }
}

/// Bryant's example: `a == b` over 8 bits has 3 · 2⁸ - 1 nodes with `a` above `b`, and 3 · 8 + 2 interleaved.
#[test]
fn sifting_interleaves_equal_words_unless_they_must_keep_their_order() {
    let (byte, words) = (Domain::Range { min: 0, max: 255 }, [VarId(0), VarId(1)]);
    let layout =
        Layout::new(&Coding::of_slots([&byte; 2].into_iter(), 0), &words.map(|word| vec![word]), 1)
            .unwrap();
    let equal = |layout: &Layout| -> Set {
        let both = |value| words.iter().flat_map(|&word| layout.literals(word, value)).collect();
        (0..256).fold(layout.constant(false), |all, value| all.or(&layout.cube(both(value)))).into()
    };
    for (keeps_order, least) in [(false, 26), (true, 767)] {
        let (keeps_order, budget) = (&|_| keeps_order, &Budget::default());
        let ordering = Ordering { original: &|var| var, keeps_order, steps: u64::MAX, budget };
        let (sifted, set, nodes) = layout.sifted(&equal(&layout), &[], &ordering).unwrap();
        assert_eq!(nodes, [767, least]);
        assert_eq!(set, equal(&sifted));
    }
}
