//! A stable sort that makes few comparisons, lets them fail, and ends with a permutation whatever they answer.
//!
//! Runs that are already in order are kept, short ones are lengthened by binary insertion, and neighbours of similar
//! length are merged.

use smallvec::SmallVec;

const MIN_RUN: usize = 32;

/// What a sort asks of its caller.
pub(crate) trait Judge<T> {
    type Error;

    /// Is always given the item that came later first.
    fn less(&mut self, a: T, b: T) -> Result<bool, Self::Error>;

    /// Both are equally long.
    fn copy(&mut self, to: &mut [T], from: &[T]) -> Result<(), Self::Error>;

    fn reverse(&mut self, items: &mut [T]) -> Result<(), Self::Error>;
}

/// `scratch` must be as long as `items`. After an error the items are unspecified.
pub(crate) fn merge_sort<T: Copy, J: Judge<T>>(
    items: &mut [T],
    scratch: &mut [T],
    judge: &mut J,
) -> Result<(), J::Error> {
    let mut starts = SmallVec::<[usize; 32]>::new();
    let mut end = 0;
    while end < items.len() {
        starts.push(end);
        end += sort_run(&mut items[end..], judge)?;
        while let [.., left, right] = starts[..] {
            let (left_len, right_len) = (right - left, end - right);
            // A long new run waits until the shorter ones before it have been merged with each other.
            if let [.., outer, _, _] = starts[..]
                && left - outer < right_len
            {
                merge(&mut items[outer..right], left - outer, scratch, judge)?;
                starts.remove(starts.len() - 2);
            } else if left_len < 2 * right_len || end == items.len() {
                merge(&mut items[left..end], left_len, scratch, judge)?;
                starts.pop();
            } else {
                break;
            }
        }
    }
    Ok(())
}

/// Sorts the start of `items`, and returns how far.
fn sort_run<T: Copy, J: Judge<T>>(items: &mut [T], judge: &mut J) -> Result<usize, J::Error> {
    let [first, second, ..] = *items else { return Ok(items.len()) };
    let (descends, mut run) = (judge.less(second, first)?, 2);
    while run < items.len() && judge.less(items[run], items[run - 1])? == descends {
        run += 1;
    }
    if descends {
        judge.reverse(&mut items[..run])?;
    }
    while run < items.len().min(MIN_RUN) {
        let item = items[run];
        let place = first_where(&items[..run], |earlier| judge.less(item, earlier))?;
        items.copy_within(place..run, place + 1);
        items[place] = item;
        run += 1;
    }
    Ok(run)
}

#[inline]
fn first_where<T: Copy, E>(items: &[T], mut holds: impl FnMut(T) -> Result<bool, E>) -> Result<usize, E> {
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if holds(items[middle])? { (low, middle) } else { (middle + 1, high) };
    }
    Ok(low)
}

/// Merges the sorted runs before and after `middle`.
fn merge<T: Copy, J: Judge<T>>(
    items: &mut [T],
    middle: usize,
    scratch: &mut [T],
    judge: &mut J,
) -> Result<(), J::Error> {
    let head = items[middle];
    let mut out = first_where(&items[..middle], |earlier| judge.less(head, earlier))?;
    let scratch = &mut scratch[..middle - out];
    judge.copy(scratch, &items[out..middle])?;
    let (mut left, mut right) = (0, middle);
    while left < scratch.len() && right < items.len() {
        let takes_right = judge.less(items[right], scratch[left])?;
        items[out] = std::hint::select_unpredictable(takes_right, items[right], scratch[left]);
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        out += 1;
    }
    judge.copy(&mut items[out..right], &scratch[left..])
}

#[cfg(test)]
mod tests {
    use super::Judge;

    impl<T: Copy, F: FnMut(T, T) -> bool> Judge<T> for F {
        type Error = ();

        fn less(&mut self, a: T, b: T) -> Result<bool, ()> {
            Ok(self(a, b))
        }

        fn copy(&mut self, to: &mut [T], from: &[T]) -> Result<(), ()> {
            to.copy_from_slice(from);
            Ok(())
        }

        fn reverse(&mut self, items: &mut [T]) -> Result<(), ()> {
            items.reverse();
            Ok(())
        }
    }

    fn sort<T: Copy>(items: &mut [T], mut less: impl FnMut(T, T) -> bool) {
        let mut scratch = items.to_vec();
        super::merge_sort(items, &mut scratch, &mut less).unwrap();
    }

    fn noise(state: &mut u32) -> u32 {
        *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        *state >> 16
    }

    #[test]
    fn sorts_stably() {
        let mut state = 1;
        for len in (0..200).chain([1000, 5000]) {
            let mut items: Vec<_> = (0..len).map(|index| (noise(&mut state) % 50, index)).collect();
            items[len / 3..len / 2].sort();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort(&mut items, |a, b| a.0 < b.0);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn an_inconsistent_comparison_loses_nothing() {
        let (mut items, mut state) = (Vec::from_iter(0..3000), 1);
        sort(&mut items, |_, _| noise(&mut state) & 1 == 0);
        items.sort();
        assert_eq!(items, Vec::from_iter(0..3000));
    }
}
