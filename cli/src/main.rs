//! The `granum` command.

mod bench;
mod clock;
mod info;
mod math;
mod startup;
mod survey;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use math::{time, ulp, wgsl};

/// Tools for Granum. GRANUM_DEVICE chooses the device, as it does for any program.
#[derive(Parser)]
#[command(name = "granum", version)]
enum Command {
    /// Times the reference workloads, beside idiomatic rayon on the CPU, and hand-written WGSL on wgpu
    Bench(bench::Arguments),
    /// Lists the devices, with their features and limits
    Info,
    /// Times opening the device and the first launches, with a cold and a warm cache
    Startup(startup::Arguments),
    /// Times every pattern, layout, algorithm and transfer at several sizes, and ranks them against a copy
    Survey(survey::Arguments),
    /// Times the math library's functions on the device, beside the system's libm
    Time(time::Arguments),
    /// Measures the math library's worst errors on the device, beside CUDA's bounds
    Ulp(ulp::Arguments),
    /// Prints a self-contained WGSL module with the named functions of the math library
    Wgsl(wgsl::Arguments),
}

fn main() -> ExitCode {
    env_logger::init();
    let command = Command::parse();
    if cfg!(debug_assertions) && !matches!(command, Command::Info | Command::Ulp(_) | Command::Wgsl(_)) {
        eprintln!("warning: this build is not optimised; add `--release`");
    }
    let outcome = match command {
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Info => info::run(),
        Command::Time(arguments) => time::run(&arguments),
        Command::Startup(arguments) => startup::run(&arguments),
        Command::Survey(arguments) => survey::run(&arguments),
        Command::Ulp(arguments) => ulp::run(&arguments),
        Command::Wgsl(arguments) => wgsl::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
