//! `TextEncoder` and `TextDecoder`.

use encoding_rs::{CoderResult, Decoder, DecoderResult, Encoding, mem};
use surmise_builtins::{DataView, Output};
use surmise_runtime::*;

use super::class::Class;
use super::option;

/// How many units are converted between two polls.
const CHUNK: usize = 2048;

pub(super) static ENCODER: Class = Class {
    builtin: Builtin::constructor("TextEncoder", 0, |vm, args| {
        let prototype = ENCODER.prototype_for(vm, args)?;
        Ok(vm.new_instance(prototype, TextEncoder).into())
    }),
    members: &[
        Member::getter("encoding", |vm, _| Ok(vm.atom("utf-8").into())),
        Member::method("encode", 0, encode),
        Member::method("encodeInto", 2, encode_into),
        Member::tag("TextEncoder"),
    ],
    parent: Standard::ObjectPrototype,
};

pub(super) static DECODER: Class = Class {
    builtin: Builtin::constructor("TextDecoder", 0, new_decoder),
    members: &[
        Member::getter("encoding", |vm, args| {
            let name = this_decoder(vm, args)?.encoding.name().to_ascii_lowercase();
            Ok(vm.atom(&name).into())
        }),
        Member::getter("fatal", |vm, args| Ok(this_decoder(vm, args)?.is_fatal.into())),
        Member::getter("ignoreBOM", |vm, args| Ok(this_decoder(vm, args)?.keeps_mark.into())),
        Member::method("decode", 0, decode),
        Member::tag("TextDecoder"),
    ],
    parent: Standard::ObjectPrototype,
};

struct TextEncoder;

trace_fields!(TextEncoder {});

/// Encodes as many whole characters as fit in `room` bytes, and hands them over piece by piece, each with its offset.
/// Returns the units read and the bytes written.
fn transcode(vm: &mut Vm, string: Gc<Str>, room: usize, mut emit: impl FnMut(usize, &[u8])) -> JsResult<[usize; 2]> {
    let (mut buffer, mut read, mut written) = ([0; CHUNK], 0, 0);
    while read < string.len() {
        let piece = &mut buffer[..CHUNK.min(room - written)];
        let (units, bytes) = match string.read(vm)?.slice(read..string.len()) {
            Units::Latin1(units) => mem::convert_latin1_to_utf8_partial(units, piece),
            Units::Utf16(units) => mem::convert_utf16_to_utf8_partial(units, piece),
        };
        if units == 0 {
            break;
        }
        emit(written, &piece[..bytes]);
        (read, written) = (read + units, written + bytes);
        vm.poll()?;
    }
    Ok([read, written])
}

fn write(vm: &mut Vm, string: Gc<Str>, target: Span) -> JsResult<[usize; 2]> {
    // SAFETY: any bits are bytes, and the borrow ends at once. A poll runs no script, so the buffer stays as it is.
    transcode(vm, string, target.len(), |at, bytes| unsafe {
        target.clip(at..at + bytes.len()).as_slice::<u8>().copy_from_slice(bytes);
    })
}

fn encode(vm: &mut Vm, args: &Args) -> JsResult {
    vm.expect_instance::<TextEncoder>(args.this(), "TextEncoder.prototype.encode")?;
    let string = if args.get(0).is_undefined() { vm.empty_string() } else { vm.to_string(args.get(0))? };
    let [_, length] = transcode(vm, string, usize::MAX, |_, _| {})?;
    let class = vm.standard(Standard::Uint8Array);
    let array = vm.construct(class, &[length.into()], class)?;
    write(vm, string, bytes_of(array.into()).flatten().expect("the array is new"))?;
    Ok(array.into())
}

fn encode_into(vm: &mut Vm, args: &Args) -> JsResult {
    static NAMES: [&str; 2] = ["read", "written"];
    vm.expect_instance::<TextEncoder>(args.this(), "TextEncoder.prototype.encodeInto")?;
    let string = vm.to_string(args.get(0))?;
    let target = args.get(1).as_instance::<View>().filter(|view| view.scalar == Scalar::Uint8);
    let target = target.ok_or_else(|| vm.type_error("encodeInto writes to a Uint8Array"))?;
    let counts = Span::of(&target).map_or(Ok([0; 2]), |target| write(vm, string, target))?;
    Ok(vm.new_record(&NAMES, counts.map(Value::from)).into())
}

/// `None` unless the value is a buffer or a view, and `Some(None)` if that is detached or out of bounds.
fn bytes_of(value: Value) -> Option<Option<Span>> {
    let span = (value.as_instance::<View>().map(|view| Span::of(&view)))
        .or_else(|| value.as_instance::<DataView>().map(|view| Span::of(&view.0)))
        .or_else(|| value.as_instance::<Buffer>().map(|buffer| Span::of_buffer(&buffer)))?;
    Some(span.map(|span| span.cast(Scalar::Uint8)))
}

struct TextDecoder {
    encoding: &'static Encoding,
    is_fatal: bool,
    keeps_mark: bool,
    /// Present in the middle of a stream.
    unfinished: Option<Decoder>,
}

trace_fields!(TextDecoder {});

fn this_decoder(vm: &mut Vm, args: &Args) -> JsResult<Gc<Instance<TextDecoder>>> {
    vm.expect_instance(args.this(), "of TextDecoder")
}

fn new_decoder(vm: &mut Vm, args: &Args) -> JsResult {
    let prototype = DECODER.prototype_for(vm, args)?;
    let label = if args.get(0).is_undefined() { vm.atom("utf-8") } else { vm.to_string(args.get(0))? };
    let is_fatal = option(vm, args.get(1), "fatal")?.is_truthy();
    let keeps_mark = option(vm, args.get(1), "ignoreBOM")?.is_truthy();
    let encoding = Encoding::for_label_no_replacement(label.to_lossy().as_bytes())
        .ok_or_else(|| vm.range_error(format!("The {} encoding is not supported", vm.describe(label.into()))))?;
    Ok(vm.new_instance(prototype, TextDecoder { encoding, is_fatal, keeps_mark, unfinished: None }).into())
}

fn decode(vm: &mut Vm, args: &Args) -> JsResult {
    let this = this_decoder(vm, args)?;
    let is_last = !option(vm, args.get(1), "stream")?.is_truthy();
    let span = if args.get(0).is_undefined() { Some(None) } else { bytes_of(args.get(0)) };
    let span = span.ok_or_else(|| vm.type_error("decode takes an ArrayBuffer, a typed array or a DataView"))?;
    // SAFETY: any bits are bytes, and no script runs until the borrow ends.
    let mut input: &[u8] = span.map_or(&[], |span| unsafe { span.as_slice::<u8>() });
    let mut decoder = this.edit_untraced().unfinished.take().unwrap_or_else(|| match this.keeps_mark {
        true => this.encoding.new_decoder_without_bom_handling(),
        false => this.encoding.new_decoder_with_bom_removal(),
    });
    let (mut text, mut wide, mut narrow) = (Output::with_capacity(input.len()), [0; CHUNK], [0; CHUNK]);
    loop {
        let (is_done, read, written) = if this.is_fatal {
            let (result, read, written) = decoder.decode_to_utf16_without_replacement(input, &mut wide, is_last);
            if let DecoderResult::Malformed(..) = result {
                let name = this.encoding.name().to_ascii_lowercase();
                return Err(vm.type_error(format!("The encoded data was not valid for encoding {name}")));
            }
            (result == DecoderResult::InputEmpty, read, written)
        } else {
            let (result, read, written, _) = decoder.decode_to_utf16(input, &mut wide, is_last);
            (result == CoderResult::InputEmpty, read, written)
        };
        if mem::is_utf16_latin1(&wide[..written]) {
            mem::convert_utf16_to_latin1_lossy(&wide[..written], &mut narrow);
            text.push(vm, Units::Latin1(&narrow[..written]))?;
        } else {
            text.push(vm, Units::Utf16(&wide[..written]))?;
        }
        if is_done {
            break;
        }
        input = &input[read..];
        vm.poll()?;
    }
    this.edit_untraced().unfinished = (!is_last).then_some(decoder);
    text.finish(vm).map(Value::from)
}
