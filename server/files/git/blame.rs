//! Which commits wrote some lines of a file.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{CommitId, Git, ObjectId};

#[derive(Debug)]
pub(crate) struct Authorship {
    pub commit: CommitId,
    /// The author's date, in seconds since 1970.
    pub time: i64,
    pub subject: String,
    /// How many of the lines it wrote.
    pub lines: usize,
}

impl Git {
    /// The commits that last wrote these lines of a file at `commit`, leaving aside changes of spacing.
    pub(crate) fn blame(
        &self,
        commit: &CommitId,
        path: &str,
        ranges: &[RangeInclusive<usize>],
    ) -> Result<Vec<Authorship>> {
        let range = |it: &RangeInclusive<usize>| format!("-L{},{}", it.start(), it.end());
        let ranges: Vec<_> = ranges.iter().map(range).collect();
        if ranges.is_empty() {
            return Ok(Vec::new());
        }
        let options = ["blame", "--incremental", "--no-textconv", "-w"].into_iter();
        let options = options.chain(ranges.iter().map(String::as_str));
        let output = self.run(options.chain([commit.as_str(), "--", path]))?;
        let (mut found, mut current) = (Vec::<Authorship>::new(), 0);
        for line in String::from_utf8_lossy(&output).lines() {
            let (key, value) = line.split_once(' ').unwrap_or((line, ""));
            match (ObjectId::parse(key), key, found.get_mut(current)) {
                (Some(commit), ..) => {
                    let known = found.iter().position(|it| it.commit == commit);
                    current = known.unwrap_or(found.len());
                    found.extend(known.is_none().then(|| Authorship {
                        commit,
                        time: 0,
                        subject: String::new(),
                        lines: 0,
                    }));
                    let count = value.rsplit(' ').next().and_then(|it| it.parse().ok());
                    found[current].lines += count.unwrap_or(0);
                }
                (_, "author-time", Some(it)) => it.time = value.parse().unwrap_or_default(),
                (_, "summary", Some(it)) => value.clone_into(&mut it.subject),
                _ => {}
            }
        }
        Ok(found)
    }
}
