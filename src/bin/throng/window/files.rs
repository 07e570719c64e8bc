//! The file dialog, and what each of its uses reads or writes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bevy_egui::egui::{Align2, Context, Ui};
use egui_file_dialog::{DialogState, FileDialog};

use crate::output::OutputFile;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    SaveScenario,
    LoadSettings,
    SaveSettings,
    ExportProfile,
}

#[derive(Default)]
pub struct FilePicker {
    dialog: Option<(Purpose, FileDialog)>,
    /// The folder of the last file that was picked.
    folder: Option<PathBuf>,
}

impl FilePicker {
    pub fn button(&mut self, ui: &mut Ui, name: &str, purpose: Purpose, tip: &str) {
        if ui.button(name).on_hover_text(tip).clicked() {
            self.ask(purpose);
        }
    }

    pub fn ask(&mut self, purpose: Purpose) {
        let (title, new_name) = match purpose {
            Purpose::Open => ("Open a scenario or a map", None),
            Purpose::SaveScenario => ("Save the scenario", Some("scenario.toml")),
            Purpose::LoadSettings => ("Load settings", None),
            Purpose::SaveSettings => ("Save the settings", Some("settings.toml")),
            Purpose::ExportProfile => ("Export the profile", Some("profile.csv")),
        };
        let folder = self.folder.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let dialog = FileDialog::new().title(title).initial_directory(folder).anchor(Align2::CENTER_CENTER, [0.0; 2]);
        let mut dialog = dialog.default_size([720.0, 420.0]).default_file_name(new_name.unwrap_or_default());
        match new_name {
            Some(_) => dialog.save_file(),
            None => dialog.pick_file(),
        }
        self.dialog = Some((purpose, dialog));
    }

    pub fn is_open(&self) -> bool {
        self.dialog.is_some()
    }

    /// Shows the dialog. When it closes, returns its purpose, and the path unless it was cancelled.
    pub fn show(&mut self, context: &Context) -> Option<(Purpose, Option<PathBuf>)> {
        let is_done = |(_, dialog): &mut (_, FileDialog)| !matches!(dialog.update(context).state(), DialogState::Open);
        let (purpose, mut dialog) = self.dialog.take_if(is_done)?;
        let path = dialog.take_picked();
        self.folder = path.as_deref().and_then(Path::parent).map(Path::to_owned).or(self.folder.take());
        Some((purpose, path))
    }
}

/// Any file that is at `path` stays whole until the new one is.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = OutputFile::create(path, [])?;
    file.write(bytes)?;
    file.finish()
}

/// `path`, with `.toml` added unless it has that: any other file is read as a bare map.
pub fn as_scenario(path: PathBuf) -> Result<PathBuf> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Ok(path);
    }
    let path = path.with_added_extension("toml");
    anyhow::ensure!(!path.exists(), "{} is there already. Pick it by its full name to replace it.", path.display());
    Ok(path)
}
