//! A schedule and a forecast as JSON.

use serde::{Serialize, Serializer};

use super::Seconds;
use crate::plan::{Forecast, Moment, Plan, Remedy, TaskId, TaskIx};

/// "2027-03-05T17:00".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalTime(pub Moment);

impl Serialize for LocalTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.iso())
    }
}

/// An integer where it is whole.
#[derive(Clone, Copy, Debug)]
struct WorkingDays(f64);

impl Serialize for WorkingDays {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 { serializer.serialize_i64(self.0 as i64) } else { serializer.serialize_f64(self.0) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleJson {
    start: LocalTime,
    finish: LocalTime,
    working_days: WorkingDays,
    #[serde(skip_serializing_if = "Option::is_none")]
    due: Option<jiff::civil::Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline_finish: Option<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slip_working_days: Option<WorkingDays>,
    late: Vec<TaskId>,
    /// Without those that are dropped or that run only after a failure.
    tasks: Vec<SlotJson>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SlotJson {
    task_id: TaskId,
    start: LocalTime,
    finish: LocalTime,
    critical: bool,
}

impl ScheduleJson {
    pub fn of(plan: &Plan) -> Option<Self> {
        let schedule = plan.schedule()?;
        let slot = |task| {
            let slot = schedule.slot(task)?;
            let (start, finish) = (LocalTime(slot.start), LocalTime(slot.end));
            Some(SlotJson { task_id: plan[task].id.clone(), start, finish, critical: slot.critical })
        };
        let slip = |baseline| WorkingDays(schedule.calendar().days_between(baseline, schedule.finish()));
        Some(Self {
            start: LocalTime(schedule.start()),
            finish: LocalTime(schedule.finish()),
            working_days: WorkingDays(schedule.working_days()),
            due: plan.draft().settings.due,
            baseline_finish: schedule.baseline_finish().map(LocalTime),
            slip_working_days: schedule.baseline_finish().map(slip),
            late: schedule.missed(plan).into_iter().filter_map(|missed| Some(plan[missed.task?].id.clone())).collect(),
            tasks: plan.indexes().filter_map(slot).collect(),
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
enum FinishJson {
    Date(jiff::civil::Date),
    /// Of a plan with no start.
    Length(Seconds),
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ForecastJson {
    p50: FinishJson,
    p80: FinishJson,
    p95: FinishJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    chance_on_time: Option<f64>,
    drivers: Vec<DriverJson>,
    outcomes: usize,
    histogram: Vec<BarJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<ScheduleJson>,
    remedies: Vec<RemedyJson>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct DriverJson {
    task_id: TaskId,
    critical_share: f64,
}

#[derive(Clone, Debug, Serialize)]
struct BarJson {
    by: FinishJson,
    share: f64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct RemedyJson {
    description: String,
    gain_working_days: WorkingDays,
    meets_deadline: bool,
}

impl ForecastJson {
    pub fn new(plan: &Plan, forecast: &Forecast, remedies: &[Remedy]) -> Self {
        let finish = |at: Moment| match plan.is_dated() {
            true => FinishJson::Date(at.closing_date()),
            false => FinishJson::Length(Seconds(Forecast::length(at))),
        };
        let rounded = |share: f64| (share * 1e4).round() / 1e4;
        let [p50, p80, p95] = Forecast::LEVELS.map(|percent| finish(forecast.percentile(percent)));
        let driver = |(task, share): (TaskIx, f64)| DriverJson {
            task_id: plan[task].id.clone(),
            critical_share: rounded(share),
        };
        let remedy = |remedy: &Remedy| {
            let days = plan.schedule()?.calendar().days_of(remedy.gain);
            Some(RemedyJson {
                description: remedy.in_words(plan),
                gain_working_days: WorkingDays(days),
                meets_deadline: remedy.meets_deadline,
            })
        };
        Self {
            p50,
            p80,
            p95,
            chance_on_time: forecast.chance_on_time.map(rounded),
            drivers: forecast.drivers(plan).into_iter().map(driver).collect(),
            outcomes: forecast.outcomes(),
            histogram: forecast
                .histogram(plan)
                .into_iter()
                .map(|(by, share)| BarJson { by: finish(by), share: rounded(share) })
                .collect(),
            schedule: ScheduleJson::of(plan),
            remedies: remedies.iter().filter_map(remedy).collect(),
        }
    }
}
