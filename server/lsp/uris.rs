//! Turns `file:` URIs into paths, and back.
//!
//! The protocol library does most of it, but knows nothing of Windows network shares.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tower_lsp_server::ls_types::Uri;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// `None` for what is no file, such as the old side of a diff.
pub(super) fn file_path(uri: &Uri) -> Option<PathBuf> {
    if uri.scheme().as_str() != "file" {
        return None;
    }
    let on_host = path_on_host(uri).filter(|_| cfg!(windows));
    on_host
        .map(PathBuf::from)
        .or_else(|| uri.to_file_path().map(Into::into))
}

/// The URI of an absolute path.
pub(super) fn file_uri(path: &Path) -> Uri {
    let on_share = share_uri(&path.to_string_lossy()).filter(|_| cfg!(windows));
    (on_share.or_else(|| Uri::from_file_path(path))).expect("an absolute path has a URI")
}

/// The Windows path of a URI that names a host: `file://server/share`, or `file:////server/share`
/// as Java writes it.
fn path_on_host(uri: &Uri) -> Option<String> {
    let place = uri.as_str().strip_prefix("file://")?;
    let place = percent_decode_str(place.strip_prefix("//").unwrap_or(place)).decode_utf8_lossy();
    let (host, path) = place.split_once('/').filter(|(host, _)| !host.is_empty())?;
    let is_drive = |text: &str| text.get(1..2) == Some(":");
    let path = match host {
        "localhost" if is_drive(path) => path.to_owned(),
        _ if is_drive(host) => place.to_string(),
        _ => format!("//{place}"),
    };
    Some(path.replace('/', r"\"))
}

/// The URI of `\\server\share\file`, or of its canonical form `\\?\UNC\server\share\file`.
fn share_uri(path: &str) -> Option<Uri> {
    let place = (path.strip_prefix(r"\\?\UNC\")).or_else(|| path.strip_prefix(r"\\"))?;
    if place.starts_with(r"?\") || place.starts_with(r".\") {
        return None;
    }
    let place = place.replace('\\', "/");
    format!("file://{}", utf8_percent_encode(&place, ESCAPED))
        .parse()
        .ok()
}

/// Windows' spellings are plain text here, so that they are tested on every system.
#[cfg(test)]
mod tests {
    use super::*;

    fn path(uri: &str) -> Option<String> {
        path_on_host(&uri.parse().unwrap())
    }

    #[test]
    fn a_file_on_a_share_keeps_its_host_both_ways() {
        for (uri, on_share) in [
            ("file://server/share/pay.py", r"\\server\share\pay.py"),
            (
                "file://wsl%24/Debian/caf%C3%A9%20%231.py",
                r"\\wsl$\Debian\café #1.py",
            ),
            ("file://localhost/c%24/pay.py", r"\\localhost\c$\pay.py"),
        ] {
            assert_eq!(path(uri).unwrap(), on_share);
            assert_eq!(share_uri(on_share).unwrap().as_str(), uri);
        }
        assert_eq!(
            path("file:////server/share/a").unwrap(),
            r"\\server\share\a"
        );
        let canonical = share_uri(r"\\?\UNC\server\share\shop/pay.py").unwrap();
        assert_eq!(canonical.as_str(), "file://server/share/shop/pay.py");
    }

    #[test]
    fn a_file_on_a_drive_is_on_no_share() {
        assert_eq!(path("file:///c%3A/pay.py"), None);
        assert_eq!(path("file://localhost/C:/pay.py").unwrap(), r"C:\pay.py");
        assert_eq!(path("file://C:/pay.py").unwrap(), r"C:\pay.py");
        assert_eq!(share_uri(r"C:\pay.py"), None);
        assert_eq!(share_uri(r"\\?\C:\pay.py"), None);
    }
}
