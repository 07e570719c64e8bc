//! The encodings of a tile layer.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ruzstd::decoding::StreamingDecoder;
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor, value::SeqAccessDeserializer};

/// A layer's or chunk's tiles as they are in the file.
pub(super) enum TileData {
    Gids(Vec<u32>),
    Text(String),
}

impl TileData {
    /// Exactly `count` tiles. No more than that is ever unpacked.
    pub fn decode(&self, encoding: &str, compression: &str, count: usize) -> Result<Vec<u32>, String> {
        let gids = match (self, encoding) {
            (Self::Gids(gids), _) => gids.clone(),
            (Self::Text(text), "csv" | "") => {
                let fields = text.split([',', '\n']).map(str::trim).filter(|field| !field.is_empty());
                let gid = |field: &str| field.parse().map_err(|_| format!("`{field:.20}` is not a tile's number"));
                fields.take(count + 1).map(gid).collect::<Result<_, _>>()?
            }
            (Self::Text(text), "base64") => {
                let bytes = unpack(text, compression, 4 * (count as u64 + 1));
                let bytes = bytes.map_err(|error| format!("the tiles cannot be unpacked: {error}"))?;
                bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect()
            }
            _ => return Err(format!("the encoding `{encoding:.20}` is unknown")),
        };
        match gids.len() {
            found if found < count => Err(format!("it has only {found} of its {count} tiles")),
            found if found > count => Err(format!("it has more than its {count} tiles")),
            _ => Ok(gids),
        }
    }
}

fn unpack(text: &str, compression: &str, most: u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let packed = BASE64.decode(text.split_whitespace().collect::<String>())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
        "zstd" => return unpack_zstd(&packed, most),
        _ => return Err(format!("the compression `{compression:.20}` is unknown").into()),
    };
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The decoder leaves the checksum, and any further frames, to its caller.
fn unpack_zstd(mut packed: &[u8], most: u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        let mut frame = StreamingDecoder::new(&mut packed)?;
        frame.by_ref().take(most - bytes.len() as u64).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == most {
            break;
        }
        let checksum = frame.decoder.get_checksum_from_data();
        if checksum.is_some() && checksum != frame.decoder.get_calculated_checksum() {
            return Err("their checksum is wrong".into());
        }
    }
    Ok(bytes)
}

// An untagged enum would first buffer the numbers, at eight times their size.
impl<'de> Deserialize<'de> for TileData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = TileData;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a list of tiles, or base64 text")
            }

            fn visit_str<E>(self, text: &str) -> Result<TileData, E> {
                Ok(TileData::Text(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, gids: A) -> Result<TileData, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(gids)).map(TileData::Gids)
            }
        }
        deserializer.deserialize_any(Either)
    }
}
