//! From a path to bytes and text, whatever the format.

use std::io::Read;
use std::path::Path;

use super::MapError;

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Gives the bytes of a map's file, and of those that it refers to.
pub(crate) type Files<'a> = dyn FnMut(&Path) -> Result<Vec<u8>, MapError> + 'a;

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, MapError> {
    let read = || {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        // A pipe has no length until it has been read.
        if file.metadata()?.len() > MAX_FILE_BYTES
            || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
        {
            return Err(std::io::Error::other(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    };
    read().map_err(|error| MapError::new(error).in_file(path))
}

pub(crate) fn as_text(bytes: &[u8]) -> Result<&str, MapError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        MapError::at(bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count(), "this is not UTF-8 text")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}
