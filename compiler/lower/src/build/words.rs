//! The user's own words for an expression, with values in place of bound names.

use agentc_base::Span;
use agentc_rules::{ExprId, Part, Phrase, Sort, show_number};
use agentc_semantics::typed::{Expr, ExprKind, Name};
use rustc_hash::FxHashMap;

use crate::build::stand_in::Traits;
use crate::{Binding, Context, Scope};

/// Longer texts are cut.
const LONGEST: usize = 160;

/// Where each condition of the present declaration was first written.
#[derive(Default)]
pub struct Wording<'p>(FxHashMap<ExprId, (Span, Scope<'p>)>);

impl<'p> Wording<'p> {
    pub fn note(&mut self, lowered: ExprId, span: Span, scope: &Scope<'p>) {
        self.0.entry(lowered).or_insert_with(|| (span, scope.clone()));
    }

    /// For a def of the standard library, whose name says more than its body.
    pub fn prefer(&mut self, lowered: ExprId, span: Span, scope: &Scope<'p>) {
        self.0.insert(lowered, (span, scope.clone()));
    }

    pub fn knows(&self, lowered: ExprId) -> bool {
        self.0.contains_key(&lowered)
    }

    pub fn forget(&mut self) {
        self.0 = FxHashMap::default();
    }
}

pub fn of(cx: &Context, span: Span, scope: &Scope) -> String {
    let (text, mut words, mut copied) = (cx.program.sources.text(span), String::new(), 0);
    for (used, binder) in cx.program.bound_uses(span) {
        if words.len() > LONGEST * 4 {
            break;
        }
        let [start, end] =
            [used.range.start, used.range.end].map(|at| (at - span.range.start) as usize);
        let whole = end - start == text.len()
            || text[..start].ends_with(['(', '[']) && text[end..].starts_with([')', ']', ',']);
        if let Some(value) = scope.binding(binder).and_then(|it| of_binding(cx, it)) {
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

/// The same for a statement, or for its start, without the `;`.
pub fn heading(cx: &Context, span: Span, scope: &Scope) -> String {
    of(cx, span, scope).trim_end_matches([';', ' ']).to_owned()
}

pub fn of_binding(cx: &Context, binding: &Binding) -> Option<String> {
    Some(match binding {
        Binding::Value(value, _) if cx.formulas.none == Some(*value) => "none".to_owned(),
        Binding::Value(value, Some(domain)) => domain.show(cx.model.exprs.as_int(*value)?),
        Binding::Value(value @ (ExprId::TRUE | ExprId::FALSE), None) => {
            (*value == ExprId::TRUE).to_string()
        }
        Binding::Value(value, None) => show_number(&cx.model.exprs.as_number(*value)?),
        Binding::Argument(argument, caller) => of(cx, argument.span, caller),
        Binding::Agent(agent) => cx.model[*agent].name.clone(),
        Binding::Time(_) => return None,
    })
}

pub fn part(cx: &Context, lowered: ExprId, span: Span, scope: &Scope) -> Part {
    Part { expr: lowered, text: of(cx, span, scope), span }
}

/// A condition of the present declaration as it was written, if it was.
pub fn written(cx: &Context, lowered: ExprId) -> Option<Part> {
    let (span, scope) = cx.wording.0.get(&lowered)?;
    Some(part(cx, lowered, *span, scope))
}

/// The same, naming the element of each quantifier around it.
pub fn written_element(cx: &Context, lowered: ExprId) -> Option<Part> {
    let (mut part, (_, scope)) = (written(cx, lowered)?, cx.wording.0.get(&lowered)?);
    let names = scope.bindings().filter(|(_, binding)| matches!(binding, Binding::Value(..)));
    let shown = |(name, _): (&Name, _)| {
        Some(format!("{} = {}", name.text, of_binding(cx, scope.binding(name.span)?)?))
    };
    let mut elements: Vec<String> = names.filter_map(shown).collect();
    elements.reverse();
    if !elements.is_empty() {
        part.text = format!("{}, for {}", part.text, elements.join(", "));
    }
    Some(part)
}

/// Tells whoever explains the reading agent's decisions what this condition is called.
pub fn phrase(cx: &mut Context, lowered: ExprId, span: Span, scope: &Scope) -> ExprId {
    phrase_with(cx, lowered, span, None, scope)
}

/// `sight` is the operand, if the condition is one `observed`.
pub fn phrase_with(
    cx: &mut Context,
    lowered: ExprId,
    span: Span,
    sight: Option<&Expr>,
    scope: &Scope,
) -> ExprId {
    if let (Some(agent), None) = (scope.reader.agent(), scope.observer)
        && !cx.traits(lowered).any(Traits::TIMED)
        && cx.model.exprs.sort(lowered) == Sort::Bool
        && !cx.model.exprs.is_constant(lowered)
        && cx.minds[agent.index()].phrased.insert(lowered)
    {
        let denied =
            sight.and_then(|it| if let ExprKind::Not(p) = &it.kind { Some(&**p) } else { None });
        let [sight, denied] = [sight, denied].map(|it| it.map(|it| of(cx, it.span, scope)));
        let phrase = Phrase { expr: lowered, text: of(cx, span, scope), sight, denied };
        cx.model.agents[agent.index()].phrases.push(phrase);
    }
    lowered
}

pub fn negated(text: &str) -> String {
    format!("not {}", bracketed(text))
}

/// The same, but two `not`s cancel.
pub fn opposite(text: &str) -> String {
    bracketed(text).strip_prefix("not ").map_or_else(|| negated(text), String::from)
}

/// The text in brackets, unless it is one name or call, perhaps negated.
pub fn bracketed(text: &str) -> String {
    let mut depth = 0;
    let compound = text.trim_start_matches("not ").chars().any(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth == 0 && letter == ' '
    });
    if compound { format!("({text})") } else { text.to_owned() }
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
