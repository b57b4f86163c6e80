//! `granum startup`

use std::io::{Write, stdout};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use granum::prelude::*;

use crate::clock::median;

const STEPS: [&str; 4] = ["open the device", "first parallel_for", "second parallel_for", "first parallel_reduce"];
/// Where Granum and the drivers keep compiled kernels.
const CACHES: [&str; 4] = ["GRANUM_CACHE", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH", "CUDA_CACHE_PATH"];
const SAMPLES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Prints the times of this process, as JSON
    #[arg(long, hide = true)]
    once: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if arguments.once {
        writeln!(stdout(), "{}", serde_json::to_string(&steps()?)?)?;
        return Ok(());
    }
    let samples = (0..SAMPLES).map(|_| cold_and_warm()).collect::<Result<Vec<_>>>()?;
    writeln!(
        stdout(),
        "{}; median milliseconds\n\n{:24}{:>12}{:>12}",
        Device::new()?,
        "step",
        "cold cache",
        "warm cache"
    )?;
    for (step, name) in STEPS.iter().enumerate() {
        let [cold, warm] = [0, 1].map(|cache| median(samples.iter().map(|sample| sample[cache][step]).collect()));
        writeln!(stdout(), "{name:24}{cold:>12.2}{warm:>12.2}")?;
    }
    Ok(())
}

/// The times of two new processes that share new caches.
fn cold_and_warm() -> Result<[Vec<f64>; 2]> {
    let cache = tempfile::tempdir()?;
    let process = || {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["startup", "--once"]).envs(CACHES.map(|name| (name, cache.path())));
        let output = command.stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "the timed process failed ({})", output.status);
        serde_json::from_slice(&output.stdout).context("the timed process printed no times")
    };
    Ok([process()?, process()?])
}

/// The milliseconds that each of [`STEPS`] takes.
fn steps() -> Result<Vec<f64>> {
    let mut marks = vec![Instant::now()];
    let device = Device::new()?;
    let (n, mut x) = (1000, View::<f32>::zeros(&device, "x", 1000)?);
    device.fence()?;
    marks.push(Instant::now());
    for _ in 0..2 {
        device.parallel_for("step", 0..n, kernel!(|i| x[i] = 2.0 * x[i] + 1.0))?;
        device.fence()?;
        marks.push(Instant::now());
    }
    let total = device.parallel_reduce("total", 0..n, Sum, kernel!(|i| x[i]))?.wait()?;
    marks.push(Instant::now());
    ensure!(total == 3000.0, "the total is {total}, not 3000");
    Ok(marks.array_windows().map(|[start, end]| (*end - *start).as_secs_f64() * 1e3).collect())
}
