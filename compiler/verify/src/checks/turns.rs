//! The order of the work on the questions, so that none of them starves another.
//!
//! All open questions get the same effort in a turn, and the next turn doubles it. A verdict is sent as
//! soon as it is known. What has no budget, such as traces and probabilities, waits until the easy
//! questions are answered.
//!
//! The engines' shares depend on how many questions are open. So that a shard finds the same runs as
//! a whole check, it follows all the questions while they may be easy, and after that the count stands still.

use std::time::{Duration, Instant};

use agentc_engine::Result;
use agentc_portfolio::{Inquiry, Solution, Turn, turns};
use agentc_report::Update;
use agentc_report::store::Share;
use agentc_rules::{Body, Model, Question};
use rayon::prelude::*;

use super::verdicts::{self, Unexplained};
use super::{Session, kept};

/// A question that takes more effort than this is not easy.
const EASY: u64 = 1 << 22;

struct Task<'s> {
    position: usize,
    /// Of its queries so far, in order.
    solutions: Vec<Solution<'s>>,
    inquiry: Option<Inquiry<'s>>,
    spent: Duration,
}

enum Progress<'s> {
    Open(Task<'s>),
    /// Its queries are answered, and it goes on without a budget.
    Solved(Task<'s>),
    Decided(Option<Box<Unexplained<'s>>>),
}

pub(super) fn answer_questions<'s>(session: &Session<'_, 's>) {
    let task =
        |position| Task { position, solutions: Vec::new(), inquiry: None, spent: Duration::ZERO };
    let share = session.context.options.share;
    let is_pooled = |position: usize| is_pooled(session.model, &session.model.questions[position]);
    let is_own = |task: &Task<'_>| share.has(task.position) || is_pooled(task.position);
    let positions =
        (0..session.model.questions.len()).filter(|&at| share != Share::Rest || is_pooled(at));
    let mut open: Vec<_> = positions.map(task).collect();
    let (mut solved, mut decided, mut count) = (Vec::new(), Vec::new(), open.len());
    if share.is_part() && open.iter().any(|task| is_pooled(task.position)) {
        (session.send)(Update::Pooled);
    }
    open.retain(|task| {
        let kept = is_own(task).then(|| kept::recall(session, task.position)).flatten();
        kept.map(|answer| session.answer(task.position, answer)).is_none()
    });
    for effort in turns() {
        let turn = Turn { effort, open: count };
        let tasks = std::mem::take(&mut open).into_par_iter().with_max_len(1);
        for progress in tasks
            .map(|task| (is_own(&task), task))
            .map(|(is_own, task)| task.turn(session, turn, is_own))
            .collect::<Vec<_>>()
        {
            match progress {
                Progress::Open(task) => open.push(task),
                Progress::Solved(task) => solved.push(task),
                Progress::Decided(answer) => decided.extend(answer.map(|it| *it)),
            }
        }
        if effort <= EASY {
            count = open.len();
        }
        if effort >= EASY || !open.iter().any(is_own) {
            open.retain(is_own);
            let tasks = std::mem::take(&mut solved).into_par_iter().with_max_len(1);
            decided.par_extend(tasks.filter_map(|task| task.decide(session, Ok(()))));
            let answers = std::mem::take(&mut decided).into_par_iter().with_max_len(1);
            answers.for_each(|answer| _ = kept::keep(session, answer.explain(session)));
        }
        if open.is_empty() {
            return;
        }
    }
}

/// Whether this process only stores its pieces of the question, and leaves the answer to the merge.
pub(crate) fn only_pools(context: &crate::Context<'_>, question: &Question) -> bool {
    context.options.share.is_part() && is_pooled(context.model, question)
}

/// Whether shards divide its cases or its counterfactuals among them.
fn is_pooled(model: &Model, question: &Question) -> bool {
    match &question.body {
        Body::Probability { .. } => model.open_params().next().is_some(),
        Body::Intention(it) => !it.what_if.is_empty() || !it.vary.is_empty() || it.near.is_some(),
        _ => false,
    }
}

impl<'s> Task<'s> {
    fn turn(mut self, session: &Session<'_, 's>, turn: Turn, is_own: bool) -> Progress<'s> {
        let (question, start) = (&session.model.questions[self.position], Instant::now());
        session.progress(format!("answering {}", question.name));
        let is_solved = self.solve(session, turn);
        self.spent += start.elapsed();
        match (is_solved, &question.body) {
            (Ok(false), _) => Progress::Open(self),
            _ if !is_own => Progress::Decided(None),
            (
                Ok(true),
                Body::Probability { .. }
                | Body::Intention(_)
                | Body::Judgement(_)
                | Body::Experiment(_)
                | Body::KnowsHow(_),
            ) => Progress::Solved(self),
            (outcome, _) => {
                Progress::Decided(self.decide(session, outcome.map(drop)).map(Box::new))
            }
        }
    }

    /// Whether all its queries are answered.
    fn solve(&mut self, session: &Session<'_, 's>, turn: Turn) -> Result<bool> {
        let question = &session.model.questions[self.position];
        loop {
            if self.inquiry.is_none() {
                let query = verdicts::next_query(session, question, &self.solutions);
                self.inquiry = query.map(|query| session.solver.ask(query));
            }
            let Some(inquiry) = &mut self.inquiry else { return Ok(true) };
            let Some(solution) = inquiry.advance(turn)? else { return Ok(false) };
            self.solutions.push(solution);
            self.inquiry = None;
        }
    }

    fn decide(self, session: &Session<'_, 's>, outcome: Result<()>) -> Option<Unexplained<'s>> {
        let name = &session.model.questions[self.position].name;
        let timer = session.stages.begin(1 + self.position, name).after(self.spent);
        let last = self.solutions.last();
        let (nodes, engine) = (last.map_or(0, |it| it.verdict.nodes), last.map(|it| it.engine));
        let answer = verdicts::decide(session, self.position, outcome.map(|()| self.solutions));
        timer.record(nodes, engine);
        if answer.is_none() {
            kept::keep(session, self.position);
        }
        answer
    }
}
