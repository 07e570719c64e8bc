//! What the window needs to know to draw a frame.

use std::time::{Duration, Instant};

use bevy::math::IVec2;
use throng::SearchRecord;

use super::inspection::Inspection;
use crate::window::draw::{Figure, Instance, Lines, Model, Patch, Raster};
use crate::window::logic::history::Sample;

pub struct FrameData {
    pub status: Status,
    pub drawing: Drawing,
    /// Of the ticks since the last frame.
    pub samples: Vec<Sample>,
    /// Why agents could not be added.
    pub error: Option<String>,
}

/// Whatever is `None` or empty is as it was in the frame before.
pub struct Drawing {
    /// The size of a map that takes the place of the last.
    pub new_map: Option<IVec2>,
    /// The same for a 3D level, which has figures for instances.
    pub new_level: Option<Model>,
    pub figures: Option<Vec<Figure>>,
    pub patches: Vec<Patch>,
    pub instances: Option<Vec<Instance>>,
    /// The time that gathering those took.
    pub gathering: Duration,
    pub lines: Option<Lines>,
    pub shading: Option<Option<Raster>>,
}

#[derive(Default)]
pub struct Status {
    /// When the last tick ended, and how long its step should take on screen.
    pub step: Option<(Instant, Duration)>,
    pub agents: usize,
    pub selected: usize,
    pub inspection: Option<Inspection>,
    pub hero: Option<Inspection>,
    pub slowest: Vec<SearchRecord>,
    pub can_undo: bool,
    pub unsaved: bool,
    /// How many edits the engine has got round to.
    pub edits_taken: u64,
}

impl Status {
    /// The share of the last step that the screen has yet to show.
    pub fn lag(&self) -> f32 {
        self.step.map_or(0.0, |(ended, length)| (1.0 - ended.elapsed().div_duration_f32(length)).max(0.0))
    }
}
