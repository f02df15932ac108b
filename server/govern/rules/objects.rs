//! ast-grep's rule objects. Its own crate reads and matches all but the outermost `pattern`, which
//! is matched like any other and so in all its spellings.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Instant;

use ast_grep_config::{DeserializeEnv, Rule, SerializableRule};
use ast_grep_core::Matcher as _;
use ast_grep_core::meta_var::MetaVarEnv;
use ast_grep_core::tree_sitter::StrDoc;
use serde_json::{Map, Value, json};

use super::matcher::{Document, Grammar, Matcher, Refusal, WHOLE_PATTERN};
use super::patterns::Match;
use super::spellings::plain_spellings;
use super::unify::Code;
use super::{TIME_LIMIT, macros};
use crate::syntax::Language;

/// The time is checked only between nodes, so this bounds what one node can take.
const MAX_NESTED_SEARCHES: usize = 2;

pub(super) struct RuleObject {
    pub pattern: Option<String>,
    conditions: Option<Rule>,
    constraints: HashMap<String, Rule>,
    /// Owns the `utils` that the rules refer to.
    _utilities: DeserializeEnv<Grammar>,
}

/// A rule object at work on one file, which accepts nothing once its time is up.
pub(super) struct TimedObject<'a> {
    object: &'a RuleObject,
    deadline: Instant,
}

impl RuleObject {
    pub(super) fn compile(json: &str, language: Language) -> Result<Self, Refusal> {
        let mut keys: Map<String, Value> = serde_json::from_str(json).map_err(invalid)?;
        let (constraints, utilities) = (keys.remove("constraints"), keys.remove("utils"));
        // A rule file of ast-grep has the rest under `rule`.
        if let Some(Value::Object(inner)) = keys.remove("rule") {
            keys.extend(inner);
        }
        let pattern = keys
            .get("pattern")
            .and_then(Value::as_str)
            .map(str::to_owned);
        if let Some(pattern) = &pattern {
            Matcher::compile(pattern, language)?;
            keys.remove("pattern");
        }
        let by_name = |value: Option<Value>| -> Result<HashMap<String, SerializableRule>, Refusal> {
            value.map_or_else(|| Ok(HashMap::new()), |it| read(it, language))
        };
        let environment = DeserializeEnv::new(Grammar(language));
        let environment = environment
            .with_utils(&by_name(utilities)?)
            .map_err(invalid)?;
        let compile = |rule| environment.deserialize_rule(rule).map_err(invalid);
        let has_conditions = !keys.is_empty() || pattern.is_none();
        let conditions = has_conditions
            .then(|| compile(read(keys.into(), language)?))
            .transpose()?;
        let mut compiled = HashMap::new();
        for (name, rule) in by_name(constraints)? {
            if !json.contains(&format!("${name}")) {
                return Err(Refusal::Object(format!(
                    "no pattern has the `${name}` of `constraints`"
                )));
            }
            compiled.insert(name, compile(rule)?);
        }
        let whole = serde_json::from_str(json).map_err(invalid)?;
        if nested_searches(&whole, false) > MAX_NESTED_SEARCHES {
            let cause = "so many searches with `stopBy` within one another would take too long";
            return Err(Refusal::Object(cause.to_owned()));
        }
        if let Some(name) = undefined_utility(&whole) {
            return Err(Refusal::Object(format!("`utils` has no `{name}`")));
        }
        Ok(Self {
            pattern,
            conditions,
            constraints: compiled,
            _utilities: environment,
        })
    }

    pub(super) fn start(&self) -> TimedObject<'_> {
        TimedObject {
            object: self,
            deadline: Instant::now() + TIME_LIMIT,
        }
    }
}

impl TimedObject<'_> {
    pub(super) fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// The matches of an object that has no outermost pattern.
    pub(super) fn find(&self, document: &Document) -> Vec<Match> {
        let find = |document: &Document| {
            let root = document.root();
            let nodes = root.dfs().filter(Code::is_named);
            let found = nodes.filter(|it| self.accepts(it, MetaVarEnv::new()));
            found.map(|it| it.range().into()).collect()
        };
        let mut spans = macros::search(document, &|_| true, &find);
        spans.sort_unstable();
        spans.dedup();
        let matches = spans.into_iter().map(|span| Match {
            span,
            text: span.slice(document.source()).to_owned(),
            other_meaning: None,
        });
        matches.collect()
    }

    /// `bound` has what the outermost pattern matched.
    pub(super) fn accepts<'t>(
        &self,
        code: &Code<'t>,
        bound: MetaVarEnv<'t, StrDoc<Grammar>>,
    ) -> bool {
        let mut bound = Cow::Owned(bound);
        !self.is_late()
            && (self.object.conditions.as_ref())
                .is_none_or(|it| it.match_node_with_env(code.clone(), &mut bound).is_some())
            && bound.to_mut().match_constraints(&self.object.constraints)
    }
}

fn read<T: serde::de::DeserializeOwned>(
    mut value: Value,
    language: Language,
) -> Result<T, Refusal> {
    spell_out_patterns(&mut value, language);
    serde_json::from_value(value).map_err(invalid)
}

/// Puts in place of each inner pattern its spellings, since ast-grep's own matcher is strict.
fn spell_out_patterns(value: &mut Value, language: Language) {
    for item in value.as_array_mut().into_iter().flatten() {
        spell_out_patterns(item, language);
    }
    let Some(keys) = value.as_object_mut() else {
        return;
    };
    for (key, value) in keys.iter_mut() {
        if matches!(key.as_str(), "pattern" | "regex") && (value.is_number() || value.is_boolean())
        {
            *value = value.to_string().into();
        }
        spell_out_patterns(value, language);
    }
    let Some(Value::String(written)) = keys.get("pattern") else {
        return;
    };
    let mut spellings = plain_spellings(written, language);
    spellings.retain(|it| it == written || Matcher::compile(it, language).is_ok());
    let patterns = spellings
        .iter()
        .map(|it| json!({"pattern": format!("{WHOLE_PATTERN}{it}")}));
    let any = json!({"any": patterns.collect::<Vec<_>>()});
    keys.remove("pattern");
    if let Value::Array(all) = keys.entry("all").or_insert(json!([])) {
        all.insert(0, any);
    }
}

/// How many searches of a whole file or list may run one within another. Going on down from a `has`
/// covers no new ground.
fn nested_searches(rule: &Value, is_descending: bool) -> usize {
    let items = rule.as_array().into_iter().flatten();
    let of_key = |(key, inner): (&String, &Value)| {
        let is_far = inner.get("stopBy").is_some_and(|it| it != "neighbor");
        let (is_wide, descends) = match key.as_str() {
            "has" => (is_far && !is_descending, is_far || is_descending),
            "precedes" | "follows" => (is_far, false),
            "inside" => (false, false),
            _ => (false, is_descending),
        };
        usize::from(is_wide) + nested_searches(inner, descends)
    };
    (items.map(|it| nested_searches(it, is_descending)))
        .chain(rule.as_object().into_iter().flatten().map(of_key))
        .max()
        .unwrap_or_default()
}

/// A `matches` that names nothing would never hold.
fn undefined_utility(object: &Value) -> Option<String> {
    let mut pending = vec![object];
    while let Some(value) = pending.pop() {
        if let Some(name) = value["matches"]
            .as_str()
            .filter(|&it| object["utils"][it].is_null())
        {
            return Some(name.to_owned());
        }
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(Map::values));
    }
    None
}

fn invalid(error: impl std::error::Error) -> Refusal {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Refusal::Object(crate::notes::one_line(&cause))
}
