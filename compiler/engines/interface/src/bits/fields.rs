//! Variables that are [stored field by field](Coding).
//!
//! Where one is read, it becomes a sum of its fields, which [`Digits`] then takes apart again. So no
//! circuit divides, and most never build the record's number.

use agentc_rules::{Coding, Domain, Expr, ExprId, Exprs, Layer, Record, Sort, VarId};
use rustc_hash::FxHashMap;

use super::digits::{Digits, Operation};

/// Some bits of a slot, as a variable that counts from 0.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub slot: VarId,
    pub lowest: u32,
}

#[derive(Default)]
pub(super) struct Fields {
    /// Numbered after the slots.
    pub all: Vec<Field>,
    digits: Digits,
    opened: FxHashMap<ExprId, ExprId>,
}

/// Where a condition holds, a number gives the bits from this one up.
pub(super) struct Part {
    pub condition: ExprId,
    pub number: ExprId,
    pub count: Domain,
    pub lowest: u32,
}

impl Fields {
    /// The same expression over fields.
    pub fn open(&mut self, exprs: &mut Exprs, codings: &[Coding], root: ExprId) -> ExprId {
        if let Some(&known) = self.opened.get(&root) {
            return known;
        }
        for id in exprs.closure([root]) {
            if !self.opened.contains_key(&id) {
                let opened = self.open_node(exprs, codings, id);
                self.opened.insert(id, opened);
            }
        }
        self.opened[&root]
    }

    /// Its operands are open already.
    fn open_node(&mut self, exprs: &mut Exprs, codings: &[Coding], id: ExprId) -> ExprId {
        if let Expr::Var(slot) | Expr::Before(slot) = exprs[id]
            && let Coding { domain, is_by_field: true, .. } = &codings[slot.index()]
        {
            return self.number(exprs, codings.len(), domain, Field { slot, lowest: 0 });
        }
        let mut is_changed = false;
        exprs[id].for_each_operand(|operand| is_changed |= self.opened[&operand] != operand);
        if !is_changed {
            return id;
        }
        let id = exprs.rebuilt(id, |operand| self.opened[&operand]);
        match exprs[id] {
            Expr::Less(limit, a)
                if let (Some(limit), Sort::Int { .. }) = (exprs.as_int(limit), exprs.sort(a)) =>
            {
                let is_at_most = self.digits.apply(exprs, a, Operation::Below(limit + 1));
                exprs.not(is_at_most)
            }
            _ => Operation::of(exprs, id)
                .map_or(id, |(a, operation)| self.digits.apply(exprs, a, operation)),
        }
    }

    fn number(&mut self, exprs: &mut Exprs, slots: usize, domain: &Domain, at: Field) -> ExprId {
        let above = |bits: u32| Field { lowest: at.lowest + bits, ..at };
        match domain.layer() {
            Layer::Count => {
                let count = self.count(exprs, slots, domain.size(), at);
                exprs.plus(count, domain.bounds().0)
            }
            Layer::Optional(plain) => {
                let has_value = self.count(exprs, slots, 2, above(plain.field_bits()));
                let (value, none) =
                    (self.number(exprs, slots, plain, at), exprs.int(domain.bounds().0));
                exprs.select(has_value, vec![none, value])
            }
            Layer::Records(all) => {
                let tag =
                    self.count(exprs, slots, all.len() as u64, above(Record::payload_bits(all)));
                let each = Record::numbered(all).map(|(record, first)| {
                    let mut digits = vec![exprs.int(first)];
                    for (field, bit, stride) in record.placed_fields() {
                        let number = self.number(exprs, slots, field, above(bit));
                        let (digit, stride) =
                            (exprs.plus(number, -field.bounds().0), exprs.int(stride));
                        digits.push(exprs.binary(Expr::Multiply, digit, stride));
                    }
                    exprs.sum(digits)
                });
                let each = each.collect();
                exprs.select(tag, each)
            }
        }
    }

    fn count(&mut self, exprs: &mut Exprs, slots: usize, size: u64, field: Field) -> ExprId {
        if size == 1 {
            return exprs.int(0);
        }
        self.all.push(field);
        let sort = Sort::Int { min: 0, max: size as i64 - 1 };
        exprs.var(VarId((slots + self.all.len() - 1) as u32), sort)
    }

    /// The parts of the code of an open number, where a condition holds. All other bits are 0.
    pub fn parts(&mut self, exprs: &mut Exprs, whole: Part, out: &mut Vec<Part>) {
        let Part { condition, ref count, lowest, .. } = whole;
        let tag = |exprs: &mut Exprs, condition, tag: i64, bits: u32| Part {
            condition,
            number: exprs.int(tag),
            count: Domain::Range { min: 0, max: tag },
            lowest: lowest + bits,
        };
        match count.layer() {
            _ if condition == ExprId::FALSE => {}
            Layer::Count => out.push(whole),
            Layer::Optional(plain) => {
                let (condition, number) = self.among(exprs, &whole, 0, plain.size() as i64);
                out.push(tag(exprs, condition, 1, plain.field_bits()));
                self.parts(exprs, Part { condition, number, count: plain.clone(), lowest }, out);
            }
            Layer::Records(all) => {
                for (position, (record, first)) in (0..).zip(Record::numbered(all)) {
                    let (condition, number) = self.among(exprs, &whole, first, record.size());
                    out.push(tag(exprs, condition, position, Record::payload_bits(all)));
                    for (field, bit, stride) in record.placed_fields() {
                        let shifted = self.digits.apply(exprs, number, Operation::Div(stride));
                        let digit =
                            self.digits.apply(exprs, shifted, Operation::Mod(field.size() as i64));
                        let number = exprs.plus(digit, field.bounds().0);
                        self.parts(
                            exprs,
                            Part { condition, number, count: field.clone(), lowest: lowest + bit },
                            out,
                        );
                    }
                }
            }
        }
    }

    /// Where the part's number is one of the `size` that begin at `first`, and which of them.
    fn among(&mut self, exprs: &mut Exprs, part: &Part, first: i64, size: i64) -> (ExprId, ExprId) {
        let [is_before, is_in_reach] = [first, first + size]
            .map(|it| self.digits.apply(exprs, part.number, Operation::Below(it)));
        let (is_reached, number) = (exprs.not(is_before), exprs.plus(part.number, -first));
        let number = self.digits.apply(exprs, number, Operation::Clamp(0, size - 1));
        (exprs.and([part.condition, is_reached, is_in_reach]), number)
    }
}
