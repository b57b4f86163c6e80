//! `granum bench`

mod answer;
pub mod data;
mod external;
mod ours;
mod rayon_peer;
mod report;
mod wgsl_peer;
mod workload;

use std::io::{Write, stdout};
use std::path::PathBuf;

use answer::Answer;
use anyhow::{Context, Result};
use clap::ValueEnum;
use data::Data;
use granum::{Backend, Device};
use report::{Report, Row};
use workload::Workload;

use crate::clock::{Clock, median};

/// The samples of each implementation, whose median is reported, and the turns that they are taken in.
const SAMPLES: usize = 9;
const TURNS: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// The workloads to run [default: all]
    workloads: Vec<Workload>,
    /// The base-2 logarithm of the number of elements
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(10..=30))]
    size: u32,
    /// A program to compare with, such as one of benches/peers; may be repeated
    #[arg(long = "peer", value_name = "PROGRAM")]
    peers: Vec<PathBuf>,
    /// Prints JSON in place of a table
    #[arg(long)]
    json: bool,
}

/// One way of running the workloads.
trait Implementation {
    /// The name of its column.
    fn name(&self) -> &'static str;

    /// Whether it has `workload`.
    fn has(&self, _workload: Workload) -> bool {
        true
    }

    /// Waits for its device.
    fn wait(&self) -> Result<()>;

    /// Sets `workload` up, times it with `clock`, and gives its answer.
    fn run(&self, workload: Workload, data: &Data, clock: &mut Clock) -> Result<Answer>;
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (device, data) = (Device::new()?, Data::new(arguments.size));
    let mut implementations: Vec<Box<dyn Implementation>> = vec![Box::new(device.clone())];
    match device.info().backend {
        Backend::Cpu => implementations.push(Box::new(rayon_peer::Rayon)),
        Backend::Wgpu => {
            implementations.extend(wgsl_peer::HandWritten::new(&device, &data)?.map(|peer| Box::new(peer) as _))
        }
        _ => {}
    }
    let workloads = if arguments.workloads.is_empty() { Workload::value_variants() } else { &arguments.workloads };
    let mut rows: Vec<_> =
        workloads.iter().map(|&workload| measure(workload, &data, &implementations)).collect::<Result<_>>()?;
    // A peer program gets the device's memory to itself.
    drop(implementations);
    let name = device.to_string();
    drop(device);
    // If one fails, the times so far are still printed.
    let outcome = arguments.peers.iter().try_for_each(|peer| {
        external::add_times(peer, arguments.size, &mut rows).with_context(|| format!("peer {}", peer.display()))
    });
    let report = Report { device: name, len: data.len(), rows };
    writeln!(stdout(), "{}", if arguments.json { report.json() } else { report.table() })?;
    outcome
}

/// Times the implementations in turns, so that all meet the same disturbances, and checks their answers.
fn measure(workload: Workload, data: &Data, implementations: &[Box<dyn Implementation>]) -> Result<Row> {
    let expected = Answer::expected(workload, data);
    let mut timed: Vec<_> =
        implementations.iter().filter(|each| each.has(workload)).map(|each| (each, Vec::new())).collect();
    let turns = if timed.len() > 1 { TURNS } else { 1 };
    for _ in 0..turns {
        for (each, samples) in &mut timed {
            let wait = || each.wait();
            let mut clock = Clock::new(SAMPLES / turns, workload.repeats(data), &wait);
            let checked = each.run(workload, data, &mut clock)?.check(&expected, workload);
            checked.with_context(|| format!("{} got {} wrong", each.name(), workload.name()))?;
            samples.append(&mut clock.samples);
        }
    }
    Ok(Row {
        name: workload.name(),
        bytes: workload.bytes(data),
        is_in_mean: workload.is_in_mean(),
        microseconds: timed.into_iter().map(|(each, samples)| (each.name().to_owned(), median(samples))).collect(),
    })
}
