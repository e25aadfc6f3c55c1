use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    /// Records a failure, and says how long to wait before the next try.
    pub fn failed(&mut self) -> Duration {
        self.failures = self.failures.saturating_add(1);
        FIRST
    }

    pub fn connected(&mut self) {
        self.failures = 0;
    }

    pub fn failures(&self) -> u32 {
        self.failures
    }
}
