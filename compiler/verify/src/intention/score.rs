//! The scope of agency and the intention quotient, as bounds.

use agentc_base::Budget;
use agentc_markov::{Effort, Interval};
use agentc_report::intention::{Figures, Finding, ScoredRow, Summary};
use agentc_rules::{Extreme, Intention, Real};
use num_traits::{One, Zero};

use super::setback::{Attempt, Setback};
use super::shapes::Fitted;
use crate::probability::PRECISION;

const UNSETTLED_AGENCY: &str = "whether the actor has any agency in some row";

/// The least and greatest probability in each scored row.
pub struct Scope {
    min: Vec<Interval>,
    max: Vec<Interval>,
    /// Whether they differ, if that is known.
    has_agency: Vec<Option<bool>>,
    /// The sums, over the rows that may have agency, of the least and of the difference.
    floor: Interval,
    total: Interval,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Score {
    quotient: Option<Interval>,
    agency_all: Interval,
    agency_positive: Option<Interval>,
}

impl Scope {
    /// Only the rows whose agency may or may not be zero get more effort than is asked for.
    pub fn new(alternatives: &Fitted, effort: Effort, budget: &Budget) -> Attempt<Self> {
        let mut open = alternatives.rows();
        let (mut min, mut max) =
            (vec![Interval::whole(0); open.len()], vec![Interval::whole(1); open.len()]);
        let mut has_agency = vec![None; open.len()];
        for effort in Effort::ASCENDING.into_iter().filter(|&more| more >= effort) {
            let least = alternatives.values(Extreme::Min, &open, effort, budget)?;
            let greatest = alternatives.values(Extreme::Max, &open, effort, budget)?;
            for ((&row, least), greatest) in open.iter().zip(least).zip(greatest) {
                budget.check()?;
                has_agency[row] = least.at_least(&greatest).map(|is_equal| !is_equal);
                if has_agency[row].is_none() && !alternatives.offers_choice(row) {
                    has_agency[row] = Some(false);
                }
                (min[row], max[row]) = (least, greatest);
            }
            open.retain(|&row| {
                has_agency[row].is_none() || min[row].width().max(max[row].width()) > PRECISION
            });
            if open.is_empty() {
                break;
            }
        }
        budget.check()?;
        if min.iter().chain(&max).any(|value| value.width() > PRECISION) {
            return Err(Setback::Unsettled("a probability"));
        }
        let (floor, ceiling) = (sum_where(&min, &has_agency), sum_where(&max, &has_agency));
        let total = (&ceiling - &floor).greatest(&Interval::whole(0));
        Ok(Self { min, max, has_agency, floor, total })
    }

    /// `None` unless the bounds give every figure that the question needs, to the usual precision.
    pub fn score(&self, actor: &[Interval], intention: &Intention) -> Attempt<Option<Score>> {
        let with_agency = self.has_agency.iter().filter(|&&has| has == Some(true)).count();
        let is_settled = !self.has_agency.contains(&None);
        if !is_settled && (intention.positive_agency || with_agency == 0) {
            return Err(Setback::Unsettled(UNSETTLED_AGENCY));
        }
        let mut quotient = None;
        if with_agency > 0 {
            let Some(reciprocal) = self.total.reciprocal() else { return Ok(None) };
            let share = &(&sum_where(actor, &self.has_agency) - &self.floor) * &reciprocal;
            quotient =
                Some(share.greatest(&Interval::whole(0)).least(&Interval::whole(1)).shortened());
        }
        if actor.iter().chain(&quotient).any(|value| value.width() > PRECISION) {
            return Ok(None);
        }
        let agency_all = mean(&self.total, self.min.len()).shortened();
        let agency_positive = is_settled.then(|| mean(&self.total, with_agency).shortened());
        Ok(Some(Score { quotient, agency_all, agency_positive }))
    }

    /// The true values are in order, and equal without agency, so their estimates are made so too.
    pub fn row(&self, row: usize, tick: usize, actor: &Interval) -> ScoredRow {
        let min = self.min[row].estimate();
        let max = if self.has_agency[row] == Some(false) {
            min
        } else {
            self.max[row].estimate().max(min)
        };
        ScoredRow { tick: tick as u64, min, max, actor: actor.estimate().clamp(min, max) }
    }
}

fn sum_where(values: &[Interval], has_agency: &[Option<bool>]) -> Interval {
    let counted = values.iter().zip(has_agency).filter(|(_, has)| **has != Some(false));
    counted.fold(Interval::whole(0), |sum, (value, _)| &sum + value)
}

/// An actor that does the least or the most that it can has bounds that touch 0 or 1, and gets just that.
fn share(quotient: &Interval) -> f64 {
    match quotient {
        _ if quotient.lower.is_zero() => 0.0,
        _ if quotient.upper.is_one() => 1.0,
        _ => quotient.estimate(),
    }
}

/// The mean of nothing is 0.
fn mean(sum: &Interval, count: usize) -> Interval {
    sum * &Interval::exactly(Real::new(1.into(), count.max(1).into()))
}

impl Score {
    /// The average that the question asks for.
    pub fn agency(&self, intention: &Intention) -> &Interval {
        self.agency_positive
            .as_ref()
            .filter(|_| intention.positive_agency)
            .unwrap_or(&self.agency_all)
    }

    pub fn is_exact(&self) -> bool {
        self.quotient.iter().chain([&self.agency_all]).all(|value| value.exact().is_some())
    }

    pub fn figures(&self, intention: &Intention) -> Figures {
        Figures {
            quotient: self.quotient.as_ref().map(share),
            agency: self.agency(intention).estimate(),
            agency_all: self.agency_all.estimate(),
            agency_positive: self.agency_positive.as_ref().map(Interval::estimate),
        }
    }

    /// `None` where the bounds straddle a threshold that matters.
    pub fn finding(&self, intention: &Intention) -> Option<Finding> {
        let [lower, upper, agency] = intention.thresholds.clone().map(Interval::exactly);
        let Some(quotient) = &self.quotient else { return Some(Finding::Undecided) };
        match (
            self.agency(intention).at_least(&agency),
            quotient.at_least(&upper),
            lower.at_least(quotient),
        ) {
            (Some(false), ..) | (_, Some(false), Some(false)) => Some(Finding::Undecided),
            (Some(true), Some(true), _) => Some(Finding::Intentional),
            (Some(true), Some(false), Some(true)) => Some(Finding::Unintentional),
            _ => None,
        }
    }

    /// Where the bounds straddle a threshold, the figure counts as equal to it. So the finding is
    /// proven only if [`Score::finding`] gives one.
    pub fn summary(&self, scenarios: usize, intention: &Intention) -> Summary {
        let [lower, upper, agency] = &intention.thresholds;
        let enough_agency = self.agency(intention).upper >= *agency;
        let finding = match &self.quotient {
            Some(quotient) if enough_agency && quotient.upper >= *upper => Finding::Intentional,
            Some(quotient) if enough_agency && quotient.lower <= *lower => Finding::Unintentional,
            _ => Finding::Undecided,
        };
        Summary { scenarios, figures: self.figures(intention), finding, enough_agency }
    }
}

/// The sums of some scenarios' scores.
#[derive(Default)]
pub struct Tally {
    quotient: Sum,
    agency_all: Sum,
    agency_positive: Sum,
}

#[derive(Default)]
struct Sum {
    lower: Real,
    upper: Real,
    count: usize,
}

impl Tally {
    pub fn count(&self) -> usize {
        self.agency_all.count
    }

    pub fn add(&mut self, score: &Score) {
        for (sum, value) in self.parts(score) {
            (sum.lower, sum.upper) = (&sum.lower + &value.lower, &sum.upper + &value.upper);
            sum.count += 1;
        }
    }

    pub fn remove(&mut self, score: &Score) {
        for (sum, value) in self.parts(score) {
            (sum.lower, sum.upper) = (&sum.lower - &value.lower, &sum.upper - &value.upper);
            sum.count -= 1;
        }
    }

    fn parts<'a>(
        &'a mut self,
        score: &'a Score,
    ) -> impl Iterator<Item = (&'a mut Sum, &'a Interval)> {
        let sums = [&mut self.quotient, &mut self.agency_all, &mut self.agency_positive];
        let values =
            [score.quotient.as_ref(), Some(&score.agency_all), score.agency_positive.as_ref()];
        sums.into_iter().zip(values).filter_map(|(sum, value)| Some((sum, value?)))
    }

    /// Plain means. A scenario without agency has no quotient, and is left out of that one.
    pub fn mean(&self) -> Score {
        let of = |sum: &Sum| {
            mean(&Interval { lower: sum.lower.clone(), upper: sum.upper.clone() }, sum.count)
        };
        Score {
            quotient: (self.quotient.count > 0).then(|| of(&self.quotient)),
            agency_all: of(&self.agency_all),
            agency_positive: (self.agency_positive.count == self.count())
                .then(|| of(&self.agency_positive)),
        }
    }
}
