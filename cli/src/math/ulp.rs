//! `granum ulp`: each function's worst error on the device.

use std::io::Write;

use anyhow::{Result, ensure};
use granum::Device;
use granum_math::catalogue::{Class, Entry};
use granum_oracle::approximate::deviation;
use granum_oracle::exact::Exact;
use granum_oracle::number::{Number, result_types};
use granum_oracle::{arguments, mpfr};
use rayon::prelude::*;

use super::columns::Columns;
use super::kernels::Function;
use super::sweep::{can_sweep, suspects};

#[derive(clap::Args)]
pub struct Arguments {
    /// Names from `granum::math`, such as erff or lgamma [default: all]
    functions: Vec<String>,
    /// Tries all 2^32 arguments of the named functions of one f32
    #[arg(long, requires = "functions")]
    exhaustive: bool,
    /// Random arguments of each kind: any bits, of moderate size, and in [-4, 4]; GRANUM_SAMPLES multiplies it
    #[arg(long, default_value_t = 2000)]
    samples: usize,
}

/// The arguments and the results of one call.
type Case<'a> = (&'a [Number], Vec<Number>);

/// What is printed for a function.
struct Finding<'a> {
    error: String,
    at: Option<&'a [Number]>,
    is_excessive: bool,
}

fn evaluate<'a>(device: &Device, function: &Function, rows: &'a [Vec<Number>]) -> Result<Vec<Case<'a>>> {
    let arguments: Vec<_> = (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
    let mut columns = Columns::new(device, rows.len(), &arguments, &result_types(function.entry))?;
    (function.launch)(&mut columns)?;
    let results = columns.results.iter().map(|column| column.numbers()).collect::<granum::Result<Vec<_>>>()?;
    Ok(rows.iter().enumerate().map(|(i, row)| (&row[..], results.iter().map(|column| column[i]).collect())).collect())
}

fn wrong_results<'a>(entry: &Entry, cases: &[Case<'a>]) -> Finding<'a> {
    let oracle = Exact::of(entry);
    let wrong: Vec<_> = cases.par_iter().filter(|(arguments, results)| !oracle.accepts(arguments, results)).collect();
    let at = wrong.first().map(|case| case.0);
    Finding { error: format!("{} wrong", wrong.len()), at, is_excessive: at.is_some() }
}

fn worst_error<'a>(entry: &Entry, cases: &[Case<'a>]) -> Finding<'a> {
    let errors = cases.par_iter().filter_map(|(at, results)| Some((deviation(entry, at, results)?, *at)));
    let worst = errors.max_by(|a, b| a.0.severity().total_cmp(&b.0.severity()));
    let (worst, at) = worst.expect("the special values are in every domain");
    let is_plain = worst.unit == "ulp" && worst.size < 1e4;
    let size = if is_plain { format!("{:.3}", worst.size) } else { format!("{:.2e}", worst.size) };
    Finding { error: format!("{size} {:<5}", worst.unit), at: Some(at), is_excessive: worst.is_excessive() }
}

pub fn run(&Arguments { ref functions, exhaustive, samples }: &Arguments) -> Result<()> {
    let is_count = std::env::var("GRANUM_SAMPLES").map_or(true, |factor| factor.parse::<usize>().is_ok());
    ensure!(is_count, "GRANUM_SAMPLES must be a whole number");
    ensure!(mpfr::is_installed(), "MPFR is missing; on Debian and Ubuntu, `apt-get install libmpfr6`");
    let functions = Function::selected(functions)?;
    for Function { entry, .. } in &functions {
        ensure!(
            !exhaustive || can_sweep(entry),
            "`--exhaustive` takes approximated functions of one f32 with one bound in ulps, and `{}` is not one",
            entry.name
        );
    }
    let (device, mut out, mut excessive) = (&Device::new()?, std::io::stdout(), Vec::new());
    writeln!(out, "{device}\n{:<18} {:>14}  {:<48} CUDA's bound", "function", "worst error   ", "at")?;
    for function @ Function { entry, .. } in &functions {
        let rows = if exhaustive { suspects(device, function)? } else { arguments::testing(entry, samples) };
        let cases = evaluate(device, function, &rows)?;
        let Finding { error, at, is_excessive } =
            if entry.class == Class::Exact { wrong_results(entry, &cases) } else { worst_error(entry, &cases) };
        let at: Vec<_> = at.into_iter().flatten().map(|number| format!("{number:?}")).collect();
        writeln!(out, "{:<18} {error:>14}  {:<48} {}", entry.name, at.join(", "), entry.cuda_bound)?;
        excessive.extend(is_excessive.then_some(entry.name));
    }
    ensure!(excessive.is_empty(), "beyond CUDA's bound: {}", excessive.join(", "));
    Ok(())
}
