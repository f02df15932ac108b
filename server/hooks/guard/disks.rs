//! Commands that erase a disk.

use super::Harm;
use super::arguments::Arguments;
use crate::text::is_in;

const ERASES: Harm = "erases a disk";
const DEVICES: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/";

pub(super) fn judge(program: &str, words: &[String]) -> Option<Harm> {
    let arguments = Arguments::read(words, "");
    let any = |holds: fn(&str) -> bool| arguments.operands.iter().any(|it| holds(it));
    let has_device = any(|it| it.starts_with("/dev/") || it.starts_with('$'));
    let erases = match program {
        "dd" => any(|it| it.strip_prefix("of=").is_some_and(is_disk)),
        "shred" | "blkdiscard" | "tee" => any(is_disk),
        "cp" => arguments.operands.last().is_some_and(|it| is_disk(it)),
        "wipefs" => has_device && arguments.has("-a --all") && !arguments.has("-n --no-act"),
        "sgdisk" => has_device && arguments.has("-Z -z -o --zap --zap-all --clear"),
        "parted" => has_device && any(|it| is_in("mklabel mktable rm", it)),
        "diskpart" | "format-volume" | "clear-disk" => true,
        "diskutil" => any(|it| {
            let verb = it.to_lowercase();
            verb.starts_with("erase") || is_in("zerodisk secureerase partitiondisk reformat", &verb)
        }),
        "format" | "format.com" => any(|it| matches!(it.as_bytes(), [_, b':'])),
        _ => has_device && (program.starts_with("mkfs") || is_in("mke2fs mkswap", program)),
    };
    erases.then_some(ERASES)
}

/// What writing to this path would destroy.
pub(super) fn write_to(path: &str) -> Option<Harm> {
    is_disk(path).then_some(ERASES)
}

fn is_disk(path: &str) -> bool {
    let device = path.strip_prefix("/dev/").unwrap_or_default();
    DEVICES.split(' ').any(|prefix| device.starts_with(prefix))
}
