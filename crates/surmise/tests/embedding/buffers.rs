//! Buffers and typed arrays.

use surmise::{ArrayBuffer, Engine, Error, Jit, Result, TypedArray, Uint8Array};

use crate::{CHURN, complaint, engine, text};

#[test]
fn memory_passes_both_ways_without_copying() -> Result<()> {
    let (engine, numbers) = (engine(), vec![1.0_f64, 2.0, 3.0]);
    let address = numbers.as_ptr();
    let array = engine.typed_array(numbers)?;
    engine.global()?.set("numbers", &array)?;
    array.with_slice_mut(|numbers| numbers[0] = f64::from_bits(u64::MAX))?;
    assert_eq!(text(&engine, &format!("{CHURN} numbers[2] *= 10; numbers")), "NaN,2,30");
    assert_eq!(array.with_slice(|numbers| (numbers.as_ptr(), numbers[2]))?, (address, 30.0));
    assert_eq!(engine.eval_as::<TypedArray<f64>>("numbers.subarray(1)", "test.js")?.to_vec()?, [2.0, 30.0]);
    assert_eq!((array.buffer()?.to_vec()?.len(), engine.array_buffer(Vec::new())?.to_vec()?), (24, vec![]));
    assert_eq!(complaint(array.to::<Uint8Array>()), "expected a Uint8Array, found a typed array of Float64");
    assert_eq!(text(&engine, "new Float64Array(numbers.buffer.transfer(32))"), "NaN,2,30,0");
    Ok(())
}

#[test]
fn a_borrow_sees_what_scripts_have_done_and_keeps_them_from_running() -> Result<()> {
    let engine = engine();
    text(&engine, "var buffer = new ArrayBuffer(4, { maxByteLength: 1000 })");
    let (tracking, fixed): (Uint8Array, Uint8Array) =
        engine.eval_as("[new Uint8Array(buffer), new Uint8Array(buffer, 2, 2)]", "test.js")?;
    let during = tracking.with_slice(|_| engine.eval("buffer.resize(1000)", "test.js"))?;
    assert!(matches!(during, Err(Error::Busy)));
    text(&engine, "buffer.resize(1000); buffer.resize(3)");
    assert_eq!(tracking.to_vec()?, [0; 3]);
    assert!(complaint(fixed.to_vec()).contains("too short"));
    tracking.buffer()?.detach()?;
    assert!(complaint(tracking.to_vec()).contains("detached"));
    let shared: Uint8Array = engine.eval_as("new Uint8Array(new SharedArrayBuffer(1))", "test.js")?;
    assert!(complaint(shared.to_vec()).contains("SharedArrayBuffer"));
    Ok(())
}

#[test]
fn borrows_nest_unless_they_conflict() -> Result<()> {
    let engine = engine();
    let views = "var all = new Uint8Array([1, 2, 3, 4]); [all.buffer, all.subarray(0, 2), all.subarray(2)]";
    let (all, front, back): (ArrayBuffer, Uint8Array, Uint8Array) = engine.eval_as(views, "test.js")?;
    front.with_slice(|from| back.with_slice_mut(|to| to.copy_from_slice(from)))??;
    assert_eq!(all.with_slice(|_| all.to_vec())??, [1, 2, 1, 2]);
    assert!(matches!(all.with_slice(|_| back.with_slice_mut(|_| ()))?, Err(Error::Borrowed)));
    assert!(matches!(front.with_slice_mut(|_| all.to_vec())?, Err(Error::Borrowed)));
    assert!(std::panic::catch_unwind(|| all.with_slice_mut(|_| panic!("expected"))).is_err());
    let last = all.with_slice(|bytes| {
        drop(engine);
        bytes[3]
    });
    assert!(matches!((last, all.to_vec()), (Ok(2), Err(Error::EngineDropped))));
    Ok(())
}

#[test]
fn given_memory_lives_as_long_as_optimized_code_reads_it_and_counts_toward_the_limit() -> Result<()> {
    let engine = surmise::builder().jit(Jit::Eager).heap_limit(16 << 20).build();
    engine.register("ones", |engine: &Engine| engine.typed_array(vec![1_u8; 1 << 20]))?;
    let sum = "function sum() { const bytes = ones(); let total = 0;
        for (let i = 0; i < 40; i++) total += bytes[i] + ones().length % 2; return total }";
    assert_eq!(text(&engine, &format!("{sum}; [sum(), sum(), sum(), sum()]")), "40,40,40,40");
    assert!(matches!(engine.eval("Array.from({ length: 100 }, ones)", "test.js"), Err(Error::OutOfMemory { .. })));
    Ok(())
}
