//! Runs tests on every device, and compares kernels with plain Rust.

use std::fmt::Debug;

use granum::prelude::*;
use granum::{AbortReport, Body, DeviceOptions, Error, Precision, Result};

#[cfg_attr(target_family = "wasm", path = "harness/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "harness/native.rs")]
mod runner;
pub(crate) use runner::*;

/// A device like `device` whose precision is exact.
pub async fn exact_twin(device: &Device) -> Result<Device> {
    let options = DeviceOptions::from_env()?.precision(Precision::Exact).backend(device.info().backend);
    Device::request_with(&options.baseline(device.info().name.contains("baseline"))).await
}

/// Applies `function` to each input, on the device.
pub async fn map<I: Element, O: Element>(
    device: &Device,
    inputs: &[I],
    function: Kernel<I, O, impl Body<I, O>>,
) -> Result<Vec<O>> {
    let (inputs, mut outputs) =
        (View::from_slice(device, "inputs", inputs)?, View::<O>::zeros(device, "outputs", inputs.len())?);
    device.parallel_for("map", 0..inputs.len(), kernel!(|i| outputs[i] = function.call(inputs[i])))?;
    outputs.read().await
}

/// Asserts that results print alike, which tells the zeros apart and takes all NaNs for one.
#[track_caller]
pub fn assert_alike<I: Debug, O: Debug>(inputs: &[I], actual: &[O], expected: impl IntoIterator<Item = O>) {
    assert_eq!(inputs.len(), actual.len());
    for ((input, actual), expected) in inputs.iter().zip(actual).zip(expected) {
        assert_eq!(
            format!("{actual:?}"),
            format!("{expected:?}"),
            "the kernel (left) and Rust (right) differ for {input:?}"
        );
    }
}

/// Asserts that a closure gives the same as a kernel and as plain Rust.
macro_rules! same_as_rust {
    ($device:expr, $inputs:expr, |$input:tt: $type:ty| $body:expr) => {{
        let inputs: Vec<$type> = $inputs.into_iter().collect();
        let actual = $crate::harness::map($device, &inputs, kernel!(|$input: $type| $body)).await?;
        $crate::harness::assert_alike(&inputs, &actual, inputs.iter().map(|&$input: &$type| $body));
    }};
}
pub(crate) use same_as_rust;

/// The abort that `outcome` must be.
#[track_caller]
pub fn aborted<T>(outcome: Result<T>) -> AbortReport {
    match outcome {
        Err(Error::Abort(report)) => *report,
        Err(other) => panic!("expected an abort, but got: {other}"),
        Ok(_) => panic!("expected an abort, but got success"),
    }
}

/// The reason in the `Error::Kernel` that `outcome` must be.
#[track_caller]
pub fn refusal<T>(outcome: Result<T>) -> String {
    match outcome {
        Err(Error::Kernel { reason, .. }) => reason,
        Err(other) => panic!("expected a refusal, but got: {other}"),
        Ok(_) => panic!("expected a refusal, but got success"),
    }
}

/// Seeded random bits (Vigna's SplitMix64).
pub fn random(seed: u64) -> impl Iterator<Item = u64> {
    (1u64..).map(move |count| {
        let bits = seed.wrapping_add(count.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    })
}

/// Every pair of `values`.
pub fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}
