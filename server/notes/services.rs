//! The ports that notes claim for the services they describe.

use serde_json::Value;

use super::model::{Located, Note, strings};
use super::names::fold;

#[derive(Debug, Clone)]
pub(super) struct Port {
    /// With its protocol, unless that is TCP: `8080`, `53/udp`.
    pub number: String,
    pub service: String,
    pub host: Option<String>,
    /// The key under which it is written.
    pub place: Located,
}

impl Port {
    /// A catalogue may list a service that also has a note. A service with no host may be on any.
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        let same_host = self.host.is_none() || other.host.is_none() || self.host == other.host;
        same_host && fold(&self.service) != fold(&other.service)
    }
}

/// The note's own `ports`, and those of its `services`.
pub(super) fn ports(note: &Note) -> Vec<Port> {
    let text = |value: Option<&Value>| value.and_then(Value::as_str).map(str::to_lowercase);
    let note_host = text(note.field("host").map(|field| &field.value));
    let mut ports: Vec<Port> = Vec::new();
    let mut claim = |value: &Value, service: String, host: &Option<String>, place: &Located| {
        for number in numbers(value) {
            // A project's `ports` often sums up those of its services.
            if service != note.id || !ports.iter().any(|port| port.number == number) {
                let (service, host, place) = (service.clone(), host.clone(), place.clone());
                ports.push(Port {
                    number,
                    service,
                    host,
                    place,
                });
            }
        }
    };
    if let Some(field) = note.field("services") {
        for service in field.value.as_array().into_iter().flatten() {
            let name = text(service.get("name").or(service.get("service")))
                .unwrap_or_else(|| note.id.clone());
            let host = text(service.get("host")).or_else(|| note_host.clone());
            let ports = service
                .get("ports")
                .or(service.get("port"))
                .unwrap_or(&Value::Null);
            claim(ports, name, &host, &field.key);
        }
    }
    if let Some(field) = note.field("ports").or_else(|| note.field("port")) {
        claim(&field.value, note.id.clone(), &note_host, &field.key);
    }
    ports
}

/// The ports that are taken on the host: of `127.0.0.1:8080:80`, the middle one.
fn numbers(value: &Value) -> Vec<String> {
    let written = strings(value).join(" ").to_lowercase();
    let numbers = written.split([',', ' ', ';', '`']).filter_map(|mapping| {
        let number = mapping
            .split([':', '/', '-'])
            .find_map(|part| part.parse::<u16>().ok())?;
        let protocol = if mapping.ends_with("/udp") {
            "/udp"
        } else {
            ""
        };
        Some(format!("{number}{protocol}"))
    });
    numbers.collect()
}
