//! What people who know other languages tend to write, and what to tell them.

use super::Site;
use crate::lexer::{Kind, Token};

/// The operators that `written` may be a slip for, the likeliest first.
pub(super) fn meant_by(written: &str) -> &'static [Kind] {
    use Kind::*;
    match written {
        "&&" | "&" | "∧" => &[And],
        "||" | "|" | "∨" => &[Or],
        "!" | "~" | "¬" => &[Not],
        "%" => &[Mod],
        "=" => &[Assign, Equal],
        "==" => &[Assign, Define],
        ":=" => &[Define, Equal],
        "===" => &[Equal],
        "+=" | "-=" | "*=" => &[Assign],
        "/=" => &[Assign, NotEqual],
        "<>" | "!==" | "=/=" | "≠" => &[NotEqual],
        "=<" | "≤" => &[LessOrEqual],
        "≥" => &[GreaterOrEqual],
        "=>" | "==>" | "-->" | "→" | "⇒" => &[Implies],
        "<=>" | "<==>" | "↔" | "⇔" => &[Iff],
        "..." | "..=" | "…" => &[Range],
        "if" | "where" => &[When],
        "when" => &[Where],
        "::" => &[Dot],
        "∈" => &[In],
        "∀" => &[Forall],
        "∃" => &[Exists],
        "×" => &[Star],
        "−" | "–" => &[Minus],
        _ => &[],
    }
}

/// The keyword that does the job of a word from elsewhere.
pub(super) fn keyword_for(word: &str) -> Option<&'static str> {
    Some(match word {
        "fn" | "func" | "function" | "define" => "def",
        "proc" => "procedure",
        "use" | "include" => "import",
        "enum" => "type",
        "struct" => "record",
        "mailbox" => "inbox",
        "foreach" => "for",
        "constant" => "const",
        "parameter" => "param",
        "variable" => "var",
        _ => return None,
    })
}

fn advice_on_statement(first_word: &str) -> Option<&'static str> {
    Some(match first_word {
        "while" | "loop" | "repeat" => {
            "write `for x in Type { .. }`, or in a plan `while condition { .. }`"
        }
        "tell" | "broadcast" => "write `send message to agent;`",
        "return" => "a procedure has no result; a `def` is one expression",
        "elif" | "elsif" | "elseif" => "write `else if`",
        "switch" | "match" | "case" => "write `if .. else if ..`, or `choose { guard => { .. } }`",
        _ => return None,
    })
}

fn advice_on_token(text: &str) -> Option<&'static str> {
    Some(match text {
        "then" | "?" => "write `if condition { .. } else { .. }`",
        "implies" => "an implication is written `a -> b`",
        "iff" => "an equivalence is written `a <-> b`",
        "xor" => "write `a != b`",
        "^" => "a power is written `pow(x, n)`",
        "++" => "write it in full, as in `x := x + 1;`",
        "'" | "‘" | "“" | "`" => "a string is written in straight double quotes",
        "unreliably" | "noisily" => "this stands after the whole list of a `sees`, before `when`",
        _ => return None,
    })
}

impl Site<'_> {
    /// A next step, where the tokens at a mistake suggest one.
    pub(super) fn hint(&self) -> Option<&'static str> {
        let text = self.input.text;
        let first_word = self.previous().filter(|_| self.follows_lone_name());
        first_word
            .and_then(|word| advice_on_statement(word.text(text)))
            .or_else(|| advice_on_token(self.found()?.text(text)))
            .or_else(|| self.advice_on_expression())
            .or_else(|| self.advice_on_place())
            .or_else(|| self.advice_on_form())
    }

    /// The tokens before, at and after the mistake.
    fn kinds(&self) -> (Kind, Kind, Kind) {
        let kind = |token: Option<Token>| token.map_or(Kind::Unknown, |token| token.kind);
        (kind(self.previous()), kind(self.found()), kind(self.rest.get(self.at + 1).copied()))
    }

    fn advice_on_expression(&self) -> Option<&'static str> {
        use Kind::*;
        const ANY: &str = "`any` stands alone, as in `x := any;`; `choose v in Type` picks a value";
        let has = |kind| self.expected.has(kind);
        Some(match self.kinds() {
            (Star, Star, _) => "a power is written `pow(x, n)`",
            (_, Not, In) => "write `not (x in ..)`",
            (_, Any, _) if has(Integer) => ANY,
            (Any, Plus | Minus | In | Where | LeftParen | LeftBrace | Name, _)
                if !has(Bar) && !self.found()?.starts_line =>
            {
                ANY
            }
            (_, Not | Ag | Af | Ax | Eg | Ef | Ex, _) if has(Integer) => {
                "this binds more loosely than what precedes it; put brackets round it and its operand"
            }
            (Name, Less, _) if has(Assign) => {
                "after `test` or `await`, a modality goes in brackets"
            }
            (Equal | NotEqual, LeftBrace, Name | Integer) => "a set stands only after `in`",
            (_, Colon | Comma, _) if has(LeftBrace) && has(At) => "the body goes in braces",
            _ if has(Else) && self.expected.0.len() == 1 => {
                "an `if` that gives a value needs an `else`"
            }
            _ => return None,
        })
    }

    /// For something that is right in another part of a file.
    fn advice_on_place(&self) -> Option<&'static str> {
        use Kind::*;
        let (_, found, next) = self.kinds();
        let at_top = self.expected.0.is_empty() || self.expected.has(Const);
        let among_members = self.expected.has(Var);
        let is_statement = matches!(found, If | Do) || found.begins_statement() || next == Assign;
        Some(match found {
            Var if self.expected.has(Let) => "inside a block, name a value with `let x = ..;`",
            Let if at_top || among_members => "outside a block, declare a `const`, `def` or `var`",
            _ if at_top && found.begins_member() => "this belongs in `world { .. }` or in an agent",
            _ if (at_top || among_members) && is_statement => {
                "a statement belongs in a block such as `program { .. }` or `every tick { .. }`"
            }
            Name if at_top => {
                "start with a word such as `const`, `def`, `world`, `agent` or `check`"
            }
            Name if among_members => "start with a word such as `var`, `event`, `sees` or `action`",
            _ => return None,
        })
    }

    /// For a construct with a part left out or added.
    fn advice_on_form(&self) -> Option<&'static str> {
        use Kind::*;
        let has = |kind| self.expected.has(kind);
        let (previous, found, next) = self.kinds();
        let opening = self.opening();
        let unnamed = has(Name) && !has(Integer) && previous == opening && next != Colon
            || has(Colon) && (found.compares() || matches!(found, LeftParen | Semicolon | Implies));
        Some(match (opening, found) {
            (Check | Reach | Query | Refute, _) if unnamed => {
                "a question has a name: `check safe: AG p;`"
            }
            (Const, Colon) => "a `const` takes its type from its value: `const N = 4;`",
            (Var, Semicolon) if has(Define) => "give the initial value, or `= any` for every value",
            (Var | Param, Define) if has(Colon) => {
                "give the type: `: bool`, `: 0..9` or `: {on, off}`"
            }
            (Type, LeftBracket) if has(LeftBrace) => {
                "the values of an enum go in braces: `{on, off}`"
            }
            (_, RightParen | RightBracket) if has(Colon) && !has(Integer) => {
                "give the type, as in `p: Place`"
            }
            (_, LeftBracket) if has(Assign) => "several indices are written `x[i, j]`",
            (Sees, Dot) => "a record is seen whole; to show one field, see a `def` that gives it",
            (_, Colon) if previous == Name && has(Comma) && has(RightParen) && has(At) => {
                "arguments and fields have no names, and stand in order: `Cell(0, 1)`"
            }
            _ if has(To) => "say who gets it, as in `send stop to robot;`",
            (On, _) if has(RightParen) && !has(Integer) && !has(At) => {
                "the head only names the arguments, as in `on bid(who, price)`; test them with `if`"
            }
            (On, When) => "a handler has no guard; begin its block with `if`",
            (_, LeftBrace) if self.previous()?.text(self.input.text) == "record" => {
                "a record has a name of its own: `type Cell = record { x: 0..3, y: 0..3 };`"
            }
            (_, ListBracket | LeftBracket) if previous == Assign => {
                "a list stands only in a table or as an array's initial value"
            }
            (Plan, Unless) if !has(At) => "`unless` follows `until`: `achieve g until p unless q;`",
            (Behaviour, _) if has(After) => "say when, as in `do squeak after 0`",
            _ => return None,
        })
    }

    /// The keyword of the innermost declaration or member around the mistake.
    fn opening(&self) -> Kind {
        let before = self.rest[..self.at].iter().rev().chain(self.prefix.outline().iter().rev());
        let mut kinds = before.map(|token| token.kind);
        kinds
            .find(|kind| kind.begins_member() || kind.begins_declaration())
            .unwrap_or(Kind::Formula)
    }
}
