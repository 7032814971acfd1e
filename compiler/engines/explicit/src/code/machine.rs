//! Runs code through all its choices, depth first, so that what comes before a choice runs once.

use std::cell::Cell;

use super::packing::Field;
use super::{Address, Code, Instruction, Memory};

pub(crate) struct Machine<'c> {
    code: &'c Code,
    pub memory: Memory,
    state: Vec<u64>,
    forks: Vec<Fork>,
    /// The state at each fork.
    saved: Vec<u64>,
    /// The open arms of each fork.
    arms: Vec<Address>,
}

/// A choice with at least two options.
struct Fork {
    taken: u64,
    count: u64,
    /// For `any`, its variable and the address after it.
    any: Option<(Field, Address)>,
    first_arm: usize,
}

#[derive(PartialEq, Eq)]
pub(crate) enum End {
    Exhausted,
    /// The visitor was content. The machine still has that way's state and answers.
    Found,
    OutOfSteps,
}

impl<'c> Machine<'c> {
    pub fn new(code: &'c Code) -> Self {
        let (state, forks, saved, arms) = Default::default();
        Self { code, memory: Memory::new(&code.terms), state, forks, saved, arms }
    }

    /// The position taken at each choice, as a `Chooser` gives it.
    pub fn answers(&self) -> impl Iterator<Item = u64> {
        self.forks.iter().map(|fork| fork.taken)
    }

    /// Visits the end of every way from a state, until the visitor gives true or the count of steps
    /// passes the limit. Missing words of the state are zero.
    #[inline]
    pub fn run(
        &mut self,
        address: Address,
        from: &[u64],
        limit: u64,
        visit: impl FnMut(&[u64]) -> bool,
    ) -> End {
        self.load(from);
        self.go_on(address, limit, visit)
    }

    /// The same, but its first choice begins at `option`, and the earlier options come last. On
    /// success, that becomes the option that was taken.
    pub fn run_from(
        &mut self,
        address: Address,
        from: &[u64],
        (option, limit): (&Cell<u64>, u64),
        mut visit: impl FnMut(&[u64]) -> bool,
    ) -> End {
        self.load(from);
        self.memory.forget();
        self.follow(address);
        let mut end = End::Exhausted;
        if option.get() > 0 && !self.forks.is_empty() {
            self.forks.truncate(1);
            self.saved.truncate(self.state.len());
            self.forks[0].taken = option.get() - 1;
            end = self.next_option().map_or(end, |next| self.go_on(next, limit, &mut visit));
        }
        if end == End::Exhausted {
            end = self.run(address, from, limit, visit);
        }
        if let (End::Found, Some(first)) = (&end, self.forks.first()) {
            option.set(first.taken);
        }
        end
    }

    #[inline]
    fn load(&mut self, from: &[u64]) {
        self.state.clear();
        self.state.extend(from.iter().copied());
        self.state.resize(self.code.width, 0);
        self.forks.clear();
        self.saved.clear();
        self.arms.clear();
    }

    #[inline]
    fn go_on(
        &mut self,
        mut address: Address,
        limit: u64,
        mut visit: impl FnMut(&[u64]) -> bool,
    ) -> End {
        loop {
            self.memory.forget();
            if self.follow(address) && visit(&self.state) {
                return End::Found;
            } else if self.memory.steps > limit {
                return End::OutOfSteps;
            }
            let Some(next) = self.next_option() else { return End::Exhausted };
            address = next;
        }
    }

    /// Takes the first option of each choice. Whether it came to the end.
    fn follow(&mut self, mut address: Address) -> bool {
        let Self { code, memory, state, forks, saved, arms } = self;
        let (terms, state) = (&code.terms, &mut state[..]);
        // An outcome is projected, hashed and looked up.
        let mut steps = 12 + 2 * state.len() as u64;
        let has_ended = loop {
            let instruction = &code.instructions[address as usize];
            (address, steps) = (address + 1, steps + 1);
            let first_arm = arms.len();
            let (count, any, matters) = match instruction {
                Instruction::Set(bits) => {
                    bits.write(state);
                    memory.forget();
                    continue;
                }
                Instruction::Assign(field, value) => {
                    field.write(state, terms.value(*value, state, memory));
                    memory.forget();
                    continue;
                }
                Instruction::JumpUnless(guard, _) | Instruction::Assume(guard)
                    if terms.allows(guard, state, memory) =>
                {
                    continue;
                }
                Instruction::Jump(to) | Instruction::JumpUnless(_, to) => {
                    address = *to;
                    continue;
                }
                Instruction::Assume(_) => break false,
                Instruction::End => break true,
                Instruction::Any { field, count, matters } => {
                    field.nth(0).write(state);
                    memory.forget();
                    (*count, Some((*field, address)), *matters)
                }
                Instruction::Choose { arms: all, otherwise, matters } => {
                    for (guard, body) in all {
                        if terms.allows(guard, state, memory) {
                            arms.push(*body);
                        }
                    }
                    steps += all.len() as u64;
                    address = *arms.get(first_arm).unwrap_or(otherwise);
                    ((arms.len() - first_arm) as u64, None, *matters)
                }
            };
            if count > 1 {
                forks.push(Fork {
                    taken: 0,
                    count: if matters { count } else { 1 },
                    any,
                    first_arm,
                });
                saved.extend(state.iter().copied());
            } else {
                arms.truncate(first_arm);
            }
        };
        memory.steps += steps;
        has_ended
    }

    /// Goes back to the last choice that has an option left, and gives where that option goes on.
    #[inline]
    fn next_option(&mut self) -> Option<Address> {
        loop {
            let fork = self.forks.last_mut()?;
            let start = self.saved.len() - self.state.len();
            fork.taken += 1;
            if fork.taken < fork.count {
                self.state
                    .iter_mut()
                    .zip(&self.saved[start..])
                    .for_each(|(word, old)| *word = *old);
                let Some((field, after)) = fork.any else {
                    return Some(self.arms[fork.first_arm + fork.taken as usize]);
                };
                field.nth(fork.taken).write(&mut self.state);
                return Some(after);
            }
            self.arms.truncate(fork.first_arm);
            self.saved.truncate(start);
            self.forks.pop();
        }
    }
}
