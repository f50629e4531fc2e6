//! Reading JSON text, with one copy of the parser for each form of string.

use surmise_runtime::*;

use super::predict::{Predictions, Trail};
use super::quote::{plain_len, unescape};
use super::revive::Journal;
use crate::string::output::Output;
use crate::string::units::{Unit, hex_at};

/// The most members that wait on the stack for their object or array. Larger ones are built as they are read.
const MAX_PENDING: usize = 128;
/// Keys beyond this many are probably data, and say nothing about the objects under them.
const TELLING_KEYS: usize = 16;

pub(super) fn parse(vm: &mut Vm, text: Gc<Str>, journal: Option<&mut Journal>) -> JsResult {
    let predictions = vm.state::<Predictions>().clone();
    with_units!(text.read(vm)?, |text| {
        let (keys, values) = (List::new(), List::new());
        let mut parser = Parser { text, position: 0, keys, values, predictions, journal };
        let value = parser.value(vm, Trail::default())?;
        parser.skip_space(vm)?;
        if parser.position < text.len() { Err(parser.unexpected(vm, "the end")) } else { Ok(value) }
    })
}

enum Quoted<'a> {
    Plain(Units<'a>),
    Unescaped(Gc<Str>),
}

struct Parser<'a, U> {
    text: &'a [U],
    position: usize,
    /// The members of the objects and arrays that are open.
    keys: List<Key>,
    values: List,
    predictions: Predictions,
    journal: Option<&'a mut Journal>,
}

impl<'a, U: Unit> Parser<'a, U> {
    /// The next unit. The end is zero, and whatever is beyond Latin-1 is 0xFF: neither is part of the syntax.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.position).map_or(0, |&unit| unit.into().min(0xFF) as u8)
    }

    /// Adding the comparison's result to the position instead is miscompiled by Rust 1.95 when optimizing.
    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        if self.peek() != wanted {
            return false;
        }
        self.position += 1;
        true
    }

    #[inline(always)]
    fn skip_space(&mut self, vm: &mut Vm) -> JsResult<()> {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.step(vm)?;
        }
        Ok(())
    }

    /// Passes one unit of a run that may be very long.
    #[inline(always)]
    fn step(&mut self, vm: &mut Vm) -> JsResult<()> {
        self.position += 1;
        vm.pass(|watch| watch.check_at(self.position))
    }

    #[inline(always)]
    fn eat_token(&mut self, vm: &mut Vm, wanted: u8) -> JsResult<bool> {
        Ok(self.eat(wanted) || {
            self.skip_space(vm)?;
            self.eat(wanted)
        })
    }

    #[cold]
    fn unexpected(&self, vm: &mut Vm, expected: &str) -> Thrown {
        let (before, rest) = self.text.split_at(self.position);
        if rest.is_empty() {
            return vm.syntax_error("Unexpected end of JSON input");
        }
        let found = U::units(&rest[..rest.len().min(2)]).to_lossy().chars().next().unwrap_or_default();
        let (mut line, mut column) = (1, 1);
        let count = |piece: std::ops::Range<usize>| {
            for &unit in &before[piece] {
                (line, column) = if unit == U::from(b'\n') { (line + 1, 1) } else { (line, column + 1) };
            }
        };
        if let Err(thrown) = vm.pass(|watch| watch.in_pieces(before.len(), count)) {
            return thrown;
        }
        vm.syntax_error(format!(
            "Unexpected token {found:?} in JSON at position {} (line {line} column {column}): expected {expected}",
            self.position
        ))
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, trail: Trail) -> JsResult {
        self.skip_space(vm)?;
        let (start, first_entry) = (self.position, self.journal.as_ref().map_or(0, |journal| journal.len()));
        let value = match self.peek() {
            b'"' => match self.string(vm)? {
                Quoted::Plain(plain) => vm.watched(|store| store.try_string_from(plain))?.into(),
                Quoted::Unescaped(string) => string.into(),
            },
            b'{' => self.object(vm, trail)?,
            b'[' => self.array(vm, trail)?,
            b'-' | b'0'..=b'9' => self.number(vm)?,
            b't' => self.word(vm, "true", Value::TRUE)?,
            b'f' => self.word(vm, "false", Value::FALSE)?,
            b'n' => self.word(vm, "null", Value::NULL)?,
            _ => return Err(self.unexpected(vm, "a value")),
        };
        if let Some(journal) = &mut self.journal {
            journal.record(vm, value, start..self.position, first_entry);
        }
        Ok(value)
    }

    #[inline(always)]
    fn word(&mut self, vm: &mut Vm, word: &str, value: Value) -> JsResult {
        if word.bytes().all(|letter| self.eat(letter)) { Ok(value) } else { Err(self.unexpected(vm, word)) }
    }

    /// Reads one or more digits, and gives their value if there are few.
    #[inline(always)]
    fn digits(&mut self, vm: &mut Vm) -> JsResult<i32> {
        let (start, mut sum) = (self.position, 0i32);
        while let digit @ b'0'..=b'9' = self.peek() {
            sum = sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.step(vm)?;
        }
        if self.position == start { Err(self.unexpected(vm, "a digit")) } else { Ok(sum) }
    }

    #[inline]
    fn number(&mut self, vm: &mut Vm) -> JsResult {
        const DIGITS_IN_ANY_INT: usize = 9;
        let (start, negative) = (self.position, self.eat(b'-'));
        let whole = if self.eat(b'0') { 0 } else { self.digits(vm)? };
        let whole_end = self.position;
        if self.eat(b'.') {
            self.digits(vm)?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm)?;
        }
        if self.position == whole_end && whole_end - start <= DIGITS_IN_ANY_INT && !(negative && whole == 0) {
            return Ok(Value::int(if negative { -whole } else { whole }));
        }
        let ascii = vm.condensed_numeral(U::units(&self.text[start..self.position]), None)?;
        Ok(numeric::parse_decimal_prefix(&ascii).map_or(Value::NAN, |(number, _)| number.into()))
    }

    #[inline(always)]
    fn plain_run(&mut self, vm: &mut Vm) -> JsResult<Units<'a>> {
        let start = self.position;
        loop {
            let len = plain_len(U::units(&self.text[self.position..]), false);
            self.position += len;
            if len < Watch::PIECE {
                return Ok(U::units(&self.text[start..self.position]));
            }
            vm.pass(Watch::check)?;
        }
    }

    /// From the opening quote.
    #[inline(always)]
    fn string(&mut self, vm: &mut Vm) -> JsResult<Quoted<'a>> {
        self.position += 1;
        let plain = self.plain_run(vm)?;
        if self.eat(b'"') { Ok(Quoted::Plain(plain)) } else { self.escaped_string(vm, plain).map(Quoted::Unescaped) }
    }

    fn escaped_string(&mut self, vm: &mut Vm, front: Units<'_>) -> JsResult<Gc<Str>> {
        let mut text = Output::with_capacity(front.len() + 32);
        text.push(vm, front)?;
        while !self.eat(b'"') {
            if !self.eat(b'\\') {
                return Err(self.unexpected(vm, "an escape in place of a control character"));
            }
            let (unit, len) = match self.peek() {
                b'u' => (hex_at(U::units(self.text), self.position + 1, 4), 5),
                letter => (unescape(letter).map(u16::from), 1),
            };
            let unit = unit.ok_or_else(|| self.unexpected(vm, "a valid escape"))?;
            text.push_unit(vm, unit)?;
            self.position += len;
            let plain = self.plain_run(vm)?;
            text.push(vm, plain)?;
        }
        text.finish(vm)
    }

    #[inline(always)]
    fn key(&mut self, vm: &mut Vm, trail: Trail) -> JsResult<Key> {
        self.skip_space(vm)?;
        if self.peek() != b'"' {
            return Err(self.unexpected(vm, "a property name in double quotes"));
        }
        let guess = self.predictions.key(trail).get();
        if let Some(name) = guess.as_string().and_then(|name| name.flat_units())
            && let (start, end) = (self.position + 1, self.position + 1 + name.len())
            && self.text.get(end) == Some(&U::from(b'"'))
            && U::units(&self.text[start..end]) == name
        {
            self.position = end + 1;
            return Ok(guess);
        }
        self.unforeseen_key(vm, trail)
    }

    fn unforeseen_key(&mut self, vm: &mut Vm, trail: Trail) -> JsResult<Key> {
        let units = match self.string(vm)? {
            Quoted::Plain(units) => units,
            Quoted::Unescaped(string) => return vm.to_key(string.into()),
        };
        if let Some(index) = units.to_index() {
            return Ok(Key::index(index));
        }
        let name = vm.watched(|store| store.watched_intern_units(units))?;
        let key = vm.string_key(name);
        if units.len() < Watch::PIECE {
            self.predictions.key(trail).set(key);
        }
        Ok(key)
    }

    /// Whether another member follows, rather than the bracket `close`.
    #[inline(always)]
    fn continues(&mut self, vm: &mut Vm, close: u8) -> JsResult<bool> {
        vm.poll()?;
        if self.eat_token(vm, b',')? {
            Ok(true)
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.unexpected(vm, &format!("',' or '{}'", char::from(close))))
        }
    }

    fn array(&mut self, vm: &mut Vm, trail: Trail) -> JsResult {
        vm.check_depth()?;
        self.position += 1;
        let (base, mut more) = (self.values.len(), !self.eat_token(vm, b']')?);
        while more && self.values.len() - base < MAX_PENDING {
            let element = self.value(vm, trail)?;
            self.values.push(vm, element);
            more = self.continues(vm, b']')?;
        }
        let array = vm.new_array(&self.values[base..]);
        self.values.truncate(base);
        while more {
            let element = self.value(vm, trail)?;
            array.push(vm, element);
            more = self.continues(vm, b']')?;
        }
        Ok(array.into())
    }

    fn object(&mut self, vm: &mut Vm, place: Trail) -> JsResult {
        vm.check_depth()?;
        self.position += 1;
        if self.eat_token(vm, b'}')? {
            return Ok(vm.new_object().into());
        }
        let (key_base, value_base) = (self.keys.len(), self.values.len());
        let (mut trail, mut built, mut count) = (place, None, 0);
        loop {
            let key = self.key(vm, trail)?;
            if !self.eat_token(vm, b':')? {
                return Err(self.unexpected(vm, "':' after the property name"));
            }
            let value = self.value(vm, if count < TELLING_KEYS { Trail::under(key) } else { Trail::default() })?;
            if let Some(journal) = &mut self.journal {
                journal.name_latest(vm, key);
            }
            count += 1;
            if let Some(object) = built {
                vm.put_own(object, key, OwnProperty::data(value, Attributes::DEFAULT));
            } else {
                trail = trail.then(key);
                self.keys.push(vm, key);
                self.values.push(vm, value);
            }
            let more = self.continues(vm, b'}')?;
            if built.is_none() && (!more || count == MAX_PENDING) {
                built = Some(self.build(vm, trail, key_base, value_base));
            }
            if let Some(object) = built.filter(|_| !more) {
                return Ok(object.into());
            }
        }
    }

    /// Takes an object's members off the stacks.
    #[inline(always)]
    fn build(&mut self, vm: &mut Vm, trail: Trail, key_base: usize, value_base: usize) -> Gc<Object> {
        let (keys, values) = (&self.keys[key_base..], &self.values[value_base..]);
        let shape = (keys.len() < MAX_PENDING).then(|| self.predictions.shape(vm, trail, keys, values)).flatten();
        let object = shape.map(|shape| vm.new_object_of_shape(shape, values)).unwrap_or_else(|| {
            let object = vm.new_object();
            for (&key, &value) in keys.iter().zip(values) {
                vm.put_own(object, key, OwnProperty::data(value, Attributes::DEFAULT));
            }
            object
        });
        self.keys.truncate(key_base);
        self.values.truncate(value_base);
        object
    }
}
