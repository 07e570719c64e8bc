use throng::maps::from_pixels;

use super::{assert_says, show};

const PIXELS: [[u8; 4]; 4] = [[0, 0, 0, 255], [255, 255, 255, 255], [0, 0, 0, 0], [90, 90, 200, 255]];

#[test]
fn dark_opaque_pixels_are_walls() {
    assert_eq!(show(from_pixels(2, 2, PIXELS.as_flattened())), "#. .#");
    assert_says(&show(from_pixels(3, 2, PIXELS.as_flattened())), "24 bytes, not 16");
}

#[cfg(feature = "formats")]
#[test]
fn png_files_are_read_or_refused() {
    use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

    let png = |pixels: &[u8], width, height, colour| {
        let mut bytes = Vec::new();
        PngEncoder::new(&mut bytes).write_image(pixels, width, height, colour).unwrap();
        bytes
    };
    let load = |bytes: &[u8]| super::load(&[("a.PNG", bytes)], None, None);
    let coloured = png(PIXELS.as_flattened(), 2, 2, ExtendedColorType::Rgba8);
    assert_eq!(load(&coloured), "#. .#");
    assert_eq!(load(&png(&[0, 0, 255, 255], 2, 1, ExtendedColorType::L16)), "#.");
    assert_says(&load(&coloured[..50]), "a.PNG: ");
    assert_says(&load(&png(&[0; 9000], 9000, 1, ExtendedColorType::L8)), "9000×1 cells is not supported");
}
