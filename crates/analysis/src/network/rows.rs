//! What passes between layers: a row of values for each patch, token or instant.

use std::ops::Range;
use std::slice::{ChunksExact, ChunksExactMut};

use rayon::prelude::*;
use rten_tensor::Matrix;

#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub(crate) width: usize,
    pub(crate) values: Vec<f32>,
}

impl Rows {
    pub(crate) fn zeros(count: usize, width: usize) -> Self {
        Self { width, values: vec![0.0; count * width] }
    }

    pub(crate) fn one(values: Vec<f32>) -> Self {
        Self { width: values.len(), values }
    }

    pub(crate) fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub(crate) fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub(crate) fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// Changes each row, given its index, in parallel.
    pub(crate) fn map(mut self, change: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let rows = self.values.par_chunks_exact_mut(self.width).enumerate();
        rows.with_min_len(16).for_each(|(index, row)| change(index, row));
        self
    }

    /// Adds the same rows of another, times a factor.
    pub(crate) fn plus(self, factor: f32, other: &Self) -> Self {
        self.map(|index, row| {
            row.iter_mut().zip(other.row(index)).for_each(|(sum, value)| *sum += factor * value);
        })
    }

    pub(crate) fn transposed(&self) -> Self {
        let column = |index| self.iter().map(move |row| row[index]);
        Self { width: self.count(), values: (0..self.width).flat_map(column).collect() }
    }

    pub(super) fn matrix(&self) -> Matrix<'_> {
        self.block(0..self.count(), 0..self.width)
    }

    pub(super) fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix<'_> {
        let values = &self.values[rows.start * self.width + columns.start..];
        Matrix::from_slice_with_strides([rows.len(), columns.len()], values, [self.width, 1])
            .expect("the block is inside the rows")
    }
}
