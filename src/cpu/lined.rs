//! A buffer that a loop can store whole vectors to, none of which straddles two cache lines.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

/// Values of which one starts a cache line, if their size allows.
pub struct Lined<P> {
    values: Vec<P>,
    skipped: usize,
}

impl<P: Copy> Lined<P> {
    /// At least `len` copies of `value`, with the line starting at `position`.
    pub fn new(value: P, len: usize, position: usize) -> Self {
        let slack = LINE / size_of::<P>().max(1);
        let values = vec![value; len + slack];
        let skipped = Some(values[position..].as_ptr().align_offset(LINE)).filter(|&skipped| skipped <= slack);
        Self { values, skipped: skipped.unwrap_or(0) }
    }
}

impl<P> Deref for Lined<P> {
    type Target = [P];

    #[inline(always)]
    fn deref(&self) -> &[P] {
        &self.values[self.skipped..]
    }
}

impl<P> DerefMut for Lined<P> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [P] {
        &mut self.values[self.skipped..]
    }
}
