//! Conjugate gradients (Hestenes and Stiefel, 1952). The dot products stay on the device between checks.

use std::time::Instant;

use anyhow::{Result, ensure};
use granum::prelude::*;
use indicatif::{ProgressBar, ProgressStyle};

use crate::matrix::Matrix;

/// Iterations between the times that the host looks at the residual.
const CHECK_EVERY: usize = 10;
/// Vectors that one iteration reads or writes.
const VECTOR_PASSES: usize = 13;

pub struct Solution {
    pub iterations: usize,
    /// `|b - A x| / |b|`, computed afresh.
    pub residual: f64,
    pub seconds: f64,
    /// The memory traffic of the iterations.
    pub bytes: usize,
}

/// `a / b`, or 0 once the solution is exact and both are 0.
#[host_device]
fn ratio(a: f64, b: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a / b }
}

pub fn solve(device: &Device, matrix: &Matrix, tolerance: f64, max_iterations: usize) -> Result<Solution> {
    let n = matrix.rows();
    let vector = |label| View::<f64>::zeros(device, label, n);
    let (mut x, mut b, mut r, mut p, mut q) = (vector("x")?, vector("b")?, vector("r")?, vector("p")?, vector("q")?);
    p.fill(1.0)?;
    matrix.multiply(&p, &mut b)?;
    let scale = device.parallel_reduce("b·b", 0..n, Sum, kernel!(|i| b[i] * b[i]))?.wait()?.sqrt();
    ensure!(
        scale > 0.0 && scale.is_finite(),
        "the matrix is singular or badly scaled: its row sums have norm {scale:e}"
    );

    let bar = ProgressBar::new(100).with_style(ProgressStyle::with_template("{bar:40} {pos:>3}%  {msg}")?);
    let (start, mut iterations) = (Instant::now(), 0);
    loop {
        // The residual that the iterations update drifts from the true one, so they restart from that until it is small.
        matrix.multiply(&x, &mut q)?;
        let mut rr = device.parallel_reduce(
            "true residual",
            0..n,
            Sum,
            kernel!(|i| {
                r[i] = b[i] - q[i];
                p[i] = r[i];
                r[i] * r[i]
            }),
        )?;
        let mut residual = rr.wait()?.sqrt() / scale;
        if residual <= tolerance {
            bar.finish_and_clear();
            let bytes = iterations * (8 * VECTOR_PASSES * n + matrix.bytes());
            return Ok(Solution { iterations, residual, seconds: start.elapsed().as_secs_f64(), bytes });
        }
        while residual > tolerance || residual.is_nan() {
            ensure!(
                residual.is_finite() && iterations < max_iterations,
                "the solve did not converge: the residual is {residual:.3e} after {iterations} iterations; \
                 conjugate gradients need a symmetric positive definite matrix, and may need more --max-iterations"
            );
            for _ in 0..CHECK_EVERY.min(max_iterations - iterations) {
                matrix.multiply(&p, &mut q)?;
                let pq = device.parallel_reduce("p·q", 0..n, Sum, kernel!(|i| p[i] * q[i]))?;
                let next = device.parallel_reduce(
                    "step",
                    0..n,
                    Sum,
                    kernel!(|i| {
                        let alpha = ratio(rr.get(), pq.get());
                        x[i] += alpha * p[i];
                        r[i] -= alpha * q[i];
                        r[i] * r[i]
                    }),
                )?;
                device.parallel_for(
                    "direction",
                    0..n,
                    kernel!(|i| p[i] = r[i] + ratio(next.get(), rr.get()) * p[i]),
                )?;
                (rr, iterations) = (next, iterations + 1);
            }
            residual = rr.wait()?.sqrt() / scale;
            bar.set_position((100.0 * residual.ln() / tolerance.ln()).clamp(0.0, 100.0) as u64);
            bar.set_message(format!("iteration {iterations}, residual {residual:.1e}"));
        }
    }
}
