//! Projects that several test files start from.

/// A function, its caller, and a note on it.
pub const CHARGE_ONCE: &str = "
//- /pay.py
def charge():
    return 1
def order():
    charge()
//- /docs/decisions/once.md
---
symbols: [charge]
---
# Charge once
";
