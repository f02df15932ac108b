//! How much of an agent's context a text takes.

/// An estimate of the tokens in `text` that errs on the high side. Paths and identifiers cost far
/// more per character than prose, so it counts the pieces that tokenizers split text into.
pub fn tokens(text: &str) -> usize {
    let (mut count, mut run, mut previous) = (0, 0, ' ');
    for char in text.chars() {
        // How long a run of this kind of character can be and still be one token.
        let (continues, longest) = match char {
            'a'..='z' => (
                previous.is_ascii_alphabetic()
                    || (run == 1 && matches!(previous, ' ' | '_' | '.' | '/')),
                8,
            ),
            'A'..='Z' => (
                previous.is_ascii_uppercase() || (run == 1 && previous == ' '),
                3,
            ),
            '0'..='9' => (previous.is_ascii_digit(), 3),
            ' ' => (previous == ' ', 16),
            _ if char.is_ascii_punctuation() => (
                previous.is_ascii_punctuation() || (run == 1 && previous == ' '),
                2,
            ),
            _ => (false, 1),
        };
        run = if continues && run > 0 && run < longest {
            run + 1
        } else {
            1
        };
        count += usize::from(run == 1) * char.len_utf8().div_ceil(2);
        previous = char;
    }
    count.max(text.len().div_ceil(4))
}
