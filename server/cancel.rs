//! Stops work whose answer is no longer wanted.
//!
//! Cancelled work unwinds from its next [`check`], so it never returns a partial result that could
//! be cached. Check only between whole steps, such as files or notes, and never in work whose result
//! outlives an edit.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static CURRENT: RefCell<Token> = RefCell::default();
}

/// Stands for one piece of work. Its clones are the same token.
#[derive(Clone, Default)]
pub(crate) struct Token(Arc<AtomicBool>);

struct Cancelled;

/// Unwinds if the work of this thread has been cancelled.
pub(crate) fn check() {
    CURRENT.with_borrow(Token::check);
}

impl Token {
    /// The token of this thread's work, to check on threads that it shares with other work.
    pub(crate) fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub(crate) fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub(crate) fn check(&self) {
        if self.0.load(Relaxed) {
            resume_unwind(Box::new(Cancelled));
        }
    }

    /// Makes it this thread's token, and returns the one that was.
    pub(crate) fn enter(&self) -> Self {
        CURRENT.replace(self.clone())
    }

    /// `None` if `work` was stopped.
    pub(crate) fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = self.enter();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            check();
            work()
        }));
        outer.enter();
        match outcome {
            Ok(value) => Some(value),
            Err(payload) if payload.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}
