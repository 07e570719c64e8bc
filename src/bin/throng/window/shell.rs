//! All that the window holds, and the flow of opening, saving and quitting.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use bevy_egui::egui::Context;
use crossbeam_channel::{Receiver, TryRecvError};
use throng::maps::generate::{Generator, Kind};
use throng::scenario::Scenario;

use super::draw::Gpu;
use super::files::{self, FilePicker, Purpose};
use super::lab::Lab;
use super::logic::count;
use super::logic::guard::Guard;
use super::logic::watch::FileWatch;
use super::scene::{Loading, Opening, Scene};
use super::source::{LARGE, Source};
use super::tools::Tools;
use crate::input::read_settings;

/// How often the scene's files are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

/// The page of the side panel. The lab also takes the place of the scene.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Crowd,
    Tune,
    Profile,
    See,
    Scenes,
    Lab,
}

/// Whatever ends the present scene.
pub enum Leaving {
    Open(Box<Opening>),
    /// Its file has changed on disk.
    Reload,
    Quit,
}

/// An error on show.
pub struct Problem {
    pub text: String,
    /// The file that could not be opened, which another layer or level may mend.
    pub retry: Option<Opening>,
}

pub struct Shell {
    pub scene: Scene,
    pub loading: Option<Loading>,
    pub lab: Lab,
    pub tab: Tab,
    pub tools: Tools,
    pub picker: FilePicker,
    pub guard: Guard<Leaving>,
    pub problem: Option<Problem>,
    /// A line of good news, and when it came.
    pub notice: Option<(String, Instant)>,
    pub shows_keys: bool,
    pub quits: bool,
    saving: Option<Receiver<Result<PathBuf>>>,
    watched_at: Instant,
}

impl Shell {
    pub fn new(scene: Scene) -> Result<Self> {
        Ok(Self {
            scene,
            loading: None,
            lab: Lab::new()?,
            tab: Tab::default(),
            tools: Tools::default(),
            picker: FilePicker::default(),
            guard: Guard::default(),
            problem: None,
            notice: None,
            shows_keys: false,
            quits: false,
            saving: None,
            watched_at: Instant::now(),
        })
    }

    /// Takes in whatever has happened since the last frame.
    pub fn catch_up(&mut self, gpu: &Gpu, context: &Context, frame_ms: f32) {
        self.finish_loading();
        self.finish_saving();
        let caught_up = self.scene.catch_up(gpu, context, frame_ms);
        self.report(caught_up);
        // Whoever brings a map of their own wants the limit on that map.
        let (room, is_built_in) = (self.scene.room(), matches!(self.scene.source, Source::Given(_)));
        if self.scene.limit.take_if(|limit| is_built_in && *limit == room && room < count::MOST).is_some() {
            self.announce("That map was full with time to spare, so the search goes on in a large one.".into());
            self.move_to_large_map(true);
        }
        if !self.is_busy() && self.watched_at.elapsed() > WATCH_INTERVAL {
            self.watched_at = Instant::now();
            self.reload_if_changed();
        }
    }

    fn reload_if_changed(&mut self) {
        if self.scene.files.poll() {
            self.leave(Leaving::Reload);
        }
    }

    /// Whether the map and the keys answer, with no dialog or file in the way.
    pub fn takes_input(&self) -> bool {
        !self.is_busy() && self.problem.is_none()
    }

    fn is_busy(&self) -> bool {
        self.loading.is_some() || self.saving.is_some() || self.picker.is_open() || self.guard.question().is_some()
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.problem = Some(Problem { text: format!("{error:#}"), retry: None })).ok()
    }

    pub fn open(&mut self, opening: impl Into<Opening>) {
        self.leave(Leaving::Open(Box::new(opening.into())));
    }

    /// Takes the crowd and the settings along.
    pub fn move_to_large_map(&mut self, finds_limit: bool) {
        let source = Source::generated(Generator { loops: 0.4, ..Generator::new(Kind::Terrain, LARGE[0], LARGE[1]) });
        let (settings, count) = (Some(self.scene.controls.settings), Some(self.scene.count()));
        self.open(Opening { settings, count, finds_limit, ..source.into() });
    }

    /// Asks first, if there are unsaved edits.
    pub fn leave(&mut self, leaving: Leaving) {
        let leaving = self.guard.request(leaving, self.scene.is_unsaved());
        self.carry_out(leaving);
    }

    /// Does what the guard has let through.
    pub fn carry_out(&mut self, leaving: Option<Leaving>) {
        match leaving {
            Some(Leaving::Open(opening)) => self.loading = Some(Loading::start(*opening)),
            Some(Leaving::Reload) => self.loading = Some(Loading::start(self.scene.reopening())),
            Some(Leaving::Quit) => self.quits = true,
            None => {}
        }
    }

    /// The old scene runs on until the new one is known to be sound.
    fn finish_loading(&mut self) {
        let Some(outcome) = self.loading.as_ref().and_then(|loading| answer(&loading.outcome)) else { return };
        let Some(loading) = self.loading.take() else { return };
        match outcome {
            Ok(about) => {
                let scene = loading.into_scene(about, self.scene.controls.pace);
                let old = std::mem::replace(&mut self.scene, scene);
                (self.scene.viewport, self.scene.overlays, self.problem) = (old.viewport, old.overlays, None);
                self.scene.overlays.picked_search = None;
                self.tab = if self.tab == Tab::Lab { Tab::Crowd } else { self.tab };
            }
            Err(error) => {
                // What needs mending may be a file that the map has only now come to refer to.
                if loading.opening.source.is_same_file(&self.scene.source)
                    && let Ok(files) = loading.files.try_recv()
                {
                    self.scene.files = files;
                }
                self.problem = Some(Problem { text: format!("{error:#}"), retry: Some(loading.opening) });
            }
        }
    }

    /// Acts on the file dialog, once it closes.
    pub fn use_file(&mut self, purpose: Purpose, path: Option<PathBuf>) -> Result<()> {
        let Some(path) = path else {
            self.guard.save_ended(false);
            return Ok(());
        };
        match purpose {
            Purpose::Open => self.open(Source::file(path)),
            Purpose::SaveScenario => {
                self.saving = Some(self.scene.engine.ask(move |sandbox| {
                    let path = files::as_scenario(path)?;
                    files::write(&path, Scenario::capture(sandbox.simulation.world())?.to_toml().as_bytes())?;
                    sandbox.mark_saved();
                    Ok(path)
                }));
            }
            Purpose::LoadSettings => {
                self.scene.controls.settings = read_settings(&path)?;
                self.announce_file("Loaded", &path);
            }
            Purpose::SaveSettings => {
                files::write(&path, self.scene.controls.settings.to_toml().as_bytes())?;
                self.announce_file("Saved", &path);
            }
            Purpose::ExportProfile => {
                files::write(&path, &self.scene.history.to_csv()?)?;
                self.announce_file("Exported", &path);
            }
        }
        Ok(())
    }

    fn finish_saving(&mut self) {
        let Some(outcome) = self.saving.as_ref().and_then(answer) else { return };
        let saved = self.report(outcome);
        let leaving = self.guard.save_ended(saved.is_some());
        self.saving = None;
        self.carry_out(leaving);
        if let Some(path) = saved {
            self.announce_file("Saved", &path);
            let scene = &mut self.scene;
            (scene.files, scene.about.settings) = (FileWatch::new(vec![path.clone()]), scene.controls.settings);
            (scene.source, scene.chosen_count) = (Source::file(path), None);
        }
    }

    fn announce(&mut self, news: String) {
        self.notice = Some((news, Instant::now()));
    }

    fn announce_file(&mut self, verb: &str, path: &Path) {
        self.announce(format!("{verb} {}", path.display()));
    }
}

/// What another thread has come to, if it has.
fn answer<T>(receiver: &Receiver<Result<T>>) -> Option<Result<T>> {
    match receiver.try_recv() {
        Err(TryRecvError::Empty) => None,
        received => Some(received.unwrap_or_else(|_| Err(anyhow::anyhow!("the simulation has stopped unexpectedly")))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{remove_file, write};

    use throng::maps::to_text;

    use super::*;
    use crate::window::engine::Pace;

    fn open(path: PathBuf) -> Result<Shell> {
        let loading = Loading::start(Source::file(path).into());
        let about = loading.outcome.recv()??;
        Shell::new(loading.into_scene(about, Pace::default()))
    }

    /// The first row of the map, once any change on disk has been taken up.
    fn first_row(shell: &mut Shell) -> Result<String> {
        (0..2).for_each(|_| shell.reload_if_changed());
        while shell.loading.is_some() {
            std::thread::yield_now();
            shell.finish_loading();
        }
        let scenario = shell.scene.engine.ask(|sandbox| Scenario::capture(sandbox.simulation.world())).recv()??;
        Ok(to_text(&scenario.grid()?).chars().take(4).collect())
    }

    /// Its first row holds tiles 0, 1, 2 and 0.
    fn tiled_map(tileset: &str) -> String {
        format!(
            r#"<map orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
            <tileset firstgid="1" source="{tileset}"/>
            <layer name="Land" width="4" height="2"><data encoding="csv">1,2,3,1,1,1,1,1</data></layer></map>"#
        )
    }

    fn tileset(walls: &[u32]) -> String {
        let tiles: String = walls.iter().map(|id| format!(r#"<tile id="{id}" type="wall"/>"#)).collect();
        format!(r#"<tileset name="set" tilewidth="8" tileheight="8" tilecount="3" columns="3">{tiles}</tileset>"#)
    }

    #[test]
    fn a_scene_follows_the_tileset_that_its_map_refers_to() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let file = |name: &str| folder.path().join(name);
        write(file("scene.toml"), "map = 'map.tmx'")?;
        write(file("map.tmx"), tiled_map("old.tsx"))?;
        write(file("old.tsx"), tileset(&[1]))?;
        let mut shell = open(file("scene.toml"))?;
        assert_eq!(first_row(&mut shell)?, ".#..");
        write(file("old.tsx"), tileset(&[1, 2]))?;
        assert_eq!(first_row(&mut shell)?, ".##.");

        remove_file(file("old.tsx"))?;
        write(file("map.tmx"), tiled_map("not-yet-saved.tsx"))?;
        assert_eq!(first_row(&mut shell)?, ".##.");
        assert!(shell.problem.as_ref().is_some_and(|problem| problem.text.contains("not-yet-saved.tsx")));
        write(file("not-yet-saved.tsx"), tileset(&[2]))?;
        assert_eq!(first_row(&mut shell)?, "..#.");
        assert!(shell.problem.is_none());
        Ok(())
    }
}
