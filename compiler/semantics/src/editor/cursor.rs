//! What can be typed at a place, judged from the tokens before it.
//!
//! The text around a cursor is rarely whole, and the parser's repairs are guesses. The tokens from
//! the start of the declaration are certain, and the brackets that are still open tell most of it.

use agentc_syntax::{TokenKind, is_name, tokens};

use crate::builtins::{Builtin, Description};
use crate::outline::Kind;
use crate::typed::Inbox;

pub(super) struct Cursor<'a> {
    words: Vec<&'a str>,
    /// The file, and then each open bracket.
    levels: Vec<Level<'a>>,
}

struct Level<'a> {
    holds: Holds,
    /// The position of its bracket.
    opening: usize,
    /// The position at which its last declaration, member or statement begins.
    sentence: usize,
    commas: usize,
    /// The names that are bound to its end.
    bound: Vec<&'a str>,
    /// The names that are bound to the end of the sentence.
    parameters: Vec<&'a str>,
    /// The names that its next braces bind.
    binders: Vec<&'a str>,
    /// How many `if`s, `else`s and quantifiers of an expression still lack their braces.
    braceless: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Declarations,
    Members,
    Statements,
    /// Of a `choose` or a `random`.
    Arms,
    Fields,
    /// Anything in round or square brackets.
    Arguments,
    Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted<'a> {
    /// A name that is being declared.
    Nothing,
    Declaration,
    Member,
    Statement,
    Field,
    /// The value of this field.
    FieldValue(&'a str),
    /// What follows an operand.
    Operator,
    Module {
        after_dot: bool,
    },
    Type,
    /// What follows `in`.
    Domain,
    /// What follows this name and a dot.
    MemberOf(&'a str),
    /// An action, a goal, an event or a message; of the named agent, or else the one at hand.
    Invocation(Kind, Option<&'a str>),
    /// What follows the `to` of a `send`.
    Recipient,
    /// One of these words.
    Word(&'static [&'static str]),
    Percept,
    Value,
}

/// An open bracket that follows a name.
pub(super) struct Call<'a> {
    pub name: &'a str,
    /// The position of the name.
    pub at: usize,
    pub argument: usize,
}

const DECLARING: &[&str] = &[
    "const",
    "type",
    "param",
    "def",
    "procedure",
    "agent",
    "check",
    "reach",
    "query",
    "refute",
    "measure",
    "experiment",
    "message",
    "intention",
    "judgement",
    "judgment",
    "log",
    "var",
    "event",
    "action",
    "behaviour",
    "behavior",
    "let",
    "for",
    "choose",
];
const QUANTIFIERS: &[&str] = &["forall", "exists", "count", "sum"];
const MODIFIERS: &[&str] = &["fair", "urgent", "interleaved"];

impl<'a> Cursor<'a> {
    /// `before` runs from the start of a declaration to the cursor. A word that it ends in is still
    /// being typed. There is no cursor inside a comment, a string or a number.
    pub fn after(before: &'a str) -> Option<Self> {
        let mut all = tokens(before);
        if let Some(&(kind, range)) = all.last().filter(|(_, it)| it.end as usize == before.len()) {
            match kind {
                TokenKind::Name | TokenKind::Keyword => _ = all.pop(),
                TokenKind::Comment if range.of(before).ends_with("*/") => {}
                TokenKind::Comment | TokenKind::DocComment | TokenKind::Text => return None,
                TokenKind::Number | TokenKind::Operator | TokenKind::Punctuation => {}
                TokenKind::Error => {}
            }
        }
        all.retain(|(kind, _)| !matches!(kind, TokenKind::Comment | TokenKind::DocComment));
        Some(Self::of(all.into_iter().map(|(_, range)| range.of(before))))
    }

    /// The cursor before the word at a position.
    pub fn back_to(&self, at: usize) -> Self {
        Self::of(self.words[..at].iter().copied())
    }

    fn of(words: impl Iterator<Item = &'a str>) -> Self {
        let mut cursor =
            Self { words: Vec::new(), levels: vec![Level::new(Holds::Declarations, 0, 0)] };
        for word in words {
            cursor.pass(word);
            cursor.words.push(word);
        }
        cursor
    }

    fn pass(&mut self, word: &'a str) {
        let (at, previous, head) = (self.words.len(), self.previous(), self.head(self.depth()));
        let follows_head = self.level().sentence + 1 == at;
        let begins = self.level().sentence == at && self.level().holds.has_sentences();
        match word {
            "(" | "[" => self.levels.push(Level::new(Holds::Arguments, at, at + 1)),
            "{" => self.open_brace(),
            ")" | "]" if self.level().holds == Holds::Arguments => _ = self.levels.pop(),
            "}" => {
                self.close_while(|holds| holds == Holds::Arguments);
                let closed = self.levels.pop_if(|level| level.holds != Holds::Declarations);
                if closed.is_some_and(|level| level.holds.has_sentences()) {
                    self.level_mut().end_sentence(at + 1);
                }
            }
            // In a modality, `;` is a sequence.
            ";" if self.level().holds == Holds::Arguments && self.is_in_path() => {}
            ";" if self.is_in_path() && self.words[self.level().sentence..].contains(&"<") => {}
            ";" => {
                self.close_while(|holds| !holds.has_sentences());
                self.level_mut().end_sentence(at + 1);
            }
            "," => self.level_mut().commas += 1,
            ":" if self.level().holds == Holds::Arguments && is_name(previous) => {
                let outer = self.depth() - 1;
                self.levels[outer].parameters.push(previous);
            }
            "else" if !begins => self.level_mut().braceless += 1,
            "if" if previous != "else" && !(begins && self.level().holds == Holds::Statements) => {
                self.level_mut().braceless += 1;
            }
            "in" => match self.words[..] {
                [.., "min" | "max", name] if is_name(name) => {
                    self.level_mut().braceless += 1;
                    self.level_mut().binders.push(name);
                }
                [.., ",", name] if !self.level().binders.is_empty() => {
                    self.level_mut().binders.push(name)
                }
                [.., ",", name] if matches!(head, "for" | "choose") => {
                    self.level_mut().parameters.push(name)
                }
                _ => {}
            },
            _ if !is_name(word) => {}
            _ if self.is_declaring() && self.member() == "on" && self.depth() == 2 => {
                self.levels[1].parameters.push(word);
            }
            _ if QUANTIFIERS.contains(&previous) => {
                self.level_mut().braceless += 1;
                self.level_mut().binders.push(word);
            }
            _ if follows_head && head == "let" => self.level_mut().bound.push(word),
            _ if follows_head && matches!(head, "for" | "choose") => {
                self.level_mut().parameters.push(word);
            }
            _ => {}
        }
    }

    fn open_brace(&mut self) {
        let (at, previous, head) = (self.words.len(), self.previous(), self.head(self.depth()));
        let level = self.level_mut();
        let mut bound = Vec::new();
        let holds = match (level.holds, head) {
            _ if matches!(previous, "in" | ":" | "=") || (head, previous) == ("type", "record") => {
                Holds::Expression
            }
            _ if level.braceless > 0 => {
                level.braceless -= 1;
                bound.append(&mut level.binders);
                Holds::Expression
            }
            (Holds::Declarations, "world" | "agent") => Holds::Members,
            (Holds::Declarations, "procedure") => Holds::Statements,
            (
                Holds::Declarations,
                "intention" | "judgement" | "judgment" | "experiment" | "log",
            ) => Holds::Fields,
            (Holds::Statements, _) if matches!(previous, "choose" | "random") => Holds::Arms,
            (Holds::Members | Holds::Statements | Holds::Arms, _) => Holds::Statements,
            (Holds::Declarations | Holds::Fields | Holds::Arguments | Holds::Expression, _) => {
                Holds::Expression
            }
        };
        self.levels.push(Level { bound, ..Level::new(holds, at, at + 1) });
    }

    fn close_while(&mut self, closes: impl Fn(Holds) -> bool) {
        while self.levels.pop_if(|level| closes(level.holds)).is_some() {}
    }

    fn is_in_path(&self) -> bool {
        matches!(self.previous(), "obs" | "inf" | "act" | "any" | "*") && self.member() == ""
    }

    fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    fn level(&self) -> &Level<'a> {
        &self.levels[self.depth()]
    }

    fn level_mut(&mut self) -> &mut Level<'a> {
        let depth = self.depth();
        &mut self.levels[depth]
    }

    fn previous(&self) -> &'a str {
        self.words.last().copied().unwrap_or("")
    }

    fn sentence(&self, depth: usize) -> &[&'a str] {
        let words = self.levels.get(depth).map_or(&[][..], |level| &self.words[level.sentence..]);
        if let ["else", "plan", ..] = words {
            return &words[1..];
        }
        &words[words.iter().take(2).take_while(|word| MODIFIERS.contains(word)).count()..]
    }

    fn head(&self, depth: usize) -> &'a str {
        self.sentence(depth).first().copied().unwrap_or("")
    }

    /// The keyword of the declaration at hand.
    pub fn declaration(&self) -> &'a str {
        self.head(0)
    }

    /// The keyword of the member at hand, or nothing.
    pub fn member(&self) -> &'a str {
        let has_members = self.levels.get(1).is_some_and(|level| level.holds == Holds::Members);
        if has_members { self.head(1) } else { "" }
    }

    pub fn member_has(&self, word: &str) -> bool {
        self.sentence(1).contains(&word)
    }

    /// Whether the cursor is in the body of an event, an action or the like.
    pub fn is_in_block(&self) -> bool {
        self.levels.iter().any(|level| level.holds == Holds::Statements)
    }

    /// The bound names in scope, the nearest first.
    pub fn bound(&self) -> impl Iterator<Item = &'a str> {
        self.levels
            .iter()
            .flat_map(|it| {
                it.bound
                    .iter()
                    .chain(&it.parameters)
                    .chain(it.binders.iter().filter(|_| self.is_in_filter()))
            })
            .rev()
            .copied()
    }

    fn is_in_filter(&self) -> bool {
        self.levels.iter().any(|level| {
            !level.binders.is_empty() && self.words[level.sentence..].contains(&"where")
        })
    }

    /// Whether a step of a plan can stand here.
    pub fn takes_steps(&self) -> bool {
        self.member() == "plan" && !(2..self.levels.len()).any(|depth| self.head(depth) == "atomic")
    }

    /// The position of the name before the dot at the cursor.
    pub fn owner_position(&self) -> Option<usize> {
        self.operand_before(self.words.len().checked_sub(1)?)
    }

    /// The calls and indexings around the cursor, the outermost first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Call<'a>> {
        self.levels.iter().filter(|level| level.holds == Holds::Arguments).filter_map(|level| {
            let at = level.opening.checked_sub(1).filter(|&at| is_name(self.words[at]))?;
            Some(Call { name: self.words[at], at, argument: level.commas })
        })
    }

    /// The name of the operand that ends before a position, as in `x`, `x[i]` or `x(a)`.
    fn operand_before(&self, end: usize) -> Option<usize> {
        let mut depth = 0;
        let at = self.words[..end].iter().rposition(|&word| {
            depth += i32::from(matches!(word, ")" | "]"));
            let is_outside = depth == 0;
            depth -= i32::from(matches!(word, "(" | "["));
            is_outside
        });
        at.filter(|&at| is_name(self.words[at]))
    }

    /// The name, and its position, of what the value at the cursor is compared with or assigned to.
    pub fn counterpart(&self) -> Option<(&'a str, usize)> {
        let operator = self.words.len().checked_sub(1)?;
        let at = self
            .operand_before(operator)
            .filter(|_| matches!(self.previous(), "==" | "!=" | ":="))?;
        Some((self.words[at], at))
    }

    fn owner_of(&self, at: usize) -> Option<&'a str> {
        let dot = at.checked_sub(1).filter(|&dot| self.words[dot] == ".")?;
        Some(self.operand_before(dot).map_or("", |at| self.words[at]))
    }

    pub fn wanted(&self) -> Wanted<'a> {
        let (level, previous, at) = (self.level(), self.previous(), self.words.len());
        let (head, sentence) = (self.head(self.depth()), self.sentence(self.depth()));
        let opens = sentence.len() == 1 && level.holds.has_sentences();
        if let Some(wanted) = self.wanted_in_call() {
            return wanted;
        }
        match (level.holds, head, previous) {
            (Holds::Declarations, "", _) => Wanted::Declaration,
            (Holds::Members, "", _) => Wanted::Member,
            (Holds::Statements, "", _) => Wanted::Statement,
            (Holds::Fields, "", _) => Wanted::Field,
            (Holds::Declarations, "import", _) => Wanted::Module { after_dot: previous == "." },
            (.., ".") => Wanted::MemberOf(self.owner_of(at).unwrap_or("")),
            (Holds::Fields, _, ":") => Wanted::FieldValue(head),
            (.., "do") => Wanted::Invocation(Kind::Action, None),
            (Holds::Members, "behaviour" | "behavior", ",") => {
                Wanted::Invocation(Kind::Action, None)
            }
            (_, "achieve" | "request" | "suspend" | "cancel" | "plan", _) if opens => {
                Wanted::Invocation(Kind::Plan, None)
            }
            (Holds::Members, "on", _) | (Holds::Statements, "send", _) if opens => {
                Wanted::Invocation(Kind::Message, None)
            }
            (Holds::Members, "request" | "suspend" | "cancel", ")")
                if sentence.get(1) == Some(&"(")
                    && self.operand_before(at) == Some(level.sentence) =>
            {
                Wanted::Invocation(Kind::Plan, None)
            }
            (Holds::Statements, "send", "to") => Wanted::Recipient,
            (Holds::Statements, "send", _) => Wanted::Word(&["to"]),
            (Holds::Members, "schedule", _) => Wanted::Word(&["fair", "in_turn", "by_priority"]),
            (Holds::Members, "inbox", _)
                if !opens && (is_name(previous) || previous.parse::<u64>().is_ok()) =>
            {
                Wanted::Word(&Inbox::MANNERS)
            }
            (Holds::Expression, _, ":") if self.declaration() == "type" => Wanted::Type,
            (Holds::Expression, _, "{" | ",") if self.declaration() == "type" => Wanted::Nothing,
            (Holds::Members, "sees", "sees" | ",") => Wanted::Percept,
            (
                _,
                "init" | "test" | "await" | "while" | "inbox" | "believes" | "intends" | "fairness",
                _,
            ) if opens => Wanted::Value,
            _ if opens && DECLARING.contains(&head) || QUANTIFIERS.contains(&previous) => {
                Wanted::Nothing
            }
            (Holds::Arguments, _, ":") | (_, "var" | "param", ":") | (_, "type", "=") => {
                Wanted::Type
            }
            (.., "in") => Wanted::Domain,
            (.., "(" | "[" | ",") if self.is_declaring() => Wanted::Nothing,
            (.., "]") if self.operand_before(at).is_none() => Wanted::Value,
            (.., ")" | "]" | "}" | "true" | "false") => Wanted::Operator,
            _ if is_name(previous)
                || previous.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                Wanted::Operator
            }
            _ => Wanted::Value,
        }
    }

    /// At the start of the argument of `performs` and its like.
    fn wanted_in_call(&self) -> Option<Wanted<'a>> {
        let call = self.calls().next_back().filter(|call| call.at + 2 == self.words.len())?;
        let kind = match Description::named(call.name)?.builtin {
            Builtin::Performs | Builtin::Prepared => Kind::Action,
            Builtin::Requested | Builtin::Desires | Builtin::Pursues => Kind::Plan,
            Builtin::Succeeded | Builtin::Failed => Kind::Plan,
            Builtin::Enabled | Builtin::Happens => Kind::Event,
            Builtin::Received | Builtin::Sends => Kind::Message,
            _ => return None,
        };
        Some(Wanted::Invocation(kind, self.owner_of(call.at)))
    }

    /// Whether the innermost brackets list the parameters of a declaration.
    fn is_declaring(&self) -> bool {
        let Some(outer) = self.depth().checked_sub(1) else { return false };
        let before = self.sentence(outer).len() - (self.words.len() - self.level().opening);
        before == 2
            && (DECLARING.contains(&self.head(outer)) || matches!(self.head(outer), "plan" | "on"))
    }
}

impl Level<'_> {
    fn new(holds: Holds, opening: usize, sentence: usize) -> Self {
        let (bound, parameters, binders) = Default::default();
        Self { holds, opening, sentence, commas: 0, bound, parameters, binders, braceless: 0 }
    }

    fn end_sentence(&mut self, next: usize) {
        let bound = std::mem::take(&mut self.bound);
        *self = Self { bound, ..Self::new(self.holds, self.opening, next) };
    }
}

impl Holds {
    fn has_sentences(self) -> bool {
        !matches!(self, Self::Arguments | Self::Expression)
    }
}
