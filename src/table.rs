//! A two-dimensional map whose rows are arrays where they are full and hash tables where not.
//!
//! An equation without data meets most states of a model, and one value of a counter may meet just
//! one. Both must cost a few bytes per entry, and the first must cost no hashing.

use foldhash::HashMap;

use crate::memory::prefer_huge_pages;

/// A row becomes an array once this many of its cells share an entry.
const CELLS_PER_ENTRY: usize = 16;

/// The same while the table is small, so that the few rows of most formulas are arrays early.
const CELLS_PER_ENTRY_AT_FIRST: usize = 1024;

/// The size in bytes up to which a table is small.
const SMALL: usize = 64 << 20;

/// A map from a row and a column to a `T`, where the default value stands for no entry.
pub(crate) struct Table<T> {
    rows: Vec<Row<T>>,
    /// The number of columns, if it is known.
    width: Option<usize>,
    array_bytes: usize,
}

#[derive(Default)]
struct Row<T> {
    array: Box<[T]>,
    /// The entries beyond the array.
    rest: Rest<T>,
}

#[derive(Default)]
enum Rest<T> {
    #[default]
    None,
    One(u32, T),
    Many(Box<Scattered<T>>),
}

#[derive(Default)]
struct Scattered<T> {
    cells: HashMap<u32, T>,
    last_column: u32,
}

impl<T: Default> Table<T> {
    /// An empty table, whose columns are all below `width` if that is given.
    pub fn new(width: Option<usize>) -> Self {
        Self { rows: Vec::new(), width, array_bytes: 0 }
    }

    /// The cell, if it has been made. One that was never written may have been made too.
    #[inline]
    pub fn get(&self, row: usize, column: u32) -> Option<&T> {
        let row = self.rows.get(row)?;
        row.array.get(column as usize).or_else(|| row.rest.get(column))
    }

    /// The first cells of a row: those that lie in an array.
    #[inline]
    pub fn array(&self, row: usize) -> &[T] {
        self.rows.get(row).map_or(&[], |row| &row.array)
    }

    /// The cell, which is made if need be.
    #[inline]
    pub fn entry(&mut self, row: usize, column: u32) -> &mut T {
        if self.rows.get(row).is_some_and(|row| (column as usize) < row.array.len()) {
            return &mut self.rows[row].array[column as usize];
        }
        self.entry_beyond_array(row, column)
    }

    #[inline(never)]
    fn entry_beyond_array(&mut self, row: usize, column: u32) -> &mut T {
        if row >= self.rows.len() {
            self.rows.resize_with(row + 1, Row::default);
        }
        let row = &mut self.rows[row];
        let (entries, last_column) = row.rest.extent_with(column);
        let affordable = if self.array_bytes < SMALL {
            entries * CELLS_PER_ENTRY_AT_FIRST
        } else {
            (entries - 1) * CELLS_PER_ENTRY
        };
        let (length, width) = (row.array.len(), self.width.unwrap_or(usize::MAX));
        // At least doubling keeps the copying linear.
        let needed = (2 * length).min(width).max(last_column as usize + 1);
        if needed - length > affordable {
            return row.rest.entry(column);
        }
        let new_length = if width - length <= affordable { width } else { needed };
        self.array_bytes += (new_length - length) * size_of::<T>();
        row.grow(new_length);
        &mut row.array[column as usize]
    }
}

impl<T: Default + Copy> Table<T> {
    /// The value of a cell.
    #[inline]
    pub fn value(&self, row: usize, column: u32) -> T {
        self.get(row, column).copied().unwrap_or_default()
    }
}

impl<T: Default> Row<T> {
    fn grow(&mut self, length: usize) {
        let mut array = Vec::with_capacity(length);
        prefer_huge_pages(&array);
        array.append(&mut std::mem::take(&mut self.array).into_vec());
        array.resize_with(length, T::default);
        match std::mem::take(&mut self.rest) {
            Rest::None => {}
            Rest::One(column, cell) => array[column as usize] = cell,
            Rest::Many(many) => {
                many.cells.into_iter().for_each(|(column, cell)| array[column as usize] = cell)
            }
        }
        self.array = array.into_boxed_slice();
    }
}

impl<T: Default> Rest<T> {
    fn get(&self, column: u32) -> Option<&T> {
        match self {
            Self::None => None,
            Self::One(only, cell) => (*only == column).then_some(cell),
            Self::Many(many) => many.cells.get(&column),
        }
    }

    /// The number of entries and the last column, were `column` to be added.
    fn extent_with(&self, column: u32) -> (usize, u32) {
        match self {
            Self::None => (1, column),
            Self::One(only, _) => (1 + usize::from(*only != column), column.max(*only)),
            Self::Many(many) => (many.cells.len() + 1, column.max(many.last_column)),
        }
    }

    fn entry(&mut self, column: u32) -> &mut T {
        *self = match std::mem::take(self) {
            Self::None => Self::One(column, T::default()),
            Self::One(only, cell) if only != column => Self::Many(Box::new(Scattered {
                cells: HashMap::from_iter([(only, cell)]),
                last_column: only,
            })),
            unchanged => unchanged,
        };
        match self {
            Self::None => unreachable!("an entry was just made"),
            Self::One(_, cell) => cell,
            Self::Many(many) => {
                many.last_column = many.last_column.max(column);
                many.cells.entry(column).or_default()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn agrees_with_a_plain_map() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let width = 1 << rng.u32(0..24);
            let mut table: Table<u32> = Table::new(rng.bool().then_some(width as usize));
            table.array_bytes = if rng.bool() { SMALL } else { 0 };
            let mut plain = BTreeMap::new();
            for _ in 0..500 {
                let spread = (width >> rng.u32(0..16)).max(1);
                let (row, column) = (rng.usize(0..4), rng.u32(0..spread));
                assert_eq!(
                    table.value(row, column),
                    plain.get(&(row, column)).copied().unwrap_or(0),
                    "seed {seed}"
                );
                *table.entry(row, column) += 1;
                *plain.entry((row, column)).or_insert(0) += 1;
            }
            assert!(
                plain.iter().all(|(&(row, column), &count)| table.value(row, column) == count),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn scattered_entries_take_no_arrays() {
        let mut table: Table<u32> = Table::new(None);
        for row in 0..10_000 {
            *table.entry(row, 1_000_000 + row as u32) = 1;
            *table.entry(row, u32::MAX) = 1;
        }
        assert_eq!(table.array_bytes, 0);
    }
}
