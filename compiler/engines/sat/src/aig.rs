//! And-inverter graphs, in which equal gates are one.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// Twice a node's number, plus 1 if it is negated. Node 0 is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lit(pub u32);

/// The operands of a gate come before it.
#[derive(Clone)]
pub(crate) struct Aig {
    /// `None` for a leaf.
    pub nodes: Vec<Option<[Lit; 2]>>,
    gates: FxHashMap<[Lit; 2], Lit>,
}

impl Lit {
    pub const FALSE: Lit = Lit(0);
    pub const TRUE: Lit = Lit(1);

    pub fn of(value: bool) -> Lit {
        Lit(value.into())
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// Itself or its negation.
    pub fn is(self, truth: bool) -> Lit {
        Lit(self.0 ^ u32::from(!truth))
    }

    pub fn value(self, nodes: &[bool]) -> bool {
        nodes[self.node()] != self.is_negated()
    }
}

impl Not for Lit {
    type Output = Lit;
    fn not(self) -> Lit {
        self.is(false)
    }
}

impl agentc_engine::bits::Bit for Lit {
    fn negated(&self) -> Lit {
        !*self
    }

    fn as_bool(&self) -> Option<bool> {
        (self.node() == 0).then_some(self.is_negated())
    }
}

impl Aig {
    pub fn new() -> Self {
        Self { nodes: vec![None], gates: FxHashMap::default() }
    }

    pub fn leaf(&mut self) -> Lit {
        self.nodes.push(None);
        Lit(2 * (self.nodes.len() as u32 - 1))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let operands @ [a, b] = [a.min(b), a.max(b)];
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        } else if a == Lit::TRUE || a == b {
            return b;
        }
        *self.gates.entry(operands).or_insert_with(|| {
            self.nodes.push(Some(operands));
            Lit(2 * (self.nodes.len() as u32 - 1))
        })
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn if_else(&mut self, condition: Lit, a: Lit, b: Lit) -> Lit {
        match (a, b) {
            _ if a == b => a,
            (Lit::TRUE, _) => self.or(condition, b),
            (_, Lit::TRUE) => self.or(!condition, a),
            _ => {
                let (a, b) = (self.and(condition, a), self.and(!condition, b));
                self.or(a, b)
            }
        }
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_odd = a.is_negated() != b.is_negated();
        let [a, b] = [a.min(b), a.max(b)].map(|it| it.is(!it.is_negated()));
        self.if_else(a, !b, b).is(!is_odd)
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        parts.into_iter().fold(Lit::TRUE, |all, part| self.and(all, part))
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(parts.into_iter().map(Lit::not))
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences: Vec<Lit> = a.iter().zip(b).map(|(&a, &b)| self.xor(a, b)).collect();
        !self.any(differences)
    }

    /// That the bits, the least significant first, spell the number.
    pub fn spells(&mut self, bits: &[Lit], number: u64) -> Lit {
        self.all(bits.iter().enumerate().map(|(at, bit)| bit.is(number >> at & 1 == 1)))
    }

    /// The gates that the roots depend on, each with its node, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<(usize, [Lit; 2])> {
        let (mut is_needed, mut cone) = (vec![false; self.nodes.len()], Vec::new());
        roots.into_iter().for_each(|root| is_needed[root.node()] = true);
        for (node, gate) in self.nodes.iter().enumerate().rev() {
            if let Some(operands) = gate.filter(|_| is_needed[node]) {
                operands.iter().for_each(|operand| is_needed[operand.node()] = true);
                cone.push((node, operands));
            }
        }
        cone.reverse();
        cone
    }

    /// Works out the gates, given the leaves.
    pub fn simulate(&self, values: &mut [bool]) {
        for (node, gate) in self.nodes.iter().enumerate() {
            if let Some([a, b]) = gate {
                values[node] = a.value(values) && b.value(values);
            }
        }
    }
}
