//! `granum info`

use std::io::{Write, stdout};

use anyhow::Result;
use granum::{Backend, Device, DeviceInfo, DeviceOptions};

/// Prints each device under the value of `GRANUM_DEVICE` that opens it, and why a back end has none.
pub fn run() -> Result<()> {
    let baseline = DeviceOptions::from_env()?.baseline;
    for backend in [Backend::Cuda, Backend::Wgpu, Backend::Cpu] {
        let options = DeviceOptions::default().backend(backend).baseline(baseline);
        // The first is tried even if there is none, for the reason.
        for ordinal in 0..Device::count(backend).max(1) {
            let name = if backend == Backend::Cpu { backend.to_string() } else { format!("{backend}:{ordinal}") };
            match Device::with_options(&options.clone().ordinal(ordinal)) {
                Ok(device) => describe(&name, device.info())?,
                Err(error) => writeln!(stdout(), "{name:8}{error}\n")?,
            }
        }
    }
    writeln!(stdout(), "Device::new() opens {}", Device::new()?)?;
    Ok(())
}

fn describe(name: &str, info: &DeviceInfo) -> Result<()> {
    writeln!(stdout(), "{name:8}{}", info.name)?;
    let features = if info.features.is_empty() { "none".into() } else { info.features.join(", ") };
    let limits = info.limits.iter().map(|(what, limit)| (*what, limit.to_string()));
    for (what, value) in [("features", features)].into_iter().chain(limits) {
        writeln!(stdout(), "{:8}{what:26}{value}", "")?;
    }
    Ok(writeln!(stdout())?)
}
