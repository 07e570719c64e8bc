//! The window's side of a running scenario: its controls, and what it last looked like.

use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::{Context, Painter, Rect};
use crossbeam_channel::{Receiver, TryRecvError, bounded};
use throng::Settings;
use throng::lab::reactions::Reactions;
use throng::scenario::{self, Reaction, Simulation};

use super::camera::Camera;
use super::draw::{CrowdLayer, Gpu, LevelLayer, LineLayer, MapLayer, RasterLayer};
use super::engine::{Drawing, Engine, FrameData, Overlays, Pace, Sandbox, Status, TICK, View};
use super::logic::count;
use super::logic::history::{History, Sample};
use super::logic::limit::{Decision, LimitSearch};
use super::logic::watch::FileWatch;
use super::orbit::Orbit;
use super::source::Source;

/// What to open, and what to carry over into it.
#[derive(Clone)]
pub struct Opening {
    pub source: Source,
    pub settings: Option<Settings>,
    pub count: Option<usize>,
    pub camera: Option<Camera>,
    pub orbit: Option<Orbit>,
    pub finds_limit: bool,
}

impl From<Source> for Opening {
    fn from(source: Source) -> Self {
        Self { source, settings: None, count: None, camera: None, orbit: None, finds_limit: false }
    }
}

/// What is known of a scenario once it has been read.
pub struct About {
    pub title: String,
    /// A line on what to watch.
    pub caption: String,
    pub reactions: Option<Reactions<Reaction>>,
    /// As the file gives them.
    pub settings: Settings,
    /// How many agents stand loosely on its free ground.
    room: usize,
}

/// A scene that is being set up on its thread.
pub struct Loading {
    pub opening: Opening,
    engine: Engine,
    pub outcome: Receiver<Result<About>>,
    /// The files that it is made of, which are known even if the map is then refused.
    pub files: Receiver<FileWatch>,
}

impl Loading {
    pub fn start(opening: Opening) -> Self {
        let Opening { source, settings, count, .. } = opening.clone();
        let (found, files) = bounded(1);
        let (engine, outcome) = Engine::start(move || {
            let scenario = source.read()?;
            _ = found.send(FileWatch::new(source.files(&scenario)));
            let mut simulation = Simulation::new(&scenario)?;
            simulation.world().insert_resource(settings.unwrap_or(scenario.settings));
            let (population, mut sandbox) = (scenario::population(simulation.world()), Sandbox::new(simulation));
            let room = sandbox.room();
            // The usual crowd for a bare map would bury a small one.
            let fitting = source.is_bare_map(&scenario).then_some(population.min(room.div_ceil(5)));
            count.or(fitting).map(|count| scenario::set_population(sandbox.simulation.world(), count)).transpose()?;
            let scenario::Scenario { title, watch, reactions, settings, .. } = scenario;
            Ok((sandbox, About { title, caption: watch, reactions, settings, room }))
        });
        Self { opening, engine, outcome, files }
    }

    pub fn into_scene(self, about: About, pace: Pace) -> Scene {
        let Opening { source, settings, count, camera, orbit, finds_limit } = self.opening;
        let mut scene = Scene {
            engine: self.engine,
            source,
            files: self.files.try_recv().unwrap_or_default(),
            controls: Controls { settings: settings.unwrap_or(about.settings), pace },
            about,
            overlays: Overlays::default(),
            camera,
            orbit,
            shows_surface: true,
            viewport: Rect::ZERO,
            follow: false,
            status: Status::default(),
            history: History::default(),
            limit_search: None,
            limit: None,
            chosen_count: count,
            awaited_count: None,
            sent: None,
            edits_sent: 0,
            heard_at: Instant::now(),
            layers: Layers::default(),
        };
        if finds_limit {
            scene.toggle_limit_search();
        }
        scene
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Controls {
    pub settings: Settings,
    pub pace: Pace,
}

#[derive(Default)]
struct Layers {
    map: Option<MapLayer>,
    shading: RasterLayer,
    lines: LineLayer,
    crowd: CrowdLayer,
    level: LevelLayer,
}

pub struct Scene {
    pub engine: Engine,
    pub source: Source,
    pub files: FileWatch,
    pub about: About,
    pub controls: Controls,
    pub overlays: Overlays,
    /// `None` shows the whole map, whatever the window's size.
    pub camera: Option<Camera>,
    /// Only a 3D level has one.
    pub orbit: Option<Orbit>,
    pub shows_surface: bool,
    pub viewport: Rect,
    pub follow: bool,
    pub status: Status,
    pub history: History,
    pub limit_search: Option<LimitSearch>,
    pub limit: Option<usize>,
    /// What the slider was last set to, and the same until the crowd has come to that.
    pub chosen_count: Option<usize>,
    awaited_count: Option<usize>,
    sent: Option<(Controls, View)>,
    edits_sent: u64,
    /// When the engine last sent a frame, or had no reason to.
    heard_at: Instant,
    layers: Layers,
}

impl Scene {
    /// Takes up the engine's latest frame, if there is one.
    pub fn catch_up(&mut self, gpu: &Gpu, context: &Context, frame_ms: f32) -> Result<()> {
        self.history.push_frame(frame_ms);
        let FrameData { status, drawing, samples, error } = match self.engine.frames.try_recv() {
            Ok(frame) => frame,
            Err(TryRecvError::Empty) => return Ok(()),
            Err(TryRecvError::Disconnected) => {
                self.engine.frames = crossbeam_channel::never();
                bail!("The simulation has stopped unexpectedly. Restart it, or open another scene.")
            }
        };
        let Drawing { new_map, new_level, figures, patches, instances, gathering, lines, shading } = drawing;
        let (layers, began) = (&mut self.layers, Instant::now());
        if let Some(instances) = &instances {
            layers.crowd.upload(gpu, instances);
        }
        figures.iter().for_each(|figures| layers.level.upload_crowd(gpu, figures));
        if let Some(model) = &new_level {
            layers.level.upload(gpu, model);
            self.orbit = self.orbit.filter(|it| it.bounds == model.bounds()).or(Some(Orbit::round(model.bounds())));
        }
        self.orbit.take_if(|_| new_map.is_some());
        let draw_ms = (gathering + began.elapsed()).as_secs_f32() * 1e3;
        layers.map = new_map.map(|size| MapLayer::new(gpu, size)).or(layers.map.take());
        layers.map.iter().for_each(|map| patches.iter().for_each(|patch| map.apply(gpu, patch)));
        if let Some(lines) = &lines {
            layers.lines.upload(gpu, lines);
        }
        if let Some(raster) = shading {
            layers.shading.upload(context, raster);
        }
        if status.hero.is_some() && new_map.is_some() {
            self.camera = self.camera.or(Some(Camera { zoom: 16.0, ..self.view() }));
            self.follow = true;
        }
        self.awaited_count.take_if(|count| *count == status.agents || error.is_some());
        (self.status, self.heard_at) = (status, began);
        samples.into_iter().for_each(|sample| self.record(Sample { frame_ms, draw_ms, ..sample }));
        error.map_or(Ok(()), |error| {
            (self.limit_search, self.chosen_count) = (None, None);
            Err(anyhow!(error))
        })
    }

    fn record(&mut self, sample: Sample) {
        self.history.push(sample);
        let count = match self.limit_search.as_mut().map(|search| search.feed(&sample)) {
            Some(Decision::Try(count)) => count,
            Some(Decision::Limit(count)) => {
                (self.limit_search, self.limit) = (None, Some(count));
                count
            }
            None => return,
        };
        if count != self.count() {
            self.set_count(count);
        }
    }

    /// Tells the engine whatever the user has changed.
    pub fn send_controls(&mut self, on_show: bool) {
        let camera = self.view();
        let pace = Pace { paused: self.controls.pace.paused || !on_show, ..self.controls.pace };
        if pace.paused {
            self.heard_at = Instant::now();
        }
        let controls = Controls { pace, ..self.controls };
        let view =
            View { area: camera.visible(), zoom: camera.zoom, orbit: self.orbit, overlays: self.overlays.clone() };
        let now = (controls, view.clone());
        if self.sent.as_ref() != Some(&now) {
            self.sent = Some(now);
            self.engine.send(move |sandbox| {
                sandbox.pace = controls.pace;
                sandbox.simulation.world().insert_resource(controls.settings);
                sandbox.set_view(view);
            });
        }
    }

    pub fn paint(&mut self, gpu: &Gpu, painter: &Painter, camera: &Camera, lag: f32) {
        if let Some(orbit) = &self.orbit {
            self.layers.level.paint(gpu, painter, (camera, orbit), self.shows_surface, lag);
            return self.layers.lines.paint(gpu, painter, camera);
        }
        self.layers.map.iter().for_each(|map| map.paint(gpu, painter, camera));
        self.layers.shading.paint(painter, camera);
        self.layers.lines.paint(gpu, painter, camera);
        self.layers.crowd.paint(gpu, painter, camera, lag);
    }

    pub fn view(&self) -> Camera {
        let size = self.orbit.map(|orbit| orbit.picture_size()).or(self.layers.map.as_ref().map(MapLayer::size));
        let whole = || Camera::fitting(size.unwrap_or(IVec2::ONE), self.viewport);
        self.camera.map_or_else(whole, |camera| Camera { viewport: self.viewport, ..camera })
    }

    /// Goes round a 3D level, by a drag in screen points.
    pub fn turn(&mut self, drag: Vec2) {
        let view = self.view();
        let centre = self.orbit.as_mut().map(|orbit| orbit.turn(drag, view.centre));
        self.camera = self.camera.map(|camera| Camera { centre: centre.unwrap_or(camera.centre), ..camera });
    }

    /// The number on the slider.
    pub fn count(&self) -> usize {
        self.awaited_count.unwrap_or(self.status.agents)
    }

    pub fn set_count(&mut self, count: usize) {
        (self.chosen_count, self.awaited_count) = (Some(count), Some(count));
        self.engine.send(move |sandbox| sandbox.set_population(count));
    }

    pub fn room(&self) -> usize {
        count::rounded(self.about.room)
    }

    pub fn toggle_limit_search(&mut self) {
        let search = LimitSearch::new(TICK.as_secs_f32() * 1e3, self.room().min(count::MOST));
        (self.limit_search, self.limit) = (self.limit_search.is_none().then_some(search), None);
        self.controls.pace = Pace::default();
    }

    /// Sends a change that belongs in the scenario's file.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Sandbox) + Send + 'static) {
        self.edits_sent += 1;
        self.engine.send(move |sandbox| {
            edit(sandbox);
            sandbox.note_edit();
        });
    }

    /// An edit that the engine has not yet got round to counts as unsaved.
    pub fn is_unsaved(&self) -> bool {
        self.status.unsaved || self.status.edits_taken != self.edits_sent
    }

    /// The same scene from its start, with the settings, crowd and view that the user has chosen.
    pub fn reopening(&self) -> Opening {
        let settings = Some(self.controls.settings).filter(|&settings| settings != self.about.settings);
        Opening {
            settings,
            count: self.chosen_count,
            camera: self.camera,
            orbit: self.orbit,
            ..self.source.clone().into()
        }
    }

    /// Moves the view of a flat map so that it holds two corners, with room round them.
    pub fn zoom_to(&mut self, [min, max]: [Vec2; 2]) {
        if self.orbit.is_some() {
            return;
        }
        let camera = Camera::fitting((1.3 * (max - min) + 24.0).as_ivec2(), self.viewport);
        (self.camera, self.follow) = (Some(Camera { centre: min.midpoint(max), ..camera }), false);
    }

    /// How long the tick in hand has taken, once that is too long to be the window's own delay.
    fn silence_ms(&self) -> f32 {
        Some(self.heard_at.elapsed().as_secs_f32() * 1e3).filter(|&ms| ms > 1000.0).unwrap_or(0.0)
    }

    /// The share of the chosen speed that it reaches, if that is too little.
    pub fn overload(&self) -> Option<f32> {
        let tick_ms = self.history.recent_tick_ms().max(self.silence_ms());
        let share = self.controls.pace.period().as_secs_f32() * 1e3 / tick_ms;
        Some(share).filter(|&share| share < 1.0 && !self.controls.pace.paused)
    }
}
