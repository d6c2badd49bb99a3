//! Matrices with a column for each state, laid out for vector loads.

pub const LANES: usize = 8;

/// One row as `W` vectors.
pub(crate) type Row<const W: usize> = [[f64; LANES]; W];

/// The widths, in vectors, that kernels are compiled for.
const WIDTHS: [usize; 8] = [1, 2, 3, 4, 6, 8, 16, 32];

/// Each row starts on a cache line, and is padded with zeros to a width that a kernel has.
#[derive(Debug, Default)]
pub struct Matrix {
    values: Vec<f64>,
    /// Where the first row starts in `values`.
    offset: usize,
    rows: usize,
    columns: usize,
    stride: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride =
            LANES * WIDTHS.into_iter().find(|width| width * LANES >= columns).expect("callers limit the states");
        let values = vec![0.0; rows * stride + LANES];
        let offset = values.as_ptr().align_offset(LANES * size_of::<f64>()).min(LANES);
        Self { values, offset, rows, columns, stride }
    }

    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            matrix.row_mut(row).iter_mut().enumerate().for_each(|(column, cell)| *cell = value(row, column));
        }
        matrix
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[self.offset + row * self.stride..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[self.offset + row * self.stride..][..self.columns]
    }

    /// A row as the fewest vectors that hold it. Its padding must stay zero.
    #[inline]
    pub fn vectors(&self, row: usize) -> &[[f64; LANES]] {
        self.values[self.offset + row * self.stride..][..self.columns.next_multiple_of(LANES)].as_chunks().0
    }

    #[inline]
    pub fn vectors_mut(&mut self, row: usize) -> &mut [[f64; LANES]] {
        self.values[self.offset + row * self.stride..][..self.columns.next_multiple_of(LANES)].as_chunks_mut().0
    }

    pub(crate) fn truncated(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    pub fn add(&mut self, other: &Self) {
        self.values[self.offset..].iter_mut().zip(&other.values[other.offset..]).for_each(|(sum, value)| *sum += value);
    }

    pub(crate) fn width(&self) -> usize {
        self.stride / LANES
    }

    #[inline(always)]
    pub(crate) fn padded<const W: usize>(&self) -> &[Row<W>] {
        self.values[self.offset..][..self.rows * self.stride].as_chunks().0.as_chunks().0
    }

    #[inline(always)]
    pub(crate) fn padded_mut<const W: usize>(&mut self) -> &mut [Row<W>] {
        self.values[self.offset..][..self.rows * self.stride].as_chunks_mut().0.as_chunks_mut().0
    }
}

impl Clone for Matrix {
    /// A copy of the values would not be aligned.
    fn clone(&self) -> Self {
        Self::from_fn(self.rows, self.columns, |row, column| self.row(row)[column])
    }
}
