//! Reads and writes that a body has no right to.

use agentc_base::diagnostics;

use crate::problem::{Edit, Place, Problem};

diagnostics! {
    pub(crate) enum Trespass<'a>: fn at(place: Place<'a>) -> Problem<'a>;
    /// `def` reads it, and could be seen instead.
    Unseen { agent: &'a str, name: &'a str, def: Option<&'a str>, members: Place<'a> } =>
        UnseenRead("`{agent}` does not see `{name}`").label("read here").missing(name)
        .help("add `sees {name};` to the agent")
        .helps(def.map(|def| format!("or `sees {def};`, which reveals only its result")))
        .sees(members, [name].into_iter().chain(def));
    NotAlwaysSeen { agent: &'a str, name: &'a str, sees: Place<'a> } =>
        UnseenRead("`{agent}` does not always and truly see `{name}`").missing(name)
        .label("read here").label(sees, "it may be hidden or mistaken")
        .help("put the condition inside `observed(..)`").help("or add a plain `sees {name};`");
    Enabled { agent: &'a str, event: &'a str } =>
        UnseenRead("`{agent}` does not see whether `{event}` is enabled").label("read here")
        .help("name the condition with a `def`, and add a `sees` for that");
    OtherAgent { agent: &'a str, other: &'a str } =>
        UnseenRead("`{agent}` cannot look into `{other}`").label("another agent").help(SHARED);
    Sibling { family: &'a str } =>
        UnseenRead("one `{family}` cannot look into another").label("another agent").help(SHARED);
    AgentInGuard => WorldReadsAgent("`sees`, `init` and an action's guard read only the world")
        .label("this belongs to an agent")
        .help("test the agent's own state where it decides, or keep it in the world");
    WritesWorld { agent: &'a str, name: &'a str } =>
        NotWritable("`{agent}` cannot write the world's variable `{name}`").label("assigned here")
        .help("an agent changes the world only by its actions: \
               move this into an `action`, and `do` that");
    WritesMind { name: &'a str } =>
        NotWritable("an action cannot write the agent's variable `{name}`").label("assigned here")
        .help("an action's body is its effect on the world; \
               assign the agent's variables in its `program` or a plan");
    Do => WrongBlock("an action cannot `do` another").label("done here")
        .help("`do` belongs in the agent's `program`, a plan or a behaviour; \
               to share an effect between actions, use a procedure");
    Send => WrongBlock("only an agent's program, handlers and plans can `send` or `request`")
        .label("an effect on the world")
        .help("change a world variable here, and let an agent that sees it do the rest");
    Original => WrongBlock("`original` can stand only in an intention's `near`").label("used here")
        .help("for the value in the last tick, use `before` or `previously`");
}

const SHARED: &str = "agents share only the world and their messages: `send` one, or have an \
                      action write a world variable and add a `sees` for it";

impl<'db> Problem<'db> {
    /// Leads with the call that brings the trespass about.
    pub fn through(mut self, call: Place<'db>, called: &str) -> Self {
        self.labels.insert(0, (call, format!("through `{called}`")));
        self
    }

    fn sees(self, members: Place<'db>, names: impl Iterator<Item = &'db str>) -> Self {
        names.fold(self, |problem, name| {
            let edit = Edit::Replace(format!("\n  sees {name};"));
            problem.fix(format!("Add `sees {name};`"), members, edit)
        })
    }
}
