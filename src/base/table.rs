//! A sparse matrix that stores its dense rows as arrays and its other entries in hash tables.
//!
//! The solvers keep their boolean variables in it. A row is an equation with the values of its parameters, and a
//! column is a state. An equation without data meets most states of a model, while one value of a counter may meet
//! just one. Both must cost a few bytes for each entry, and the first must cost no hashing. The layout is our own.
//!
//! The hash tables are split by ranges of columns, called stripes, and not by rows. A search moves between states
//! with nearby numbers while its counters change, so it keeps using one small table, which stays in the cache.
//!
//! Invariant: each cell is in one place. It is in its row's array if its column is below the array's length, and
//! otherwise in the row's [`Rest`].
//!
//! Cost: expected amortised constant time for each access. Beyond the first [`SMALL`] bytes, an array grows by at
//! most [`CELLS_PER_ENTRY`] cells for each entry that moves into it, or doubles if a sample shows that it is well used.

use hashbrown::hash_map::Entry;

use hashbrown::{DefaultHashBuilder, HashMap};

use crate::base::memory::prefer_huge_pages;

/// A row's array grows over its other entries once at least one in this many of the new cells would be used.
const CELLS_PER_ENTRY: usize = 16;

/// The same while the table is small, so that the few rows of most formulas are arrays early.
const CELLS_PER_ENTRY_AT_FIRST: usize = 1024;

/// How many cells of an array are looked at to see whether it is well used.
const SAMPLE: usize = 64;

/// The size in bytes up to which a table is small.
const SMALL: usize = 64 << 20;

/// How many consecutive columns share a hash table.
const STRIPE: u32 = 256;

/// The most hash tables. Further columns start again with the first.
const STRIPES: u32 = 4096;

/// A map from a row and a column to a `T`, where the default value stands for no entry.
pub(crate) struct Table<T> {
    rows: Vec<Row<T>>,
    stripes: Stripes<T>,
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
    /// They are in the [`Stripes`].
    Many(Box<Columns>),
}

/// The columns of the entries that a row has in the [`Stripes`], and the greatest of them.
struct Columns {
    all: Vec<u32>,
    last: u32,
}

/// For each [`stripe`], a map from a row and a column to the cell.
struct Stripes<T>(Vec<HashMap<(u32, u32), T>>);

impl<T: Default> Default for Table<T> {
    fn default() -> Self {
        Self::new(None)
    }
}

impl<T: Default> Table<T> {
    /// An empty table, whose columns are all below `width` if that is given.
    pub fn new(width: Option<usize>) -> Self {
        Self { rows: Vec::new(), stripes: Stripes(Vec::new()), width, array_bytes: 0 }
    }

    /// The cell, if it is allocated. A cell that was never written may be allocated too, and has the default value.
    #[inline]
    pub fn get(&self, row: usize, column: u32) -> Option<&T> {
        let Row { array, rest } = self.rows.get(row)?;
        array.get(column as usize).or_else(|| match rest {
            Rest::None => None,
            Rest::One(only, cell) => (*only == column).then_some(cell),
            Rest::Many(_) => self.stripes.get(row, column),
        })
    }

    /// The first cells of a row: those that lie in an array.
    #[inline]
    pub fn array(&self, row: usize) -> &[T] {
        self.rows.get(row).map_or(&[], |row| &row.array)
    }

    /// The cell, which is allocated if necessary.
    #[inline]
    pub fn entry(&mut self, row: usize, column: u32) -> &mut T {
        self.entry_among(row, column, |_| false)
    }

    /// The same, where `is_used` tells an entry from an empty cell. A row that keeps growing then never needs hashing.
    #[inline]
    pub fn entry_among(&mut self, row: usize, column: u32, is_used: fn(&T) -> bool) -> &mut T {
        if self.rows.get(row).is_some_and(|row| (column as usize) < row.array.len()) {
            return &mut self.rows[row].array[column as usize];
        }
        self.entry_beyond_array(row, column, is_used)
    }

    #[inline(never)]
    fn entry_beyond_array(&mut self, number: usize, column: u32, is_used: fn(&T) -> bool) -> &mut T {
        debug_assert!(self.width.is_none_or(|width| (column as usize) < width));
        if number >= self.rows.len() {
            self.rows.resize_with(number + 1, Row::default);
        }
        let row = &mut self.rows[number];
        let (entries, last_column) = row.rest.extent_with(column);
        let affordable = if self.array_bytes < SMALL {
            entries * CELLS_PER_ENTRY_AT_FIRST
        } else {
            (entries - 1) * CELLS_PER_ENTRY
        };
        let (length, width) = (row.array.len(), self.width.unwrap_or(usize::MAX));
        // At least doubling keeps the copying linear.
        let needed = (2 * length).min(width).max(last_column as usize + 1);
        let is_well_used = || {
            let sample = row.array[length / 2..].iter().step_by(length / (2 * SAMPLE));
            sample.filter(|cell| is_used(cell)).count() * CELLS_PER_ENTRY >= SAMPLE
        };
        // Each sample waits for twice as many entries as the last.
        let may_double = length >= 2 * SAMPLE && needed <= 2 * length && entries.is_power_of_two();
        if needed - length > affordable && !(may_double && is_well_used()) {
            return row.rest.entry(number, column, &mut self.stripes);
        }
        let new_length = if width - length <= affordable { width } else { needed };
        self.array_bytes += (new_length - length) * size_of::<T>();
        row.grow(number, new_length, &mut self.stripes);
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
    fn grow(&mut self, row: usize, length: usize, stripes: &mut Stripes<T>) {
        debug_assert!(length > self.array.len(), "an array only grows");
        let mut array = Vec::with_capacity(length);
        prefer_huge_pages(&array);
        array.append(&mut std::mem::take(&mut self.array).into_vec());
        array.resize_with(length, T::default);
        match std::mem::take(&mut self.rest) {
            Rest::None => {}
            Rest::One(column, cell) => array[column as usize] = cell,
            Rest::Many(many) => {
                many.all.iter().for_each(|&column| array[column as usize] = stripes.take(row, column))
            }
        }
        self.array = array.into_boxed_slice();
    }
}

impl<T: Default> Rest<T> {
    /// The number of entries and the last column, were `column` to be added.
    fn extent_with(&self, column: u32) -> (usize, u32) {
        match self {
            Self::None => (1, column),
            Self::One(only, _) => (1 + usize::from(*only != column), column.max(*only)),
            Self::Many(many) => (many.all.len() + 1, column.max(many.last)),
        }
    }

    fn entry<'a>(&'a mut self, row: usize, column: u32, stripes: &'a mut Stripes<T>) -> &'a mut T {
        *self = match std::mem::take(self) {
            Self::None => Self::One(column, T::default()),
            Self::One(only, cell) if only != column => {
                stripes.entry(row, only).or_insert(cell);
                Self::Many(Box::new(Columns { all: vec![only], last: only }))
            }
            unchanged => unchanged,
        };
        match self {
            Self::None => unreachable!("an entry was just made"),
            Self::One(_, cell) => cell,
            Self::Many(many) => stripes.entry(row, column).or_insert_with(|| {
                many.all.push(column);
                many.last = many.last.max(column);
                T::default()
            }),
        }
    }
}

impl<T: Default> Stripes<T> {
    fn get(&self, row: usize, column: u32) -> Option<&T> {
        self.0.get(stripe(column))?.get(&(row as u32, column))
    }

    fn entry(&mut self, row: usize, column: u32) -> Entry<'_, (u32, u32), T, DefaultHashBuilder> {
        self.0.resize_with(self.0.len().max(stripe(column) + 1), HashMap::new);
        self.0[stripe(column)].entry((row as u32, column))
    }

    fn take(&mut self, row: usize, column: u32) -> T {
        debug_assert!(self.get(row, column).is_some(), "a row lists only the cells that it has");
        self.0[stripe(column)].remove(&(row as u32, column)).unwrap_or_default()
    }
}

fn stripe(column: u32) -> usize {
    (column / STRIPE % STRIPES) as usize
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
