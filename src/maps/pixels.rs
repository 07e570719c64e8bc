//! Maps with one pixel a cell.

use super::MapError;
use crate::grid::{Grid, Terrain};

/// Makes a grid of 8-bit RGBA pixels, row by row: dark ones are walls, and light or transparent
/// ones are ground. For any other rule use [`Grid::from_fn`].
pub fn from_pixels(width: u32, height: u32, rgba: &[u8]) -> Result<Grid, MapError> {
    let expected = 4 * Grid::check_size(width.into(), height.into())?.element_product() as usize;
    if rgba.len() != expected {
        return Err(MapError::new(format!("{width}×{height} RGBA pixels are {expected} bytes, not {}", rgba.len())));
    }
    let (pixels, _) = rgba.as_chunks::<4>();
    Ok(Grid::from_fn(width, height, |cell| {
        let [red, green, blue, alpha] = pixels[(cell.y * width as i32 + cell.x) as usize].map(u32::from);
        let luma = (299 * red + 587 * green + 114 * blue) / 1000;
        if luma < 128 && alpha >= 128 { Terrain::WALL } else { Terrain::GROUND }
    })?)
}

#[cfg(feature = "formats")]
pub(super) fn from_png(bytes: &[u8]) -> Result<Grid, MapError> {
    use image::codecs::png::PngDecoder;
    use image::{DynamicImage, ImageDecoder, Limits};

    let decoder = PngDecoder::with_limits(std::io::Cursor::new(bytes), Limits::default()).map_err(MapError::new)?;
    let (width, height) = decoder.dimensions();
    Grid::check_size(width.into(), height.into())?;
    from_pixels(width, height, &DynamicImage::from_decoder(decoder).map_err(MapError::new)?.into_rgba8())
}
