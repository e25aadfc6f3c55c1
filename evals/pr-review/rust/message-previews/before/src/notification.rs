pub struct Notification {
    pub title: String,
    pub body: String,
}

impl Notification {
    pub fn for_message(sender: &str, text: &str) -> Self {
        Self {
            title: format!("Message from {sender}"),
            body: text.trim().to_owned(),
        }
    }
}
