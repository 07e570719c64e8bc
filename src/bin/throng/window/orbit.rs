//! From which side a 3D level is seen. The projection is parallel, so the level becomes a flat *picture*, in metres,
//! over which the [`Camera`](super::camera::Camera) pans and zooms as over a map.

use std::f32::consts::FRAC_PI_2;

use bevy::math::{Affine3A, IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};

/// In radians.
const PITCHES: [f32; 2] = [0.1, FRAC_PI_2];
/// For each screen point that the pointer is dragged.
const TURN: f32 = 0.008;
/// The picture's height against its width.
const ASPECT: f32 = 0.62;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    yaw: f32,
    pitch: f32,
    /// The corners of the box round the level.
    pub bounds: [Vec3; 2],
    /// Nothing above this height is shown.
    pub cut: f32,
}

impl Orbit {
    pub fn round(bounds: [Vec3; 2]) -> Self {
        Self { yaw: 0.6, pitch: 0.7, bounds, cut: bounds[1].y }
    }

    pub fn picture_size(&self) -> IVec2 {
        (Vec2::new(1.0, ASPECT) * self.bounds[0].distance(self.bounds[1])).ceil().as_ivec2().max(IVec2::ONE)
    }

    /// To the picture's x and y, and the distance behind the middle of the level.
    pub fn projection(&self) -> Affine3A {
        let (across, tilt) = (Vec2::from_angle(self.yaw), Vec2::from_angle(self.pitch));
        let (right, near) = (Vec3::new(across.x, 0.0, -across.y), Vec3::new(across.y, 0.0, across.x));
        let axes =
            Mat3::from_cols(right, near * tilt.y - Vec3::Y * tilt.x, -near * tilt.x - Vec3::Y * tilt.y).transpose();
        let middle = (self.picture_size().as_vec2() / 2.0).extend(0.0);
        Affine3A::from_mat3_translation(axes, middle - axes * self.bounds[0].midpoint(self.bounds[1]))
    }

    /// Where a point is in the picture, unless it is cut away.
    pub fn shown(&self, point: Vec3) -> Option<Vec2> {
        (point.y <= self.cut).then(|| self.projection().transform_point3(point).xy())
    }

    /// The line of sight through a place in the picture, from the cut down to the bottom of the level.
    pub fn sight_line(&self, place: Vec2) -> [Vec3; 2] {
        let back = self.projection().inverse();
        let (point, away) = (back.transform_point3(place.extend(0.0)), back.transform_vector3(Vec3::Z));
        [self.cut, self.bounds[0].y - 1.0].map(|height| point + away * (height - point.y) / away.y)
    }

    /// Turns about a place in the picture, and returns where that then is.
    pub fn turn(&mut self, drag: Vec2, about: Vec2) -> Vec2 {
        let [top, bottom] = self.sight_line(about);
        let pivot = top.lerp(bottom, 0.7);
        (self.yaw, self.pitch) = (self.yaw - drag.x * TURN, (self.pitch + drag.y * TURN).clamp(PITCHES[0], PITCHES[1]));
        self.projection().transform_point3(pivot).xy()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_sight_is_one_place_in_the_picture_and_up_is_up() {
        let (mut orbit, place) =
            (Orbit::round([Vec3::new(-20.0, -2.0, 5.0), Vec3::new(30.0, 12.0, 45.0)]), Vec2::new(20.0, 9.0));
        for drag in [Vec2::ZERO, Vec2::new(170.0, -30.0), Vec2::new(400.0, 90.0)] {
            orbit.turn(drag, place);
            let [top, bottom] = orbit.sight_line(place).map(|end| orbit.projection().transform_point3(end));
            assert!(top.xy().distance(place) < 1e-3 && bottom.xy().distance(place) < 1e-3 && top.z < bottom.z);
            assert!(
                orbit.projection().transform_vector3(Vec3::Y).y < 0.0 && orbit.projection().matrix3.determinant() > 0.0
            );
        }
    }
}
