//! `granum time`: each function's speed on the device, beside a rayon loop over the system's libm.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use granum::{Backend, Device};
use granum_math::catalogue::Entry;
use granum_oracle::arguments::ordinary;
use granum_oracle::libm::Routine;
use granum_oracle::number::{Number, Scalar, parameter_types, result_types};
use granum_oracle::sampling::Sample;
use rayon::prelude::*;

use super::columns::Columns;
use super::kernels::Function;

/// Launches are repeated for this long, within these counts.
const PATIENCE: Duration = Duration::from_millis(20);
const REPEATS: std::ops::Range<usize> = 3..50;

#[derive(clap::Args)]
pub struct Arguments {
    /// Names from `granum::math`, such as erff or lgamma [default: all]
    functions: Vec<String>,
    /// The base-2 logarithm of the calls in a launch; a hardware GPU needs about 24
    #[arg(long, default_value_t = 19, value_parser = clap::value_parser!(u32).range(..=28))]
    size: u32,
}

/// The least seconds that `work` takes after its first time, which may compile.
fn least_seconds(work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    let (first, mut least) = (Instant::now(), Duration::MAX);
    for _ in (0..REPEATS.end).take_while(|&done| done < REPEATS.start || first.elapsed() < PATIENCE) {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed());
    }
    Ok(least.as_secs_f64())
}

/// The seconds that libm takes for these columns of arguments, if it has the function for floats of type `T`.
fn in_libm<T: Sample + Scalar>(entry: &Entry, arguments: &[Vec<Number>]) -> Option<Result<f64>> {
    let routine = Routine::<T>::of(entry)?;
    let row = |i| Routine::<T>::sorted(&arguments.iter().map(|column| column[i]).collect::<Vec<_>>());
    let rows: Vec<_> = (0..arguments[0].len()).map(row).collect();
    let [x, y]: [Vec<T>; 2] = [0, 1].map(|at| rows.iter().map(|row| row.0[at]).collect());
    let mut results = x.clone();
    Some(least_seconds(&mut || {
        let results = black_box(&mut results).par_iter_mut();
        match routine {
            Routine::Unary(function) => results.zip(&x).for_each(|(result, &x)| *result = function(x)),
            Routine::Binary(function) => {
                results.zip(&x).zip(&y).for_each(|((result, &x), &y)| *result = function(x, y))
            }
            _ => results.zip(&rows).for_each(|(result, &(floats, n))| *result = routine.call(floats, n).0[0]),
        }
        Ok(())
    }))
}

pub fn run(Arguments { functions, size }: &Arguments) -> Result<()> {
    let (functions, len) = (Function::selected(functions)?, 1 << size);
    let (device, mut out, mut speedups) = (&Device::new()?, std::io::stdout(), Vec::new());
    let is_called = |function: &Function| device.info().backend == Backend::Cpu && !function.is_inlined();
    writeln!(out, "{device}\n{:<18} {:>10} {:>10} {:>9}", "function", "ns a call", "libm", "speed-up")?;
    for function @ Function { entry, launch } in &functions {
        let arguments: Vec<_> = (0..parameter_types(entry).len()).map(|at| ordinary(entry, at, len)).collect();
        let mut columns = Columns::new(device, len, &arguments, &result_types(entry))?;
        let ours = least_seconds(&mut || Ok(launch(&mut columns).and_then(|()| device.fence())?))?;
        let libm = in_libm::<f32>(entry, &arguments).or_else(|| in_libm::<f64>(entry, &arguments)).transpose()?;
        let name = format!("{}{}", entry.name, if is_called(function) { "*" } else { "" });
        let beside = libm.map(|libm| format!(" {:>10.3} {:>8.2}x", libm * 1e9 / len as f64, libm / ours));
        writeln!(out, "{name:<18} {:>10.3}{}", ours * 1e9 / len as f64, beside.unwrap_or_default())?;
        speedups.extend(libm.filter(|_| !is_called(function)).map(|libm| (libm / ours).ln()));
    }
    if !speedups.is_empty() {
        let mean = (speedups.iter().sum::<f64>() / speedups.len() as f64).exp();
        writeln!(out, "{:<40} {mean:>8.2}x", "geometric mean")?;
    }
    if functions.iter().any(is_called) {
        writeln!(
            out,
            "* Called for each item, and left out of the mean. A kernel of yours inlines it, and is faster."
        )?;
    }
    Ok(())
}
