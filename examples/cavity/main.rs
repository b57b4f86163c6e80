//! The lid-driven cavity at a Reynolds number of 100, by lattice Boltzmann.
//!
//! It is checked against Tables I and II of Ghia, Ghia and Shin, "High-Re Solutions for Incompressible Flow Using the
//! Navier-Stokes Equations and a Multigrid Method", Journal of Computational Physics 48 (1982).

mod lattice;

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use granum::Device;
use lattice::{Cavity, LID};

/// Positions on the vertical centre line, in 128ths, and `u` there.
const U: ([u8; 15], [f32; 15]) = (
    [125, 124, 123, 122, 109, 94, 79, 64, 58, 36, 22, 13, 9, 8, 7],
    [
        0.84123, 0.78871, 0.73722, 0.68717, 0.23151, 0.00332, -0.13641, -0.20581, -0.21090, -0.15662, -0.10150,
        -0.06434, -0.04775, -0.04192, -0.03717,
    ],
);
/// The same for `v` on the horizontal one.
const V: ([u8; 15], [f32; 15]) = (
    [124, 123, 122, 121, 116, 110, 103, 64, 30, 29, 20, 12, 10, 9, 8],
    [
        -0.05906, -0.07391, -0.08864, -0.10313, -0.16914, -0.22445, -0.24533, 0.05454, 0.17527, 0.17507, 0.16077,
        0.12317, 0.10890, 0.10091, 0.09233,
    ],
);
/// In units of the lid's speed. The tables themselves are good to about 0.01.
const TOLERANCE: f32 = 0.015;
/// The flow is steady once the lid has crossed the cavity so many times.
const CROSSINGS: f32 = 20.0;

/// Simulates a lid-driven cavity, and draws it. GRANUM_DEVICE chooses the device.
#[derive(Parser)]
struct Arguments {
    /// Cells along each side
    #[arg(long, default_value_t = 128, value_parser = clap::value_parser!(u16).range(32..))]
    side: u16,
    /// The picture to write
    #[arg(long, default_value = "cavity.png")]
    output: PathBuf,
}

/// The largest difference from `table` of a line of cells, between whose centres it interpolates.
fn worst_difference(side: usize, line: impl Fn(usize) -> f32, (positions, table): ([u8; 15], [f32; 15])) -> f32 {
    let differences = positions.into_iter().zip(table).map(|(position, expected)| {
        let at = f32::from(position) / 128.0 * side as f32 - 0.5;
        (line(at as usize) * (1.0 - at.fract()) + line(at as usize + 1) * at.fract() - expected).abs()
    });
    differences.max_by(f32::total_cmp).expect("the table has entries")
}

/// Draws the speed as colour, with bands along the streamlines.
fn draw(velocities: &[[f32; 2]], side: usize, file: File) -> Result<()> {
    let (mut stream, mut rows) = (vec![0.0; side], Vec::new());
    for row in velocities.chunks(side) {
        let pixels = row.iter().zip(&mut stream).flat_map(|([u, v], stream)| {
            *stream += u / side as f32;
            let (speed, shade) = (u.hypot(*v).sqrt(), 0.85 + 0.15 * (150.0 * stream.abs().sqrt()).cos());
            [speed, 0.2 + 0.7 * speed * speed, 0.7 - 0.5 * speed].map(|channel| (255.0 * shade * channel) as u8)
        });
        rows.push(pixels.collect::<Vec<_>>());
    }
    rows.reverse();
    let mut encoder = png::Encoder::new(BufWriter::new(file), side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rows.concat())?;
    Ok(writer.finish()?)
}

fn main() -> Result<()> {
    let (arguments, device) = (Arguments::parse(), Device::new()?);
    let (side, cannot_write) = (usize::from(arguments.side), || format!("cannot write {}", arguments.output.display()));
    let picture = File::create(&arguments.output).with_context(cannot_write)?;
    let (mut cavity, steps) = (Cavity::at_rest(&device, side)?, (CROSSINGS * side as f32 / LID) as usize);

    let start = Instant::now();
    (0..steps).try_for_each(|_| cavity.step())?;
    let (velocities, seconds) = (cavity.velocities()?, start.elapsed().as_secs_f64());

    let middle = |cell: &dyn Fn(usize) -> f32| 0.5 * (cell((side - 1) / 2) + cell(side / 2));
    let u = worst_difference(side, |y| middle(&|x| velocities[y * side + x][0]), U);
    let v = worst_difference(side, |x| middle(&|y| velocities[y * side + x][1]), V);
    println!("device:     {device}");
    println!("difference: {u:.4} in u and {v:.4} in v from Ghia, Ghia and Shin, at worst");
    println!(
        "time:       {seconds:.3} s, {:.1} million cell updates a second",
        (steps * side * side) as f64 / seconds / 1e6
    );
    draw(&velocities, side, picture).with_context(cannot_write)?;
    println!("picture:    {}", arguments.output.display());
    ensure!(u <= TOLERANCE && v <= TOLERANCE, "the flow differs from the tables by more than {TOLERANCE}");
    Ok(())
}
