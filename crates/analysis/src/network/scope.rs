//! Finding a layer's tensors by name.

use std::io;
use std::ops::Range;

use super::rows::Rows;
use crate::tensors::Tensors;

/// After a quantised tensor's name, the name of the scale of each of its rows.
pub(crate) const SCALES: &str = "_scales";

/// The tensors whose names start with one prefix.
pub(crate) struct Scope<'a> {
    pub(super) tensors: &'a Tensors,
    prefix: String,
}

impl<'a> Scope<'a> {
    pub(crate) fn of(tensors: &'a Tensors, name: &str) -> Self {
        Self { tensors, prefix: format!("{name}.") }
    }

    pub(crate) fn at(&self, name: &str) -> Self {
        Self::of(self.tensors, &self.name(name))
    }

    pub(super) fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.tensors.has(&self.name(name))
    }

    /// Loads `layers.0`, `layers.1` and so on.
    pub(crate) fn layers<T>(&self, load: impl Fn(&Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        let names = (0..).map(|number| format!("layers.{number}"));
        let names = names.take_while(|name| self.has(&format!("{name}.")));
        names.map(|name| load(&self.at(&name))).collect()
    }

    pub(crate) fn values(&self, name: &str) -> io::Result<Vec<f32>> {
        Ok(self.rows(name)?.values)
    }

    pub(crate) fn rows(&self, name: &str) -> io::Result<Rows> {
        self.some_rows(name, 0..self.tensors.rows_and_width(&self.name(name))?.0)
    }

    /// As floats, however they are stored.
    pub(crate) fn some_rows(&self, name: &str, rows: Range<usize>) -> io::Result<Rows> {
        let (tensors, name) = (self.tensors, self.name(name));
        let (width, scales) = (tensors.rows_and_width(&name)?.1, format!("{name}{SCALES}"));
        if !tensors.has(&scales) {
            return Ok(Rows { width, values: tensors.read_rows(&name, rows)? });
        }
        let scales: Vec<f32> = tensors.read_rows(&scales, rows.clone())?;
        let steps = tensors.read_rows::<i8>(&name, rows)?.into_iter().enumerate();
        Ok(Rows {
            width,
            values: steps.map(|(at, it)| f32::from(it) * scales[at / width]).collect(),
        })
    }
}
