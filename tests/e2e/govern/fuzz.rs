//! Mangled review records: none crashes a command, hides a change, or outlasts a confirmation.

use fastrand::Rng;

use super::{AUTH, RECORD, findings, governed};

const PIECES: [&[u8]; 14] = [
    b"\t",
    b"\n",
    b"\r\n",
    b"\\",
    b"#",
    b"../",
    b"-",
    b"0",
    b"99999999999999999999",
    b"\0",
    b"\xff",
    b"\x1b[2J",
    "é".as_bytes(),
    b"<<<<<<< HEAD\n",
];

fn mangle(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let start = rng.usize(..=bytes.len());
    let end = bytes
        .len()
        .min(start + rng.choice([0, 1, 3, 40, 200]).unwrap());
    let replacement = match rng.usize(..3) {
        0 => Vec::new(),
        1 => bytes[start..end].repeat(2),
        _ => rng.choice(PIECES).unwrap().to_vec(),
    };
    bytes.splice(start..end, replacement);
}

#[test]
fn no_mangled_record_hides_drift() {
    let project = governed(
        AUTH,
        "symbols: [validate, AuthService]\napplies_to: [compose.yaml]",
        "",
    );
    project.text("confirm adr-7 --reason first");
    project.commit("Confirm");
    project.replace("src/auth.py", "=0", "=9");
    let (record, mut rng) = (project.read(RECORD).into_bytes(), Rng::with_seed(1));
    for _ in 0..60 {
        let mut mangled = record.clone();
        (0..rng.usize(1..4)).for_each(|_| mangle(&mut rng, &mut mangled));
        project.write(RECORD, &mangled);
        let shown = mangled.escape_ascii();
        let found = findings(&project, "check");
        assert!(
            found
                .iter()
                .any(|it| it == "warning needs_review src/auth.py:1 validate"),
            "{shown}\n{found:?}"
        );
        assert!(!project.text("review").contains('\x1b'), "{shown}");
        let confirmed = project.run("confirm adr-7");
        if confirmed.code == 0 {
            assert_eq!(findings(&project, "check"), [""; 0], "{shown}");
        } else {
            assert!(
                confirmed.stderr.contains("upgrade"),
                "{shown}\n{confirmed:?}"
            );
        }
    }
}
