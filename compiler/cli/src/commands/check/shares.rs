//! A shard's share of the files, and the reports that the shares make together.

use std::collections::BTreeMap;

use agentc_base::Stop;
use agentc_report::store::{Shard, Share};
use agentc_report::worker::Job;
use agentc_report::{FileReport, Policies};

use crate::disk::Disk;
use crate::mistakes::{Failure, Outcome};
use crate::shards::{self, Work};
use crate::worker::{self, Watch};

pub fn run(shard: Shard, jobs: Vec<Job>, capacity: usize, watch: &Watch) -> Outcome {
    let inputs =
        Vec::from_iter(jobs.iter().map(|it| Disk::default().input(it.path.as_ref(), false)));
    let own = |(position, mut job): (usize, Job)| {
        let team = shard.of_file(position, inputs.len())?;
        // The merge may be asked for a page.
        if !job.options.no_traces && job.options.policies == Policies::Unwanted {
            job.options.policies = Policies::IfQuick;
        }
        // Statistics are those of one process.
        if team.count > 1 && !job.options.statistics {
            job.options.share = Share::Part(team);
        }
        (team.index == 0 || job.options.share.is_part())
            .then_some((position, Job { lists_inputs: true, ..job }))
    };
    let (positions, mut jobs): (Vec<_>, Vec<_>) =
        jobs.into_iter().enumerate().filter_map(own).unzip();
    let reports = worker::verify_all(&mut jobs, capacity, watch, &mut |_| Ok(()))?;
    super::tell_of_reuse(&jobs, &reports);
    let stopped = (watch.check() == Err(Stop::Interrupted)).then(|| Stop::Interrupted.to_string());
    let files = positions.into_iter().zip(jobs).zip(reports);
    let files = files.map(|((position, job), report)| (position, job, report));
    shards::finish(shard, Work { inputs, files: files.collect(), ..Work::default() }, stopped)
}

/// The shards come in order.
pub fn join(works: Vec<Work>, capacity: usize, watch: &Watch) -> Result<Vec<FileReport>, Failure> {
    let mut teams = BTreeMap::<usize, Vec<(Job, FileReport)>>::new();
    for (position, job, report) in works.into_iter().flat_map(|work| work.files) {
        teams.entry(position).or_default().push((job, report));
    }
    let (mut reports, mut rest, mut unfinished) = (Vec::new(), Vec::new(), Vec::new());
    for team in teams.into_values() {
        let mut members = team.into_iter();
        let Some((job, mut report)) = members.next() else { continue };
        for (job, other) in members {
            add(&mut report, other, &|position| job.options.share.has(position));
        }
        if report.has_pooled_questions && report.stopped.is_none() {
            let (pieces, copies) =
                (std::mem::take(&mut report.pieces), std::mem::take(&mut report.inputs));
            let options = agentc_report::Options { share: Share::Rest, ..job.options.clone() };
            rest.push(Job { options, pieces, copies, cache: None, lists_inputs: false, ..job });
            unfinished.push(reports.len());
        }
        reports.push(report);
    }
    let others = worker::verify_all(&mut rest, capacity, watch, &mut |_| Ok(()))?;
    for (at, other) in unfinished.into_iter().zip(others) {
        let answered = other.answered.clone();
        add(&mut reports[at], other, &|position| answered.contains(&position));
    }
    for report in &mut reports {
        report.answers.retain(|position, _| report.answered.contains(position));
        report.finish(report.stopped.clone());
    }
    Ok(reports)
}

/// `is_its_own` tells the positions of the questions that the other was to answer.
fn add(report: &mut FileReport, other: FileReport, is_its_own: &dyn Fn(usize) -> bool) {
    let own = |position: &usize| is_its_own(*position) && other.answered.contains(position);
    report.answers.extend(other.answers.into_iter().filter(|(position, _)| own(position)));
    report.answered.extend(other.answered.iter().copied().filter(own));
    report.certificates.extend(other.certificates);
    report.diagnostics.extend(other.diagnostics);
    report.pieces.extend(other.pieces);
    report.inputs.extend(other.inputs);
    report.has_pooled_questions |= other.has_pooled_questions;
    report.stopped = report.stopped.take().or(other.stopped);
    if report.outline.is_none() {
        (report.outline, report.sources) = (other.outline, other.sources);
    }
    report.faults = report.faults.take().or(other.faults);
}
