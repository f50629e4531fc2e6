//! Splits the text of a date into numbers, words and punctuation.

use surmise_runtime::numeric::is_space;
use surmise_runtime::*;

use super::calendar::MONTHS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Number(Number),
    /// From one.
    Month(i32),
    /// "AM" or "PM", as the hour at which it starts.
    HalfDay(i32),
    /// A zone's abbreviation, as its offset in hours.
    Zone(i32),
    T,
    Z,
    OtherWord,
    Symbol(u8),
    Space,
    /// Text in parentheses.
    Comment,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Number {
    /// Of the first nine significant digits.
    pub value: i32,
    pub digits: usize,
    /// What the digits mean after a decimal point.
    pub thousandths: i32,
}

pub(super) struct Tokens<'a> {
    text: Units<'a>,
    position: usize,
    pub current: Token,
}

fn is_digit(unit: u16) -> bool {
    u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_digit())
}

fn is_letter(unit: u16) -> bool {
    unit >= u16::from(b'A') && !is_space(unit)
}

impl<'a> Tokens<'a> {
    pub fn new(text: Units<'a>) -> Tokens<'a> {
        let mut tokens = Tokens { text, position: 0, current: Token::End };
        tokens.advance();
        tokens
    }

    /// Gives the token that was current.
    pub fn advance(&mut self) -> Token {
        let next = self.scan();
        std::mem::replace(&mut self.current, next)
    }

    pub fn eat(&mut self, token: Token) -> bool {
        self.take(|current| (current == token).then_some(())).is_some()
    }

    pub fn eat_symbol(&mut self, symbol: u8) -> bool {
        self.eat(Token::Symbol(symbol))
    }

    pub fn number(&mut self, fits: impl FnOnce(Number) -> bool) -> Option<Number> {
        self.take(|token| if let Token::Number(number) = token { fits(number).then_some(number) } else { None })
    }

    pub fn sign(&mut self) -> Option<i32> {
        self.take(Token::sign)
    }

    fn take<T>(&mut self, read: impl FnOnce(Token) -> Option<T>) -> Option<T> {
        read(self.current).inspect(|_| _ = self.advance())
    }

    fn run(&mut self, mut continues: impl FnMut(u16) -> bool) -> Units<'a> {
        let start = self.position;
        while self.text.get(self.position).is_some_and(&mut continues) {
            self.position += 1;
        }
        self.text.slice(start..self.position)
    }

    fn scan(&mut self) -> Token {
        match self.text.get(self.position) {
            None | Some(0) => Token::End,
            Some(unit) if is_digit(unit) => Token::Number(read_number(self.run(is_digit))),
            Some(unit) if is_letter(unit) => read_word(self.run(is_letter)),
            Some(unit) if is_space(unit) => {
                self.run(is_space);
                Token::Space
            }
            Some(unit) if unit == u16::from(b'(') => {
                let mut depth = 0;
                self.run(|unit| {
                    depth += i32::from(unit == u16::from(b'(')) - i32::from(unit == u16::from(b')'));
                    depth > 0
                });
                self.position += 1;
                Token::Comment
            }
            Some(unit) => {
                self.position += 1;
                Token::Symbol(unit as u8)
            }
        }
    }
}

impl Token {
    pub fn sign(self) -> Option<i32> {
        [(b'+', 1), (b'-', -1)].into_iter().find(|&(symbol, _)| self == Token::Symbol(symbol)).map(|(_, sign)| sign)
    }
}

fn read_number(text: Units<'_>) -> Number {
    let mut number = Number { value: 0, digits: text.len(), thousandths: 0 };
    for (index, digit) in text.iter().map(|unit| i32::from(unit & 15)).enumerate() {
        if number.value < 100_000_000 {
            number.value = 10 * number.value + digit;
        }
        number.thousandths += digit * [100, 10, 1].get(index).unwrap_or(&0);
    }
    number
}

fn read_word(text: Units<'_>) -> Token {
    let mut start = [0; 4];
    for (letter, unit) in start.iter_mut().zip(text.iter()) {
        *letter = (unit.min(0xFF) as u8).to_ascii_lowercase();
    }
    match &start[..text.len().min(4)] {
        b"t" => Token::T,
        b"z" => Token::Z,
        b"am" => Token::HalfDay(0),
        b"pm" => Token::HalfDay(12),
        b"ut" | b"utc" | b"gmt" => Token::Zone(0),
        b"edt" => Token::Zone(-4),
        b"est" | b"cdt" => Token::Zone(-5),
        b"cst" | b"mdt" => Token::Zone(-6),
        b"mst" | b"pdt" => Token::Zone(-7),
        b"pst" => Token::Zone(-8),
        _ => MONTHS
            .iter()
            .position(|name| name.as_bytes().eq_ignore_ascii_case(&start[..3]))
            .map_or(Token::OtherWord, |month| Token::Month(month as i32 + 1)),
    }
}
