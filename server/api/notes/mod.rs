//! The questions and commands whose subject is the notes themselves.

mod brief;
mod card;
mod checkpoint;
mod filter;
mod index;
mod list;
mod log;
mod map;
mod ranking;
mod read;
mod recall;
mod record;
mod seed;
mod transaction;
mod verify;

pub use brief::brief;
pub use checkpoint::Checkpoint;
pub use list::Notes;
pub use log::Log;
pub use map::{NoteMap, NotePath, map_note, path_between_notes};
pub use read::{NoteReading, names_note, read_note};
pub use recall::Recall;
pub use record::{NewNote, NoteCommand, Record};
pub use seed::Seed;
pub use transaction::Recorded;
pub use verify::Verify;
