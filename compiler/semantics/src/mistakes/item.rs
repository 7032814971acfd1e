//! Mistakes in the names, types and form of one item.

use agentc_base::diagnostics;
use agentc_syntax::ast::Inquiry;

use super::advice::{self, Lead, Namesake, Reach, SEES, SPELLING, Sought};
use super::listed;
use crate::builtins::Description;
use crate::check::Form;
use crate::outline::{Declared, Kind};
use crate::problem::{Edit, Place, Problem};
use crate::types::Type;

diagnostics! {
    pub(crate) enum Mistake<'a>: fn at(place: Place<'a>) -> Problem<'a>;

    // Names that mean nothing, or several things.
    Twice { name: &'a str, first: Place<'a> } => DeclaredTwice("`{name}` is declared twice")
        .label("declared again here").label(first, "first declared here")
        .help("rename or remove one of them");
    Unknown { sought: Sought, name: &'a str, lead: Lead<'a> } =>
        Undeclared("unknown {} `{name}`", sought.word()).undeclared(place, name, lead);
    UnknownValue { name: &'a str, lead: Lead<'a>, expected: &'a [String] } =>
        Undeclared("unknown name `{name}`").undeclared(place, name, lead)
        .help("the values are {}", listed(expected, "and"));
    UnknownMember { owner: &'a str, name: &'a str, lead: Lead<'a> } =>
        Undeclared("`{owner}` has no variable or predicate `{name}`").undeclared(place, name, lead);
    NotAMember { owner: &'a str, name: &'a str, is: Namesake } =>
        Undeclared("`{owner}` has no variable or predicate `{name}`")
        .label("not found").help(is.advice(owner, name)).missing(name);
    NoSelf => Undeclared("unknown name `self`").label("not declared").help(SPELLING).missing("self")
        .help("`self` exists only in a def whose first parameter it is; \
               an agent uses its own variables and predicates by their bare names");
    InsideAgent { name: &'a str, owner: &'a str, declared: Place<'a>, reach: Reach<'a> } =>
        Undeclared("unknown name `{name}`").label("not in scope here").missing(name)
        .label(declared, "declared inside `{owner}`").reached(place, owner, name, reach);
    NoSuchValue { of: &'a str, name: &'a str, near: Vec<&'a str>, values: &'a [String] } =>
        Undeclared("`{of}` has no value `{name}`").label("not declared").spelling(place, name, &near)
        .help("the values are {}", listed(values, "and"));
    NoSuchField { of: &'a str, name: &'a str, fields: Vec<&'a str>, declared: Place<'a> } =>
        Undeclared("`{of}` has no field `{name}`")
        .label("unknown field").label(declared, "declared here").spelling(place, name, &fields)
        .help("the fields are {}", listed(fields, "and"));
    UnknownWord { word: &'a str, noun: &'a str, words: Vec<&'a str> } =>
        Undeclared("`{word}` is not {noun}").label("unknown word").spelling(place, word, &words)
        .help("write {}", listed(words, "or"));
    /// `named` are those of the enums that have a name.
    Ambiguous { name: &'a str, enums: Vec<String>, named: Vec<&'a str> } =>
        AmbiguousValue("`{name}` belongs to several enums")
        .label("a value of {}", listed(enums, "and")).qualified(place, &named, name)
        .help(match named.first() {
            Some(of) => format!("say which, as in `{of}.{name}`"),
            None => format!("name the enum with `type`, and write `Name.{name}`"),
        });
    /// `single` are the agents without indices.
    NoAgent { name: &'a str, example: Option<&'a Declared>, single: Vec<&'a str>, in_def: bool } =>
        WrongBlock("`{name}` needs an agent").label("of which agent?")
        .qualified(place, &single, name)
        .help("outside an agent, write `{}.{name}`",
              example.map_or("agent".into(), Declared::signature))
        .helps(in_def.then_some("or make `self` this def's first parameter"));

    // Names of the wrong kind.
    WrongKind { is: &'a Declared, declared: Place<'a>, sought: Sought } =>
        WrongKindOfName("`{}` is {}, not {}", is.name, is.kind.noun(), sought.noun())
        .label("expected {}", sought.noun()).label(declared, "declared here")
        .help(advice::on_kind(is, sought)).helps((sought == Sought::Percept).then_some(SEES));
    NotAnAgent => WrongKindOfName("expected an agent").label("not an agent")
        .help("name an agent, as in `mouse` or `robot[2]`");
    ValueAsAgent { name: &'a str } => WrongKindOfName("`{name}` is a value, not an agent")
        .label("expected an agent").help("use it as an index, as in `robot[{name}]`");
    SelfAsValue => WrongKindOfName("`self` is an agent, not a value").label("expected a value")
        .help("name a variable or a predicate: `self.x`");
    NotAMention { kind: Kind } => WrongKindOfName("expected {}", kind.noun())
        .label("not {}", kind.noun())
        .help("write its bare name, with any arguments in round brackets");
    NotCallable => WrongKindOfName("this cannot be called").label("not a def")
        .help("is an operator missing before the bracket?");
    IndexedDef { def: &'a Declared } => WrongKindOfName("`{}` is a def, not an array", def.name)
        .label("indexed here").help("call it as `{}`", def.signature());
    NoFields { name: &'a str, is: String } =>
        WrongKindOfName("expected a record or an agent before `.{name}`").label("this is `{is}`")
        .help("only records have fields, and only agents have variables");
    NotAPercept => WrongKindOfName("`sensed` takes a variable of the world, or a def")
        .label("not a percept").help("`observed(..)` asks whether a condition was seen to hold");
    SeesItsOwn { name: &'a str } => WrongKindOfName("`{name}` is the agent's own variable")
        .label("it needs no `sees`").help(SEES);
    ValueInHandler { name: &'a str } =>
        WrongKindOfName("`{name}` is a value, but a handler's head only names the arguments")
        .label("this would match any value")
        .help("give the argument a name, and test it: `if x == {name} {{ .. }}`");
    NotAssignable => NotWritable("this cannot be assigned").label("not a variable")
        .help("only an agent writes its own variables, and it does so by their bare names");
    /// A bound name has no kind.
    Unchanging { name: &'a str, kind: Option<Kind>, declared: Place<'a> } => NotWritable(
        "`{name}` is {}, which never changes", kind.map_or("a name for a value".into(), Kind::noun))
        .label("assigned here").label(declared, "declared here")
        .help("only what is declared with `var` can be assigned");

    // Arguments and indices.
    Miscount { of: &'a Declared, declared: Place<'a>, given: usize } =>
        WrongArity("`{}` takes {}", of.name, advice::count(of.parameters.len(), of.kind))
        .label("given {}", advice::count(given, of.kind)).label(declared, "declared here")
        .help("write it as `{}`", of.signature());
    BuiltinMiscount { of: &'a Description, given: usize } =>
        WrongArity("`{}` takes {}", of.name, advice::arity(of))
        .label("given {}", advice::count(given, Kind::Def)).help("write it as `{}`", of.signature());
    Uncalled { builtin: &'a Description } => WrongArity("`{}` needs its arguments", builtin.name)
        .label("not called").help("write `{}`", builtin.signature()).missing(builtin.name);
    IndexedTwice => WrongArity("too many brackets").label("indexed twice")
        .help("several indices are written `x[i, j]`");
    NotAnArray => WrongArity("this takes no index").label("not an array")
        .help("only what is declared as `var x[i: T]` or `const x[i: T]` has indices");
    ListTooDeep => WrongArity("there is no index for this list").label("a list")
        .help("each level of a list needs one, as in `const price[i: 0..2] = [3, 1, 2];`");
    PlansDiffer { plan: &'a Declared, first: &'a Declared, declared: Place<'a> } =>
        WrongArity("the plans for `{}` differ in parameters", plan.name)
        .label("this is `{}`", plan.signature())
        .label(declared, "the first is `{}`", first.signature())
        .help("give every plan for one goal the same types of parameter");

    // Types. `is` and `wanted` are as they would be written.
    Mismatch { found: Type<'a>, expected: Type<'a>, is: String, wanted: String } =>
        WrongType("expected {}, found `{is}`", match expected {
            Type::Real => "a number".to_owned(),
            _ => format!("`{wanted}`"),
        })
        .label("this is `{is}`").help(advice::on_types(found, expected));
    HiddenValue { is: String, wanted: String, name: &'a str, variable: Place<'a> } =>
        WrongType("expected `{wanted}`, found `{is}`").label("this is `{is}`")
        .label(variable, "this `{name}` hides the enum value of the same name")
        .help("rename one, or write the value as `Type.{name}`");
    RealForWholeConst => WrongType("expected `int`, found `real`").label("this is `real`")
        .help("to make the const a real, declare it with a point: `2.0`");
    TextAsValue => WrongType("a string is not a value").label("a string")
        .help("strings only name files; write a value without quotes");
    Endless { name: &'a str } => WrongType("`{name}` has endlessly many values")
        .label("expected a finite type")
        .help("use a range such as `0..9`; a variable may also be `real`, and the parameters of \
               defs and procedures `int` or `real`");
    DecimalRange => WrongType("only a param can range between decimals")
        .label("endlessly many values").help("use whole numbers; a variable may also be `real`");
    TimeAsType => WrongType("only a quantifier can range over `time`").label("not allowed here")
        .help("use a range, such as `0..10`");
    LoopOverTime => WrongType("only a quantifier can range over time").label("this would be a time")
        .help("use `forall` or `exists` in a condition");
    TimeArithmetic => WrongType("a time can only have an integer added or subtracted")
        .label("not a time").help("compare two times as in `t1 <= t + 3`");
    AtInComparison { comparison: Place<'a> } =>
        WrongType("`@` takes a formula, and binds tighter than a comparison")
        .label("`@` applies only to this")
        .help("put the comparison in brackets, as in `(x == 3) @ t`")
        .fix("Put the comparison in brackets", comparison, Edit::Enclose("(", ")"));
    Recursion { cycle: Vec<(&'a str, Place<'a>)> } =>
        SelfReference("`{}` is defined in terms of itself: {}", cycle[0].0, advice::chain(&cycle))
        .uses(&cycle)
        .help("definitions are expanded where they are used, so none may recurse; \
               a quantifier or a `for` loop can often take its place");

    // Members and statements out of place, by their keywords.
    OfTheWorld { word: &'a str } => WrongBlock("`{word}` cannot stand in an agent")
        .label("not allowed here").help("move it into a `world` block");
    OfAnAgent { word: &'a str } => WrongBlock("`{word}` cannot stand in the world")
        .label("not allowed here").help("move it into an `agent`");
    Definition { word: &'a str } => WrongBlock("`{word}` cannot stand in the world")
        .label("not allowed here").help("move it out of the `world` block");
    /// `earlier` is the goal of the plan before it.
    StrayFallback { goal: &'a str, earlier: Option<&'a str> } =>
        WrongBlock("this `else plan` follows no plan for `{goal}`").label("begins a chain")
        .replacements(place, earlier)
        .help(match earlier {
            Some(_) => "name that plan's goal, or remove `else`",
            None => "remove `else`, or move this behind the plan that it backs up",
        });
    StrayStep { word: &'a str } => WrongBlock("`{word}` can stand only in a plan")
        .label("not allowed here").help("move it into an agent's `plan`");
    StepInAtomic { word: &'a str } => WrongBlock("`{word}` can stand only in a plan")
        .label("not allowed here").help("move it out of `atomic`, which is one step");
    StrayAchieve => WrongBlock("`achieve` can stand only in a plan").label("not allowed here")
        .help("move it into an agent's `plan`, or start the goal with `request`");
    StrayWhile => WrongBlock("`while` can stand only in a plan").label("not allowed here")
        .help("a program ends within its tick: use `for`, or move this into a `plan`");
    StrayAtomic => WrongBlock("`atomic` can stand only in a plan").label("not allowed here")
        .help("these statements run in one tick already: remove `atomic`");
    CallInPlan => WrongBlock("a call of a procedure cannot stand in a plan").label("not a step")
        .help("put it in `atomic {{ .. }}` to run it in one step, or `achieve` a goal")
        .fix("Put it in `atomic`", place, Edit::Enclose("atomic { ", " }"));
    StrayDo => WrongBlock("only an agent can `do` an action")
        .label("not inside an agent").help(INTO_AN_AGENT);
    StrayRequest => WrongBlock("only an agent can `request` a goal")
        .label("not inside an agent").help(INTO_AN_AGENT);
    NoInbox { agent: &'a str, declared: Place<'a>, members: Place<'a> } =>
        NoInbox("`{agent}` has no inbox").missing("inbox")
        .label("this needs one").label(declared, "declared here")
        .help("add `inbox N;` to the agent, where `N` is the most messages that can wait")
        .fix("Add `inbox 1;`", members, Edit::Replace("\n  inbox 1;".to_owned()));

    // The fields of questions, and the columns of logs.
    UnknownField { of: Inquiry, name: &'a str, fields: Vec<&'a str> } =>
        WrongField("{} has no field `{name}`", advice::noun(of)).label("unknown field")
        .spelling(place, name, &fields).help("the fields are {}", listed(fields, "and"));
    FieldTwice { name: &'a str, first: Place<'a>, takes_many: bool } =>
        WrongField("`{name}` is given twice").label("again").label(first, "first given here")
        .help(match takes_many {
            true => "list the values in one field, with commas between them",
            false => "remove one of them",
        });
    MissingFields { of: Inquiry, lacking: Vec<&'a str> } =>
        WrongField("{} needs {}", advice::noun(of), listed(&lacking, "and")).label("incomplete")
        .help("add a line such as `{}: ..;`", lacking[0]).missing(lacking[0]);
    LoneField { name: &'a str, other: &'a str } => WrongField("`{name}` needs `{other}`")
        .label("alone")
        .help("`higher` is a norm that outranks `norm`, \
               and `actor` the agent whose alternatives count");
    ValueCount { name: &'a str, form: Form, wanted: usize, given: usize } =>
        WrongField("`{name}` takes {}", match wanted {
            1 => "one value".to_owned(),
            _ => format!("{wanted} values"),
        })
        .label("given {given}")
        .help(match form {
            Form::Formula | Form::Nearness => "join conditions with `and`",
            Form::Number => "give the lower and upper quotient, then the agency",
            Form::Counterfactual => "give each trace a `what_if` of its own",
            _ => "remove the others",
        });
    WrongValue { name: &'a str, form: Form } => WrongField("`{name}` takes {}", advice::form(form))
        .label("not allowed here").help("write {}", advice::form(form));
    WrongWord { name: &'a str, word: &'a str, words: &'a [&'a str] } =>
        WrongField("`{name}` takes {}", listed(words, "or")).label("not allowed here")
        .spelling(place, word, words).help("write {}", listed(words, "or"));
    ChangesNoConst => WrongField("a counterfactual can change only consts").label("not a const")
        .help("declare a `const`, and use it where the value matters");
    WrongKeep => WrongField("`keep` goes with `in` or `not in`, and nothing else does").label("")
        .help("write `keep: \"Event\" in {{\"Left\", \"Right\"}};`");
    SecondHeader => WrongField("only `run` and `ignore` take several headers")
        .label("a second header").help("give this column one header");
    StrayCode { word: &'a str } => WrongField("`{word}` has no codes").label("a code")
        .help("only a param, a variable or an agent has codes");
    WrongColumn => WrongField("a column holds a param, a variable or an agent's actions")
        .label("none of these").help("the other columns are `run`, `tick`, `keep` and `ignore`");
}

const INTO_AN_AGENT: &str =
    "move this into an agent's `program`, one of its plans, or a procedure declared inside it";
