//! The unit sprites, drawn from distance functions and packed into one atlas.
//!
//! A sprite faces +x and its body fills the unit circle. Red holds how much of the unit's colour a
//! texel has, green how much white, blue the selection ring, and alpha the body's cover.

use bevy::asset::RenderAssetUsages;
use bevy::image::{Image, TextureAtlasBuilder};
use bevy::math::{UVec2, Vec2, vec2};
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

/// Each shape is packed at these sizes, and the shader takes the nearest, in place of mipmaps.
const SIZES: [u32; 5] = [8, 16, 32, 64, 128];
/// Half the side of a sprite, in radii; `crowd.wgsl` has the same.
const REACH: f32 = 1.3;
pub const SPRITES: usize = Shape::ALL.len() * SIZES.len();
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A disc with a chevron.
    Walker,
    /// A large unit, with a shield.
    Large,
    /// A swept wing.
    Flier,
    /// A star.
    Hero,
    /// A hull with a turret and a gun.
    Tank,
    /// A longer one with a windscreen.
    Truck,
}

impl Shape {
    const ALL: [Self; 6] = [Self::Walker, Self::Large, Self::Flier, Self::Hero, Self::Tank, Self::Truck];

    /// Signed distances to the body, and to the white mark on it.
    fn distances(self, point: Vec2) -> (f32, f32) {
        let folded = point.with_y(point.y.abs());
        let bar = |a: Vec2, b: Vec2| {
            let along = ((folded - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
            folded.distance(a.lerp(b, along))
        };
        let disc = point.length() - 1.0;
        let hull = |half: Vec2| {
            (point.abs() - half + 0.2).max(Vec2::ZERO).length() - 0.2
                + (point.abs() - half + 0.2).max_element().min(0.0)
        };
        match self {
            Self::Walker => (disc, bar(vec2(0.55, 0.0), vec2(0.1, 0.42)) - 0.13),
            Self::Large => {
                let shield = ((point.length() - 0.66).abs() - 0.1).max(0.25 - point.x);
                (disc, shield.min(point.distance(vec2(-0.1, 0.0)) - 0.24))
            }
            Self::Flier => {
                let wing = bar(vec2(0.62, 0.0), vec2(-0.42, 0.52)).min(bar(vec2(0.6, 0.0), vec2(-0.2, 0.0))) - 0.36;
                (wing, point.distance(vec2(0.45, 0.0)) - 0.17)
            }
            Self::Tank => {
                (hull(vec2(0.82, 0.72)), (point.length() - 0.33).min(bar(Vec2::ZERO, vec2(0.75, 0.0)) - 0.09))
            }
            Self::Truck => (hull(vec2(0.93, 0.55)), bar(vec2(0.48, 0.0), vec2(0.45, 0.28)) - 0.11),
            Self::Hero => {
                let star = (point.x.abs().sqrt() + point.y.abs().sqrt() - 0.92) * 0.5;
                (disc, star.min(point.distance(vec2(0.62, 0.0)) - 0.16))
            }
        }
    }

    fn draw(self, side: u32) -> Image {
        let texel = 2.0 * REACH / side as f32;
        let inside = |distance: f32| (0.5 - distance / texel).clamp(0.0, 1.0);
        // Details would only muddy a sprite of a few pixels.
        let detail = (side as f32 / 24.0).min(1.0);
        let texels = (0..side * side).flat_map(|index| {
            let point = (UVec2::new(index % side, index / side).as_vec2() + 0.5) * texel - REACH;
            let (body, mark) = self.distances(point);
            let (cover, mark) = (inside(body), inside(mark) * detail);
            let rim = (1.0 - inside(body + 0.16)) * detail;
            let shade = (0.9 + 0.1 * point.x) * (1.0 - 0.62 * rim);
            let ring = inside((point.length() - 1.1).abs() - 0.11);
            [cover * shade * (1.0 - 0.8 * mark), cover * 0.8 * mark, ring, cover].map(|it| (it * 255.0).round() as u8)
        });
        let size = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
        Image::new(size, TextureDimension::D2, texels.collect(), FORMAT, RenderAssetUsages::default())
    }
}

/// The atlas, and each sprite's middle and half size in texture coordinates.
pub fn build() -> (Image, [[f32; 4]; SPRITES]) {
    let sprites: Vec<Image> = Shape::ALL.iter().flat_map(|shape| SIZES.map(|side| shape.draw(side))).collect();
    let mut builder = TextureAtlasBuilder::default();
    builder.format(FORMAT).padding(UVec2::splat(2));
    for sprite in &sprites {
        builder.add_texture(None, sprite);
    }
    let (layout, _, image) = builder.build().expect("the sprites fit in an atlas");
    let place = |index: usize| {
        let (rect, size) = (layout.textures[index].as_rect(), layout.size.as_vec2());
        let (middle, half) = (rect.center() / size, rect.half_size() / size);
        [middle.x, middle.y, half.x, half.y]
    };
    (image, std::array::from_fn(place))
}
