//! Results stay with their pictures, and a search finds what a plain one would.

mod model;
mod pictures;
mod shelf;
mod stored;
mod words;
