//! What the user may set.

use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    pub live_verdicts: bool,
    pub timeout: Duration,
    /// In bytes.
    pub memory: u64,
    /// The pause in typing after which questions are checked.
    pub delay: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            live_verdicts: true,
            timeout: Duration::from_secs(10),
            memory: 2048 << 20,
            delay: Duration::from_millis(500),
        }
    }
}

impl Settings {
    /// Takes the settings that are given, with or without an `agentc` section around them. Returns a
    /// complaint for each that makes no sense.
    pub fn update(&mut self, given: &Value) -> Vec<String> {
        /// Large enough for any use, and small enough to add to a clock.
        const MOST: f64 = 1e9;
        let given = given.get("agentc").unwrap_or(given).as_object().into_iter().flatten();
        let mut complaints = Vec::new();
        for (name, value) in given {
            let number = value.as_f64().filter(|&it| it >= 0.0).map(|it| it.min(MOST));
            match (name.as_str(), value, number) {
                ("liveVerdicts", &Value::Bool(live), _) => self.live_verdicts = live,
                ("timeout", _, Some(seconds)) if seconds > 0.0 => {
                    self.timeout = Duration::from_secs_f64(seconds);
                }
                ("memory", _, Some(megabytes @ 1.0..)) => self.memory = (megabytes as u64) << 20,
                ("delay", _, Some(delay)) => self.delay = Duration::from_millis(delay as u64),
                ("liveVerdicts" | "timeout" | "memory" | "delay", ..) => {
                    complaints
                        .push(format!("`agentc.{name}` cannot be {value}, and is left as it was"));
                }
                _ => {}
            }
        }
        complaints
    }
}
