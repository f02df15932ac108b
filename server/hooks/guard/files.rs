//! Commands that delete the project, its history, a home folder or the system.

use super::arguments::Arguments;
use super::place::{Place, holds};
use super::{Harm, program};
use crate::text::is_in;

/// In lower case. The folder that holds them all is the empty path.
const SYSTEM_FOLDERS: &str = "/applications /bin /boot /dev /etc /home /lib /lib64 /library /opt \
    /root /sbin /srv /system /users /usr /usr/bin /usr/lib /usr/local /var /var/lib /windows \
    /private/etc /private/var";
const IN_HOME: &str = "/.aws /.config /.gnupg /.kube /.ssh /Desktop /Documents /Library /Pictures";
const HISTORY: &str = "/.git /.git* /.git/objects /.git/refs";
/// What `find` may be given, and still visit every file.
const NO_FILTER: &str = "-depth -mindepth -maxdepth -xdev -type -print -delete";
/// The deleting commands of PowerShell and `cmd.exe`, whose paths have backslashes.
pub(super) const WINDOWS_DELETERS: &str = "remove-item ri rd rmdir del erase";

pub(super) fn judge(program: &str, words: &[String], place: &Place) -> Option<Harm> {
    let arguments = Arguments::read(words, "");
    let deleted = match program {
        "rm" if arguments.has("-r -R --recursive") => arguments.operands,
        "rimraf" => arguments.operands,
        "find" => deleted_by_find(words),
        _ if is_in(WINDOWS_DELETERS, program) => {
            let has = |flags| words.iter().any(|it| is_in(flags, &it.to_lowercase()));
            let is_real = has("-recurse -r /s /s/q /q/s") && !has("-whatif");
            let paths = arguments.operands.iter().flat_map(|it| it.split(','));
            paths.filter(|_| is_real).collect()
        }
        _ => return None,
    };
    deleted.into_iter().find_map(|word| loss_of(word, place))
}

fn loss_of(word: &str, place: &Place) -> Option<Harm> {
    const PROJECT: Harm = "deletes the project or its history";
    let Some(path) = place.resolve(word) else {
        return is_in(".git .git/ ./.git", word).then_some(PROJECT);
    };
    let is_below =
        |folder: &str, names| path.strip_prefix(folder).is_some_and(|it| is_in(names, it));
    if is_system(&path) || holds(&path, &place.home) || is_below(&place.home, IN_HOME) {
        return Some("deletes a home folder or the system");
    }
    let project = place.project.as_deref()?;
    (holds(&path, project) || is_below(project, HISTORY)).then_some(PROJECT)
}

fn is_system(path: &str) -> bool {
    let path = path.to_lowercase();
    let path = path
        .split_once(':')
        .map_or(&*path, |(_, on_drive)| on_drive);
    let is_a_home = matches!(path.rsplit_once('/'), Some(("/home" | "/users", _)));
    path.is_empty() || is_a_home || is_in(SYSTEM_FOLDERS, path)
}

/// The folders that `find` empties.
fn deleted_by_find(words: &[String]) -> Vec<&str> {
    let starts = words
        .iter()
        .take_while(|it| !it.starts_with(['-', '(', '!']));
    let mut starts: Vec<&str> = starts.map(String::as_str).collect();
    let mut parts = words[starts.len()..].splitn(2, |it| it == "-exec" || it == "-execdir");
    let (tests, action) = (parts.next().unwrap_or_default(), parts.next());
    let runs_rm = action
        .and_then(<[_]>::first)
        .is_some_and(|it| program(it) == "rm");
    let deletes = runs_rm || tests.iter().any(|it| it == "-delete");
    let is_filtered = tests
        .iter()
        .any(|it| it.starts_with('-') && !is_in(NO_FILTER, it))
        || tests.windows(2).any(|it| it[0] == "-type" && it[1] == "l");
    if starts.is_empty() {
        starts.push(".");
    }
    starts.retain(|_| deletes && !is_filtered);
    starts
}
