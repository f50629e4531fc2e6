//! Finite numbers as ASCII text. Rounding is exact, and a tie goes away from zero.

use num_bigint::BigUint;
use num_traits::FromPrimitive;
use smallvec::SmallVec;

pub(super) type Text = SmallVec<[u8; 64]>;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
/// No double has more significant decimal digits.
const ALL_DIGITS: usize = 767;

fn sign(negative: bool) -> Text {
    Text::from_slice(if negative { b"-" } else { b"" })
}

/// Adds one to the last digit. Returns whether that carried out of the first.
fn increment(digits: &mut [u8], radix: u32) -> bool {
    let highest = DIGITS[radix as usize - 1];
    for digit in digits.iter_mut().rev() {
        if *digit != highest {
            *digit = if *digit == b'9' { b'a' } else { *digit + 1 };
            return false;
        }
        *digit = b'0';
    }
    true
}

/// Significant digits, and the power of ten that the first one counts.
pub(super) struct Decimal {
    negative: bool,
    digits: Text,
    exponent: i32,
}

impl Decimal {
    /// Reads digits, with a point or an exponent or both.
    fn parse(number: f64, text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let places = mantissa.bytes().take_while(|&byte| byte != b'.').filter(u8::is_ascii_digit).count() as i32;
        let exponent = exponent.parse::<i32>().expect("an exponent is an integer") + places - 1;
        Decimal { negative: number < 0.0, digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(), exponent }
    }

    /// The digits that `toString` gives.
    pub fn shortest(number: f64) -> Decimal {
        let mut decimal = Decimal::parse(number, ryu_js::Buffer::new().format(number));
        let is_significant = |digit: &u8| *digit != b'0';
        decimal.digits.truncate(decimal.digits.iter().rposition(is_significant).unwrap_or(0) + 1);
        let zeros = decimal.digits.iter().position(is_significant).unwrap_or(0);
        decimal.digits.drain(..zeros);
        decimal.exponent -= zeros as i32;
        decimal
    }

    /// Rounds by one multiplication or division, unless its error could matter.
    fn scaled(number: f64, count: usize) -> Option<Decimal> {
        const MAX_COUNT: usize = 12;
        const POWERS: [f64; 23] = {
            let (mut powers, mut exponent) = ([1.0; 23], 1);
            while exponent < powers.len() {
                powers[exponent] = powers[exponent - 1] * 10.0;
                exponent += 1;
            }
            powers
        };
        let size = Some(number.abs()).filter(|_| count <= MAX_COUNT)?;
        let scale = |exponent: i32| {
            let shift = count as i32 - 1 - exponent;
            POWERS.get(shift.unsigned_abs() as usize).map(|power| if shift < 0 { size / power } else { size * power })
        };
        // The exponent of two gives that of ten, or one less.
        let estimate = (((size.to_bits() >> 52) as i32 - 1023) * 78913) >> 18;
        let exponent = if scale(estimate)? < POWERS[count] { estimate } else { estimate + 1 };
        let (scaled, whole) = scale(exponent).map(|scaled| (scaled, scaled as u64))?;
        let (fraction, nearest) = (scaled - whole as f64, (scaled + 0.5) as u64);
        let is_certain =
            (fraction - 0.5).abs() > 1e-3 && scaled >= POWERS[count - 1] && (nearest as f64) < POWERS[count];
        let digits = || Text::from_slice(itoa::Buffer::new().format(nearest).as_bytes());
        is_certain.then(|| Decimal { negative: number < 0.0, digits: digits(), exponent })
    }

    pub fn rounded(number: f64, count: usize) -> Decimal {
        if let Some(decimal) = Decimal::scaled(number, count) {
            return decimal;
        }
        // The shortest digits round as the exact ones do, unless they look like a tie or run out too soon.
        let mut shortest = Decimal::shortest(number);
        let tail = shortest.digits.get(count..).unwrap_or_default();
        if number.is_normal() && tail != b"5" && count <= f64::DIGITS as usize {
            shortest.keep(count);
            return shortest;
        }
        let mut decimal = Decimal::parse(number, &format!("{number:.count$e}"));
        // One more digit decides, unless it may itself have been rounded up to five.
        if decimal.digits[count] == b'5' {
            decimal = Decimal::parse(number, &format!("{number:.ALL_DIGITS$e}"));
        }
        decimal.keep(count);
        decimal
    }

    fn keep(&mut self, count: usize) {
        let round_up = self.digits.get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.resize(count, b'0');
        if round_up && increment(&mut self.digits, 10) {
            self.digits.insert(0, b'1');
            self.digits.truncate(count.max(1));
            self.exponent += 1;
        }
    }

    pub fn exponential(mut self) -> Text {
        let exponent = std::mem::take(&mut self.exponent);
        let mut text = self.positional();
        text.extend_from_slice(if exponent < 0 { b"e" } else { b"e+" });
        text.extend_from_slice(itoa::Buffer::new().format(exponent).as_bytes());
        text
    }

    fn positional(&self) -> Text {
        let mut text = sign(self.negative);
        let lowest = self.exponent + 1 - self.digits.len() as i32;
        for power in (lowest.min(0)..=self.exponent.max(0)).rev() {
            if power == -1 {
                text.push(b'.');
            }
            let digit = usize::try_from(self.exponent - power).ok().and_then(|index| self.digits.get(index));
            text.push(digit.copied().unwrap_or(b'0'));
        }
        text
    }

    /// With an exponent only if many zeros would be needed.
    pub fn general(self) -> Text {
        if (-6..self.digits.len() as i32).contains(&self.exponent) { self.positional() } else { self.exponential() }
    }
}

/// For a magnitude below 10^21.
pub(super) fn fixed(number: f64, places: u8) -> Text {
    Text::from_slice(ryu_js::Buffer::new().format_to_fixed(number, places).as_bytes())
}

/// The fraction gets as many digits as tell the number from its neighbours.
pub(super) fn in_radix(number: f64, radix: u32) -> Text {
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let mut text = sign(number < 0.0);
    if magnitude >= u64::MAX as f64 {
        text.extend_from_slice(BigUint::from_f64(magnitude).unwrap_or_default().to_str_radix(radix).as_bytes());
        return text;
    }
    let mut whole = magnitude as u64;
    let (mut rest, mut fraction) = (magnitude - whole as f64, Text::new());
    let mut slack = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    while rest >= slack {
        let digit = (rest * base) as usize;
        (rest, slack) = (rest * base - digit as f64, slack * base);
        fraction.push(DIGITS[digit]);
        if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + slack > 1.0 {
            whole += u64::from(increment(&mut fraction, radix));
            fraction.truncate(fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
            break;
        }
    }
    let start = text.len();
    while whole != 0 || text.len() == start {
        text.push(DIGITS[(whole % u64::from(radix)) as usize]);
        whole /= u64::from(radix);
    }
    text[start..].reverse();
    if !fraction.is_empty() {
        text.push(b'.');
        text.extend_from_slice(&fraction);
    }
    text
}

/// Puts commas between the thousands of a decimal number.
pub(crate) fn grouped(number: &[u8]) -> String {
    let point = number.iter().position(|&byte| byte == b'.').unwrap_or(number.len());
    let mut text = String::new();
    for (index, &byte) in number.iter().enumerate() {
        text.push(byte.into());
        if byte != b'-' && index + 1 < point && (point - index) % 3 == 1 {
            text.push(',');
        }
    }
    text
}

/// Any number as American English writes it, to three places at most.
pub(super) fn for_people(number: f64) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if number.is_infinite() {
        return format!("{sign}∞");
    }
    let mut decimal = Decimal::shortest(number.abs());
    let Ok(count) = usize::try_from(decimal.exponent + 4) else { return format!("{sign}0") };
    decimal.keep(count);
    while decimal.digits.last() == Some(&b'0') {
        decimal.digits.pop();
    }
    if decimal.digits.is_empty() { format!("{sign}0") } else { format!("{sign}{}", grouped(&decimal.positional())) }
}
