//! Views too large for a processor's caches, which the CPU reads and writes in ways of their own.

use granum::prelude::*;
use granum::{Backend, DeviceOptions, Error, Result};

/// Enough of [`Wide`] to fill a cache of 32 MiB.
const LEN: usize = (1 << 21) + 12_345;
const OLD: Wide = (7, 8);

type Wide = (u64, u64);

fn cpu() -> Result<Device> {
    Device::with_options(&DeviceOptions::default().backend(Backend::Cpu))
}

fn assert_all<T: Element + PartialEq + std::fmt::Debug>(view: &View<T>, expected: impl Fn(usize) -> T) {
    for (i, value) in view.to_vec().unwrap().into_iter().enumerate() {
        assert_eq!(value, expected(i), "at {i} of {}", view.label());
    }
}

#[test]
fn replacing_elements_leaves_their_neighbours() -> Result<()> {
    let device = cpu()?;
    let mut wide = View::from_slice(&device, "wide", &vec![OLD; LEN])?;
    let mut narrow = View::from_slice(&device, "narrow", &vec![[9u8; 3]; LEN])?;
    let mut part = narrow.slice_mut(1..)?;
    let both = kernel!(|i: usize| {
        assert!(i < LEN);
        if i % 2 == 0 {
            wide[i + 2] = (i as u64, 0)
        } else {
            wide[i + 2] = (0, i as u64)
        }
        part[i] = [i as u8, (i >> 8) as u8, 1];
    });
    device.parallel_for("both", 1..LEN - 5, both)?;
    let new = |i: usize| if i.is_multiple_of(2) { (i as u64, 0) } else { (0, i as u64) };
    assert_all(&wide, |i| if (3..LEN - 3).contains(&i) { new(i - 2) } else { OLD });
    assert_all(&narrow, |i| if (2..LEN - 4).contains(&i) { [(i - 1) as u8, ((i - 1) >> 8) as u8, 1] } else { [9; 3] });

    let mut copy = View::<Wide>::zeros(&device, "copy", LEN)?;
    let source = wide.slice(2..)?;
    copy.slice_mut(1..LEN - 1)?.copy_from(&source)?;
    assert_all(&copy, |i| if (1..LEN - 1).contains(&i) { wide.get(i + 1).unwrap() } else { (0, 0) });
    Ok(())
}

#[test]
fn replacing_a_box_leaves_its_edges() -> Result<()> {
    let (device, [rows, columns]) = (cpu()?, [2200, 1003]);
    let mut grid = View::from_shape(&device, "grid", [rows, columns], &vec![OLD; rows * columns])?;
    let (inner_rows, inner_columns) = (1..rows - 1, 3..columns - 2);
    let inside = [inner_rows.clone(), inner_columns.clone()];
    device.parallel_for("inside", inside, kernel!(|[i, j]| grid[[i, j]] = (i as u64, j as u64)))?;
    for (position, cell) in grid.to_vec()?.into_iter().enumerate() {
        let (i, j) = (position / columns, position % columns);
        let is_inside = inner_rows.contains(&i) && inner_columns.contains(&j);
        assert_eq!(cell, if is_inside { (i as u64, j as u64) } else { OLD });
    }
    Ok(())
}

#[test]
fn what_an_iteration_does_not_store_stays() -> Result<()> {
    let (device, old) = (cpu()?, vec![OLD; LEN]);
    let [mut guarded, mut field, mut searched, mut returned] =
        ["guarded", "field", "searched", "returned"].map(|label| View::from_slice(&device, label, &old).unwrap());
    let some = kernel!(|i: usize| {
        if i % 3 == 0 {
            guarded[i] = (1, 1);
        }
        field[i].1 = 1;
        for _ in 0..i % 3 {
            searched[i] = (1, 1);
        }
        if i % 3 == 1 {
            return;
        }
        returned[i] = (1, 1);
    });
    device.parallel_for("some", 0..LEN, some)?;
    assert_all(&guarded, |i| if i % 3 == 0 { (1, 1) } else { OLD });
    assert_all(&field, |_| (7, 1));
    assert_all(&searched, |i| if i % 3 == 0 { OLD } else { (1, 1) });
    assert_all(&returned, |i| if i % 3 == 1 { OLD } else { (1, 1) });
    Ok(())
}

#[test]
fn an_abort_names_its_index_and_leaves_only_old_and_new_values() -> Result<()> {
    let (device, bad) = (cpu()?, 1_500_001);
    let mut wide = View::from_slice(&device, "wide", &vec![OLD; LEN])?;
    let failing = kernel!(|i: usize| {
        assert!(i != bad);
        wide[i] = (i as u64, 0);
    });
    let error = device.parallel_for("failing", 0..LEN, failing).and_then(|()| device.fence()).unwrap_err();
    assert!(matches!(&error, Error::Abort(report) if report.index.to_string() == "1500001"), "{error}");
    wide.clear_poison();
    assert!((0..).zip(wide.to_vec()?).all(|(i, value)| value == OLD || value == (i, 0)));
    Ok(())
}

#[test]
fn a_reduction_of_one_view_sees_each_item_at_its_index() -> Result<()> {
    let device = cpu()?;
    let values: Vec<Wide> = (0..LEN as u64).map(|i| (i.abs_diff(1_234_567), i)).collect();
    let wide = View::from_slice(&device, "wide", &values)?;
    let least = device.parallel_reduce("least", 3..LEN, MinLoc, kernel!(|i| wide[i].0))?;
    assert_eq!(least.wait()?, Some((0, 1_234_567)));
    let total = device.parallel_reduce("total", 3..LEN, Sum, kernel!(|i| wide[i].1))?;
    assert_eq!(total.wait()?, (3..LEN as u64).sum());
    Ok(())
}

#[test]
fn zeros_are_zero_in_memory_that_was_used() -> Result<()> {
    let device = cpu()?;
    for len in [3_000_000, 2_900_001, 3_000_000] {
        let mut bytes = View::<u8>::zeros(&device, "bytes", len)?;
        assert!(bytes.as_slice()? == vec![0; len]);
        bytes.as_mut_slice()?.fill(0xff);
    }
    Ok(())
}
