//! A stable sort that makes few comparisons, lets them fail, and ends with a permutation whatever they answer.
//!
//! Runs that are already in order are kept, short ones are lengthened by binary insertion, and neighbours of similar
//! length are merged.

use smallvec::SmallVec;

const MIN_RUN: usize = 32;

/// `less` is always given the item that came later first. After an error the items are unspecified.
pub(crate) fn merge_sort<T: Copy, E>(items: &mut [T], mut less: impl FnMut(T, T) -> Result<bool, E>) -> Result<(), E> {
    let (mut starts, mut scratch) = (SmallVec::<[usize; 32]>::new(), Vec::new());
    let mut end = 0;
    while end < items.len() {
        starts.push(end);
        end += sort_run(&mut items[end..], &mut less)?;
        while let [.., left, right] = starts[..] {
            let (left_len, right_len) = (right - left, end - right);
            // A long new run waits until the shorter ones before it have been merged with each other.
            if let [.., outer, _, _] = starts[..]
                && left - outer < right_len
            {
                merge(&mut items[outer..right], left - outer, &mut scratch, &mut less)?;
                starts.remove(starts.len() - 2);
            } else if left_len < 2 * right_len || end == items.len() {
                merge(&mut items[left..end], left_len, &mut scratch, &mut less)?;
                starts.pop();
            } else {
                break;
            }
        }
    }
    Ok(())
}

/// Sorts the start of `items`, and returns how far.
fn sort_run<T: Copy, E>(items: &mut [T], less: &mut impl FnMut(T, T) -> Result<bool, E>) -> Result<usize, E> {
    let [first, second, ..] = *items else { return Ok(items.len()) };
    let (descends, mut run) = (less(second, first)?, 2);
    while run < items.len() && less(items[run], items[run - 1])? == descends {
        run += 1;
    }
    if descends {
        items[..run].reverse();
    }
    while run < items.len().min(MIN_RUN) {
        let item = items[run];
        let place = first_where(&items[..run], |earlier| less(item, earlier))?;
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
fn merge<T: Copy, E>(
    items: &mut [T],
    middle: usize,
    scratch: &mut Vec<T>,
    less: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    let head = items[middle];
    let mut out = first_where(&items[..middle], |earlier| less(head, earlier))?;
    scratch.clear();
    scratch.extend_from_slice(&items[out..middle]);
    let (mut left, mut right) = (0, middle);
    while left < scratch.len() && right < items.len() {
        let takes_right = less(items[right], scratch[left])?;
        items[out] = std::hint::select_unpredictable(takes_right, items[right], scratch[left]);
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        out += 1;
    }
    items[out..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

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
            merge_sort(&mut items, |a, b| Ok::<_, ()>(a.0 < b.0)).unwrap();
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn an_inconsistent_comparison_loses_nothing() {
        let (mut items, mut state) = (Vec::from_iter(0..3000), 1);
        merge_sort(&mut items, |_, _| Ok::<_, ()>(noise(&mut state) & 1 == 0)).unwrap();
        items.sort();
        assert_eq!(items, Vec::from_iter(0..3000));
    }
}
