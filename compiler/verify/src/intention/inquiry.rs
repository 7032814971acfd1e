//! One case's way to a finding: the recorded trace, then counterfactuals a batch at a time.

use agentc_base::{Code, Diagnostic};
use agentc_markov::Effort;
use agentc_report::intention::{
    Discard, Discarded, Ending, Finding, IntentionReport, Origin, Scenario, Summary, Thresholds,
};
use agentc_report::{CaseAnswer, Detail, Verdict};
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;

use super::scenario::{Rows, Scenarios, Scored, Solved, Subject};
use super::score::{Score, Tally};
use super::setback::{Attempt, Setback};
use crate::probability::plain_answer;
use crate::words::{Why, show_values};

/// For each trace that it has drawn, `near` may repeat itself this often before none is taken to be left.
const PATIENCE: usize = 20;

#[derive(Default)]
pub struct Inquiry<'a> {
    pub subject: Subject<'a>,
    ending: Option<Attempt<Ending>>,
    kept: Vec<Entry>,
    kept_tally: Tally,
    unfiltered: Tally,
    /// Whether every scenario that was kept is sure to have the recorded one's agency.
    is_uniform: bool,
    scenarios: Vec<Scenario>,
    batches: Vec<Summary>,
    tried: usize,
    /// How many inquiries share the counterfactuals of the limit.
    shards: usize,
    /// The traces that `near` has drawn, and how many draws in a row have been among them.
    drawn: FxHashSet<Rows>,
    repeats: usize,
    discarded: Vec<Discarded>,
    warnings: Vec<Diagnostic>,
}

struct Entry {
    position: usize,
    score: Score,
    effort: Effort,
}

impl<'a> Inquiry<'a> {
    pub fn new(case: &'a [i64], shards: usize) -> Self {
        let subject = Subject { case, recorded: None };
        Self { subject, shards, is_uniform: true, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// Takes the next scenario, unless it has ended.
    pub fn take(&mut self, all: &Scenarios<'_>, position: usize, solved: Solved) {
        if self.is_open() {
            self.tried = position;
            self.ending = match solved.result {
                Ok(scored) => self.add(all, position, solved.text, scored),
                Err(setback) => self.set_aside(all, position, &solved.text, setback),
            }
            .transpose();
        }
    }

    fn add(
        &mut self,
        all: &Scenarios<'_>,
        position: usize,
        text: String,
        scored: Scored,
    ) -> Attempt<Option<Ending>> {
        let (intention, origin) = (all.intention, all.origin(position));
        if let Some(rows) = scored.drawn.filter(|_| intention.vary.is_empty()) {
            self.repeats = if self.drawn.insert(rows) { 0 } else { self.repeats + 1 };
            if self.repeats > 0 {
                self.count_discarded(Discard::Repeat, &text);
                let is_spent = self.repeats >= PATIENCE * self.drawn.len();
                return is_spent.then(|| self.run_out(all, Ending::NoCounterfactuals)).transpose();
            }
        }
        self.subject.recorded = self.subject.recorded.take().or(scored.recorded);
        let mut entry = Entry { position, score: scored.score, effort: Effort::Usual };
        let is_tie = self.is_uniform && scored.is_as_recorded;
        let kept = !intention.high_agency
            || !matches!(origin, Origin::Draw(_))
            || is_tie
            || self.has_high_agency(all, &mut entry)?;
        self.unfiltered.add(&entry.score);
        if !kept {
            self.count_discarded(Discard::LowAgency, &text);
        }
        self.scenarios.push(Scenario {
            origin,
            text,
            kept,
            figures: entry.score.figures(intention),
        });
        if !kept {
            return Ok(None);
        }
        self.is_uniform = is_tie;
        self.kept_tally.add(&entry.score);
        self.kept.push(entry);
        let (added, limit) =
            (self.kept.len() - 1, (intention.limit as usize).div_ceil(self.shards));
        if added % intention.batch.max(1) as usize != 0 && added < limit {
            return Ok(None);
        }
        let is_last = added >= limit && all.count() > 1;
        Ok(self.end_batch(all)?.or(is_last.then_some(Ending::Limit)))
    }

    fn has_high_agency(&mut self, all: &Scenarios<'_>, entry: &mut Entry) -> Attempt<bool> {
        for effort in Effort::ASCENDING {
            if !(self.refine(all, entry, effort)? && self.refine_kept(all, effort)?) {
                break;
            }
            let mean = self.kept_tally.mean();
            if let Some(is_high) =
                entry.score.agency(all.intention).at_least(mean.agency(all.intention))
            {
                return Ok(is_high);
            }
        }
        all.context.budget.check()?;
        Err(Setback::Unsettled("whether a draw's agency is at least the mean"))
    }

    fn end_batch(&mut self, all: &Scenarios<'_>) -> Attempt<Option<Ending>> {
        for effort in Effort::ASCENDING {
            if !self.refine_kept(all, effort)? {
                break;
            }
            let mean = self.kept_tally.mean();
            if let Some(finding) = mean.finding(all.intention) {
                self.batches.push(mean.summary(self.kept.len(), all.intention));
                return Ok((finding != Finding::Undecided).then_some(Ending::Decided));
            }
        }
        all.context.budget.check()?;
        Err(Setback::Unsettled("on which side of a threshold the figures lie"))
    }

    /// Solves a scenario again. False if that was meant to make it exact and did not.
    fn refine(&self, all: &Scenarios<'_>, entry: &mut Entry, effort: Effort) -> Attempt<bool> {
        if entry.effort < effort && !entry.score.is_exact() {
            for solved in all.solve(entry.position, &[&self.subject], effort) {
                (entry.score, entry.effort) = (solved.result?.score, effort);
            }
        }
        Ok(effort < Effort::Exact || entry.score.is_exact())
    }

    fn refine_kept(&mut self, all: &Scenarios<'_>, effort: Effort) -> Attempt<bool> {
        let mut kept = std::mem::take(&mut self.kept);
        let mut succeeded = true;
        for entry in kept.iter_mut().filter(|entry| entry.effort < effort) {
            self.kept_tally.remove(&entry.score);
            succeeded = self.refine(all, entry, effort)?;
            entry.effort = effort;
            self.kept_tally.add(&entry.score);
            if !succeeded {
                break;
            }
        }
        self.kept = kept;
        Ok(succeeded)
    }

    /// Discards a counterfactual that has no score, or gives the setback back as the end of the inquiry.
    fn set_aside(
        &mut self,
        all: &Scenarios<'_>,
        position: usize,
        text: &str,
        setback: Setback,
    ) -> Attempt<Option<Ending>> {
        let (intention, origin) = (all.intention, all.origin(position));
        let is_drawn = matches!(origin, Origin::Draw(_));
        let is_discarded = |reason: Discard| match reason {
            Discard::Faulty => is_drawn,
            Discard::Ambiguous => is_drawn && intention.near.is_some(),
            _ => origin != Origin::Recorded,
        };
        let (reason, error) = match setback {
            Setback::NoNearTrace => (Discard::NoNearTrace, None),
            Setback::Discarded(reason) => (reason, None),
            Setback::OtherCase(_) if origin != Origin::Recorded => (Discard::Impossible, None),
            Setback::Invalid(error, Some(reason)) if is_discarded(reason) => (reason, Some(error)),
            Setback::Invalid(error, _) => {
                return Err(Setback::error(self.placed(all, *error, position, text)));
            }
            Setback::Stopped(_) | Setback::Unsettled(_) | Setback::OtherCase(_) => {
                return Err(setback);
            }
        };
        let is_first = self.count_discarded(reason, text);
        if let Some(error) = error.filter(|_| !is_drawn || is_first && reason == Discard::Faulty) {
            let (code, what) = if is_drawn {
                (Code::FaultyDraw, "a draw")
            } else {
                (Code::WhatIfDiscarded, "a `what_if`")
            };
            let message = format!("{what} is discarded: {}", error.message);
            let mut warning = Diagnostic { code, message, ..*error };
            if let Some(what_if) = intention.what_if.get(position - 1) {
                warning = warning.label(what_if.span, "this counterfactual");
            }
            self.warnings.push(self.placed(all, warning, position, text));
        }
        if reason == Discard::NoNearTrace && intention.vary.is_empty() {
            return self.run_out(all, Ending::NoCounterfactuals).map(Some);
        }
        Ok(None)
    }

    /// Says in which scenario and case a diagnostic arose.
    fn placed(
        &self,
        all: &Scenarios<'_>,
        mut diagnostic: Diagnostic,
        position: usize,
        text: &str,
    ) -> Diagnostic {
        let model = all.context.model;
        if position > 0 && !text.is_empty() {
            diagnostic = diagnostic.help(format!("the counterfactual is {text}"));
        }
        match show_values(model, model.params().zip(self.subject.case.iter().copied())) {
            case if case.is_empty() => diagnostic,
            case => diagnostic.help(format!("the first such case is {case}")),
        }
    }

    /// Tells whether it is the first for this reason.
    fn count_discarded(&mut self, reason: Discard, text: &str) -> bool {
        let known = self.discarded.iter_mut().find(|each| each.reason == reason);
        let is_first = known.map(|each| each.count += 1).is_none();
        self.discarded.extend(is_first.then(|| Discarded {
            reason,
            count: 1,
            first: text.to_owned(),
        }));
        is_first
    }

    /// Judges the last batch, which may be short.
    fn run_out(&mut self, all: &Scenarios<'_>, otherwise: Ending) -> Attempt<Ending> {
        let is_judged = self.batches.last().is_some_and(|batch| batch.scenarios == self.kept.len());
        Ok(if is_judged { None } else { self.end_batch(all)? }.unwrap_or(otherwise))
    }

    pub fn finish(mut self, all: &Scenarios<'_>, diagnostics: &mut Vec<Diagnostic>) -> CaseAnswer {
        let otherwise =
            if all.draws() > 0 { Ending::TooManyDiscarded } else { Ending::NoCounterfactuals };
        let ending = self.ending.take().unwrap_or_else(|| self.run_out(all, otherwise));
        diagnostics.append(&mut self.warnings);
        let case = self.subject.case;
        let plain = |verdict| plain_answer(all.context.model, case, verdict);
        match ending
            .and_then(|ending| self.report(all, ending).ok_or(Setback::Unsettled("the finding")))
        {
            Ok(report) => {
                let finding = report.kept.finding.name();
                let unmet = all.intention.expect.as_ref().filter(|&expected| expected != finding);
                let mut answer =
                    plain(if unmet.is_some() { Verdict::Fails } else { Verdict::Holds });
                let unmet = unmet.map(|expected| Why::OtherIntention(expected, finding));
                let filter = Why::FilterDecides(report.unfiltered.finding.name());
                let remarks = unmet.into_iter().chain(report.filter_decides().then_some(filter));
                answer.remarks.extend(remarks.map(|why| why.to_string()));
                CaseAnswer { detail: Some(Detail::Intention(Box::new(report))), ..answer }
            }
            Err(Setback::Stopped(stop)) => plain(Verdict::Unknown(stop.to_string())),
            Err(Setback::Unsettled(what)) => plain(Why::Unsettled(what).unknown()),
            Err(Setback::NoNearTrace | Setback::Discarded(_)) => plain(Why::NoNearTrace.unknown()),
            Err(Setback::OtherCase(reason)) => plain(Verdict::Skipped(reason)),
            Err(Setback::Invalid(error, _)) => {
                let answer = plain(Verdict::Skipped(error.message.clone()));
                diagnostics.push(*error);
                answer
            }
        }
    }

    fn report(self, all: &Scenarios<'_>, ending: Ending) -> Option<IntentionReport> {
        let (intention, recorded, kept) =
            (all.intention, self.subject.recorded?, *self.batches.last()?);
        let [lower, upper, agency] =
            intention.thresholds.each_ref().map(|each| each.to_f64().unwrap_or(0.0));
        let unfiltered = match self.unfiltered.count() {
            count if count == kept.scenarios => kept,
            count => self.unfiltered.mean().summary(count, intention),
        };
        Some(IntentionReport {
            actor: all.context.model[intention.actor].name.clone(),
            trace: all.recorded.path.clone(),
            policy: all.table.as_ref().map(|table| table.path.clone()),
            thresholds: Thresholds { lower, upper, agency },
            positive_agency: intention.positive_agency,
            high_agency: intention.high_agency,
            seed: all.context.options.seed,
            rows: recorded.rows,
            departure: recorded.departure,
            scenarios: self.scenarios,
            batches: self.batches,
            kept,
            unfiltered,
            tried: self.tried,
            discarded: self.discarded,
            ending,
        })
    }
}
