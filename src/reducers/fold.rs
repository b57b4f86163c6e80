//! The orders in which the CPU joins values. None joins more than [`RUN`] in a row.

/// Independent accumulators: enough to fill several vector registers.
const LANES: usize = 64;
const RUN: usize = 16;
/// Larger accumulators do not fit in registers, so lanes would not help them.
const LARGEST_IN_LANES: usize = 8;
/// An array of larger ones could overflow the stack.
const LARGEST_ON_STACK: usize = 256;

/// Reduces a block of at most `LANES * RUN` items.
#[inline(always)]
pub fn block<S, P: Copy>(
    items: &[S],
    is_commutative: bool,
    identity: P,
    lift: impl Fn(usize, &S) -> P,
    join: impl Fn(P, P) -> P,
) -> P {
    if const { size_of::<P>() > LARGEST_ON_STACK } {
        let mut tree = Pairwise::default();
        for (first, run) in (0..).step_by(RUN).zip(items.chunks(RUN)) {
            tree.push((first..).zip(run).fold(identity, |total, (at, source)| join(total, lift(at, source))), &join);
        }
        return tree.total(join).unwrap_or(identity);
    }
    let mut lanes = [identity; LANES];
    if is_commutative && size_of::<P>() <= LARGEST_IN_LANES {
        if let Some(rows) = items.as_chunks::<LANES>().0.as_array::<RUN>() {
            // Going down each lane keeps its total in a register. Across them, a minimum becomes a slow masked store.
            for (lane, total) in lanes.iter_mut().enumerate() {
                let mut sum = identity;
                for (row, sources) in rows.iter().enumerate() {
                    sum = join(sum, lift(row * LANES + lane, &sources[lane]));
                }
                *total = sum;
            }
        } else {
            for (row, sources) in items.chunks(LANES).enumerate() {
                for (lane, (total, source)) in lanes.iter_mut().zip(sources).enumerate() {
                    *total = join(*total, lift(row * LANES + lane, source));
                }
            }
        }
        for width in [32, 16, 8, 4, 2, 1] {
            for lane in 0..width {
                lanes[lane] = join(lanes[lane], lanes[lane + width]);
            }
        }
        return lanes[0];
    }
    for (lane, (total, run)) in lanes.iter_mut().zip(items.chunks(RUN)).enumerate() {
        for (step, source) in run.iter().enumerate() {
            *total = join(*total, lift(lane * RUN + step, source));
        }
    }
    let mut count = items.len().div_ceil(RUN);
    while count > 1 {
        for pair in 0..count.div_ceil(2) {
            lanes[pair] =
                if 2 * pair + 1 < count { join(lanes[2 * pair], lanes[2 * pair + 1]) } else { lanes[2 * pair] };
        }
        count = count.div_ceil(2);
    }
    lanes[0]
}

/// An index-aligned pairwise tree over values that arrive in order. It keeps the total of each complete subtree.
pub struct Pairwise<P> {
    earlier: Vec<P>,
    latest: Option<P>,
    count: usize,
}

impl<P> Default for Pairwise<P> {
    fn default() -> Self {
        Self { earlier: Vec::new(), latest: None, count: 0 }
    }
}

impl<P: Copy> Pairwise<P> {
    pub fn push(&mut self, mut value: P, join: impl Fn(P, P) -> P) {
        self.earlier.extend(self.latest);
        for _ in 0..self.count.trailing_ones() {
            value = join(self.earlier.pop().expect("each set bit of the count has a subtree"), value);
        }
        self.latest = Some(value);
        self.count += 1;
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The total of the first and largest subtree.
    pub fn first(&self) -> Option<P> {
        self.earlier.first().copied().or(self.latest)
    }

    pub fn total(&self, join: impl Fn(P, P) -> P) -> Option<P> {
        self.latest.map(|latest| self.earlier.iter().rfold(latest, |later, &earlier| join(earlier, later)))
    }
}
