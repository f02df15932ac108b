//! Lists of words that are written as one text, with blanks between them.

pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

pub(crate) fn is_in_any_case(list: &str, word: &str) -> bool {
    (list.split_ascii_whitespace()).any(|it| it.eq_ignore_ascii_case(word))
}
