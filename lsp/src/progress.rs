//! The progress of what the user has asked to be answered.

use serde_json::{Value, json};

use crate::client::Client;
use crate::verdicts::Ticket;

/// The requests whose progress the editor shows.
#[derive(Default)]
pub(crate) struct Progress(Vec<Ticket>);

impl Progress {
    pub fn begin(&mut self, ticket: Ticket, title: &str, client: &mut Client) {
        if client.can("window/workDoneProgress") {
            client.request("window/workDoneProgress/create", json!({"token": token(ticket)}));
            self.0.push(ticket);
            send(ticket, json!({"kind": "begin", "title": title, "cancellable": true}), client);
        }
    }

    pub fn report(&self, ticket: Ticket, message: &str, client: &Client) {
        if self.0.contains(&ticket) {
            send(ticket, json!({"kind": "report", "message": message}), client);
        }
    }

    pub fn end(&mut self, is_over: impl Fn(Ticket) -> bool, client: &Client) {
        for ticket in self.0.extract_if(.., |ticket| is_over(*ticket)) {
            send(ticket, json!({"kind": "end"}), client);
        }
    }

    pub fn with_token(&self, given: &Value) -> Option<Ticket> {
        self.0.iter().copied().find(|&ticket| *given == token(ticket))
    }
}

fn send(ticket: Ticket, value: Value, client: &Client) {
    client.notify("$/progress", json!({"token": token(ticket), "value": value}));
}

fn token(ticket: Ticket) -> String {
    format!("agentc/{}", ticket.0)
}
