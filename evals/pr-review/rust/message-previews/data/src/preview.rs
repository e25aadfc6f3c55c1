const ELLIPSIS: &str = "…";

/// At most `max_bytes`, which must leave room for the ellipsis.
pub(crate) fn preview(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = &text[..max_bytes - ELLIPSIS.len()];
    format!("{}{ELLIPSIS}", head.trim_end())
}

#[cfg(test)]
mod tests {
    use super::preview;

    #[test]
    fn shortens_only_long_text() {
        assert_eq!(preview("see you", 7), "see you");
        assert_eq!(preview("see you at noon", 11), "see you…");
    }
}
