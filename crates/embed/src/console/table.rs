//! `console.table`.

use std::collections::HashMap;

use surmise_runtime::*;

use super::class::Entries;
use super::format::check_size;
use super::inspect::{Options, inspect};
use super::style::width;

struct Column {
    heading: String,
    /// By row. Those at the end may be missing.
    cells: Vec<String>,
}

impl Column {
    fn new(heading: impl Into<String>) -> Column {
        Column { heading: heading.into(), cells: Vec::new() }
    }
}

struct Filler<'a> {
    vm: &'a mut Vm,
    colors: bool,
    bytes: usize,
}

/// `wanted` names the columns, unless it is `undefined`.
pub(super) fn table(vm: &mut Vm, data: Gc<Object>, wanted: Value, colors: bool) -> JsResult<String> {
    let mut filler = Filler { vm, colors, bytes: 0 };
    let columns = match Entries::of_collection(data).or(Entries::of_iterator(data)) {
        Some(entries) => filler.members(entries)?,
        None => filler.records(data, wanted)?,
    };
    draw(vm, &columns)
}

fn enumerable_names(vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
    let mut names = List::new();
    for &key in vm.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
        vm.poll()?;
        if vm.get_own_property(object, key)?.is_some_and(OwnProperty::is_enumerable) {
            names.push(vm, key);
        }
    }
    Ok(names)
}

impl Filler<'_> {
    fn put(&mut self, column: &mut Column, row: usize, text: String) -> JsResult<()> {
        self.bytes += text.len() + (row + 1).saturating_sub(column.cells.len()) * size_of::<String>();
        check_size(self.vm, self.bytes)?;
        column.cells.resize(row, String::new());
        column.cells.push(text);
        Ok(())
    }

    fn put_value(&mut self, column: &mut Column, row: usize, value: Value) -> JsResult<()> {
        let record = value.as_object().filter(|object| object.kind() != Kind::Array && !value.is_callable());
        let is_large =
            record.map(|record| enumerable_names(self.vm, record)).transpose()?.is_some_and(|it| it.len() > 2);
        let (levels, colors) = (usize::from(!is_large), self.colors);
        let options = Options { levels, colors, most_items: 3, line_width: usize::MAX, ..Options::PLAIN };
        let text = inspect(self.vm, value, options)?;
        self.put(column, row, text)
    }

    fn members(&mut self, entries: Entries) -> JsResult<Vec<Column>> {
        let [mut index, mut keys, mut values] = ["(iteration index)", "Key", "Values"].map(Column::new);
        let has_keys = matches!(entries.yields(), Yields::Entries);
        for (row, (key, value)) in entries.enumerate() {
            self.put_value(&mut index, row, row.into())?;
            self.put_value(&mut keys, row, if has_keys { key } else { Value::UNDEFINED })?;
            self.put_value(&mut values, row, value)?;
        }
        Ok(if has_keys { vec![index, keys, values] } else { vec![index, values] })
    }

    fn records(&mut self, data: Gc<Object>, wanted: Value) -> JsResult<Vec<Column>> {
        let mut chosen = List::new();
        if !wanted.is_undefined() {
            for &name in self.vm.list_from_array_like(wanted)?.iter() {
                let name = self.vm.to_key(name)?;
                chosen.push(self.vm, name);
            }
        }
        let [mut index, mut values] = ["(index)", "Values"].map(Column::new);
        // The list keeps the keys of the map alive.
        let (mut columns, mut names, mut places) = (Vec::new(), List::new(), HashMap::new());
        for (row, &key) in enumerable_names(self.vm, data)?.iter().enumerate() {
            self.put(&mut index, row, key.to_string())?;
            let item = self.vm.get(data, key)?;
            if !item.is_object() && wanted.is_undefined() {
                self.put_value(&mut values, row, item)?;
            }
            let own = item.as_object().map(|item| enumerable_names(self.vm, item)).transpose()?.unwrap_or_default();
            for &name in if wanted.is_undefined() { own.iter() } else { chosen.iter() } {
                self.vm.poll()?;
                let place = *places.entry(name).or_insert_with(|| {
                    names.push(self.vm, name);
                    columns.push((name.as_index().unwrap_or(u32::MAX), Column::new(name.to_string())));
                    columns.len() - 1
                });
                if let Some(item) = item.as_object()
                    && let Some(property) = self.vm.get_own_property(item, name)?
                {
                    let value = property.read(self.vm, item.into())?;
                    self.put_value(&mut columns[place].1, row, value)?;
                }
            }
        }
        std::hint::black_box(&names);
        columns.sort_by_key(|&(index, _)| index);
        let values = Some(values).filter(|values| !values.cells.is_empty());
        Ok([index].into_iter().chain(columns.into_iter().map(|(_, column)| column)).chain(values).collect())
    }
}

fn draw(vm: &mut Vm, columns: &[Column]) -> JsResult<String> {
    let widest = |column: &Column| column.cells.iter().chain([&column.heading]).map(|cell| width(cell)).max();
    let (widths, rows): (Vec<usize>, _) = (columns.iter().filter_map(widest).collect(), columns[0].cells.len());
    let line_bytes: usize = widths.iter().map(|width| (width + 3) * '─'.len_utf8()).sum();
    check_size(vm, line_bytes.saturating_mul(rows + 4))?;
    let rule = |left, joint, right| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(joint))
    };
    let line = |row: Option<usize>| {
        let padded = columns.iter().zip(&widths).map(|(column, room)| {
            let cell = row.map_or(&*column.heading, |row| column.cells.get(row).map_or("", String::as_str));
            format!("│ {cell}{} ", " ".repeat(room - width(cell)))
        });
        padded.collect::<String>() + "│\n"
    };
    let mut text = [rule("┌", "┬", "┐\n"), line(None), rule("├", "┼", "┤\n")].concat();
    for row in 0..rows {
        vm.poll()?;
        text += &line(Some(row));
    }
    Ok(text + &rule("└", "┴", "┘"))
}
