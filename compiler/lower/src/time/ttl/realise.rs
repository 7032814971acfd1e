//! Gives each past operator and each automaton its latch, named for what it remembers.

use agentc_rules::{Domain, ExprId, Exprs};
use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::diagram::{Input, Leaf, Node, NodeId};
use super::form::Form;
use super::past::{Past, PastId};
use super::{Compiler, MOST_BITS, Refusal, construct};
use crate::build::words::{bracketed, opposite};
use crate::time::memory::Worded;

/// Words longer than this many characters are cut short.
const LONGEST_WORDS: usize = 100;
/// From this delay on, a counter takes fewer bits than a shift register.
const SHORTEST_COUNTED_DELAY: i64 = 4;

impl Compiler<'_> {
    pub(super) fn realise(&mut self, past: PastId) -> Result<ExprId, Refusal> {
        Ok(Realiser { compiler: self, done: FxHashMap::default() }.of(past)?.expr)
    }
}

struct Realiser<'a, 'c> {
    compiler: &'a mut Compiler<'c>,

    done: FxHashMap<PastId, Worded>,
}

impl Realiser<'_, '_> {
    fn of(&mut self, id: PastId) -> Result<Worded, Refusal> {
        if let Some(known) = self.done.get(&id) {
            return Ok(known.clone());
        }
        let (expr, mut text) = self.build(id)?;
        if let Some((p, q)) = self.compiler.pasts.as_strict_since(id) {
            let (p, q) = (self.of(p)?.text, self.of(q)?.text);
            text = format!("{} since earlier {}", bracketed(&p), bracketed(&q));
        }
        let worded = Worded::new(expr, shortened(text));
        self.done.insert(id, worded.clone());
        Ok(worded)
    }

    fn each(&mut self, all: &[PastId], joint: &str) -> Result<(Vec<ExprId>, String), Refusal> {
        let all = all.iter().map(|&id| self.of(id)).collect::<Result<Vec<_>, _>>()?;
        let texts: Vec<String> = all.iter().map(|it| bracketed(&it.text)).collect();
        Ok((all.iter().map(|it| it.expr).collect(), texts.join(joint)))
    }

    fn build(&mut self, id: PastId) -> Result<(ExprId, String), Refusal> {
        Ok(match self.compiler.pasts[id].clone() {
            Past::Condition(ExprId::TRUE) => (ExprId::TRUE, "true".into()),
            Past::Condition(expr) => (expr, self.compiler.words_for(expr).into()),
            Past::Not(a) => {
                let a = self.of(a)?;
                (self.exprs().not(a.expr), opposite(&a.text))
            }
            Past::And(all) => {
                let (all, text) = self.each(&all, " and ")?;
                (self.exprs().and(all), text)
            }
            Past::Or(all) => {
                let (all, text) = self.each(&all, " or ")?;
                (self.exprs().or(all), text)
            }
            Past::Iff(a, b) => {
                let (both, text) = self.each(&[a, b], " <-> ")?;
                (self.exprs().equal(both[0], both[1]), text)
            }
            Past::Previously(p, ticks) => self.previously(p, ticks)?,
            Past::Since(p, q) => {
                let (p, q) = (self.of(p)?, self.of(q)?);
                (self.compiler.latches.since(&p, &q), p.since(&q))
            }
            Past::Within(p, ticks) => {
                let p = self.of(p)?;
                (
                    self.compiler.latches.within(&p, narrow(ticks)?),
                    format!("once({}, {ticks})", p.text),
                )
            }
            Past::Statement(statement) => self.statement(&statement)?,
        })
    }

    fn exprs(&mut self) -> &mut Exprs {
        &mut self.compiler.latches.model.exprs
    }

    fn previously(&mut self, id: PastId, ticks: i64) -> Result<(ExprId, String), Refusal> {
        let p = self.of(id)?;
        let text = if id == PastId::TRUE { format!("now >= {ticks}") } else { p.previously(ticks) };
        if ticks >= SHORTEST_COUNTED_DELAY && self.compiler.pasts.is_permanent(id) {
            let begun = self.compiler.pasts.previously(id, 1);
            let begun = self.of(begun)?;
            let age = self.compiler.latches.times(&begun, narrow(ticks)?);
            return Ok((self.exprs().equals(age, ticks), text));
        }
        if ticks > MOST_BITS {
            return Err(Refusal::TooManyBits(ticks));
        }
        let expr = self.compiler.latches.previously(&p, narrow(ticks)?);
        let model = &self.compiler.latches.model;
        let bits = || model.variables.iter().map(|it| i64::from(it.domain.bits())).sum::<i64>();
        if ticks > 1 && model.variables.len() as i64 > MOST_BITS && bits() > MOST_BITS {
            return Err(Refusal::TooManyBits(ticks));
        }
        Ok((expr, text))
    }

    fn statement(&mut self, statement: &Form) -> Result<(ExprId, String), Refusal> {
        let (automaton, letters) = construct::automaton(statement, &mut self.compiler.pasts)?;
        let (letters, subjects) = self.each(&letters, ", ")?;
        let text = format!("history({})", shortened(subjects));
        let model = &mut *self.compiler.latches.model;
        let table = |exprs: &mut Exprs, leaf| {
            let mut table =
                Table { automaton: &automaton, letters: &letters, leaf, done: Default::default() };
            automaton.transitions.iter().map(|&id| table.entry(exprs, id)).collect::<Vec<_>>()
        };
        let truths = table(&mut model.exprs, |exprs, (_, truth)| exprs.truth(truth));
        if let [only] = truths[..] {
            return Ok((only, text));
        }
        let targets = table(&mut model.exprs, |exprs, (target, _)| exprs.int(target.into()));
        let domain = Domain::Range { min: 0, max: targets.len() as i64 - 1 };
        // States are numbered in a standard order, so an equal statement has left an equal table.
        let twin = model.var_ids().find(|&var| {
            let next = model[var].next.map(|next| &model.exprs[next]);
            matches!(next, Some(agentc_rules::Expr::Select(state, all))
                if **all == *targets && model.exprs[*state] == agentc_rules::Expr::Var(var))
        });
        let state = twin.map(|var| model.exprs.var(var, domain.sort())).unwrap_or_else(|| {
            let (name, latches) = (format!("state of {text}"), &mut self.compiler.latches);
            let (var, state) = latches.recalling(name.clone(), domain, name);
            let next = latches.model.exprs.select(state, targets);
            latches.set_next(var, next);
            state
        });
        Ok((self.exprs().select(state, truths), text))
    }
}

/// One part of an automaton's transitions, as expressions. A letter that does not affect that part
/// does not occur in them.
struct Table<'a> {
    automaton: &'a Automaton,
    letters: &'a [ExprId],
    leaf: fn(&mut Exprs, Leaf) -> ExprId,
    done: FxHashMap<NodeId, ExprId>,
}

impl Table<'_> {
    fn entry(&mut self, exprs: &mut Exprs, id: NodeId) -> ExprId {
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let entry = match self.automaton.diagrams[id] {
            Node::Leaf(leaf) => (self.leaf)(exprs, leaf),
            Node::Test { input: Input::Letter(letter), no, yes } => {
                let (yes, no) = (self.entry(exprs, yes), self.entry(exprs, no));
                exprs.if_else(self.letters[letter as usize], yes, no)
            }
            // A whole statement binds all of its variables, so none is left to test.
            Node::Test { input: Input::Time(_), no, .. } => self.entry(exprs, no),
        };
        self.done.insert(id, entry);
        entry
    }
}

fn narrow(ticks: i64) -> Result<u32, Refusal> {
    u32::try_from(ticks).map_err(|_| Refusal::HugeOffset(ticks))
}

/// Cuts long words short, and closes the brackets that the cut leaves open.
fn shortened(text: String) -> String {
    let Some((end, _)) = text.char_indices().nth(LONGEST_WORDS) else { return text };
    let kept = text[..end].rsplit_once(' ').map_or(&text[..end], |(kept, _)| kept);
    let mut open = Vec::new();
    for letter in kept.chars() {
        match letter {
            '(' => open.push(')'),
            '[' => open.push(']'),
            '{' => open.push('}'),
            ')' | ']' | '}' => drop(open.pop()),
            _ => {}
        }
    }
    format!("{kept} ..{}", open.iter().rev().collect::<String>())
}
