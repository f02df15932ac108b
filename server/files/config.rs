//! `.precedent/config.toml`, which is optional and not trusted.

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Deserializer};

use super::{CONFIG_PATH, NOTE_LIMIT, ReadError, Source, Text, no_break_space_hint};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// What `repositories` in a shared note calls this repository, in place of its remote's name.
    pub name: Option<String>,
    /// Folders of notes, besides those that are found without being named.
    #[serde(deserialize_with = "one_or_many")]
    pub notes: Vec<String>,
    /// Folders of notes that are read but never written, such as an organisation's.
    #[serde(deserialize_with = "one_or_many")]
    pub shared: Vec<String>,
    /// Files to leave out of the index, in `.gitignore` syntax.
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    /// Why the file could not be used, in which case every setting has its default.
    #[serde(skip)]
    pub problem: Option<String>,
}

impl Config {
    pub(crate) fn load(source: &dyn Source) -> Self {
        Self::of_file(source.bytes(CONFIG_PATH, NOTE_LIMIT))
    }

    pub(crate) fn of_file(bytes: Result<Vec<u8>, ReadError>) -> Self {
        let loaded = match bytes.and_then(|bytes| Text::decode(&bytes)) {
            Err(ReadError::NotFound) => Ok(Self::default()),
            Err(error) => Err(anyhow!("{CONFIG_PATH}: {error}")),
            Ok(file) => Self::parse(&file.text),
        };
        loaded.unwrap_or_else(|error| Self {
            problem: Some(format!("{error:#}")),
            ..Self::default()
        })
    }

    /// Fails if the file could not be used: an answer under other settings could mislead.
    pub(crate) fn require_valid(&self) -> Result<()> {
        self.problem
            .as_ref()
            .map_or(Ok(()), |problem| Err(anyhow!("{problem}")))
    }

    fn parse(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let before = error
                .span()
                .and_then(|span| text.get(..span.start))
                .unwrap_or_default();
            let hint = no_break_space_hint(text);
            anyhow!(
                "{CONFIG_PATH}:{}: {}{hint}",
                before.matches('\n').count() + 1,
                error.message()
            )
        })?;
        let mut patterns = ignore::gitignore::GitignoreBuilder::new("");
        for pattern in &config.exclude {
            patterns
                .add_line(None, pattern)
                .with_context(|| format!("{CONFIG_PATH}: in `exclude`"))?;
        }
        Ok(config)
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Strings::deserialize(value)? {
        Strings::One(one) => vec![one],
        Strings::Many(many) => many,
    })
}
