//! Commands that destroy a stack, a cluster's contents or something hosted.

use super::Harm;
use super::arguments::Arguments;
use crate::text::is_in;

pub(super) const KUBECTL_OPTIONS: &str = "-n --namespace --context --kube-context --kubeconfig \
    --cluster --user --as -s --server -c --container -f --filename -k --kustomize -l --selector -o \
    --output --grace-period --timeout";
const NAMESPACES: &str = "ns namespace namespaces";
/// Kinds that no controller brings back, when all of them are deleted.
const LASTING_KINDS: &str = "all pv pvc persistentvolumes persistentvolumeclaims crd crds \
    deploy deployment deployments statefulsets secrets nodes";

/// A program, and the subcommand that destroys.
const TEARDOWNS: &[(&str, &str)] = &[
    ("aws", "cloudformation delete-stack"),
    ("aws", "dynamodb delete-table"),
    ("aws", "eks delete-cluster"),
    ("aws", "rds delete-db-cluster"),
    ("aws", "rds delete-db-instance"),
    ("az", "group delete"),
    ("cdk", "destroy"),
    ("eksctl", "delete cluster"),
    ("gcloud", "clusters delete"),
    ("gcloud", "projects delete"),
    ("gcloud", "sql instances delete"),
    ("gh", "repo delete"),
];

pub(super) fn judge(program: &str, words: &[String]) -> Option<Harm> {
    let arguments = Arguments::read(words, KUBECTL_OPTIONS);
    let action = arguments.operands.first().copied().unwrap_or_default();
    if words.iter().any(|it| it == "-h") || arguments.has("--dry-run --preview-only") {
        return None;
    }
    let destroys = match program {
        "terraform" | "tofu" | "terragrunt" => terraform_destroys(words),
        "pulumi" => {
            let operands = Arguments::read(words, "-C --cwd -s --stack").operands;
            matches!(operands.first(), Some(&("destroy" | "down")))
        }
        "kubectl" | "oc" => {
            let deletes = action == "delete" && (is_wide(&arguments) || is_production(&arguments));
            return deletes.then_some("deletes a namespace or production resources");
        }
        "helm" => is_in("uninstall delete", action) && is_production(&arguments),
        "aws" if arguments.say("s3 rb") => arguments.has("--force"),
        _ => (TEARDOWNS.iter()).any(|(name, phrase)| *name == program && arguments.say(phrase)),
    };
    destroys.then_some("destroys infrastructure")
}

/// Its long options have one dash or two.
fn terraform_destroys(words: &[String]) -> bool {
    let is_action = |it: &&String| !it.starts_with('-') && !is_in("run run-all", it);
    let has_flag = |it: &String| is_in("-destroy --destroy", it.trim_end_matches("=true"));
    match words.iter().find(is_action).map(String::as_str) {
        Some("destroy" | "destroy-all") => true,
        Some("apply") => words.iter().any(has_flag),
        _ => false,
    }
}

/// The kinds are written `ns shop`, `ns/shop` or `pods,ns shop`.
fn is_wide(arguments: &Arguments<'_>) -> bool {
    let resources = &arguments.operands[1..];
    let listed = resources.iter().take(1).flat_map(|it| it.split(','));
    let prefixed = resources
        .iter()
        .filter_map(|it| Some(it.split_once('/')?.0));
    let is_all = arguments.has("--all");
    let mut kinds = listed.chain(prefixed).map(str::to_lowercase);
    arguments.has("-A --all-namespaces")
        || kinds.any(|it| is_in(NAMESPACES, &it) || is_all && is_in(LASTING_KINDS, &it))
}

/// A resource's own name counts only where no namespace says where it is.
fn is_production(arguments: &Arguments<'_>) -> bool {
    let names = arguments.operands.iter().copied();
    let names = names.filter(|_| !arguments.has("-n --namespace"));
    arguments.values(KUBECTL_OPTIONS).chain(names).any(|word| {
        let word = format!(" {}", word.to_lowercase());
        let parts: Vec<_> = word.split(|it: char| !it.is_ascii_alphabetic()).collect();
        let mut pairs = parts.windows(2);
        pairs.any(|it| is_in("prod prd production", it[1]) && !is_in("non no not pre", it[0]))
    })
}
