//! `granum survey`

mod algorithms;
mod layouts;
mod patterns;

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use granum::prelude::*;
use serde_json::json;

use crate::bench::data::mix;
use crate::clock::{Clock, median};

const SAMPLES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Runs only the cases whose names contain one of these
    words: Vec<String>,
    /// The size of the largest views, in four-byte words
    #[arg(long, default_value_t = 30_000_001, value_parser = clap::value_parser!(u32).range(1000..))]
    largest: u32,
    /// Prints JSON in place of a table
    #[arg(long)]
    json: bool,
}

/// A name, the views' worth of memory that an ideal implementation would move, and what sets the work up and times it.
type Case = (String, f64, fn(Setting, &mut Clock) -> Result<()>);

/// A device, and the size of the views.
#[derive(Clone, Copy)]
struct Setting<'a> {
    device: &'a Device,
    bytes: usize,
}

/// An element that can be made of random bits.
trait Sample: Element {
    fn from_bits(bits: u32) -> Self;
}

impl Sample for u8 {
    fn from_bits(bits: u32) -> Self {
        bits as Self
    }
}

impl Sample for u32 {
    fn from_bits(bits: u32) -> Self {
        bits
    }
}

impl Sample for f32 {
    fn from_bits(bits: u32) -> Self {
        bits as Self / u32::MAX as Self
    }
}

impl Sample for f64 {
    fn from_bits(bits: u32) -> Self {
        Self::from(bits) / Self::from(u32::MAX)
    }
}

impl Setting<'_> {
    /// The elements in a view, which is an odd number.
    fn len<T: Element>(self) -> usize {
        (self.bytes / size_of::<T>()) | 1
    }

    fn values<T: Sample>(self) -> Vec<T> {
        (0..self.len::<T>() as u32).map(|i| T::from_bits(mix(i))).collect()
    }

    fn random<T: Sample>(self) -> granum::Result<View<T>> {
        View::from_slice(self.device, "input", &self.values())
    }

    fn zeros<T: Element>(self) -> granum::Result<View<T>> {
        View::zeros(self.device, "output", self.len::<T>())
    }

    /// The case's speed, in GB/s.
    fn measure(self, &(_, traffic, run): &Case) -> Result<f64> {
        let wait = || Ok(self.device.fence()?);
        let mut clock = Clock::new(SAMPLES, ((1 << 21) / self.bytes).max(1), &wait);
        run(self, &mut clock)?;
        Ok(traffic * self.bytes as f64 / median(clock.samples) / 1e3)
    }
}

/// The yardstick for all cases.
fn copy(setting: Setting, clock: &mut Clock) -> Result<()> {
    let (x, mut y) = (setting.random::<u32>()?, setting.zeros::<u32>()?);
    clock.time(|| setting.device.parallel_for("copy", 0..x.len(), kernel!(|i| y[i] = x[i])))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut cases = [patterns::cases(), layouts::cases(), algorithms::cases()].concat();
    cases.retain(|(name, ..)| arguments.words.is_empty() || arguments.words.iter().any(|word| name.contains(word)));
    ensure!(!cases.is_empty(), "no case has any of {:?} in its name", arguments.words);
    cases.insert(0, ("copy".into(), 2.0, copy));

    let (device, largest) = (&Device::new()?, arguments.largest as usize);
    let words = std::iter::successors(Some(1000), |words| Some(words * 10)).take_while(|words| 2 * words < largest);
    let sizes: Vec<_> = words.chain([largest]).map(|words| 4 * words).collect();
    let speeds = |case| sizes.iter().map(|&bytes| Setting { device, bytes }.measure(case)).collect::<Result<Vec<_>>>();
    let mut rows = cases.iter().map(|case| Ok((case.0.as_str(), speeds(case)?))).collect::<Result<Vec<_>>>()?;
    rows[1..].sort_by(|(_, a), (_, b)| a[sizes.len() - 1].total_cmp(&b[sizes.len() - 1]));

    if arguments.json {
        let cases: Vec<_> =
            rows.iter().map(|(name, speeds)| json!({ "name": name, "gigabytes_per_second": speeds })).collect();
        writeln!(stdout(), "{:#}", json!({ "device": device.to_string(), "bytes": sizes, "cases": cases }))?;
        return Ok(());
    }
    let line = |name: &str, digits: usize, cells: &mut dyn Iterator<Item = f64>| {
        writeln!(stdout(), "{name:28}{}", cells.map(|cell| format!("{cell:>12.digits$}")).collect::<String>())
    };
    writeln!(stdout(), "{device}; each case's share of the copy's speed, the worst first\n")?;
    line("bytes in a view", 0, &mut sizes.iter().map(|&bytes| bytes as f64))?;
    line("copy, GB/s", 2, &mut rows[0].1.iter().copied())?;
    for (name, speeds) in &rows[1..] {
        line(name, 3, &mut speeds.iter().zip(&rows[0].1).map(|(speed, copy)| speed / copy))?;
    }
    Ok(())
}
