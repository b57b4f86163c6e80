//! Collecting a filter.

use std::fmt::Debug;

use granum::prelude::*;
use granum::{Error, Result};

use super::{arrangements, samples};
use crate::harness::on_every_device;

async fn the_rest_of_the_target_is_untouched(device: &Device) -> Result<()> {
    for values in samples() {
        let (x, mut expected) = (View::from_slice(device, "x", &values)?, vec![u32::MAX; values.len() + 3]);
        let mut target = View::from_slice(device, "target", &expected)?;
        let count = x.par_iter().filter(kernel!(|v| v & 1 == 1)).collect_into(&mut target.slice_mut(1..)?)?;
        let kept: Vec<_> = values.iter().copied().filter(|v| v & 1 == 1).collect();
        expected[1..][..kept.len()].copy_from_slice(&kept);
        assert_eq!(count.await?, kept.len());
        assert!(target.read().await? == expected, "{} items", values.len());
    }
    Ok(())
}

async fn compacts<T: Element + PartialEq + Debug>(device: &Device, make: impl Fn(u32) -> T) -> Result<()> {
    for values in arrangements(9001) {
        let items: Vec<_> = values.iter().map(|&bits| (bits % 3 != 1).then(|| make(bits))).collect();
        let source = View::from_slice(device, "items", &items)?;
        let kept = source.par_iter().filter_map(kernel!(|item| item)).collect_async("kept").await?;
        assert!(kept.read().await?.into_iter().eq(items.into_iter().flatten()));
    }
    Ok(())
}

async fn items_have_any_size(device: &Device) -> Result<()> {
    compacts(device, |_| ()).await?;
    compacts(device, |bits| bits as u8).await?;
    compacts(device, |bits| bits as u16).await?;
    compacts(device, |bits| f64::from(bits) / 3.0).await?;
    compacts(device, |bits| (bits as u16, bits, bits % 2 == 0)).await?;
    compacts(device, |bits| std::array::from_fn::<_, 11, _>(|k| bits ^ k as u32)).await
}

/// Large enough for the whole fours of each row to be worth a dispatch of their own, which would change the order.
async fn rows_stay_in_order(device: &Device) -> Result<()> {
    let values: Vec<u32> = (0..600 * 500).collect();
    let grid = View::from_shape(device, "grid", [600, 500], &values)?;
    let kept = grid.slice_axis(1, ..498)?.par_iter().filter(kernel!(|v| v % 3 > 0)).collect_async("kept").await?;
    assert!(kept.read().await?.into_iter().eq(values.into_iter().filter(|v| v % 500 < 498 && v % 3 > 0)));
    Ok(())
}

async fn a_filter_can_keep_nothing(device: &Device) -> Result<()> {
    let nothing = device.par_iter(0..5000).filter(kernel!(|_| false)).collect_async("nothing").await?;
    assert_eq!((nothing.len(), nothing.par_iter().sum()?.await?), (0, 0));
    Ok(())
}

/// Fused with the sum, a product would leave its rounding error, which is seldom zero.
async fn every_pass_rounds_a_product_alike(device: &Device) -> Result<()> {
    let rows: Vec<_> = (0..9000).map(|k| k as f32 / 7.0).map(|a| (a, -(a * a), f64::from(a) / 3.0)).collect();
    let x = View::from_slice(device, "x", &rows)?;
    let exact = x.par_iter().filter_map(kernel!(|(a, b, c)| (a * a + b == 0.0).then_some(c * c)));
    assert!(exact.collect_async("exact").await?.read().await?.into_iter().eq(rows.iter().map(|row| row.2 * row.2)));
    Ok(())
}

async fn a_collected_filter_cannot_write(device: &Device) -> Result<()> {
    let (mut log, mut target) = (View::<u32>::zeros(device, "log", 4)?, View::zeros(device, "target", 4)?);
    let writes = kernel!(|i: usize| {
        log[i] += 1;
        true
    });
    let result = device.par_iter(0..4).filter(writes).collect_into(&mut target);
    assert!(matches!(result, Err(Error::Kernel { reason, .. }) if reason.contains("cannot write to a view")));
    Ok(())
}

/// Source and target are each above the 128 MiB of a binding.
async fn views_can_be_larger_than_a_binding(device: &Device) -> Result<()> {
    let len = (1 << 20) + (1 << 17) + 5;
    let source = device.par_iter(0..len).map(kernel!(|i| [i as u64; 16])).collect("source")?;
    let mut target = View::zeros(device, "target", len)?;
    let count = source.par_iter().filter(kernel!(|item: [u64; 16]| item[0] % 16 > 0)).collect_into(&mut target)?;
    assert_eq!(count.await?, (0..len).filter(|i| i % 16 > 0).count());
    let ends = target.par_iter().map(kernel!(|item: [u64; 16]| item[0] + item[15])).collect("ends")?;
    let expected = (0..len as u64).filter(|i| i % 16 > 0).map(|i| 2 * i).chain(std::iter::repeat(0));
    assert!(ends.read().await?.into_iter().eq(expected.take(len)));
    Ok(())
}

on_every_device!(
    the_rest_of_the_target_is_untouched,
    items_have_any_size,
    rows_stay_in_order,
    a_filter_can_keep_nothing,
    every_pass_rounds_a_product_alike,
    a_collected_filter_cannot_write,
    views_can_be_larger_than_a_binding,
);
