//! Splits a program's arguments into options and operands, as `getopt` does.

use crate::text::is_in;

pub(super) struct Arguments<'a> {
    /// Each with its dashes, and its value if it has one. `-rf` gives `-r` and `-f`.
    options: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, as in `"-b --orphan"`.
    pub(super) fn read(words: &'a [String], valued: &str) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                operands.extend(&mut words);
            } else if word.starts_with("--") {
                let (name, value) = word.split_once('=').unzip();
                let value = value.or_else(|| is_in(valued, word).then(|| words.next())?);
                options.push((name.unwrap_or(word).to_owned(), value));
            } else if let Some(cluster) = word.strip_prefix('-').filter(|it| !it.is_empty()) {
                for (at, letter) in cluster.char_indices() {
                    let (name, rest) = (format!("-{letter}"), &cluster[at + letter.len_utf8()..]);
                    if is_in(valued, &name) {
                        let attached = (!rest.is_empty()).then(|| rest.trim_start_matches('='));
                        options.push((name, attached.or_else(|| words.next())));
                        break;
                    }
                    options.push((name, None));
                }
            } else {
                operands.push(word);
            }
        }
        Self { options, operands }
    }

    /// Whether one of `names`, as in `"-f --force"`, is given and not turned off.
    pub(super) fn has(&self, names: &str) -> bool {
        let mut options = self.options.iter();
        options.any(|(name, value)| is_in(names, name) && !matches!(value, Some("false" | "none")))
    }

    pub(super) fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        let options = self.options.iter().filter(|(name, _)| is_in(names, name));
        options.filter_map(|(_, value)| *value)
    }

    /// Whether the operands have the words of `phrase`, one after the other.
    pub(super) fn say(&self, phrase: &str) -> bool {
        let phrase: Vec<_> = phrase.split(' ').collect();
        self.operands.windows(phrase.len()).any(|it| it == phrase)
    }
}

/// The words from the first one that is neither an option nor an option's value.
pub(super) fn skip_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        let last_of_cluster = || format!("-{}", option.chars().last().unwrap_or('-'));
        let is_cluster = !option.starts_with("--") && option.len() <= 4;
        let has_value = is_in(valued, option) || is_cluster && is_in(valued, &last_of_cluster());
        words = words.get(1 + usize::from(has_value)..).unwrap_or_default();
    }
    words
}
