//! From the typed tree to executable rules.
//!
//! Families, loops, quantifiers, defs and procedures are expanded here, so this is also where the
//! mistakes that depend on a const's value are found. Each declaration is lowered on its own, and
//! one that fails does not hide the mistakes of the others.
//!
//! Each construct is lowered by functions over one [`Context`]. The declarations (`world`, `agent`,
//! `question`, `log`) use `statement`, which uses `expr`. `expr` and `time` use each other, as
//! formulas nest, and a goal predicate asks `agent::plans` for the goal's status. Beneath them all,
//! `build` makes parts of the rules and lowers no expression.

mod agent;
mod branching;
mod build;
mod context;
mod continuous;
mod expr;
mod finish;
mod log;
mod mistakes;
mod question;
mod scope;
mod settings;
mod statement;
mod time;
mod weights;
mod world;

use agentc_base::Diagnostic;
use agentc_rules::Model;
use agentc_semantics::typed::Program;

use crate::context::Context;
use crate::expr::argument::Arguments;
use crate::mistakes::{Fallible, Hazard, Mistake, OutOfPlace, Target};
use crate::scope::{Binding, Reader, Scope};
use crate::time::phases;

pub use settings::{Settings, names_question};

/// The rules, unless there is an error among the diagnostics.
pub fn lower(program: &Program, settings: &Settings) -> (Option<Model>, Vec<Diagnostic>) {
    let (mut model, diagnostics, arguments) = lower_with(program, settings, Arguments::noting());
    if let Some(model) = model.as_mut().filter(|_| arguments.need_checks()) {
        // A counterfactual gets no warnings of its own.
        let checked = || lower_with(program, settings, Arguments::checking()).0.map(Into::into);
        model.with_argument_checks = settings.counterfactual.is_empty().then(checked).flatten();
    }
    (model, diagnostics)
}

fn lower_with(
    program: &Program,
    settings: &Settings,
    arguments: Arguments,
) -> (Option<Model>, Vec<Diagnostic>, Arguments) {
    let mut cx = Context::new(program, arguments);
    let sound = stages(&mut cx, settings).is_some();
    let mut diagnostics = cx.reports.diagnostics;
    diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
    (sound.then_some(cx.model), diagnostics, cx.arguments)
}

/// Each stage builds on all that the one before it declares, so the first with an error is the last.
fn stages(cx: &mut Context, settings: &Settings) -> Option<()> {
    let go_on =
        |cx: &Context| (!cx.reports.diagnostics.iter().any(Diagnostic::is_error)).then_some(());
    let fixed = settings::apply(cx, settings);
    go_on(cx)?;
    world::declare(cx, &fixed);
    agent::declare(cx);
    go_on(cx)?;
    let asked = cx.program.questions.iter().filter(|question| settings.keeps(question));
    let mut paths = asked.flat_map(|question| &question.paths).chain(&cx.program.paths);
    agent::lower_percepts(cx, paths.any(phases::ends_between_ticks));
    go_on(cx)?;
    let responses = agent::lower_minds(cx);
    go_on(cx)?;
    agent::lower_decisions(cx, responses);
    world::lower(cx);
    question::lower(cx, settings);
    log::lower(cx);
    go_on(cx)?;
    cx.attempt(agent::mail::connect);
    go_on(cx)?;
    cx.attempt(finish::finish);
    go_on(cx)
}
