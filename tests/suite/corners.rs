//! Rust that is rare in kernels, where a trace could most easily mean something else.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut};

use granum::Result;
use granum::prelude::*;

use crate::harness::{map, on_every_device, refusal, same_as_rust};

#[host_device]
fn halve(n: u32) -> std::result::Result<u32, (u8, u32)> {
    if n % 2 == 1 { Err((1, n)) } else { Ok(n / 2) }
}

#[host_device]
fn quarter(n: u32) -> std::result::Result<f32, (u8, u32)> {
    Ok(halve(halve(n)?)? as f32)
}

async fn a_question_mark_passes_an_error_on(device: &Device) -> Result<()> {
    same_as_rust!(device, 0..9, |n: u32| quarter(n));
    Ok(())
}

async fn a_let_chain_tries_only_the_first_alternative(device: &Device) -> Result<()> {
    same_as_rust!(device, [(Some(0), Some(1)), (None, Some(2)), (None, None)], |pair: (Option<u32>, Option<u32>)| {
        let chained = if let (Some(a), _) | (_, Some(a)) = pair
            && a > 0
        {
            a
        } else {
            9
        };
        (chained, matches!(pair, (Some(a), _) | (_, Some(a)) if a > 0))
    });
    Ok(())
}

async fn a_branch_reads_back_an_array_of_one(device: &Device) -> Result<()> {
    same_as_rust!(device, 0..3, |k: usize| {
        let (mut bins, mut seen, last) = ([0u32; 1], 0, 0);
        if k > 0 {
            bins[k.min(last)] = 5;
            seen = bins[0];
        }
        seen
    });
    Ok(())
}

#[host_device]
fn call_twice(mut next: impl FnMut() -> u32) -> u32 {
    10 * next() + next()
}

async fn a_copy_of_a_closure_has_its_own_state(device: &Device) -> Result<()> {
    same_as_rust!(device, 0..3, |start: u32| {
        let mut count = start;
        let mut first = move || {
            count += 1;
            count
        };
        let mut second = first;
        (first(), first(), second(), call_twice(first), first(), count)
    });
    Ok(())
}

async fn closures_and_iterators_come_out_of_branches(device: &Device) -> Result<()> {
    same_as_rust!(device, 0..40, |n: u32| 'sum: {
        let shift = if n % 5 > 0 {
            let by = 100 / (n % 5 + 1);
            move |v: u32| v + by
        } else {
            break 'sum 0;
        };
        let steps = match halve(n) {
            Ok(half) => (0..1000 / half).rev(),
            Err(_) => break 'sum shift(1),
        };
        steps.map(shift).sum::<u32>()
    });
    Ok(())
}

/// It counts the times that it has lent a cell.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Row {
    cells: [Cell; 2],
    loans: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Cell(u32);

#[host_device]
impl Cell {
    fn bump(&mut self) {
        self.0 += 1;
    }

    fn value(&self) -> u32 {
        self.0
    }
}

#[host_device]
impl Index<usize> for Row {
    type Output = Cell;

    fn index(&self, at: usize) -> &Cell {
        &self.cells[at]
    }
}

#[host_device]
impl IndexMut<usize> for Row {
    fn index_mut(&mut self, at: usize) -> &mut Cell {
        self.loans += 1;
        &mut self.cells[at]
    }
}

#[host_device]
fn bump_second(row: &mut Row) {
    if row[0].value() > 0 {
        row[1].bump();
    }
}

async fn a_mutating_method_goes_through_index_mut(device: &Device) -> Result<()> {
    let mut rows = View::from_slice(device, "rows", &[Row { cells: [Cell(3), Cell(4)], loans: 0 }])?;
    device.parallel_for("bump", 0..1, kernel!(|i| bump_second(&mut rows[i])))?;
    assert_eq!(rows.read().await?, [Row { cells: [Cell(3), Cell(5)], loans: 1 }]);
    Ok(())
}

#[derive(Clone, Copy, Debug, Element)]
enum Base {
    A,
    C,
    N,
}

/// `N` stands for any base.
#[host_device]
impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        matches!((*self, *other), (Base::N, _) | (_, Base::N) | (Base::A, Base::A) | (Base::C, Base::C))
    }
}

#[host_device]
fn is_fast() -> bool {
    const MODE: &str = "fast";
    MODE == "fast" && MODE != "slow"
}

async fn patterns_and_texts_compare_what_they_are(device: &Device) -> Result<()> {
    same_as_rust!(device, [Base::A, Base::C, Base::N], |base: Base| (
        matches!(base, Base::A),
        base == Base::A,
        is_fast()
    ));
    Ok(())
}

#[host_device]
fn describe(weights: &[u32]) -> u32 {
    match weights {
        [] => 0,
        [only] => *only,
        [first, .., last] => 100 * first + last,
    }
}

#[host_device]
fn compare(a: &[u32], b: &[u32]) -> (bool, bool) {
    (a == b, a < b)
}

async fn slices_have_their_own_lengths(device: &Device) -> Result<()> {
    same_as_rust!(device, 0..6, |n: u32| {
        let (short, mut long) = ([n, 2], [n, 2, 3, 4]);
        long[3] += n;
        let chosen: &[u32] = if n > 3 {
            &short
        } else if n > 0 {
            &long
        } else {
            &[7]
        };
        let measures =
            (chosen.len(), chosen[chosen.len() - 1], chosen.iter().rev().fold(0, |sum, item| 10 * sum + item));
        (measures, [describe(&[]), describe(&[n]), describe(&long)], [compare(&short, &long), compare(&long, &short)])
    });
    Ok(())
}

#[allow(clippy::needless_late_init)]
async fn writes_reach_temporaries_and_arrays_of_options(device: &Device) -> Result<()> {
    same_as_rust!(device, 1..3, |n: u32| {
        let mut slots: [Option<u32>; 3] = std::array::from_fn(|k| (k > 0).then(|| 6 / n));
        if let Some(value) = &mut slots[1] {
            *value += 1;
        }
        let taken = slots[2].take();
        let mut bumped = 0;
        if let Some(ref mut cell) = Some(Cell(n)) {
            cell.bump();
            bumped = cell.value();
        }
        let (cell, quotient) = (Cell(n), [n, 1]);
        let picked;
        if n < 5 {
            picked = &quotient[(6 / n) as usize % 2];
            bumped += 1;
        } else {
            abort("n is small");
        }
        (slots, taken, bumped, *picked, Some(&cell).filter(|cell| cell.0 > 1).is_some())
    });
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Total(f32);

impl Eq for Total {}

#[host_device]
impl Ord for Total {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

#[host_device]
impl PartialOrd for Total {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

async fn an_order_can_be_written_as_cmp(device: &Device) -> Result<()> {
    same_as_rust!(device, [-0.0, 0.0, f32::NAN], |x: f32| (Total(x).cmp(&Total(0.0)), Total(x) < Total(0.0)));
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Metres(f32);

impl std::ops::Deref for Metres {
    type Target = f32;

    fn deref(&self) -> &f32 {
        &self.0
    }
}

impl PartialEq<f32> for Metres {
    fn eq(&self, other: &f32) -> bool {
        self.0 == *other
    }
}

#[derive(Clone, Copy, PartialEq, Element)]
struct Descending<T: Copy>(T);

#[host_device]
impl<T: Real> PartialOrd for Descending<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

mod own {
    pub fn max(a: u32, _: u32) -> u32 {
        a
    }
}

async fn what_a_trace_cannot_follow_is_refused(device: &Device) -> Result<()> {
    let mixed = refusal(map(device, &[2.0], kernel!(|x| Metres(x) == 1.0)).await);
    assert!(mixed.contains("between `Metres` and another type is host-only"), "{mixed}");
    same_as_rust!(device, [0.0, 2.0], |x: f32| (Descending(x) < Descending(1.0), Descending(x) == Descending(2.0)));
    let nested = refusal(map(device, &[2.0f32], kernel!(|x| (Descending(x), 0) < (Descending(1.0), 0))).await);
    assert!(nested.contains("`impl PartialOrd for Descending`") && nested.contains("bounds on the type"), "{nested}");
    assert!(refusal(map(device, &[Metres(2.0)], kernel!(|length: Metres| *length)).await).contains("`Deref`"));
    let qualified = refusal(map(device, &[4], kernel!(|n| own::max(n, 9))).await);
    assert!(qualified.contains("`max` is a host function"), "{qualified}");
    Ok(())
}

on_every_device!(
    a_question_mark_passes_an_error_on,
    a_let_chain_tries_only_the_first_alternative,
    a_branch_reads_back_an_array_of_one,
    a_copy_of_a_closure_has_its_own_state,
    closures_and_iterators_come_out_of_branches,
    a_mutating_method_goes_through_index_mut,
    patterns_and_texts_compare_what_they_are,
    slices_have_their_own_lengths,
    writes_reach_temporaries_and_arrays_of_options,
    an_order_can_be_written_as_cmp,
    what_a_trace_cannot_follow_is_refused,
);
