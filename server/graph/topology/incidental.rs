//! Tells the code that a project holds but is not made of: examples, and other people's code.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::is_in;

/// Folders that hold such code wherever they are.
const FOLDERS: &str = ".yarn 3rdparty _vendor benches bower_components examples node_modules \
    testdata third-party third_party thirdparty vendor vendored";
/// These are also the names of packages, as in `com/example`, so they count only above a source root.
const OUTER_FOLDERS: &str = "example sample samples";
const SOURCE_ROOTS: &str = "java kotlin scala src";
/// As in `client-examples`.
const ENDINGS: [&str; 4] = ["-examples", "_examples", "-samples", "_samples"];
/// Names that a project's own code has too, so they count only at the top.
const TOPS: [&str; 5] = ["deps/", "doc/", "docs/", "extern/", "external/"];

/// A script that is minified or has a version in its name, or a library among a site's served files.
static COPIED_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let served = r"(?:^|/)(?:_?static|assets|public|resources|webapp|wwwroot)/(?:.*/)?";
    let libraries = "angular|backbone|bootstrap|d3|htmx|jquery|lodash|mermaid|modernizr|moment|\
        popper|prism|select2|swagger-ui|underscore";
    let pattern = format!(
        r"(?:[.-]min|\.bundle|-v?[0-9]+\.[0-9]+[^/]*|{served}(?:libs?/.*|(?:{libraries})(?:[./-].*)?))\.js$"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// Whether a file is an example, or someone else's code.
pub(crate) fn is_incidental(path: &str) -> bool {
    let folders = || crate::files::paths::parent(path).split('/');
    let mut outer = folders().take_while(|it| !is_in(SOURCE_ROOTS, it));
    TOPS.iter().any(|top| path.starts_with(top))
        || folders().any(|it| is_in(FOLDERS, it))
        || outer.any(|it| is_in(OUTER_FOLDERS, it) || ENDINGS.iter().any(|end| it.ends_with(end)))
        || (path.ends_with(".js") && COPIED_SCRIPT.is_match(path))
}
