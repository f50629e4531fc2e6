//! The instructions that loop over the subject. Each character here is one unit, as surrogate pairs are declined.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use surmise_regexp::UNMATCHED;
use surmise_regexp::program::{Class, Encoding, Register, Run};

use super::lower::{Lowering, WORD};

/// A run does not poll, so it declines to go further than this.
const MAX_RUN: u32 = 1 << 16;
/// A class that lacks no more bytes than this is scanned a vector at a time.
const MAX_STOPS: usize = 3;

impl Lowering<'_> {
    /// How far a run of at most `count` characters may go from the position.
    fn limit(&mut self, count: u32) -> Value {
        let position = self.here();
        let far = self.out.ins().iadd_imm_u(position, i64::from(count.min(MAX_RUN)));
        self.out.ins().umin(far, self.length)
    }

    /// Passes over one member of a run with this [`limit`](Self::limit), or goes to `stopped`.
    fn take(&mut self, class: &Class, limit: Value, count: u32, stopped: Block) {
        let (position, [inside, at_limit]) = (self.here(), [(); 2].map(|()| self.out.create_block()));
        let is_inside = self.out.ins().icmp(IntCC::UnsignedLessThan, position, limit);
        self.out.ins().brif(is_inside, inside, &[], at_limit, &[]);

        self.out.switch_to_block(at_limit);
        self.out.set_cold_block(at_limit);
        if count > MAX_RUN {
            let is_at_end = self.out.ins().icmp(IntCC::Equal, position, self.length);
            self.require(is_at_end, self.decline);
        }
        self.jump(stopped);

        self.out.switch_to_block(inside);
        let unit = self.unit_at(position);
        self.require_member(unit, class, stopped);
        self.advance(1);
    }

    /// Passes over all the members that it may, and fails below `min`. Gives the position after the first `min`.
    pub(super) fn span(&mut self, class: &Class, min: u32, extra: u32) -> Value {
        let (start, count, [each, done]) =
            (self.here(), min.saturating_add(extra), [(); 2].map(|()| self.out.create_block()));
        let limit = self.limit(count);
        let stops: Vec<u8> =
            class.symbols.complement().iter().filter_map(|symbol| symbol.index().try_into().ok()).collect();
        if self.encoding == Encoding::Latin1 && stops.len() <= MAX_STOPS && count > MAX_RUN {
            self.skip_vectors(&stops, limit, each, done);
        } else {
            self.jump(each);
        }
        self.out.switch_to_block(each);
        self.take(class, limit, count, done);
        self.jump(each);

        self.out.switch_to_block(done);
        if min == 0 {
            return start;
        }
        let (floor, end) = (self.out.ins().iadd_imm_u(start, i64::from(min)), self.here());
        let is_enough = self.out.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, end, floor);
        self.require(is_enough, self.fail);
        floor
    }

    /// Goes to `found` at the first of these bytes, or to `rest` when less than a vector is left.
    fn skip_vectors(&mut self, stops: &[u8], limit: Value, rest: Block, found: Block) {
        let [each, clear] = [(); 2].map(|()| self.out.create_block());
        self.jump(each);
        self.out.switch_to_block(each);
        let position = self.here();
        let after = self.out.ins().iadd_imm_u(position, i64::from(types::I8X16.bytes()));
        let fits = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, after, limit);
        self.require(fits, rest);
        let bytes = self.bytes_at(position, 0);
        let mut hits = self.out.ins().iconst(types::I32, 0);
        for &stop in stops {
            let stop = self.vector([stop; _]);
            let lanes = self.out.ins().icmp(IntCC::Equal, bytes, stop);
            let bits = self.out.ins().vhigh_bits(types::I32, lanes);
            hits = self.out.ins().bor(hits, bits);
        }
        self.require(hits, clear);
        let distance = self.out.ins().ctz(hits);
        let distance = self.out.ins().uextend(WORD, distance);
        let stop = self.out.ins().iadd(position, distance);
        self.move_to(stop);
        self.jump(found);

        self.out.switch_to_block(clear);
        self.move_to(after);
        self.jump(each);
    }

    /// Tries the ends of a run in turn. `next_end` moves to another or fails, given the bound that the frame keeps.
    fn try_ends(&mut self, run: &Run, bound: Value, next_end: impl FnOnce(&mut Self, Value)) {
        let ((resume, kind), [attempt, another, chosen]) =
            (self.new_choice(), [(); 3].map(|()| self.out.create_block()));
        let kept = self.out.declare_var(WORD);
        self.out.def_var(kept, bound);
        self.jump(attempt);

        self.out.switch_to_block(resume);
        let [position, bound] = self.popped();
        self.move_to(position);
        self.out.def_var(kept, bound);
        self.jump(another);

        self.out.switch_to_block(another);
        let bound = self.out.use_var(kept);
        next_end(self, bound);
        self.jump(attempt);

        self.out.switch_to_block(attempt);
        self.require_next(run.follow, another);
        let words = [self.here(), self.out.use_var(kept)];
        self.push(kind, &words);
        self.jump(chosen);
        self.out.switch_to_block(chosen);
    }

    pub(super) fn greedy(&mut self, run: &Run) {
        let floor = self.span(&run.class, run.min, run.extra);
        self.try_ends(run, floor, |lowering, floor| {
            let position = lowering.here();
            let can_shrink = lowering.out.ins().icmp(IntCC::UnsignedGreaterThan, position, floor);
            lowering.require(can_shrink, lowering.fail);
            lowering.advance(-1);
        });
    }

    pub(super) fn lazy(&mut self, run: &Run) {
        if run.min > 0 {
            self.span(&run.class, run.min, 0);
        }
        let limit = self.limit(run.extra);
        self.try_ends(run, limit, |lowering, limit| lowering.take(&run.class, limit, run.extra, lowering.fail));
    }

    /// Matches a group's text again. One that took no part matches at once.
    pub(super) fn repeat_capture(&mut self, group: u32) {
        let [each, done] = [(); 2].map(|()| self.out.create_block());
        let [start, end] = [Register::start_of(group), Register::end_of(group)].map(|register| self.get(register));
        let later = self.out.ins().umax(start, end);
        let is_set = self.out.ins().icmp_imm_u(IntCC::NotEqual, later, i64::from(UNMATCHED));
        self.require(is_set, done);
        let count = self.out.ins().isub(end, start);
        let is_short = self.out.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, count, i64::from(MAX_RUN));
        let is_inside = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, self.length);
        let is_usual = self.out.ins().band(is_short, is_inside);
        self.require(is_usual, self.decline);
        let original = self.out.append_block_param(each, WORD);
        self.out.ins().jump(each, &[start.into()]);

        self.out.switch_to_block(each);
        let has_more = self.out.ins().icmp(IntCC::UnsignedLessThan, original, end);
        self.require(has_more, done);
        let (found, wanted) =
            (self.adjacent(surmise_regexp::ir::Direction::Forward, self.fail), self.unit_at(original));
        let is_same = self.out.ins().icmp(IntCC::Equal, found, wanted);
        self.require(is_same, self.fail);
        self.advance(1);
        let next = self.out.ins().iadd_imm_u(original, 1);
        self.out.ins().jump(each, &[next.into()]);
        self.out.switch_to_block(done);
    }
}
