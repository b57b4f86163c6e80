//! `parallel_reduce`

use granum::Result;
use granum::prelude::*;
use granum::reducers::{Monoid, Reduction};

use crate::harness::{assert_alike, map, on_every_device, random};

pub async fn reduce<T: Element, R: Reduction<T>>(device: &Device, reducer: R, items: &[T]) -> Result<R::Output> {
    let view = View::from_slice(device, "items", items)?;
    device.parallel_reduce("reduce", 0..items.len(), reducer, kernel!(|i| view[i]))?.await
}

/// Lengths around the sizes of subgroups, workgroups, tiles and blocks.
pub fn boundaries() -> impl Iterator<Item = usize> {
    [4, 8, 32, 64, 256, 512, 1024, 2048, 3072, 4096, 8192, 16384, 1 << 17, 3 << 16]
        .into_iter()
        .flat_map(|size| size - 2..=size + 2)
        .chain([0, 1])
}

pub type Matrix = [u32; 4];

#[derive(Clone, Copy, Element)]
pub struct MatrixProduct;

#[host_device]
impl Reducer for MatrixProduct {
    type Value = Matrix;

    fn identity(&self) -> Matrix {
        [1, 0, 0, 1]
    }

    fn join(&self, a: Matrix, b: Matrix) -> Matrix {
        std::array::from_fn(|k| a[k & 2].wrapping_mul(b[k & 1]).wrapping_add(a[k | 1].wrapping_mul(b[k | 2])))
    }
}

/// Matrices of determinant 1, whose products never collapse to zero.
pub fn matrices(count: usize) -> Vec<Matrix> {
    random(3)
        .take(count)
        .map(|bits| (bits as u32, (bits >> 32) as u32))
        .map(|(p, q)| [p.wrapping_mul(q).wrapping_add(1), p, q, 1])
        .collect()
}

async fn every_length_counts_each_item_once(device: &Device) -> Result<()> {
    let values: Vec<u32> = random(4).take(1 << 18).map(|bits| bits as u32 % 1000).collect();
    let view = View::from_slice(device, "values", &values)?;
    for n in boundaries() {
        for start in [0, 3] {
            let (count, sum) =
                device.parallel_reduce("sum", start..start + n, (Sum, Sum), kernel!(|i| (1.0f32, view[i])))?.await?;
            assert_eq!((count, sum), (n as f32, values[start..][..n].iter().sum()), "{n} items from {start}");
        }
    }
    Ok(())
}

async fn extremes_start_from_infinity_and_propagate_nan(device: &Device) -> Result<()> {
    for value in [-1.0, f32::NEG_INFINITY, f32::MIN, f32::INFINITY] {
        assert_eq!(reduce(device, Max, &[value]).await?, value);
        assert_eq!(reduce(device, MinMax, &[value]).await?, (value, value));
        assert_eq!(reduce(device, MinMaxLoc, &[value; 3]).await?, Some(((value, 0), (value, 0))));
    }
    for (len, at) in [(3, 0), (3, 1), (3, 2), (5000, 1234)] {
        let mut items: Vec<_> = (0..len).map(|i| i as f32).collect();
        (items[at], items[len - 1]) = (f32::NAN, f32::NAN);
        let (least, most) = reduce(device, MinMax, &items).await?;
        let (min, max) = reduce(device, MinMaxLoc, &items).await?.unwrap();
        assert!(least.is_nan() && most.is_nan() && min.0.is_nan() && max.0.is_nan());
        assert_eq!((min.1, max.1), (at, at));
    }
    Ok(())
}

async fn ties_go_to_the_first_or_the_last(device: &Device) -> Result<()> {
    assert_eq!(reduce(device, MaxLoc, &[1u32; 20]).await?, Some((1, 0)));
    assert_eq!(reduce(device, MaxLoc, &[0u32]).await?, Some((0, 0)));
    assert_eq!(reduce(device, MinLastLoc, &[[1, 5], [2, 4], [1, 6]]).await?, [Some((1, 2)), Some((4, 1))]);
    let items: Vec<_> = random(5).take(70_001).map(|bits| (bits % 5000) as i64 - 2500).collect();
    let view = View::from_slice(device, "items", &items)?;
    let reducers = (MinFirstLoc, MaxFirstLoc, MinLastLoc, MaxLastLoc, MinMaxFirstLastLoc, FirstLoc, LastLoc);
    let found = device.parallel_reduce(
        "all",
        10..items.len(),
        reducers,
        kernel!(|i| {
            let item = view[i];
            (item, item, item, item, item, item == 7, item == 7)
        }),
    )?;
    let first = |value| (10..items.len()).find(|&i| items[i] == value).map(|i| (value, i));
    let last = |value| (10..items.len()).rfind(|&i| items[i] == value).map(|i| (value, i));
    let (min, max) = (*items[10..].iter().min().unwrap(), *items[10..].iter().max().unwrap());
    let expected = (
        first(min),
        first(max),
        last(min),
        last(max),
        first(min).zip(last(max)),
        first(7).map(|at| at.1),
        last(7).map(|at| at.1),
    );
    assert_eq!(found.await?, expected);
    Ok(())
}

async fn an_empty_range_gives_the_identity(device: &Device) -> Result<()> {
    let reducers = (Sum, Prod, Min, Max, BAnd, LOr, MinLoc, LastLoc);
    for (end, expected) in [
        (4, (5, 5.0, 5.0, 5, 5, true, Some((5, 3)), Some(3))),
        (3, (0, 1.0, f32::INFINITY, i8::MIN, 255, false, None, None)),
    ] {
        let actual = device.parallel_reduce(
            "all",
            3..end,
            reducers,
            kernel!(|_| (5u64, 5.0f32, 5.0f32, 5i8, 5u8, true, 5u16, true)),
        )?;
        assert_eq!(actual.await?, expected);
    }
    assert_eq!(device.parallel_reduce("thin", [0..usize::MAX, 0..0, 0..usize::MAX], Sum, kernel!(|_| 1u32))?.await?, 0);
    Ok(())
}

async fn identities_change_nothing(device: &Device) -> Result<()> {
    #[host_device]
    fn joined<Op, T: Monoid<Op>>(_: Op, x: T) -> [T; 2] {
        [T::apply(T::IDENTITY, x), T::apply(x, T::IDENTITY)]
    }
    macro_rules! rows {
        ($([$($type:ty),*] $ops:tt $values:expr;)*) => {$($(rows!(@ $type, $ops, $values);)*)*};
        (@ $type:ty, [$($op:ident)*], $values:expr) => {
            let values: Vec<$type> = $values;
            let actual = map(device, &values, kernel!(|x| [$(joined($op, x)),*])).await?;
            assert_alike(&values, &actual, values.iter().map(|&x| [$({ let _ = $op; [x; 2] }),*]));
        };
    }
    rows! {
        [u8, i8, u16, i16, u32, i32, u64, i64, usize, isize] [Sum Prod Min Max BAnd BOr BXor]
            [0, 1, -1, 0x7f, -0x80, 0x7fff, -0x8000, 0x7fff_ffff, -0x8000_0000, i64::MAX, i64::MIN].map(|x| x as _).to_vec();
        [f32, f64] [Sum Prod Min Max] [0.0, -2.5, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(|x| x as _).to_vec();
        [bool] [Min Max BAnd BOr BXor LAnd LOr] vec![false, true];
    }
    Ok(())
}

async fn operands_keep_their_order(device: &Device) -> Result<()> {
    let items = matrices(200_000);
    for n in [1, 1000, 100_000, 200_000] {
        let serial = items[..n].iter().fold([1, 0, 0, 1], |a, &b| MatrixProduct.join(a, b));
        assert_eq!(reduce(device, MatrixProduct, &items[..n]).await?, serial);
    }
    Ok(())
}

async fn sums_are_accurate_and_repeatable(device: &Device) -> Result<()> {
    assert_eq!(device.parallel_reduce("hundreds", 0..1_000_000, Sum, kernel!(|_| 100.0f32))?.await?, 1e8);
    // Equal terms are the worst case, since their rounding errors do not cancel.
    let n = if cfg!(debug_assertions) { 1 << 22 } else { 1 << 28 };
    for term in [0.1f32, 0.7, 1.0 / 3.0] {
        let sum = device.parallel_reduce("equal", 0..n, Sum, kernel!(|_| term))?.await?;
        assert!((f64::from(sum) / (f64::from(term) * n as f64) - 1.0).abs() < 2e-6, "{term} gave {sum}");
    }
    let items: Vec<_> = random(6).take(300_001).map(|bits| bits as i32 as f32).collect();
    let (first, shifted) =
        (reduce(device, Sum, &items).await?, View::from_slice(device, "shifted", &[&[0.0], &items[..]].concat())?);
    let unaligned = shifted.slice(1..)?;
    assert_eq!(
        device.parallel_reduce("again", 0..items.len(), Sum, kernel!(|i| unaligned[i]))?.await?.to_bits(),
        first.to_bits()
    );
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct SumModulo(u32);

#[host_device]
impl Reducer for SumModulo {
    type Value = u32;
    const COMMUTATIVE: bool = true;

    fn identity(&self) -> u32 {
        0
    }

    fn join(&self, a: u32, b: u32) -> u32 {
        (a + b) % self.0
    }
}

async fn arrays_and_reducers_with_state(device: &Device) -> Result<()> {
    let n = 50_000;
    let residues =
        device.parallel_reduce("residues", 0..n, [SumModulo(7), SumModulo(1001)], kernel!(|i| [i as u32; 2]))?;
    assert_eq!(residues.await?, [7, 1001].map(|modulus| (n * (n - 1) / 2 % modulus) as u32));
    let histogram = device.parallel_reduce(
        "histogram",
        0..n,
        Sum,
        kernel!(|i| {
            let mut counts = [0u32; 40];
            counts[i * i % 40] = 1;
            counts
        }),
    )?;
    assert_eq!(histogram.await?, std::array::from_fn(|bin| (0..n).filter(|i| i * i % 40 == bin).count() as u32));
    Ok(())
}

async fn ranges_of_several_axes(device: &Device) -> Result<()> {
    let nearest = device.parallel_reduce(
        "nearest",
        [2..300, 5..77],
        MinLoc,
        kernel!(|[i, j]| i.abs_diff(250) + j.abs_diff(9)),
    )?;
    assert_eq!(nearest.await?, Some((0, [250, 9])));
    let items = matrices(2 * 3 * 4 * 5 * 6 * 7);
    let view = View::from_shape(device, "items", [2, 3, 4, 5, 6, 7], &items)?;
    let product = device.parallel_reduce(
        "product",
        [0..2, 0..3, 0..4, 0..5, 0..6, 0..7],
        MatrixProduct,
        kernel!(|index| view[index]),
    )?;
    assert_eq!(product.await?, items.iter().fold([1, 0, 0, 1], |a, &b| MatrixProduct.join(a, b)));
    Ok(())
}

async fn code_that_is_generic_over_reals_can_reduce(device: &Device) -> Result<()> {
    async fn statistics<T: Real>(x: View<T>) -> Result<(T, (T, T))> {
        x.device().parallel_reduce("statistics", 0..x.len(), (Sum, MinMax), kernel!(|i| (x[i] * x[i], x[i])))?.await
    }
    assert_eq!(statistics(View::from_slice(device, "x", &[3.0f32, -4.0])?).await?, (25.0, (-4.0, 3.0)));
    assert_eq!(statistics(View::from_slice(device, "x", &[0.5f64])?).await?, (0.25, (0.5, 0.5)));
    Ok(())
}

async fn values_feed_later_kernels(device: &Device) -> Result<()> {
    let mut x = View::from_slice(device, "x", &[4.0f32, 2.0, 10.0])?;
    let mut values = Vec::new();
    for _ in 0..600 {
        let both = device.parallel_reduce("both", 0..3, (Sum, MinLoc), kernel!(|i| (x[i], x[i])))?;
        device.parallel_for(
            "raise",
            0..3,
            kernel!(|i| if both.get().1.unwrap().1 == i {
                x[i] += 1.0
            }),
        )?;
        values.push(both);
    }
    for (step, value) in values.iter().enumerate().step_by(97) {
        assert_eq!(value.await?.0, 16.0 + step as f32);
    }
    assert_eq!(x.read().await?, [206.0, 205.0, 205.0]);
    Ok(())
}

on_every_device!(
    every_length_counts_each_item_once,
    extremes_start_from_infinity_and_propagate_nan,
    ties_go_to_the_first_or_the_last,
    an_empty_range_gives_the_identity,
    identities_change_nothing,
    operands_keep_their_order,
    sums_are_accurate_and_repeatable,
    arrays_and_reducers_with_state,
    ranges_of_several_axes,
    code_that_is_generic_over_reals_can_reduce,
    values_feed_later_kernels,
);

#[cfg(not(target_family = "wasm"))]
#[test]
fn the_number_of_threads_does_not_change_the_bits() {
    let device = Device::with_options(&granum::DeviceOptions::default().backend(granum::Backend::Cpu)).unwrap();
    let items: Vec<_> = random(7).take(1_000_003).map(|bits| bits as i32 as f32).collect();
    let run = || {
        let mut view = View::from_slice(&device, "items", &items).unwrap();
        let sum = device.parallel_reduce("sum", 0..items.len(), Sum, kernel!(|i| view[i])).unwrap().wait().unwrap();
        (sum, view.inclusive_scan(Sum).unwrap().wait().unwrap(), view.to_vec().unwrap())
    };
    let [one, others @ ..] =
        [1, 2, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run));
    assert!(others.iter().all(|other| *other == one));
}

#[cfg(all(debug_assertions, not(target_family = "wasm")))]
#[test]
fn a_large_accumulator_fits_a_threads_stack() -> Result<()> {
    let device = Device::with_options(&granum::DeviceOptions::default().backend(granum::Backend::Cpu))?;
    let one_hot = kernel!(|i: usize| {
        let mut counts = [0u32; 4096];
        counts[i % 7] = 1;
        counts
    });
    assert_eq!(device.parallel_reduce("counts", 0..100, Sum, one_hot)?.wait()?[..8], [15, 15, 14, 14, 14, 14, 14, 0]);
    Ok(())
}
