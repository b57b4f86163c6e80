//! Splits rows by their top digit, in one pass over memory.
//!
//! Each thread gathers the rows of each digit in a small buffer and writes whole cache lines (Wassenberg and Sanders,
//! "Engineering a Multi-core Radix Sort", 2011). Thousands of digits then cost little more than a few, and buckets
//! whose starts share a cache set do not evict each other.

use std::ops::Range;

use granum_runtime::cpu::PastCaches;

use super::crew::Crew;
use super::rows::{RawRows, Rows};
use super::survey::Digit;
use crate::Element;
use crate::cpu::with_best_instructions;
use crate::sort::key::Word;

/// Bytes of the wider of the keys and the values in a digit's buffer.
const BUFFER_BYTES: usize = 128;
/// Rows that take less memory than this stay in the caches, so buffers would only add a copy.
const WORTH_BUFFERS: usize = 1 << 21;

/// For each piece of `keys`, how many have each value of `digit`.
pub fn count<W: Word>(keys: &[W], digit: Digit, crew: Crew) -> Vec<Vec<usize>> {
    crew.map(keys.chunks(crew.piece(keys.len())), |piece| {
        // Keys take turns between two counters, so that a run of one digit does not wait on one of them.
        let mut counts = vec![[0usize; 2]; digit.radix()];
        with_best_instructions::<false, _>(
            #[inline(always)]
            || {
                let (fours, rest) = piece.as_chunks::<4>();
                for four in fours {
                    for (position, &key) in four.iter().enumerate() {
                        // SAFETY: a digit is below its radix.
                        unsafe { counts.get_unchecked_mut(digit.of(key))[position % 2] += 1 };
                    }
                }
                rest.iter().for_each(|&key| counts[digit.of(key)][0] += 1);
            },
        );
        counts.into_iter().map(|[even, odd]| even + odd).collect()
    })
}

/// Turns each piece's `counts` into the positions where its rows go, and gives the offsets of the buckets.
pub fn place(counts: &mut [Vec<usize>]) -> Vec<usize> {
    let (mut offsets, mut total) = (vec![0], 0);
    for digit in 0..counts[0].len() {
        counts.iter_mut().for_each(|piece| total += std::mem::replace(&mut piece[digit], total));
        offsets.push(total);
    }
    offsets
}

/// Moves the rows to `to` in the order of `digit`, and gives the offsets of the buckets.
pub fn partition<W: Word, V: Element>(from: Rows<W, V>, mut to: Rows<W, V>, digit: Digit, crew: Crew) -> Vec<usize> {
    assert_eq!(from.len(), to.len());
    let mut starts = count(from.keys, digit, crew);
    let (offsets, len, to) = (place(&mut starts), from.len(), to.raw());
    let is_buffered = len * Rows::<W, V>::ROW_SIZE >= WORTH_BUFFERS && Buffers::<W, V>::ROWS >= 4;
    crew.each(from.pieces(crew.piece(len)).zip(starts), |(mut piece, mut starts)| {
        let (len, piece) = (piece.len(), piece.raw());
        with_best_instructions::<false, _>(
            #[inline(always)]
            // SAFETY: these are the pieces that were counted, so each has rows of `to` to itself from its starts on.
            || unsafe {
                if is_buffered {
                    return Buffers::new(to, &starts).scatter(piece, len, digit);
                }
                for row in 0..len {
                    let key = *piece.keys.add(row);
                    let position = starts.get_unchecked_mut(digit.of(key));
                    to.put(std::mem::replace(position, *position + 1), key, piece, row);
                }
            },
        );
    });
    offsets
}

/// A buffer for each digit, in front of the rows where one piece goes.
struct Buffers<'a, W, V> {
    to: RawRows<W, V>,
    /// Where the piece's rows of each digit start.
    starts: &'a [usize],
    /// Row `position` has the slot `(position + phase) % ROWS` of its buffer, so that full buffers are aligned.
    phase: usize,
}

impl<'a, W: Word, V: Element> Buffers<'a, W, V> {
    /// Rows in a buffer.
    const ROWS: usize = {
        let widest = if V::LAYOUT.size > size_of::<W>() { V::LAYOUT.size } else { size_of::<W>() };
        BUFFER_BYTES.div_ceil(widest).next_power_of_two()
    };

    fn new(to: RawRows<W, V>, starts: &'a [usize]) -> Self {
        Self { to, starts, phase: to.keys.addr() / size_of::<W>() % Self::ROWS }
    }

    /// # Safety
    /// `piece` must have `len` rows, and the caller must have to itself as many from each start on as have that digit.
    #[inline(always)]
    unsafe fn scatter(&self, piece: RawRows<W, V>, len: usize, digit: Digit) {
        let slots = digit.radix() * Self::ROWS;
        let (mut keys, mut values) = (vec![W::default(); slots], vec![0; slots * V::LAYOUT.size]);
        let buffers = Rows::<W, V>::new(&mut keys, &mut values).raw();
        let mut ends: Vec<_> = self.starts.iter().map(|start| start + self.phase).collect();
        let stores = &PastCaches;
        // SAFETY: a digit is below its radix, and only rows that the piece has are flushed.
        unsafe {
            for row in 0..len {
                let key = *piece.keys.add(row);
                let (value, end) = (digit.of(key), *ends.get_unchecked(digit.of(key)));
                *ends.get_unchecked_mut(value) = end + 1;
                buffers.put(value * Self::ROWS + end % Self::ROWS, key, piece, row);
                if (end + 1) % Self::ROWS == 0 {
                    self.flush(stores, buffers, value, end + 1 - Self::ROWS..end + 1);
                }
            }
            for (value, &end) in ends.iter().enumerate() {
                self.flush(stores, buffers, value, end - end % Self::ROWS..end);
            }
        }
    }

    /// Writes out the buffer of the digit `value`, which stands for the `phased` positions.
    ///
    /// # Safety
    /// Those of the positions that are not before the digit's start must be the piece's.
    #[inline(always)]
    unsafe fn flush(&self, stores: &PastCaches, buffers: RawRows<W, V>, value: usize, phased: Range<usize>) {
        let first = phased.start.max(self.starts[value] + self.phase);
        let (slot, row, len) = (value * Self::ROWS + first - phased.start, first - self.phase, phased.end - first);
        let copy = |from: *mut u8, to: *mut u8, size: usize| {
            // SAFETY: the slots are in the digit's buffer, and the caller vouches for the rows.
            unsafe {
                let (from, to) = (from.add(slot * size), to.add(row * size));
                if len == Self::ROWS {
                    stores.copy(from, to, Self::ROWS * size)
                } else {
                    to.copy_from(from, len * size)
                }
            }
        };
        copy(buffers.keys.cast(), self.to.keys.cast(), size_of::<W>());
        copy(buffers.values, self.to.values, V::LAYOUT.size);
    }
}
