//! Times work on a device.

use std::time::Instant;

use anyhow::Result;

/// The microseconds of untimed runs, in which clocks rise and the threads of whatever ran before go to sleep.
const WARM_UP: f64 = 20_000.0;

/// Collects samples, in microseconds for each run.
pub struct Clock<'a> {
    /// Waits for the device.
    wait: &'a dyn Fn() -> Result<()>,
    repeats: usize,
    wanted: usize,
    pub samples: Vec<f64>,
}

impl<'a> Clock<'a> {
    /// A clock that takes `samples` of `repeats` runs each.
    pub fn new(samples: usize, repeats: usize, wait: &'a dyn Fn() -> Result<()>) -> Self {
        Self { wait, repeats, wanted: samples, samples: Vec::new() }
    }

    /// Times `work`, and gives its last result.
    pub fn time<T>(&mut self, mut work: impl FnMut() -> granum::Result<T>) -> Result<T> {
        let mut last = None;
        self.time_batches(&mut |repeats| Ok((0..repeats).try_for_each(|_| work().map(|result| last = Some(result)))?))?;
        Ok(last.expect("a sample has a run"))
    }

    /// Times `work`, which makes as many runs as it is told.
    pub fn time_batches(&mut self, work: &mut dyn FnMut(usize) -> Result<()>) -> Result<()> {
        // The first run compiles the kernels and touches the memory.
        let mut warmth = self.sample(1, work)?;
        while warmth < WARM_UP {
            warmth += self.sample(self.repeats, work)? * self.repeats as f64;
        }
        for _ in 0..self.wanted {
            let sample = self.sample(self.repeats, work)?;
            self.samples.push(sample);
        }
        Ok(())
    }

    /// Times single runs of `work` on `state`, which `reset` puts back before each.
    pub fn time_afresh<S>(
        &mut self,
        state: &mut S,
        reset: impl Fn(&mut S) -> granum::Result<()>,
        work: impl Fn(&mut S) -> granum::Result<()>,
    ) -> Result<()> {
        for run in 0..=self.wanted {
            reset(state)?;
            let sample = self.sample(1, &mut |_| Ok(work(state)?))?;
            self.samples.extend((run > 0).then_some(sample));
        }
        Ok(())
    }

    fn sample(&self, repeats: usize, work: &mut dyn FnMut(usize) -> Result<()>) -> Result<f64> {
        (self.wait)()?;
        let start = Instant::now();
        work(repeats)?;
        (self.wait)()?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / repeats as f64)
    }
}

/// The middle one of `samples`, which are not empty.
pub fn median(mut samples: Vec<f64>) -> f64 {
    let middle = samples.len() / 2;
    *samples.select_nth_unstable_by(middle, f64::total_cmp).1
}
