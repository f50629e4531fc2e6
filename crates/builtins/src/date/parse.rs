//! Reads dates: the ISO format, and the loose spellings that programs have come to rely on.
//!
//! Text is read as ISO for as long as it fits. A `T` commits to that format; without one, the rest is a loose mix
//! of date numbers, a month's name, a clock and a zone, whose meaning is settled at the end.

use std::ops::RangeInclusive;

use smallvec::SmallVec;
use surmise_runtime::*;

use super::calendar::{MS_PER_MINUTE, clip, join};
use super::tokens::{Number, Token, Tokens};
use super::zone::LocalZone;

pub(super) fn parse(vm: &mut Vm, text: Gc<Str>) -> Option<i64> {
    /// No date needs more, and reading cannot be interrupted.
    const LONGEST: usize = 1 << 20;
    (text.len() <= LONGEST).then_some(())?;
    let mut parser = Parser {
        tokens: Tokens::new(text.units(vm)),
        date: SmallVec::new(),
        named_month: None,
        clock: SmallVec::new(),
        half_day: None,
        offset: None,
    };
    let is_iso = parser.read()?;
    let ([year, month, day], [hour, minute, second, ms]) = (parser.settle_date(is_iso)?, parser.settle_clock()?);
    let shown = join([year, month - 1, day, hour, minute, second, ms].map(f64::from));
    match parser.offset {
        Some(Offset { sign, hours, minutes }) => {
            let minutes = i64::from(sign) * (60 * i64::from(hours) + i64::from(minutes.unwrap_or(0)));
            clip(shown - (minutes * MS_PER_MINUTE) as f64)
        }
        None => vm.state::<LocalZone>().universal(shown),
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Offset {
    sign: i32,
    hours: i32,
    /// Missing between the colon and the number after it.
    minutes: Option<i32>,
}

impl Offset {
    fn hours(hours: i32) -> Offset {
        Offset { sign: 1, hours, minutes: Some(0) }
    }

    /// From hours and minutes that are written as one number.
    fn packed(sign: i32, digits: i32) -> Offset {
        Offset { sign, hours: digits / 100, minutes: Some(digits % 100) }
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    /// In the order in which they are written.
    date: SmallVec<[i32; 3]>,
    named_month: Option<i32>,
    /// From the hour down to the millisecond.
    clock: SmallVec<[i32; 4]>,
    half_day: Option<i32>,
    offset: Option<Offset>,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Parser<'_> {
    /// Says whether the text is in the ISO format.
    fn read(&mut self) -> Option<bool> {
        let has_iso_date = self.iso_date().is_some();
        if has_iso_date && self.tokens.eat(Token::T) {
            self.iso_time()?;
        } else if has_iso_date && self.tokens.current == Token::End {
            self.offset = Some(Offset::hours(0));
        } else {
            return self.loose().map(|()| false);
        }
        (self.tokens.current == Token::End).then_some(true)
    }

    fn fixed(&mut self, digits: usize, range: RangeInclusive<i32>) -> Option<i32> {
        self.tokens.number(|number| number.digits == digits && range.contains(&number.value)).map(|number| number.value)
    }

    fn iso_date(&mut self) -> Option<()> {
        let year = match self.tokens.sign() {
            Some(sign) => sign * self.fixed(6, 0..=999_999).filter(|&year| year > 0 || sign > 0)?,
            None => self.fixed(4, 0..=9999)?,
        };
        self.date.push(year);
        for last in [12, 31] {
            if self.tokens.eat_symbol(b'-') {
                let number = self.fixed(2, 1..=last)?;
                self.date.push(number);
            }
        }
        Some(())
    }

    fn iso_time(&mut self) -> Option<()> {
        let hour = self.fixed(2, 0..=24)?;
        require(self.tokens.eat_symbol(b':'))?;
        let minute = self.fixed(2, 0..=59)?;
        self.clock.extend([hour, minute]);
        if self.tokens.eat_symbol(b':') {
            let second = self.fixed(2, 0..=59)?;
            self.clock.push(second);
            if self.tokens.eat_symbol(b'.') {
                self.clock.push(self.tokens.number(|fraction| hour < 24 || fraction.value == 0)?.thousandths);
            }
        }
        if self.tokens.eat(Token::Z) {
            self.offset = Some(Offset::hours(0));
        } else if let Some(sign) = self.tokens.sign() {
            let digits = self.fixed(4, 0..=2359).filter(|digits| digits % 100 < 60).or_else(|| {
                let hours = self.fixed(2, 0..=23)?;
                require(self.tokens.eat_symbol(b':'))?;
                Some(100 * hours + self.fixed(2, 0..=59)?)
            });
            self.offset = Some(Offset::packed(sign, digits?));
        }
        Some(())
    }

    fn loose(&mut self) -> Option<()> {
        // Anything may come before the first number, such as the day of the week.
        let mut started = !self.date.is_empty();
        loop {
            let token = self.tokens.advance();
            match token {
                Token::End => return Some(()),
                Token::Number(number) => {
                    started = true;
                    self.loose_number(number.value)?;
                }
                Token::Month(month) => {
                    self.named_month = Some(month);
                    self.tokens.eat_symbol(b'-');
                }
                Token::HalfDay(hour) if !self.clock.is_empty() => self.half_day = Some(hour),
                Token::Zone(hours) if started => self.offset = Some(Offset::hours(hours)),
                Token::Z if started => self.offset = Some(Offset::hours(0)),
                Token::HalfDay(_) | Token::Zone(_) | Token::Z | Token::T | Token::OtherWord => {
                    require(!started && !matches!(self.tokens.current, Token::Number(_)))?;
                }
                Token::Symbol(b'+' | b'-') if !self.clock.is_empty() || self.offset == Some(Offset::hours(0)) => {
                    self.offset = Some(self.loose_offset(token.sign()?)?);
                }
                Token::Symbol(b'+' | b'-' | b')') => require(!started)?,
                Token::Symbol(_) | Token::Space | Token::Comment => {}
            }
        }
    }

    fn loose_offset(&mut self, sign: i32) -> Option<Offset> {
        let Number { value, digits, .. } =
            self.tokens.number(|_| true).unwrap_or(Number { value: 0, digits: 0, thousandths: 0 });
        match digits {
            _ if self.tokens.current == Token::Symbol(b':') => Some(Offset { sign, hours: value, minutes: None }),
            1 | 2 => Some(Offset::packed(sign, 100 * value)),
            3 | 4 => Some(Offset::packed(sign, value)),
            _ => None,
        }
    }

    fn loose_number(&mut self, number: i32) -> Option<()> {
        if self.tokens.eat_symbol(b':') {
            self.clock.push(number);
            if self.tokens.eat_symbol(b':') {
                require(self.clock.len() == 1)?;
                self.clock.push(0);
            } else {
                self.tokens.eat_symbol(b'.');
            }
            return require(self.clock.len() <= 4);
        }
        let continues_clock = number < [0, 60, 60, 1000, 0][self.clock.len()];
        if self.tokens.eat_symbol(b'.') && continues_clock {
            self.clock.extend([number, self.tokens.number(|_| true)?.thousandths]);
            self.clock.resize(4, 0);
        } else if let Some(Offset { minutes: minutes @ None, .. }) = &mut self.offset
            && number < 60
        {
            *minutes = Some(number);
        } else if continues_clock {
            self.clock.push(number);
            self.clock.resize(4, 0);
            require(matches!(self.tokens.current, Token::End | Token::Space | Token::Z | Token::Symbol(b'+' | b'-')))?;
        } else {
            require(self.date.len() < 3)?;
            self.date.push(number);
            self.tokens.eat_symbol(b'-');
        }
        Some(())
    }

    /// The year, month and day.
    fn settle_date(&self, is_iso: bool) -> Option<[i32; 3]> {
        let is_day = |number| (1..=31).contains(&number);
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).copied().unwrap_or(1));
        let [year, month, day] = match (self.named_month, is_iso || !is_day(first)) {
            (None, true) => [first, second, third],
            (None, false) => [third, first, second],
            (Some(month), true) => [first, month, second],
            (Some(month), false) => [second, month, first],
        };
        let year = if !is_iso && (0..100).contains(&year) { 1950 + (year + 50) % 100 } else { year };
        ((1..=12).contains(&month) && is_day(day)).then_some([year, month, day])
    }

    fn settle_clock(&self) -> Option<[i32; 4]> {
        let mut clock = std::array::from_fn(|index| self.clock.get(index).copied().unwrap_or(0));
        if let Some(start) = self.half_day {
            require(clock[0] <= 12)?;
            clock[0] = start + clock[0] % 12;
        }
        (matches!(clock, [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0])).then_some(clock)
    }
}
