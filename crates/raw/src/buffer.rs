//! Buffers that are used again, so that a clip costs no allocations after its first frames.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, Weak};

/// A stock of buffers. It holds no more than were ever in use at once, and frees them when dropped.
#[derive(Clone, Debug, Default)]
pub struct Recycler<T>(Arc<Mutex<Vec<Vec<T>>>>);

impl<T: Copy + Default> Recycler<T> {
    /// A buffer of `len` items whose content is left over from earlier use.
    pub fn take(&self, len: usize) -> Buffer<T> {
        let mut items = self.0.lock().ok().and_then(|mut stock| stock.pop()).unwrap_or_default();
        if items.capacity() < len {
            // Fresh zeroed pages cost less than copying, and sizes vary a little between frames.
            items = vec![T::default(); len + len / 8];
        }
        items.resize(len, T::default());
        Buffer { items, home: Arc::downgrade(&self.0) }
    }
}

/// A slice that goes back to its [`Recycler`] when dropped.
#[derive(Debug)]
pub struct Buffer<T> {
    items: Vec<T>,
    home: Weak<Mutex<Vec<Vec<T>>>>,
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, home: Weak::new() }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Some(home) = self.home.upgrade()
            && let Ok(mut stock) = home.lock()
        {
            stock.push(std::mem::take(&mut self.items));
        }
    }
}
