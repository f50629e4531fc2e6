//! `Uint8Array` to and from base64 and hexadecimal text.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use surmise_runtime::exotic::typed_array::checked_span;
use surmise_runtime::*;

use super::TypedArray;
use super::create::Blueprint;
use super::lanes::with_lanes;

pub(super) const STATICS: &[Member] = &[
    Member::method("fromBase64", 1, |vm, args| decode_new(vm, args, Format::base64)),
    Member::method("fromHex", 1, |vm, args| decode_new(vm, args, |_, _| Ok(Format::Hex))),
];

pub(super) const METHODS: &[Member] = &[
    Member::method("setFromBase64", 1, |vm, args| decode_into(vm, args, Format::base64)),
    Member::method("setFromHex", 1, |vm, args| decode_into(vm, args, |_, _| Ok(Format::Hex))),
    Member::method("toBase64", 0, to_base64),
    Member::method("toHex", 0, to_hex),
];

#[derive(Clone, Copy)]
enum Alphabet {
    Standard,
    Url,
}

impl Alphabet {
    fn from_options(vm: &mut Vm, options: Value) -> JsResult<Alphabet> {
        choice(vm, options, "alphabet", &[("base64", Alphabet::Standard), ("base64url", Alphabet::Url)])
    }

    /// An engine that neither writes nor reads padding.
    fn engine(self) -> &'static GeneralPurpose {
        const CONFIG: GeneralPurposeConfig = GeneralPurposeConfig::new()
            .with_encode_padding(false)
            .with_decode_padding_mode(DecodePaddingMode::RequireNone)
            .with_decode_allow_trailing_bits(true);
        static STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, CONFIG);
        static URL: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, CONFIG);
        match self {
            Alphabet::Standard => &STANDARD,
            Alphabet::Url => &URL,
        }
    }

    #[inline]
    fn has(self, symbol: u8) -> bool {
        let [a, b] = match self {
            Alphabet::Standard => *b"+/",
            Alphabet::Url => *b"-_",
        };
        symbol.is_ascii_alphanumeric() | (symbol == a) | (symbol == b)
    }
}

/// What to do with a last group of fewer than four symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
enum Format {
    Hex,
    Base64(Alphabet, LastChunk),
}

/// How far decoding came. What precedes a fault still counts.
struct Decoded<'a> {
    watch: &'a Watch,
    read: usize,
    written: usize,
    target: &'a mut [u8],
}

/// Also what decoding ends with when the script is to be stopped.
struct Malformed;

impl From<Abandoned> for Malformed {
    fn from(_: Abandoned) -> Malformed {
        Malformed
    }
}

impl Format {
    fn base64(vm: &mut Vm, options: Value) -> JsResult<Format> {
        const HANDLINGS: &[(&str, LastChunk)] = &[
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Format::Base64(Alphabet::from_options(vm, options)?, choice(vm, options, "lastChunkHandling", HANDLINGS)?))
    }

    /// Decodes at most `room` bytes into `target`, which must hold as many as the text can give of those. Gives the
    /// numbers of units read and bytes written.
    fn decode(self, vm: &mut Vm, text: Gc<Str>, target: Span, room: usize) -> JsResult<[usize; 2]> {
        let text = match text.read(vm)? {
            Units::Latin1(units) => units,
            Units::Utf16(units) => {
                vm.reserve(units.len())?;
                vm.watched(|store| store.scratch(units.len(), |index| units[index].try_into().unwrap_or(u8::MAX)))?
            }
        };
        let mut decoded = with_lanes!(target as u8, target, Decoded { watch: &vm.watch, read: 0, written: 0, target });
        let (outcome, name) = match self {
            Format::Hex => (decoded.hex(text, room), "hexadecimal"),
            Format::Base64(alphabet, last) => (decoded.base64(text, room, alphabet, last), "base64"),
        };
        let counts = [decoded.read, decoded.written];
        vm.pass(Watch::check)?;
        outcome.map(|()| counts).map_err(|Malformed| vm.syntax_error(format!("The string is not valid {name}")))
    }
}

impl Decoded<'_> {
    fn hex(&mut self, text: &[u8], room: usize) -> Result<(), Malformed> {
        let (pairs, []) = text.as_chunks::<2>() else { return Err(Malformed) };
        let digit = |symbol: u8| char::from(symbol).to_digit(16).ok_or(Malformed);
        for (&[high, low], byte) in pairs.iter().zip(self.target.iter_mut().take(room)) {
            self.watch.check_at(self.written)?;
            *byte = (digit(high)? << 4 | digit(low)?) as u8;
            (self.read, self.written) = (self.read + 2, self.written + 1);
        }
        Ok(())
    }

    /// The library decodes the symbols. This decides which of them count, given white space, padding and `room`.
    fn base64(&mut self, text: &[u8], room: usize, alphabet: Alphabet, last: LastChunk) -> Result<(), Malformed> {
        let engine = alphabet.engine();
        let (mut chunk, mut filled, mut position) = ([0; 4], 0, 0);
        let padding = loop {
            self.watch.check()?;
            if filled == 0 {
                let groups =
                    text[position..].as_chunks::<4>().0.iter().take(((room - self.written) / 3).min(Watch::PIECE));
                let whole =
                    groups.take_while(|group| group.iter().fold(true, |all, &symbol| all & alphabet.has(symbol)));
                let end = position + whole.count() * 4;
                if end > position {
                    self.append(engine, &text[position..end], end)?;
                    position = end;
                }
                if self.written == room {
                    return Ok(());
                }
            }
            let Some(&symbol) = text.get(position).filter(|&&symbol| symbol != b'=') else { break &text[position..] };
            position += 1;
            if symbol.is_ascii_whitespace() {
                continue;
            }
            if !alphabet.has(symbol) {
                return Err(Malformed);
            }
            if filled > room - self.written {
                return Ok(());
            }
            chunk[filled] = symbol;
            filled = (filled + 1) % 4;
            if filled == 0 {
                self.append(engine, &chunk, position)?;
            }
        };
        let mut pads = 0;
        let is_foreign = |piece: &[u8]| {
            pads += piece.iter().filter(|&&symbol| symbol == b'=').count();
            piece.iter().position(|&symbol| symbol != b'=' && !symbol.is_ascii_whitespace())
        };
        if self.watch.search(padding, End::First, is_foreign)?.is_some() || (pads > 0 && filled < 2) {
            return Err(Malformed);
        }
        let chunk = &chunk[..filled];
        let is_complete = filled == 0 || filled + pads == 4;
        let has_spare_bits = || engine.decode(chunk).is_ok_and(|bytes| engine.encode(bytes).as_bytes() != chunk);
        match last {
            LastChunk::Strict if !is_complete || has_spare_bits() => Err(Malformed),
            LastChunk::StopBeforePartial if !is_complete && filled + pads < 4 => Ok(()),
            LastChunk::Loose | LastChunk::StopBeforePartial if !is_complete && pads > 0 => Err(Malformed),
            LastChunk::Loose | LastChunk::Strict | LastChunk::StopBeforePartial => {
                self.append(engine, chunk, text.len())
            }
        }
    }

    fn append(&mut self, engine: &GeneralPurpose, symbols: &[u8], read: usize) -> Result<(), Malformed> {
        self.written += engine.decode_slice(symbols, &mut self.target[self.written..]).map_err(|_| Malformed)?;
        self.read = read;
        Ok(())
    }
}

fn option(vm: &mut Vm, options: Value, name: &str) -> JsResult {
    if options.is_undefined() {
        return Ok(options);
    }
    let (options, key) =
        (options.as_object().ok_or_else(|| vm.type_error("The options must be an object"))?, vm.key(name));
    vm.get(options, key)
}

/// An option that is one of a few strings. The first is the default.
fn choice<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> JsResult<T> {
    let value = option(vm, options, name)?;
    let units = value.as_string().map(|string| string.read(vm)).transpose()?;
    let chosen =
        choices.iter().find(|choice| value.is_undefined() || units == Some(Units::Latin1(choice.0.as_bytes())));
    chosen.map(|choice| choice.1).ok_or_else(|| vm.type_error(format!("Invalid {name}: {}", vm.describe(value))))
}

fn this_bytes(vm: &mut Vm, args: &Args) -> JsResult<TypedArray> {
    let array = args.this().as_instance::<View>().filter(|array| array.scalar == Scalar::Uint8);
    array.ok_or_else(|| vm.type_error(format!("{} is not a Uint8Array", vm.describe(args.this()))))
}

fn input(vm: &mut Vm, args: &Args) -> JsResult<Gc<Str>> {
    args.get(0).as_string().ok_or_else(|| vm.type_error("The input must be a string"))
}

fn decode_new(vm: &mut Vm, args: &Args, format: fn(&mut Vm, Value) -> JsResult<Format>) -> JsResult {
    let text = input(vm, args)?;
    let (format, scratch) = (format(vm, args.get(1))?, Span::allocate(vm, Scalar::Uint8, text.len())?);
    let [_, written] = format.decode(vm, text, scratch, usize::MAX)?;
    Ok(Blueprint::standard(vm, Scalar::Uint8).copy_of(vm, scratch.clip(0..written))?.0.into())
}

fn decode_into(vm: &mut Vm, args: &Args, format: fn(&mut Vm, Value) -> JsResult<Format>) -> JsResult {
    static NAMES: [&str; 2] = ["read", "written"];
    let (array, text) = (this_bytes(vm, args)?, input(vm, args)?);
    let format = format(vm, args.get(1))?;
    let span = checked_span(vm, &array)?;
    let counts = format.decode(vm, text, span, span.len())?;
    Ok(vm.new_record(&NAMES, counts.map(Value::from)).into())
}

/// A string of `length` characters, in which each `symbols` of them spell `bytes` of the span.
fn encoded(
    vm: &mut Vm,
    span: Span,
    length: usize,
    (bytes, symbols): (usize, usize),
    encode: impl Fn(&[u8], &mut [u8]),
) -> JsResult {
    crate::string::output::reserve_string(vm, length, Units::Latin1(&[]))?;
    let fill = |start: usize, text: &mut [u8]| {
        let piece = span.skip(start / symbols * bytes).clip(0..text.len().div_ceil(symbols) * bytes);
        with_lanes!(piece as u8, piece, encode(piece, text));
    };
    vm.watched(|store| store.build_latin1(length, fill)).map(Value::from)
}

fn to_base64(vm: &mut Vm, args: &Args) -> JsResult {
    let array = this_bytes(vm, args)?;
    let alphabet = Alphabet::from_options(vm, args.get(0))?;
    let padded = !option(vm, args.get(0), "omitPadding")?.is_truthy();
    let span = checked_span(vm, &array)?;
    encoded(vm, span, base64::encoded_len(span.len(), padded).unwrap_or(usize::MAX), (3, 4), |bytes, text| {
        let written = alphabet.engine().encode_slice(bytes, text).expect("the text has the encoded length");
        text[written..].fill(b'=');
    })
}

fn to_hex(vm: &mut Vm, args: &Args) -> JsResult {
    let array = this_bytes(vm, args)?;
    let span = checked_span(vm, &array)?;
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    encoded(vm, span, span.len().saturating_mul(2), (1, 2), |bytes, text| {
        for (pair, byte) in text.as_chunks_mut().0.iter_mut().zip(bytes) {
            *pair = [digit(byte >> 4), digit(byte & 15)];
        }
    })
}
