//! Map files and generators.
//!
//! Plain text and Moving AI maps are always read. Tiled, LDtk, PNG, glTF and OBJ need the `formats` feature.

mod benchmark;
mod canvas;
#[cfg(feature = "formats")]
mod editors;
mod error;
mod files;
pub mod generate;
pub mod level;
mod loading;
mod pixels;
mod selection;
mod text;

pub use benchmark::{Benchmark, BenchmarkQuery, load_benchmark};
pub use error::MapError;
pub use files::MAX_FILE_BYTES;
pub(crate) use files::{as_text, read_file};
#[cfg(feature = "assets")]
pub(crate) use loading::load_from;
pub use loading::{EXTENSIONS, dependencies, from_bytes, load, load_with};
pub use pixels::from_pixels;
pub use selection::Selection;
pub use text::{from_text, to_movingai, to_text};
#[cfg(feature = "assets")]
pub(crate) use {editors::load_levels, files::Files};
