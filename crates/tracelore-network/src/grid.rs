//! Matrices of single floats, laid out for vector loads.

use std::ops::Range;

/// The floats in a cache line. Every matrix has a multiple of this many columns.
pub const LINE: usize = 16;

/// Rows that start on a cache line. It keeps its memory when it changes size.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    values: Vec<f32>,
    offset: usize,
    rows: usize,
    columns: usize,
}

/// Some rows of a [`Grid`].
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub values: &'a [f32],
    pub columns: usize,
}

impl Grid {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut grid = Self::default();
        grid.resize(rows, columns);
        grid
    }

    /// Changes the size, and leaves the values arbitrary.
    pub fn resize(&mut self, rows: usize, columns: usize) {
        if self.values.len() < rows * columns + LINE {
            self.values = vec![0.0; rows * columns + LINE];
            self.offset = self.values.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
        }
        (self.rows, self.columns) = (rows, columns);
    }

    pub fn clear(&mut self, rows: usize, columns: usize) {
        self.resize(rows, columns);
        self.all_mut().fill(0.0);
    }

    pub fn row_count(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub fn rows(&self, rows: Range<usize>) -> View<'_> {
        let values = &self.values[self.offset + rows.start * self.columns..][..rows.len() * self.columns];
        View { values, columns: self.columns }
    }

    #[inline]
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        &mut self.values[self.offset + rows.start * self.columns..][..rows.len() * self.columns]
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        self.rows(row..row + 1).values
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        self.rows_mut(row..row + 1)
    }

    #[inline]
    pub fn all(&self) -> View<'_> {
        self.rows(0..self.rows)
    }

    #[inline]
    pub fn all_mut(&mut self) -> &mut [f32] {
        self.rows_mut(0..self.rows)
    }

    /// Becomes the transpose of `other`.
    pub fn transpose(&mut self, other: &Self) {
        self.resize(other.columns, other.rows);
        let (from, to) = (other.all().values, self.all_mut());
        for (band, rows) in from.chunks_exact(LINE * other.columns).enumerate() {
            for (column, to) in to.chunks_exact_mut(other.rows).enumerate() {
                let line: [f32; LINE] = std::array::from_fn(|row| rows[row * other.columns + column]);
                to[band * LINE..][..LINE].copy_from_slice(&line);
            }
        }
    }
}

impl Clone for Grid {
    /// A copy of the values would not be aligned.
    fn clone(&self) -> Self {
        let mut grid = Self::zeros(self.rows, self.columns);
        grid.all_mut().copy_from_slice(self.all().values);
        grid
    }
}
