mod notification;
mod preview;

pub use notification::Notification;
