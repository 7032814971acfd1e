//! Completion and signature help. An agent is offered only what [`crate::access`] would let pass.

use agentc_base::{FileId, TextRange};
use agentc_syntax::ast::Inquiry;
use rustc_hash::FxHashSet;

use super::cursor::{Call, Cursor, Wanted};
use super::{Completion, Description, Referent, Sort};
use crate::Analysis;
use crate::access::{Frame, Judge, Role, UseKind};
use crate::builtins::{BUILTINS, Builtin, Usage};
use crate::check::{Form, Rule, rules};
use crate::database::Item;
use crate::imports::layout;
use crate::outline::{Entity, Enum, Kind, enums, outline};
use crate::scope::{Layer, scope};
use crate::types::Type;

const DECLARATIONS: &str = "import const type param def procedure world fairness agent \
    interleaved fair check reach query refute intention judgement experiment measure log message";
const WORLD_MEMBERS: &str = "var init event fair urgent every";
const AGENT_MEMBERS: &str = "sees var action believes intends behaviour program def procedure request suspend cancel plan \
     schedule inbox on";
const STATEMENTS: &str = "let if else for maybe choose random";
const STEPS: &str = "let if else for maybe choose random achieve test await parallel while atomic";
const LOG_LINES: &str = "run tick keep ignore";
const OPERANDS: &str = "true false not if forall exists count sum";
const OPERATORS: &str = "and or in since div mod";
const BRANCHING: &str = "AG AF AX EG EF EX";

impl<'db> Analysis<'db> {
    /// What may be typed at an offset. The editor narrows it to the letters already there.
    pub fn completions(self, file: FileId, offset: u32) -> Vec<Completion> {
        let Some((item, cursor)) = self.cursor(file, offset) else { return Vec::new() };
        let place = Completer::new(self, item, &cursor);
        let mut all = place.words();
        let expected = place.expected_enum();
        for referent in place.permitted(place.candidates()) {
            all.push(Completion {
                label: place.name(referent).to_owned(),
                sort: self.sort(referent),
                description: Some(self.describe(referent)),
                expected: matches!(referent, Referent::Value(of, _) if Some(of) == expected),
            });
        }
        all.sort_by_key(|completion| !completion.expected);
        let mut seen = FxHashSet::from_iter([String::new()]);
        all.retain(|completion| seen.insert(completion.label.clone()));
        all
    }

    /// The innermost call around an offset, and which of its arguments that is.
    pub fn signature(self, file: FileId, offset: u32) -> Option<(Description, usize)> {
        let (item, cursor) = self.cursor(file, offset)?;
        let place = Completer::new(self, item, &cursor);
        let call = cursor.calls().next_back()?;
        Some((self.describe(place.callee(&call)?), call.argument))
    }

    fn cursor(self, file: FileId, offset: u32) -> Option<(Option<Item<'db>>, Cursor<'db>)> {
        let item = self.item_at(file, offset);
        let start = item.map_or(0, |item| self.extent(item).start);
        Some((item, Cursor::after(TextRange { start, end: offset }.of(self.text(file)))?))
    }
}

struct Completer<'db, 'a> {
    analysis: Analysis<'db>,
    item: Option<Item<'db>>,
    agent: Option<Entity<'db>>,
    cursor: &'a Cursor<'db>,
}

impl<'db, 'a> Completer<'db, 'a> {
    fn new(analysis: Analysis<'db>, item: Option<Item<'db>>, cursor: &'a Cursor<'db>) -> Self {
        let is_agent = |&item: &Item<'db>| {
            cursor.declaration() == "agent" && outline(analysis.db, item).is_agent()
        };
        let agent = item.filter(is_agent).map(|item| Entity { item, index: 0 });
        Self { analysis, item, agent, cursor }
    }

    /// The keywords, fields, modules and bound names.
    fn words(&self) -> Vec<Completion> {
        let cursor = self.cursor;
        let word = |label: &str, sort| Completion {
            label: label.to_owned(),
            sort,
            description: None,
            expected: false,
        };
        let (in_agent, in_plan) = (cursor.declaration() == "agent", cursor.takes_steps());
        let when = |condition, words| if condition { words } else { "" };
        let keywords = |all: &[&str]| all.iter().map(|it| word(it, Sort::Keyword)).collect();
        let lists = match cursor.wanted() {
            Wanted::Declaration => [DECLARATIONS, ""],
            Wanted::Member => [if in_agent { AGENT_MEMBERS } else { WORLD_MEMBERS }, ""],
            Wanted::Statement => [
                if in_plan { STEPS } else { STATEMENTS },
                when(self.role() == Role::Mind, "do send request"),
            ],
            Wanted::Word(words) => return keywords(words),
            Wanted::Operator => [OPERATORS, self.clauses()],
            Wanted::Field if cursor.declaration() == "log" => [LOG_LINES, ""],
            Wanted::Field => {
                return self.rules().map(|rule| word(rule.name, Sort::Field)).collect();
            }
            Wanted::FieldValue(field) => match self.form(field) {
                Some(Form::Word(words)) => return keywords(words),
                Some(Form::Agent | Form::Param | Form::Path) | None => ["", ""],
                Some(_) => [OPERANDS, ""],
            },
            Wanted::Module { after_dot } => {
                let modules = agentc_stdlib::MODULES.iter().map(|&(name, _)| name);
                let short = |name: &'static str| name.rsplit('.').next().filter(|_| after_dot);
                return modules.map(|it| word(short(it).unwrap_or(it), Sort::Module)).collect();
            }
            Wanted::Value => [OPERANDS, when(self.is_question(), BRANCHING)],
            Wanted::Nothing
            | Wanted::Type
            | Wanted::Domain
            | Wanted::MemberOf(_)
            | Wanted::Invocation(..)
            | Wanted::Recipient
            | Wanted::Percept => ["", ""],
        };
        let keywords = lists.into_iter().flat_map(str::split_whitespace);
        let takes_values = matches!(cursor.wanted(), Wanted::Value | Wanted::Domain);
        let receiver = self.has_self().then_some("self");
        let bound = cursor.bound().chain(receiver).filter(|_| takes_values);
        let described =
            |name| Completion { description: self.binding(name), ..word(name, Sort::Bound) };
        bound.map(described).chain(keywords.map(|it| word(it, Sort::Keyword))).collect()
    }

    /// The keywords that may follow an operand, besides the operators.
    fn clauses(&self) -> &'static str {
        match self.cursor.member() {
            "plan" if self.cursor.is_in_block() => "until unless where else",
            _ if self.cursor.is_in_block() => "where else",
            "sees" => "when unreliably noisily",
            "behaviour" | "behavior" => "when do after else",
            "" if self.cursor.declaration() == "measure" => "when by else",
            "" => "until when else",
            _ => "when else",
        }
    }

    fn binding(&self, name: &str) -> Option<Description> {
        let item = self.item?;
        let named = self.analysis.checked(item).bindings.iter().filter(|it| it.name.text == name);
        let mut all = named.map(|it| self.analysis.describe(Referent::Bound(item, it.name.loc)));
        let first = all.next()?;
        all.all(|other| other == first).then_some(first)
    }

    fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        match self.cursor.declaration() {
            "intention" => rules(Inquiry::Intention).iter(),
            "experiment" => rules(Inquiry::Experiment).iter(),
            "judgement" | "judgment" => rules(Inquiry::Judgement).iter(),
            _ => [].iter(),
        }
    }

    fn form(&self, field: &str) -> Option<Form> {
        self.rules().find(|rule| rule.name == field).map(|rule| rule.form)
    }

    /// Everything declared or built in that fits the grammar here, the nearest first.
    fn candidates(&self) -> Vec<Referent<'db>> {
        use Kind::{Agent, Const, Def, Param, Procedure, Variable};
        let db = self.analysis.db;
        match self.cursor.wanted() {
            Wanted::Statement if self.cursor.takes_steps() => self.visible(&[Variable]),
            Wanted::Statement => self.visible(&[Variable, Procedure]),
            Wanted::Type | Wanted::Domain => {
                [self.visible(&[Kind::Type, Const]), builtins(&[Usage::Type])].concat()
            }
            Wanted::Percept => {
                let globals = self.globals().filter(|it| matches!(it.kind(db), Variable | Def));
                globals.filter(|it| !it.declared(db).takes_self).map(Referent::Declared).collect()
            }
            Wanted::Recipient => {
                let has_inbox =
                    |it: &Entity<'db>| outline(db, it.item).has_inbox && it.kind(db) == Agent;
                self.globals().filter(has_inbox).map(Referent::Declared).collect()
            }
            Wanted::Invocation(kind @ (Kind::Event | Kind::Message), _) => self.visible(&[kind]),
            Wanted::Invocation(kind, None) => self.visible(&[kind]),
            Wanted::Invocation(kind, Some(owner)) => self.members_of(owner, kind),
            Wanted::MemberOf(owner) => self.after_dot(owner),
            Wanted::FieldValue(field) => match self.form(field) {
                Some(Form::Agent) => self.visible(&[Agent]),
                Some(Form::Param) => self.visible(&[Param]),
                Some(Form::Counterfactual | Form::Variation) => self.visible(&[Const]),
                Some(Form::Word(_) | Form::Path) | None => Vec::new(),
                Some(
                    Form::Value | Form::Formula | Form::Nearness | Form::Number | Form::Integer,
                ) => self.values(),
            },
            Wanted::Value if self.is_constant() => [
                self.visible(&[Const, Param]),
                self.records(),
                self.enum_values(),
                builtins(&[Usage::Arithmetic]),
            ]
            .concat(),
            Wanted::Value => self.values(),
            Wanted::Field if self.cursor.declaration() == "log" => {
                self.visible(&[Param, Variable, Agent])
            }
            Wanted::Nothing
            | Wanted::Declaration
            | Wanted::Member
            | Wanted::Field
            | Wanted::Operator
            | Wanted::Word(_)
            | Wanted::Module { .. } => Vec::new(),
        }
    }

    fn values(&self) -> Vec<Referent<'db>> {
        let (db, role) = (self.analysis.db, self.role());
        let has_subject = self.has_self() || self.agent.is_some() && role != Role::Guard;
        let mut declared = self.visible(&[Kind::Const, Kind::Param, Kind::Variable, Kind::Def]);
        declared.retain(|referent| {
            has_subject || !matches!(referent, Referent::Declared(it) if it.declared(db).takes_self)
        });
        if !matches!(role, Role::Mind | Role::Guard) {
            declared.extend(self.visible(&[Kind::Agent]));
        }
        let mut usages = vec![Usage::Arithmetic];
        usages
            .extend((role != Role::Guard).then_some([Usage::Value, Usage::Past]).iter().flatten());
        usages.extend((role != Role::Mind).then_some(Usage::World));
        usages.extend(has_subject.then_some(Usage::Predicate));
        usages.extend(self.is_question().then_some(Usage::Logic));
        let mut builtins = builtins(&usages);
        builtins.retain(|referent| match referent {
            Referent::Builtin(it) => match it.builtin {
                Builtin::Before => role != Role::Guard,
                Builtin::Knows | Builtin::Prepared => self.is_question(),
                Builtin::Original => self.cursor.declaration() == "intention",
                _ => true,
            },
            _ => true,
        });
        [declared, self.records(), self.enum_values(), builtins].concat()
    }

    /// The types whose names make values.
    fn records(&self) -> Vec<Referent<'db>> {
        self.globals()
            .filter(|it| !it.fields(self.analysis.db).is_empty())
            .map(Referent::Declared)
            .collect()
    }

    /// The type of the value that the word at a position names.
    fn type_named(&self, name: &str, at: usize) -> Option<Type<'db>> {
        if self.cursor.bound().any(|bound| bound == name) {
            let bindings = &self.analysis.checked(self.item?).bindings;
            return bindings.iter().rfind(|it| it.name.text == name).map(|it| it.ty);
        }
        let earlier = self.cursor.back_to(at);
        let named = match earlier.wanted() {
            Wanted::Statement => {
                self.visible(&[Kind::Variable]).into_iter().find(|&it| self.name(it) == name)
            }
            _ => self.named(name, at),
        };
        match named? {
            Referent::Declared(it) if it.kind(self.analysis.db) != Kind::Agent => {
                Some(self.analysis.type_of(it))
            }
            Referent::Field(of, index) => self.analysis.parameter_types(of).get(index).copied(),
            _ => None,
        }
    }

    fn after_dot(&self, owner: &str) -> Vec<Referent<'db>> {
        let db = self.analysis.db;
        let named = self.globals().find(|it| it.name(db) == owner && it.kind(db) == Kind::Type);
        if let Some(Type::Enum(of)) = named.map(|it| self.analysis.type_of(it)) {
            return self.values_of(of).collect();
        }
        let ty = self.cursor.owner_position().and_then(|at| self.type_named(owner, at));
        if let Some(Type::Record(of)) = ty.map(Type::plain) {
            return (0..of.fields(db).len()).map(|index| Referent::Field(of, index)).collect();
        }
        let is_known = self.agent_named(owner).is_some() && self.role() != Role::Mind;
        if !is_known && owner != "self" {
            return Vec::new();
        }
        let defs = self.globals().filter(|it| it.declared(db).takes_self).map(Referent::Declared);
        [
            self.members_of(owner, Kind::Variable),
            self.members_of(owner, Kind::Def),
            defs.collect(),
            builtins(&[Usage::Predicate]),
        ]
        .concat()
    }

    fn agent_named(&self, name: &str) -> Option<Entity<'db>> {
        let db = self.analysis.db;
        self.globals().find(|it| it.kind(db) == Kind::Agent && it.name(db) == name)
    }

    fn members_of(&self, agent: &str, kind: Kind) -> Vec<Referent<'db>> {
        let db = self.analysis.db;
        let members = self.agent_named(agent).into_iter().flat_map(|agent| agent.members(db));
        members.filter(|it| it.kind(db) == kind).map(Referent::Declared).collect()
    }

    fn globals(&self) -> impl Iterator<Item = Entity<'db>> + use<'db> {
        scope(self.analysis.db, self.analysis.specification).all(Layer::User)
    }

    fn visible(&self, kinds: &[Kind]) -> Vec<Referent<'db>> {
        let db = self.analysis.db;
        let members = self.agent.into_iter().flat_map(|agent| agent.members(db));
        let fitting = members.chain(self.globals()).filter(|it| kinds.contains(&it.kind(db)));
        fitting.map(Referent::Declared).collect()
    }

    fn values_of(&self, of: Enum<'db>) -> impl Iterator<Item = Referent<'db>> + use<'db> {
        (0..of.values(self.analysis.db).names.len()).map(move |index| Referent::Value(of, index))
    }

    /// An agent has no use for the values of another's enums.
    fn enum_values(&self) -> Vec<Referent<'db>> {
        let Analysis { db, specification } = self.analysis;
        let items = layout(db, specification).items.iter().filter(|&&item| {
            self.agent.is_none_or(|agent| agent.item == item || !outline(db, item).is_agent())
        });
        items.flat_map(|&item| enums(db, item)).flat_map(|of| self.values_of(of)).collect()
    }

    fn name(&self, referent: Referent<'db>) -> &'db str {
        let db = self.analysis.db;
        match referent {
            Referent::Declared(entity) => entity.name(db),
            Referent::Value(of, index) => &of.values(db).names[index],
            Referent::Bound(item, loc) => {
                item.span(db, loc).range.of(self.analysis.text(item.file(db)))
            }
            Referent::Field(of, index) => &of.fields(db)[index].name.text,
            Referent::Builtin(builtin) => builtin.name,
        }
    }

    /// What the word at a position names.
    fn named(&self, name: &str, at: usize) -> Option<Referent<'db>> {
        let earlier = self.cursor.back_to(at);
        let candidates = Completer { cursor: &earlier, ..*self }.candidates();
        candidates.into_iter().find(|&referent| self.name(referent) == name)
    }

    fn callee(&self, call: &Call) -> Option<Referent<'db>> {
        self.named(call.name, call.at)
    }

    fn expected_enum(&self) -> Option<Enum<'db>> {
        let ty = match self.cursor.counterpart() {
            Some((name, at)) => self.type_named(name, at)?,
            None => {
                let call = self.cursor.calls().next_back()?;
                let Referent::Declared(entity) = self.callee(&call)? else { return None };
                *self.analysis.parameter_types(entity).get(call.argument)?
            }
        };
        if let Type::Enum(of) = ty.plain() { Some(of) } else { None }
    }

    fn has_self(&self) -> bool {
        let db = self.analysis.db;
        let first = self.item.and_then(|item| outline(db, item).declared.first());
        self.cursor.declaration() == "def" && first.is_some_and(|def| def.takes_self)
    }

    fn is_question(&self) -> bool {
        !matches!(self.cursor.declaration(), "world" | "agent" | "procedure" | "fairness")
    }

    fn is_constant(&self) -> bool {
        matches!(self.cursor.declaration(), "const" | "type" | "param" | "message")
            || matches!(self.cursor.member(), "var" | "inbox")
    }

    fn role(&self) -> Role {
        let cursor = self.cursor;
        match cursor.member() {
            "action" | "event" | "every" if cursor.is_in_block() => Role::Effect,
            "action" | "sees" | "init" => Role::Guard,
            "believes" | "intends" if !cursor.member_has("when") => Role::Free,
            _ if cursor.declaration() == "agent" => Role::Mind,
            _ => Role::Free,
        }
    }

    /// Drops what the agent at hand may not read or write.
    fn permitted(&self, mut candidates: Vec<Referent<'db>>) -> Vec<Referent<'db>> {
        let (db, role) = (self.analysis.db, self.role());
        let Some(agent) = self.agent else { return candidates };
        let writes = self.cursor.wanted() == Wanted::Statement;
        let in_behaviour = matches!(self.cursor.member(), "behaviour" | "behavior");
        let frames = self.frames();
        let mut judge = Judge::new(self.analysis, agent.item);
        candidates.retain(|&referent| {
            let Referent::Declared(entity) = referent else { return true };
            let kind = match entity.kind(db) {
                Kind::Variable if writes => UseKind::Write(entity),
                Kind::Variable if entity.owner(db).is_none() => UseKind::Read(entity),
                Kind::Variable if in_behaviour => return false,
                Kind::Variable => UseKind::Agent(None),
                Kind::Def | Kind::Procedure => UseKind::Call(entity),
                _ => return true,
            };
            judge.permits(role, &frames, kind)
        });
        candidates
    }

    /// The calls around the cursor that bear on how a name there is read.
    fn frames(&self) -> Vec<Frame<'db>> {
        const MOST_CALLS: usize = 32;
        let mut frames = vec![Frame::Top];
        for call in self.cursor.calls().take(MOST_CALLS) {
            let parent = frames.len() - 1;
            frames.extend(match self.callee(&call) {
                Some(Referent::Declared(def)) if def.kind(self.analysis.db) == Kind::Def => {
                    Some(Frame::Argument { def, position: call.argument, parent })
                }
                Some(Referent::Builtin(builtin)) => match builtin.builtin {
                    Builtin::Observed | Builtin::Sensed => Some(Frame::Observed { parent }),
                    Builtin::Believes | Builtin::Intends | Builtin::Knows => Some(Frame::Quoted),
                    _ => None,
                },
                _ => None,
            });
        }
        frames
    }
}

fn builtins<'db>(usages: &[Usage]) -> Vec<Referent<'db>> {
    BUILTINS.iter().filter(|it| usages.contains(&it.usage)).map(Referent::Builtin).collect()
}
