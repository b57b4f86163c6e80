//! Aborts and prints.
//!
//! A failed check notes its site and arguments in local variables and leaves the innermost [`Tracer::catching`] block,
//! so the invocation still reaches every barrier. The trap buffer is written in one place, at the program's end.

use super::{Stop, Traced, Tracer, Val, reached};
use crate::arguments::{self, STATUS};
use crate::ir::{Address, Atomic, Label, Op, Scalar, Value, Var};
use crate::report::{CLAIM, INDEX, LOG_WORDS, Location, Message, SITE, Site, Sites};
use crate::syntax::{At, Expr, Typed};
use crate::twin::Entry;

/// The failures that a program can report.
#[derive(Default)]
pub struct Failures {
    sites: Sites,
    /// The blocks that a failure leaves. Outside all of them is the library's own code, which is not checked.
    pub(crate) catchers: Vec<Label>,
    /// The `U32` position of the current iteration in its dispatch.
    pub item: Option<Value>,
    /// The variables for the site, the item, and then the arguments.
    pub(crate) notes: Vec<Var>,
}

impl Failures {
    /// The places so far that can fail or print.
    pub fn count(&self) -> usize {
        self.sites.sites.len()
    }
}

impl Tracer {
    /// Prepares for failures. It is called before any other tracing.
    pub fn begin_reports(&mut self) {
        let zero = self.b.u32(0);
        self.failures.notes = vec![self.b.local_with("failed_site", zero), self.b.local("failed_item", Scalar::U32)];
    }

    /// Traces `body`, and gives `fallback` where it fails.
    pub fn catching(&mut self, fallback: Val, body: impl FnOnce(&mut Self) -> Traced) -> Traced {
        let (label, mut result) = (self.b.label(), super::merge::Merge::default());
        self.hand_over(&mut result, &fallback);
        self.failures.catchers.push(label);
        self.b.open();
        let mut value = reached(body(self))?;
        if self.b.is_broken(label)
            && let Some(value) = value.take()
        {
            self.hand_over(&mut result, &value);
        }
        self.b.close_block(label);
        self.failures.catchers.pop();
        value.or_else(|| self.receive(result)).ok_or(Stop::Diverged)
    }

    /// The `U32` that stands for `text`, and for no other.
    pub(super) fn text(&mut self, text: &'static str) -> Value {
        let texts = &mut self.failures.sites.texts;
        let position = texts.iter().position(|other| *other == text).unwrap_or(texts.len());
        texts.extend((position == texts.len()).then_some(text));
        self.b.u32(position as u32)
    }

    /// Adds a site, and gives its position plus 1 followed by the words of its arguments.
    fn site(&mut self, message: Message, arguments: &[Value], at: Option<At>, to_error: bool) -> Vec<Value> {
        let words: Vec<_> = arguments.iter().flat_map(|&argument| self.b.split_words(argument)).collect();
        let location = at.map(|(line, column)| Location { file: self.definition().file.to_owned(), line, column });
        self.failures.sites.sites.push(Site { message, words: words.len(), location, to_error });
        [vec![self.b.u32(self.failures.sites.sites.len() as u32)], words].concat()
    }

    fn note(&mut self, message: Message, arguments: &[Value], at: Option<At>) {
        let mut words = self.site(message, arguments, at, false);
        words.insert(1, self.failures.item.unwrap_or_else(|| self.b.u32(0)));
        while self.failures.notes.len() < words.len() {
            self.failures.notes.push(self.b.local("failed_argument", Scalar::U32));
        }
        self.failures.notes.iter().zip(words).for_each(|(&var, word)| self.b.set(var, word));
    }

    /// Aborts the iteration.
    pub(super) fn fail(&mut self, message: Message, arguments: &[Value], at: At) -> Traced {
        if let Some(&catcher) = self.failures.catchers.last() {
            self.note(message, arguments, Some(at));
            self.b.leave(catcher);
        }
        Err(Stop::Diverged)
    }

    /// Aborts the iteration if `failed` holds.
    pub(crate) fn check(&mut self, failed: Value, message: Message, arguments: &[Value], at: At) -> Traced<()> {
        if self.failures.catchers.is_empty() { Ok(()) } else { self.when(failed, |t| t.fail(message, arguments, at)) }
    }

    fn formatted(&mut self, entry: Typed, arguments: &'static [Expr]) -> Traced<(Message, Vec<Value>)> {
        let Entry::Message(ty, format) = self.entry(entry) else {
            unreachable!("the entry of a message is its format")
        };
        let values = arguments
            .iter()
            .map(|argument| self.expr(argument).and_then(|value| self.owned(value)))
            .collect::<Traced<Vec<_>>>()?;
        let list = values.into_iter().rev().fold(Val::unit(), |rest, head| Val::tuple([head, rest]));
        Ok((Message::Formatted(format), self.pack(&list, &ty)))
    }

    pub(super) fn panic(&mut self, entry: Typed, arguments: &'static [Expr], at: At) -> Traced {
        let (message, words) = self.formatted(entry, arguments)?;
        self.fail(message, &words, at)
    }

    /// The address of a word of the trap buffer, counted from the argument at `origin`.
    fn status_address(&mut self, origin: usize, word: impl crate::ir::Operand) -> [Value; 2] {
        let origin = self.b.argument(Scalar::U32, origin);
        let word = self.b.add(origin, word);
        [self.b.convert(word, Scalar::USIZE), self.b.u32(0)]
    }

    fn store_status(&mut self, origin: usize, first: Value, words: &[Value]) {
        for (offset, &word) in (0u64..).zip(words) {
            let position = self.b.add(first, offset);
            let [position, at] = self.status_address(origin, position);
            self.b.emit(Op::Store(Address::View(STATUS)), Scalar::U32, &[position, at, word]);
        }
    }

    fn update_status(&mut self, op: Atomic, origin: usize, word: u32, operand: u32) -> Value {
        let ([position, at], operand) = (self.status_address(origin, u64::from(word)), self.b.u32(operand));
        self.b.emit(Op::Atomic(op, Address::View(STATUS)), Scalar::U32, &[position, at, operand])
    }

    pub(super) fn print(&mut self, entry: Typed, arguments: &'static [Expr], to_error: bool) -> Traced {
        let (message, words) = self.formatted(entry, arguments)?;
        let words = self.site(message, &words, None, to_error);
        self.failures.sites.prints = true;
        // Once the log is full its count stops growing, so that it cannot wrap around.
        let count = self.update_status(Atomic::Or, arguments::LOG, 0, 0);
        let is_open = self.b.at_most(count, u64::from(LOG_WORDS));
        self.when(is_open, |t| {
            let used = t.update_status(Atomic::Add, arguments::LOG, 0, words.len() as u32);
            let (end, first) = (t.b.add(used, words.len() as u64), t.b.add(used, 1));
            let fits = t.b.at_most(end, u64::from(LOG_WORDS));
            t.when(fits, |t| {
                t.store_status(arguments::LOG, first, &words);
                Ok(())
            })
        })?;
        Ok(Val::unit())
    }

    /// Notes a failure if the driver has stopped running this invocation's loops.
    ///
    /// Old versions of lavapipe give each invocation a budget of trips, after which every loop ends silently. A short
    /// loop whose length the driver cannot see then comes up short too.
    pub fn check_loop_budget(&mut self) {
        // They may also compile in an argument that alone decides a loop's length, and this one has to stay unknown.
        let zero = self.b.argument(Scalar::U32, arguments::ZERO);
        let group = self.b.emit(Op::Builtin(crate::ir::Builtin::Group), Scalar::U32, &[]);
        let zero = self.b.and(zero, group);
        let (trips, last) = (self.b.add(zero, 2), self.b.local_with("last_trip", zero));
        let counter = self.b.local_with("trip", zero);
        self.b.looping(|b, label| {
            let trip = b.next_trip(counter, trips, label);
            // Nothing a compiler could sum in closed form.
            let mixed = b.get(last);
            let mixed = b.xor(mixed, trip);
            b.set(last, mixed);
        });
        let last = self.b.get(last);
        let is_cut = self.b.differ(last, 1);
        self.failures.item = None;
        self.b.open();
        self.note(Message::LoopCut, &[], None);
        let noted = self.b.close();
        self.b.open();
        let nothing = self.b.close();
        self.b.branch(is_cut, noted, nothing);
    }

    /// Writes the failure, if there was one, to the trap buffer. `index` gives the coordinates of an item.
    pub fn end_reports(&mut self, index: impl FnOnce(&mut Self, Value) -> Vec<Value>) -> Traced<Sites> {
        let notes = self.failures.notes.clone();
        let site = self.b.get(notes[0]);
        let has_failed = self.b.differ(site, 0);
        self.when(has_failed, |t| {
            let claimed = t.update_status(Atomic::Swap, arguments::RECORD, CLAIM, 1);
            let is_first = t.b.equal(claimed, 0);
            t.when(is_first, |t| {
                let item = t.b.get(notes[1]);
                let (index, mut words) = (index(t, item), vec![site]);
                words.extend(index.iter().flat_map(|&coordinate| t.b.split_words(coordinate)));
                words.extend(notes[2..].iter().map(|&var| t.b.get(var)));
                (t.failures.sites.rank, t.failures.sites.record_words) = (index.len(), INDEX - 1 + words.len() as u32);
                let first = t.b.u32(SITE);
                t.store_status(arguments::RECORD, first, &words);
                Ok(())
            })
        })?;
        Ok(std::mem::take(&mut self.failures.sites))
    }
}
