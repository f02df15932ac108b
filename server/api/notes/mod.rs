//! The questions and commands whose subject is the notes themselves.

mod brief;
mod card;
mod checkpoint;
mod filter;
mod list;
mod log;
mod map;
mod ranking;
mod read;
mod recall;
mod record;
mod seed;
mod verify;

pub(crate) use crate::transaction::Recorded;
pub(crate) use brief::brief;
pub(crate) use checkpoint::Checkpoint;
pub(crate) use list::Notes;
pub(crate) use log::Log;
pub(crate) use map::{NoteMap, NotePath, map_note, path_between_notes};
pub(crate) use read::{NoteReading, names_note, read_note};
pub(crate) use recall::Recall;
pub(crate) use record::{NewNote, NoteCommand, Record, add_anchors};
pub(crate) use seed::Seed;
pub(crate) use verify::Verify;
