//! Decides which names act as keywords.
//!
//! Few words are reserved: `count`, `plan` and `test` are all good names for a variable. The
//! neighbours of a word nearly always settle its role, because two names never stand side by side
//! in an expression: `plan survey` begins a plan, and `plan := 1` does not. Relying on neighbours
//! more than on depth keeps the answers right in half-typed text, whose brackets do not match.

use crate::lexer::{Kind, Token};

/// The keyword that `word` is in the right place.
pub(crate) fn contextual(word: &str) -> Option<Kind> {
    Some(match word {
        "import" => Kind::Import,
        "const" => Kind::Const,
        "type" => Kind::Type,
        "param" => Kind::Param,
        "def" => Kind::Def,
        "procedure" => Kind::Procedure,
        "world" => Kind::World,
        "fairness" => Kind::Fairness,
        "agent" => Kind::Agent,
        "interleaved" => Kind::Interleaved,
        "fair" => Kind::Fair,
        "urgent" => Kind::Urgent,
        "check" => Kind::Check,
        "reach" => Kind::Reach,
        "query" => Kind::Query,
        "intention" => Kind::Intention,
        "judgement" | "judgment" => Kind::Judgement,
        "log" => Kind::Log,
        "var" => Kind::Var,
        "init" => Kind::Init,
        "event" => Kind::Event,
        "every" => Kind::Every,
        "tick" => Kind::Tick,
        "sees" => Kind::Sees,
        "unreliably" => Kind::Unreliably,
        "noisily" => Kind::Noisily,
        "action" => Kind::Action,
        "believes" => Kind::Believes,
        "intends" => Kind::Intends,
        "behaviour" | "behavior" => Kind::Behaviour,
        "after" => Kind::After,
        "from" => Kind::From,
        "program" => Kind::Program,
        "request" => Kind::Request,
        "suspend" => Kind::Suspend,
        "cancel" => Kind::Cancel,
        "plan" => Kind::Plan,
        "let" => Kind::Let,
        "for" => Kind::For,
        "maybe" => Kind::Maybe,
        "choose" => Kind::Choose,
        "random" => Kind::Random,
        "achieve" => Kind::Achieve,
        "test" => Kind::Test,
        "await" => Kind::Await,
        "parallel" => Kind::Parallel,
        "forall" => Kind::Forall,
        "exists" => Kind::Exists,
        "count" => Kind::Count,
        "sum" => Kind::Sum,
        "min" => Kind::Min,
        "max" => Kind::Max,
        "record" => Kind::Record,
        "message" => Kind::Message,
        "refute" => Kind::Refute,
        "inbox" => Kind::Inbox,
        "on" => Kind::On,
        "schedule" => Kind::Schedule,
        "send" => Kind::Send,
        "to" => Kind::To,
        "while" => Kind::While,
        "atomic" => Kind::Atomic,
        "measure" => Kind::Measure,
        "by" => Kind::By,
        "experiment" => Kind::Experiment,
        "as" => Kind::As,
        _ => return None,
    })
}

impl Kind {
    /// Whether it can begin a declaration of a file.
    pub fn begins_declaration(self) -> bool {
        use Kind::*;
        matches!(self, Import | Const | Type | Param | Def | Procedure | World | Fairness)
            || matches!(self, Agent | Interleaved | Fair | Check | Reach | Query)
            || matches!(self, Intention | Judgement | Log | Message | Refute | Measure | Experiment)
    }

    /// Whether it can begin a member of a world or an agent.
    pub fn begins_member(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Var | Init | Event | Fair | Urgent | Every | Sees | Action | Believes | Intends
        ) || matches!(self, Behaviour | Program | Def | Procedure)
            || matches!(self, Request | Suspend | Cancel | Plan | Schedule | Inbox | On)
    }

    /// Whether it begins a statement wherever it stands, which `if` and `do` do not.
    pub fn begins_statement(self) -> bool {
        use Kind::*;
        matches!(self, Let | For | Maybe | Choose | Random | Achieve | Test | Await | Parallel)
            || matches!(self, Send | Requests | While | Atomic)
    }

    pub fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Integer | Decimal | Text | True | False) || self.closes()
    }

    /// Whether it begins an operand and cannot continue one.
    fn only_begins_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Integer | Decimal | Text | UnclosedText | True | False | Not | If)
            || matches!(self, Ag | Af | Ax | Eg | Ef | Ex)
    }
}

pub(crate) fn mark(tokens: &mut [Token], text: &str) {
    let mut place = Place::at(Kind::Unknown);
    for at in 0..tokens.len() {
        let word = Neighbours { tokens, at, text };
        if tokens[at].kind == Kind::Name
            && let Some(keyword) = contextual(tokens[at].text(text)).map(|it| place.sense_of(it))
            && place.takes(keyword, &word)
        {
            tokens[at].kind = keyword;
        } else if tokens[at].kind == Kind::LeftBracket && place.takes_list(word.previous()) {
            tokens[at].kind = Kind::ListBracket;
        }
        place.pass(tokens[at].kind, tokens.get(at + 1).map(|next| next.kind));
    }
}

struct Place {
    /// The number of open brackets.
    depth: usize,
    /// The keywords of the enclosing declaration and member.
    declaration: Kind,
    member: Kind,
    /// The `send`, the draw of a value or the list that has begun since the last `;`.
    unfinished: Option<Kind>,
}

impl Place {
    fn at(declaration: Kind) -> Self {
        Self { depth: 0, declaration, member: Kind::Unknown, unfinished: None }
    }

    /// `request` begins a member among members, and a statement in a block.
    fn sense_of(&self, keyword: Kind) -> Kind {
        let is_in_block = self.depth > usize::from(self.declaration != Kind::Procedure);
        if keyword == Kind::Request && is_in_block { Kind::Requests } else { keyword }
    }

    fn takes_list(&self, previous: Kind) -> bool {
        match previous {
            Kind::Define => self.declaration == Kind::Const || self.member == Kind::Var,
            Kind::ListBracket | Kind::Comma => self.unfinished == Some(Kind::ListBracket),
            _ => false,
        }
    }

    fn pass(&mut self, kind: Kind, next: Option<Kind>) {
        match kind {
            Kind::Send | Kind::ListBracket => self.unfinished = Some(kind),
            Kind::Random if next == Some(Kind::Name) => self.unfinished = Some(kind),
            Kind::Semicolon | Kind::To | Kind::By => self.unfinished = None,
            _ => {}
        }
        if kind.opens() {
            self.depth += 1;
        } else if kind.closes() {
            self.depth = self.depth.saturating_sub(1);
        } else if kind.begins_declaration() && (self.depth == 0 || !kind.begins_member()) {
            *self = Self::at(kind);
        } else if kind.begins_member() {
            self.member = kind;
            self.depth = 1;
        }
    }

    fn takes(&self, keyword: Kind, word: &Neighbours) -> bool {
        use Kind::*;
        let previous = word.previous();
        let follows_operand = previous.ends_operand();
        match keyword {
            Forall | Exists | Count | Sum => {
                let binder = word.ahead(2) == In || word.ahead(2).compares();
                word.ahead(1) == Name && binder || word.name_follows_on_its_line()
            }
            Min | Max => word.ahead(1) == Name && word.ahead(2) == In,
            Record => self.declaration == Type && previous == Define && word.ahead(1) == LeftBrace,
            To => self.unfinished == Some(Send) && follows_operand,
            Plan if previous == Else => word.ahead(1) == Name,
            Tick => previous == Every,
            From | As => self.declaration == Log && previous == Text,
            By => {
                (self.declaration == Measure || self.unfinished == Some(Random)) && follows_operand
            }
            After => (self.declaration == Log || self.member == Behaviour) && follows_operand,
            Unreliably | Noisily => self.member == Sees && follows_operand,
            Agent if matches!(previous, Fair | Interleaved) => true,
            Event | Interleaved | Urgent if previous == Fair => true,
            Event | Fair if previous == Urgent => true,
            _ => self.takes_opening(keyword, word),
        }
    }

    /// For a keyword that begins a declaration, a member or a statement.
    fn takes_opening(&self, keyword: Kind, word: &Neighbours) -> bool {
        use Kind::*;
        let (previous, next) = (word.previous(), word.ahead(1));
        if !matches!(previous, Semicolon | LeftBrace | RightBrace) {
            // Correct text never gets a yes here; the line before is unfinished.
            let after_operand = previous.ends_operand() && previous != RightBracket;
            let opens = next == LeftBrace || next != Name && next.only_begins_operand();
            return word.tokens[word.at].starts_line
                && (word.name_follows_on_its_line() || after_operand && opens);
        }
        let among_members = self.depth == 1 && matches!(self.declaration, World | Agent);
        if self.depth == 0 && keyword.begins_declaration() && next != Assign
            || among_members && keyword.begins_member() && next != Assign
        {
            return true;
        }
        match (keyword, next) {
            (World | Program | Maybe | Choose | Random | Parallel | Atomic, LeftBrace) => true,
            // Elsewhere `test(x);` calls a procedure, and `{ test - 1 }` is a subtraction.
            (Test | Await | While, LeftParen | Minus) => {
                self.member == Plan && word.is_in_statement()
            }
            (Test | Await | Achieve, Semicolon) => self.member == Plan,
            _ => next.only_begins_operand(),
        }
    }
}

struct Neighbours<'a> {
    tokens: &'a [Token],
    at: usize,
    text: &'a str,
}

impl Neighbours<'_> {
    fn previous(&self) -> Kind {
        self.at.checked_sub(1).map_or(Kind::Semicolon, |at| self.tokens[at].kind)
    }

    fn ahead(&self, distance: usize) -> Kind {
        self.tokens.get(self.at + distance).map_or(Kind::Unknown, |token| token.kind)
    }

    /// Leaves out the keywords that follow a name, as in `sees count noisily`.
    fn name_follows_on_its_line(&self) -> bool {
        self.tokens.get(self.at + 1).is_some_and(|next| {
            let infix = matches!(
                next.text(self.text),
                "after" | "unreliably" | "noisily" | "to" | "by" | "lossy" | "unordered"
            );
            next.kind == Kind::Name && !next.starts_line && !infix
        })
    }

    /// Whether a `;`, or a block that no expression can have, comes before the end of the enclosing
    /// braces. Deep brackets are an error anyway, and giving up on them bounds how often a token is
    /// looked at.
    fn is_in_statement(&self) -> bool {
        if self.previous() != Kind::LeftBrace {
            return true;
        }
        let (mut depth, mut awaited_braces) = (0, 0);
        for token in &self.tokens[self.at..] {
            match token.kind {
                Kind::Semicolon => return true,
                Kind::If | Kind::Else | Kind::In if depth == 0 => awaited_braces += 1,
                Kind::Name
                    if depth == 0 && matches!(token.text(self.text), "forall" | "exists") =>
                {
                    awaited_braces += 1
                }
                Kind::LeftBrace if depth == 0 && awaited_braces == 0 => return true,
                Kind::LeftBrace if depth == crate::MAX_NESTING => return false,
                Kind::LeftBrace => {
                    (awaited_braces, depth) = (awaited_braces - i32::from(depth == 0), depth + 1)
                }
                Kind::RightBrace if depth == 0 => return false,
                Kind::RightBrace => depth -= 1,
                _ => {}
            }
        }
        true
    }
}
