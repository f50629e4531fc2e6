//! Operations on values that may be too large to get through without looking at the [`Watch`]. Each ends the script
//! if that says so, and none collects unless it says that it does.

use std::borrow::Cow;

use crate::*;

/// Reading a string where the script can be stopped.
pub trait ReadUnits {
    /// As [`Gc::units`].
    fn read<'a>(self, vm: &mut Vm) -> JsResult<Units<'a>>;
}

impl ReadUnits for Gc<Str> {
    #[inline(always)]
    fn read<'a>(self, vm: &mut Vm) -> JsResult<Units<'a>> {
        vm.watched(|store| self.watched_units(store))
    }
}

/// A set that keeps its keys alive while it is in a local variable.
#[derive(Default)]
pub struct KeySet {
    table: Table<()>,
    /// Only a table in a payload is traced.
    kept: List<Key>,
}

impl KeySet {
    /// Whether the key has been inserted.
    #[inline]
    pub fn contains(&self, vm: &Vm, key: Key) -> bool {
        !self.table.is_empty() && self.table.get(Probe::of_key(vm, key)).is_some()
    }

    /// Returns whether the key is new.
    pub fn insert(&mut self, vm: &mut Vm, key: Key) -> JsResult<bool> {
        let is_new = !self.contains(vm, key);
        if is_new {
            self.kept.push(vm, key);
            let probe = Probe::of_key(vm, key);
            vm.watched(|store| self.table.watched_insert(store, probe, ()))?;
        }
        Ok(is_new)
    }
}

/// Digits beyond this many only break ties, or overflow.
const SIGNIFICANT_DIGITS: usize = 1100;

impl Vm {
    /// Runs work that looks at the [`Watch`], and ends the script if that makes it give up.
    #[inline(always)]
    pub fn watched<T>(&mut self, work: impl FnOnce(&mut Store) -> Result<T, Abandoned>) -> JsResult<T> {
        let outcome = work(self);
        self.or_stop(outcome)
    }

    /// Runs one of the [`Watch`]'s passes.
    #[inline(always)]
    pub fn pass<T>(&mut self, work: impl FnOnce(&Watch) -> Result<T, Abandoned>) -> JsResult<T> {
        self.watched(|store| work(&store.watch))
    }

    /// The value as a key of a [`Table`].
    #[inline(always)]
    pub fn probe(&mut self, key: Value) -> JsResult<Probe> {
        self.watched(|store| Probe::watched(store, key))
    }

    /// `a === b`
    #[inline(always)]
    pub fn watched_equal(&mut self, a: Value, b: Value) -> JsResult<bool> {
        match a.as_string().zip(b.as_string()) {
            Some((a, b)) => self.watched(|store| a.watched_equals(store, b)),
            None => Ok(self.strictly_equal(a, b)),
        }
    }

    /// `Object.is`
    pub fn watched_same_value(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if a.is_string() { self.watched_equal(a, b) } else { Ok(self.same_value(a, b)) }
    }

    /// Like `===`, but NaN equals itself.
    pub fn watched_same_value_zero(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if a.is_string() { self.watched_equal(a, b) } else { Ok(self.same_value_zero(a, b)) }
    }

    /// Like [`new_array`](Self::new_array), for any number of values. May collect.
    #[inline]
    pub fn new_long_array(&mut self, values: &[Value]) -> JsResult<Gc<Array>> {
        if values.len() <= Watch::PIECE {
            return Ok(self.new_array(values));
        }
        let mut kind = Indexing::Int32;
        let widen = |piece: &[Value]| {
            kind = piece.iter().fold(kind, |kind, &value| kind.max(Indexing::for_element(value)));
            (kind == Indexing::Any).then_some(0)
        };
        self.pass(|watch| watch.search(values, End::First, widen))?;
        self.new_long_array_of_kind(kind, values)
    }

    /// The kind must admit the values. May collect.
    pub fn new_long_array_of_kind(&mut self, kind: Indexing, values: &[Value]) -> JsResult<Gc<Array>> {
        self.reserve(size_of_val(values))?;
        let shape = self.realm.array_shape;
        let array = self.new_array_of_shape(shape, kind, values.len());
        array.set_len(self, values.len() as u32);
        let elements = array.edit_elements(self);
        let fill = |piece: std::ops::Range<usize>| {
            elements[piece.clone()].copy_from_slice(&values[piece.clone()]);
            kind.adapt(&mut elements[piece]);
        };
        self.pass(|watch| watch.in_pieces(values.len(), fill)).map(|()| array)
    }

    /// The keys of an exotic object that has every index below `length`. May collect.
    pub(crate) fn keys_after_indices(&mut self, object: Gc<Object>, length: usize) -> JsResult<List<Key>> {
        self.reserve(length * size_of::<Key>())?;
        let stored = self.ordinary_own_keys(object)?;
        let mut keys = List::with_capacity(self, length + stored.len());
        self.watched(|store| {
            for index in 0..length {
                store.watch.check_at(index)?;
                keys.push(store, Key::index(index as u32));
            }
            keys.watched_extend(store, &stored)
        })?;
        Ok(keys)
    }

    /// The part of the text between any white space at its ends.
    #[inline(always)]
    pub fn trimmed<'a>(&mut self, units: Units<'a>) -> JsResult<Units<'a>> {
        let is_solid = |unit| !numeric::is_space(unit);
        self.pass(|watch| {
            let rest = units.slice(watch.find_unit(units, 0, is_solid)?.unwrap_or(units.len())..units.len());
            Ok(rest.slice(0..watch.find_last_unit(rest, is_solid)?.map_or(0, |last| last + 1)))
        })
    }

    /// The number at the start of `text` with no more digits than can matter, and then a little of what follows it.
    /// With a radix it is a whole number in that, and otherwise a decimal one. Text that is not long stays as it is.
    #[inline(always)]
    pub fn condensed_numeral<'a>(&mut self, text: Units<'a>, radix: Option<u32>) -> JsResult<Cow<'a, [u8]>> {
        match text {
            _ if text.len() > Watch::PIECE => self.pass(|watch| condense(watch, text, radix)).map(Cow::from),
            Units::Latin1(bytes) => Ok(bytes.into()),
            Units::Utf16(_) => Ok(narrow(text).take_while(|&byte| byte.is_ascii_graphic() && byte != b'?').collect()),
        }
    }

    /// `Number(string)`
    pub(crate) fn string_to_number(&mut self, string: Gc<Str>) -> JsResult<f64> {
        let units = string.read(self)?;
        if units.len() <= Watch::PIECE {
            return Ok(numeric::parse_number(units));
        }
        let text = self.trimmed(units)?;
        let start: Vec<u8> = narrow(text).take(2).collect();
        let radix = numeric::radix_prefix(&start).map(|(radix, _)| radix);
        let prefix = if radix.is_some() { &start[..] } else { &[] };
        if text.is_empty() {
            return Ok(0.0);
        }
        let rest = self.pass(|watch| condense(watch, text.slice(prefix.len()..text.len()), radix))?;
        Ok(numeric::parse_number(Units::Latin1(&[prefix, &rest].concat())))
    }
}

/// What is not Latin-1 is no part of any number.
fn narrow(text: Units<'_>) -> impl Iterator<Item = u8> {
    text.iter().map(|unit| u8::try_from(unit).unwrap_or(b'?'))
}

fn condense(watch: &Watch, text: Units<'_>, radix: Option<u32>) -> Result<Vec<u8>, Abandoned> {
    let is = |at: usize, letters: &[u8]| text.get(at).is_some_and(|unit| letters.iter().any(|&is| unit == is.into()));
    let is_digit = |unit: u16| u8::try_from(unit).is_ok_and(|byte| char::from(byte).is_digit(radix.unwrap_or(10)));
    let digits = |at| Ok(at..watch.find_unit(text, at, |unit| !is_digit(unit))?.unwrap_or(text.len()));
    let without_zeros = |run: std::ops::Range<usize>| {
        let first = watch.find_unit(text.slice(0..run.end), run.start, |unit| unit != b'0'.into())?;
        Ok(first.unwrap_or(run.end)..run.end)
    };
    let whole = digits(usize::from(is(0, b"+-")))?;
    let fraction = if radix.is_none() && is(whole.end, b".") { digits(whole.end + 1)? } else { whole.end..whole.end };
    if whole.is_empty() && fraction.is_empty() {
        // Enough for `Infinity` with a sign, and then something that is not white space.
        return Ok(narrow(text).take(9).chain((text.len() > 9).then_some(b'?')).collect());
    }
    let (mut end, mut short) = (fraction.end, Vec::from_iter(narrow(text).take(whole.start)));
    let whole = without_zeros(whole)?;
    if radix.is_some() {
        short.extend([b'0'].into_iter().chain(narrow(text.slice(whole)).take(SIGNIFICANT_DIGITS)));
    } else {
        let significant = if whole.is_empty() { without_zeros(fraction.clone())? } else { fraction.clone() };
        let mut exponent = whole.len() as i64 - (significant.start - fraction.start) as i64;
        short.extend(b"0.");
        let mut room = SIGNIFICANT_DIGITS;
        for run in [whole, significant] {
            let kept = run.len().min(room);
            short.extend(narrow(text.slice(run.clone())).take(kept));
            short.extend((!without_zeros(run.start + kept..run.end)?.is_empty()).then_some(b'1'));
            room -= kept;
        }
        let written = digits(text.len().min(end + 1 + usize::from(is(end + 1, b"+-"))))?;
        if is(end, b"eE") && !written.is_empty() {
            let first = narrow(text.slice(without_zeros(written.clone())?)).take(15);
            let size = first.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
            exponent += if is(end + 1, b"-") { -size } else { size };
            end = written.end;
        }
        short.extend(format!("e{}", exponent.clamp(-9999, 9999)).bytes());
    }
    short.extend((end < text.len()).then_some(b'?'));
    Ok(short)
}
