//! The user's own words for an expression, with values in place of bound names.

use agentc_base::TextRange;
use agentc_rules::{ExprId, Part, Phrase};
use agentc_semantics::{Builtin, ItemId, Target};
use agentc_syntax::ast::{self, Loc};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::memory::{Origin, Sight, Worded, bracketed};
use super::scope::{Binding, Context, Scope};

/// Longer texts are cut.
const LONGEST: usize = 160;

#[derive(Default)]
pub(super) struct Wording<'p> {
    /// Where each condition of the present declaration was first written.
    written: FxHashMap<ExprId, (ast::ExprId, Scope<'p>)>,
    /// Each item's uses of bound names, in the order of the text.
    uses: FxHashMap<ItemId, std::rc::Rc<[(TextRange, Loc)]>>,
}

impl<'p> Wording<'p> {
    pub fn note(&mut self, lowered: ExprId, expr: ast::ExprId, scope: &Scope<'p>) {
        self.written.entry(lowered).or_insert_with(|| (expr, scope.clone()));
    }

    /// For a def of the standard library, whose name says more than its body.
    pub fn prefer(&mut self, lowered: ExprId, expr: ast::ExprId, scope: &Scope<'p>) {
        self.written.insert(lowered, (expr, scope.clone()));
    }

    pub fn knows(&self, lowered: ExprId) -> bool {
        self.written.contains_key(&lowered)
    }

    pub fn forget(&mut self) {
        if !self.written.is_empty() {
            self.written = FxHashMap::default();
        }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn words(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> String {
        self.words_at(scope.tree()[expr].loc, scope)
    }

    pub(super) fn words_at(&mut self, loc: Loc, scope: &Scope<'p>) -> String {
        let span = scope.span(loc);
        let program = self.program;
        let text = program.sources.text(span);
        let uses = self.wording.uses.entry(scope.id).or_insert_with(|| bound_uses(scope)).clone();
        let first = uses.partition_point(|(range, _)| range.start < span.range.start);
        let (mut words, mut copied) = (String::new(), 0);
        for &(range, binder) in
            uses[first..].iter().take_while(|(range, _)| range.end <= span.range.end)
        {
            let (start, end) = (
                (range.start - span.range.start) as usize,
                (range.end - span.range.start) as usize,
            );
            if words.len() > LONGEST * 4 {
                break;
            }
            let whole = end - start == text.len()
                || text[..start].ends_with(['(', '[']) && text[end..].starts_with([')', ']', ',']);
            if let Some(value) = self.binding_words(binder, scope) {
                append_tidily(&mut words, &text[copied..start]);
                words += &if whole { value } else { bracketed(&value) };
                copied = end;
            }
        }
        append_tidily(&mut words, &text[copied..]);
        match words.char_indices().nth(LONGEST) {
            Some((cut, _)) => format!("{}…", &words[..cut]),
            None => words,
        }
    }

    fn binding_words(&mut self, binder: Loc, scope: &Scope<'p>) -> Option<String> {
        match scope.binding(binder)? {
            Binding::Value(value, Some(domain)) => {
                Some(domain.show(self.model.exprs.as_int(*value)?))
            }
            Binding::Value(value @ (ExprId::TRUE | ExprId::FALSE), None) => {
                Some((*value == ExprId::TRUE).to_string())
            }
            Binding::Value(value, None) => {
                Some(agentc_rules::show_number(&self.model.exprs.as_number(*value)?))
            }
            Binding::Argument(argument, caller) => Some(self.words(*argument, caller)),
            Binding::Agent(agent) => Some(self.model[*agent].name.clone()),
            Binding::Time(_) => None,
        }
    }

    pub(super) fn worded(
        &mut self,
        lowered: ExprId,
        expr: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Worded {
        let sight = self.sight(expr, scope).map(Sight::Observed).or_else(|| {
            let (contrary, scope) = negated(expr, scope).and_then(|(e, s)| observed(e, s))?;
            let (kept, scope) = negated(contrary, scope)?;
            Some(Sight::Uncontradicted(self.words(kept, scope)))
        });
        Worded { expr: lowered, text: self.words(expr, scope), sight }
    }

    /// The words of the operand, if the expression is one `observed`.
    fn sight(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Option<String> {
        observed(expr, scope).map(|(operand, scope)| self.words(operand, scope))
    }

    pub(super) fn part(&mut self, lowered: ExprId, expr: ast::ExprId, scope: &Scope<'p>) -> Part {
        Part { expr: lowered, text: self.words(expr, scope), span: scope.span_of(expr) }
    }

    /// A condition of the present declaration as it was written, if it was.
    pub(super) fn written_part(&mut self, lowered: ExprId) -> Option<Part> {
        let (expr, scope) = self.wording.written.get(&lowered)?.clone();
        Some(self.part(lowered, expr, &scope))
    }

    /// The same, naming the element of each quantifier around it.
    pub(super) fn written_element(&mut self, lowered: ExprId) -> Option<Part> {
        let mut part = self.written_part(lowered)?;
        let scope = self.wording.written.get(&lowered)?.1.clone();
        let names = scope.bindings().filter(|(_, binding)| matches!(binding, Binding::Value(..)));
        let shown = |(name, _): (&ast::Name, _)| {
            Some(format!("{} = {}", name.text, self.binding_words(name.loc, &scope)?))
        };
        let mut elements: Vec<String> = names.filter_map(shown).collect();
        elements.reverse();
        if !elements.is_empty() {
            part.text = format!("{}, for {}", part.text, elements.join(", "));
        }
        Some(part)
    }

    /// Tells whoever explains the reading agent's decisions what this condition is called.
    pub(super) fn phrase(
        &mut self,
        lowered: ExprId,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) {
        let Some(agent) = context.reader.agent().filter(|_| context.observer.is_none()) else {
            return;
        };
        let plain = !self.traits(lowered).any(super::traits::Traits::TIMED);
        let condition = self.model.exprs.sort(lowered) == agentc_rules::Sort::Bool
            && !self.model.exprs.is_constant(lowered);
        if plain && condition && self.minds[agent.index()].phrased.insert(lowered) {
            let (text, sight) = (self.words(expr, scope), self.sight(expr, scope));
            self.model.agents[agent.index()].phrases.push(Phrase { expr: lowered, text, sight });
        }
    }

    pub(super) fn origin(&self, expr: ast::ExprId, scope: &Scope<'p>, context: Context) -> Origin {
        Origin {
            agent: context.reader.agent(),
            indices: scope.indices(&self.model.exprs),
            span: scope.span_of(expr),
        }
    }
}

type Written<'s, 'p> = (ast::ExprId, &'s Scope<'p>);

/// The argument as the caller wrote it, if the expression is a def's parameter.
fn as_written<'s, 'p>(expr: ast::ExprId, scope: &'s Scope<'p>) -> Written<'s, 'p> {
    if let ast::ExprKind::Name(name) = &scope.tree()[expr].kind
        && let Some(Target::Bound(binder)) = scope.target(name)
        && let Some(Binding::Argument(argument, caller)) = scope.binding(binder)
    {
        return as_written(*argument, caller);
    }
    (expr, scope)
}

fn negated<'s, 'p>(expr: ast::ExprId, scope: &'s Scope<'p>) -> Option<Written<'s, 'p>> {
    let (expr, scope) = as_written(expr, scope);
    let ast::ExprKind::Not(operand) = scope.tree()[expr].kind else { return None };
    Some((operand, scope))
}

fn observed<'s, 'p>(expr: ast::ExprId, scope: &'s Scope<'p>) -> Option<Written<'s, 'p>> {
    let (expr, scope) = as_written(expr, scope);
    let ast::ExprKind::Call { callee, arguments } = &scope.tree()[expr].kind else { return None };
    let ast::ExprKind::Name(name) = &scope.tree()[*callee].kind else { return None };
    let is_observed = matches!(scope.target(name), Some(Target::Builtin(Builtin::Observed)));
    Some((*arguments.first().filter(|_| is_observed)?, scope))
}

fn bound_uses(scope: &Scope<'_>) -> std::rc::Rc<[(TextRange, Loc)]> {
    let bound = |(&name, target): (&Loc, &Target)| match *target {
        Target::Bound(binder) if binder != name => Some((scope.span(name).range, binder)),
        _ => None,
    };
    let mut uses: Vec<_> = scope.item.targets.iter().filter_map(bound).collect();
    uses.sort_unstable();
    uses.dedup_by_key(|(range, _)| *range);
    uses.into()
}

/// Leaves out comments, and makes each run of white space one space.
fn append_tidily(words: &mut String, mut text: &str) {
    while let Some(letter) = text.chars().next().filter(|_| words.len() <= LONGEST * 4) {
        let after = |end: &str| text[2..].split_once(end).map_or("", |(_, rest)| rest);
        let (blank, rest) = match letter {
            '/' if text.starts_with("//") => (true, after("\n")),
            '/' if text.starts_with("/*") => (true, after("*/")),
            _ => (letter.is_whitespace(), &text[letter.len_utf8()..]),
        };
        if letter == ')' && words.ends_with(' ') {
            words.pop();
        }
        if !blank {
            words.push(letter);
        } else if !words.ends_with([' ', '(']) {
            words.push(' ');
        }
        text = rest;
    }
}
