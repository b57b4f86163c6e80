use granum::prelude::*;

#[host_device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn constructs(device: &Device, x: &View<f32>) {
    let _ = device.parallel_for("launch", 0..4, kernel!(|_| device.parallel_for("inner", 0..4, 0)));
    let _ = device.parallel_for("allocate", 0..4, kernel!(|i| drop(vec![i])));
    let _ = device.parallel_for("macro", 0..4, kernel!(|i| dbg!(i)));
    let _ = device.parallel_for("slice", 0..4, kernel!(|i| x[i..][0]));
    let _ = device.parallel_for("unsafe", 0..4, kernel!(|_| unsafe {}));
    let _ = device.parallel_for("break", 0..4, kernel!(|_| break));
    let _ = device.parallel_for("closure", 0..4, kernel!(x[0]));
    let _ = device.parallel_for("cfg", 0..4, kernel!(|_| { #[cfg(unix)] if_on_host! {} }));
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[host_device]
fn is_at_limit(n: u32) -> bool {
    matches!(n, limit)
}

#[host_device]
fn converts_an_error(small: std::result::Result<u8, u8>) -> std::result::Result<u8, u32> {
    Ok(small?)
}

#[host_device]
fn swaps_references(a: u32, b: u32) -> u32 {
    let (mut first, mut second) = (&a, &b);
    std::mem::swap(&mut first, &mut second);
    *first
}

fn main() {}
