//! Where an editor's server for a workspace listens, and whether one does.
//!
//! The address depends on the user, the root and the version alone. It takes nothing from the
//! environment, most of which MCP clients withhold from the servers that they start.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::{Name, Stream};

/// Sent in place of an MCP greeting, it asks for the unsaved files, which come as a JSON list.
pub(crate) const ASK_UNSAVED: u8 = b'?';

/// The files with unsaved edits in the editor; none if there is no editor, or it is frozen.
pub(crate) fn unsaved_files(root: &Path) -> Vec<String> {
    let ask = || -> io::Result<_> {
        let mut editor = connect(root)?;
        // Windows pipes have no time limits.
        editor.set_recv_timeout(Some(Duration::from_secs(2))).ok();
        editor.write_all(&[ASK_UNSAVED])?;
        Ok(serde_json::from_reader(io::BufReader::new(editor))?)
    };
    ask().unwrap_or_default()
}

/// A connection to the editor's server of this version for the workspace at `root`.
pub(crate) fn connect(root: &Path) -> io::Result<Stream> {
    Stream::connect(address(root)?)
}

fn name(root: &Path) -> String {
    let identity = format!("{}\0{}", root.display(), env!("CARGO_PKG_VERSION"));
    blake3::hash(identity.as_bytes()).to_hex()[..24].to_owned()
}

#[cfg(unix)]
pub fn address(root: &Path) -> io::Result<Name<'static>> {
    use interprocess::local_socket::{GenericFilePath, ToFsName};
    folder()?
        .join(name(root) + ".sock")
        .to_fs_name::<GenericFilePath>()
}

#[cfg(not(unix))]
pub fn address(root: &Path) -> io::Result<Name<'static>> {
    use interprocess::local_socket::{GenericNamespaced, ToNsName};
    format!("precedent-{}", name(root)).to_ns_name::<GenericNamespaced>()
}

/// The folder of this user's sockets, which nobody else can enter.
#[cfg(unix)]
pub(crate) fn folder() -> io::Result<std::path::PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    let folder = std::path::PathBuf::from(format!("/tmp/precedent-{user}"));
    std::fs::DirBuilder::new().mode(0o700).create(&folder).ok();
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0 {
        Ok(folder)
    } else {
        Err(io::Error::other(format!(
            "{} is not private to this user",
            folder.display()
        )))
    }
}
