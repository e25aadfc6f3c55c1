use crate::preview::preview;

const MAX_BODY_BYTES: usize = 256;

pub struct Notification {
    pub title: String,
    pub body: String,
}

impl Notification {
    pub fn for_message(sender: &str, text: &str) -> Self {
        Self {
            title: format!("Message from {sender}"),
            body: preview(text.trim(), MAX_BODY_BYTES),
        }
    }
}
